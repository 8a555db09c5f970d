//! Validation that several modules share.

use glam::{Affine3A, Vec3, Vec3A};

use crate::Error;

/// The largest number accepted. The product of three still fits in an `f32`.
pub(crate) const LIMIT: f32 = 1e12;

pub(crate) fn is_sane(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(LIMIT)).all()
}

pub(crate) fn is_sane_transform(transform: &Affine3A) -> bool {
    let within = |column: Vec3A| column.abs().cmple(Vec3A::splat(LIMIT));
    let Affine3A { matrix3: axes, translation } = *transform;
    (within(axes.x_axis) & within(axes.y_axis) & within(axes.z_axis) & within(translation)).all()
}

pub(crate) fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { name, expected, found }) }
}

/// As [`length`], for a slice that may be left empty.
pub(crate) fn optional(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == 0 { Ok(()) } else { length(name, found, expected) }
}

pub(crate) fn vectors(
    name: &'static str,
    values: impl IntoIterator<Item = Vec3>,
) -> Result<(), Error> {
    let bad = values.into_iter().position(|value| !is_sane(value));
    bad.map_or(Ok(()), |vertex| Err(Error::InvalidVertex { vertex, name }))
}

pub(crate) fn weights(weights: &[[f32; 4]]) -> Result<(), Error> {
    let usable = |four: &[f32; 4]| {
        four.iter().all(|weight| (0.0..=LIMIT).contains(weight))
            && four.iter().any(|&weight| weight > 0.0)
    };
    let bad = weights.iter().position(|four| !usable(four));
    bad.map_or(Ok(()), |vertex| Err(Error::InvalidWeights { vertex }))
}

/// The transform of one joint, if the pose has it and it is sane.
pub(crate) fn joint_pose(pose: &[Affine3A], joint: usize) -> Result<&Affine3A, Error> {
    let transform =
        pose.get(joint).ok_or(Error::PoseTooShort { joint, joint_count: pose.len() })?;
    if is_sane_transform(transform) { Ok(transform) } else { Err(Error::InvalidPose { joint }) }
}
