//! One frame: take the hits, make the target, simulate, change phase, and move the root.

use core::time::Duration;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::super::target::{self, place_in};
use super::super::{BodyScratch, BodyState, PhysicalState, Profile, RagdollView, check, maths};
use super::brace::{self, Fall};
use super::drives::{self, Effort};
use super::footwork::Print;
use super::frame::Frame;
use super::posing::{Goals, copy_clip, mix, plant};
use super::rise::Rise;
use super::root::Place;
use super::state::Behaviour;
use super::{Balance, BalanceEvent, BalanceInput, BalancePhase, BalanceSettings, BalanceState, BalanceStep};
use crate::Error;
use crate::turn::ramp;

/// Speeds that a hit gives the whole body, in hip heights a beat. The struck body takes no more than
/// the first, since a tense body passes the rest on. The second knocks it down as it gets up. From the
/// third upward, or the fourth in any direction, it leaves its feet at once.
const SPEEDS: [f32; 4] = [0.2, 0.15, 0.6, 2.0];
/// The beats that a flinch lasts at least, and those in which a fall's pose takes over.
const FLINCH_TIME: f32 = 2.0;
const BRACE_TIME: f32 = 0.5;
/// The sway, in hip heights, within which it is steady, and that within which nothing shows.
const CALM: [f32; 2] = [0.02, 2e-4];
/// With the ground further than this below its feet, in hip heights, there is nothing to step on.
const DROP: f32 = 0.6;

/// The ragdoll's state, wherever its bodies are kept.
type Physical<'a> = PhysicalState<&'a mut [BodyState]>;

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
        let mut physical = PhysicalState { whole: self.physical.whole, bodies: self.physical.bodies.as_mut() };
        let frame = checked(&self.behaviour, &physical, (ragdoll.into(), balance), settings, input, time_step)?;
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
    check::require((1e-3..=1e3).contains(&beat), "gravity", "a pull against `up` that suits the character's size")?;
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
        self.take_hits(physical, frame, &mut step);
        let mut input = frame.input.physical.with_ground(Some(frame.common_ground()));
        if !self.is_active {
            self.clearance = frame.ground(0).height_of(frame.balance.up * frame.balance.floor);
            return physical.step(ragdoll, &frame.settings.physical, &input, time_step, pose, bodies).map(|()| step);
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
        if let Some((mut goals, weight)) = goals {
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

    fn enter(&mut self, phase: BalancePhase, step: &mut BalanceStep) {
        if core::mem::replace(&mut self.phase, phase) != phase {
            step.tell(BalanceEvent::Entered(phase));
        }
    }

    fn follow_motion(&mut self, physical: &Physical<'_>, frame: &Frame<'_>) {
        let (motion, far) = (frame.input.physical.motion, frame.settings.physical.teleport_distance);
        let has_jumped = physical.whole.teleporting || motion.translation.length() > far * frame.ragdoll.size;
        let motion = if has_jumped { Affine3A::IDENTITY } else { motion };
        if self.is_active && motion != Affine3A::IDENTITY {
            self.carry(Place { position: motion.translation.into(), turn: maths::orientation(&motion) }.back());
        }
        self.footwork.watch(frame, &motion);
    }

    /// Gives the impulses that wait on the bodies to the pendulum too.
    fn take_hits(&mut self, physical: &mut Physical<'_>, frame: &Frame<'_>, step: &mut BalanceStep) {
        let (ragdoll, states) = (frame.ragdoll, &mut *physical.bodies);
        self.since_hit += frame.beats();
        if !self.knocked_down && states.iter().all(|state| state.impulse == Vec3A::ZERO) {
            return;
        }
        let velocity = states.iter().map(|state| state.impulse).sum::<Vec3A>() / ragdoll.mass;
        let push = Vec3::from(velocity) / frame.pace();
        let own = (SPEEDS[0] / push.length()).min(1.0);
        for (state, body) in states.iter_mut().zip(ragdoll.bodies) {
            (state.impulse, state.moment) = (state.impulse * own, state.moment * own);
            let passed_on = velocity * ((1.0 - own) * body.mass);
            state.impulse += passed_on;
            state.moment += state.rigid.position.cross(passed_on);
        }
        (self.is_active, self.since_hit) = (true, 0.0);
        if self.phase == BalancePhase::Steady {
            self.help_used = 0.0;
            self.enter(BalancePhase::Flinch, step);
        }
        if self.phase.is_up() {
            drives::set(frame, Effort::Standing, states);
            self.footwork.body.velocity += frame.balance.level(push).clamp_length_max(SPEEDS[3]);
            self.knocked_down |= push.dot(frame.balance.up) > SPEEDS[2] || push.length() > SPEEDS[3];
        } else {
            // The muscles of a body that is down have their own course.
            states.iter_mut().for_each(|state| state.control.weakness = 0.0);
            self.knocked_down |= push.length() > SPEEDS[1];
        }
    }

    /// The offset along up that keeps a root at this level `place` on the ground.
    fn lift(&self, frame: &Frame<'_>, place: Vec3) -> Vec3 {
        let balance = frame.balance;
        balance.up * (self.clearance - frame.ground(0).height_of(place + balance.up * balance.floor))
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
                self.clearance = frame.ground(0).height_of(frame.balance.up * frame.balance.floor);
            }
            self.posture.advance(frame, &self.footwork, self.lift(frame, body * height));
            legs.for_each(|leg| goals[leg] = self.footwork.goal(frame, leg));
            target.copy_from_slice(frame.animated());
            self.posture.pose(frame, &self.footwork, &goals, &mut frame.branches(target));
            return Some((goals, 1.0));
        }
        if let Some(mut rise) = self.rise.filter(|_| self.phase == BalancePhase::GetUp) {
            rise.seconds += frame.seconds;
            rise.pose(frame, &self.held, self.lift(frame, frame.balance.level(rise.place.position)), target, spare);
            self.rise = Some(rise);
            legs.for_each(|leg| goals[leg] = (Print::of(frame, target, leg), 1.0));
            return Some((goals, 1.0 - rise.weights(frame)[1])).filter(|it| it.1 > 0.0);
        }
        self.aim_to_brace(physical, frame, target, spare);
        None
    }

    fn aim_to_brace(&mut self, physical: &Physical<'_>, frame: &Frame<'_>, target: &mut [Affine3A], spare: &mut [Affine3A]) {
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
        let (rigid, (centre, rotation)) = (&physical.bodies[0].rigid, place_in(target, &frame.ragdoll.bodies[0]));
        let mut branches = frame.branches(target);
        branches.turn_about(frame.pelvis(), centre.into(), rigid.rotation * rotation.conjugate());
        branches.shift(frame.pelvis(), (rigid.position - centre).into());
    }

    /// Changes phase, now that the frame's `pose` is made, and gives the root's motion.
    fn conclude(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        step: &mut BalanceStep,
        pose: &mut [Affine3A],
        spare: &mut [Affine3A],
    ) -> Result<Place, Error> {
        let (balance, height) = (frame.balance, frame.balance.hip_height);
        let stance = self.footwork.stance() * height;
        let drop = frame.ground(0).height_of(stance + balance.up * balance.floor);
        let has_no_footing = self.footwork.is_stepping() && drop > DROP * height;
        if core::mem::take(&mut self.knocked_down) || (self.phase.is_up() && (self.footwork.is_lost || has_no_footing)) {
            self.start_falling(physical, frame, pose);
            self.enter(BalancePhase::Fall, step);
        }
        let on_ground = |this: &Self, level: Vec3, turn: Quat| Place { position: level + this.lift(frame, level), turn };
        match (self.phase, self.rise) {
            (BalancePhase::GetUp, Some(rise)) => {
                let place = on_ground(self, balance.level(rise.place.position), rise.place.turn);
                if !rise.is_over(frame) {
                    return Ok(place.approach(frame));
                }
                (self.rise, self.posture) = (None, Default::default());
                // It stands there, and the root is about to.
                self.footwork.settle();
                self.footwork.carry_body(balance.level(place.position) / height);
                self.posture.rise.offset = place.position.project_onto_normalized(balance.up);
                physical.fade_to_profile(frame.ragdoll, Profile::Animated, Duration::from_secs_f32(frame.beat))?;
                self.enter(BalancePhase::Steady, step);
                Ok(place)
            }
            (BalancePhase::Fall | BalancePhase::Down(_) | BalancePhase::GetUp, _) => {
                self.lie(physical, frame, step, pose, spare);
                let pelvis = &frame.ragdoll.bodies[0];
                let under = balance.level(Vec3::from(place_in(pose, pelvis).0) - pelvis.centre());
                let place = on_ground(self, under, Quat::IDENTITY);
                // It drops no faster than the body does, and leaves a sleeping body alone.
                let lowest = place_in(pose, pelvis).0.dot(balance.up.into()) - balance.floor - 2.0 * height;
                let position = place.position + balance.up * (lowest - place.position.dot(balance.up)).max(0.0);
                Ok(if position.length() < CALM[0] * height { Place::default() } else { Place { position, ..place }.approach(frame) })
            }
            _ => {
                let place = on_ground(self, stance, Quat::IDENTITY);
                let is_over = self.recover(physical, frame, step)?;
                Ok(if is_over { place } else { place.approach(frame) })
            }
        }
    }

    /// Gives whether nothing of the hit shows any more.
    fn recover(&mut self, physical: &mut Physical<'_>, frame: &Frame<'_>, step: &mut BalanceStep) -> Result<bool, Error> {
        if self.footwork.is_stepping() {
            self.enter(BalancePhase::Stagger, step);
        } else if self.phase != BalancePhase::Steady && self.since_hit > FLINCH_TIME && self.footwork.is_calm(CALM[0]) {
            physical.fade_to_profile(frame.ragdoll, Profile::Animated, Duration::from_secs_f32(frame.beat))?;
            self.enter(BalancePhase::Steady, step);
        }
        let is_simulated = physical.bodies.iter().any(|state| state.control.simulated);
        self.is_active = is_simulated || !self.footwork.is_calm(CALM[1]) || !self.posture.is_calm(CALM[1]);
        Ok(!self.is_active)
    }

    /// Hands the body to the ragdoll, exactly as it is shown.
    fn start_falling(&mut self, physical: &mut Physical<'_>, frame: &Frame<'_>, pose: &[Affine3A]) {
        let lead = physical.whole.lead.as_secs_f32();
        for (state, body) in physical.bodies.iter_mut().zip(frame.ragdoll.bodies) {
            let ((position, rotation), rigid) = (place_in(pose, body), &mut state.rigid);
            rigid.position = position + rigid.travel * lead;
            rigid.rotation = (maths::from_turn(rigid.spin * lead) * rotation).normalize();
            (state.control.shown, state.control.weakness) = (1.0, 0.0);
        }
        self.held.take(frame, pose);
        self.footwork.settle();
        let most = CALM[0] * frame.balance.hip_height;
        (self.fall, self.cuts, self.clearance) = (Fall::default(), true, self.clearance.clamp(-most, most));
        if self.phase != BalancePhase::GetUp {
            self.rise = None;
        }
    }

    /// Watches a fall, and starts to get up when it is time.
    fn lie(&mut self, physical: &mut Physical<'_>, frame: &Frame<'_>, step: &mut BalanceStep, pose: &[Affine3A], spare: &mut [Affine3A]) {
        self.fall.watch(frame, physical.bodies, step);
        if self.fall.rest() < 0.0 {
            return self.enter(BalancePhase::Fall, step);
        }
        if !matches!(self.phase, BalancePhase::Down(_)) {
            let trunk = brace::trunk_rotation(frame, |body| physical.bodies[body].rigid.rotation);
            self.enter(BalancePhase::Down(brace::lying(frame, trunk)), step);
        }
        if frame.settings.gets_up && self.fall.rest() * frame.beat >= frame.settings.down_time {
            self.held.take(frame, pose);
            (self.rise, self.cuts) = (Some(Rise::new(frame, &self.held, spare)), true);
            drives::set(frame, Effort::Rising, physical.bodies);
            self.enter(BalancePhase::GetUp, step);
        }
    }

    /// Takes the pose and the state into the model space that `motion` leads to.
    fn move_root(&mut self, physical: &mut Physical<'_>, frame: &Frame<'_>, motion: Place, pose: &mut [Affine3A]) {
        if motion != Place::default() {
            let (turn, shift) = motion.back();
            frame.branches(pose).carry(frame.pelvis(), Affine3A::from_rotation_translation(turn, shift));
            target::enter_new_model_space(physical.bodies, &motion.to_affine());
            self.carry((turn, shift));
            if self.phase.is_up() {
                self.footwork.carry_body(frame.balance.level(shift) / frame.balance.hip_height);
                self.posture.rise.offset += shift.project_onto_normalized(frame.balance.up);
            }
        }
        if !self.is_active {
            self.footwork.settle();
            self.posture = Default::default();
        }
    }
}
