//! Moves joints between the caller's slices and SIMD lanes.

use core::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u8x32, u32x8};
use glam::{Quat, Vec3};

/// How many joints a wide step handles.
pub(crate) const LANES: usize = 8;
/// The joint of a block that is in each lane. In this order, quaternions unpack with few shuffles.
#[cfg(any(feature = "alloc", doc))]
pub(crate) const ORDER: [usize; LANES] = [0, 2, 4, 6, 1, 3, 5, 7];

/// The best level that this CPU has. Every level gives the same bits.
#[inline]
pub(crate) fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// One number, or one in each lane. A formula that is written for this gives the same bits either way.
pub(crate) trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// A constant of the same kind.
    fn like(self, value: f32) -> Self;
    fn root(self) -> Self;
    fn with_sign_of(self, other: Self) -> Self;
    fn magnitude(self) -> Self;
}

impl Number for f32 {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn root(self) -> Self {
        // On WebAssembly only the standard library's is one instruction.
        #[cfg(feature = "std")]
        return self.sqrt();
        #[cfg(not(feature = "std"))]
        libm::sqrtf(self)
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        self.copysign(other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
}

impl<S: Simd> Number for f32x8<S> {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        self.copysign(other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
}

/// The first joint of each block of a pose with at least [`LANES`] joints. The last block overlaps the
/// one before it, which is cheaper than padding it.
#[inline(always)]
pub(crate) fn blocks(count: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..count.div_ceil(LANES)).map(move |block| (block * LANES).min(count - LANES))
}

#[inline(always)]
pub(crate) fn block<T>(values: &[T], first: usize) -> &[T; LANES] {
    &values[first..first + LANES].as_chunks().0[0]
}

#[inline(always)]
pub(crate) fn block_mut<T>(values: &mut [T], first: usize) -> &mut [T; LANES] {
    &mut values[first..first + LANES].as_chunks_mut().0[0]
}

/// These lanes of each half. The compiler makes one shuffle of two of these and a select, which it does not
/// of lanes that are copied one by one.
#[inline(always)]
fn picked<S: Simd>(values: f32x8<S>, lanes: [u8; 4]) -> f32x8<S> {
    let [a, b, c, d] = lanes.map(|lane| u32::from(lane) * 0x0404_0404 + 0x0302_0100);
    values.swizzle_dyn_within_blocks(
        u32x8::load_array(values.simd, [a, b, c, d, a, b, c, d]).bitcast::<u8x32<S>>(),
    )
}

/// Swaps the rows and the columns of the two 4 × 4 matrices that lie side by side in four vectors.
#[inline(always)]
pub(crate) fn transposed<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    #[inline(always)]
    fn zipped<S: Simd>(a: f32x8<S>, b: f32x8<S>, at: u8) -> f32x8<S> {
        let lanes = [at, at, at + 1, at + 1];
        mask32x8::from_bitmask(a.simd, 0b0101_0101).select(picked(a, lanes), picked(b, lanes))
    }
    #[inline(always)]
    fn paired<S: Simd>(a: f32x8<S>, b: f32x8<S>, at: u8) -> f32x8<S> {
        let lanes = [at, at + 1, at, at + 1];
        mask32x8::from_bitmask(a.simd, 0b0011_0011).select(picked(a, lanes), picked(b, lanes))
    }
    // There the compiler does not join a swizzle and a select into one shuffle.
    if cfg!(target_arch = "wasm32") {
        #[inline(always)]
        fn zip<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
            let ((a0, a1), (b0, b1)) = (a.split(), b.split());
            (a0.zip_low(b0).combine(a1.zip_low(b1)), a0.zip_high(b0).combine(a1.zip_high(b1)))
        }
        let ((ac0, ac1), (bd0, bd1)) = (zip(a, c), zip(b, d));
        let ((x, y), (z, w)) = (zip(ac0, bd0), zip(ac1, bd1));
        return [x, y, z, w];
    }
    let (front, back) = ([zipped(a, b, 0), zipped(c, d, 0)], [zipped(a, b, 2), zipped(c, d, 2)]);
    [
        paired(front[0], front[1], 0),
        paired(front[0], front[1], 2),
        paired(back[0], back[1], 0),
        paired(back[0], back[1], 2),
    ]
}

/// The x, y, z and w of eight quaternions, in [`ORDER`].
#[inline(always)]
pub(crate) fn load_rotations<S: Simd>(simd: S, rotations: &[Quat; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(rotations);
    let (a, b) = (f32x8::load_array_ref(simd, a), f32x8::load_array_ref(simd, b));
    transposed([a, b, f32x8::load_array_ref(simd, c), f32x8::load_array_ref(simd, d)])
}

/// The reverse of [`load_rotations`].
#[inline(always)]
pub(crate) fn store_rotations<S: Simd>(parts: [f32x8<S>; 4], rotations: &mut [Quat; LANES]) {
    let pairs: &mut [[f32; LANES]; 4] = bytemuck::cast_mut(rotations);
    for (pair, values) in pairs.iter_mut().zip(transposed(parts)) {
        values.store_array(pair);
    }
}

/// One value for each of eight joints, in [`ORDER`].
#[inline(always)]
pub(crate) fn load_ordered<S: Simd>(simd: S, &[a, b, c, d, e, f, g, h]: &[f32; LANES]) -> f32x8<S> {
    f32x8::load_array(simd, [a, c, e, g, b, d, f, h])
}

/// Eight vectors as they lie in memory: x, y, z, x, y, z and so on.
pub(crate) type Flat<S> = [f32x8<S>; 3];

#[inline(always)]
pub(crate) fn load_flat<S: Simd>(simd: S, vectors: &[Vec3; LANES]) -> Flat<S> {
    let [a, b, c]: &[[f32; LANES]; 3] = bytemuck::cast_ref(vectors);
    [f32x8::load_array_ref(simd, a), f32x8::load_array_ref(simd, b), f32x8::load_array_ref(simd, c)]
}

#[inline(always)]
pub(crate) fn store_flat<S: Simd>(flat: Flat<S>, vectors: &mut [Vec3; LANES]) {
    let thirds: &mut [[f32; LANES]; 3] = bytemuck::cast_mut(vectors);
    for (third, values) in thirds.iter_mut().zip(flat) {
        values.store_array(third);
    }
}

/// One value for each of eight joints, beside each part of a [`Flat`] of theirs. It takes them in [`ORDER`].
#[inline(always)]
pub(crate) fn spread<S: Simd>(values: f32x8<S>) -> Flat<S> {
    let (simd, [a, c, e, g, b, d, f, h]) = (values.simd, values.to_array());
    [
        f32x8::load_array(simd, [a, a, a, b, b, b, c, c]),
        f32x8::load_array(simd, [c, d, d, d, e, e, e, f]),
        f32x8::load_array(simd, [f, f, g, g, g, h, h, h]),
    ]
}

/// The largest magnitude among some numbers. Without their sign, floats sort as their bits do, with NaN
/// above infinity.
#[derive(Clone, Copy)]
pub(crate) struct Largest<S: Simd>(u32x8<S>);

impl<S: Simd> Largest<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(u32x8::splat(simd, 0))
    }

    #[inline(always)]
    pub(crate) fn include(&mut self, values: f32x8<S>) {
        self.0 = self.0.max(values.to_bits() & (u32::MAX >> 1));
    }

    #[inline(always)]
    pub(crate) fn include_vectors(&mut self, vectors: &[Vec3; LANES]) {
        for third in load_flat(self.0.simd, vectors) {
            self.include(third);
        }
    }

    /// False for NaN too.
    #[inline(always)]
    pub(crate) fn is_up_to(self, limit: f32) -> bool {
        f32x8::from_bits(self.0).simd_le(limit).all_true()
    }
}
