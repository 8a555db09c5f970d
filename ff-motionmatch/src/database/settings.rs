//! How clips are sampled, smoothed and labelled.

use glam::Vec3;

use crate::root::Ground;
use crate::setters::setters;
use crate::{Error, check};

/// Which side of a character `up × forward` is on.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Handedness {
    /// As in glTF, Bevy and Godot: it is the character's left.
    #[default]
    Right,
    /// As in Unreal and Unity: it is the character's right.
    Left,
}

/// How a [`Database`](crate::Database) samples, smooths and labels its clips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct DatabaseSettings {
    /// Rows per second. Each clip's is nudged so that a row falls on its end. From 1 to 1,000;
    /// default 60.
    pub sample_rate: f32,
    /// The normal of the ground, which passes through the origin. Default +Y.
    pub up: Vec3,
    /// The way that a character faces in character space. Default +Z.
    pub forward: Vec3,
    /// Tells front from back, given left and right. Default right-handed.
    pub handedness: Handedness,
    /// The standard deviation of the window that smooths a derived root's position, in seconds.
    /// From 0 to 2; default 0.12.
    pub position_smoothing: f32,
    /// The same for its facing. From 0 to 2; default 0.2.
    pub facing_smoothing: f32,
    /// A joint is planted only while it is slower than this, in lengths per second. Zero or more;
    /// default 0.35.
    pub contact_speed: f32,
    /// That limit rises to this share of the root's speed, since a runner's foot never quite stops.
    /// From 0 to 1; default 0.2.
    pub contact_speed_share: f32,
    /// A joint is planted only within this length above the height at which it usually rests.
    /// Zero or more; default 0.1.
    pub contact_height: f32,
    /// No search lands this close before a clip's end or an excluded span, in seconds, though
    /// playing runs on into it. A shorter stretch keeps its first row. Zero or more; default 0.35.
    pub end_margin: f32,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self {
            sample_rate: 60.0,
            up: Vec3::Y,
            forward: Vec3::Z,
            handedness: Handedness::Right,
            position_smoothing: 0.12,
            facing_smoothing: 0.2,
            contact_speed: 0.35,
            contact_speed_share: 0.2,
            contact_height: 0.1,
            end_margin: 0.35,
        }
    }
}

impl DatabaseSettings {
    setters! {
        with_sample_rate => sample_rate: f32,
        with_up => up: Vec3,
        with_forward => forward: Vec3,
        with_handedness => handedness: Handedness,
        with_position_smoothing => position_smoothing: f32,
        with_facing_smoothing => facing_smoothing: f32,
        with_contact_speed => contact_speed: f32,
        with_contact_speed_share => contact_speed_share: f32,
        with_contact_height => contact_height: f32,
        with_end_margin => end_margin: f32,
    }

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        self.contact_speed *= factor;
        self.contact_height *= factor;
        self
    }

    pub(super) fn check(&self) -> Result<Ground, Error> {
        let rate = (1.0..=1000.0).contains(&self.sample_rate);
        check::require(rate, "`sample_rate`", "from 1 to 1000")?;
        for (name, seconds) in [
            ("`position_smoothing`", self.position_smoothing),
            ("`facing_smoothing`", self.facing_smoothing),
        ] {
            check::require((0.0..=2.0).contains(&seconds), name, "from 0 to 2 seconds")?;
        }
        check::not_negative("`contact_speed`", self.contact_speed)?;
        let share = (0.0..=1.0).contains(&self.contact_speed_share);
        check::require(share, "`contact_speed_share`", "from 0 to 1")?;
        check::not_negative("`contact_height`", self.contact_height)?;
        check::not_negative("`end_margin`", self.end_margin)?;
        Ground::new(self.up, self.forward)
    }
}
