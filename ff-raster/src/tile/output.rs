//! Averages a tile's samples, adds the backdrop, and encodes the pixels as sRGB.

use super::{Painter, Samples};

use crate::lanes::{Floats, Ints, LANES, Maths, Vectors, load, splat, store};
use fearless_simd::{dispatch, prelude::*};

/// Bayer's ordered dither, for four rows.
const DITHER: [[f32; 4]; 4] =
    [[0.0, 8.0, 2.0, 10.0], [12.0, 4.0, 14.0, 6.0], [3.0, 11.0, 1.0, 9.0], [15.0, 7.0, 13.0, 5.0]];

impl Painter<'_> {
    /// `pixels` is the whole row of tiles. An `empty` tile's samples are not read.
    pub(super) fn output(&self, samples: &mut Samples<'_>, empty: bool, pixels: &mut [[u8; 4]]) {
        dispatch!(self.level, simd => self.output_rows(simd, samples, empty, pixels));
    }

    #[inline(always)]
    fn output_rows<S: Simd>(
        &self,
        simd: S,
        samples: &mut Samples<'_>,
        empty: bool,
        pixels: &mut [[u8; 4]],
    ) {
        let settings = &self.context.settings;
        let (side, rect) = (settings.supersample as usize, samples.rect);
        let (left, top, width) =
            (rect.left as usize / side, rect.top as usize / side, rect.width() / side);
        for (y, row) in pixels.chunks_exact_mut(settings.width as usize).enumerate() {
            let start = y * side * samples.stride;
            if !empty && side > 1 {
                let [red, green, blue] = &mut samples.light;
                for plane in [red, green, blue, &mut samples.clear] {
                    average(simd, &mut plane[start..], samples.stride, side, width);
                }
            }
            let dither = Floats::from_fn(
                simd,
                #[inline(always)]
                |lane| DITHER[(top + y) % 4][(left + lane) % 4],
            );
            let rounding = if settings.dither { dither * 0.06 + 0.05 } else { splat(simd, 0.5) };
            let row = &mut row[left..left + width];
            let background = Vectors::splat(simd, self.background(top + y));
            let ground =
                self.backdrop_row(simd, left..left + width, top + y, &mut samples.backdrop);
            let mut packed = [[0; 4]; LANES];
            for (group, pixels) in row.chunks_mut(LANES).enumerate() {
                let x = group * LANES;
                // Bare background is the same all along the row.
                if group == 0 || !empty || ground.is_some() {
                    let mut colour = match ground {
                        Some(first) => Vectors::load_planes(simd, &samples.backdrop, first + x),
                        None => background,
                    };
                    if !empty {
                        colour = Vectors::load_planes(simd, &samples.light, start + x)
                            + colour * load(simd, samples.clear, start + x);
                    }
                    packed = bytemuck::cast(encode(colour, rounding).to_array().map(i32::to_le));
                }
                match pixels.first_chunk_mut() {
                    Some(full) => *full = packed,
                    None => pixels.copy_from_slice(&packed[..pixels.len()]),
                }
            }
        }
    }
}

/// Averages `side` rows of samples into `width` pixels, left at the start of the first row.
#[inline(always)]
fn average<S: Simd>(simd: S, plane: &mut [f32], stride: usize, side: usize, width: usize) {
    let share = 1.0 / (side * side) as f32;
    for x in (0..width * side).step_by(LANES) {
        let mut sum = load(simd, plane, x);
        for row in 1..side {
            sum += load(simd, plane, row * stride + x);
        }
        store(sum * share, plane, x);
    }
    if side == 2 {
        for x in (0..width).step_by(LANES) {
            let (even, odd) =
                load(simd, plane, 2 * x).deinterleave(load(simd, plane, 2 * x + LANES));
            store(even + odd, plane, x);
        }
    } else {
        for x in 0..width {
            plane[x] = plane[x * side..][..side].iter().sum();
        }
    }
}

/// Packs linear light as sRGB, red lowest.
#[inline(always)]
fn encode<S: Simd>(light: Vectors<S>, rounding: Floats<S>) -> Ints<S> {
    level(light.x, rounding)
        | level(light.y, rounding) << 8
        | level(light.z, rounding) << 16
        | 0xff << 24
}

/// The sRGB level. The curve is a polynomial in the fourth root, good to 0.003 of a level.
#[inline(always)]
fn level<S: Simd>(light: Floats<S>, rounding: Floats<S>) -> Ints<S> {
    let light = light.max(0.0).min(1.0);
    let square = light.sqrt();
    let root = square.sqrt();
    let curve = (root * 42.068_37 - 15.715_575)
        + (root * -142.176_7 + 317.274_57) * square
        + (root * -16.003_543 + 69.551_82) * light;
    (light.simd_le(0.003_130_8).select(light * (12.92 * 255.0), curve) + rounding).whole()
}
