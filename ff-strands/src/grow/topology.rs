//! Which triangles meet, judged by position so that UV seams and hard edges do not divide them.

use alloc::vec::Vec;

use glam::Vec3;

use super::GroomSkin;
use crate::view::bounds;

/// Vertices are one if they round to the same point on a grid with this many cells along the model.
const WELD_CELLS: f32 = 131_071.0;

pub(super) struct Topology {
    pub(super) corners: Vec<[Vec3; 3]>,
    /// For edge `3 * triangle + side`, the next one in the ring of all those in the same place.
    next_edge: Vec<usize>,
}

impl Topology {
    pub(super) fn new(skin: &GroomSkin<'_>) -> Self {
        let corners: Vec<_> = (0..skin.triangles.len()).map(|index| skin.corners(index)).collect();
        let (low, high) = bounds(corners.as_flattened().iter().copied());
        let scale = WELD_CELLS / (high - low).max_element().max(1e-20);
        // The odd offset keeps round coordinates, such as a mirror plane's, off the cell borders.
        let weld = |point: Vec3| {
            let cell = ((point - low) * scale + 0.29).to_array();
            cell.iter().fold(0, |key, &coordinate| key << 20 | coordinate as u64)
        };
        let mut edges = Vec::with_capacity(3 * corners.len());
        for (triangle, corners) in corners.iter().enumerate() {
            let keys = corners.map(weld);
            for side in 0..3 {
                let (from, to) = (keys[side], keys[(side + 1) % 3]);
                if from != to {
                    edges.push(((from.min(to), from.max(to)), 3 * triangle + side));
                }
            }
        }
        edges.sort_unstable();
        let mut next_edge: Vec<usize> = (0..3 * corners.len()).collect();
        for ring in edges.chunk_by(|a, b| a.0 == b.0) {
            for (index, &(_, edge)) in ring.iter().enumerate() {
                next_edge[edge] = ring[(index + 1) % ring.len()].1;
            }
        }
        Self { corners, next_edge }
    }

    /// The other triangles on one side of a triangle: one on a manifold, none on a border.
    pub(super) fn across(&self, triangle: usize, side: usize) -> impl Iterator<Item = usize> {
        // More than this on one edge is a pile of duplicates. The ring still links them all.
        const MOST: usize = 8;
        let first = 3 * triangle + side;
        core::iter::successors(Some(self.next_edge[first]), |&edge| Some(self.next_edge[edge]))
            .take_while(move |&edge| edge != first)
            .take(MOST)
            .map(|edge| edge / 3)
    }

    pub(super) fn neighbours(&self, triangle: usize) -> impl Iterator<Item = usize> {
        (0..3).flat_map(move |side| self.across(triangle, side))
    }

    pub(super) fn centre(&self, triangle: usize) -> Vec3 {
        let [a, b, c] = self.corners[triangle];
        (a + b + c) / 3.0
    }
}
