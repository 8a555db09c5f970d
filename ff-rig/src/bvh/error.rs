//! Why a BVH file could not be read or written.

use alloc::string::{String, ToString};
use core::fmt;

use crate::Error;

/// Why a BVH file could not be read or written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BvhError {
    /// The file could not be read.
    Unreadable {
        /// The file.
        path: String,
        /// The failure in words.
        cause: String,
    },
    /// The file is truncated, malformed, or past a limit.
    Invalid {
        /// Where the fault is, counted from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The format cannot hold what was to be written.
    Unwritable {
        /// The frame, if the fault is in one.
        frame: Option<usize>,
        /// What is wrong.
        problem: String,
    },
    /// A setting is out of range, or takes the file's values out of range.
    Rig(Error),
}

impl BvhError {
    pub(super) fn invalid(line: usize, problem: impl fmt::Display) -> Self {
        Self::Invalid { line, problem: problem.to_string() }
    }

    pub(super) fn unwritable(frame: Option<usize>, problem: impl fmt::Display) -> Self {
        Self::Unwritable { frame, problem: problem.to_string() }
    }
}

impl From<Error> for BvhError {
    fn from(error: Error) -> Self {
        Self::Rig(error)
    }
}

impl fmt::Display for BvhError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { path, cause } => write!(f, "cannot read {path:?}: {cause}"),
            Self::Invalid { line, problem } => write!(f, "invalid BVH on line {line}: {problem}"),
            Self::Unwritable { frame: None, problem } => write!(f, "cannot write BVH: {problem}"),
            Self::Unwritable { frame: Some(frame), problem } => {
                write!(f, "cannot write frame {frame} as BVH: {problem}")
            }
            Self::Rig(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for BvhError {}
