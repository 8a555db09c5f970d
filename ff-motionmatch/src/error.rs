//! Why a call was refused.

use core::fmt;
use core::time::Duration;

/// Why a call was refused. Whatever it would have changed is as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// There are no clips, or no rows.
    Empty,
    /// The schema has no channels, or the rows have no columns.
    NoChannels,
    /// The playing clip cannot go on, and no row is both searchable and let through by the filter.
    NoCandidate,
    /// A slice has the wrong length.
    LengthMismatch {
        /// The slice.
        name: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// An index is past the end.
    IndexOutOfRange {
        /// What it indexes.
        name: &'static str,
        /// The index.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// There is more of something than the limit.
    TooMany {
        /// What is counted.
        name: &'static str,
        /// The most allowed.
        limit: usize,
    },
    /// A setting or an input is outside its range.
    InvalidInput {
        /// The setting or input.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
    /// One item of a list is outside its range.
    InvalidEntry {
        /// The kind of item.
        name: &'static str,
        /// Its place in the list.
        index: usize,
        /// What it must be.
        expected: &'static str,
    },
    /// The sampling callback gave a value that is not finite, or is huge.
    InvalidSample {
        /// The clip.
        clip: usize,
        /// The time in the clip.
        time: Duration,
        /// `"joint"` or `"custom value"`.
        name: &'static str,
        /// Which one.
        index: usize,
    },
    /// The schema's root source gives no facing anywhere in a clip.
    NoFacing {
        /// The clip.
        clip: usize,
    },
    /// The clip has no mirrored copy.
    NotMirrored {
        /// The clip.
        clip: usize,
    },
    /// The bytes do not start as this kind of baked asset does.
    NotBaked,
    /// The bytes are in another version of the baked format.
    UnsupportedVersion {
        /// The version of the bytes.
        found: u32,
        /// The version that this crate reads.
        supported: u32,
    },
    /// The bytes do not start on a multiple of 16.
    Misaligned,
    /// The bytes were cut short or changed.
    Damaged {
        /// What gave it away.
        reason: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "there is nothing to search; give at least one clip or row"),
            Self::NoChannels => write!(f, "there is nothing to compare; give at least one channel"),
            Self::NoCandidate => {
                write!(f, "there is nothing to play: the filter and the exclusions leave no row")
            }
            Self::LengthMismatch { name, expected, found } => {
                write!(f, "expected {expected} {name}, but found {found}")
            }
            Self::IndexOutOfRange { name, index, count } => {
                write!(f, "{name} {index} is out of range; there are {count}")
            }
            Self::TooMany { name, limit } => write!(f, "there are more than {limit} {name}"),
            Self::InvalidInput { name, expected } => write!(f, "{name} must be {expected}"),
            Self::InvalidEntry { name, index, expected } => {
                write!(f, "{name} {index} must be {expected}")
            }
            Self::InvalidSample { clip, time, name, index } => {
                write!(f, "{name} {index} is not finite, or is huge, at {time:?} in clip {clip}")
            }
            Self::NoFacing { clip } => write!(
                f,
                "clip {clip} never faces along the ground; check `up` and the schema's root source"
            ),
            Self::NotMirrored { clip } => write!(f, "clip {clip} has no mirrored copy"),
            Self::NotBaked => write!(f, "these bytes are not this kind of baked asset"),
            Self::UnsupportedVersion { found, supported } => write!(
                f,
                "these bytes are in baked format {found}, and this version of ff-motionmatch \
                 reads {supported}; update it or bake them again"
            ),
            Self::Misaligned => write!(
                f,
                "baked bytes must start on a multiple of 16; use `include_baked!` or `from_bytes`"
            ),
            Self::Damaged { reason } => write!(f, "the baked bytes are damaged: {reason}"),
        }
    }
}

impl core::error::Error for Error {}
