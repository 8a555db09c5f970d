//! Eight three-dimensional vectors.

use super::{Floats, LANES, Mask, Maths, each_lane, from_quads, load, padded, splat};
use core::ops::{Add, Mul, Sub};
use fearless_simd::prelude::*;
use glam::Vec3;

/// Eight points, directions or colours.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    /// One vector times eight factors.
    #[inline(always)]
    pub(crate) fn scale(value: Vec3, factors: Floats<S>) -> Self {
        Self { x: factors * value.x, y: factors * value.y, z: factors * value.z }
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, values: &[Vec3; LANES]) -> Self {
        // Each point is read with the number that follows it; the last has none.
        let (flat, last): (&[f32; 3 * LANES], _) = (bytemuck::cast_ref(values), values[LANES - 1]);
        let last = [last.x, last.y, last.z, last.z];
        let quads = each_lane!(lane => flat[3 * lane..].first_chunk().unwrap_or(&last));
        let [x, y, z, _] = from_quads(simd, quads);
        Self { x, y, z }
    }

    /// Up to eight values, with the last repeated in the spare lanes.
    #[inline(always)]
    pub(crate) fn load_padded(simd: S, values: &[Vec3]) -> Self {
        let spare;
        let full = match values.first_chunk() {
            Some(full) => full,
            None => {
                spare = padded(values);
                &spare
            }
        };
        Self::load(simd, full)
    }

    /// The corners of up to eight triangles, with the last repeated in the spare lanes.
    #[inline(always)]
    pub(crate) fn load_corners(
        simd: S,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        corners: &mut [Self; 3],
    ) {
        let spare;
        let triangles = match triangles.first_chunk::<LANES>() {
            Some(full) => full,
            None => {
                spare = padded(triangles);
                &spare
            }
        };
        for (corner, lanes) in corners.iter_mut().enumerate() {
            let quads: [[f32; 4]; LANES] = each_lane!(lane => {
                let Vec3 { x, y, z } = positions[triangles[lane][corner] as usize];
                [x, y, z, 0.0]
            });
            *lanes = Self::from_quads(simd, &quads).0;
        }
    }

    #[inline(always)]
    pub(crate) fn load_planes(simd: S, [x, y, z]: &[&mut [f32]; 3], at: usize) -> Self {
        Self { x: load(simd, x, at), y: load(simd, y, at), z: load(simd, z, at) }
    }

    /// The first three numbers of each four, and the fourth.
    #[inline(always)]
    pub(crate) fn from_quads(simd: S, quads: &[[f32; 4]; LANES]) -> (Self, Floats<S>) {
        let [x, y, z, w] = from_quads(simd, each_lane!(lane => &quads[lane]));
        (Self { x, y, z }, w)
    }

    #[inline(always)]
    pub(crate) fn previous_lane(self) -> Self {
        Self { x: self.x.previous_lane(), y: self.y.previous_lane(), z: self.z.previous_lane() }
    }

    #[inline(always)]
    pub(crate) fn next_lane(self) -> Self {
        Self { x: self.x.next_lane(), y: self.y.next_lane(), z: self.z.next_lane() }
    }

    #[inline(always)]
    pub(crate) fn select(mask: Mask<S>, set: Self, clear: Self) -> Self {
        Self {
            x: mask.select(set.x, clear.x),
            y: mask.select(set.y, clear.y),
            z: mask.select(set.z, clear.z),
        }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - other.y * self.z,
            y: self.z * other.x - other.z * self.x,
            z: self.x * other.y - other.x * self.y,
        }
    }

    /// The dot product with one vector.
    #[inline(always)]
    pub(crate) fn along(self, axis: Vec3) -> Floats<S> {
        self.x * axis.x + self.y * axis.y + self.z * axis.z
    }

    /// Zero stays zero.
    #[inline(always)]
    pub(crate) fn normalise(self) -> Self {
        self * (1.0 / self.dot(self).max(1e-30).sqrt())
    }

    /// The square root of each component, or zero where that is negative.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self { x: self.x.max(0.0).sqrt(), y: self.y.max(0.0).sqrt(), z: self.z.max(0.0).sqrt() }
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub(crate) fn least(self) -> Vec3 {
        Vec3::new(self.x.reduce_min(), self.y.reduce_min(), self.z.reduce_min())
    }

    #[inline(always)]
    pub(crate) fn greatest(self) -> Vec3 {
        Vec3::new(self.x.reduce_max(), self.y.reduce_max(), self.z.reduce_max())
    }
}

/// Implements an operator for each component, against vectors, one vector and eight numbers.
macro_rules! componentwise {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }

        impl<S: Simd> $trait<Vec3> for Vectors<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Vec3) -> Self {
                self.$method(Self::splat(self.x.simd, other))
            }
        }

        impl<S: Simd> $trait<Floats<S>> for Vectors<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Floats<S>) -> Self {
                self.$method(Self { x: other, y: other, z: other })
            }
        }
    )*};
}
componentwise!(Add add, Sub sub, Mul mul);
