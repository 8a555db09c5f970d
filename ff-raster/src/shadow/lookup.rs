//! How much of each light reaches a point.

use super::{Map, Maps, Plane, SLAB_LEN, SOFTNESS, TEXEL_LEN};
use crate::lanes::{Floats, Ints, Mask, Maths, Vectors, apart, gather_pairs, gather_quads, splat};
use fearless_simd::prelude::*;

/// How far behind a triangle its shadow on hair starts, and how far it takes to darken, in texels.
const SHADOW_BIAS: f32 = 1.0;
const SHADOW_FADE: f32 = 3.0;

/// The finished shadow maps.
#[derive(Clone, Copy)]
pub(crate) struct Shadows<'a> {
    pub maps: &'a Maps,
    pub texels: &'a [f32],
    pub floors: &'a [f32],
    /// Whether the scene has any strands.
    pub hairy: bool,
}

/// The block of texels around each of eight points.
struct Footprint<S: Simd> {
    inside: Mask<S>,
    column: Ints<S>,
    row: Ints<S>,
    across: Floats<S>,
    down: Floats<S>,
}

impl<S: Simd> Footprint<S> {
    /// There is room for one more texel on every side of the block of two by two.
    #[inline(always)]
    fn new(map: &Map, at: Vectors<S>) -> Self {
        let last = map.size as f32 - 2.01;
        let (x, y) = (at.x.within(1.0, last), at.y.within(1.0, last));
        let (column, row) = (x.whole(), y.whole());
        Self {
            inside: x.simd_eq(at.x) & y.simd_eq(at.y),
            column,
            row,
            across: x - Floats::float_from(column),
            down: y - Floats::float_from(row),
        }
    }
}

impl Shadows<'_> {
    /// The share of a light that reaches points on hairs.
    #[inline(always)]
    pub(crate) fn on_hair<S: Simd>(&self, simd: S, light: usize, points: Vectors<S>) -> Floats<S> {
        let Some(map) = &self.maps[light] else { return splat(simd, 1.0) };
        let at = map.points(points);
        let (open, opacity) = self.slabs(map, at);
        open * opacity.decay()
    }

    /// The share of a light that reaches points on triangles.
    #[inline(always)]
    pub(crate) fn on_surface<S: Simd>(
        &self,
        simd: S,
        light: usize,
        points: Vectors<S>,
        normals: Vectors<S>,
    ) -> Floats<S> {
        let Some(map) = &self.maps[light] else { return splat(simd, 1.0) };
        let open = apart(
            simd,
            #[inline(always)]
            || self.past_triangles(simd, map, points, normals),
        );
        if !self.hairy || !open.simd_gt(0.0).any_true() {
            return open;
        }
        // Skin is under all of its own fur, even when that is shorter than a texel.
        let at = map.points(points);
        open * self.slabs(map, Vectors { z: at.z + SOFTNESS, ..at }).1.decay()
    }

    /// Filters four by four texels, since bare skin shows a map's steps more than fur does.
    #[inline(always)]
    fn past_triangles<S: Simd>(
        &self,
        simd: S,
        map: &Map,
        points: Vectors<S>,
        normals: Vectors<S>,
    ) -> Floats<S> {
        // Lifted along the normal by the filter's reach, so that a slope does not shadow itself.
        let lifted = map.points(points + normals * splat(simd, 1.8 / map.texels_per_unit));
        let block = Footprint::new(map, lifted);
        let start = map.offset * TEXEL_LEN + map.plane(Plane::Solid).start;
        let solid = (block.row - 1) * map.row_len() as i32 + block.column + (start as i32 - 1);
        let (across, down) = (spline_weights(block.across), spline_weights(block.down));
        let (mut open, limit) = (splat(simd, 0.0), lifted.z.within(-1e9, 1e9) - 2.5);
        for (row, down) in down.into_iter().enumerate() {
            let depths = gather_quads(self.texels, solid + (row * map.row_len()) as i32);
            let mut sum = splat(simd, 0.0);
            for (depth, across) in depths.into_iter().zip(across) {
                sum += (depth - limit).max(0.0).min(2.0) * across;
            }
            open += sum * down;
        }
        block.inside.select(open * 0.5, splat(simd, 1.0))
    }

    /// The share of a light that reaches points on the ground.
    #[inline(always)]
    pub(crate) fn on_ground<S: Simd>(
        &self,
        simd: S,
        light: usize,
        points: Vectors<S>,
    ) -> Floats<S> {
        let full = splat(simd, 1.0);
        let Some(map) = &self.maps[light] else { return full };
        let block = Footprint::new(map, map.points(points));
        if block.inside.all_false() {
            return full;
        }
        let index = block.row * map.size as i32 + block.column + map.offset as i32;
        let (upper, lower) =
            (gather_pairs(self.floors, index), gather_pairs(self.floors, index + map.size as i32));
        let lit =
            upper.0.mix(upper.1, block.across).mix(lower.0.mix(lower.1, block.across), block.down);
        block.inside.select(lit, full)
    }

    /// The share of light that gets past the triangles, and the optical depth of the hair in front.
    #[inline(always)]
    fn slabs<S: Simd>(&self, map: &Map, at: Vectors<S>) -> (Floats<S>, Floats<S>) {
        apart(
            at.x.simd,
            #[inline(always)]
            || self.read_slabs(map, at),
        )
    }

    #[inline(always)]
    fn read_slabs<S: Simd>(&self, map: &Map, at: Vectors<S>) -> (Floats<S>, Floats<S>) {
        let block = Footprint::new(map, at);
        let (depth, zero) = (at.z.within(-1e9, 1e9), splat(at.z.simd, 0.0));
        let first = block.row * map.row_len() as i32
            + block.column * SLAB_LEN as i32
            + (map.offset * TEXEL_LEN) as i32;
        // A hair has no normal to lift it off the skin, so a triangle's shadow starts late.
        let dark = depth - (SHADOW_BIAS + SHADOW_FADE);
        let (mut open, mut opacity) = (zero, zero);
        for (row, down) in [(0, 1.0 - block.down), (map.row_len(), block.down)] {
            for (column, across) in [(0, 1.0 - block.across), (SLAB_LEN, block.across)] {
                let [start, per_thickness, total, solid] =
                    gather_quads(self.texels, first + (row + column) as i32);
                let (weight, through) =
                    (across * down, ((depth - start) * per_thickness).max(0.0).min(1.0));
                opacity += through * through * (3.0 - through - through) * total * weight;
                open += (solid - dark).max(0.0).min(SHADOW_FADE) * weight;
            }
        }
        (
            block.inside.select(open * (1.0 / SHADOW_FADE), zero + 1.0),
            block.inside.select(opacity, zero),
        )
    }
}

/// The weights of four texels under a cubic B-spline that is `t` of the way from second to third.
#[inline(always)]
fn spline_weights<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let s = 1.0 - t;
    [
        s * s * s * (1.0 / 6.0),
        t * t * (t * 0.5 - 1.0) + 2.0 / 3.0,
        s * s * (s * 0.5 - 1.0) + 2.0 / 3.0,
        t * t * t * (1.0 / 6.0),
    ]
}
