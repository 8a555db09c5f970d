//! Moves vectors between the caller's slices and SIMD lanes, and finds their extremes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::Vec3;

/// How many limbs or joints a wide step handles.
pub(crate) const LANES: usize = 8;

/// Without their sign, floats sort as their bits do, with NaN above infinity.
const UNSIGNED: u32 = u32::MAX >> 1;

/// The largest magnitude among some vectors' components.
#[derive(Clone, Copy)]
pub(crate) struct Largest<S: Simd>(u32x8<S>);

impl<S: Simd> Largest<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(u32x8::splat(simd, 0))
    }

    #[inline(always)]
    pub(crate) fn include(&mut self, vectors: &[Vec3; LANES]) {
        for bits in bytemuck::cast_ref::<_, [[u32; LANES]; 3]>(vectors) {
            self.0 = self.0.max(u32x8::load_array_ref(self.0.simd, bits) & UNSIGNED);
        }
    }

    /// False for NaN too.
    #[inline(always)]
    pub(crate) fn up_to(self, limit: f32) -> mask32x8<S> {
        f32x8::from_bits(self.0).simd_le(limit)
    }

    #[inline(always)]
    pub(crate) fn get(self) -> f32 {
        f32::from_bits(self.0.reduce_max())
    }
}

/// The largest magnitude of any component, or NaN if there is one.
#[inline(always)]
pub(crate) fn largest_magnitude<S: Simd>(simd: S, vectors: &[Vec3]) -> f32 {
    let bits: &[u32] = bytemuck::cast_slice(vectors);
    let Some(last) = bits.last_chunk::<LANES>() else {
        return f32::from_bits(bits.iter().fold(0, |largest, bits| largest.max(bits & UNSIGNED)));
    };
    let mut largest = u32x8::load_array_ref(simd, last) & UNSIGNED;
    for chunk in bits.as_chunks::<LANES>().0 {
        largest = largest.max(u32x8::load_array_ref(simd, chunk) & UNSIGNED);
    }
    f32::from_bits(largest.reduce_max())
}

/// Whether every value is from +0 to `limit`.
#[inline(always)]
pub(crate) fn all_up_to(values: &[f32], limit: f32) -> bool {
    // As bits, negative numbers and NaN sort above every positive number.
    values.iter().fold(0, |largest, value| value.to_bits().max(largest)) <= limit.to_bits()
}

/// Eight vectors as they lie in memory: x, y, z, x, y, z and so on.
#[derive(Clone, Copy)]
pub(crate) struct Packed<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> Packed<S> {
    #[inline(always)]
    pub(crate) fn load(simd: S, vectors: &[Vec3; LANES]) -> Self {
        let [a, b, c]: &[[f32; LANES]; 3] = bytemuck::cast_ref(vectors);
        Self([
            f32x8::load_array_ref(simd, a),
            f32x8::load_array_ref(simd, b),
            f32x8::load_array_ref(simd, c),
        ])
    }

    /// The x, y and z of each vector's offset from its `origin`, in the order of [`shuffled`].
    #[inline(always)]
    pub(crate) fn offsets_from(self, origins: Self) -> [f32x8<S>; 3] {
        let ([a, b, c], [d, e, f]) = (self.0, origins.0);
        let (a, b, c) = (a - d, b - e, c - f);
        [
            by_thirds(a, b, c),
            by_thirds(c, a, b).rotate_elements_left::<1>(),
            by_thirds(b, c, a).rotate_elements_left::<2>(),
        ]
    }

    /// The reverse of [`Self::offsets_from`]: stores these vectors plus `offsets`.
    #[inline(always)]
    pub(crate) fn store_moved(self, [x, y, z]: [f32x8<S>; 3], vectors: &mut [Vec3; LANES]) {
        let (y, z) = (y.rotate_elements_right::<1>(), z.rotate_elements_right::<2>());
        let [a, b, c]: &mut [[f32; LANES]; 3] = bytemuck::cast_mut(vectors);
        (self.0[0] + by_thirds(x, y, z)).store_array(a);
        (self.0[1] + by_thirds(z, x, y)).store_array(b);
        (self.0[2] + by_thirds(y, z, x)).store_array(c);
    }
}

/// Lanes 0, 3 and 6 of `first`; 1, 4 and 7 of `second`; and 2 and 5 of `third`.
#[inline(always)]
fn by_thirds<S: Simd>(first: f32x8<S>, second: f32x8<S>, third: f32x8<S>) -> f32x8<S> {
    let firsts = mask32x8::from_bitmask(first.simd, 0b0100_1001);
    let seconds = mask32x8::from_bitmask(first.simd, 0b1001_0010);
    firsts.select(first, seconds.select(second, third))
}

/// Eight values in the order 0, 3, 6, 1, 4, 7, 2, 5, in which vectors unpack with few shuffles.
#[inline(always)]
pub(crate) fn shuffled<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x8<S> {
    let [a, b, c, d, e, f, g, h] = *values;
    f32x8::load_array(simd, [a, d, g, b, e, h, c, f])
}
