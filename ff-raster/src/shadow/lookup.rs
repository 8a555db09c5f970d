//! How much of each light reaches a point.

use super::{LAYER_EDGES, Map, Maps, Plane, TEXEL_LEN};
use crate::lanes::{
    Floats, Ints, LANES, Mask, Maths, Vectors, gather_pairs, load, set_bits, splat,
};
use fearless_simd::prelude::*;

/// The finished shadow maps.
#[derive(Clone, Copy)]
pub(crate) struct Shadows<'a> {
    pub maps: &'a Maps,
    pub texels: &'a [f32],
    pub floors: &'a [f32],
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
        let block = Footprint::new(map, at);
        let solid = self.solid_index(map, &block);
        // A hair has no normal to lift it off the skin, so the shadow starts late and fades in.
        let mut rows = [at.z; 2];
        for (below, lit) in rows.iter_mut().enumerate() {
            let (left, right) = gather_pairs(self.texels, solid + (below * map.row_len()) as i32);
            let (left, right) = ((left - at.z) * 0.3 + 1.3, (right - at.z) * 0.3 + 1.3);
            *lit = left.saturate().mix(right.saturate(), block.across);
        }
        let open = rows[0].mix(rows[1], block.down);
        self.through_hair(simd, map, &block, at.z, open)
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
        // Lifted along the normal by the filter's reach, so that a slope does not shadow itself.
        let lifted = map.points(points + normals * splat(simd, 1.8 / map.texels_per_unit));
        let block = Footprint::new(map, lifted);
        let solid = self.solid_index(map, &block) - (map.row_len() + 1) as i32;
        let (across, down) = (spline_weights(block.across), spline_weights(block.down));
        let mut open = splat(simd, 0.0);
        for (row, down) in down.into_iter().enumerate() {
            for pair in [0, 2] {
                let (left, right) =
                    gather_pairs(self.texels, solid + (row * map.row_len() + pair) as i32);
                let (left, right) =
                    ((left - lifted.z) * 0.5 + 1.25, (right - lifted.z) * 0.5 + 1.25);
                open +=
                    (left.saturate() * across[pair] + right.saturate() * across[pair + 1]) * down;
            }
        }
        let at = map.points(points);
        self.through_hair(simd, map, &Footprint::new(map, at), at.z, open)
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

    #[inline(always)]
    fn solid_index<S: Simd>(&self, map: &Map, block: &Footprint<S>) -> Ints<S> {
        let start = map.offset * TEXEL_LEN + map.plane(Plane::Solid).start;
        block.row * map.row_len() as i32 + block.column + start as i32
    }

    /// Dims `open`, the light that gets past the triangles, by the hair in front of `depth`.
    #[inline(always)]
    fn through_hair<S: Simd>(
        &self,
        simd: S,
        map: &Map,
        block: &Footprint<S>,
        depth: Floats<S>,
        open: Floats<S>,
    ) -> Floats<S> {
        let starts = load(simd, &LAYER_EDGES, 0);
        let per_thickness = 1.0 / (load(simd, &LAYER_EDGES, 1) - starts);
        let row_start =
            (block.row * map.row_len() as i32 + (map.offset * TEXEL_LEN) as i32).to_array();
        let (column, depth) = (block.column.to_array(), depth.within(-1e9, 1e9).to_array());
        let (across, down) = (block.across.to_array(), block.down.to_array());
        let mut opacity = [0.0; LANES];
        for lane in set_bits((block.inside & open.simd_gt(0.0)).to_bitmask() as u32) {
            let lane = lane % LANES;
            let column = column[lane] as u32 as usize;
            let past_start = depth[lane] - starts;
            let mut rows = [starts; 2];
            for (below, row) in rows.iter_mut().enumerate() {
                let start = row_start[lane] as u32 as usize + below * map.row_len();
                let first = &self.texels[start + map.plane(Plane::Hair).start + column..][..2];
                let layers = &self.texels[start + column * LANES..][..2 * LANES];
                let left = ((past_start - first[0]) * per_thickness).max(0.0).min(1.0)
                    * load(simd, layers, 0);
                let right = ((past_start - first[1]) * per_thickness).max(0.0).min(1.0)
                    * load(simd, layers, LANES);
                *row = left.mix(right, splat(simd, across[lane]));
            }
            opacity[lane] = rows[0].mix(rows[1], splat(simd, down[lane])).reduce_sum();
        }
        block.inside.select(open * Floats::load_array(simd, opacity).decay(), splat(simd, 1.0))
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
