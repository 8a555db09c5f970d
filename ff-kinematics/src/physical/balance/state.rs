//! One character's balance, and the calls that steer it between steps.

use core::time::Duration;

use glam::{Affine3A, Quat, Vec3};

use super::super::state::Owned;
use super::super::{BodyState, Hit, PhysicalState, Profile, RagdollView};
use super::brace::Fall;
use super::footwork::Footwork;
use super::frame::Frame;
use super::posing::Held;
use super::rise::Rise;
use super::stagger::Posture;
use super::{Balance, BalanceEvent, BalancePhase, BalanceSettings, BalanceStep};
use crate::Error;

/// One character's balance, with its ragdoll's state. A clone is a snapshot.
///
/// ```
/// # use core::time::Duration;
/// # use ff_kinematics::{glam::*, Error, physical::*};
/// # fn example(ragdoll: &Ragdoll, balance: &Balance, animated: &[Affine3A], pose: &mut [Affine3A], to_world: &mut Affine3A) -> Result<(), Error> {
/// let (mut state, settings) = (BalanceState::new(PhysicalState::new(ragdoll)), BalanceSettings::default());
/// let (mut spare, mut scratch) = (animated.to_vec(), ragdoll.scratch());
/// state.hit(ragdoll, &balance.shove(ragdoll, &settings, animated, Vec3::Z * 1.5)?)?;
///
/// // Each frame:
/// let (input, time_step) = (BalanceInput::new(PhysicalInput::new(animated)), Duration::from_millis(16));
/// let step = state.step((ragdoll, balance), &settings, &input, time_step, pose, (&mut spare, &mut scratch))?;
/// *to_world *= step.motion;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BalanceState<S = Owned> {
    /// The ragdoll. Hits and impulses given to it count too. Once there is one, the behaviour sets its
    /// weights and drives, and leaves it [`Animated`](Profile::Animated) afterwards.
    pub physical: PhysicalState<S>,
    pub(super) behaviour: Behaviour,
}

/// The ragdoll's state, wherever its bodies are kept.
pub(super) type Physical<'a> = PhysicalState<&'a mut [BodyState]>;

/// The part of the state that does not depend on where the bodies are kept.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Behaviour {
    pub(super) phase: BalancePhase,
    /// Whether anything of a hit still shows.
    pub(super) is_active: bool,
    /// The beats since the latest hit.
    pub(super) since_hit: f32,
    pub(super) knocked_down: bool,
    /// Whether the next target is a cut from the last.
    pub(super) cuts: bool,
    /// How far the root was above the ground when the game last had it, and when the game last held it still.
    pub(super) clearance: f32,
    pub(super) standing_clearance: f32,
    /// In weights times seconds.
    pub(super) help_used: f32,
    pub(super) footwork: Footwork,
    pub(super) posture: Posture,
    pub(super) fall: Fall,
    pub(super) held: Held,
    /// It is kept a moment after a knock has ended it, while its clip fades.
    pub(super) rise: Option<Rise>,
}

impl Behaviour {
    /// Leaves what is on the ground where it is in the world, as the model's axes move on.
    pub(super) fn carry(&mut self, (turn, shift): (Quat, Vec3)) {
        self.footwork.carry_prints(turn, shift);
        self.held.carry(turn, shift);
        self.rise.iter_mut().for_each(|rise| rise.place.carry(turn, shift));
    }

    pub(super) fn enter(&mut self, phase: BalancePhase, step: &mut BalanceStep) {
        if core::mem::replace(&mut self.phase, phase) != phase {
            step.tell(BalanceEvent::Entered(phase));
        }
    }

    pub(super) fn measure_clearance(&mut self, frame: &Frame<'_>) {
        self.clearance = frame.ground(0).height_of(frame.balance.up * frame.balance.floor);
        if frame.input.physical.motion == Affine3A::IDENTITY {
            self.standing_clearance = self.clearance;
        }
    }

    /// The offset along up that keeps a root at this level `place` on the ground.
    pub(super) fn lift(&self, frame: &Frame<'_>, place: Vec3) -> Vec3 {
        let balance = frame.balance;
        balance.up
            * (self.clearance - frame.ground(0).height_of(place + balance.up * balance.floor))
    }

    pub(super) fn wanted_clip(&self, seconds: f32) -> Option<(usize, Duration)> {
        self.rise?.clip(if self.phase == BalancePhase::GetUp { seconds } else { 0.0 })
    }
}

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> BalanceState<S> {
    /// A steady character, on a ragdoll's state from [`PhysicalState::new`] or
    /// [`in_buffer`](PhysicalState::in_buffer).
    pub fn new(physical: PhysicalState<S>) -> Self {
        Self { physical, behaviour: Behaviour::default() }
    }

    /// What it is doing.
    pub fn phase(&self) -> BalancePhase {
        self.behaviour.phase
    }

    /// Strikes it. The impulse decides whether it flinches, staggers or falls.
    ///
    /// # Errors
    ///
    /// As for [`PhysicalState::hit`].
    pub fn hit<'r>(&mut self, ragdoll: impl Into<RagdollView<'r>>, hit: &Hit) -> Result<(), Error> {
        self.physical.hit(ragdoll, hit)
    }

    /// Makes it fall in the next step, whether or not it has been hit.
    pub fn knock_down(&mut self) {
        self.behaviour.knocked_down = true;
    }

    /// The index of the get-up clip to sample for the next step, and the time in it. Give its model pose
    /// as the input's [`clip_pose`](super::BalanceInput::clip_pose).
    pub fn wanted_clip(
        &self,
        settings: &BalanceSettings,
        time_step: Duration,
    ) -> Option<(usize, Duration)> {
        self.behaviour.wanted_clip(time_step.as_secs_f32().min(settings.physical.max_step))
    }

    /// Whether the behaviour has this leg's foot on the ground: it is up, and the foot is not swinging.
    pub fn is_planted(&self, balance: &Balance, leg: usize) -> bool {
        let is_down = |leg: &super::rig::Leg| self.behaviour.footwork.is_planted(leg.group);
        self.phase().is_up() && balance.legs.get(leg).is_some_and(is_down)
    }

    /// The helping force, added up since it was last steady, in its weights times seconds. Times
    /// gravity, that is the speed which the help has taken off it.
    pub fn help_used(&self) -> f32 {
        self.behaviour.help_used
    }

    /// Says that the character has been put somewhere else. It carries on there as it was.
    pub fn teleport(&mut self) {
        self.physical.teleport();
    }

    /// Makes it steady at once, as for a respawn.
    ///
    /// # Errors
    ///
    /// If the ragdoll is not this character's.
    pub fn reset<'r>(&mut self, ragdoll: impl Into<RagdollView<'r>>) -> Result<(), Error> {
        self.physical.set_profile(ragdoll, Profile::Animated)?;
        self.physical.reset();
        self.behaviour = Behaviour::default();
        Ok(())
    }
}
