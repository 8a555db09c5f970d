//! Why a call was refused.

use core::fmt;

use crate::ShortName;

/// Why a call was refused. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// No joint has the name.
    UnknownJoint {
        /// The name asked for.
        name: ShortName,
        /// The most similar name, unless there are no joints.
        nearest: Option<ShortName>,
    },
    /// No clip has the name.
    UnknownClip {
        /// The name asked for.
        name: ShortName,
        /// The most similar name, unless there are no clips.
        nearest: Option<ShortName>,
    },
    /// Motion cannot be retargeted between bodies with different numbers of legs.
    DifferentLegs {
        /// How many the source has.
        source: usize,
        /// How many the target has.
        target: usize,
    },
    /// No clip is a gait.
    NoGait {
        /// How many were looked at.
        clips: usize,
        /// How many legs the rig has.
        legs: usize,
    },
    /// A clip that was chosen as a gait does not step forward.
    NotAGait {
        /// Its name.
        clip: ShortName,
    },
    /// More than one joint has the name.
    AmbiguousJoint {
        /// The name asked for.
        name: ShortName,
        /// The first two joints that have it.
        joints: [usize; 2],
    },
    /// A slice does not have one entry per joint.
    LengthMismatch {
        /// What the slice holds.
        name: &'static str,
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
    /// A joint index is past the end of the skeleton.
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
    /// A joint needs a scale other than one, but the output has no scales.
    ScalesNeeded {
        /// The scaled joint.
        joint: usize,
    },
    /// A weight is NaN, infinite or beyond 10⁶.
    InvalidWeight {
        /// The joint, if the weight is part of a mask.
        joint: Option<usize>,
    },
    /// None of the poses to blend has a weight above zero.
    NothingToBlend,
    /// A track has no keys, or not the right number of values for them.
    WrongValueCount {
        /// The track's joint.
        joint: usize,
        /// How many key times it has.
        times: usize,
        /// How many values it has.
        values: usize,
    },
    /// A key's time is NaN, beyond 10⁹ seconds, or before that of the key before.
    InvalidKeyTime {
        /// The track's joint.
        joint: usize,
        /// The key.
        key: usize,
    },
    /// A key's value or tangent is NaN, infinite or beyond 10¹⁵, or is a rotation of zero length.
    InvalidKeyValue {
        /// The track's joint.
        joint: usize,
        /// The key.
        key: usize,
    },
    /// A setting or argument is out of range.
    InvalidInput {
        /// Which one.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
    /// Two joints cannot mirror each other.
    InvalidPair {
        /// The joints.
        joints: [usize; 2],
    },
    /// The joint that carries the root motion, or one above it, is scaled to nothing.
    CollapsedJoint {
        /// The joint that carries the root motion.
        joint: usize,
    },
    /// Scales that are each valid multiply to more than model space can hold.
    Overflow {
        /// The first joint affected.
        joint: usize,
    },
    /// A transition's offset, or its rate of change, is NaN or beyond 10¹⁵.
    InvalidOffset {
        /// The joint that has it.
        joint: usize,
    },
    /// A track of weights has no keys, too few or too many values, or a key that is out of order or
    /// not finite.
    InvalidWeightTrack {
        /// The weight that it animates.
        morph: usize,
    },
    /// A clip animates a morph weight that there is no room for.
    MorphOutOfRange {
        /// The weight.
        morph: usize,
        /// How many there are.
        morph_count: usize,
    },
    /// Several clips match a name equally well.
    #[cfg(feature = "alloc")]
    AmbiguousClip {
        /// The name that was asked for.
        name: ShortName,
        /// Their whole names.
        candidates: alloc::vec::Vec<ShortName>,
    },
    /// A correction hangs a joint from one that is below it.
    CircularCarrier {
        /// The joint.
        joint: ShortName,
        /// The one that it was to hang from.
        carrier: ShortName,
    },
    /// The bytes are not this kind of baked asset.
    NotBaked,
    /// The bytes are in another version of the baked format.
    UnsupportedVersion {
        /// The version of the bytes.
        found: u32,
        /// The version that this crate reads.
        supported: u32,
    },
    /// Baked bytes are cut short or changed.
    Damaged {
        /// What is wrong with them.
        reason: &'static str,
    },
    /// Baked bytes do not start at a multiple of 16, so they cannot be used in place.
    Misaligned,
}

const OUT_OF_RANGE: &str = "is NaN, infinite or beyond 1e15";

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownJoint { name, nearest } => unknown(f, "joint", name, nearest.as_ref()),
            Self::UnknownClip { name, nearest } => unknown(f, "clip", name, nearest.as_ref()),
            Self::DifferentLegs { source, target } => write!(
                f,
                "the motion is for {source} legs and the character has {target}, so its limbs have no counterparts"
            ),
            Self::NoGait { clips: 0, .. } => {
                f.write_str("it has no clips, and needs a loop that walks")
            }
            Self::NoGait { clips, legs } => write!(
                f,
                "none of the {clips} clips is a gait: a loop, not named as a jump or the like, that ends as it starts, stays upright, and in which each of the {legs} feet comes down to the floor and goes back along it"
            ),
            Self::NotAGait { clip } => {
                write!(
                    f,
                    "{clip:?} is no gait: not every foot comes down to the floor and goes back along it"
                )
            }
            Self::AmbiguousJoint { name, joints: [first, second] } => {
                write!(f, "joints {first} and {second} are both named {name:?}; use an index")
            }
            Self::LengthMismatch { name, expected, found } => {
                write!(f, "there are {found} {name} for {expected} joints")
            }
            Self::InvalidParent { joint, parent } => write!(
                f,
                "joint {joint} has parent {parent}; parents must come before their children, \
                 with -1 for a root"
            ),
            Self::JointOutOfRange { joint, joint_count } => {
                write!(f, "there is no joint {joint} in a skeleton of {joint_count}")
            }
            Self::InvalidTranslation { joint } => {
                write!(f, "the translation of joint {joint} {OUT_OF_RANGE}")
            }
            Self::InvalidRotation { joint } => {
                write!(f, "the rotation of joint {joint} is NaN, zero or far from unit length")
            }
            Self::InvalidScale { joint } => write!(f, "the scale of joint {joint} {OUT_OF_RANGE}"),
            Self::ScalesNeeded { joint } => {
                write!(f, "joint {joint} is scaled, but the pose has no scales; pass one per joint")
            }
            Self::InvalidWeight { joint: None } => {
                f.write_str("a weight is NaN, infinite or beyond 1e6")
            }
            Self::InvalidWeight { joint: Some(joint) } => {
                write!(f, "the mask's weight for joint {joint} is NaN, infinite or beyond 1e6")
            }
            Self::NothingToBlend => f.write_str("no pose in the blend has a weight above zero"),
            Self::WrongValueCount { joint, times, values } => write!(
                f,
                "a track of joint {joint} has {times} times and {values} values; it needs at \
                 least one time, and one value for each (three if cubic)"
            ),
            Self::InvalidKeyTime { joint, key } => write!(
                f,
                "the time of key {key} of joint {joint} is NaN, beyond 1e9 s or out of order"
            ),
            Self::InvalidKeyValue { joint, key } => {
                write!(f, "key {key} of joint {joint} {OUT_OF_RANGE}, or is a zero rotation")
            }
            Self::InvalidInput { name, expected } => write!(f, "{name} must be {expected}"),
            Self::InvalidPair { joints: [first, second] } => write!(
                f,
                "joints {first} and {second} cannot mirror each other: they are at different \
                 depths, or one of them or an ancestor is paired otherwise"
            ),
            Self::CollapsedJoint { joint } => {
                write!(f, "joint {joint} is scaled to nothing, so it cannot carry root motion")
            }
            Self::Overflow { joint } => {
                write!(f, "the scales of joint {joint} and those above it multiply to over 1e18")
            }
            Self::InvalidWeightTrack { morph } => write!(
                f,
                "the track of morph weight {morph} needs times in order, and one finite value for \
                 each (three if cubic)"
            ),
            Self::MorphOutOfRange { morph, morph_count } => {
                write!(f, "the clip animates morph weight {morph}, and there are {morph_count}")
            }
            #[cfg(feature = "alloc")]
            Self::AmbiguousClip { name, candidates } => {
                write!(f, "{name:?} could mean any of the clips {candidates:?}")
            }
            Self::CircularCarrier { joint, carrier } => {
                write!(
                    f,
                    "{joint:?} cannot come after {carrier:?}, which is the same joint or below it"
                )
            }
            Self::NotBaked => f.write_str("these bytes are not this kind of baked asset"),
            Self::UnsupportedVersion { found, supported } => write!(
                f,
                "these bytes are in baked format {found}, and this version of ff-rig reads \
                 {supported}; update it or bake them again"
            ),
            Self::Damaged { reason } => write!(f, "the baked bytes are damaged: {reason}"),
            Self::Misaligned => f.write_str(
                "baked bytes must start at a multiple of 16 to be used in place; use \
                 `include_baked!`, or copy them with `from_bytes` on the owning type",
            ),
            Self::InvalidOffset { joint } => {
                write!(f, "the transition of joint {joint} {OUT_OF_RANGE}; reset it")
            }
        }
    }
}

fn unknown(
    f: &mut fmt::Formatter<'_>,
    kind: &str,
    name: &ShortName,
    nearest: Option<&ShortName>,
) -> fmt::Result {
    match nearest {
        Some(nearest) => write!(f, "no {kind} is named {name:?}; did you mean {nearest:?}?"),
        None => write!(f, "no {kind} is named {name:?}; there are no {kind}s"),
    }
}

impl core::error::Error for Error {}
