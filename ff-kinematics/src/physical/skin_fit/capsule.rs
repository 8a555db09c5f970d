//! A capsule for a cloud of points.

use glam::{Mat3, Vec3};

pub(super) fn box_size(points: &[Vec3]) -> f32 {
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(a, b), &it| (a.min(it), b.max(it)));
    (high - low).max_element().max(0.0)
}

/// A capsule of about the bulk of the box around some points. The box lies along `bone`, or else
/// along their principal axes.
pub(super) fn capsule_around(
    points: &[Vec3],
    bone: Option<Vec3>,
    thinnest: f32,
) -> (Vec3, Vec3, f32) {
    let mean = points.iter().map(|&point| point / points.len() as f32).sum::<Vec3>();
    let scale = box_size(points).max(f32::MIN_POSITIVE);
    let offsets = || points.iter().map(|&point| (point - mean) / scale);
    let outer = |it: Vec3| Mat3::from_cols(it * it.x, it * it.y, it * it.z);
    let spread: Mat3 = offsets().map(outer).sum();
    // Power iteration, from a start that favours no plane of symmetry. A limb is nearly round, so it takes
    // a high power, by squaring, for the result not to depend on that start and so on the space's axes.
    let principal = |across: Vec3| {
        let flatten = Mat3::IDENTITY - outer(across);
        let square = |it: Mat3| {
            let trace = it.x_axis.x + it.y_axis.y + it.z_axis.z;
            if trace > 1e-12 { (it / trace) * (it / trace) } else { Mat3::ZERO }
        };
        let power = (0..12).fold(flatten * spread * flatten, |power, _| square(power));
        let start = Vec3::new(0.3, 0.5, 0.81).reject_from_normalized(across).normalize_or(Vec3::X);
        (power * start).reject_from_normalized(across).normalize_or(start)
    };
    let along = bone.unwrap_or_else(|| principal(Vec3::ZERO));
    let across = principal(along);
    let to_box = Mat3::from_cols(along, across, along.cross(across)).transpose();
    let (low, high) = offsets()
        .fold((Vec3::MAX, Vec3::MIN), |(a, b), it| (a.min(to_box * it), b.max(to_box * it)));
    let (centre, half) =
        (mean + to_box.transpose() * low.midpoint(high) * scale, (high - low) * scale / 2.0);
    let radius = (0.9 * crate::float::sqrt(half.y * half.z))
        .min(half.x.max(half.y.min(half.z)))
        .max(thinnest);
    let core = along * (half.x - radius).max(0.0);
    (centre - core, centre + core, radius)
}
