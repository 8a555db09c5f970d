//! How hard each body follows the animation, and the ready-made choices for a whole character.

use super::check;
use super::ragdoll::ancestry;
use super::{Body, RagdollView, maths};
use crate::Error;
use crate::setters::setters;

/// The largest cap. Its square is still a finite `f32`.
const UNCAPPED: f32 = 1e18;

/// What a drive's orientation is measured against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Space {
    /// The parent body, which feels the opposite torque, as with a muscle. It cannot hold a
    /// character upright, and does nothing to a body with no parent.
    #[default]
    Local,
    /// The world, as with a puppeteer's hand.
    World,
}

/// Damped springs that pull one body toward its animated pose.
///
/// Strengths are accelerations, so they suit any mass and unit: alone, a body swings at
/// √`orientation` radians a second, and an `angular_velocity` of twice that just stops it
/// overshooting. The default is limp.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Drive {
    /// Toward the animated rotation, in 1/s². Default 0.
    pub orientation: f32,
    /// Toward the animated angular velocity, in 1/s. Default 0.
    pub angular_velocity: f32,
    /// Toward the animated position, always in the world, in 1/s². Default 0.
    pub position: f32,
    /// Toward the animated velocity, always in the world, in 1/s. Default 0.
    pub velocity: f32,
    /// The most force that the last two give, in your units. Default 10¹⁸, the largest.
    pub max_force: f32,
    /// The most torque that the first two give, in your units. Default 10¹⁸, the largest.
    pub max_torque: f32,
    /// The share of the body's weight that the drive carries, 0 to 1. At 1 it does not sag.
    /// Default 0.
    pub support: f32,
    /// Dry friction in the joint of a local drive, in radians per second squared. It brings a limp
    /// body to a stop, where damping only slows it. At rest it holds three times as much. Default 0.
    pub friction: f32,
    /// What the first two are measured against. Default local.
    pub space: Space,
}

impl Default for Drive {
    fn default() -> Self {
        Self {
            orientation: 0.0,
            angular_velocity: 0.0,
            position: 0.0,
            velocity: 0.0,
            max_force: UNCAPPED,
            max_torque: UNCAPPED,
            support: 0.0,
            friction: 0.0,
            space: Space::Local,
        }
    }
}

impl Drive {
    setters! {
        with_orientation => orientation: f32,
        with_angular_velocity => angular_velocity: f32,
        with_position => position: f32,
        with_velocity => velocity: f32,
        with_max_force => max_force: f32,
        with_max_torque => max_torque: f32,
        with_support => support: f32,
        with_friction => friction: f32,
        with_space => space: Space,
    }

    /// With its springs, caps and friction multiplied by `strength`, and as well damped as before.
    pub(super) fn at_strength(self, strength: f32) -> Self {
        let damping = maths::root(strength);
        Self {
            orientation: self.orientation * strength,
            angular_velocity: self.angular_velocity * damping,
            position: self.position * strength,
            velocity: self.velocity * damping,
            max_force: (self.max_force * strength).min(UNCAPPED),
            max_torque: (self.max_torque * strength).min(UNCAPPED),
            support: self.support * strength.min(1.0),
            friction: self.friction * strength,
            space: self.space,
        }
    }

    /// Moves to `wanted`: at once where that is weaker, and otherwise by a `share` of it.
    pub(super) fn approach(self, wanted: Self, share: f32) -> Self {
        let rise = |now: f32, wanted: f32| wanted.min(now + wanted * share);
        let kept = if self.space == wanted.space { 1.0 } else { 0.0 };
        Self {
            orientation: rise(self.orientation * kept, wanted.orientation),
            position: rise(self.position, wanted.position),
            support: rise(self.support, wanted.support),
            ..wanted
        }
    }

    /// Whether the animation has a real say in where the body goes.
    pub(super) fn guides(&self) -> bool {
        self.orientation > 10.0 || self.position > 0.0
    }

    /// The inertia that turns this drive's angular strengths into torques.
    pub(super) fn inertia(&self, body: &Body) -> f32 {
        match self.space {
            Space::Local if body.parent().is_none() => 0.0,
            Space::Local => body.derived.branch_inertia,
            Space::World => body.derived.inertia_across,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::amount("orientation", self.orientation)?;
        check::amount("angular_velocity", self.angular_velocity)?;
        check::amount("position", self.position)?;
        check::amount("velocity", self.velocity)?;
        check::require(self.max_force >= 0.0, "max_force", "at least 0")?;
        check::require(self.max_torque >= 0.0, "max_torque", "at least 0")?;
        check::amount("friction", self.friction)?;
        check::share("support", self.support)
    }

    pub(super) fn with_finite_caps(self) -> Self {
        self.with_max_force(self.max_force.min(UNCAPPED))
            .with_max_torque(self.max_torque.min(UNCAPPED))
    }
}

/// A weight and a [`Drive`] for every body at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Profile {
    /// Physics is off: once the weights have faded, the output is the input, bit for bit.
    #[default]
    Animated,
    /// Limp: the animation gives almost no guidance.
    Ragdoll,
    /// Soft physics on this joint and all below it, such as a tail or a cape. The rest is animated.
    BelowBone(usize),
    /// Light physics that adds lag and jiggle, and follows the animation closely.
    SecondaryMotion,
}

impl Profile {
    /// A body's weight and drive.
    pub(super) fn of(self, ragdoll: RagdollView<'_>, body: &Body) -> (f32, Drive) {
        let muscle = |orientation: f32, angular_velocity: f32| Drive {
            orientation,
            angular_velocity,
            max_torque: 1000.0 * body.derived.branch_inertia,
            ..Drive::default()
        };
        let puppet = |spring: f32, damping: f32| Drive {
            orientation: spring,
            angular_velocity: damping,
            position: spring,
            velocity: damping,
            max_force: 200.0 * body.mass * ragdoll.size,
            max_torque: 3000.0 * body.derived.inertia_across,
            support: 1.0,
            friction: 0.0,
            space: Space::World,
        };
        let is_below = |top| ancestry(ragdoll.parents, body.joint).any(|joint| joint == top);
        let (weight, drive) = match self {
            Self::Ragdoll => (1.0, muscle(1.0, 3.0).with_friction(1.0)),
            Self::SecondaryMotion => (1.0, puppet(1600.0, 40.0)),
            Self::BelowBone(top) if is_below(top) => (1.0, muscle(200.0, 12.0)),
            // An animated body needs a drive too, for when it is hit or given some weight.
            Self::Animated | Self::BelowBone(_) => (0.0, puppet(400.0, 28.0)),
        };
        (weight, drive.with_finite_caps())
    }

    pub(super) fn check(self, ragdoll: RagdollView<'_>) -> Result<(), Error> {
        let Self::BelowBone(joint) = self else { return Ok(()) };
        ragdoll.check_joint(joint)?;
        let moves_any = ragdoll.bodies.iter().any(|body| self.of(ragdoll, body).0 > 0.0);
        if moves_any { Ok(()) } else { Err(Error::NoBody { joint }) }
    }
}
