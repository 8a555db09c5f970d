//! How one joint swings.

use core::f64::consts::{LN_2, TAU};

use glam::Vec3;

use crate::setters::setters;
use crate::{Error, check};

/// Ticks a second, whatever the frame rate.
pub(super) const TICK_RATE: u32 = 120;
/// The widest cone, in radians. A bone that pointed straight back would have no one way to turn.
const WIDEST: f32 = 3.0;
const HIGHEST_FREQUENCY: f32 = 30.0;
const HALF_LIVES: [f32; 2] = [1e-3, 1e3];

/// How the tip of one bone is drawn to where the animation, and the bones above it, put it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Spring {
    /// The swings a second that it would make with no damping, from 0 to 30. Default 3.
    pub frequency: f32,
    /// The seconds in which a swing dies down by half, from 0.001 to 1,000. Below 0.11 / `frequency`
    /// it creeps back without swinging. Default 0.06.
    pub half_life: f32,
    /// The share of the swing of the bones above that turns its place too, from 0 to 1. At 1 a long chain
    /// cracks like a whip, and at 0 each bone seeks its animated direction. Default 0.5.
    pub follow: f32,
    /// The share of its damping which is against the air, from 0 to 1. With more, it trails as the
    /// character moves, and streams in the wind. Default 0.05.
    pub drag: f32,
    /// The share of the character's motion through the world that it feels, from 0 to 1. Default 1.
    pub inertia: f32,
    /// In model space, in your units per second squared. Default zero, since a pose has its sag already.
    pub gravity: Vec3,
    /// The most radians by which it bends from the bone above, beyond the animation, from 0 to 3. Default 1.
    pub max_angle: f32,
    /// Of the ball at its tip that meets colliders and the ground. Default 0.
    pub radius: f32,
}

impl Default for Spring {
    fn default() -> Self {
        Self {
            frequency: 3.0,
            half_life: 0.06,
            follow: 0.5,
            drag: 0.05,
            inertia: 1.0,
            gravity: Vec3::ZERO,
            max_angle: 1.0,
            radius: 0.0,
        }
    }
}

impl Spring {
    setters! {
        with_frequency => frequency: f32,
        with_half_life => half_life: f32,
        with_follow => follow: f32,
        with_drag => drag: f32,
        with_inertia => inertia: f32,
        with_gravity => gravity: Vec3,
        with_max_angle => max_angle: f32,
        with_radius => radius: f32,
    }

    /// Converts to other units: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_gravity(self.gravity * factor).with_radius(self.radius * factor)
    }

    /// A spring that moves at any frame rate as a VRM's does at 60 Hz. `gravity` is its direction times
    /// its power, and `length` is the bone's, in metres.
    pub fn from_vrm(stiffness: f32, drag_force: f32, gravity: Vec3, length: f32) -> Self {
        // A VRM steps the tip, and pulls it back to the bone's length, which leaves `kept` of any
        // angle. For small angles that is a recurrence with two poles, which a spring can match.
        const STEP: f64 = 1.0 / 60.0;
        let (stiffness, length) = (f64::from(stiffness.max(0.0)), f64::from(length).max(1e-9));
        let pull = (stiffness + f64::from(gravity.length())).max(1e-9);
        let kept = length / (length + pull * STEP);
        // With all of its speed dragged away one pole is at zero, and any fast one will do.
        let coasting = 1.0 - f64::from(drag_force.clamp(0.0, 0.99));
        let (sum, product) = (kept * (1.0 + coasting), kept * coasting);
        let (decay, cosine) = (-0.5 * libm::log(product), 0.5 * sum / libm::sqrt(product));
        let squared = match cosine {
            ..1.0 => decay * decay + libm::pow(libm::acos(cosine), 2.0),
            _ => decay * decay - libm::pow(libm::acosh(cosine), 2.0),
        };
        // That is the pull of the stiffness and of gravity together.
        let each = squared.max(0.0) / (STEP * STEP * pull);
        Self {
            frequency: ((libm::sqrt(each * stiffness) / TAU) as f32).min(HIGHEST_FREQUENCY),
            half_life: ((LN_2 * STEP / decay) as f32).clamp(HALF_LIVES[0], HALF_LIVES[1]),
            // Of its damping, only the drag force's is against the air.
            drag: (((1.0 - coasting) * kept / (1.0 - product).max(1e-12)) as f32).clamp(0.0, 1.0),
            gravity: gravity * (each * length) as f32,
            follow: 1.0,
            max_angle: WIDEST,
            ..Self::default()
        }
    }

    pub(super) fn check(&self, index: usize) -> Result<(), Error> {
        let shares =
            [self.follow, self.drag, self.inertia].iter().all(|share| (0.0..=1.0).contains(share));
        let expected = match () {
            () if !(0.0..=HIGHEST_FREQUENCY).contains(&self.frequency) => {
                "a spring with a frequency from 0 to 30"
            }
            () if !(HALF_LIVES[0]..=HALF_LIVES[1]).contains(&self.half_life) => {
                "a spring with a half-life from 0.001 to 1,000"
            }
            () if !shares => "a spring whose follow, drag and inertia are from 0 to 1",
            () if !(0.0..=WIDEST).contains(&self.max_angle) => "a spring with an angle from 0 to 3",
            () if !check::in_range(self.gravity) || !check::is_size(self.radius) => {
                "a spring with a finite gravity, and a radius from 0"
            }
            () => return Ok(()),
        };
        Err(Error::InvalidEntry { name: "joints", index, expected })
    }

    pub(super) fn gains(&self) -> Gains {
        let tick = 1.0 / f64::from(TICK_RATE);
        let decay = LN_2 / f64::from(self.half_life) * tick;
        let rate = (TAU * f64::from(self.frequency) * tick).max(1e-5);
        let squared = rate * rate - decay * decay;
        let swing = if squared > 0.0 {
            libm::cos(libm::sqrt(squared))
        } else {
            libm::cosh(libm::sqrt(-squared))
        };
        let kept = libm::exp(-2.0 * decay);
        let pull = 1.0 + kept - 2.0 * libm::exp(-decay) * swing;
        let (sine, cosine) = libm::sincosf(self.max_angle);
        Gains {
            kept: kept as f32,
            pull: pull as f32,
            with_goal: (1.0 - kept as f32) * (1.0 - self.drag),
            with_air: (1.0 - kept as f32) * self.drag,
            fall: self.gravity * (pull * tick * tick / (rate * rate)) as f32,
            cone: [cosine, sine],
        }
    }
}

/// A spring over one tick. These put the recurrence's poles exactly on the damped oscillator's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Gains {
    /// The share of its travel that the tip keeps, and the share of its error that is added.
    pub(super) kept: f32,
    pub(super) pull: f32,
    /// The shares of its goal's travel and of the air's that the damper gives it.
    pub(super) with_goal: f32,
    pub(super) with_air: f32,
    /// What gravity adds.
    pub(super) fall: Vec3,
    /// The cosine and the sine of the limit.
    pub(super) cone: [f32; 2],
}
