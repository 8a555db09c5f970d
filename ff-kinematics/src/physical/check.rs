//! Checks on a ragdoll and its inputs.

use glam::{Affine3A, Vec3};

use crate::Error;
pub(super) use crate::check::length;

/// The largest magnitude of a length, mass or strength. Products of three still fit an `f32`.
pub(super) const LARGEST: f32 = 1e9;

pub(super) fn require(
    valid: bool,
    name: &'static str,
    expected: &'static str,
) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::InvalidInput { name, expected }) }
}

pub(super) fn is_vector(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(LARGEST)).all()
}

pub(super) fn is_amount(amount: f32) -> bool {
    (0.0..=LARGEST).contains(&amount)
}

pub(super) fn is_direction(direction: Vec3) -> bool {
    direction.try_normalize().is_some()
}

pub(super) fn vector(name: &'static str, vector: Vec3) -> Result<(), Error> {
    require(is_vector(vector), name, "finite and within 1e9")
}

pub(super) fn amount(name: &'static str, amount: f32) -> Result<(), Error> {
    require(is_amount(amount), name, "from 0 to 1e9")
}

pub(super) fn share(name: &'static str, share: f32) -> Result<(), Error> {
    require((0.0..=1.0).contains(&share), name, "from 0 to 1")
}

pub(super) fn is_transform(transform: &Affine3A) -> bool {
    let axes = &transform.matrix3;
    let sum = axes.x_axis.abs() + axes.y_axis.abs() + axes.z_axis.abs();
    (sum + transform.translation.abs()).cmple(glam::Vec3A::splat(LARGEST)).all()
}

pub(super) fn pose(name: &'static str, pose: &[Affine3A], joints: usize) -> Result<(), Error> {
    length(name, pose.len(), joints)?;
    match pose.iter().position(|transform| !is_transform(transform)) {
        Some(joint) => Err(Error::InvalidTransform { joint }),
        None => Ok(()),
    }
}
