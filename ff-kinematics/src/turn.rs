//! Directions and the rotations between them, with every degenerate case defined.

use glam::{Mat3, Quat, Vec3};

use crate::{Error, check};

/// Turns `from` toward the direction of `to` by at most `max_angle` radians, keeping its length.
///
/// It never overshoots. Opposite vectors turn about a fixed perpendicular, so repeated calls
/// arrive. If either vector is zero, `from` is returned.
///
/// # Errors
///
/// If a vector is not finite, or `max_angle` is negative or NaN.
pub fn rotate_toward(from: Vec3, to: Vec3, max_angle: f32) -> Result<Vec3, Error> {
    check::point("from", from)?;
    check::point("to", to)?;
    check::input(max_angle >= 0.0, "max_angle", "zero or more")?;
    let (Some(start), Some(end)) = (direction(from), direction(to)) else { return Ok(from) };
    if max_angle == 0.0 {
        return Ok(from);
    }
    if angle_between(start, end) <= max_angle {
        return Ok(end * from.dot(start));
    }
    let (sin, cos) = libm::sincosf(max_angle);
    Ok((start * cos + perpendicular(start, end) * sin) * from.dot(start))
}

/// The unit vector, for any finite vector but zero, however long or short.
#[inline]
pub(crate) fn direction(vector: Vec3) -> Option<Vec3> {
    let squared = vector.length_squared();
    if (1e-30..1e30).contains(&squared) {
        return Some(vector / crate::float::sqrt(squared));
    }
    (vector / vector.abs().max_element()).try_normalize()
}

/// The distance between two points of a pose, even if its square is beyond `f32`.
pub(crate) fn distance(a: Vec3, b: Vec3) -> f32 {
    const SHRINK: f32 = 1e-20;
    let plain = a.distance(b);
    if plain.is_finite() { plain } else { ((a - b) * SHRINK).length() / SHRINK }
}

/// Unlike an arc cosine, this is accurate near 0 and π.
pub(crate) fn angle_between(a: Vec3, b: Vec3) -> f32 {
    let (a, b) = (a.normalize_or_zero(), b.normalize_or_zero());
    libm::atan2f(a.cross(b).length(), a.dot(b) + 0.0)
}

/// The unit vector at right angles to the unit `axis` that is nearest `hint`, if one is.
#[inline]
pub(crate) fn try_perpendicular(axis: Vec3, hint: Vec3) -> Option<Vec3> {
    let across = direction(hint)?.reject_from_normalized(axis);
    // The second rejection removes what rounding left of the axis.
    (across.length_squared() > 1e-12).then(|| across.reject_from_normalized(axis).normalize())
}

/// [`try_perpendicular`], or else any perpendicular.
pub(crate) fn perpendicular(axis: Vec3, hint: Vec3) -> Vec3 {
    try_perpendicular(axis, hint).unwrap_or_else(|| axis.any_orthonormal_vector())
}

/// The rotation that takes x to the unit `axis`, and y as near `hint` as it can.
pub(crate) fn frame(axis: Vec3, hint: Vec3) -> Quat {
    let side = perpendicular(axis, hint);
    Quat::from_mat3(&Mat3::from_cols(axis, side, axis.cross(side)))
}

pub(crate) fn about(axis: Vec3, angle: f32) -> Quat {
    let (sin, cos) = libm::sincosf(0.5 * angle);
    Quat::from_xyzw(axis.x * sin, axis.y * sin, axis.z * sin, cos)
}

/// The shortest rotation from one direction to another. Unlike glam's, it has no dead zone.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (direction(from), direction(to)) else { return Quat::IDENTITY };
    about(from.cross(perpendicular(from, to)), angle_between(from, to))
}

/// Rises smoothly from 0 at `start` to 1 at `end`, which must differ.
pub(crate) fn ramp(start: f32, end: f32, value: f32) -> f32 {
    let t = ((value - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
