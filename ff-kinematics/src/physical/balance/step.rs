//! One frame: take the hits, make the target, simulate, change phase, and move the root.

use core::time::Duration;

use glam::Affine3A;

use super::super::target::{self, place_in};
use super::super::{BodyScratch, BodyState, PhysicalState, Profile, RagdollView, check, maths};
use super::drives::{self, Effort};
use super::feet::Print;
use super::frame::Frame;
use super::phases::CALM;
use super::posing::{Goals, copy_clip, mix, plant};
use super::root::Place;
use super::state::{Behaviour, Physical};
use super::{Balance, BalanceInput, BalancePhase, BalanceSettings, BalanceState, BalanceStep};
use crate::Error;
use crate::turn::ramp;

/// The beats in which a fall's pose takes over.
const BRACE_TIME: f32 = 0.5;

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> BalanceState<S> {
    /// Moves on by one frame, and writes the model pose. The scratch is a second model pose, and an entry
    /// for each body. While nothing of a hit shows, the pose is the animated one, bit for bit.
    ///
    /// # Errors
    ///
    /// If a length is wrong, an input or a setting is not finite or out of range, or the clip's pose is
    /// wanted and missing.
    pub fn step<'r>(
        &mut self,
        (ragdoll, balance): (impl Into<RagdollView<'r>>, &Balance),
        settings: &BalanceSettings,
        input: &BalanceInput<'_>,
        time_step: Duration,
        pose: &mut [Affine3A],
        scratch: (&mut [Affine3A], &mut [BodyScratch]),
    ) -> Result<BalanceStep, Error> {
        let mut physical =
            PhysicalState { whole: self.physical.whole, bodies: self.physical.bodies.as_mut() };
        let frame = checked(
            &self.behaviour,
            &physical,
            (ragdoll.into(), balance),
            settings,
            input,
            time_step,
        )?;
        let step = self.behaviour.step(&mut physical, &frame, time_step, pose, scratch)?;
        self.physical.whole = physical.whole;
        Ok(step)
    }
}

fn checked<'a>(
    behaviour: &Behaviour,
    physical: &Physical<'_>,
    (ragdoll, balance): (RagdollView<'a>, &'a Balance),
    settings: &'a BalanceSettings,
    input: &'a BalanceInput<'a>,
    time_step: Duration,
) -> Result<Frame<'a>, Error> {
    physical.check(ragdoll)?;
    balance.check(ragdoll)?;
    settings.check()?;
    input.physical.check(ragdoll)?;
    let beat = maths::root(balance.hip_height / -settings.physical.gravity.dot(balance.up));
    check::require(
        (1e-3..=1e3).contains(&beat),
        "gravity",
        "a pull against `up` that suits the character's size",
    )?;
    if behaviour.wanted_clip(0.0).is_some() {
        check::pose("clip_pose", input.clip_pose, ragdoll.parents.len())?;
    }
    let seconds = settings.physical.simulated(time_step).as_secs_f32();
    Ok(Frame { ragdoll, balance, settings, input, seconds, beat })
}

impl Behaviour {
    fn step(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        time_step: Duration,
        pose: &mut [Affine3A],
        (target, bodies): (&mut [Affine3A], &mut [BodyScratch]),
    ) -> Result<BalanceStep, Error> {
        let (ragdoll, mut step) = (frame.ragdoll, BalanceStep::default());
        check::length("pose", pose.len(), ragdoll.parents.len())?;
        check::length("scratch pose", target.len(), ragdoll.parents.len())?;
        check::length("scratch", bodies.len().min(ragdoll.bodies.len()), ragdoll.bodies.len())?;
        self.follow_motion(physical, frame);
        if !self.is_active {
            self.measure_clearance(frame);
        }
        self.take_hits(physical, frame, &mut step);
        let mut input = frame.input.physical.with_ground(Some(frame.common_ground()));
        if !self.is_active {
            return physical
                .step(ragdoll, &frame.settings.physical, &input, time_step, pose, bodies)
                .map(|()| step);
        }

        let mut settings = frame.settings.physical.with_blend_time(0.3 * frame.beat);
        let goals = self.aim(physical, frame, &mut step, target, pose);
        if matches!(self.phase, BalancePhase::Fall | BalancePhase::Down(_)) {
            drives::set(frame, Effort::Bracing(self.fall.strength(frame)), physical.bodies);
        } else {
            // The drives carry it, so friction and its own limbs could only snag it.
            settings = settings.with_friction(0.05).with_self_collision(false);
        }
        if core::mem::take(&mut self.cuts) {
            target::cut_to(&mut physical.whole, physical.bodies, ragdoll, target, &input.motion);
        }
        input.animated = target;
        if physical.step(ragdoll, &settings, &input, time_step, pose, bodies).is_err() {
            // Inputs that are each in range have overflowed together. The animation is the way back.
            physical.set_profile(ragdoll, Profile::Animated)?;
            physical.reset();
            *self = Self::default();
            pose.copy_from_slice(frame.animated());
            return Ok(step);
        }
        if let Some((mut goals, weight)) = goals.filter(|_| !self.knocked_down) {
            for (leg, goal) in goals.iter_mut().enumerate().take(frame.balance.legs.len()) {
                *goal = (Print::of(frame, pose, leg).lerp(goal.0, weight), goal.1 * weight);
            }
            plant(frame, &goals, &mut frame.branches(pose));
        }
        let motion = self.conclude(physical, frame, &mut step, pose, target)?;
        self.move_root(physical, frame, motion, pose);
        step.motion = motion.to_affine();
        Ok(step)
    }

    fn follow_motion(&mut self, physical: &Physical<'_>, frame: &Frame<'_>) {
        let (motion, far) =
            (frame.input.physical.motion, frame.settings.physical.teleport_distance);
        let has_jumped =
            physical.whole.teleporting || motion.translation.length() > far * frame.ragdoll.size;
        let motion = if has_jumped { Affine3A::IDENTITY } else { motion };
        if self.is_active && motion != Affine3A::IDENTITY {
            self.carry(
                Place { position: motion.translation.into(), turn: maths::orientation(&motion) }
                    .back(),
            );
        }
        self.footwork.watch(frame, &motion);
    }

    /// Writes the pose for the ragdoll to follow. Gives the feet's goals and their weight, if they have any.
    fn aim(
        &mut self,
        physical: &Physical<'_>,
        frame: &Frame<'_>,
        step: &mut BalanceStep,
        target: &mut [Affine3A],
        spare: &mut [Affine3A],
    ) -> Option<(Goals, f32)> {
        let (mut goals, legs) = (Goals::default(), 0..frame.balance.legs.len());
        if self.phase.is_up() {
            self.footwork.advance(frame, step);
            self.help_used += step.help.length() * frame.seconds;
            let (body, height) = (self.footwork.body.position, frame.balance.hip_height);
            if self.phase.is_steerable() && self.footwork.stance().length() < CALM[1] {
                // The root is the game's again, and it may jump or climb.
                self.measure_clearance(frame);
            }
            self.posture.advance(frame, &self.footwork, self.lift(frame, body * height));
            legs.for_each(|leg| goals[leg] = self.footwork.goal(frame, leg));
            target.copy_from_slice(frame.animated());
            self.posture.pose(frame, &self.footwork, &goals, &mut frame.branches(target));
            return Some((goals, 1.0));
        }
        if let Some(mut rise) = self.rise.filter(|_| self.phase == BalancePhase::GetUp) {
            rise.seconds += frame.seconds;
            rise.pose(
                frame,
                &self.held,
                self.lift(frame, frame.balance.level(rise.place.position)),
                target,
                spare,
            );
            self.rise = Some(rise);
            legs.for_each(|leg| goals[leg] = (Print::of(frame, target, leg), 1.0));
            return Some((goals, 1.0 - rise.weights(frame)[1])).filter(|it| it.1 > 0.0);
        }
        self.aim_to_brace(physical, frame, target, spare);
        None
    }

    fn aim_to_brace(
        &mut self,
        physical: &Physical<'_>,
        frame: &Frame<'_>,
        target: &mut [Affine3A],
        spare: &mut [Affine3A],
    ) {
        target.copy_from_slice(frame.animated());
        self.fall.pose(frame, &mut frame.branches(target));
        let share = ramp(0.0, BRACE_TIME, self.fall.age + frame.beats());
        if share < 1.0 {
            // Joints with no body start from the clip that it was getting up by, if it was.
            spare.copy_from_slice(frame.animated());
            if let Some(rise) = self.rise.filter(|rise| rise.clip(0.0).is_some()) {
                copy_clip(frame, spare);
                mix(frame, frame.animated(), rise.weights(frame).into_iter().product(), spare);
            }
            self.held.restore(frame, &mut frame.branches(spare));
            mix(frame, spare, share, target);
        } else {
            self.rise = None;
        }
        // Muscles know only the joints' angles, so the target goes along with the pelvis.
        let (rigid, (centre, rotation)) =
            (&physical.bodies[0].rigid, place_in(target, &frame.ragdoll.bodies[0]));
        let mut branches = frame.branches(target);
        branches.turn_about(frame.pelvis(), centre.into(), rigid.rotation * rotation.conjugate());
        branches.shift(frame.pelvis(), (rigid.position - centre).into());
    }
}
