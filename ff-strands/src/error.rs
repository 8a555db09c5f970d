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
        name: &'static str,
        /// The length that it needs.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// A setting is outside its range.
    InvalidInput {
        /// The field's name.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
    /// A vertex has a NaN, infinite or huge attribute.
    InvalidVertex {
        /// Which attribute.
        name: &'static str,
        /// The vertex's index.
        vertex: usize,
    },
    /// A mask is not between 0 and 1,000 at a vertex.
    InvalidMask {
        /// Which mask.
        name: &'static str,
        /// The vertex's index.
        vertex: usize,
    },
    /// A triangle names a vertex that the skin does not have.
    VertexOutOfRange {
        /// The triangle's index.
        triangle: usize,
        /// The vertex that it names.
        vertex: u32,
        /// How many vertices there are.
        vertex_count: usize,
    },
    /// The colour callback gave a NaN, infinite or huge colour.
    InvalidColour {
        /// The triangle that it was asked about.
        triangle: usize,
    },
    /// All of the skin is degenerate, masked out, buried or without normals.
    NowhereToGrow,
    /// A capsule has a NaN, infinite or huge value, or a negative radius.
    InvalidCapsule {
        /// The capsule's index.
        capsule: usize,
    },
    /// There are more than [`MAX_CAPSULES`] capsules.
    TooManyCapsules {
        /// How many there are.
        found: usize,
    },
    /// The body's motion is NaN, infinite or huge, or cannot be inverted.
    InvalidMotion,
    /// A guide handed to interpolation has a NaN, infinite or huge point or axis.
    InvalidGuide {
        /// The guide's index.
        guide: usize,
    },
    /// The paint callback gave a value out of range.
    InvalidPaint {
        /// The field's name.
        name: &'static str,
        /// The triangle that it was asked about.
        triangle: usize,
    },
    /// A curve cannot become a guide.
    InvalidCurve {
        /// The curve's index.
        curve: usize,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A curve's root is too far from the skin.
    CurveOffSkin {
        /// The curve's index.
        curve: usize,
        /// How far its root is from the nearest skin.
        distance: f32,
        /// How far it may be.
        limit: f32,
    },
    /// The bytes do not start as a baked groom does.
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
    /// A region of the body cannot be used.
    InvalidRegion {
        /// Its index.
        region: usize,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A vertex has no weight in any region, or a weight in one that does not exist.
    InvalidRegionWeights {
        /// The vertex.
        vertex: usize,
    },
    /// A groom cannot be rebound, since the new surface has no vertex where fur grows from one.
    OtherSurface {
        /// The groom's vertex.
        vertex: usize,
        /// Its rest position.
        position: glam::Vec3,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { name, expected, found } => {
                write!(f, "{name} has length {found}, but needs {expected}")
            }
            Self::InvalidInput { name, expected } => {
                write!(f, "setting `{name}` must be {expected}")
            }
            Self::InvalidVertex { name, vertex } => {
                write!(f, "the {name} of vertex {vertex} is NaN, infinite or huge")
            }
            Self::InvalidMask { name, vertex } => {
                write!(f, "the {name} mask is not between 0 and 1000 at vertex {vertex}")
            }
            Self::VertexOutOfRange { triangle, vertex, vertex_count } => write!(
                f,
                "triangle {triangle} names vertex {vertex}, but there are {vertex_count} vertices"
            ),
            Self::InvalidColour { triangle } => {
                write!(f, "the colour on triangle {triangle} is NaN, infinite or huge")
            }
            Self::NowhereToGrow => f.write_str(
                "fur has nowhere to grow: every triangle is degenerate, masked out by density or \
                 length, buried inside the mesh, or has zero normals",
            ),
            Self::InvalidCapsule { capsule } => {
                write!(f, "capsule {capsule} is NaN, infinite or huge, or has a negative radius")
            }
            Self::TooManyCapsules { found } => {
                write!(f, "there are {found} capsules, but the limit is {MAX_CAPSULES}")
            }
            Self::InvalidMotion => {
                f.write_str("the body's motion is NaN, infinite or huge, or cannot be inverted")
            }
            Self::InvalidGuide { guide } => write!(f, "guide {guide} is NaN, infinite or huge"),
            Self::InvalidPaint { name, triangle } => {
                write!(f, "the painted {name} on triangle {triangle} is NaN or out of range")
            }
            Self::InvalidCurve { curve, reason } => write!(f, "curve {curve} {reason}"),
            Self::CurveOffSkin { curve, distance, limit } => write!(
                f,
                "the root of curve {curve} is {distance} from the skin, and the limit is {limit}; \
                 check the curves' units and axes, and that each starts at its root"
            ),
            Self::InvalidRegion { region, reason } => write!(f, "region {region} {reason}"),
            Self::InvalidRegionWeights { vertex } => write!(
                f,
                "vertex {vertex} needs finite weights, with one above 0, in regions that exist"
            ),
            Self::OtherSurface { vertex, position } => write!(
                f,
                "the groom was grown on another surface, or in another pose, unit or axes: the mesh \
                 has no vertex at {position}, where the groom's vertex {vertex} is"
            ),
            Self::NotBaked => f.write_str("these bytes are not a baked groom"),
            Self::UnsupportedVersion { found, supported } => write!(
                f,
                "these bytes are in baked format {found}, and this version of ff-strands reads \
                 {supported}; update it or bake them again"
            ),
            Self::Misaligned => f.write_str(
                "baked bytes must start on a multiple of 16; use `include_baked!` or `from_bytes`",
            ),
            Self::Damaged { reason } => write!(f, "the baked bytes are damaged: {reason}"),
        }
    }
}

impl core::error::Error for Error {}
