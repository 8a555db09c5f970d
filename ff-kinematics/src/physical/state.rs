//! One character's physics, and the calls that steer it between steps.

use core::time::Duration;

use glam::{Quat, Vec3, Vec3A, Vec4};

#[cfg(feature = "alloc")]
use super::alloc::{vec, vec::Vec};
use super::approach::{MAX_MARKS, Mark};
use super::check;
use super::control::Control;
use super::hold::Hold;
use super::target::Animation;
use super::{Drive, Profile, RagdollView};
use crate::Error;

/// The most contacts between one body and its surroundings.
pub(super) const MAX_CONTACTS: usize = 6;
/// The most contacts with earlier bodies of which a body remembers where they stuck.
const MAX_RUBS: usize = 4;

#[cfg(feature = "alloc")]
pub(super) type Owned = Vec<BodyState>;
#[cfg(not(feature = "alloc"))]
pub(super) type Owned = [BodyState; 0];

/// One character's physics. A clone is a snapshot.
///
/// `S` holds a [`BodyState`] for each body: a `Vec` by default, or an array or a slice of yours.
/// Every call that takes a ragdoll fails if that has another number of bodies.
///
/// ```
/// # use core::time::Duration;
/// # use ff_kinematics::{glam::*, Error, physical::*};
/// # fn example(ragdoll: &Ragdoll, animated: &[Affine3A], pose: &mut [Affine3A]) -> Result<(), Error> {
/// let (mut state, mut scratch) = (PhysicalState::new(ragdoll), ragdoll.scratch());
/// state.set_profile(ragdoll, Profile::Ragdoll)?;
///
/// // Each frame:
/// let input = PhysicalInput::new(animated).with_ground(Some((Vec3::ZERO, Vec3::Y)));
/// state.step(ragdoll, &PhysicalSettings::default(), &input, Duration::from_millis(16), pose, &mut scratch)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PhysicalState<S = Owned> {
    pub(super) whole: Overall,
    pub(super) bodies: S,
}

/// The part of the state that belongs to no one body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Overall {
    pub(super) strength: f32,
    /// Whether a pose has been seen since the last reset.
    pub(super) started: bool,
    pub(super) teleporting: bool,
    /// What is left of the latest hit, from 1 to 0, and the seconds in which that halves.
    pub(super) reaction: f32,
    pub(super) half_life: f32,
    /// How far the bodies are ahead of the frame: less than a substep.
    pub(super) lead: Duration,
    /// How long every body has been slow and undisturbed.
    pub(super) calm: Duration,
    pub(super) asleep: bool,
    /// A digest of the settings under which they fell asleep.
    pub(super) surroundings: u32,
}

impl Overall {
    pub(super) fn wake(&mut self) {
        (self.calm, self.asleep) = (Duration::ZERO, false);
    }
}

/// One body's share of a [`PhysicalState`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyState {
    pub(super) control: Control,
    pub(super) animation: Animation,
    pub(super) rigid: Rigid,
    /// Impulses that wait for the next step, and their moment about the model's origin.
    pub(super) impulse: Vec3A,
    pub(super) moment: Vec3A,
    /// Its position and rotation when it was last disturbed.
    pub(super) resting: (Vec3A, Quat),
    /// The last blend's turn from the animation, so that the next goes the same way round.
    pub(super) offset: Quat,
    /// What touched it when it fell asleep.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) support: [Vec4; 3],
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) marks: [Mark; MAX_MARKS],
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) hold: Option<Hold>,
}

/// A body in motion, in model space. Velocities are through the world, along the model's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rigid {
    pub(super) position: Vec3A,
    pub(super) rotation: Quat,
    pub(super) velocity: Vec3A,
    /// Angular, about the centre.
    pub(super) momentum: Vec3A,
    /// The velocity and the angular velocity with which the last substep moved it.
    pub(super) travel: Vec3A,
    pub(super) spin: Vec3A,
    /// Its contacts in the last substep, on which friction depends.
    pub(super) touches: [WarmStart; MAX_CONTACTS],
    /// The same for its contacts with earlier bodies, each named by that body's index.
    pub(super) rubs: [WarmStart; MAX_RUBS],
    /// How far it has rolled against its contacts' resistance, and would spring back.
    pub(super) rolled: Vec3A,
    /// The same for the friction in its joint.
    pub(super) bent: Vec3A,
    /// Which of its limits pressed in the last substep, and how far the swing's gave, in radians.
    pub(super) stops: ([bool; 3], f32),
}

/// What a contact carries over to the next substep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct WarmStart {
    pub(super) name: u32,
    pub(super) load: f32,
    /// How far it is from where it stuck.
    pub(super) strain: Vec3,
}

/// Where a body is and how it moves, in model space. Velocities are through the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyMotion {
    /// The middle of its capsule.
    pub position: Vec3,
    /// Counted from the rest pose.
    pub rotation: Quat,
    /// Of the middle of its capsule.
    pub velocity: Vec3,
    /// In radians per second.
    pub angular_velocity: Vec3,
}

#[cfg(feature = "alloc")]
impl PhysicalState {
    /// A character with the [`Profile::Animated`] profile.
    pub fn new<'r>(ragdoll: impl Into<RagdollView<'r>>) -> Self {
        let ragdoll = ragdoll.into();
        Self::start(ragdoll, vec![BodyState::default(); ragdoll.bodies.len()])
    }
}

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> PhysicalState<S> {
    /// A character with the [`Profile::Animated`] profile, in memory of yours.
    ///
    /// # Errors
    ///
    /// Unless `buffer` has one entry for each body.
    pub fn in_buffer<'r>(ragdoll: impl Into<RagdollView<'r>>, buffer: S) -> Result<Self, Error> {
        let ragdoll = ragdoll.into();
        check::length("buffer", buffer.as_ref().len(), ragdoll.bodies.len())?;
        Ok(Self::start(ragdoll, buffer))
    }

    fn start(ragdoll: RagdollView<'_>, mut bodies: S) -> Self {
        for (state, body) in bodies.as_mut().iter_mut().zip(ragdoll.bodies) {
            *state = BodyState::default();
            state.control.wanted = Profile::Animated.of(ragdoll, body).1;
        }
        Self { whole: Overall { strength: 1.0, ..Overall::default() }, bodies }
    }

    /// Gives every body the profile's weight and drive.
    ///
    /// # Errors
    ///
    /// If the profile names an unknown joint, or one with no body at or below it.
    pub fn set_profile<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        profile: Profile,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.fade_to_profile(ragdoll, profile, Duration::ZERO)
    }

    /// [`set_profile`](Self::set_profile), with the weights moving evenly over `time`.
    ///
    /// # Errors
    ///
    /// As for [`set_profile`](Self::set_profile).
    pub fn fade_to_profile<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        profile: Profile,
        time: Duration,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.check(ragdoll)?;
        profile.check(ragdoll)?;
        for (state, body) in self.bodies.as_mut().iter_mut().zip(ragdoll.bodies) {
            let (weight, drive) = profile.of(ragdoll, body);
            state.control.fade_to(weight, time);
            state.control.wanted = drive;
        }
        Ok(())
    }

    /// Sets one bone's weight, from 0 for animated to 1 for simulated.
    ///
    /// # Errors
    ///
    /// If the joint has no body of its own, or the weight is out of range.
    pub fn set_weight<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
        weight: f32,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.fade_weight(ragdoll, joint, weight, Duration::ZERO)
    }

    /// Moves one bone's weight evenly to a new value over `time`.
    ///
    /// # Errors
    ///
    /// As for [`set_weight`](Self::set_weight).
    pub fn fade_weight<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
        weight: f32,
        time: Duration,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        let index = self.own(ragdoll, joint)?;
        check::share("weight", weight)?;
        self.bodies.as_mut()[index].control.fade_to(weight, time);
        Ok(())
    }

    /// The weight with which the last step blended a bone.
    ///
    /// # Errors
    ///
    /// If the joint has no body of its own.
    pub fn weight<'r>(
        &self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
    ) -> Result<f32, Error> {
        let ragdoll = ragdoll.into();
        Ok(self.bodies.as_ref()[self.own(ragdoll, joint)?].control.shown)
    }

    /// Sets one bone's drive.
    ///
    /// # Errors
    ///
    /// If the joint has no body of its own, or a field is out of range.
    pub fn set_drive<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
        drive: Drive,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        let index = self.own(ragdoll, joint)?;
        drive.check()?;
        self.bodies.as_mut()[index].control.wanted = drive.with_finite_caps();
        Ok(())
    }

    /// The drive that a bone was given, by a profile or by you.
    ///
    /// # Errors
    ///
    /// If the joint has no body of its own.
    pub fn drive<'r>(
        &self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
    ) -> Result<Drive, Error> {
        let ragdoll = ragdoll.into();
        Ok(self.bodies.as_ref()[self.own(ragdoll, joint)?].control.wanted)
    }

    /// Multiplies every drive: 0 is limp, and 1, the default, is as given.
    ///
    /// # Errors
    ///
    /// Unless it is from 0 to 100.
    pub fn set_strength(&mut self, strength: f32) -> Result<(), Error> {
        check::require((0.0..=100.0).contains(&strength), "strength", "from 0 to 100")?;
        self.whole.strength = strength;
        Ok(())
    }

    /// What every drive is multiplied by.
    pub fn strength(&self) -> f32 {
        self.whole.strength
    }

    /// Says that the character has been put somewhere else. The next step ignores its `motion`, and
    /// carries the bodies along as they are.
    pub fn teleport(&mut self) {
        self.whole.teleporting = true;
    }

    /// Puts the bodies at rest on the next step's animated pose, and ends fades, hits and holds.
    /// Weights and drives are kept.
    pub fn reset(&mut self) {
        self.whole = Overall { strength: self.whole.strength, ..Overall::default() };
        for state in self.bodies.as_mut() {
            *state = BodyState { control: state.control.settled(), ..BodyState::default() };
        }
    }

    /// Whether the bodies have come to rest, so that steps leave out the solver.
    pub fn is_asleep(&self) -> bool {
        self.whole.asleep
    }

    /// Each body's place and velocity at the solver's last substep.
    pub fn motions<'a, R: Into<RagdollView<'a>>>(
        &'a self,
        ragdoll: R,
    ) -> impl ExactSizeIterator<Item = BodyMotion> + use<'a, R, S> {
        let ragdoll: RagdollView<'a> = ragdoll.into();
        self.bodies.as_ref().iter().zip(ragdoll.bodies).map(|(state, body)| {
            let Rigid { position, rotation, velocity, momentum, .. } = state.rigid;
            let along = momentum.project_onto_normalized(rotation * body.derived.axis);
            let spin = along / body.derived.inertia_along
                + (momentum - along) / body.derived.inertia_across;
            BodyMotion {
                position: position.into(),
                rotation,
                velocity: velocity.into(),
                angular_velocity: spin.into(),
            }
        })
    }

    pub(super) fn check(&self, ragdoll: RagdollView<'_>) -> Result<(), Error> {
        check::length("state", self.bodies.as_ref().len(), ragdoll.bodies.len())
    }

    fn own(&self, ragdoll: RagdollView<'_>, joint: usize) -> Result<usize, Error> {
        self.check(ragdoll)?;
        ragdoll.own(joint)
    }
}
