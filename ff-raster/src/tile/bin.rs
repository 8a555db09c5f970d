//! Finds the triangles, strands and lines that reach a row of tiles, and then each tile. It works
//! item by item, since a groom's strands may come in any order.

use super::Painter;
use crate::survey::{Bounds, CLUSTER, Cluster, Rect};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;

/// An item that reaches a row of tiles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InRow {
    identity: u32,
    /// Its first and last columns of pixels.
    columns: [i16; 2],
}

/// An item that reaches a tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InTile {
    /// Its cluster times [`CLUSTER`], plus its place there.
    pub identity: u32,
    /// Once ribbons are culled: a nearness below which this one is hidden.
    pub hidden_below: f32,
}

/// The items in a row of tiles, in the scene's order.
pub(super) struct Row<'a> {
    items: &'a [InRow],
    /// The first and last columns that any reaches.
    columns: [i16; 2],
}

impl Row<'_> {
    /// Lists the items that reach one of the row's tiles.
    pub(super) fn items_in<'b>(&self, tile: Rect, kept: &'b mut [InTile]) -> &'b mut [InTile] {
        let (left, right) = (tile.left as i16, tile.right as i16);
        let reaches = |[first, last]: [i16; 2]| (first < right) & (last >= left);
        let mut len = 0;
        if reaches(self.columns) {
            for item in self.items {
                kept[len].identity = item.identity;
                len += usize::from(reaches(item.columns));
            }
        }
        &mut kept[..len]
    }
}

impl Painter<'_> {
    #[inline(always)]
    pub(super) fn cluster(&self, identity: u32) -> &Cluster {
        &self.survey.clusters[identity as usize / CLUSTER]
    }

    /// An item's index in its mesh or batch, or among the lines.
    #[inline(always)]
    pub(super) fn index(&self, identity: u32) -> usize {
        self.cluster(identity).items().start + identity as usize % CLUSTER
    }

    #[inline(always)]
    pub(super) fn bounds(&self, identity: u32) -> &Bounds {
        &self.survey.items.as_flattened()[identity as usize]
    }

    /// Lists the items that reach `band`.
    #[inline(always)]
    pub(super) fn row<'b, S: Simd>(&self, simd: S, band: Rect, kept: &'b mut [InRow]) -> Row<'b> {
        let mut len = 0;
        let clusters = self.survey.clusters.iter().zip(self.survey.items);
        for (index, (cluster, items)) in clusters.enumerate() {
            if cluster.bounds.overlaps(simd, band) {
                let (room, mut count) = (&mut kept[len..len + CLUSTER], 0);
                for (place, item) in items.iter().enumerate() {
                    room[count % CLUSTER].identity = (index * CLUSTER + place) as u32;
                    count += usize::from(item.overlaps(simd, band));
                }
                len += count;
            }
        }
        let mut columns = [i16::MAX, i16::MIN];
        for item in &mut kept[..len] {
            let [left, _, minus_right, _] = self.bounds(item.identity).sides;
            item.columns = [left as i16, -minus_right as i16];
            columns = [columns[0].min(item.columns[0]), columns[1].max(item.columns[1])];
        }
        Row { items: &kept[..len], columns }
    }
}
