//! Moves quaternions, vectors and transforms between the caller's slices and SIMD lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8, u8x32, u32x8};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};

/// How many joints a wide step handles.
pub(crate) const LANES: usize = 8;

/// Where the block that covers joint `next` starts. The last block overlaps the one before it,
/// which is cheaper than padding it.
#[inline(always)]
pub(crate) fn block_start(next: usize, joint_count: usize) -> usize {
    next.min(joint_count.saturating_sub(LANES))
}

#[inline(always)]
pub(crate) fn block<T>(values: &[T], first: usize) -> &[T; LANES] {
    &values[first..first + LANES].as_chunks().0[0]
}

#[inline(always)]
fn load_pairs<S: Simd>(simd: S, rotations: &[Quat; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(rotations);
    let load = f32x8::load_array_ref;
    [load(simd, a), load(simd, b), load(simd, c), load(simd, d)]
}

/// The x, y, z and w of eight quaternions.
#[inline(always)]
pub(crate) fn load_rotations<S: Simd>(simd: S, rotations: &[Quat; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d] = load_pairs(simd, rotations);
    let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

#[inline(always)]
pub(crate) fn squared_lengths<S: Simd>(simd: S, rotations: &[Quat; LANES]) -> f32x8<S> {
    let [a, b, c, d] = load_pairs(simd, rotations);
    add_neighbours(add_neighbours(a * a, b * b), add_neighbours(c * c, d * d))
}

#[inline(always)]
fn add_neighbours<S: Simd>(low: f32x8<S>, high: f32x8<S>) -> f32x8<S> {
    let (even, odd) = low.deinterleave(high);
    even + odd
}

/// The x, y and z of eight vectors.
#[inline(always)]
pub(crate) fn load_vectors<S: Simd>(simd: S, vectors: &[Vec3; LANES]) -> [f32x8<S>; 3] {
    let Packed([a, b, c]) = Packed::load(simd, vectors);
    let (x, y, z) = (by_thirds(a, b, c), by_thirds(c, a, b), by_thirds(b, c, a));
    [every_third(x, 0), every_third(y, 1), every_third(z, 2)]
}

#[inline(always)]
fn every_third<S: Simd>(values: f32x8<S>, from: usize) -> f32x8<S> {
    f32x8::from_fn(
        values.simd,
        #[inline(always)]
        |lane| values[(from + 3 * lane) % LANES],
    )
}

/// Whether this level has an instruction for [`FourTransforms::pick`].
#[inline(always)]
pub(crate) fn can_pick<S: Simd>(simd: S) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return simd.level().as_sse4_2().is_some();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return !simd.level().is_fallback();
}

/// Four transforms, by row. Each half of a row holds one column of all four.
#[derive(Clone, Copy)]
pub(crate) struct FourTransforms<S: Simd> {
    xy: [f32x8<S>; 3],
    zt: [f32x8<S>; 3],
    picks: &'static Picks,
}

/// For each lane of a half, the bytes that fill the half with it.
type Picks = [[[u8; 4]; LANES]; 4];

static PICKS: Picks = [
    [[0, 1, 2, 3]; LANES],
    [[4, 5, 6, 7]; LANES],
    [[8, 9, 10, 11]; LANES],
    [[12, 13, 14, 15]; LANES],
];

impl<S: Simd> FourTransforms<S> {
    /// The first four and the last four of eight transforms.
    #[inline(always)]
    pub(crate) fn halves_of(
        [x, y, z]: [[f32x8<S>; 3]; 3],
        translation: [f32x8<S>; 3],
    ) -> [Self; 2] {
        let ([xy_low, xy_high], [zt_low, zt_high]) = (pair_up(x, y), pair_up(z, translation));
        // Seeing constants, the optimiser merges each pick with the pairing, in twice the shuffles.
        let picks = core::hint::black_box(&PICKS);
        [Self { xy: xy_low, zt: zt_low, picks }, Self { xy: xy_high, zt: zt_high, picks }]
    }

    /// One transform's rows, with each number filling its half.
    #[inline(always)]
    pub(crate) fn pick(self, lane: usize) -> ([f32x8<S>; 3], [f32x8<S>; 3]) {
        let bytes = u8x32::load_array_ref(self.xy[0].simd, bytemuck::cast_ref(&self.picks[lane]));
        (swizzle_rows(self.xy, bytes), swizzle_rows(self.zt, bytes))
    }
}

#[inline(always)]
fn pair_up<S: Simd>(left: [f32x8<S>; 3], right: [f32x8<S>; 3]) -> [[f32x8<S>; 3]; 2] {
    let [x, y, z] = [left[0].split(), left[1].split(), left[2].split()];
    let [u, v, w] = [right[0].split(), right[1].split(), right[2].split()];
    [
        [x.0.combine(u.0), y.0.combine(v.0), z.0.combine(w.0)],
        [x.1.combine(u.1), y.1.combine(v.1), z.1.combine(w.1)],
    ]
}

#[inline(always)]
fn swizzle_rows<S: Simd>([x, y, z]: [f32x8<S>; 3], bytes: u8x32<S>) -> [f32x8<S>; 3] {
    [
        x.swizzle_dyn_within_blocks(bytes),
        y.swizzle_dyn_within_blocks(bytes),
        z.swizzle_dyn_within_blocks(bytes),
    ]
}

/// A transform's axes, each in both halves, and its translation in the high half alone.
pub(crate) type Parent<S> = ([f32x8<S>; 3], f32x8<S>);

#[inline(always)]
pub(crate) fn load_parent<S: Simd>(simd: S, transform: &Affine3A) -> Parent<S> {
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
    let axes = [load_column(simd, x_axis), load_column(simd, y_axis), load_column(simd, z_axis)];
    parent_from(axes, load_column(simd, transform.translation))
}

#[inline(always)]
fn parent_from<S: Simd>([x, y, z]: [f32x4<S>; 3], translation: f32x4<S>) -> Parent<S> {
    // Adding −0 changes nothing, not even the sign of a zero.
    let nothing = f32x4::splat(x.simd, -0.0);
    ([x.combine(x), y.combine(y), z.combine(z)], nothing.combine(translation))
}

/// One transform, with a column in each half.
#[derive(Clone, Copy)]
pub(crate) struct Columns<S: Simd> {
    pub(crate) xy: f32x8<S>,
    pub(crate) zt: f32x8<S>,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub(crate) fn into_parent(self) -> Parent<S> {
        let ((x, y), (z, translation)) = (self.xy.split(), self.zt.split());
        parent_from([x, y, z], translation)
    }

    #[inline(always)]
    pub(crate) fn into_transform(self) -> Affine3A {
        let ((x, y), (z, translation)) = (self.xy.split(), self.zt.split());
        Affine3A::from_cols(column(x), column(y), column(z), column(translation))
    }
}

#[inline(always)]
fn load_column<S: Simd>(simd: S, column: Vec3A) -> f32x4<S> {
    f32x4::load_array(simd, column.extend(0.0).to_array())
}

#[inline(always)]
fn column<S: Simd>(values: f32x4<S>) -> Vec3A {
    Vec3A::from_vec4(Vec4::from_array(values.to_array()))
}

/// The largest magnitude of any component, or NaN if there is one.
#[inline(always)]
pub(crate) fn largest_magnitude<S: Simd>(simd: S, vectors: &[Vec3]) -> f32 {
    // Without their sign, floats sort as their bits do, with NaN above infinity.
    const UNSIGNED: u32 = u32::MAX >> 1;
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
