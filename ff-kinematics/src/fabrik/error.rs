//! Why a chain or a solve was refused.

use core::fmt;

use super::MAX_TREE_CHAINS;

/// Why a chain or a solve was refused. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A bone or its joint makes no sense.
    InvalidBone {
        /// The chain's index.
        chain: usize,
        /// The bone's index in that chain.
        bone: usize,
        /// What is wrong with it.
        fault: Fault,
    },
    /// A chain has no bones.
    EmptyChain {
        /// The chain's index.
        chain: usize,
    },
    /// A chain does not fit in the capacity `N`.
    TooManyBones {
        /// The chain's index.
        chain: usize,
        /// The number of bones with this chain's.
        needed: usize,
        /// `N`.
        capacity: usize,
    },
    /// A branch would give its tree more than [`MAX_TREE_CHAINS`] chains.
    TooManyBranches {
        /// The branch's index.
        chain: usize,
    },
    /// No chain has this index.
    NoSuchChain {
        /// The index given.
        chain: usize,
        /// The number of chains.
        chain_count: usize,
    },
    /// A chain has no bone with this index.
    NoSuchBone {
        /// The chain's index.
        chain: usize,
        /// The index given.
        bone: usize,
        /// The number of bones in that chain.
        bone_count: usize,
    },
    /// A base's position is NaN, infinite or beyond 10¹⁵, or its rotation cannot be normalised.
    InvalidBase {
        /// The chain's index.
        chain: usize,
    },
    /// The chain hangs from another, which decides where its base is.
    BaseIsAttached {
        /// The chain's index.
        chain: usize,
    },
    /// A target is NaN, infinite or beyond 10¹⁵.
    InvalidTarget {
        /// The chain's index, or `None` for the shared target.
        chain: Option<usize>,
    },
    /// A setting is negative or NaN.
    InvalidSetting {
        /// The field's name.
        name: &'static str,
    },
    /// The state was made for other chains than those passed with it.
    WrongStructure,
    /// The limits of a skeleton's joint make no sense, or its bone is too long.
    InvalidJoint {
        /// The joint's index in the skeleton.
        joint: usize,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The chains do not turn this joint.
    NotInChain {
        /// The joint's index in the skeleton.
        joint: usize,
    },
    /// A joint of a chain is scaled more along one axis than another, so its bones are not rigid.
    UnevenScale {
        /// The joint's index in the skeleton.
        joint: usize,
    },
    /// A pose lacks a joint of the chains, or gives it another parent.
    WrongSkeleton {
        /// The joint's index in the skeleton.
        joint: usize,
    },
    /// There is not one target for each tip.
    TargetCount {
        /// The number of tips.
        expected: usize,
        /// The number of targets.
        found: usize,
    },
    /// A skeleton, its pose or the weight is invalid.
    Pose(crate::Error),
}

/// What is wrong with a bone or its joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The length is negative, NaN or beyond 10¹⁵.
    Length,
    /// The direction is zero or not finite.
    Direction,
    /// A cone's or hinge's axis, or the up vector, is zero or not finite.
    Axis,
    /// A hinge's reference direction is zero, not finite, or along its axis.
    Reference,
    /// A cone's angle is not between 0 and π.
    ConeAngle,
    /// A hinge's range is reversed, or not within ±2π.
    HingeRange,
    /// A twist range is reversed, or not within ±2π.
    TwistRange,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidBone { chain, bone, fault } => {
                write!(f, "bone {bone} of chain {chain}: {fault}")
            }
            Self::EmptyChain { chain } => {
                write!(f, "chain {chain} has no bones; it needs at least one, or two points")
            }
            Self::TooManyBones { chain, needed, capacity } => write!(
                f,
                "chain {chain} brings the bones to {needed}, but there is room for {capacity}; \
                 raise the type's N"
            ),
            Self::TooManyBranches { chain } => {
                write!(f, "chain {chain} would give its tree more than {MAX_TREE_CHAINS} chains")
            }
            Self::NoSuchChain { chain, chain_count } => {
                write!(f, "there is no chain {chain} among {chain_count}")
            }
            Self::NoSuchBone { chain, bone, bone_count } => {
                write!(f, "there is no bone {bone} in chain {chain}, which has {bone_count}")
            }
            Self::InvalidBase { chain } => write!(
                f,
                "the base of chain {chain} is NaN, infinite or beyond 1e15, or has a zero rotation"
            ),
            Self::BaseIsAttached { chain } => {
                write!(f, "chain {chain} hangs from another chain; move that one's base instead")
            }
            Self::InvalidTarget { chain: Some(chain) } => {
                write!(f, "the target of chain {chain} is NaN, infinite or beyond 1e15")
            }
            Self::InvalidTarget { chain: None } => {
                write!(f, "the shared target is NaN, infinite or beyond 1e15")
            }
            Self::InvalidSetting { name } => write!(f, "the setting `{name}` is negative or NaN"),
            Self::WrongStructure => {
                write!(f, "the state was made for other chains; reset it or make a new one")
            }
            Self::InvalidJoint { joint, fault } => write!(f, "joint {joint}: {fault}"),
            Self::NotInChain { joint } => {
                write!(f, "joint {joint} is not one that the chains turn: the root, or above a tip")
            }
            Self::UnevenScale { joint } => write!(
                f,
                "joint {joint} is scaled unevenly, so its bones would stretch as they turn; \
                 start the chain below it"
            ),
            Self::WrongSkeleton { joint } => {
                write!(f, "joint {joint} is missing from the pose, or has another parent there")
            }
            Self::TargetCount { expected, found } => {
                write!(f, "there are {found} targets for {expected} tips")
            }
            Self::Pose(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "the length is negative, NaN or beyond 1e15",
            Self::Direction => "the direction is zero or not finite",
            Self::Axis => "the joint's axis or up vector is zero or not finite",
            Self::Reference => "the hinge's reference is zero, not finite or along its axis",
            Self::ConeAngle => "the cone's angle is not between 0 and π radians",
            Self::HingeRange => "the hinge's range must run from low to high, within ±2π radians",
            Self::TwistRange => "the twist range must run from low to high, within ±2π radians",
        })
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Pose(error)
    }
}
