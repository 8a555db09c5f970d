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
    let spread: Mat3 = offsets().map(|it| Mat3::from_cols(it * it.x, it * it.y, it * it.z)).sum();
    // Power iteration, from a start that favours no plane of symmetry.
    let principal = |across: Vec3| {
        let step = |axis: Vec3| (spread * axis).reject_from_normalized(across).try_normalize();
        let start = Vec3::new(0.3, 0.5, 0.81).reject_from_normalized(across).normalize_or(Vec3::X);
        (0..32).fold(start, |axis, _| step(axis).unwrap_or(axis))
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
