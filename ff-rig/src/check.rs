//! The ranges that values must lie in. Each test is false for NaN.

use glam::{Quat, Vec3};

use crate::Error;

/// The largest magnitude of a translation or scale. Its square is still a finite `f32`.
pub(crate) const MAX_MAGNITUDE: f32 = 1e15;

pub(crate) fn in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}

pub(crate) fn normalisable(rotation: Quat) -> bool {
    (1e-12..=1e12).contains(&rotation.length_squared())
}

/// Whether a scale differs from one by more than an exporter's rounding.
pub(crate) fn is_scaled(scale: &Vec3) -> bool {
    !scale.abs_diff_eq(Vec3::ONE, 1e-4)
}

#[inline]
pub(crate) fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { name, expected, found }) }
}

pub(crate) fn weight(weight: f32, joint: Option<usize>) -> Result<(), Error> {
    if weight.abs() <= 1e6 { Ok(()) } else { Err(Error::InvalidWeight { joint }) }
}

pub(crate) fn joint(joint: usize, joint_count: usize) -> Result<(), Error> {
    if joint < joint_count { Ok(()) } else { Err(Error::JointOutOfRange { joint, joint_count }) }
}

/// The setting called `name`, at unit length.
pub(crate) fn direction(name: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    vector.try_normalize().ok_or(Error::InvalidInput { name, expected: "finite and not zero" })
}
