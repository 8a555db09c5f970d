//! The changes of phase. Each comes at the end of a frame, once its pose is made, so that the next phase
//! starts from exactly what was shown.

use core::time::Duration;

use glam::{Affine3A, Quat, Vec3};

use super::super::target::{self, place_in};
use super::super::{Profile, maths};
use super::brace::{self, Fall};
use super::drives::{self, Effort};
use super::frame::Frame;
use super::rise::Rise;
use super::root::Place;
use super::state::{Behaviour, Physical};
use super::{BalancePhase, BalanceStep};
use crate::Error;

/// The beats that a flinch lasts at least.
const FLINCH_TIME: f32 = 2.0;
/// The sway, in hip heights, within which it is steady, and that within which nothing shows.
pub(super) const CALM: [f32; 2] = [0.02, 2e-4];
/// With the ground further than this below its feet, in hip heights, there is nothing to step on.
const DROP: f32 = 0.6;

impl Behaviour {
    /// Changes phase, now that the frame's `pose` is made, and gives the root's motion.
    pub(super) fn conclude(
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
        if core::mem::take(&mut self.knocked_down)
            || (self.phase.is_up() && (self.footwork.is_lost || has_no_footing))
        {
            self.start_falling(physical, frame, pose);
            self.enter(BalancePhase::Fall, step);
        }
        let on_ground = |this: &Self, level: Vec3, turn: Quat| Place {
            position: level + this.lift(frame, level),
            turn,
        };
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
                physical.fade_to_profile(
                    frame.ragdoll,
                    Profile::Animated,
                    Duration::from_secs_f32(frame.beat),
                )?;
                self.enter(BalancePhase::Steady, step);
                Ok(place)
            }
            (BalancePhase::Fall | BalancePhase::Down(_) | BalancePhase::GetUp, _) => {
                self.lie(physical, frame, step, pose, spare);
                let pelvis = &frame.ragdoll.bodies[0];
                let under = balance.level(Vec3::from(place_in(pose, pelvis).0) - pelvis.centre());
                let place = on_ground(self, under, Quat::IDENTITY);
                // It drops no faster than the body does, and leaves a sleeping body alone.
                let lowest =
                    place_in(pose, pelvis).0.dot(balance.up.into()) - balance.floor - 2.0 * height;
                let position = place.position
                    + balance.up * (lowest.min(0.0) - place.position.dot(balance.up)).max(0.0);
                Ok(if position.length() < CALM[0] * height {
                    Place::default()
                } else {
                    Place { position, ..place }.approach(frame)
                })
            }
            _ => {
                let place = on_ground(self, stance, Quat::IDENTITY);
                let is_over = self.recover(physical, frame, step)?;
                Ok(if is_over { place } else { place.approach(frame) })
            }
        }
    }

    /// Gives whether nothing of the hit shows any more.
    fn recover(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        step: &mut BalanceStep,
    ) -> Result<bool, Error> {
        if self.footwork.is_stepping() {
            self.enter(BalancePhase::Stagger, step);
        } else if self.phase != BalancePhase::Steady
            && self.since_hit > FLINCH_TIME
            && self.footwork.is_calm(CALM[0])
        {
            physical.fade_to_profile(
                frame.ragdoll,
                Profile::Animated,
                Duration::from_secs_f32(frame.beat),
            )?;
            self.enter(BalancePhase::Steady, step);
        }
        let is_simulated = physical.bodies.iter().any(|state| state.control.simulated);
        self.is_active =
            is_simulated || !self.footwork.is_calm(CALM[1]) || !self.posture.is_calm(CALM[1]);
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
        (self.fall, self.cuts, self.clearance) = (Fall::default(), true, self.standing_clearance);
        if self.phase != BalancePhase::GetUp {
            self.rise = None;
        }
    }

    /// Watches a fall, and starts to get up when it is time.
    fn lie(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        step: &mut BalanceStep,
        pose: &[Affine3A],
        spare: &mut [Affine3A],
    ) {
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
    pub(super) fn move_root(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        motion: Place,
        pose: &mut [Affine3A],
    ) {
        if motion != Place::default() {
            let (turn, shift) = motion.back();
            frame
                .branches(pose)
                .carry(frame.pelvis(), Affine3A::from_rotation_translation(turn, shift));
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
