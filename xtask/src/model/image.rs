//! Pictures: a model's textures, and a groom's masks.

use anyhow::{Result, bail};
use ff_mesh::{GltfError, GltfImage};
use glam::{Vec2, Vec4};

use crate::input;

/// A picture in sRGB RGBA8, top row first.
#[derive(Debug)]
pub struct Image {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Four bytes a pixel.
    pub rgba: Vec<u8>,
}

impl Image {
    /// Decodes a PNG or a JPEG.
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        match GltfImage::from_bytes(bytes) {
            Err(GltfError::Invalid { problem, .. }) => bail!(problem),
            decoded => Self::copy_of(&decoded?),
        }
    }

    pub(super) fn copy_of(image: &GltfImage) -> Result<Self> {
        let rgba = image.pixels().as_flattened();
        input::ensure_memory(rgba.len(), "a texture")?;
        Ok(Self { size: [image.width(), image.height()], rgba: rgba.to_vec() })
    }

    /// The stored levels at `uv`, from 0 to 1. The picture repeats, but its edges do not blend.
    pub(super) fn sample(&self, uv: Vec2) -> Vec4 {
        let size = Vec2::from(self.size.map(|side| side as f32));
        let uv = uv
            .map(|along| if (0.0..=1.0).contains(&along) { along } else { along.rem_euclid(1.0) });
        let at = (uv * size - 0.5).max(Vec2::ZERO);
        let pixel = |corner: Vec2| {
            let [x, y] = corner.min(size - 1.0).to_array().map(|along| along as usize);
            let levels: [u8; 4] = self.rgba.as_chunks().0[y * self.size[0] as usize + x];
            Vec4::from(levels.map(f32::from)) / 255.0
        };
        let (corner, share) = (at.floor(), at.fract());
        let row = |left: Vec2| pixel(left).lerp(pixel(left + Vec2::X), share.x);
        row(corner).lerp(row(corner + Vec2::Y), share.y)
    }
}

pub(super) fn to_linear(level: f32) -> f32 {
    if level <= 0.04045 { level / 12.92 } else { libm::powf((level + 0.055) / 1.055, 2.4) }
}

pub(super) fn to_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}
