//! Borrowed sRGB images, sampled in linear light.

use crate::Error;
use glam::{Vec2, Vec3};

/// An sRGB RGBA8 image, top row first. It repeats, and is filtered bilinearly; alpha is ignored.
/// As in glTF, UV (0, 0) is its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture<'a> {
    width: usize,
    height: usize,
    texels: &'a [[u8; 4]],
}

impl<'a> Texture<'a> {
    /// Borrows an image.
    ///
    /// # Errors
    /// If it is empty, or `rgba` is not four bytes for each texel.
    pub fn new(width: u32, height: u32, rgba: &'a [u8]) -> Result<Self, Error> {
        let (texels, rest) = rgba.as_chunks();
        let count = u64::from(width) * u64::from(height);
        if count == 0 || count != texels.len() as u64 || !rest.is_empty() {
            return Err(Error::InvalidTextureSize { width, height, bytes: rgba.len() });
        }
        Ok(Self { width: width as usize, height: height as usize, texels })
    }

    /// The linear colour at `uv`. A coordinate that is NaN or infinite counts as 0.
    pub fn sample(&self, uv: Vec2) -> Vec3 {
        let (left, right, across) = neighbours(uv.x, self.width);
        let (top, bottom, down) = neighbours(uv.y, self.height);
        let texel = |x: usize, y: usize| {
            let [r, g, b, _] = self.texels[y * self.width + x];
            Vec3::from([r, g, b].map(|level| LINEAR[usize::from(level)]))
        };
        let row = |y| texel(left, y).lerp(texel(right, y), across);
        row(top).lerp(row(bottom), down)
    }
}

/// The texels on either side of a repeating coordinate, and the weight of the second.
fn neighbours(coordinate: f32, size: usize) -> (usize, usize, f32) {
    let coordinate = if coordinate.is_finite() { coordinate } else { 0.0 };
    // Counted from the centre of the texel before the first, so that it is never negative.
    let position = (coordinate - libm::floorf(coordinate)) * size as f32 + 0.5;
    let after = (position as usize).min(size);
    let before = after.checked_sub(1).unwrap_or(size - 1);
    (before, if after == size { 0 } else { after }, position - after as f32)
}

/// The linear value of each sRGB level.
static LINEAR: [f32; 256] = {
    let mut table = [0.0; 256];
    let mut level = 0;
    while level < 256 {
        let encoded = level as f64 / 255.0;
        // x^2.4 is x² times the fifth root of x², which Newton's method finds at compile time.
        let base = (encoded + 0.055) / 1.055;
        let square = base * base;
        let (mut root, mut step) = (1.0, 0);
        while step < 20 {
            root = (4.0 * root + square / (root * root * root * root)) / 5.0;
            step += 1;
        }
        table[level] = if encoded <= 0.04045 { encoded / 12.92 } else { square * root } as f32;
        level += 1;
    }
    table
};
