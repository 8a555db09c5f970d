//! Pictures: a model's textures, and a groom's masks.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use glam::{Vec2, Vec4};

/// A picture in sRGB RGBA8, top row first.
#[derive(Debug)]
pub struct Image {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Four bytes a pixel.
    pub rgba: Vec<u8>,
}

impl Image {
    /// Decodes a PNG of any colour type and depth.
    pub(super) fn from_png(bytes: &[u8], max_pixels: u64) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let (width, height) = decoder.read_header_info().context("it is not a PNG image")?.size();
        ensure!(
            u64::from(width) * u64::from(height) <= max_pixels,
            "it is {width}×{height} pixels, and there is room for {max_pixels} in all"
        );
        let mut reader = decoder.read_info()?;
        let mut samples = vec![0; reader.output_buffer_size().context("it is too large")?];
        let frame = reader.next_frame(&mut samples)?;
        let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
        let rgba = pixels.flat_map(|pixel| match *pixel {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(255)],
        });
        Ok(Self { size: [frame.width, frame.height], rgba: rgba.collect() })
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
