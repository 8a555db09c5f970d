//! How a ragdoll is stepped.

use core::time::Duration;

use glam::Vec3;

use super::check;
use crate::Error;
use crate::setters::setters;

/// How a ragdoll is stepped. Only gravity is in your units; other lengths are in
/// [sizes](super::RagdollView::size), so that the defaults suit a mouse or a giant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct PhysicalSettings {
    /// In model space, in your units per second squared. Default 9.81 toward −Y.
    pub gravity: Vec3,
    /// Coulomb's coefficient for every contact, from 0. Default 0.7.
    pub friction: f32,
    /// Whether the bodies collide with each other. Default true.
    pub self_collision: bool,
    /// Substeps per second, from 30 to 10,000, whatever the frame rate. Default 180.
    pub substep_rate: u32,
    /// The most seconds that one step simulates, from 0.001 to 10. The rest of a hitch is skipped.
    /// Default 0.1.
    pub max_step: f32,
    /// The fewest seconds in which a weight crosses its whole range, or a drive gains its full
    /// strength. At 0, changes are cuts. Default 0.3.
    pub blend_time: f32,
    /// The ragdoll sleeps once no part averages more than this, in sizes per second. At 0 it
    /// never does. Default 0.01.
    pub sleep_speed: f32,
    /// The seconds over which that average is taken. Default 0.5.
    pub sleep_time: f32,
    /// A character that moves further than this in one step, in sizes, has teleported. Default 3.
    pub teleport_distance: f32,
}

impl Default for PhysicalSettings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            friction: 0.7,
            self_collision: true,
            substep_rate: 180,
            max_step: 0.1,
            blend_time: 0.3,
            sleep_speed: 0.01,
            sleep_time: 0.5,
            teleport_distance: 3.0,
        }
    }
}

impl PhysicalSettings {
    setters! {
        with_gravity => gravity: Vec3,
        with_friction => friction: f32,
        with_self_collision => self_collision: bool,
        with_substep_rate => substep_rate: u32,
        with_max_step => max_step: f32,
        with_blend_time => blend_time: f32,
        with_sleep_speed => sleep_speed: f32,
        with_sleep_time => sleep_time: f32,
        with_teleport_distance => teleport_distance: f32,
    }

    /// Converts to other units: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_gravity(self.gravity * factor)
    }

    /// Rounded up, so that a frame of three substeps never needs a fourth for one nanosecond.
    pub(super) fn substep(&self) -> Duration {
        Duration::from_nanos(1_000_000_000u32.div_ceil(self.substep_rate).into())
    }

    /// The part of a time step that is simulated.
    pub(super) fn simulated(&self, time_step: Duration) -> Duration {
        time_step.min(Duration::from_secs_f32(self.max_step))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::vector("gravity", self.gravity)?;
        check::amount("friction", self.friction)?;
        let rate_is_valid = (30..=10_000).contains(&self.substep_rate);
        check::require(rate_is_valid, "substep_rate", "from 30 to 10,000")?;
        check::require((0.001..=10.0).contains(&self.max_step), "max_step", "from 0.001 to 10")?;
        check::amount("blend_time", self.blend_time)?;
        check::amount("sleep_speed", self.sleep_speed)?;
        check::amount("sleep_time", self.sleep_time)?;
        check::amount("teleport_distance", self.teleport_distance)
    }
}
