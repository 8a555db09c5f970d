//! Quaternion maths with exact transcendentals, where glam would approximate them.

use glam::{Mat3, Quat, Vec3};

/// The point a fraction `t` along the shorter arc, at an even speed. `t` may be outside 0 to 1,
/// and the ends need not be of unit length.
pub(crate) fn slerp(from: Quat, to: Quat, t: f32) -> Quat {
    let (from, to) = (from.normalize(), to.normalize());
    let to = if from.dot(to) < 0.0 { -to } else { to };
    let cosine = from.dot(to);
    // Below about 3.6° of turn, the chord is within a millionth of a radian of the arc.
    if cosine > 0.9995 && (0.0..=1.0).contains(&t) {
        return (from + (to - from) * t).normalize();
    }
    let across = to - from * cosine;
    let sine = across.length();
    if sine < 1e-7 {
        return from;
    }
    let (along_across, along_from) = libm::sincosf(libm::atan2f(sine, cosine) * t);
    (from * along_from + across * (along_across / sine)).normalize()
}

/// A turn of `angle` radians about a unit `axis`.
pub(crate) fn about(axis: Vec3, angle: f32) -> Quat {
    let (sine, cosine) = libm::sincosf(angle / 2.0);
    Quat::from_vec4((axis * sine).extend(cosine))
}

/// The rotation for an axis times an angle.
pub(crate) fn exp(turn: Vec3) -> Quat {
    let angle = turn.length();
    if angle < 1e-4 {
        Quat::from_vec4((turn / 2.0).extend(1.0))
    } else {
        about(turn / angle, angle)
    }
}

/// The axis times the angle of a unit rotation, the shorter way round.
pub(crate) fn log(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = rotation.xyz().length();
    rotation.xyz() * if sine < 1e-4 { 2.0 } else { 2.0 * libm::atan2f(sine, rotation.w) / sine }
}

/// A scale after its axes are mapped by an orthogonal matrix. It is exact for a uniform scale, and
/// for a matrix that takes axes to axes; otherwise the shear is left out.
pub(crate) fn scale_along(axes: Mat3, scale: Vec3) -> Vec3 {
    let excess = scale - scale.x;
    scale.x + axes.y_axis * axes.y_axis * excess.y + axes.z_axis * axes.z_axis * excess.z
}
