//! How a character keeps its balance, and what one step is given.

use glam::Affine3A;

use super::super::{PhysicalInput, PhysicalSettings, check};
use super::GetUp;
use crate::Error;
use crate::setters::setters;

/// How a character keeps its balance. The defaults suit any body, since its size sets its pace.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct BalanceSettings {
    /// For the ragdoll. Its gravity must pull against the rig's `up`.
    pub physical: PhysicalSettings,
    /// The greatest level force that helps it to stay up, as a share of its weight, from 0 to 1.
    /// It acts only while steps are falling short. Default 0.25.
    pub max_help: f32,
    /// How hard it braces in a fall, from 0 for limp to 1. Default 1.
    pub brace: f32,
    /// The share of that which it keeps once it has landed, from 0 for limp to 1. Default 0.
    pub tension: f32,
    /// Whether it gets up. Default true.
    pub gets_up: bool,
    /// The seconds that it lies still first. Default 0.3.
    pub down_time: f32,
}

impl Default for BalanceSettings {
    fn default() -> Self {
        Self {
            physical: PhysicalSettings::default(),
            max_help: 0.25,
            brace: 1.0,
            tension: 0.0,
            gets_up: true,
            down_time: 0.3,
        }
    }
}

impl BalanceSettings {
    setters! {
        with_physical => physical: PhysicalSettings,
        with_max_help => max_help: f32,
        with_brace => brace: f32,
        with_tension => tension: f32,
        with_gets_up => gets_up: bool,
        with_down_time => down_time: f32,
    }

    /// Converts to other units: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_physical(self.physical.scaled(factor))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.physical.check()?;
        check::share("max_help", self.max_help)?;
        check::share("brace", self.brace)?;
        check::share("tension", self.tension)?;
        check::amount("down_time", self.down_time)
    }
}

/// One frame's animation and surroundings, in model space before this step's root motion.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BalanceInput<'a> {
    /// As for a ragdoll. Its `motion` is what you moved the character by yourself. With no `ground`,
    /// that is the rig's level floor.
    pub physical: PhysicalInput<'a>,
    /// The clips that it may get up by. Default: none, and it makes its own poses.
    pub get_ups: &'a [GetUp],
    /// The model pose that [`wanted_clip`](super::BalanceState::wanted_clip) asked for, if any.
    pub clip_pose: &'a [Affine3A],
}

impl<'a> BalanceInput<'a> {
    /// With no clips to get up by.
    pub const fn new(physical: PhysicalInput<'a>) -> Self {
        Self { physical, get_ups: &[], clip_pose: &[] }
    }

    setters!(with_get_ups => get_ups: &'a [GetUp], with_clip_pose => clip_pose: &'a [Affine3A]);
}
