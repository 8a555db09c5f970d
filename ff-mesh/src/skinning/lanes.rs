//! Eight vectors side by side, one per SIMD lane.

use core::ops::{Add, Mul};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::Vec3;

/// Vertices per block, at every SIMD level.
pub(super) const LANES: usize = 8;

/// One number for each vertex of a block.
pub(super) type Row = [f32; LANES];

/// The lane of a block's `vertex`: the one that its x occupies in an array of `Vec3`, which makes
/// [`Vectors::store`] two rotations and a few blends.
pub(super) const fn lane_of(vertex: usize) -> usize {
    3 * vertex % LANES
}

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub(super) x: f32x8<S>,
    pub(super) y: f32x8<S>,
    pub(super) z: f32x8<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
    }

    #[inline(always)]
    pub(super) fn load(simd: S, [x, y, z]: &[Row; 3]) -> Self {
        Self { x: load(simd, x), y: load(simd, y), z: load(simd, z) }
    }

    #[inline(always)]
    pub(super) fn store(self, simd: S, out: &mut [Vec3; LANES]) {
        let (x, y) = (self.x, self.y.rotate_elements_right::<1>());
        let z = self.z.rotate_elements_right::<2>();
        let first = mask32x8::from_bitmask(simd, 0b0100_1001);
        let second = mask32x8::from_bitmask(simd, 0b1001_0010);
        let rows: &mut [Row; 3] = bytemuck::cast_mut(out);
        first.select(x, second.select(y, z)).store_array(&mut rows[0]);
        first.select(z, second.select(x, y)).store_array(&mut rows[1]);
        first.select(y, second.select(z, x)).store_array(&mut rows[2]);
    }

    /// Unit vectors, or `fallback` in the lanes that are too short to have a direction.
    #[inline(always)]
    pub(super) fn normalize_or(self, simd: S, fallback: Self) -> Self {
        let length_squared = self.x * self.x + self.y * self.y + self.z * self.z;
        let unit = self * (f32x8::splat(simd, 1.0) / length_squared.sqrt());
        let usable = length_squared.simd_ge(f32::MIN_POSITIVE);
        if usable.all_true() {
            return unit;
        }
        Self {
            x: usable.select(unit.x, fallback.x),
            y: usable.select(unit.y, fallback.y),
            z: usable.select(unit.z, fallback.z),
        }
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, row: &Row) -> f32x8<S> {
    f32x8::load_array_ref(simd, row)
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// A 3×3 matrix per lane, by columns.
#[derive(Clone, Copy)]
pub(super) struct Matrices<S: Simd>([Vectors<S>; 3]);

impl<S: Simd> Matrices<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, [x, y, z]: &[Vec3; 3]) -> Self {
        Self([Vectors::splat(simd, *x), Vectors::splat(simd, *y), Vectors::splat(simd, *z)])
    }

    #[inline(always)]
    pub(super) fn transform(self, vectors: Vectors<S>) -> Vectors<S> {
        self.0[0] * vectors.x + self.0[1] * vectors.y + self.0[2] * vectors.z
    }
}

impl<S: Simd> Add for Matrices<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Mul<f32x8<S>> for Matrices<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
