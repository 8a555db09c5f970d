//! The second phase: draws the casters into the shadow maps.

use super::{EMPTY, KEY, Map, Plane, SLAB_LEN, SOFTNESS, TEXEL_LEN, bands, floor};
use crate::fill::{Span, fill};
use crate::frame::Context;
use crate::lanes::{Floats, Ints, LANES, Maths, Quad, Vectors};
use crate::lanes::{gather_pairs, lane_numbers, load_padded, quads, runs, set_bits, splat};
use crate::survey::{Bounds, Kind, Rect, Survey};
use core::ops::Range;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;

/// The key's map and the others sample at least this many strands, and one in [`MAX_STRIDE`].
const KEY_STRANDS: usize = 49_152;
const SOFT_STRANDS: usize = 16_384;
const MAX_STRIDE: usize = 8;
/// The greatest distance between the samples of a segment, in texels.
const SAMPLE_SPACING: f32 = 2.5;
/// Hair this many texels behind a triangle is dark anyway, and is left out.
const BURIED: f32 = 6.0;

pub(crate) fn cast(
    level: Level,
    context: &Context<'_>,
    survey: Survey<'_>,
    numbers: Range<usize>,
    mut texels: &mut [f32],
) {
    let strands: usize = context.scene.strands.iter().map(|batch| batch.point_counts.len()).sum();
    for band in bands(&context.layout, numbers) {
        let texels = texels.split_off_mut(..band.texels() * TEXEL_LEN).unwrap_or_default();
        let Some(map) = &context.maps[band.map] else { continue };
        let stride = (strands / if band.map == KEY { KEY_STRANDS } else { SOFT_STRANDS })
            .clamp(1, MAX_STRIDE);
        let mut canvas = Canvas { map: *map, rows: band.rows, texels };
        canvas.clear();
        canvas.draw_triangles(context, survey);
        dispatch!(level, simd => canvas.draw_strands(simd, context, survey, stride));
        canvas.fit_slabs();
        floor::blur_rows(context, map, canvas.rows, canvas.texels);
    }
}

/// A band being cast.
struct Canvas<'a> {
    map: Map,
    rows: Range<usize>,
    texels: &'a mut [f32],
}

impl Canvas<'_> {
    fn clear(&mut self) {
        for row in self.texels.chunks_exact_mut(self.map.row_len()) {
            row[..SLAB_LEN * self.map.size].fill(0.0);
            row[self.map.plane(Plane::Solid)].fill(EMPTY);
            row[self.map.plane(Plane::Underside)].fill(-EMPTY);
        }
    }

    #[inline(always)]
    fn touches(&self, bounds: &Bounds) -> bool {
        let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
        let middle = self.map.point(0.5 * (min + max)).y;
        let reach = 0.5 * self.map.axes[1].abs().dot(max - min) + 1.0;
        middle + reach >= self.rows.start as f32 && middle - reach <= self.rows.end as f32
    }

    fn draw_triangles(&mut self, context: &Context<'_>, survey: Survey<'_>) {
        let map = self.map;
        let (top, bottom) = (self.rows.start as i32, self.rows.end as i32);
        let target = Rect { left: 0, top, right: map.size as i32, bottom };
        for cluster in
            survey.clusters.iter().take_while(|cluster| cluster.kind() == Kind::Triangles)
        {
            if !cluster.casts_shadows(&context.scene) || !self.touches(&cluster.bounds) {
                continue;
            }
            let mesh = &context.scene.meshes[cluster.owner as usize];
            for triangle in &mesh.triangles[cluster.items()] {
                let corners = triangle.map(|vertex| map.point(mesh.positions[vertex as usize]));
                fill(corners, target, None, &mut |span: Span| {
                    let start = span.row * map.row_len() + map.plane(Plane::Solid).start;
                    let (solid, underside) = self.texels[start..].split_at_mut(map.size);
                    for column in span.columns {
                        let depth = span.depth + span.slope * column as i32 as f32;
                        solid[column] = solid[column].min(depth);
                        underside[column] = underside[column].max(depth);
                    }
                });
            }
        }
    }

    #[inline(always)]
    fn draw_strands<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        survey: Survey<'_>,
        stride: usize,
    ) {
        for (cluster, items) in survey.clusters.iter().zip(survey.items) {
            if cluster.kind() != Kind::Strands
                || !cluster.casts_shadows(&context.scene)
                || !self.touches(&cluster.bounds)
            {
                continue;
            }
            let batch = &context.scene.strands[cluster.owner as usize];
            // A few thick strands beside a dense coat would not survive thinning.
            let stride = if batch.point_counts.len() < 1024 { 1 } else { stride };
            let density = batch.material.shadow_density * self.map.texels_per_unit * stride as f32;
            let first = cluster.items().start;
            for strand in (first.next_multiple_of(stride)..cluster.items().end).step_by(stride) {
                let item = &items[strand - first];
                if !self.touches(item) {
                    continue;
                }
                let root = item.first_point as usize;
                // Strands sample at different places, or a tidy groom would cast stripes.
                let phase = f32::from(((strand / stride) as u16).wrapping_mul(40_503)) / 65_536.0;
                for run in runs(root..root + batch.point_counts[strand] as usize) {
                    let points =
                        self.map.points(Vectors::load_padded(simd, &batch.points[run.clone()]));
                    let widths = load_padded(simd, &batch.widths[run.clone()]) * density;
                    self.draw_run(simd, points, widths, run.len() - 1, phase);
                }
            }
        }
    }

    /// Spreads the area of each segment over the texels around samples along it.
    #[inline(always)]
    fn draw_run<S: Simd>(
        &mut self,
        simd: S,
        from: Vectors<S>,
        widths: Floats<S>,
        segments: usize,
        phase: f32,
    ) {
        let real = lane_numbers(simd).simd_lt(segments as f32);
        let step = from.next_lane() - from;
        let length = real.select((step.x * step.x + step.y * step.y).sqrt(), splat(simd, 0.0));
        let samples =
            ((length.reduce_max() * (1.0 / SAMPLE_SPACING)) as usize).min(self.map.size) + 1;
        let share = 1.0 / samples as f32;
        for sample in 0..samples {
            let along = splat(simd, (sample as f32 + phase) * share);
            let area = (widths.mix(widths.next_lane(), along) * length * share).within(0.0, 1e6);
            self.deposit(simd, from + step * along, area);
        }
    }

    /// Adds eight samples of hair to the sums of the four texels around each.
    #[inline(always)]
    fn deposit<S: Simd>(&mut self, simd: S, at: Vectors<S>, area: Floats<S>) {
        let (map, zero) = (&self.map, splat(simd, 0.0));
        let (x, y) = (at.x.within(0.0, map.size as f32 - 1.01), at.y.within(0.0, map.size as f32));
        let area = (x.simd_eq(at.x) & y.simd_eq(at.y)).select(area, zero);
        let (column, row) = (x.whole(), y.whole());
        let (across, down) = (x - Floats::float_from(column), y - Floats::float_from(row));
        let depth = at.z.within(-1e6, 1e6);

        let (mut starts, mut areas) = ([[0; LANES]; 2], [[[0.0; LANES]; 2]; 2]);
        let mut total = zero;
        for (below, share) in [1.0 - down, down].into_iter().enumerate() {
            let wanted = row + (below as i32 - self.rows.start as i32);
            let row = wanted.max(0).min(self.rows.len() as i32 - 1);
            let area = row.simd_eq(wanted).select(area * share, zero);
            let start: Ints<S> = row * map.row_len() as i32;
            let solid =
                gather_pairs(self.texels, start + column + map.plane(Plane::Solid).start as i32);
            let left = ((solid.0 - depth + BURIED) * 0.25).saturate() * area * (1.0 - across);
            let right = ((solid.1 - depth + BURIED) * 0.25).saturate() * area * across;
            starts[below] = (start + column * SLAB_LEN as i32).to_array();
            areas[below] = [left.to_array(), right.to_array()];
            total += left + right;
        }
        let terms =
            quads([zero + 1.0, depth, depth * depth, (depth * -map.falloff).power_of_two()]);
        for lane in set_bits(total.simd_gt(0.0).to_bitmask() as u32) {
            let lane = lane % LANES;
            let terms = Quad::load_array(simd, terms[lane]);
            for (starts, areas) in starts.iter().zip(&areas) {
                let pair = &mut self.texels[starts[lane] as u32 as usize..][..2 * SLAB_LEN];
                for (sums, areas) in pair.chunks_exact_mut(SLAB_LEN).zip(areas) {
                    (Quad::from_slice(simd, sums) + terms * areas[lane]).store_slice(sums);
                }
            }
        }
    }

    /// Turns each texel's sums into a slab that spans two standard deviations each way.
    fn fit_slabs(&mut self) {
        let size = self.map.size;
        let fading = 1.0 / (self.map.falloff * core::f32::consts::LN_2);
        for row in self.texels.chunks_exact_mut(self.map.row_len()) {
            let (slabs, planes) = row.split_at_mut(SLAB_LEN * size);
            let (solid, underside) = planes.split_at_mut(size);
            for ((slab, &solid), underside) in
                slabs.as_chunks_mut().0.iter_mut().zip(&*solid).zip(underside)
            {
                let [opacity, depths, squares, nearness] = *slab;
                if opacity < 1e-4 {
                    *slab = [0.0, 0.0, 0.0, solid];
                    continue;
                }
                let mean = depths / opacity;
                let spread = 2.0 * libm::sqrtf((squares / opacity - mean * mean).max(0.0));
                // Two coats far apart spread wider than either, so a soft minimum of the depths
                // keeps the slab from starting in the empty air before the first.
                let mut half = spread;
                if spread > 2.0 * fading {
                    let front = -fading * (libm::logf(nearness / opacity) + 2.0);
                    half = spread.min(mean - front).max(0.0);
                }
                *slab = [mean - half, 1.0 / (2.0 * half + SOFTNESS), opacity, solid];
                *underside = if solid < EMPTY { *underside } else { mean };
            }
        }
    }
}
