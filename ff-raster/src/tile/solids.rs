//! Finds the nearest triangle, or the ground, at each sample of a tile.

use super::{CELL, NO_TRIANGLE, Painter, Samples};
use crate::fill::{Span, fill_in_view};
use crate::lanes::set_bits;
use crate::survey::{CLUSTER, Rect};
use glam::Vec2;

impl Painter<'_> {
    pub(super) fn draw_solids(&self, entries: &[[u32; 2]], samples: &mut Samples<'_>) {
        self.clear(samples);
        let view = &self.context.view;
        for entry in entries {
            let cluster = self.cluster(entry);
            let mesh = &self.context.scene.meshes[cluster.owner as usize];
            for item in set_bits(entry[1]) {
                let identity = entry[0] * CLUSTER as u32 + item as u32;
                let triangle = mesh.triangles[cluster.items().start + item];
                let corners =
                    triangle.map(|vertex| view.view_point(mesh.positions[vertex as usize]));
                fill_in_view(
                    view,
                    corners,
                    samples.rect,
                    mesh.material.front_face,
                    &mut |span: Span| {
                        let row = span.row * samples.stride;
                        let nearness = &mut samples.nearness[row..][span.columns.clone()];
                        let triangles = &mut samples.triangle[row..][span.columns.clone()];
                        for ((nearness, triangle), column) in
                            nearness.iter_mut().zip(triangles).zip(span.columns)
                        {
                            let here = span.depth + span.slope * column as i32 as f32;
                            let nearer = here > *nearness;
                            *triangle = if nearer { identity } else { *triangle };
                            *nearness = if nearer { here } else { *nearness };
                        }
                    },
                );
            }
        }
    }

    /// Leaves only the ground.
    fn clear(&self, samples: &mut Samples<'_>) {
        samples.triangle.fill(NO_TRIANGLE);
        samples.clear.fill(1.0);
        samples.light.iter_mut().for_each(|plane| plane.fill(0.0));
        let Some((_, eye_height)) = self.ground() else { return samples.nearness.fill(0.0) };
        let view = &self.context.view;
        // Set back a hair, so that what lies on the ground is drawn.
        let per_drop = -0.9999 / eye_height;
        let corner = Vec2::new(samples.rect.left as f32, samples.rect.top as f32) + 0.5;
        // The camera is level, so the ground's depth is the same along a row.
        for (y, row) in samples.nearness.chunks_exact_mut(samples.stride).enumerate() {
            row.fill((view.ray(corner + Vec2::Y * y as f32).dot(view.up) * per_drop).max(0.0));
        }
    }
}

impl Samples<'_> {
    /// Fills the coarse depth buffer.
    pub(super) fn find_farthest(&mut self) {
        let (width, cells) = (self.rect.width(), self.stride / CELL);
        let rows = &self.nearness[..self.rect.height() * self.stride];
        for (rows, farthest) in rows.chunks(CELL * self.stride).zip(self.farthest.chunks_mut(cells))
        {
            for (cell, farthest) in farthest[..width.div_ceil(CELL)].iter_mut().enumerate() {
                let mut least = [f32::MAX; CELL];
                for row in rows.chunks_exact(self.stride) {
                    for (least, &value) in least.iter_mut().zip(&row[cell * CELL..][..CELL]) {
                        *least = if value < *least { value } else { *least };
                    }
                }
                *farthest = least.into_iter().fold(f32::MAX, f32::min);
            }
        }
    }

    /// A nearness below which everything inside `rect` is hidden. It must overlap the tile.
    #[inline(always)]
    pub(super) fn hidden_below(&self, rect: Rect) -> f32 {
        let tile = self.rect;
        let cells = |low: i32, high: i32, start: i32, end: i32| {
            (low.max(start) - start) as usize / CELL
                ..((high.min(end) - start) as usize).div_ceil(CELL)
        };
        let columns = cells(rect.left, rect.right, tile.left, tile.right);
        let mut least = f32::MAX;
        for row in cells(rect.top, rect.bottom, tile.top, tile.bottom) {
            for &value in &self.farthest[row * (self.stride / CELL)..][columns.clone()] {
                least = if value < least { value } else { least };
            }
        }
        least
    }
}
