#![doc = include_str!("README.md")]

mod frame_table;
#[cfg(feature = "alloc")]
mod shelter;
#[cfg(feature = "alloc")]
mod strand_table;

pub use frame_table::write_frame_table;
#[cfg(feature = "alloc")]
pub use strand_table::strand_tables;

use crate::GroomView;

/// Functions in WGSL that build, widen and shade the strands. They need a [`Layout::wgsl`] too.
pub const WGSL: &str = include_str!("fur.wgsl");
/// The same functions in GLSL ES 3.0, for [`Layout::Texture`].
pub const GLSL: &str = include_str!("fur.glsl");
/// The texels in a row of a texture. Every WebGL2 device allows this many.
pub const TEXTURE_WIDTH: usize = 2048;

/// What the tables are made of: one `vec4<u32>` of a buffer, or one texel of an `RGBA32UI` texture.
pub type Texel = [u32; 4];

/// Where a shader finds the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// In storage buffers of type `array<vec4<u32>>`.
    Storage,
    /// In `RGBA32UI` textures, as whole rows of [`TEXTURE_WIDTH`].
    Texture,
}

impl Layout {
    /// The two functions through which [`WGSL`] reads `fur_strands` and `fur_frames`. You declare those,
    /// with your own bindings.
    pub const fn wgsl(self) -> &'static str {
        match self {
            Self::Storage => include_str!("storage.wgsl"),
            Self::Texture => include_str!("texture.wgsl"),
        }
    }

    /// The texels in a frame's table, at the view's level of detail. Room for full detail will do for any.
    pub fn frame_len<'g>(self, groom: impl Into<GroomView<'g>>) -> usize {
        self.padded(frame_table::len(&groom.into()))
    }

    fn padded(self, texels: usize) -> usize {
        match self {
            Self::Storage => texels,
            Self::Texture => texels.next_multiple_of(TEXTURE_WIDTH),
        }
    }
}

/// How many vertices to draw at the view's level of detail, as one triangle strip with no vertex buffer.
/// `share` is 1, or what you give `fur_thinned`.
pub fn vertex_count<'g>(groom: impl Into<GroomView<'g>>, share: f32) -> u32 {
    let groom = groom.into();
    let strands =
        (libm::ceilf(groom.strand_count() as f32 * share) as usize).min(groom.strand_count());
    // Each ribbon repeats its first and its last vertex, so that the triangles between ribbons are empty.
    (strands * (2 * groom.points_per_guide() + 2)) as u32
}
