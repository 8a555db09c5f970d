//! Turns pieces of strands and lines into ribbons on the screen.
//!
//! A ribbon is walked along the screen axis that it follows best. In each sample along that axis
//! it covers an interval across it, and the intervals' areas add up to exactly the ribbon's own.

use crate::lanes::{Floats, LANES, Mask, Maths, Vectors, lane_numbers, splat};
use crate::{camera::View, survey::Rect};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

/// One straight piece, in samples from the tile's corner. Each pair is a value at the piece's
/// first point and what it gains by the second.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ribbon {
    /// The stretch to draw, along the main axis, inside the tile.
    pub start: f32,
    pub end: f32,
    /// The first point on the main axis, and one over the distance to the second.
    pub origin: f32,
    pub per_length: f32,
    /// The middle, on the other axis.
    pub middle: [f32; 2],
    /// Half the extent on the other axis.
    pub reach: [f32; 2],
    pub nearness: [f32; 2],
    /// The index of its first colour in the queue; the second follows.
    pub knot: u16,
    /// Not zero when the main axis is y.
    pub steep: u16,
}

/// The ends of up to eight pieces: screen positions, and half widths in samples.
pub(super) struct Pieces<S: Simd> {
    pub from: Vectors<S>,
    pub to: Vectors<S>,
    pub radii: [Floats<S>; 2],
    pub real: Mask<S>,
    /// Whether the strand goes on before the first piece, and after the eighth point.
    pub joined: [bool; 2],
}

impl<S: Simd> Pieces<S> {
    /// Joins each of the first `count` points to the next, cut at the near plane.
    #[inline(always)]
    pub(super) fn project(
        simd: S,
        view: &View,
        points: Vectors<S>,
        widths: Floats<S>,
        count: usize,
    ) -> Self {
        let mut real = lane_numbers(simd).simd_lt(count as f32);
        let seen = view.view_points(points);
        let radii = widths * (0.5 * view.focal);
        let behind = seen.z.simd_lt(view.near);
        if !behind.any_true() {
            let from = view.screen_points(seen);
            let radii = radii * from.z;
            return Self {
                from,
                to: from.next_lane(),
                radii: [radii, radii.next_lane()],
                real,
                joined: [false; 2],
            };
        }
        let next = seen.next_lane();
        let next_behind = next.z.simd_lt(view.near);
        real &= !(behind & next_behind);
        let share = ((view.near - seen.z) / (next.z - seen.z)).saturate();
        let cut = Vectors { z: splat(simd, view.near), ..seen + (next - seen) * share };
        let cut_radii = radii.mix(radii.next_lane(), share);
        let from = view.screen_points(Vectors::select(behind, cut, seen));
        let to = view.screen_points(Vectors::select(next_behind, cut, next));
        let radii = [
            behind.select(cut_radii, radii) * from.z,
            next_behind.select(cut_radii, radii.next_lane()) * to.z,
        ];
        Self { from, to, radii, real, joined: [false; 2] }
    }
}

/// The fields of eight [`Ribbon`]s.
pub(super) struct Ribbons {
    fields: [[f32; LANES]; 10],
    steep: u32,
    /// A mask of those that may show in the tile.
    pub visible: u32,
    /// The nearness to sort by.
    pub order: [f32; LANES],
}

impl Ribbons {
    /// Anything with a nearness under `hidden_below` is dropped.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, pieces: &Pieces<S>, tile: Rect, hidden_below: f32) -> Self {
        let &Pieces { from, to, radii, real, joined } = pieces;
        let step = to - from;
        // Near a diagonal a piece keeps to its strand's axis, since a change of axis leaves a notch.
        let (across, down) = (step.x.abs(), step.y.abs());
        let lean = real.select(down - across, splat(simd, 0.0)).reduce_sum();
        let steep = down.simd_gt(across * if lean > 0.0 { 0.8 } else { 1.25 });
        let (x, y) = (from.x - tile.left as f32, from.y - tile.top as f32);
        let (width, height) = (splat(simd, tile.width() as f32), splat(simd, tile.height() as f32));
        let (origin, length) = (steep.select(y, x), steep.select(step.y, step.x));
        let (middle, drift) = (steep.select(x, y), steep.select(step.x, step.y));
        let last = steep.select(to.y - tile.top as f32, to.x - tile.left as f32);
        let real = real & length.abs().simd_gt(1e-6) & length.abs().simd_lt(1e18);
        let per_length = 1.0 / real.select(length, splat(simd, 1.0));
        let slant = ((drift * per_length) * (drift * per_length) + 1.0).sqrt();
        let reach = [radii[0] * slant, radii[1] * slant];

        // Two pieces that each half cover a sample would blend to less than the whole. So a joint
        // between pieces that head the same way moves to the nearest edge between samples.
        let heading = steep.select(splat(simd, 2.0), splat(simd, 1.0)).copysign(length);
        let long = real & length.abs().simd_ge(1.0);
        let heading = long.select(heading, lane_numbers(simd) + 3.0);
        let lane = |joined: bool, lane: usize| if joined { lane as f32 } else { -1.0 };
        let before = heading.simd_eq(heading.slide::<7>(heading))
            | (long & lane_numbers(simd).simd_eq(lane(joined[0], 0)));
        let after = heading.simd_eq(heading.next_lane())
            | (long & lane_numbers(simd).simd_eq(lane(joined[1], LANES - 2)));
        let first = before.select((origin + 0.5).floor(), origin);
        let last = after.select((last + 0.5).floor(), last);
        let (start, end) =
            (first.min(last).max(0.0), first.max(last).min(steep.select(height, width)));

        let (at_start, at_end) = ((start - origin) * per_length, (end - origin) * per_length);
        let sides = [middle + drift * at_start, middle + drift * at_end];
        let widest = reach[0].max(reach[1]);
        let visible = real
            & start.simd_lt(end)
            & widest.simd_gt(0.0)
            & (sides[0].max(sides[1]) + widest).simd_gt(0.0)
            & (sides[0].min(sides[1]) - widest).simd_lt(steep.select(width, height))
            & from.z.max(to.z).simd_ge(hidden_below);
        // A short piece sorts alike in every tile; a long one by the part that is in this tile.
        let sorted_at =
            length.abs().simd_gt(64.0).select((at_start + at_end) * 0.5, splat(simd, 0.5));
        Self {
            fields: [
                start.to_array(),
                end.to_array(),
                origin.to_array(),
                per_length.to_array(),
                middle.to_array(),
                drift.to_array(),
                reach[0].to_array(),
                (reach[1] - reach[0]).to_array(),
                from.z.to_array(),
                step.z.to_array(),
            ],
            steep: steep.to_bitmask() as u32,
            visible: visible.to_bitmask() as u32,
            order: (from.z + step.z * sorted_at).within(1e-20, 1e20).to_array(),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize, knot: usize) -> Ribbon {
        let field = |index: usize| self.fields[index][lane % LANES];
        Ribbon {
            start: field(0),
            end: field(1),
            origin: field(2),
            per_length: field(3),
            middle: [field(4), field(5)],
            reach: [field(6), field(7)],
            nearness: [field(8), field(9)],
            knot: knot as u16,
            steep: (self.steep >> lane & 1) as u16,
        }
    }
}
