//! Where the middle joint of a two-bone limb goes, by the law of cosines.

mod batch;

use glam::Vec3;

pub use batch::{TwoBoneBatch, TwoBoneJob, prepare_two_bone_elbows, two_bone_elbows};

use crate::Error;
use crate::check::{self, MAX_MAGNITUDE};
use crate::turn::{direction, perpendicular};

/// Squared lengths between this and its reciprocal can be divided by one another.
const TINY_SQUARED: f32 = 1e-18;
/// The squared sine of the angle from the limb's axis within which a pole needs care.
const POLE_ON_AXIS: f32 = 1e-4;

/// The elbow of a limb that starts at `root`, reaches for `target` and bends toward the point
/// `pole`.
///
/// The elbow is always `upper_length` from the root. A target that is too far straightens the
/// limb, and one that is too near folds it. A pole on the limb's axis gives some fixed side.
///
/// # Errors
///
/// If a point is not finite, or a length is negative or not finite.
#[inline]
pub fn two_bone_elbow(
    root: Vec3,
    upper_length: f32,
    lower_length: f32,
    target: Vec3,
    pole: Vec3,
) -> Result<Vec3, Error> {
    // The offsets are small, so a root that is well in range vouches for all three points.
    if let Some(offset) = ordinary_offset(upper_length, lower_length, target - root, pole - root)
        && root.length_squared() < 0.25 * MAX_MAGNITUDE * MAX_MAGNITUDE
        && upper_length.to_bits().max(lower_length.to_bits()) <= MAX_MAGNITUDE.to_bits()
    {
        return Ok(root + offset);
    }
    checked_elbow(root, upper_length, lower_length, target, pole)
}

#[cold]
fn checked_elbow(
    root: Vec3,
    upper: f32,
    lower: f32,
    target: Vec3,
    pole: Vec3,
) -> Result<Vec3, Error> {
    check::point("root", root)?;
    check::size("upper_length", upper)?;
    check::size("lower_length", lower)?;
    check::point("target", target)?;
    check::point("pole", pole)?;
    Ok(root + elbow_offset(upper, lower, target - root, pole - root))
}

/// The elbow of a limb whose root is at the origin, for any checked input.
pub(crate) fn elbow_offset(upper: f32, lower: f32, target: Vec3, pole: Vec3) -> Vec3 {
    ordinary_offset(upper, lower, target, pole).unwrap_or_else(|| {
        // A target at the root has no direction, so the limb folds along the pole.
        let toward_pole = direction(pole).unwrap_or(Vec3::Y);
        let Some(axis) = direction(target) else { return toward_pole * upper };
        let side = perpendicular(axis, pole);
        let (cos, sin) = angle_at_root(upper, lower, target.dot(axis));
        (axis * cos + side * sin) * upper
    })
}

/// The cosine and sine of the angle between the upper bone and the line to a tip at `distance`.
pub(crate) fn angle_at_root(upper: f32, lower: f32, distance: f32) -> (f32, f32) {
    let cos = 0.5 * (distance / upper + (upper - lower) / distance * ((upper + lower) / upper));
    let cos = if cos.is_nan() { 0.0 } else { cos.clamp(-1.0, 1.0) };
    (cos, crate::float::sqrt((1.0 - cos) * (1.0 + cos)))
}

/// The usual case, in one square root. The batch kernel does the same sums in the same order.
#[inline(always)]
fn ordinary_offset(upper: f32, lower: f32, target: Vec3, pole: Vec3) -> Option<Vec3> {
    let (distance_squared, pole_squared) = (target.dot(target), pole.dot(pole));
    let inverse = 1.0 / distance_squared;
    let side = pole - target * (pole.dot(target) * inverse);
    let side_squared = side.dot(side);
    let upper_squared = upper * upper;
    let ordinary = (distance_squared > TINY_SQUARED)
        & (side_squared > pole_squared * POLE_ON_AXIS + TINY_SQUARED)
        & (distance_squared + pole_squared + upper_squared < 1.0 / TINY_SQUARED);
    if !ordinary {
        return None;
    }
    // The elbow is `along` times the way to the target, and then a height off that line.
    let along = 0.5 + 0.5 * ((upper - lower) * (upper + lower) * inverse);
    let height_squared = upper_squared - along * along * distance_squared;
    Some(if height_squared > 0.0 {
        target * along + side * crate::float::sqrt(height_squared / side_squared)
    } else {
        target * crate::float::sqrt(upper_squared / distance_squared).copysign(along) + side * 0.0
    })
}
