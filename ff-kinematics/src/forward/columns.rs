//! Lane plumbing for forward kinematics.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};

use crate::lanes::LANES;

/// The x, y, z and w of eight quaternions.
#[inline(always)]
pub(super) fn load_rotations<S: Simd>(simd: S, rotations: &[Quat; LANES]) -> [f32x8<S>; 4] {
    let [low, high]: &[[f32; 16]; 2] = bytemuck::cast_ref(rotations);
    let [x, y, z, w] = f32x4::load_four_interleaved(simd, low);
    let high = f32x4::load_four_interleaved(simd, high);
    [x.combine(high[0]), y.combine(high[1]), z.combine(high[2]), w.combine(high[3])]
}

/// The x, y and z of eight vectors.
#[inline(always)]
pub(super) fn load_vectors<S: Simd>(simd: S, vectors: &[Vec3; LANES]) -> [f32x8<S>; 3] {
    let [low, high] = bytemuck::cast_ref::<_, [_; 2]>(vectors);
    [
        every_third(simd, low, 0).combine(every_third(simd, high, 0)),
        every_third(simd, low, 1).combine(every_third(simd, high, 1)),
        every_third(simd, low, 2).combine(every_third(simd, high, 2)),
    ]
}

#[inline(always)]
fn every_third<S: Simd>(simd: S, values: &[f32; 12], from: usize) -> f32x4<S> {
    let low = f32x4::from_slice(simd, &values[from..from + 4]);
    let high = f32x4::from_slice(simd, &values[from + 6..from + 10]);
    f32x4::load_array(simd, [low[0], low[3], high[0], high[3]])
}

/// The reverse of [`load_vectors`], for one vector.
#[inline(always)]
pub(super) fn in_lane<S: Simd>([x, y, z]: &[f32x8<S>; 3], lane: usize) -> [f32; 3] {
    [x[lane], y[lane], z[lane]]
}

/// A transform's axes and origin.
pub(super) type Columns<S> = ([f32x4<S>; 3], f32x4<S>);

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, transform: &Affine3A) -> Columns<S> {
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
    let axes = [load_column(simd, x_axis), load_column(simd, y_axis), load_column(simd, z_axis)];
    (axes, load_column(simd, transform.translation))
}

#[inline(always)]
pub(super) fn transform<S: Simd>(([x, y, z], origin): Columns<S>) -> Affine3A {
    Affine3A::from_cols(column(x), column(y), column(z), column(origin))
}

#[inline(always)]
fn load_column<S: Simd>(simd: S, column: Vec3A) -> f32x4<S> {
    f32x4::load_array(simd, column.extend(0.0).to_array())
}

#[inline(always)]
fn column<S: Simd>(values: f32x4<S>) -> Vec3A {
    Vec3A::from_vec4(Vec4::from_array(values.to_array()))
}
