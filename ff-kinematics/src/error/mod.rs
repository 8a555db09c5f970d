//! Why a call was refused.

mod message;

use crate::fabrik::Fault;

/// Why a call was refused. It has then changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong length.
    LengthMismatch {
        /// The argument's name.
        name: &'static str,
        /// The length that it needs.
        expected: usize,
        /// The length that it has.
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
    /// A model-space transform that was passed in is NaN, infinite or beyond 10¹⁵ (10⁹ for a ragdoll).
    InvalidTransform {
        /// The joint that has it.
        joint: usize,
    },
    /// The scales along a chain are each valid, but multiply to more than 10¹⁸.
    Overflow {
        /// The first joint affected.
        joint: usize,
    },
    /// A joint is scaled to nothing on some axis, so that its space cannot be inverted.
    CollapsedJoint {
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
        name: &'static str,
        /// The first entry at fault.
        index: usize,
        /// What it must be.
        expected: &'static str,
    },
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
    /// A branch would give its tree more than [`MAX_TREE_CHAINS`](crate::fabrik::MAX_TREE_CHAINS) chains.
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
    /// The joint has no body, and nothing near it that the call could act on instead.
    NoBody {
        /// The joint.
        joint: usize,
    },
    /// There are no bodies, or more than [`MAX_BODIES`](crate::physical::MAX_BODIES).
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
    /// A collider is not finite, has a negative size or has no direction.
    InvalidCollider {
        /// Its index.
        collider: usize,
    },
}

impl core::error::Error for Error {}
