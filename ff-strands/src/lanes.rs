//! Lane plumbing: one guide per lane.

use core::ops::{Add, Mul, Range, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f32x8};
use glam::{Mat3, Vec3};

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

/// `max` and `min`, as x86 has them. WebAssembly's own take care over NaN, in eight instructions for one.
pub(crate) trait Bound<S: Simd>: SimdFloat<S, Element = f32> {
    #[inline(always)]
    fn at_least(self, least: impl SimdInto<Self, S>) -> Self {
        let least = least.simd_into(self.token());
        if cfg!(target_arch = "wasm32") {
            least.simd_lt(self).select(self, least)
        } else {
            self.max(least)
        }
    }

    #[inline(always)]
    fn at_most(self, most: impl SimdInto<Self, S>) -> Self {
        let most = most.simd_into(self.token());
        if cfg!(target_arch = "wasm32") {
            self.simd_lt(most).select(self, most)
        } else {
            self.min(most)
        }
    }
}

impl<S: Simd, T: SimdFloat<S, Element = f32>> Bound<S> for T {}

pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

#[inline(always)]
pub(crate) fn lane_of([x, y, z]: &Row3, lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

#[cfg(feature = "alloc")]
pub(crate) fn set_lane<T, const N: usize>(rows: &mut [[T; LANES]; N], lane: usize, values: [T; N]) {
    for (row, value) in rows.iter_mut().zip(values) {
        row[lane] = value;
    }
}

/// Starts to fetch a value into the cache, on CPUs that can be asked to.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    safe_arch::prefetch_t0(value);
    let _ = value;
}

/// As [`prefetch`], but only into the second level, which leaves the first to what is read.
#[inline(always)]
pub(crate) fn prefetch_output<T>(value: &T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    safe_arch::prefetch_t1(value);
    let _ = value;
}

/// As [`prefetch_output`], for every cache line of a slice.
#[inline(always)]
pub(crate) fn prefetch_all<T: bytemuck::Pod>(values: &[T]) {
    bytemuck::cast_slice::<T, u8>(values).chunks(64).for_each(|line| prefetch_output(&line[0]));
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

    /// The parts of one block.
    #[inline(always)]
    pub(crate) fn all(simd: S) -> impl ExactSizeIterator<Item = Self> + Send {
        (0..LANES / Self::LEN).map(move |index| Self::at(simd, index * Self::LEN))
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
fn padded<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> f32x4<S> {
    f32x4::load_array(simd, [x, y, z, 0.0])
}

/// Interleaves the low halves of two vectors, and apart from them the high halves.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    // The compiler cancels the moves between halves against those inside `interleave`.
    let (low, high) = a.interleave(b);
    let ((p, q), (r, s)) = (low.split(), high.split());
    (p.combine(r), q.combine(s))
}

/// Transposes two 4×4 matrices at once: one in the low halves and one in the high halves.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ((p, q), (r, s)) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((a, b), (c, d)) = (interleave_halves(p, r), interleave_halves(q, s));
    [a, b, c, d]
}

/// The vector at `index`, padded. All but the last take one load.
#[inline(always)]
pub(crate) fn padded_at<S: Simd>(simd: S, vectors: &[Vec3], index: u32) -> f32x4<S> {
    let (floats, start): (&[f32], _) = (bytemuck::cast_slice(vectors), 3 * index as usize);
    match floats.get(start..start + 4) {
        Some(four) => f32x4::from_slice(simd, four),
        None => {
            rarely();
            padded(simd, vectors[index as usize])
        }
    }
}

/// Tells the compiler that a branch is seldom taken.
#[cold]
fn rarely() {}

/// Fills each lane of `rows` with the vector at that lane's index.
#[inline(always)]
pub(crate) fn gather<S: Simd>(simd: S, vectors: &[Vec3], indices: &[u32; LANES], rows: &mut Row3) {
    for first in (0..LANES / 8).map(|half| 8 * half) {
        let mut pairs = [f32x8::splat(simd, 0.0); 4];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            *pair = padded_at(simd, vectors, indices[first + lane]).combine(padded_at(
                simd,
                vectors,
                indices[first + lane + 4],
            ));
        }
        for (row, values) in rows.iter_mut().zip(transpose_halves(pairs)) {
            values.store_slice(&mut row[first..first + 8]);
        }
    }
}

/// Writes all of the first lane's vectors, then the second's, for as many lanes as `out` holds.
/// There are at least two vectors per lane.
#[inline(always)]
pub(crate) fn write_by_lane<S: Simd>(simd: S, vectors: &[Row3], out: &mut [Vec3]) {
    let (rows, out): (&[Row], &mut [f32]) = (vectors.as_flattened(), bytemuck::cast_slice_mut(out));
    if out.len() != rows.len() * LANES {
        return write_some_lanes(rows, out);
    }
    for first in (0..LANES / 8).map(|half| 8 * half) {
        let out = &mut out[first * rows.len()..][..8 * rows.len()];
        for group in 0..rows.len().div_ceil(4) {
            // The last group overlaps the one before, if the rows do not come in fours.
            let start = (4 * group).min(rows.len() - 4);
            let mut columns = [f32x8::splat(simd, 0.0); 4];
            for (column, row) in columns.iter_mut().zip(&rows[start..start + 4]) {
                *column = f32x8::from_slice(simd, &row[first..first + 8]);
            }
            for (lane, pair) in transpose_halves(columns).into_iter().enumerate() {
                let (low, high) = pair.split();
                low.store_slice(&mut out[lane * rows.len() + start..][..4]);
                high.store_slice(&mut out[(lane + 4) * rows.len() + start..][..4]);
            }
        }
    }
}

#[cold]
fn write_some_lanes(rows: &[Row], out: &mut [f32]) {
    for (lane, out) in out.chunks_exact_mut(rows.len()).enumerate() {
        out.iter_mut().zip(rows).for_each(|(out, row)| *out = row[lane]);
    }
}

/// One vector per lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide3<S: Simd> {
    pub(crate) x: Wide<S>,
    pub(crate) y: Wide<S>,
    pub(crate) z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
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
        self.scale(self.dot(self).at_least(TINY).sqrt().recip())
    }

    /// The part perpendicular to the unit vector `axis`.
    #[inline(always)]
    pub(crate) fn reject_from(self, axis: Self) -> Self {
        self - axis.scale(self.dot(axis))
    }

    #[inline(always)]
    pub(crate) fn clamp_components(self, limit: f32) -> Self {
        Self {
            x: self.x.at_least(-limit).at_most(limit),
            y: self.y.at_least(-limit).at_most(limit),
            z: self.z.at_least(-limit).at_most(limit),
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
