//! Keeping one segment of each guide out of one capsule, or above the ground.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::frames::Frames;
use crate::lanes::{Bound, Mask, Part, TINY, Wide, Wide3};

/// A thin capsule meets a segment no nearer to its leader than this share of its length, since a
/// swing has no leverage there. The segment before answers for that stretch.
pub(super) const SHORTEST_LEVER: f32 = 0.25;

/// The line segments at the cores of capsules, one per lane.
#[derive(Clone, Copy)]
pub(super) struct Cores<S: Simd> {
    pub(super) start: Wide3<S>,
    pub(super) axis: Wide3<S>,
    /// One over the axis's squared length.
    pub(super) inverse: Wide<S>,
}

impl<S: Simd> Cores<S> {
    /// From the nearest point of the core to `point`.
    #[inline(always)]
    pub(super) fn offset_to(&self, point: Wide3<S>) -> Wide3<S> {
        let from_start = point - self.start;
        from_start - self.axis.scale(self.along(from_start).at_least(0.0).at_most(1.0))
    }

    #[inline(always)]
    fn along(&self, vector: Wide3<S>) -> Wide<S> {
        vector.dot(self.axis) * self.inverse
    }

    /// How many times `span` from `leader` the core is nearest, from [`SHORTEST_LEVER`] to `most`.
    #[inline(always)]
    pub(super) fn nearest_along(&self, leader: Wide3<S>, span: Wide3<S>, most: f32) -> Wide<S> {
        let from_start = leader - self.start;
        let (first, rate) = (self.along(from_start), self.along(span));
        // Where it is nearest to the core's whole line, and from there to the core itself.
        let (apart, closing) = (from_start - self.axis.scale(first), self.axis.scale(rate) - span);
        let guess =
            (apart.dot(closing) / closing.dot(closing).at_least(TINY)).at_least(0.0).at_most(most);
        let on_core =
            self.axis.scale((first + rate * guess).at_least(0.0).at_most(1.0)) - from_start;
        (on_core.dot(span) / span.dot(span).at_least(TINY)).at_least(SHORTEST_LEVER).at_most(most)
    }
}

/// One segment of each guide of a block, in the guide's frame.
#[derive(Clone, Copy)]
pub(super) struct Segment<S: Simd> {
    pub(super) leader: Wide3<S>,
    pub(super) direction: Wide3<S>,
    pub(super) length: Wide<S>,
    pub(super) is_last: bool,
}

impl<S: Simd> Segment<S> {
    #[inline(always)]
    pub(super) fn end(&self) -> Wide3<S> {
        self.leader + self.direction.scale(self.length)
    }

    /// Where `inside`, swings about the leader so that the length stays exact, by the least that
    /// takes the direction `rise` further along `outward`, a unit vector in model space.
    #[inline(always)]
    pub(super) fn swing(
        &mut self,
        part: Part<S>,
        frames: &Frames<S>,
        inside: Mask<S>,
        outward: Wide3<S>,
        rise: Wide<S>,
    ) {
        let outward = frames.vector_to_local(outward);
        let cosine = (self.direction.dot(outward) + rise).at_most(1.0);
        let sine = (part.splat(1.0) - cosine * cosine).at_least(0.0).sqrt();
        // A segment that is met head on gives way along the comb.
        let leaning = self.direction + part.splat3(Vec3::new(1e-3, 1e-4, 0.0));
        let swung = outward.scale(cosine) + leaning.reject_from(outward).normalize().scale(sine);
        // Exactly on a capsule's core there is no way out, until the next substep.
        let is_unit = (swung.dot(swung) - 1.0).abs().simd_lt(1e-3);
        self.direction = Wide3::select(inside & is_unit, swung, self.direction);
    }
}
