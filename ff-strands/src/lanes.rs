//! Lane plumbing: one guide per lane, and runs of eight points.

use core::ops::{Add, Mul, Range, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f32x8};
use glam::{Mat3, Vec3};

use crate::tables::RUN;

/// Guides per block, at every SIMD level.
pub(crate) const LANES: usize = 16;
/// A squared length below which a vector has no direction.
pub(crate) const TINY: f32 = 1e-30;

/// One number for each guide of a block, in memory.
pub(crate) type Row = [f32; LANES];
/// One vector for each guide of a block, in memory.
pub(crate) type Row3 = [Row; 3];
/// One number per lane, in a register.
pub(crate) type Wide<S> = <S as Simd>::f32s;
/// One truth value per lane.
pub(crate) type Mask<S> = <S as Simd>::mask32s;

pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(feature = "alloc")]
pub(crate) fn set_lane<const N: usize>(rows: &mut [Row; N], lane: usize, values: [f32; N]) {
    for (row, value) in rows.iter_mut().zip(values) {
        row[lane] = value;
    }
}

/// Compiles one stage of a kernel as a function of its own. As one huge function, a kernel takes
/// minutes to optimise.
macro_rules! apart {
    ($simd:expr, $stage:expr) => {
        $crate::lanes::call_apart(
            $simd,
            #[inline(always)]
            || $stage,
        )
    };
}

pub(crate) use apart;

#[inline(never)]
pub(crate) fn call_apart<S: Simd, R>(simd: S, stage: impl FnOnce() -> R) -> R {
    simd.vectorize(stage)
}

/// As many of a block's lanes as one register holds.
#[derive(Clone, Copy)]
pub(crate) struct Part<S> {
    pub(crate) simd: S,
    first: usize,
}

impl<S: Simd> Part<S> {
    pub(crate) const LEN: usize = Wide::<S>::LEN;

    /// The part that starts at a multiple of [`LEN`](Self::LEN), counting on through later blocks.
    #[inline(always)]
    pub(crate) fn at(simd: S, first: usize) -> Self {
        Self { simd, first }
    }

    /// The masking lets the compiler drop the bounds checks.
    #[inline(always)]
    pub(crate) fn lanes(self) -> Range<usize> {
        let first = self.first & (LANES - Self::LEN);
        first..first + Self::LEN
    }

    #[inline(always)]
    pub(crate) fn splat(self, value: f32) -> Wide<S> {
        Wide::<S>::splat(self.simd, value)
    }

    #[inline(always)]
    pub(crate) fn splat3(self, Vec3 { x, y, z }: Vec3) -> Wide3<S> {
        Wide3 { x: self.splat(x), y: self.splat(y), z: self.splat(z) }
    }

    #[inline(always)]
    pub(crate) fn load(self, row: &Row) -> Wide<S> {
        Wide::<S>::from_slice(self.simd, &row[self.lanes()])
    }

    #[inline(always)]
    pub(crate) fn load3(self, [x, y, z]: &Row3) -> Wide3<S> {
        Wide3 { x: self.load(x), y: self.load(y), z: self.load(z) }
    }

    #[inline(always)]
    pub(crate) fn store(self, value: Wide<S>, row: &mut Row) {
        value.store_slice(&mut row[self.lanes()]);
    }

    #[inline(always)]
    pub(crate) fn store3(self, value: Wide3<S>, [x, y, z]: &mut Row3) {
        self.store(value.x, x);
        self.store(value.y, y);
        self.store(value.z, z);
    }
}

/// A vector and one more float, whose value means nothing.
#[inline(always)]
pub(crate) fn load_padded<S: Simd>(simd: S, vectors: &[Vec3], index: usize) -> f32x4<S> {
    if index + 1 < vectors.len() {
        f32x4::from_slice(simd, &bytemuck::cast_slice(&vectors[index..index + 2])[..4])
    } else {
        f32x4::load_array(simd, last_padded(vectors))
    }
}

#[cold]
fn last_padded(vectors: &[Vec3]) -> [f32; 4] {
    vectors.last().map_or([0.0; 4], |last| [last.x, last.y, last.z, 0.0])
}

/// One vector per lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide3<S: Simd> {
    pub(crate) x: Wide<S>,
    pub(crate) y: Wide<S>,
    pub(crate) z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    /// Transposes one padded vector per lane.
    #[inline(always)]
    pub(crate) fn from_padded(simd: S, vectors: &[[f32; 4]; LANES]) -> Self {
        let (floats, len) = (vectors.as_flattened(), Part::<S>::LEN);
        let (xz_low, yw_low) = Wide::<S>::from_slice(simd, &floats[..len])
            .deinterleave(Wide::<S>::from_slice(simd, &floats[len..2 * len]));
        let (xz_high, yw_high) = Wide::<S>::from_slice(simd, &floats[2 * len..3 * len])
            .deinterleave(Wide::<S>::from_slice(simd, &floats[3 * len..4 * len]));
        let (x, z) = xz_low.deinterleave(xz_high);
        Self { x, y: yw_low.unzip_low(yw_high), z }
    }

    /// Transposes to one padded vector per lane.
    #[inline(always)]
    pub(crate) fn to_padded(self) -> [[f32; 4]; LANES] {
        let (xz_low, xz_high) = self.x.interleave(self.z);
        let (yy_low, yy_high) = self.y.interleave(self.y);
        let (first, second) = xz_low.interleave(yy_low);
        let (third, fourth) = xz_high.interleave(yy_high);
        let mut vectors = [[0.0; 4]; LANES];
        let (floats, len) = (vectors.as_flattened_mut(), Part::<S>::LEN);
        first.store_slice(&mut floats[..len]);
        second.store_slice(&mut floats[len..2 * len]);
        third.store_slice(&mut floats[2 * len..3 * len]);
        fourth.store_slice(&mut floats[3 * len..4 * len]);
        vectors
    }

    #[inline(always)]
    pub(crate) fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub(crate) fn scale(self, factor: Wide<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(crate) fn length(self) -> Wide<S> {
        self.dot(self).sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub(crate) fn normalize(self) -> Self {
        self.scale(self.dot(self).max(TINY).sqrt().recip())
    }

    /// The part perpendicular to the unit vector `axis`.
    #[inline(always)]
    pub(crate) fn reject_from(self, axis: Self) -> Self {
        self - axis.scale(self.dot(axis))
    }

    #[inline(always)]
    pub(crate) fn clamp_components(self, limit: f32) -> Self {
        Self {
            x: self.x.max(-limit).min(limit),
            y: self.y.max(-limit).min(limit),
            z: self.z.max(-limit).min(limit),
        }
    }

    #[inline(always)]
    pub(crate) fn transform(self, matrix: &Mat3) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = matrix;
        Self {
            x: self.x * x_axis.x + self.y * y_axis.x + self.z * z_axis.x,
            y: self.x * x_axis.y + self.y * y_axis.y + self.z * z_axis.y,
            z: self.x * x_axis.z + self.y * y_axis.z + self.z * z_axis.z,
        }
    }

    #[inline(always)]
    pub(crate) fn select(mask: Mask<S>, if_true: Self, if_false: Self) -> Self {
        Self {
            x: mask.select(if_true.x, if_false.x),
            y: mask.select(if_true.y, if_false.y),
            z: mask.select(if_true.z, if_false.z),
        }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<f32> for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// Eight points of one strand, laid out as in a `&[Vec3]`, so that they need no transposing.
#[derive(Clone, Copy)]
pub(crate) struct Run<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> Run<S> {
    #[inline(always)]
    pub(crate) fn load(simd: S, points: &[Vec3; RUN]) -> Self {
        let [a, b, c]: &[[f32; 8]; 3] = bytemuck::cast_ref(points);
        Self([
            f32x8::load_array_ref(simd, a),
            f32x8::load_array_ref(simd, b),
            f32x8::load_array_ref(simd, c),
        ])
    }

    /// The run that starts at `first`, with zeros for whatever lies past the end.
    #[inline(always)]
    pub(crate) fn load_at(simd: S, points: &[Vec3], first: usize) -> Self {
        match points.get(first..first + RUN).and_then(<[Vec3]>::first_chunk) {
            Some(run) => Self::load(simd, run),
            None => Self::load(simd, &padded_run(&points[first..])),
        }
    }

    /// Writes as much of the run as fits.
    #[inline(always)]
    pub(crate) fn store(self, points: &mut [Vec3]) {
        let [a, b, c] = self.0;
        let run: [Vec3; RUN] = bytemuck::cast([a.to_array(), b.to_array(), c.to_array()]);
        match points.first_chunk_mut() {
            Some(whole) => *whole = run,
            None => store_part(run, points),
        }
    }

    /// Eight copies of one padded vector.
    #[inline(always)]
    pub(crate) fn repeat(vector: f32x4<S>) -> Self {
        let (simd, [x, y, z, _]) = (vector.simd, vector.to_array());
        Self([
            f32x8::load_array(simd, [x, y, z, x, y, z, x, y]),
            f32x8::load_array(simd, [z, x, y, z, x, y, z, x]),
            f32x8::load_array(simd, [y, z, x, y, z, x, y, z]),
        ])
    }
}

#[cold]
fn padded_run(points: &[Vec3]) -> [Vec3; RUN] {
    core::array::from_fn(|index| points.get(index).copied().unwrap_or_default())
}

#[cold]
fn store_part(run: [Vec3; RUN], points: &mut [Vec3]) {
    points.copy_from_slice(&run[..points.len()]);
}

macro_rules! run_operator {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for Run<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ([a, b, c], [d, e, f]) = (self.0, other.0);
                Self([a.$method(d), b.$method(e), c.$method(f)])
            }
        }
    };
}

run_operator!(Add, add);
run_operator!(Sub, sub);
run_operator!(Mul, mul);

impl<S: Simd> Mul<f32> for Run<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self([f32x8::splat(self.0[0].simd, factor); 3])
    }
}
