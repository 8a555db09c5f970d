//! How a scene becomes an image.

/// Whether lights act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Shading {
    /// Lights, highlights and shadows.
    #[default]
    Lit,
    /// Everything shows its own colour. Anti-aliasing and exposure still apply.
    Unlit,
}

/// The image's size and quality. Nothing here is a length in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct RenderSettings {
    /// Pixels across, 1 to [`Self::MAX_SIDE`]. Default 960.
    pub width: u32,
    /// Pixels down, 1 to [`Self::MAX_SIDE`]. Default 540.
    pub height: u32,
    /// Samples along each side of a pixel, 1 to 8, which smooth the edges of triangles. Default 2.
    /// Strands and lines are smooth without them.
    pub supersample: u32,
    /// Default [`Shading::Lit`].
    pub shading: Shading,
    /// Texels along a side of the key light's shadow map, 32 to 2048, or 0 for no shadows and no
    /// ambient occlusion. The other maps are smaller. Default 448.
    pub shadow_size: u32,
    /// Multiplies all linear light, 0 or more. Default 1.
    pub exposure: f32,
    /// How much of the top of the output range eases towards white, 0 (clip) to 1. Default 0.4.
    pub highlight_roll_off: f32,
    /// Hides bands in gradients with a fixed pattern of under half a level. Default true.
    pub dither: bool,
    /// The most samples along a side of a tile, 8 to 256. Smaller tiles need less scratch. Default 160.
    pub tile_size: u32,
    /// The most strips of the image that can be drawn at once, 1 to 1024. Each takes scratch of its
    /// own, so 1 suits a single thread that is short of memory. Default 32.
    pub max_strips: u32,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            width: 960,
            height: 540,
            supersample: 2,
            shading: Shading::Lit,
            shadow_size: 448,
            exposure: 1.0,
            highlight_roll_off: 0.4,
            dither: true,
            tile_size: 160,
            max_strips: 32,
        }
    }
}

impl RenderSettings {
    /// The most pixels along a side of an image.
    pub const MAX_SIDE: u32 = 16_384;

    /// The default settings for an image of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, ..Self::default() }
    }

    setters! {
        with_width: width: u32,
        with_height: height: u32,
        with_supersample: supersample: u32,
        with_shading: shading: Shading,
        with_shadow_size: shadow_size: u32,
        with_exposure: exposure: f32,
        with_highlight_roll_off: highlight_roll_off: f32,
        with_dither: dither: bool,
        with_tile_size: tile_size: u32,
        with_max_strips: max_strips: u32,
    }
}
