//! Why a call was refused.

use core::fmt;

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice does not have one entry per joint.
    LengthMismatch {
        /// The argument's name.
        slice: &'static str,
        /// The number of joints.
        expected: usize,
        /// The slice's length.
        found: usize,
    },
    /// A parent is neither −1 nor an earlier joint.
    InvalidParent {
        /// The child.
        joint: usize,
        /// Its entry in `parents`.
        parent: i16,
    },
    /// A joint index is past the end of the hierarchy.
    JointOutOfRange {
        /// The index given.
        joint: usize,
        /// The number of joints.
        joint_count: usize,
    },
    /// A translation is NaN, infinite or beyond 10¹⁵.
    InvalidTranslation {
        /// The joint that has it.
        joint: usize,
    },
    /// A rotation is NaN, or too short or too long to normalise.
    InvalidRotation {
        /// The joint that has it.
        joint: usize,
    },
    /// A scale is NaN, infinite or beyond 10¹⁵.
    InvalidScale {
        /// The joint that has it.
        joint: usize,
    },
    /// A model-space transform that was passed in is NaN, infinite or beyond 10¹⁵.
    InvalidTransform {
        /// The joint that has it.
        joint: usize,
    },
    /// Scales that are each valid multiply to more than an `f32` holds.
    Overflow {
        /// The first joint affected.
        joint: usize,
    },
    /// A joint is scaled to nothing on some axis, so that its space cannot be inverted.
    Collapsed {
        /// The flattened joint.
        joint: usize,
    },
    /// A joint needs a scale other than one, but `scales` is empty.
    ScalesNeeded {
        /// The scaled or mirrored joint.
        joint: usize,
    },
    /// A joint of a chain does not descend from the one that should be above it.
    NotBelow {
        /// The lower joint.
        joint: usize,
        /// The joint that it should descend from.
        ancestor: usize,
    },
    /// Two limbs, or a limb and the head, share a joint, or one hangs from the other.
    Overlap {
        /// The top joint of the lower one.
        joint: usize,
    },
    /// An argument or setting is outside its range.
    InvalidInput {
        /// The argument's or field's name.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
    /// One entry of a slice is outside its range.
    InvalidEntry {
        /// The argument's name.
        slice: &'static str,
        /// The first entry at fault.
        index: usize,
        /// What it must be.
        expected: &'static str,
    },
    /// A slice does not have one entry per limb.
    CountMismatch {
        /// The argument's name.
        slice: &'static str,
        /// The number of limbs.
        expected: usize,
        /// The slice's length.
        found: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { slice, expected, found } => {
                write!(f, "`{slice}` has {found} entries, but the hierarchy has {expected} joints")
            }
            Self::InvalidParent { joint, parent } => write!(
                f,
                "joint {joint} has parent {parent}; parents must come before their children, \
                 with -1 for a root"
            ),
            Self::JointOutOfRange { joint, joint_count } => {
                write!(f, "there is no joint {joint} in a hierarchy of {joint_count}")
            }
            Self::InvalidTranslation { joint } => {
                write!(f, "the translation of joint {joint} is NaN, infinite or beyond 1e15")
            }
            Self::InvalidRotation { joint } => {
                write!(f, "the rotation of joint {joint} is NaN, zero or far from unit length")
            }
            Self::InvalidScale { joint } => {
                write!(f, "the scale of joint {joint} is NaN, infinite or beyond 1e15")
            }
            Self::InvalidTransform { joint } => {
                write!(f, "the model transform of joint {joint} is NaN, infinite or beyond 1e15")
            }
            Self::Overflow { joint } => {
                write!(f, "the scales above joint {joint} multiply to more than an f32 holds")
            }
            Self::Collapsed { joint } => {
                write!(f, "joint {joint} has zero scale on some axis, so it cannot be inverted")
            }
            Self::ScalesNeeded { joint } => write!(
                f,
                "joint {joint} is scaled or mirrored, but `scales` is empty; pass one per joint"
            ),
            Self::NotBelow { joint, ancestor } => write!(
                f,
                "joint {joint} does not descend from joint {ancestor}; list a chain from the top down"
            ),
            Self::Overlap { joint } => {
                write!(f, "joint {joint} starts one chain but is also moved by another")
            }
            Self::InvalidInput { name, expected } => write!(f, "`{name}` must be {expected}"),
            Self::InvalidEntry { slice, index, expected } => {
                write!(f, "`{slice}[{index}]` must be {expected}")
            }
            Self::CountMismatch { slice, expected, found } => {
                write!(f, "`{slice}` has {found} entries, but there are {expected} limbs")
            }
        }
    }
}

impl core::error::Error for Error {}
