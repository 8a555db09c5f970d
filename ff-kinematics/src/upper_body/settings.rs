//! The player's build, and the axes of the tracking space.

use core::f32::consts::FRAC_PI_4;

use glam::{Mat3, Vec3};

use crate::setters::setters;
use crate::{Error, check};

/// The player's build, and the axes of the space in which head and hands are tracked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct UpperBodySettings {
    /// The player's standing height. An arm, from shoulder to wrist, is half of it less the
    /// shoulder width. Default 1.75.
    pub height: f32,
    /// From one shoulder joint to the other, less than half the height. Default 0.33.
    pub shoulder_width: f32,
    /// How far the shoulders sit behind the head's tracked point. Default 0.09.
    pub shoulders_behind: f32,
    /// How far the shoulders sit below the head's tracked point. Default 0.17.
    pub shoulders_below: f32,
    /// The hands' share, 0 to 1, of the shoulders' yaw. The rest is the head's. Default 0.7.
    pub hands_share: f32,
    /// The furthest that a clavicle follows a long reach, in radians. Default π/4.
    pub max_clavicle_angle: f32,
    /// The furthest that the torso leans forward as the head sinks toward the floor, which passes
    /// through the origin, in radians. Use 0 for a seated player. Default 0.6.
    pub max_lean: f32,
    /// Seconds for an elbow to swivel halfway to where it should point. Default 0.03.
    pub swivel_half_life: f32,
    /// The fastest that an elbow swivels, in radians per second. Default 10.
    pub max_swivel_speed: f32,
    /// Default +Y.
    pub up: Vec3,
    /// Default +Z.
    pub forward: Vec3,
    /// The left of someone who faces `forward`. It settles the handedness. Default +X.
    pub left: Vec3,
}

impl Default for UpperBodySettings {
    fn default() -> Self {
        Self {
            height: 1.75,
            shoulder_width: 0.33,
            shoulders_behind: 0.09,
            shoulders_below: 0.17,
            hands_share: 0.7,
            max_clavicle_angle: FRAC_PI_4,
            max_lean: 0.6,
            swivel_half_life: 0.03,
            max_swivel_speed: 10.0,
            up: Vec3::Y,
            forward: Vec3::Z,
            left: Vec3::X,
        }
    }
}

impl UpperBodySettings {
    setters!(
        with_height => height: f32,
        with_shoulder_width => shoulder_width: f32,
        with_shoulders_behind => shoulders_behind: f32,
        with_shoulders_below => shoulders_below: f32,
        with_hands_share => hands_share: f32,
        with_max_clavicle_angle => max_clavicle_angle: f32,
        with_max_lean => max_lean: f32,
        with_swivel_half_life => swivel_half_life: f32,
        with_max_swivel_speed => max_swivel_speed: f32,
        with_up => up: Vec3,
        with_forward => forward: Vec3,
        with_left => left: Vec3,
    );

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            height: self.height * factor,
            shoulder_width: self.shoulder_width * factor,
            shoulders_behind: self.shoulders_behind * factor,
            shoulders_below: self.shoulders_below * factor,
            ..self
        }
    }

    /// From shoulder to wrist. The upper arm is 52% of it.
    pub fn arm_length(&self) -> f32 {
        0.5 * self.height - self.shoulder_width
    }

    /// The unit left, up and forward, as columns, if the settings are valid.
    pub(super) fn checked_axes(&self) -> Result<Mat3, Error> {
        check::input((1e-6..=1e9).contains(&self.height), "height", "from 1e-6 to 1e9")?;
        let fits = self.shoulder_width >= 0.0 && self.arm_length() > 1e-3 * self.height;
        check::input(fits, "shoulder_width", "from 0 to less than half of `height`")?;
        let within = "no further from zero than `height`";
        check::input(self.shoulders_behind.abs() <= self.height, "shoulders_behind", within)?;
        check::input(self.shoulders_below.abs() <= self.height, "shoulders_below", within)?;
        check::share("hands_share", self.hands_share)?;
        check::size("max_clavicle_angle", self.max_clavicle_angle)?;
        check::size("max_lean", self.max_lean)?;
        check::size("swivel_half_life", self.swivel_half_life)?;
        check::size("max_swivel_speed", self.max_swivel_speed)?;
        let (up, forward) = check::up_and_forward(self.up, self.forward)?;
        let side = up.cross(forward);
        let leftward = side.dot(self.left.normalize_or_zero());
        check::input(leftward.abs() > 0.5, "left", "at right angles to `up` and `forward`")?;
        Ok(Mat3::from_cols(side * leftward.signum(), up, forward))
    }
}
