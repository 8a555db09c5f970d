//! Finds the nearest triangle, or the ground, at each sample of a tile.

use super::{NO_TRIANGLE, Painter, Tile, bin::InTile};
use crate::fill::{Polygon, Spans, spans};
use crate::lanes::{Ints, LANES, kernel, lane_numbers, load, splat, store};
use crate::survey::Rect;
use fearless_simd::prelude::*;
use glam::Vec2;

impl Painter<'_> {
    /// Triangles that face the eye, as glTF winds them, are drawn first. On a closed surface they
    /// hide nearly all of the rest, which then cost little. `entries` is used up.
    pub(super) fn draw_solids<S: Simd>(
        &self,
        simd: S,
        mut entries: &mut [InTile],
        tile: &mut Tile<'_>,
    ) {
        kernel!(simd, self.clear(tile));
        for first in [true, false] {
            let (drew, left) = kernel!(simd, self.draw_triangles(simd, entries, first, tile));
            entries = &mut entries[..left];
            if first || drew {
                kernel!(simd, tile.find_farthest(simd));
            }
        }
        kernel!(simd, self.find_depths(simd, tile));
    }

    /// Says whether it drew any, and how many are left for later at the front of `entries`.
    #[inline(always)]
    fn draw_triangles<S: Simd>(
        &self,
        simd: S,
        entries: &mut [InTile],
        first: bool,
        tile: &mut Tile<'_>,
    ) -> (bool, usize) {
        let (view, target) =
            (self.context.view.supersampled(tile.side), tile.rect.scaled(tile.side));
        let (mut drew, mut left) = (false, 0);
        for at in 0..entries.len() {
            let identity = entries[at].identity;
            let bounds = self.bounds(identity);
            if !first && bounds.nearness < tile.hidden_below(simd, bounds) {
                continue;
            }
            let mesh = &self.context.scene.meshes[self.cluster(identity).owner as usize];
            let triangle = mesh.triangles[self.index(identity)];
            let corner = |at: usize| view.view_point(mesh.positions[triangle[at] as usize]);
            let [a, b, c] = [corner(0), corner(1), corner(2)];
            if first && (b - a).cross(c - a).dot(a) > 0.0 {
                entries[left].identity = identity;
                left += 1;
                continue;
            }
            drew = true;
            for corners in Polygon::project(&view, [a, b, c]).fan() {
                if let Some(spans) = spans(corners, target, mesh.material.front_face) {
                    tile.fill(simd, spans, identity);
                }
            }
        }
        (drew, left)
    }

    /// Leaves only the ground.
    #[inline(always)]
    fn clear(&self, tile: &mut Tile<'_>) {
        tile.triangle.fill(NO_TRIANGLE);
        tile.paint.fill([0.0, 0.0, 0.0, 1.0]);
        for (y, row) in tile.nearness.chunks_mut(tile.stride * tile.side).enumerate() {
            row.fill(self.ground_nearness(tile.rect, tile.side, y));
        }
    }

    /// The camera is level, so the ground's nearness is the same along a row of a tile's samples.
    #[inline(always)]
    pub(super) fn ground_nearness(&self, tile: Rect, side: usize, row: usize) -> f32 {
        let Some((_, eye_height)) = self.ground() else { return 0.0 };
        let view = &self.context.view;
        let y = ((tile.top * side as i32 + row as i32) as f32 + 0.5) / side as f32;
        // Set back a hair, so that what lies on the ground is drawn.
        (view.ray(Vec2::new(view.centre.x, y)).dot(view.up) * (-0.9999 / eye_height)).max(0.0)
    }
}

impl Tile<'_> {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, spans: Spans, identity: u32) {
        let (slope, stride, nearness) = (spans.slope, self.stride * self.side, &mut *self.nearness);
        let triangles: &mut [i32] = bytemuck::cast_slice_mut(&mut self.triangle[..nearness.len()]);
        let identity = Ints::splat(simd, identity as i32);
        // Or the compiler would choose a masked store, which is very slow on AMD's processors.
        let nothing = core::hint::black_box(0);
        for span in spans {
            let (mut column, end) = (span.columns.start, span.columns.end);
            loop {
                // Two vectors hold most spans, so that this loop's end is easy to predict.
                for _ in 0..2 {
                    let x = lane_numbers(simd) + column as i32 as f32;
                    let at = span.row * stride + column;
                    let (here, there) = (x * slope + span.nearness, load(simd, nearness, at));
                    let nearer = here.simd_gt(there) & x.simd_lt(end as i32 as f32);
                    store(there.max(nearer.select(here, splat(simd, 0.0))), nearness, at);
                    let triangles = &mut triangles[at..at + LANES];
                    let winner = nearer.select(identity, Ints::from_slice(simd, triangles));
                    (winner | nothing).store_slice(triangles);
                    column += LANES;
                }
                if column >= end {
                    break;
                }
            }
        }
    }
}
