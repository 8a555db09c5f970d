//! Dynamic Follow-The-Leader (Müller, Kim and Chentanez, 2012), in each guide's own frame.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::capsules::{Colliders, Segment};
use super::frames::Frames;
use super::plan::Plan;
use crate::lanes::{Part, Row3, Wide, Wide3};

/// Forces cannot press a point below this fraction of its groomed height.
const FLATTEST: f32 = 0.25;

/// One guide per lane, ready to be stepped.
pub(super) struct Chains<'a, S: Simd> {
    pub(super) frames: &'a Frames<S>,
    pub(super) colliders: &'a Colliders,
    pub(super) segment_length: Wide<S>,
    /// How far the forces would move the tips.
    pub(super) bend: Wide3<S>,
    /// The groomed points after the root.
    pub(super) shape: &'a [Row3],
}

impl<S: Simd> Chains<'_, S> {
    /// Advances each point's displacement and velocity, and writes its place in model space.
    #[inline(always)]
    pub(super) fn substep(
        &self,
        part: Part<S>,
        plan: &Plan,
        state: &mut [[Row3; 2]],
        model: &mut [Row3],
    ) {
        let zero = part.splat3(Vec3::ZERO);
        let correction_rate = plan.settings.velocity_correction * plan.substep_rate;
        let mut leader = zero;
        let mut leader_velocity: Option<&mut Row3> = None;
        let points = self.shape.iter().zip(&plan.springs).zip(state).zip(model);
        for (index, (((groomed, spring), [displacement, velocity]), model)) in points.enumerate() {
            let groomed = part.load3(groomed);
            let before = groomed + part.load3(displacement);
            let coasted = before + part.load3(velocity) * spring.coast;

            // Forces move the spring's goal, so where a point rests does not depend on the substep.
            let floor = if plan.settings.keep_above_skin {
                groomed.z * FLATTEST
            } else {
                part.splat(f32::MIN)
            };
            let goal = above(groomed + self.bend * spring.bend, floor);
            let predicted = above(coasted + (goal - before) * spring.pull, floor);

            let direction = (predicted - leader).normalize();
            let mut segment = Segment::new(self.frames, leader, direction, self.segment_length);
            let touched = self.colliders.deflect(part, self.frames, index, &mut segment);

            // Only momentum tugs on the leader. Handing back the spring's pull too would make the
            // two fight, and the strand would never be still.
            if let Some(stored) = leader_velocity {
                let tug = (coasted - leader).dot(segment.direction) - self.segment_length;
                let correction = segment.direction.scale(tug * correction_rate);
                part.store3(part.load3(stored) + correction, stored);
            }
            // Contact is inelastic, so a capsule moves fur but never flings it.
            let moved = (segment.end - before) * plan.substep_rate;
            part.store3(Wide3::select(touched, zero, moved), velocity);
            part.store3(segment.end - groomed, displacement);
            part.store3(segment.model_end, model);
            (leader, leader_velocity) = (segment.end, Some(velocity));
        }
    }

    /// Writes each point's place in model space, with no time passing.
    #[inline(always)]
    pub(super) fn ride(&self, part: Part<S>, state: &[[Row3; 2]], model: &mut [Row3]) {
        for ((groomed, [displacement, _]), model) in self.shape.iter().zip(state).zip(model) {
            let local = part.load3(groomed) + part.load3(displacement);
            part.store3(self.frames.point_to_model(local), model);
        }
    }
}

#[inline(always)]
fn above<S: Simd>(point: Wide3<S>, floor: Wide<S>) -> Wide3<S> {
    Wide3 { z: point.z.max(floor), ..point }
}
