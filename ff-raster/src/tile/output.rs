//! Averages a tile's samples, adds the backdrop, and encodes the pixels as sRGB.

use super::{Painter, Samples};
use crate::RenderSettings;
use crate::lanes::{Floats, Ints, LANES, Maths, Vectors, lane_numbers, load, splat, store};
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
            for (group, pixels) in row[left..left + width].chunks_mut(LANES).enumerate() {
                let x = group * LANES;
                let centres = (lane_numbers(simd) + ((left + x) as f32 + 0.5)) * side as f32;
                let mut colour =
                    self.backdrop(simd, centres, ((top + y) as f32 + 0.5) * side as f32);
                if !empty {
                    let ([red, green, blue], at) = (&samples.light, start + x);
                    let drawn = Vectors {
                        x: load(simd, red, at),
                        y: load(simd, green, at),
                        z: load(simd, blue, at),
                    };
                    colour = drawn + colour * load(simd, samples.clear, at);
                }
                let packed = encode(colour.x, settings, rounding)
                    | encode(colour.y, settings, rounding) << 8
                    | encode(colour.z, settings, rounding) << 16
                    | 0xff << 24;
                let packed = packed.to_array().map(i32::to_le_bytes);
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

/// Exposes linear light, eases its highlights, and gives the sRGB level.
#[inline(always)]
fn encode<S: Simd>(light: Floats<S>, settings: &RenderSettings, rounding: Floats<S>) -> Ints<S> {
    let mut light = (light * settings.exposure).within(1e-9, 1e9);
    let shoulder = settings.highlight_roll_off;
    let over = light - (1.0 - shoulder);
    if over.simd_gt(0.0).any_true() {
        let eased = over * shoulder / (over + shoulder) + (1.0 - shoulder);
        light = over.simd_gt(0.0).select(eased, light);
    }
    let curve = (light.log_of_two() * (1.0 / 2.4)).power_of_two() * 1.055 - 0.055;
    (light.simd_le(0.003_130_8).select(light * 12.92, curve) * 255.0 + rounding).whole()
}
