//! Casts triangles. Each texel gets the exact share of it that they cover, so that a shadow's
//! outline glides as they move, where one sample a texel would step.
//!
//! That share is kept in the lowest eight bits of the first triangle's depth, which a lookup has
//! to read anyway.

use super::{EMPTY, Map, Plane, SLAB_LEN, cast::Canvas};
use crate::frame::Context;
use crate::lanes::{Floats, Ints, LANES, Mask, Maths, Quad, lane_numbers, load, splat, store};
use crate::survey::{Kind, Survey};
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

/// The cover of a texel that lets no light past.
pub(super) const FULL: f32 = 255.0;

/// The cover in a texel's [`Plane::Solid`], from 0 to [`FULL`].
#[inline(always)]
pub(super) fn cover<S: Simd>(solid: Floats<S>) -> Floats<S> {
    Floats::float_from(solid.bitcast::<Ints<S>>() & 255)
}

// Until hair is cast, the room for a row's slabs holds these planes.
/// The areas of the triangles of either winding. A closed surface covers a texel with both.
const AREAS: [usize; 2] = [0, 1];
/// The depth of the first triangle that touches the texel, for when none covers its centre.
const GRAZED: usize = 2;

/// A triangle's three sides, one in each lane.
struct Sides<S: Simd> {
    top: Quad<S>,
    bottom: Quad<S>,
    /// Each one's x at `top`, and what that gains per row.
    x: Quad<S>,
    slope: Quad<S>,
    /// 1 if the triangle is to its right, and -1 if not.
    sign: Quad<S>,
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn new(simd: S, [a, b, c]: [Vec3; 3], winding: f32) -> Self {
        let (x, y) = (
            Quad::load_array(simd, [a.x, b.x, c.x, a.x]),
            Quad::load_array(simd, [a.y, b.y, c.y, a.y]),
        );
        let (next_x, next_y) = (x.slide::<1>(x), y.slide::<1>(y));
        let (down, top, bottom) = (y.simd_lt(next_y), y.min(next_y), y.max(next_y));
        let slope = down.select(next_x - x, x - next_x) / (bottom - top).max(1e-6);
        let sign = down.select(Quad::splat(simd, -winding), Quad::splat(simd, winding));
        Self { top, bottom, x: down.select(x, next_x), slope, sign }
    }

    /// The triangle's area in eight texels of a row, given their right edges and the row's top,
    /// and whether it covers their centres. Each side adds or takes away what is to its right.
    #[inline(always)]
    fn cover(&self, right: Floats<S>, y: f32) -> (Floats<S>, Mask<S>) {
        let &Self { top, bottom, x, slope, sign } = self;
        let (simd, y) = (right.simd, Quad::splat(right.simd, y));
        let (from, to) = (y.max(top).min(bottom), (y + 1.0).max(top).min(bottom));
        let (run, height) = ((to - from) * slope, (to - from) * sign);
        let (rightmost, span) = ((from - top) * slope + x + run.max(0.0), run.abs().max(1e-6));
        let (per_span, middle) = (1.0 / span, y + 0.5);
        let crosses = middle.simd_ge(top) & middle.simd_lt(bottom);
        let crossing =
            crosses.select((middle - top) * slope + x + 0.5, Quad::splat(simd, f32::MAX));

        let (mut area, mut centred) = (splat(simd, 0.0), right.simd_lt(0.0));
        for side in 0..3 {
            // Each texel's width to the right of the side grows evenly from `least` by `span`.
            let least = right - rightmost[side];
            let (empty, unfilled) =
                ((-least * per_span[side]).unit(), ((1.0 - least) * per_span[side]).unit());
            let mean = (least.unit() + (least + span[side]).unit()) * 0.5;
            area += (1.0 - unfilled + (unfilled - empty) * mean) * height[side];
            centred ^= right.simd_ge(crossing[side]);
        }
        (area, centred)
    }
}

/// Packs a row's cover with its depths, and clears its slabs.
#[inline(always)]
fn finish_row<S: Simd>(simd: S, map: &Map, row: &mut [f32]) {
    let (slabs, planes) = row.split_at_mut(SLAB_LEN * map.size);
    let (solids, planes) = planes.split_at_mut(map.size);
    let undersides = &mut planes[..map.size];
    for x in (0..map.size).step_by(LANES) {
        let area = load(simd, slabs, AREAS[0] * map.size + x).max(load(
            simd,
            slabs,
            AREAS[1] * map.size + x,
        ));
        let (solid, grazed) = (load(simd, solids, x), load(simd, slabs, GRAZED * map.size + x));
        let centred = solid.simd_lt(EMPTY);
        let depth = centred.select(solid, grazed);
        let cover = (area.unit() * FULL + 0.5).whole();
        store((depth.bitcast::<Ints<S>>() & !255 | cover).bitcast(), solids, x);
        store(load(simd, undersides, x).max(depth), undersides, x);
    }
    slabs.fill(0.0);
}

impl Canvas<'_> {
    /// Clears the band, and fills its solid and underside planes.
    #[inline(always)]
    pub(super) fn draw_triangles<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        survey: Survey<'_>,
    ) {
        let (map, size) = (self.map, self.map.size);
        for row in self.texels.chunks_exact_mut(map.row_len()) {
            row[..GRAZED * size].fill(0.0);
            row[GRAZED * size..][..size].fill(EMPTY);
            row[map.plane(Plane::Solid)].fill(EMPTY);
            row[map.plane(Plane::Underside)].fill(-EMPTY);
        }
        for cluster in survey.clusters.iter().take_while(|each| each.kind() == Kind::Triangles) {
            if !cluster.casts_shadows(&context.scene) || !self.touches(cluster) {
                continue;
            }
            let mesh = &context.scene.meshes[cluster.owner as usize];
            for triangle in &mesh.triangles[cluster.items()] {
                let corner = |corner: usize| map.point(mesh.positions[triangle[corner] as usize]);
                self.draw_triangle(simd, [corner(0), corner(1), corner(2)]);
            }
        }
        for row in self.texels.chunks_exact_mut(map.row_len()) {
            finish_row(simd, &map, row);
        }
    }

    #[inline(always)]
    fn draw_triangle<S: Simd>(&mut self, simd: S, [a, b, c]: [Vec3; 3]) {
        let (map, size) = (self.map, self.map.size);
        let (min, max) = (
            Vec3A::from(a).min(b.into()).min(c.into()),
            Vec3A::from(a).max(b.into()).max(c.into()),
        );
        if max.y < self.rows.start as i32 as f32 || min.y > self.rows.end as i32 as f32 {
            return;
        }
        let whole = |value: f32, low: usize, high: usize| {
            (value as i32).max(low as i32).min(high as i32) as usize
        };
        let rows = whole(min.y, self.rows.start, self.rows.end)
            ..whole(max.y + 1.0, self.rows.start, self.rows.end);
        let normal = (b - a).cross(c - a);
        if rows.is_empty() || !(1e-9..1e30).contains(&normal.z.abs()) {
            return;
        }
        let sides = Sides::new(simd, [a, b, c], normal.z.signum());
        let gradient = normal.truncate() / -normal.z;
        let (nearest, farthest) = (min.z.clamp(-1e9, 1e9), max.z.clamp(-1e9, 1e9));
        let areas = AREAS[usize::from(normal.z > 0.0)] * size;
        let (solids, undersides) =
            (map.plane(Plane::Solid).start, map.plane(Plane::Underside).start);
        // Whole vectors, so that one triangle's stores feed the next one's loads.
        let columns = whole(min.x, 0, size) / LANES * LANES..whole(max.x + 1.0, 0, size);
        for x in columns.step_by(LANES) {
            let right = lane_numbers(simd) + (x as i32 + 1) as f32;
            for y in rows.clone() {
                let (top, zero, far) = (y as i32 as f32, splat(simd, 0.0), splat(simd, EMPTY));
                let (area, centred) = sides.cover(right, top);
                let depth =
                    (right - 0.5 - a.x) * gradient.x + ((top + 0.5 - a.y) * gradient.y + a.z);
                let depth = depth.within(nearest, farthest);
                let touched = area.simd_gt(1e-4);

                let row =
                    &mut self.texels[(y - self.rows.start) * map.row_len()..][..map.row_len()];
                let sum = load(simd, row, areas + x) + touched.select(area, zero);
                store(sum, row, areas + x);
                let grazed = load(simd, row, GRAZED * size + x);
                store(grazed.min(touched.select(depth, far)), row, GRAZED * size + x);
                let (solid, underside) =
                    (load(simd, row, solids + x), load(simd, row, undersides + x));
                store(solid.min(centred.select(depth, far)), row, solids + x);
                store(underside.max(centred.select(depth, -far)), row, undersides + x);
            }
        }
    }
}
