//! What can go wrong.

use core::fmt;

use crate::MAX_CAPSULES;

/// Why a groom could not be grown or opened, or a step was refused. Nothing has been changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong length.
    LengthMismatch {
        /// Which slice.
        what: &'static str,
        /// The length that it needs.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// A setting is outside its range.
    BadSetting {
        /// The field's name.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
    /// A vertex has a NaN, infinite or huge attribute.
    BadVertex {
        /// Which attribute.
        what: &'static str,
        /// The vertex's index.
        vertex: usize,
    },
    /// A mask is not between 0 and 1,000 at a vertex.
    BadMask {
        /// Which mask.
        what: &'static str,
        /// The vertex's index.
        vertex: usize,
    },
    /// A triangle names a vertex that the skin does not have.
    IndexOutOfRange {
        /// The triangle's index.
        triangle: usize,
        /// The vertex that it names.
        vertex: u32,
        /// How many vertices there are.
        vertex_count: usize,
    },
    /// The colour callback gave a NaN, infinite or huge colour.
    BadColour {
        /// The triangle that it was asked about.
        triangle: usize,
    },
    /// All of the skin is degenerate, masked out, buried or without normals.
    NowhereToGrow,
    /// A capsule has a NaN, infinite or huge value, or a negative radius.
    BadCapsule {
        /// The capsule's index.
        capsule: usize,
    },
    /// There are more than [`MAX_CAPSULES`] capsules.
    TooManyCapsules {
        /// How many there are.
        found: usize,
    },
    /// The body's motion is NaN, infinite or huge, or cannot be inverted.
    BadMotion,
    /// A guide handed to interpolation has a NaN, infinite or huge point or axis.
    BadGuide {
        /// The guide's index.
        guide: usize,
    },
    /// A groom's bytes do not start on a 16-byte boundary.
    Misaligned,
    /// The bytes are not a groom that this version can use.
    BadGroom {
        /// What is wrong with them.
        reason: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { what, expected, found } => {
                write!(f, "{what} has length {found}, but needs {expected}")
            }
            Self::BadSetting { name, expected } => write!(f, "setting `{name}` must be {expected}"),
            Self::BadVertex { what, vertex } => {
                write!(f, "the {what} of vertex {vertex} is NaN, infinite or huge")
            }
            Self::BadMask { what, vertex } => {
                write!(f, "the {what} mask is not between 0 and 1000 at vertex {vertex}")
            }
            Self::IndexOutOfRange { triangle, vertex, vertex_count } => write!(
                f,
                "triangle {triangle} names vertex {vertex}, but there are {vertex_count} vertices"
            ),
            Self::BadColour { triangle } => {
                write!(f, "the colour on triangle {triangle} is NaN, infinite or huge")
            }
            Self::NowhereToGrow => f.write_str(
                "fur has nowhere to grow: every triangle is degenerate, masked out by density or \
                 length, buried inside the mesh, or has zero normals",
            ),
            Self::BadCapsule { capsule } => {
                write!(f, "capsule {capsule} is NaN, infinite or huge, or has a negative radius")
            }
            Self::TooManyCapsules { found } => {
                write!(f, "there are {found} capsules, but the limit is {MAX_CAPSULES}")
            }
            Self::BadMotion => {
                f.write_str("the body's motion is NaN, infinite or huge, or cannot be inverted")
            }
            Self::BadGuide { guide } => write!(f, "guide {guide} is NaN, infinite or huge"),
            Self::Misaligned => f.write_str("a groom's bytes must start on a 16-byte boundary"),
            Self::BadGroom { reason } => write!(f, "the bytes are not a usable groom: {reason}"),
        }
    }
}

impl core::error::Error for Error {}
