//! The last phase: draws the image one tile at a time.
//!
//! Triangles leave only their depth and identity. Strands and lines that are not hidden are then
//! shaded, sorted and blended front to back. What still shows of the triangles is shaded last, once
//! for each triangle in a pixel, and the backdrop fills the rest.

mod backdrop;
mod blend;
mod gather;
mod hair;
mod output;
mod ribbon;
mod solids;
mod sort;
mod surface;
mod tone;

use crate::frame::Context;
use crate::lanes::{LANES, set_bits};
use crate::layout::{Layout, take, words};
use crate::shadow::Shadows;
use crate::survey::{CLUSTER, Cluster, Kind, Rect, Survey};
use fearless_simd::Level;
use gather::Queue;

/// The side of a cell of the coarse depth buffer, in samples.
const CELL: usize = 8;
/// The identity of a sample that no triangle covers.
const NO_TRIANGLE: u32 = u32::MAX;

/// A tile's samples. Rows have a spare vector at the end, so that kernels may overrun.
struct Samples<'a> {
    /// Where the tile is on the screen.
    rect: Rect,
    stride: usize,
    /// The nearness of the triangle or the ground; zero for neither.
    nearness: &'a mut [f32],
    /// The triangle's cluster times [`CLUSTER`], plus its place there.
    triangle: &'a mut [u32],
    /// The share of each sample that nothing has been drawn over yet.
    clear: &'a mut [f32],
    /// Linear red, green and blue so far, already exposed.
    light: [&'a mut [f32]; 3],
    /// The least nearness in each cell, in rows of `stride / CELL`.
    farthest: &'a mut [f32],
    /// The red, green and blue of the backdrop in one row of pixels.
    backdrop: [&'a mut [f32]; 3],
}

/// One job's scratch.
pub(crate) struct Workspace<'a> {
    samples: Samples<'a>,
    queue: Queue<'a>,
    /// Each cluster that reaches the row of tiles, and a mask of its items that do.
    row: &'a mut [[u32; 2]],
    /// The same for the tile.
    tile: &'a mut [[u32; 2]],
}

impl<'a> Workspace<'a> {
    /// The stride, the samples in a plane and the cells.
    fn shape(layout: &Layout) -> (usize, usize, usize) {
        let stride = layout.tile.next_multiple_of(LANES) + LANES;
        // The odd size keeps the planes from sharing cache sets.
        (stride, stride * layout.tile + 6 * LANES, stride / CELL * layout.tile.div_ceil(CELL))
    }

    pub(crate) fn words(layout: &Layout) -> usize {
        let (stride, plane, cells) = Self::shape(layout);
        6 * words::<f32>(plane)
            + words::<f32>(cells)
            + 3 * words::<f32>(stride + backdrop::SLACK)
            + Queue::words(layout.segments)
            + 2 * words::<[u32; 2]>(layout.clusters)
    }

    fn new(layout: &Layout, mut scratch: &'a mut [u32]) -> Self {
        let (stride, plane, cells) = Self::shape(layout);
        let scratch = &mut scratch;
        Self {
            samples: Samples {
                rect: Rect { left: 0, top: 0, right: 0, bottom: 0 },
                stride,
                nearness: take(scratch, plane),
                triangle: take(scratch, plane),
                clear: take(scratch, plane),
                light: core::array::from_fn(|_| take(scratch, plane)),
                farthest: take(scratch, cells),
                backdrop: core::array::from_fn(|_| take(scratch, stride + backdrop::SLACK)),
            },
            queue: Queue::new(layout.segments, scratch),
            row: take(scratch, layout.clusters),
            tile: take(scratch, layout.clusters),
        }
    }
}

/// What drawing reads.
pub(crate) struct Painter<'a> {
    pub level: Level,
    pub context: &'a Context<'a>,
    pub survey: Survey<'a>,
    pub shadows: Shadows<'a>,
}

impl Painter<'_> {
    /// Draws whole rows of tiles, from the image's row `first_row` on.
    pub(crate) fn draw(&self, first_row: usize, pixels: &mut [u8], scratch: &mut [u32]) {
        let Context { settings, layout, .. } = self.context;
        let Workspace { mut samples, mut queue, row, tile } = Workspace::new(layout, scratch);
        let (width, supersample) = (settings.width as usize, settings.supersample as usize);
        let (pixels, _) = pixels.as_chunks_mut::<4>();
        for (index, pixels) in pixels.chunks_mut(layout.tile / supersample * width).enumerate() {
            let top = first_row * supersample + index * layout.tile;
            let bottom = top + pixels.len() / width * supersample;
            let band = Rect {
                left: 0,
                top: top as i32,
                right: (width * supersample) as i32,
                bottom: bottom as i32,
            };
            let everything = (self.survey.clusters.iter().enumerate()).map(|(index, cluster)| {
                [index as u32, u32::MAX >> (CLUSTER - cluster.items().len())]
            });
            let row = self.narrow(everything, band, row);
            for left in (0..band.right).step_by(layout.tile) {
                samples.rect =
                    Rect { left, right: band.right.min(left + layout.tile as i32), ..band };
                let tile = self.narrow(row.iter().copied(), samples.rect, tile);
                if !tile.is_empty() {
                    let solids =
                        tile.partition_point(|entry| self.cluster(entry).kind() == Kind::Triangles);
                    let (triangles, ribbons) = tile.split_at(solids);
                    self.draw_solids(triangles, &mut samples);
                    self.draw_ribbons(ribbons, &mut queue, &mut samples);
                    if !triangles.is_empty() {
                        self.shade_surfaces(&mut samples);
                    }
                }
                self.output(&mut samples, tile.is_empty(), pixels);
            }
        }
    }

    fn cluster(&self, entry: &[u32; 2]) -> &Cluster {
        &self.survey.clusters[entry[0] as usize]
    }

    /// Keeps the items that reach `rect`.
    fn narrow<'b>(
        &self,
        entries: impl Iterator<Item = [u32; 2]>,
        rect: Rect,
        kept: &'b mut [[u32; 2]],
    ) -> &'b [[u32; 2]] {
        let mut len = 0;
        for [index, mask] in entries.filter(|entry| self.cluster(entry).bounds.rect.overlaps(rect))
        {
            let items = &self.survey.items[index as usize];
            let mask = set_bits(mask)
                .fold(0, |mask, item| mask | u32::from(items[item].rect.overlaps(rect)) << item);
            kept[len] = [index, mask];
            len += usize::from(mask != 0);
        }
        &kept[..len]
    }
}
