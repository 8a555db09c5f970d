//! The second phase: draws the casters into the shadow maps.

use super::{EMPTY, KEY, LAYER_EDGES, Map, Plane, TEXEL_LEN, bands, floor};
use crate::fill::{Span, fill};
use crate::frame::Context;
use crate::lanes::{
    Floats, LANES, Maths, Vectors, lane_numbers, load, load_padded, runs, set_bits, splat, store,
};
use crate::survey::{Bounds, Kind, Rect, Survey};
use core::ops::Range;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;

/// The small maps sample about this many strands, but no fewer than one in [`MAX_STRIDE`].
const SOFT_STRANDS: usize = 16_384;
const MAX_STRIDE: usize = 8;
/// The greatest distance between the samples of a segment, in texels.
const SAMPLE_SPACING: f32 = 3.0;
/// Hair this many texels behind a triangle is dark anyway.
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
        let stride =
            if band.map == KEY { 1 } else { (strands / SOFT_STRANDS).clamp(1, MAX_STRIDE) };
        let mut canvas = Canvas { map: *map, rows: band.rows, texels };
        canvas.clear();
        canvas.draw_triangles(context, survey);
        dispatch!(level, simd => canvas.draw_strands::<_, false>(simd, context, survey, stride));
        dispatch!(level, simd => canvas.draw_strands::<_, true>(simd, context, survey, stride));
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
            row[..LANES * self.map.size].fill(0.0);
            row[self.map.plane(Plane::Hair)].fill(EMPTY);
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

    /// Finds the first hair in each texel or, with `LAYERS`, adds the hair behind it to the layers.
    #[inline(always)]
    fn draw_strands<S: Simd, const LAYERS: bool>(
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
                for run in runs(root..root + batch.point_counts[strand] as usize) {
                    let points =
                        self.map.points(Vectors::load_padded(simd, &batch.points[run.clone()]));
                    let widths = load_padded(simd, &batch.widths[run.clone()]) * density;
                    self.draw_run::<S, LAYERS>(simd, points, widths, run.len() - 1);
                }
            }
        }
    }

    /// Spreads the area of each segment over the texels around samples along it.
    #[inline(always)]
    fn draw_run<S: Simd, const LAYERS: bool>(
        &mut self,
        simd: S,
        from: Vectors<S>,
        widths: Floats<S>,
        segments: usize,
    ) {
        let real = lane_numbers(simd).simd_lt(segments as f32);
        let step = from.next_lane() - from;
        let length = real.select((step.x * step.x + step.y * step.y).sqrt(), splat(simd, 0.0));
        let samples =
            ((length.reduce_max() * (1.0 / SAMPLE_SPACING)) as usize).min(self.map.size) + 1;
        let share = 1.0 / samples as f32;
        // Rows count from the one above the band, whose samples still reach into it.
        let (above, height) = (self.rows.start as f32 - 1.0, self.rows.len());
        for sample in 0..samples {
            let along = splat(simd, (sample as f32 + 0.5) * share);
            let at = from + step * along;
            let (x, y) = (at.x, at.y - above);
            let inside = x.simd_ge(0.0)
                & x.simd_lt((self.map.size - 1) as f32)
                & y.simd_ge(0.0)
                & y.simd_lt((height + 1) as f32);
            let (column, row) = (x.whole(), y.whole());
            let area = (widths.mix(widths.next_lane(), along) * length * share).within(0.0, 1e6);
            let (across, down) = (x - Floats::float_from(column), y - Floats::float_from(row));
            let lower = area * down;
            let areas = [(area - lower).to_array(), lower.to_array()];
            let (column, row) = (column.to_array(), row.to_array());
            let (across, depth) = (across.to_array(), at.z.to_array());
            for lane in set_bits((real & inside).to_bitmask() as u32) {
                let lane = lane % LANES;
                for (below, areas) in areas.iter().enumerate() {
                    let row = (row[lane] as usize + below).wrapping_sub(1);
                    if row < height {
                        let right = areas[lane] * across[lane];
                        let pair = [areas[lane] - right, right];
                        self.deposit::<S, LAYERS>(
                            simd,
                            row,
                            column[lane] as usize,
                            depth[lane],
                            pair,
                        );
                    }
                }
            }
        }
    }

    /// Adds one sample to two neighbouring texels.
    #[inline(always)]
    fn deposit<S: Simd, const LAYERS: bool>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
        depth: f32,
        areas: [f32; 2],
    ) {
        let start = row * self.map.row_len();
        let hair = start + self.map.plane(Plane::Hair).start + column;
        if !LAYERS {
            for first in &mut self.texels[hair..hair + 2] {
                *first = if depth < *first { depth } else { *first };
            }
            return;
        }
        let solid = &self.texels[hair + self.map.size..][..2];
        if (depth - BURIED > solid[0]) & (depth - BURIED > solid[1]) {
            return;
        }
        for (side, area) in areas.into_iter().enumerate() {
            let at = start + (column + side) * LANES;
            let shares = layer_shares(simd, depth - self.texels[hair + side]);
            store(load(simd, self.texels, at) + shares * area, self.texels, at);
        }
    }
}

/// Shares a hair between the two layers that start on either side of it. The shares change
/// smoothly with depth, so a moving hair never jumps from one layer to the next.
#[inline(always)]
fn layer_shares<S: Simd>(simd: S, behind: f32) -> Floats<S> {
    /// How fast each layer's share rises before its start, and falls after it.
    const SLOPES: [[f32; LANES]; 2] = {
        let (mut slopes, mut layer) = ([[0.0; LANES]; 2], 1);
        while layer < LANES {
            let slope = 1.0 / (LAYER_EDGES[layer] - LAYER_EDGES[layer - 1]);
            (slopes[0][layer], slopes[1][layer - 1]) = (slope, -slope);
            layer += 1;
        }
        slopes
    };
    let past_start = behind - load(simd, &LAYER_EDGES, 0);
    let (rising, falling) =
        (past_start * load(simd, &SLOPES[0], 0), past_start * load(simd, &SLOPES[1], 0));
    (rising.min(falling) + 1.0).max(0.0)
}
