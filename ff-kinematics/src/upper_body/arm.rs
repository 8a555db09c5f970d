//! One arm, in the torso's space with x outward, y up and z forward. Both arms are solved as the
//! left one, so they mirror exactly.

use core::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::UpperBodySettings;
use crate::elbow::angle_at_root;
use crate::smooth::remaining;
use crate::turn::{arc, direction, perpendicular, ramp};

/// The upper arm's share of the arm.
const UPPER_ARM: f32 = 0.52;
/// The clavicle's share of the way from the middle of the chest to the shoulder.
const CLAVICLE: f32 = 0.9;
/// In arm lengths, the reach from which the clavicle follows, by a radian per arm length.
const LONG_REACH: f32 = 0.7;
/// Swivel counts from an elbow that hangs down while the arm points this way. The opposite
/// direction, the only one with no swivel of its own, leads into the upper back.
const EASY_DIRECTION: Vec3 = Vec3::new(0.8, 0.0, 0.6);
/// Radians of outward swivel with the hand at shoulder height.
const SWIVEL_AT_SHOULDER: f32 = 0.7;
/// More swivel for each arm length that the hand is lower: a hanging elbow points backward.
const SWIVEL_BY_DROP: f32 = 0.7;
/// The share of the wrist's roll that the elbow takes.
const SWIVEL_BY_ROLL: f32 = 0.4;
/// Swivel that straightens a wrist bent by a right angle.
const SWIVEL_BY_BEND: f32 = 0.6;
/// The furthest that the wrist tucks the elbow in toward the ribs.
const MAX_TUCK: f32 = 0.7;

/// A tracked hand. The directions are unit vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hand {
    pub(super) wrist: Vec3,
    pub(super) fingers: Vec3,
    pub(super) thumb: Vec3,
}

/// The line from shoulder to wrist, and the side of it that the elbow is on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Plane {
    axis: Vec3,
    pub(super) elbow_side: Vec3,
}

impl Plane {
    /// The plane with no swivel.
    fn unswivelled(axis: Vec3) -> Self {
        Self { axis: EASY_DIRECTION, elbow_side: Vec3::NEG_Y }.swung_to(axis)
    }

    fn swung_to(self, axis: Vec3) -> Self {
        Self { axis, elbow_side: perpendicular(axis, arc(self.axis, axis) * self.elbow_side) }
    }

    /// The way that the elbow moves as swivel grows.
    fn outward(self) -> Vec3 {
        self.axis.cross(self.elbow_side)
    }

    fn swivelled(self, angle: f32) -> Self {
        let (sin, cos) = libm::sincosf(angle);
        Self { elbow_side: self.elbow_side * cos + self.outward() * sin, ..self }
    }

    /// The swivel that would turn the elbow toward `vector`.
    fn swivel_to(self, vector: Vec3) -> f32 {
        libm::atan2f(vector.dot(self.outward()), vector.dot(self.elbow_side))
    }

    /// The swivel with which the elbow eases the wrist.
    fn swivel_for(self, hand: &Hand) -> f32 {
        // Roll is zero with the thumb away from the elbow. It fades out before it wraps round, at
        // an angle that no wrist reaches, and as the thumb nears the arm's axis.
        let roll = self.swivel_to(-hand.thumb);
        let clarity = Vec2::new(hand.thumb.dot(self.elbow_side), hand.thumb.dot(self.outward()));
        let roll = roll * ramp(PI, 0.75 * PI, roll.abs()) * clarity.length();
        (SWIVEL_BY_ROLL * roll - SWIVEL_BY_BEND * hand.fingers.dot(self.outward())).max(-MAX_TUCK)
    }
}

pub(super) struct Solved {
    /// The clavicle's inner end, the shoulder, the elbow and the wrist.
    pub(super) points: [Vec3; 4],
    pub(super) plane: Plane,
    pub(super) clavicle_angle: f32,
    pub(super) elbow_bend: f32,
    pub(super) elbow_swivel: f32,
}

/// Solves an arm whose plane was `last`, `seconds` ago. With no hand it hangs.
pub(super) fn solve(
    settings: &UpperBodySettings,
    hand: Option<Hand>,
    last: Option<Plane>,
    seconds: f32,
) -> Solved {
    let (length, half_width) = (settings.arm_length(), 0.5 * settings.shoulder_width);
    let relaxed_shoulder = Vec3::X * half_width;
    let hanging = relaxed_shoulder + Vec3::new(0.1, -0.96, 0.1) * length;
    let target = hand.map_or(hanging, |hand| hand.wrist);

    // The clavicle swings toward the hand, which gains nothing for a reach along its own line.
    let reach = (target - relaxed_shoulder) / length;
    let toward = direction(reach).unwrap_or_default();
    let pull = (reach.dot(toward) - LONG_REACH).clamp(0.0, settings.max_clavicle_angle);
    let swing = toward.with_x(0.0);
    let clavicle_angle = pull * swing.length();
    let (sin, cos) = libm::sincosf(clavicle_angle);
    let clavicle = relaxed_shoulder * (1.0 - CLAVICLE);
    let shoulder =
        clavicle + (Vec3::X * cos + swing.normalize_or_zero() * sin) * (CLAVICLE * half_width);

    let axis = direction(target - shoulder).or(last.map(|last| last.axis)).unwrap_or(Vec3::Z);
    let (upper, lower) = (UPPER_ARM, 1.0 - UPPER_ARM);
    let distance = ((target - shoulder).dot(axis) / length).clamp(upper - lower, 1.0);
    let unswivelled = Plane::unswivelled(axis);
    let mut plane = unswivelled.swivelled(SWIVEL_AT_SHOULDER - SWIVEL_BY_DROP * axis.y * distance);
    if let Some(hand) = hand {
        plane = plane.swivelled(plane.swivel_for(&hand));
    }
    if let Some(last) = last {
        // Only the swivel lags. The plane itself keeps up with the hand.
        let last = last.swung_to(axis);
        let step = last.swivel_to(plane.elbow_side)
            * (1.0 - remaining(settings.swivel_half_life, seconds));
        let limit = settings.max_swivel_speed * seconds;
        plane = last.swivelled(step.clamp(-limit, limit));
    }

    let (cos, sin) = angle_at_root(upper, lower, distance);
    let elbow = shoulder + (axis * cos + plane.elbow_side * sin) * (upper * length);
    Solved {
        points: [clavicle, shoulder, elbow, shoulder + axis * (distance * length)],
        plane,
        clavicle_angle,
        elbow_bend: libm::atan2f(distance * sin, distance * cos - upper),
        elbow_swivel: unswivelled.swivel_to(plane.elbow_side),
    }
}
