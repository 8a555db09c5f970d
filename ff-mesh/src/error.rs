//! What can go wrong.

use core::fmt;

/// Why a call was refused. Nothing has changed when one is returned, except scratch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong number of elements.
    LengthMismatch {
        /// Which slice.
        name: &'static str,
        /// How many it needs.
        expected: usize,
        /// How many it has.
        found: usize,
    },
    /// There are more of something than its indices can address.
    TooMany {
        /// Of what.
        name: &'static str,
        /// The most there can be.
        limit: usize,
    },
    /// A vertex holds a number that is NaN, infinite or beyond ±10¹².
    InvalidVertex {
        /// The vertex.
        vertex: usize,
        /// Its position, normal or UV.
        name: &'static str,
    },
    /// A triangle names a vertex that does not exist.
    VertexOutOfRange {
        /// The triangle.
        triangle: usize,
        /// The vertex that it names.
        vertex: usize,
        /// How many vertices there are.
        vertex_count: usize,
    },
    /// A vertex's weights are negative, not finite or all zero.
    InvalidWeights {
        /// The vertex.
        vertex: usize,
    },
    /// A vertex gives weight to a skin joint that does not exist.
    JointOutOfRange {
        /// The vertex.
        vertex: usize,
        /// The skin joint that it names.
        joint: usize,
        /// How many skin joints there are.
        joint_count: usize,
    },
    /// An inverse bind matrix is NaN, infinite or beyond ±10¹².
    InvalidBind {
        /// The skin joint.
        joint: usize,
    },
    /// The model pose lacks a joint that is needed.
    PoseTooShort {
        /// The index into the model pose.
        joint: usize,
        /// How many joints the pose has.
        joint_count: usize,
    },
    /// A transform in the model pose is NaN, infinite or beyond ±10¹².
    InvalidPose {
        /// The index into the model pose.
        joint: usize,
    },
    /// A capsule has a negative radius, or a number that is NaN, infinite or beyond ±10¹².
    InvalidCapsule {
        /// Its index.
        capsule: usize,
    },
    /// Only one of two meshes being joined has an attribute that cannot be made up.
    MissingAttribute {
        /// The attribute.
        name: &'static str,
    },
    /// A shape in a sculpt is malformed.
    InvalidShape {
        /// Its place in the sculpt, from 0.
        shape: usize,
        /// What it has wrong.
        cause: &'static str,
    },
    /// A sculpt has no shapes, is all carved away, or is thinner than its cells throughout.
    EmptySculpt,
    /// A sculpt is in more than one piece.
    LoosePiece {
        /// A shape in one of the smaller pieces, by its place in the sculpt, from 0.
        shape: usize,
    },
    /// A sculpt needs more than 2,048 cells on a side, or more than about a million on its surface.
    TooManyCells {
        /// The cell size that was asked for.
        cell_size: f32,
        /// The sculpt's longest side.
        sculpt_size: f32,
    },
    /// A setting is out of range.
    InvalidInput {
        /// The setting.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
    },
}

const NOT_SANE: &str = "is NaN, infinite or beyond 1e12";

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { name, expected, found } => {
                write!(f, "the length of the {name} is {found}, but must be {expected}")
            }
            Self::TooMany { name, limit } => write!(f, "there are more than {limit} {name}"),
            Self::InvalidVertex { vertex, name } => {
                write!(f, "the {name} of vertex {vertex} {NOT_SANE}")
            }
            Self::VertexOutOfRange { triangle, vertex, vertex_count } => write!(
                f,
                "triangle {triangle} names vertex {vertex}, but there are {vertex_count} vertices"
            ),
            Self::InvalidWeights { vertex } => {
                write!(f, "the weights of vertex {vertex} are negative, not finite or all zero")
            }
            Self::JointOutOfRange { vertex, joint, joint_count } => write!(
                f,
                "vertex {vertex} follows joint {joint}, but the skin has {joint_count} joints"
            ),
            Self::InvalidBind { joint } => {
                write!(f, "the inverse bind matrix of skin joint {joint} {NOT_SANE}")
            }
            Self::PoseTooShort { joint, joint_count } => {
                write!(f, "joint {joint} is needed, but the pose has {joint_count} joints")
            }
            Self::InvalidPose { joint } => write!(f, "the pose of joint {joint} {NOT_SANE}"),
            Self::InvalidCapsule { capsule } => {
                write!(f, "capsule {capsule} has a negative radius, or a number that {NOT_SANE}")
            }
            Self::MissingAttribute { name } => {
                write!(f, "only one of the meshes has {name}; give them to both or to neither")
            }
            Self::InvalidShape { shape, cause } => write!(f, "shape {shape} has {cause}"),
            Self::EmptySculpt => {
                write!(f, "the sculpt has no surface; add a shape, carve less or use smaller cells")
            }
            Self::LoosePiece { shape } => write!(
                f,
                "shape {shape} is not joined to the rest of the sculpt; move it closer, widen its \
                 blend or use smaller cells"
            ),
            Self::TooManyCells { cell_size, sculpt_size } => write!(
                f,
                "a sculpt {sculpt_size} across needs too many cells of {cell_size}; raise `cell_size`"
            ),
            Self::InvalidInput { name, expected } => write!(f, "`{name}` must be {expected}"),
        }
    }
}

impl core::error::Error for Error {}
