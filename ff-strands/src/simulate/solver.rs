//! Dynamic Follow-The-Leader (Müller, Kim and Chentanez, 2012), in each guide's own frame.
//!
//! A substep is `predict`, `follow`, then `commit`. Only in `follow` does a point wait for its
//! leader, so that pass does nothing else. They work on `places`: every point but the root, first
//! where it would go were it free of its leader, and then where it ends up.

use core::array::from_fn;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::colliders::Colliders;
use super::contact::Segment;
use super::frames::Roots;
use super::plan::{Plan, Spring};
use crate::lanes::{Bound, Part, Row, Row3, TINY, Wide, Wide3};
use crate::tables::GuideBlock;

/// Forces cannot press a point below this fraction of its groomed height.
const FLATTEST: f32 = 0.25;

/// A block of guides, ready to be stepped.
pub(super) struct Chains<'a> {
    pub(super) plan: &'a Plan,
    pub(super) roots: &'a Roots,
    pub(super) block: &'a GuideBlock,
    /// How far the forces would move the tips.
    pub(super) bend: &'a Row3,
    /// The groomed points after the root.
    pub(super) shape: &'a [Row3],
}

impl Chains<'_> {
    /// Moves each point by its momentum and its spring.
    #[inline(always)]
    pub(super) fn predict<S: Simd>(&self, simd: S, state: &[[Row3; 2]], places: &mut [Row3]) {
        let points = self.shape.iter().zip(&self.plan.springs).zip(state).zip(places);
        for (((groomed, spring), state), row) in points {
            for part in Part::all(simd) {
                let groomed = part.load3(groomed);
                let (before, coasted) = coast(part, groomed, state, spring);
                let floor = self.floor(part, groomed);
                // Forces move the spring's goal, so where a point rests does not depend on the substep.
                let goal = above(groomed + part.load3(self.bend) * spring.bend, floor);
                let predicted = above(coasted + (goal - before) * spring.pull, floor);
                part.store3(predicted, row);
            }
        }
    }

    /// Bends each guide `share` of the way from where it is to the curve of a tip that has moved by
    /// `tip`. A blend is shorter than its parts, so only its directions are taken.
    #[inline(always)]
    pub(super) fn trail<S: Simd>(&self, simd: S, tip: &Row3, share: f32, places: &mut [Row3]) {
        for part in Part::all(simd) {
            let (tip, length) = (part.load3(tip), part.load(&self.block.segment_length));
            let (mut last_goal, mut place) = (part.splat3(Vec3::ZERO), part.splat3(Vec3::ZERO));
            let points = self.shape.iter().zip(&self.plan.springs).zip(&mut *places);
            for ((groomed, spring), row) in points {
                let groomed = part.load3(groomed);
                let mut goal = above(groomed + tip * spring.bend, self.floor(part, groomed));
                if share < 1.0 {
                    goal = goal * share + part.load3(row) * (1.0 - share);
                }
                place = place + (goal - last_goal).normalize().scale(length);
                last_goal = goal;
                part.store3(place, row);
            }
        }
    }

    /// Where a point was before this substep.
    #[inline(always)]
    fn was<S: Simd>(&self, part: Part<S>, state: &[[Row3; 2]], index: usize) -> Wide3<S> {
        part.load3(&self.shape[index]) + part.load3(&state[index][0])
    }

    /// The least height of a point. One that was groomed below its root may stay there.
    #[inline(always)]
    fn floor<S: Simd>(&self, part: Part<S>, groomed: Wide3<S>) -> Wide<S> {
        if self.plan.settings.keep_above_skin {
            (groomed.z * FLATTEST).at_most(groomed.z)
        } else {
            part.splat(f32::MIN)
        }
    }

    /// Puts each point one segment from its leader: toward its prediction, and outside
    /// `colliders`, which come with the state. `rates` are its new velocity per unit of distance moved.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(
        &self,
        simd: S,
        colliders: Option<(&Colliders, &[[Row3; 2]])>,
        places: &mut [Row3],
        rates: &mut [Row],
    ) {
        let mut leaders = &Row3::default();
        let last = places.len() - 1;
        let points = places.iter_mut().zip(rates).zip(&self.plan.springs);
        for (index, ((row, rates), spring)) in points.enumerate() {
            // The parts take turns, so that one works while another waits for its square root.
            for part in Part::all(simd) {
                let (leader, length) = (part.load3(leaders), part.load(&self.block.segment_length));
                let wanted = part.load3(row) - leader;
                let distance = wanted.dot(wanted).at_least(TINY).sqrt();
                let direction = wanted.scale(distance.recip());
                let mut segment = Segment { leader, direction, length, is_last: index == last };
                let mut rate = part.splat(self.plan.substep_rate);
                // A taut point follows its leader but does not hold it back, which feeds a flutter
                // in soft strands of many points. Damping that grows with the tension starves it.
                let excess = distance - length * spring.slack;
                if excess.simd_gt(0.0).any_true() {
                    rate /= (excess.at_least(0.0) / length).sqrt() + 1.0;
                }
                if let Some((colliders, state)) = colliders {
                    let from = if index == 0 { leader } else { self.was(part, state, index - 1) };
                    let before = [from, self.was(part, state, index)];
                    let frames = &self.roots.frames(part);
                    let touched = colliders.deflect(part, self.block, frames, before, &mut segment);
                    // Contact is inelastic, so a capsule moves fur but never flings it.
                    rate = touched.select(part.splat(0.0), rate);
                }
                part.store3(segment.end(), row);
                part.store(rate, rates);
            }
            leaders = row;
        }
    }

    /// Writes each point's new displacement and velocity.
    #[inline(always)]
    pub(super) fn commit<S: Simd>(
        &self,
        simd: S,
        places: &[Row3],
        rates: &[Row],
        state: &mut [[Row3; 2]],
    ) {
        let correction_rate = self.plan.settings.velocity_correction * self.plan.substep_rate;
        for part in Part::all(simd) {
            let length = part.load(&self.block.segment_length);
            let per_length = length.recip();
            let mut correction = part.splat3(Vec3::ZERO);
            for (index, (row, state)) in places.iter().zip(&mut *state).enumerate().rev() {
                let (groomed, place) = (part.load3(&self.shape[index]), part.load3(row));
                let (before, coasted) = coast(part, groomed, state, &self.plan.springs[index]);
                let moved = (place - before).scale(part.load(&rates[index]));
                part.store3(place - groomed, &mut state[0]);
                part.store3(moved + correction, &mut state[1]);

                // Only momentum tugs on the leader. Handing back the spring's pull too would make the
                // two fight, and the strand would never be still.
                if let Some(leader) = places[..index].last() {
                    let leader = part.load3(leader);
                    let direction = (place - leader).scale(per_length);
                    let tug = (coasted - leader).dot(direction) - length;
                    correction = direction.scale(tug * correction_rate);
                }
            }
        }
    }

    /// Moves the state to the places, and leaves its velocities.
    pub(super) fn adopt(&self, places: &[Row3], state: &mut [[Row3; 2]]) {
        for ((groomed, row), state) in self.shape.iter().zip(places).zip(state) {
            let moved = |axis: usize| from_fn(|lane| row[axis][lane] - groomed[axis][lane]);
            state[0] = from_fn(moved);
        }
    }

    /// Writes how far each tip is from its groomed place, in segment lengths.
    #[inline(always)]
    pub(super) fn measure_tips<S: Simd>(&self, simd: S, places: &[Row3], tips: &mut Row3) {
        let last = self.shape.len() - 1;
        for part in Part::all(simd) {
            let moved = part.load3(&places[last]) - part.load3(&self.shape[last]);
            part.store3(moved.scale(part.load(&self.block.segment_length).recip()), tips);
        }
    }

    /// Leaves each point where it is in its guide's frame, with no time passing.
    #[inline(always)]
    pub(super) fn ride<S: Simd>(&self, simd: S, state: &[[Row3; 2]], places: &mut [Row3]) {
        for ((groomed, [displacement, _]), row) in self.shape.iter().zip(state).zip(places) {
            for part in Part::all(simd) {
                part.store3(part.load3(groomed) + part.load3(displacement), row);
            }
        }
    }

    /// Takes the places into model space.
    #[inline(always)]
    pub(super) fn locate<S: Simd>(&self, simd: S, places: &mut [Row3]) {
        for part in Part::all(simd) {
            let frames = self.roots.frames(part);
            for row in &mut *places {
                part.store3(frames.point_to_model(part.load3(row)), row);
            }
        }
    }
}

/// Where a point is, and where its momentum alone would take it.
#[inline(always)]
fn coast<S: Simd>(
    part: Part<S>,
    groomed: Wide3<S>,
    [displacement, velocity]: &[Row3; 2],
    spring: &Spring,
) -> (Wide3<S>, Wide3<S>) {
    let before = groomed + part.load3(displacement);
    (before, before + part.load3(velocity) * spring.coast)
}

#[inline(always)]
fn above<S: Simd>(point: Wide3<S>, floor: Wide<S>) -> Wide3<S> {
    Wide3 { z: point.z.at_least(floor), ..point }
}
