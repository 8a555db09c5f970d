//! Why a frame was refused.

use crate::RenderSettings;
use core::fmt;

/// The part of a scene that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Object {
    /// The render settings.
    Settings,
    /// The camera.
    Camera,
    /// The scene's own fields: lighting, background, ground and shadow bounds.
    Scene,
    /// The mesh at this index.
    Mesh(usize),
    /// The strand batch at this index.
    Strands(usize),
    /// The line at this index.
    Line(usize),
}

/// Why a frame was refused. The pixels are left as they were.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A side of the image is zero or above [`RenderSettings::MAX_SIDE`].
    InvalidImageSize {
        /// The width asked for, in pixels.
        width: u32,
        /// The height asked for, in pixels.
        height: u32,
    },
    /// A texture is empty, or its bytes are not four for each texel.
    InvalidTextureSize {
        /// The stated width, in texels.
        width: u32,
        /// The stated height, in texels.
        height: u32,
        /// How many bytes came with it.
        bytes: usize,
    },
    /// The pixel buffer is not four bytes for each pixel.
    PixelsLength {
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// The scratch buffer is shorter than [`scratch_len`](crate::scratch_len).
    ScratchTooShort {
        /// The length needed.
        needed: usize,
        /// The length given.
        found: usize,
    },
    /// A single value is out of its range.
    InvalidInput {
        /// Whose value it is.
        object: Object,
        /// The field.
        field: &'static str,
        /// What the value must be.
        expected: &'static str,
    },
    /// A slice does not match the slices that go with it.
    LengthMismatch {
        /// Whose slice it is.
        object: Object,
        /// The slice.
        field: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// A slice holds a NaN, an infinity, a number beyond ±10⁹ or a negative width.
    InvalidEntry {
        /// Whose slice it is.
        object: Object,
        /// The slice.
        field: &'static str,
        /// The vertex or point.
        index: usize,
    },
    /// A triangle names a vertex that its mesh lacks.
    VertexOutOfRange {
        /// The mesh.
        mesh: usize,
        /// The triangle.
        triangle: usize,
        /// The index that it holds.
        vertex: u32,
        /// How many vertices the mesh has.
        vertex_count: usize,
    },
    /// The scene has more than 2³⁰ triangles, strands and lines, or a batch has more points.
    SceneTooLarge,
    /// The image, or the scratch for it and the scene, does not fit in memory.
    OutOfMemory {
        /// The image's width, in pixels.
        width: u32,
        /// Its height, in pixels.
        height: u32,
        /// The size of the buffer that could not be had.
        bytes: u64,
    },
}

impl Error {
    pub(crate) fn out_of_memory(settings: &RenderSettings, bytes: u64) -> Self {
        Self::OutOfMemory { width: settings.width, height: settings.height, bytes }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settings => f.write_str("the render settings"),
            Self::Camera => f.write_str("the camera"),
            Self::Scene => f.write_str("the scene"),
            Self::Mesh(index) => write!(f, "mesh {index}"),
            Self::Strands(index) => write!(f, "strand batch {index}"),
            Self::Line(index) => write!(f, "line {index}"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidImageSize { width, height } => write!(
                f,
                "cannot draw an image of size {width}x{height}: each side must be 1 to {} pixels",
                RenderSettings::MAX_SIDE
            ),
            Self::InvalidTextureSize { width, height, bytes } => write!(
                f,
                "a {width}x{height} texture came with {bytes} bytes: \
                 it needs at least one texel, and four bytes (RGBA) for each"
            ),
            Self::PixelsLength { expected, found } => {
                write!(f, "the pixel buffer has {found} bytes, but the RGBA image needs {expected}")
            }
            Self::ScratchTooShort { needed, found } => write!(
                f,
                "the scratch buffer has {found} words, but needs {needed}: size it with `scratch_len`"
            ),
            Self::InvalidInput { object, field, expected } => {
                write!(f, "`{field}` of {object} must be {expected}")
            }
            Self::LengthMismatch { object, field, expected, found } => {
                write!(f, "`{field}` of {object} has {found} elements, but needs {expected}")
            }
            Self::InvalidEntry { object, field, index } => {
                let negative = if *field == "widths" { "negative, " } else { "" };
                write!(f, "`{field}[{index}]` of {object} is {negative}NaN, infinite or beyond 1e9")
            }
            Self::VertexOutOfRange { mesh, triangle, vertex, vertex_count } => write!(
                f,
                "triangle {triangle} of mesh {mesh} names vertex {vertex}, \
                 but the mesh has {vertex_count} vertices"
            ),
            Self::SceneTooLarge => f.write_str(
                "the scene has more than 2^30 triangles, strands and lines, or points in one batch",
            ),
            Self::OutOfMemory { width, height, bytes } => write!(
                f,
                "out of memory: drawing this scene at {width}x{height} needs a buffer of {} MB",
                bytes.div_ceil(1_000_000)
            ),
        }
    }
}

impl core::error::Error for Error {}
