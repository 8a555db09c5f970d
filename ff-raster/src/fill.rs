//! Clips and fills triangles. Corners snap to 1/256 of a sample and edges are exact integers, so
//! triangles that share an edge share out its samples, by the top-left rule.

use crate::{Winding, camera::View, survey::Rect};
use core::ops::Range;
use fixed::types::I24F8;
use glam::Vec3;

/// Snapping steps in one sample.
const STEPS: i64 = 1 << I24F8::FRAC_NBITS;
/// Triangles are clipped this many samples from the middle, which keeps edge products in 64 bits.
const GUARD: f32 = 262_144.0;

/// The part of one row that a triangle covers, counted from the corner of the target rectangle.
pub(crate) struct Span {
    pub row: usize,
    pub columns: Range<usize>,
    /// The depth at column zero.
    pub depth: f32,
    /// What the depth gains per column.
    pub slope: f32,
}

/// A convex polygon: a triangle, cut by up to five planes.
struct Polygon {
    corners: [Vec3; 8],
    len: usize,
}

impl Polygon {
    fn new(triangle: [Vec3; 3]) -> Self {
        let mut corners = [Vec3::ZERO; 8];
        corners[..3].copy_from_slice(&triangle);
        Self { corners, len: 3 }
    }

    fn push(&mut self, corner: Vec3) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            *slot = corner;
            self.len += 1;
        }
    }

    /// Keeps the part where `sign` times the coordinate on `axis` is at least `bound`.
    fn clip(&mut self, axis: usize, sign: f32, bound: f32) {
        let height = |corner: Vec3| f64::from(corner[axis] * sign) - f64::from(bound);
        let (corners, len) = (self.corners, self.len);
        self.len = 0;
        for index in 0..len {
            let (from, to) = (corners[index], corners[(index + 1) % len]);
            if height(from) >= 0.0 {
                self.push(from);
            }
            if (height(from) >= 0.0) != (height(to) >= 0.0) {
                // Always from the inside out, so that both owners of an edge find the same point.
                let (inside, outside) = if height(from) >= 0.0 { (from, to) } else { (to, from) };
                let share = height(inside) / (height(inside) - height(outside));
                let mut cut = Vec3::from([0, 1, 2].map(|axis| {
                    let start = f64::from(inside[axis]);
                    (start + (f64::from(outside[axis]) - start) * share) as f32
                }));
                cut[axis] = bound * sign;
                self.push(cut);
            }
        }
    }

    fn fill(mut self, target: Rect, front: Option<Winding>, span: &mut impl FnMut(Span)) {
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            self.clip(axis, sign, -GUARD);
        }
        for last in 2..self.len {
            let corners = [self.corners[0], self.corners[last - 1], self.corners[last]];
            fill_snapped(corners, target, front, span);
        }
    }
}

/// Fills a triangle given in view space. The spans' depth is nearness.
#[inline(always)]
pub(crate) fn fill_in_view(
    view: &View,
    corners: [Vec3; 3],
    target: Rect,
    front: Option<Winding>,
    span: &mut impl FnMut(Span),
) {
    if corners.iter().all(|corner| corner.z >= view.near) {
        return fill(corners.map(|corner| view.screen_point(corner)), target, front, span);
    }
    let mut polygon = Polygon::new(corners);
    polygon.clip(2, 1.0, view.near);
    for corner in &mut polygon.corners[..polygon.len] {
        *corner = view.screen_point(*corner);
    }
    polygon.fill(target, front, span);
}

/// Fills a triangle given in samples, with a depth that is linear across it.
#[inline(always)]
pub(crate) fn fill(
    corners: [Vec3; 3],
    target: Rect,
    front: Option<Winding>,
    span: &mut impl FnMut(Span),
) {
    if corners.iter().all(|corner| corner.x.abs() <= GUARD && corner.y.abs() <= GUARD) {
        fill_snapped(corners, target, front, span);
    } else {
        Polygon::new(corners).fill(target, front, span);
    }
}

/// Walks an edge down the rows, giving the first column whose centre is not left of it.
struct Edge {
    column: i64,
    /// How far right of the edge that centre is, in units of 1 / `scale` columns.
    excess: i64,
    scale: i64,
    column_step: i64,
    excess_step: i64,
}

impl Edge {
    /// `to` must be lower than `from`.
    #[inline(always)]
    fn new(from: [i64; 2], to: [i64; 2], row: i64) -> Self {
        let (run, rise) = (to[0] - from[0], to[1] - from[1]);
        let scale = rise * STEPS;
        let crossing = from[0] * rise + (row * STEPS - from[1]) * run;
        let (column, column_step) =
            ((crossing + scale - 1).div_euclid(scale), run.div_euclid(rise));
        let excess_step = (run - column_step * rise) * STEPS;
        Self { column, excess: column * scale - crossing, scale, column_step, excess_step }
    }

    #[inline(always)]
    fn advance(&mut self) -> i64 {
        let column = self.column;
        self.excess -= self.excess_step;
        let carry = i64::from(self.excess < 0);
        self.column += self.column_step + carry;
        self.excess += carry * self.scale;
        column
    }
}

fn fill_snapped(
    corners: [Vec3; 3],
    target: Rect,
    front: Option<Winding>,
    span: &mut impl FnMut(Span),
) {
    // The origin moves to the centre of the target's first sample.
    let snap = |value: f32, origin: i32| {
        let steps = (value.clamp(-GUARD, GUARD) * STEPS as f32) as i32;
        i64::from((I24F8::from_bits(steps) - I24F8::from_num(origin) - I24F8::ONE / 2).to_bits())
    };
    let mut points =
        corners.map(|corner| [snap(corner.x, target.left), snap(corner.y, target.top)]);
    let [a, b, c] = points;
    let (first, second) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
    let area = first[0] * second[1] - first[1] * second[0];
    let winding = if area > 0 { Winding::Clockwise } else { Winding::CounterClockwise };
    if area == 0 || front.is_some_and(|front| front != winding) {
        return;
    }

    for (upper, lower) in [(0, 1), (1, 2), (0, 1)] {
        if points[upper][1] > points[lower][1] {
            points.swap(upper, lower);
        }
    }
    let (width, height) = (target.width() as i64, target.height() as i64);
    let rows = points.map(|point| (point[1] + STEPS - 1).div_euclid(STEPS).clamp(0, height));
    if rows[0] == rows[2] {
        return;
    }

    // Doubles, because a clipped triangle's corners can be far outside the target.
    let gains = [1, 2].map(|corner| f64::from(corners[corner].z) - f64::from(corners[0].z));
    let per_area = STEPS as f64 / area as f64;
    let per_column = (gains[0] * second[1] as f64 - gains[1] * first[1] as f64) * per_area;
    let per_row = (gains[1] * first[0] as f64 - gains[0] * second[0] as f64) * per_area;
    let at_origin =
        f64::from(corners[0].z) - (per_column * a[0] as f64 + per_row * a[1] as f64) / STEPS as f64;

    let mut long = Edge::new(points[0], points[2], rows[0]);
    for half in 0..2 {
        if rows[half] == rows[half + 1] {
            continue;
        }
        let mut short = Edge::new(points[half], points[half + 1], rows[half]);
        for row in rows[half]..rows[half + 1] {
            let ends = [long.advance(), short.advance()].map(|end| end.clamp(0, width) as usize);
            span(Span {
                row: row as usize,
                columns: ends[0].min(ends[1])..ends[0].max(ends[1]),
                depth: (at_origin + per_row * row as f64) as f32,
                slope: per_column as f32,
            });
        }
    }
}
