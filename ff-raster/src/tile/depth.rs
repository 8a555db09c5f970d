//! What the samples' depths mean for whole pixels, and for cells of them.

use super::{CELL, Painter, Tile};
use crate::lanes::{Floats, LANES, Maths, Quad, each_lane, lane_numbers, load, splat, store};
use crate::survey::{Bounds, Rect};
use fearless_simd::{i32x4, prelude::*};

/// A step in depth of this many pixels' widths is an outline, rather than a slope.
const OUTLINE: f32 = 5.0;
/// The most rows of cells that one read of the coarse depth buffer covers.
pub(super) const HEIGHTS: usize = 4;

impl Painter<'_> {
    /// [`OUTLINE`] as a share of a nearness.
    #[inline(always)]
    pub(super) fn outline_gap(&self) -> f32 {
        OUTLINE / self.context.view.focal
    }

    /// Finds each pixel's front and back.
    #[inline(always)]
    pub(super) fn find_depths<S: Simd>(&self, simd: S, tile: &mut Tile<'_>) {
        let (side, stride, gap) = (tile.side, tile.stride, self.outline_gap().min(0.5));
        let (nearness, depths) = (&*tile.nearness, tile.depths.as_flattened_mut());
        for y in 0..tile.rect.height() {
            let rows = y * side..(y + 1) * side;
            let ground = self
                .ground_nearness(tile.rect, side, rows.start)
                .max(self.ground_nearness(tile.rect, side, rows.end - 1));
            for x in (0..tile.rect.width()).step_by(LANES) {
                let (mut front, mut back) = (splat(simd, 0.0), splat(simd, f32::MAX));
                for row in rows.clone() {
                    let samples = &nearness[(row * stride + x) * side..][..LANES * side];
                    if side == 1 {
                        (front, back) = (load(simd, samples, 0), load(simd, samples, 0));
                    } else if side == 2 {
                        let (left, right) =
                            load(simd, samples, 0).deinterleave(load(simd, samples, LANES));
                        (front, back) = (front.max(left.max(right)), back.min(left.min(right)));
                    } else {
                        for column in 0..side {
                            let here = Floats::load_array(
                                simd,
                                each_lane!(lane => samples[lane * side + column]),
                            );
                            (front, back) = (front.max(here), back.min(here));
                        }
                    }
                }
                // The ground alone has no outline, however steeply it recedes.
                let outline = (front - back).simd_gt(front * gap) & front.simd_gt(ground);
                let middle = (front + back) * 0.5;
                let (low, high) =
                    outline.select(front, middle).interleave(outline.select(back, middle));
                store(low, depths, 2 * (y * stride + x));
                store(high, depths, 2 * (y * stride + x) + LANES);
            }
        }
    }
}

impl Tile<'_> {
    /// Fills the coarse depth buffer.
    #[inline(always)]
    pub(super) fn find_farthest<S: Simd>(&mut self, simd: S) {
        let (width, side, stride) = (self.rect.width(), self.side, self.stride * self.side);
        let rows = self.nearness[..self.rect.height() * side * stride].chunks(CELL * side * stride);
        for (rows, farthest) in rows.zip(self.farthest.chunks_mut(self.stride / CELL)) {
            for (cell, farthest) in farthest[..width.div_ceil(CELL)].iter_mut().enumerate() {
                let mut least = splat(simd, f32::MAX);
                for column in cell * side..(cell + 1) * side {
                    for row in rows.chunks_exact(stride) {
                        least = least.min(load(simd, row, column * LANES));
                    }
                }
                *farthest = least.reduce_min();
            }
        }
        let (plane, row) = (self.farthest.len() / HEIGHTS, self.stride / CELL);
        for below in 1..HEIGHTS {
            let (done, next) = self.farthest.split_at_mut(below * plane);
            let added = done[..plane].get(below * row..).unwrap_or_default();
            for ((next, &above), &added) in
                next.iter_mut().zip(&done[(below - 1) * plane..]).zip(added)
            {
                *next = if added < above { added } else { above };
            }
        }
    }

    /// A nearness below which everything inside `bounds` is hidden. They must overlap the tile.
    #[inline(always)]
    pub(super) fn hidden_below<S: Simd>(&self, simd: S, bounds: &Bounds) -> f32 {
        let Rect { left, top, right, bottom } = self.rect;
        let first = Quad::load_array(simd, [left as f32, top as f32, left as f32, top as f32]);
        let last =
            Quad::load_array(simd, [right as f32, bottom as f32, right as f32, bottom as f32]);
        let sides =
            Quad::load_array(simd, bounds.sides) * Quad::load_array(simd, [1.0, 1.0, -1.0, -1.0]);
        let cells = (sides.max(first).min(last - 1.0) - first) * (1.0 / CELL as f32);
        let [left, top, right, bottom] = i32x4::truncate_from(cells).to_array();

        // One read holds most strands.
        let (plane, mut least) = (self.farthest.len() / HEIGHTS, splat(simd, f32::MAX));
        let (mut row, mut column) = (top, left);
        loop {
            let below = ((bottom - row) as usize).min(HEIGHTS - 1);
            let at = below * plane + row as usize * (self.stride / CELL) + column as usize;
            let inside = lane_numbers(simd).whole().simd_le(right - column);
            least = least.min(inside.select(load(simd, self.farthest, at), least));
            column += LANES as i32;
            if column > right {
                (row, column) = (row + HEIGHTS as i32, left);
                if row > bottom {
                    return least.reduce_min();
                }
            }
        }
    }
}
