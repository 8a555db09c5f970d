//! Moves quaternions and vectors from the caller's slices into SIMD lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use glam::{Quat, Vec3};

/// How many joints a wide step handles.
pub(crate) const LANES: usize = 8;

/// The x, y, z and w of the eight quaternions from `first`. Missing ones are the identity.
#[inline(always)]
pub(crate) fn load_rotations<S: Simd>(simd: S, rotations: &[Quat], first: usize) -> [f32x8<S>; 4] {
    if let Some(block) = rotations[first..].first_chunk() {
        return transpose(simd, block);
    }
    let mut padded = [Quat::IDENTITY; LANES];
    padded[..rotations.len() - first].copy_from_slice(&rotations[first..]);
    transpose(simd, &padded)
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, block: &[Quat; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(block);
    let (xz_low, yw_low) = f32x8::load_array_ref(simd, a).deinterleave(*b);
    let (xz_high, yw_high) = f32x8::load_array_ref(simd, c).deinterleave(*d);
    let (x, z) = xz_low.deinterleave(xz_high);
    let (y, w) = yw_low.deinterleave(yw_high);
    [x, y, z, w]
}

/// Where the block that covers joint `next` starts. The last block overlaps the one before it,
/// which is cheaper than padding it.
#[inline(always)]
pub(crate) fn block_start(next: usize, joint_count: usize) -> usize {
    next.min(joint_count.saturating_sub(LANES))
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
