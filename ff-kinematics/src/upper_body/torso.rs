//! Places the shoulders from the head and hands. Here x is left, y is up and z is forward.

use glam::{Mat3, Vec2, Vec3};

use super::UpperBodySettings;
use crate::turn::ramp;

/// The eyes' share of a standing person's height.
const EYE_HEIGHT: f32 = 0.93;
/// Radians of lean for each body height by which the head has sunk.
const LEAN_RATE: f32 = 2.0;
/// How far down from the head to the shoulders lies the point that the head turns about.
const NECK_PIVOT: f32 = 0.47;

pub(super) struct Torso {
    /// Midway between the relaxed shoulders.
    pub(super) centre: Vec3,
    /// Left, up and forward.
    pub(super) axes: Mat3,
    pub(super) yaw: f32,
}

impl Torso {
    pub(super) fn new(
        settings: &UpperBodySettings,
        head: Vec3,
        head_axes: Mat3,
        hands: [Option<Vec3>; 2],
    ) -> Self {
        let to_neck =
            Vec3::new(0.0, NECK_PIVOT * settings.shoulders_below, settings.shoulders_behind);
        let neck = head - head_axes * to_neck;
        // The ear-to-ear axis keeps the heading defined when the face points straight down.
        let (left, forward) = (head_axes.x_axis, head_axes.z_axis);
        let head_yaw = libm::atan2f(forward.x - left.z, forward.z + left.x);

        let from_head = axes(head_yaw, 0.0).transpose();
        let seen = |hand: Option<Vec3>, side: f32| {
            let hanging = Vec3::X * (0.5 * side * settings.shoulder_width);
            hand.map_or(hanging, |hand| from_head * (hand - neck)) / settings.arm_length()
        };
        let yaw =
            head_yaw + settings.hands_share * yaw_of(seen(hands[0], 1.0), seen(hands[1], -1.0));

        let sunk = EYE_HEIGHT - head.y / settings.height;
        let axes = axes(yaw, (LEAN_RATE * sunk).clamp(0.0, settings.max_lean));
        let centre = neck - axes.y_axis * ((1.0 - NECK_PIVOT) * settings.shoulders_below);
        Self { centre, axes, yaw }
    }
}

/// The yaw that two hands suggest, from their offsets from the neck in arm lengths.
fn yaw_of(left: Vec3, right: Vec3) -> f32 {
    // People face toward their hands, and square on to the line between them.
    let (middle, spread) = (0.5 * (left + right), 0.5 * (left - right));
    let cues = [Vec2::new(middle.x, middle.z), Vec2::new(-spread.z, spread.x)];
    // Hands that are crossed or behind the back give a cue that points backward. It is reversed,
    // passing through zero on the way so that the shoulders never jump.
    let [toward, square] = cues.map(|cue| cue * (4.0 * cue.normalize_or_zero().y).clamp(-1.0, 1.0));
    let facing = toward + square;
    libm::atan2f(facing.x, facing.y.abs()) * ramp(0.0, 0.25, facing.length())
}

fn axes(yaw: f32, lean: f32) -> Mat3 {
    let ((sin, cos), (tip, stand)) = (libm::sincosf(yaw), libm::sincosf(lean));
    let ahead = Vec3::new(sin, 0.0, cos);
    let (up, forward) = (Vec3::Y * stand + ahead * tip, ahead * stand - Vec3::Y * tip);
    Mat3::from_cols(Vec3::new(cos, 0.0, -sin), up, forward)
}
