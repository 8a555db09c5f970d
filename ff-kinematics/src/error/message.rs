//! What each error says.

use core::fmt;

use super::Error;
use crate::fabrik::MAX_TREE_CHAINS;
use crate::physical::MAX_BODIES;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { name, expected, found } => {
                write!(f, "`{name}` has {found} entries, but needs {expected}")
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
                write!(f, "the model transform of joint {joint} is NaN, infinite or too large")
            }
            Self::Overflow { joint } => {
                write!(f, "the scales of joint {joint} and those above it multiply to over 1e18")
            }
            Self::CollapsedJoint { joint } => {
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
            Self::InvalidEntry { name, index, expected } => {
                write!(f, "`{name}[{index}]` must be {expected}")
            }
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
            Self::InvalidCollider { collider } => {
                write!(f, "collider {collider} has a bad size or direction, or is not within 1e9")
            }
        }
    }
}
