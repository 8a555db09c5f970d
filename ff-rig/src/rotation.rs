//! Quaternion maths with exact transcendentals, where glam would approximate them.

use glam::Quat;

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
