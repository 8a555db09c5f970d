//! Capsules that stand in for a skinned mesh, for collision.

#[cfg(feature = "alloc")]
mod fit;
#[cfg(feature = "alloc")]
mod patch;
#[cfg(feature = "alloc")]
mod scatter;
#[cfg(feature = "alloc")]
mod settings;

use glam::{Affine3A, Vec3};

#[cfg(feature = "alloc")]
pub use fit::fit_capsules;
#[cfg(feature = "alloc")]
pub use settings::CapsuleSettings;

use crate::{Error, check};

/// A capsule that rides on one joint, in that joint's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub struct JointCapsule {
    /// The joint's index in the model pose.
    pub joint: usize,
    /// The centre of one end.
    pub start: Vec3,
    /// The centre of the other end.
    pub end: Vec3,
    /// At least 0.
    pub radius: f32,
}

/// Writes each capsule's two ends and radius in model space. `posed` is as long as `capsules`.
///
/// The radius follows the joint's scale. Under uneven scale it keeps the area of the cross-section.
pub fn pose_capsules(
    capsules: &[JointCapsule],
    pose: &[Affine3A],
    posed: &mut [(Vec3, Vec3, f32)],
) -> Result<(), Error> {
    check::length("output capsules", posed.len(), capsules.len())?;
    for (index, &JointCapsule { joint, start, end, radius }) in capsules.iter().enumerate() {
        check::joint_pose(pose, joint)?;
        if !(check::is_sane(start) && check::is_sane(end) && (0.0..=check::LIMIT).contains(&radius))
        {
            return Err(Error::InvalidCapsule { capsule: index });
        }
    }
    for (posed, &JointCapsule { joint, start, end, radius }) in posed.iter_mut().zip(capsules) {
        *posed = transformed(&pose[joint], (start, end, radius));
    }
    Ok(())
}

/// A transform and then its inverse give the radius back, even under shear.
fn transformed(transform: &Affine3A, (start, end, radius): (Vec3, Vec3, f32)) -> (Vec3, Vec3, f32) {
    let volume = transform.matrix3.determinant().abs();
    let scale = match (end - start).try_normalize() {
        Some(axis) => libm::sqrtf(volume / transform.transform_vector3(axis).length()),
        None => libm::cbrtf(volume),
    };
    let radius = if scale <= 2.0 * check::LIMIT { radius * scale } else { 0.0 };
    (transform.transform_point3(start), transform.transform_point3(end), radius)
}
