//! Dynamic Follow-The-Leader (Müller, Kim and Chentanez, 2012), in each guide's own frame.
//!
//! A substep is `predict`, `follow`, then `commit`. Only in `follow` does a point wait for its
//! leader, so that pass does nothing else.

use core::array::from_fn;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::capsules::{Colliders, Segment};
use super::frames::Roots;
use super::plan::{Plan, Spring};
use crate::lanes::{Part, Row, Row3, Wide, Wide3};

/// Forces cannot press a point below this fraction of its groomed height.
const FLATTEST: f32 = 0.25;

/// One point of each guide of a block, during a substep.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Link {
    /// Where it would go, were it free of its leader.
    predicted: Row3,
    /// From its leader.
    direction: Row3,
    /// Where it ends up.
    place: Row3,
    /// Its new velocity per unit of distance moved.
    rate: Row,
}

/// A block of guides, ready to be stepped.
pub(super) struct Chains<'a> {
    pub(super) plan: &'a Plan,
    pub(super) roots: &'a Roots,
    pub(super) segment_length: &'a Row,
    /// How far the forces would move the tips.
    pub(super) bend: &'a Row3,
    /// The groomed points after the root.
    pub(super) shape: &'a [Row3],
}

impl Chains<'_> {
    /// Moves each point by its momentum and its spring.
    #[inline(always)]
    pub(super) fn predict<S: Simd>(&self, simd: S, state: &[[Row3; 2]], links: &mut [Link]) {
        let points = self.shape.iter().zip(&self.plan.springs).zip(state).zip(links);
        for (((groomed, spring), state), link) in points {
            for part in Part::all(simd) {
                let groomed = part.load3(groomed);
                let (before, coasted) = coast(part, groomed, state, spring);
                let floor = self.floor(part, groomed);
                // Forces move the spring's goal, so where a point rests does not depend on the substep.
                let goal = above(groomed + part.load3(self.bend) * spring.bend, floor);
                let predicted = above(coasted + (goal - before) * spring.pull, floor);
                part.store3(predicted, &mut link.predicted);
            }
        }
    }

    /// Bends each guide `share` of the way from where it is to the curve of a tip that has moved by
    /// `tip`. A blend is shorter than its parts, so only its directions are taken.
    #[inline(always)]
    pub(super) fn trail<S: Simd>(&self, simd: S, tip: &Row3, share: f32, links: &mut [Link]) {
        for part in Part::all(simd) {
            let (tip, length) = (part.load3(tip), part.load(self.segment_length));
            let (mut last_goal, mut place) = (part.splat3(Vec3::ZERO), part.splat3(Vec3::ZERO));
            let points = self.shape.iter().zip(&self.plan.springs).zip(&mut *links);
            for ((groomed, spring), link) in points {
                let groomed = part.load3(groomed);
                let mut goal = above(groomed + tip * spring.bend, self.floor(part, groomed));
                if share < 1.0 {
                    goal = goal * share + part.load3(&link.place) * (1.0 - share);
                }
                place = place + (goal - last_goal).normalize().scale(length);
                last_goal = goal;
                part.store3(place, &mut link.place);
            }
        }
    }

    /// The least height of a point. One that was groomed below its root may stay there.
    #[inline(always)]
    fn floor<S: Simd>(&self, part: Part<S>, groomed: Wide3<S>) -> Wide<S> {
        if self.plan.settings.keep_above_skin {
            (groomed.z * FLATTEST).min(groomed.z)
        } else {
            part.splat(f32::MIN)
        }
    }

    /// Puts each point one segment from its leader: toward its prediction, and outside `colliders`.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(
        &self,
        simd: S,
        colliders: Option<&Colliders>,
        links: &mut [Link],
    ) {
        let mut leaders = &Row3::default();
        for link in links {
            // The parts take turns, so that one works while another waits for its square root.
            for part in Part::all(simd) {
                let (leader, length) = (part.load3(leaders), part.load(self.segment_length));
                let direction = (part.load3(&link.predicted) - leader).normalize();
                let mut segment = Segment { leader, direction, length };
                let mut rate = part.splat(self.plan.substep_rate);
                if let Some(colliders) = colliders {
                    let touched = colliders.deflect(part, &self.roots.frames(part), &mut segment);
                    // Contact is inelastic, so a capsule moves fur but never flings it.
                    rate = touched.select(part.splat(0.0), rate);
                }
                part.store3(segment.end(), &mut link.place);
                part.store3(segment.direction, &mut link.direction);
                part.store(rate, &mut link.rate);
            }
            leaders = &link.place;
        }
    }

    /// Writes each point's new displacement and velocity.
    #[inline(always)]
    pub(super) fn commit<S: Simd>(&self, simd: S, links: &[Link], state: &mut [[Row3; 2]]) {
        let correction_rate = self.plan.settings.velocity_correction * self.plan.substep_rate;
        for part in Part::all(simd) {
            let length = part.load(self.segment_length);
            let mut correction = part.splat3(Vec3::ZERO);
            for (index, (link, state)) in links.iter().zip(&mut *state).enumerate().rev() {
                let (groomed, place) = (part.load3(&self.shape[index]), part.load3(&link.place));
                let (before, coasted) = coast(part, groomed, state, &self.plan.springs[index]);
                let moved = (place - before).scale(part.load(&link.rate));
                part.store3(place - groomed, &mut state[0]);
                part.store3(moved + correction, &mut state[1]);

                // Only momentum tugs on the leader. Handing back the spring's pull too would make the
                // two fight, and the strand would never be still.
                if let Some(leader) = links[..index].last() {
                    let direction = part.load3(&link.direction);
                    let tug = (coasted - part.load3(&leader.place)).dot(direction) - length;
                    correction = direction.scale(tug * correction_rate);
                }
            }
        }
    }

    /// Starts the state afresh, at rest in the links' places.
    pub(super) fn adopt(&self, links: &[Link], state: &mut [[Row3; 2]]) {
        for ((groomed, link), state) in self.shape.iter().zip(links).zip(state) {
            let moved = |axis: usize| from_fn(|lane| link.place[axis][lane] - groomed[axis][lane]);
            *state = [from_fn(moved), Row3::default()];
        }
    }

    /// Writes how far each tip is from its groomed place, in segment lengths.
    #[inline(always)]
    pub(super) fn measure_tips<S: Simd>(&self, simd: S, links: &[Link], tips: &mut Row3) {
        let last = self.shape.len() - 1;
        for part in Part::all(simd) {
            let moved = part.load3(&links[last].place) - part.load3(&self.shape[last]);
            part.store3(moved.scale(part.load(self.segment_length).recip()), tips);
        }
    }

    /// Leaves each point where it is in its guide's frame, with no time passing.
    #[inline(always)]
    pub(super) fn ride<S: Simd>(&self, simd: S, state: &[[Row3; 2]], links: &mut [Link]) {
        for ((groomed, [displacement, _]), link) in self.shape.iter().zip(state).zip(links) {
            for part in Part::all(simd) {
                part.store3(part.load3(groomed) + part.load3(displacement), &mut link.place);
            }
        }
    }

    /// Writes each point's place in model space.
    #[inline(always)]
    pub(super) fn locate<S: Simd>(&self, simd: S, links: &[Link], points: &mut [Row3]) {
        for part in Part::all(simd) {
            let frames = self.roots.frames(part);
            for (link, point) in links.iter().zip(&mut *points) {
                part.store3(frames.point_to_model(part.load3(&link.place)), point);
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
    Wide3 { z: point.z.max(floor), ..point }
}
