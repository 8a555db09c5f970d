//! What can be wrong with a ragdoll or its inputs.

use core::fmt;

use glam::{Affine3A, Vec3};

use super::MAX_BODIES;

/// The largest magnitude of a length, mass or strength. Products of three still fit an `f32`.
pub(super) const LARGEST: f32 = 1e9;

/// Why a call was refused. It has then changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong length.
    LengthMismatch {
        /// The argument's name.
        slice: &'static str,
        /// The length that it needs.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// A joint's parent is neither −1 nor an earlier joint.
    InvalidParent {
        /// The joint.
        joint: usize,
    },
    /// The skeleton has no such joint.
    UnknownJoint {
        /// The index given.
        joint: usize,
        /// How many joints there are.
        joint_count: usize,
    },
    /// The joint has no body, and nothing near it that the call could act on instead.
    NoBody {
        /// The joint.
        joint: usize,
    },
    /// There are no bodies, or more than [`MAX_BODIES`].
    BodyCount {
        /// How many there are.
        found: usize,
    },
    /// A joint has two bodies, or the bodies are not in the order of their joints.
    BodyOrder {
        /// The joint of the second.
        joint: usize,
    },
    /// A body's capsule, mass or limit is unusable.
    InvalidBody {
        /// The body's joint.
        joint: usize,
        /// What it needs.
        expected: &'static str,
    },
    /// A joint's transform is not finite, or is too large.
    InvalidTransform {
        /// The joint.
        joint: usize,
    },
    /// A collider is not finite, has a negative size or has no direction.
    InvalidCollider {
        /// Its index.
        collider: usize,
    },
    /// A setting or an argument is out of range.
    InvalidInput {
        /// Its name.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { slice, expected, found } => {
                write!(f, "`{slice}` has {found} entries, but needs {expected}")
            }
            Self::InvalidParent { joint } => {
                write!(f, "the parent of joint {joint} must be -1 or an earlier joint")
            }
            Self::UnknownJoint { joint, joint_count } => {
                write!(f, "there is no joint {joint}: the skeleton has {joint_count}")
            }
            Self::NoBody { joint } => write!(f, "joint {joint} has no body: give it a capsule"),
            Self::BodyCount { found } => {
                write!(f, "a ragdoll has from 1 to {MAX_BODIES} bodies, not {found}")
            }
            Self::BodyOrder { joint } => {
                write!(f, "the body of joint {joint} is repeated, or out of the joints' order")
            }
            Self::InvalidBody { joint, expected } => {
                write!(f, "the body of joint {joint} needs {expected}")
            }
            Self::InvalidTransform { joint } => {
                write!(f, "the transform of joint {joint} must be finite and within 1e9")
            }
            Self::InvalidCollider { collider } => {
                write!(f, "collider {collider} has a bad size or direction, or is not within 1e9")
            }
            Self::InvalidInput { name, expected } => write!(f, "`{name}` must be {expected}"),
        }
    }
}

impl core::error::Error for Error {}

pub(super) fn require(
    valid: bool,
    name: &'static str,
    expected: &'static str,
) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::InvalidInput { name, expected }) }
}

pub(super) fn length(slice: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { slice, expected, found }) }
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
