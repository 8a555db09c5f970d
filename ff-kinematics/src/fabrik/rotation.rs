//! Rotations and angles, through `libm` so that every target gives the same bits.

use core::f32::consts::{PI, TAU};

use glam::{Mat3A, Quat, Vec3, Vec3A};

/// The unit vector along a finite vector of any size, or `None` for zero.
pub(super) fn unit(vector: Vec3) -> Option<Vec3A> {
    let vector = Vec3A::from(vector);
    vector.is_finite().then(|| (vector / vector.abs().max_element()).try_normalize())?
}

/// The rotation by `angle` about a unit axis.
#[inline]
pub(super) fn about(axis: Vec3A, angle: f32) -> Quat {
    if angle == 0.0 {
        return Quat::IDENTITY;
    }
    let (sin, cos) = libm::sincosf(0.5 * angle);
    Quat::from_vec4((axis * sin).extend(cos))
}

/// The rotation about `vector` by its length.
#[inline]
pub(super) fn about_vector(vector: Vec3A) -> Quat {
    let angle = vector.length();
    if angle > 1e-12 { about(vector / angle, angle) } else { Quat::IDENTITY }
}

/// The shortest rotation from one unit vector to another.
#[inline(always)]
pub(super) fn arc(from: Vec3A, to: Vec3A) -> Quat {
    let w = 1.0 + from.dot(to);
    let turn = if w > 0.02 {
        Quat::from_vec4(from.cross(to).extend(w))
    } else {
        nearly_half_turn(from, to)
    };
    turn.normalize()
}

/// `1 + cos` has lost its digits here, so this makes an exact half turn and comes back a little.
#[cold]
fn nearly_half_turn(from: Vec3A, to: Vec3A) -> Quat {
    let half_turn = Quat::from_vec4(square_to(from, from.cross(to)).extend(0.0));
    Quat::from_vec4(to.cross(from).extend(1.0 - from.dot(to))) * half_turn
}

/// The unit vector square to a unit `axis` that is nearest to `hint`, which is at most about one
/// long. Any, if the hint lies along the axis.
#[inline]
pub(super) fn square_to(axis: Vec3A, hint: Vec3A) -> Vec3A {
    let across = axis.cross(hint).cross(axis);
    let length_squared = across.length_squared();
    if length_squared > 1e-10 { across.normalize() } else { axis.any_orthonormal_vector() }
}

/// The angle between two unit vectors, precise even when it is small.
#[inline]
pub(super) fn angle_between(a: Vec3A, b: Vec3A) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b))
}

/// The angle from `from` to `to`, seen along a unit axis.
#[inline]
pub(super) fn angle_about(axis: Vec3A, from: Vec3A, to: Vec3A) -> f32 {
    libm::atan2f(axis.dot(from.cross(to)), from.dot(to) - axis.dot(from) * axis.dot(to))
}

/// The angle of the rotation that takes `a` to `b`.
pub(super) fn turn_between(a: Quat, b: Quat) -> f32 {
    if a == b {
        return 0.0;
    }
    let turn = a.conjugate() * b;
    2.0 * libm::atan2f(turn.xyz().length(), turn.w.abs())
}

/// The twist about a unit axis that is left when the shortest swing is taken out of `rotation`.
#[inline]
pub(super) fn twist_about(axis: Vec3A, rotation: Quat) -> f32 {
    wrap(2.0 * libm::atan2f(axis.dot(rotation.xyz().into()), rotation.w))
}

/// The same angle, between −π and π.
#[inline]
pub(super) fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { angle - TAU * libm::roundf(angle / TAU) }
}

/// Unit vectors square to `forward`: a level one, and the one that points most nearly up.
pub(super) fn level_axes(forward: Vec3A, up: Vec3A) -> (Vec3A, Vec3A) {
    let across = if is_upright(forward, up) {
        square_to(forward, if up.x.abs() < 0.7 { Vec3A::X } else { Vec3A::Y })
    } else {
        forward.cross(up).normalize()
    };
    (across, across.cross(forward))
}

/// Whether `forward` is too near to ±`up` to have a heading.
pub(super) fn is_upright(forward: Vec3A, up: Vec3A) -> bool {
    forward.dot(up).abs() > 0.9999
}

/// The orientation that faces `forward` with no roll.
pub(super) fn level(forward: Vec3A, up: Vec3A) -> Quat {
    let (across, above) = level_axes(forward, up);
    Quat::from_mat3a(&Mat3A::from_cols(forward, above, across)).normalize()
}
