//! Eight-lane numbers and vectors. Only exactly rounded operations are used, so every SIMD level
//! gives the same bits.

use core::ops::{Add, Mul, Range, Sub};
use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec3;

pub(crate) const LANES: usize = 8;
pub(crate) type Floats<S> = f32x8<S>;
pub(crate) type Quad<S> = f32x4<S>;
pub(crate) type Ints<S> = i32x8<S>;
pub(crate) type Mask<S> = mask32x8<S>;

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// 0, 1, … 7.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> Floats<S> {
    Floats::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> Floats<S> {
    Floats::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(lanes: Floats<S>, values: &mut [f32], at: usize) {
    lanes.store_slice(&mut values[at..at + LANES]);
}

/// Up to eight values, with the last repeated in the spare lanes.
#[inline(always)]
pub(crate) fn load_padded<S: Simd>(simd: S, values: &[f32]) -> Floats<S> {
    match values.first_chunk() {
        Some(&full) => Floats::load_array(simd, full),
        None => Floats::load_array(simd, padded(values)),
    }
}

#[inline(always)]
pub(crate) fn padded<T: Copy>(values: &[T]) -> [T; LANES] {
    let mut full = [values[values.len() - 1]; LANES];
    for (slot, &value) in full.iter_mut().zip(values) {
        *slot = value;
    }
    full
}

/// Reads two neighbouring values at each lane's index.
#[inline(always)]
pub(crate) fn gather_pairs<S: Simd>(values: &[f32], indices: Ints<S>) -> (Floats<S>, Floats<S>) {
    let mut pairs = [[0.0; 2]; LANES];
    for (pair, at) in pairs.iter_mut().zip(indices.to_array()) {
        let at = at as u32 as usize;
        pair.copy_from_slice(&values[at..at + 2]);
    }
    let flat = pairs.as_flattened();
    load(indices.simd, flat, 0).deinterleave(load(indices.simd, flat, LANES))
}

/// Reads four neighbouring values at each lane's index.
#[inline(always)]
pub(crate) fn gather_quads<S: Simd>(values: &[f32], indices: Ints<S>) -> [Floats<S>; 4] {
    let mut quads = [[0.0; 4]; LANES];
    for (quad, at) in quads.iter_mut().zip(indices.to_array()) {
        let at = at as u32 as usize;
        quad.copy_from_slice(&values[at..at + 4]);
    }
    from_quads(indices.simd, &quads)
}

/// The reverse of [`quads`].
#[inline(always)]
fn from_quads<S: Simd>(simd: S, quads: &[[f32; 4]; LANES]) -> [Floats<S>; 4] {
    let mut rows = [splat(simd, 0.0); 4];
    for (row, lanes) in rows.iter_mut().enumerate() {
        *lanes = Quad::load_array(simd, quads[row]).combine(Quad::load_array(simd, quads[row + 4]));
    }
    transpose_halves(rows)
}

/// Each lane's values of four vectors, side by side.
#[inline(always)]
pub(crate) fn quads<S: Simd>(columns: [Floats<S>; 4]) -> [[f32; 4]; LANES] {
    let mut quads = [[0.0; 4]; LANES];
    for (row, lanes) in transpose_halves(columns).into_iter().enumerate() {
        let (low, high) = lanes.split();
        (quads[row], quads[row + 4]) = (low.to_array(), high.to_array());
    }
    quads
}

/// Transposes the four by four block in each half.
#[inline(always)]
fn transpose_halves<S: Simd>(rows: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let [a, b, c, d] = rows;
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_halves(a, c), zip_halves(b, d));
    let ((first, second), (third, fourth)) =
        (zip_halves(ac_low, bd_low), zip_halves(ac_high, bd_high));
    [first, second, third, fourth]
}

#[inline(always)]
fn zip_halves<S: Simd>(a: Floats<S>, b: Floats<S>) -> (Floats<S>, Floats<S>) {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    (
        a_low.zip_low(b_low).combine(a_high.zip_low(b_high)),
        a_low.zip_high(b_low).combine(a_high.zip_high(b_high)),
    )
}

/// Runs `kernel` as a function of its own at the same SIMD level. Large kernels that are used in
/// several places compile much faster this way than inlined.
#[inline(never)]
pub(crate) fn apart<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Cuts a strand's points into runs of two to eight that share their ends.
#[inline(always)]
pub(crate) fn runs(points: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = points.start;
    core::iter::from_fn(move || {
        let run = start..points.end.min(start + LANES);
        start += LANES - 1;
        (run.start + 1 < run.end).then_some(run)
    })
}

/// Maths on [`Floats`].
pub(crate) trait Maths<S: Simd>: Sized {
    /// Clamps to a range. NaN becomes `low`.
    fn within(self, low: f32, high: f32) -> Self;
    fn saturate(self) -> Self;
    fn mix(self, other: Self, weight: Self) -> Self;
    /// Each lane takes the value of the lane after it, wrapping round.
    fn next_lane(self) -> Self;
    /// Rounds towards zero. The value must be in range.
    fn whole(self) -> Ints<S>;
    /// 2 to this power, which is clamped to ±90; within 4 parts in a million.
    fn power_of_two(self) -> Self;
    /// e to the minus this.
    fn decay(self) -> Self;
}

impl<S: Simd> Maths<S> for Floats<S> {
    #[inline(always)]
    fn within(self, low: f32, high: f32) -> Self {
        self.simd_gt(low).select(self, splat(self.simd, low)).min(high)
    }

    #[inline(always)]
    fn saturate(self) -> Self {
        self.within(0.0, 1.0)
    }

    #[inline(always)]
    fn mix(self, other: Self, weight: Self) -> Self {
        self + (other - self) * weight
    }

    #[inline(always)]
    fn next_lane(self) -> Self {
        self.slide::<1>(self)
    }

    #[inline(always)]
    fn whole(self) -> Ints<S> {
        Ints::truncate_from(self)
    }

    #[inline(always)]
    fn power_of_two(self) -> Self {
        let power = self.within(-90.0, 90.0);
        let biased = (power + 127.5).whole();
        let x = (power - (Self::float_from(biased) - 127.0)) * core::f32::consts::LN_2;
        let series = ((((x * (1.0 / 120.0) + 1.0 / 24.0) * x + 1.0 / 6.0) * x + 0.5) * x + 1.0) * x;
        (series + 1.0) * (biased << 23).bitcast::<Self>()
    }

    #[inline(always)]
    fn decay(self) -> Self {
        // The limit keeps later products clear of subnormal numbers, which are slow.
        (self.min(20.0) * -core::f32::consts::LOG2_E).power_of_two()
    }
}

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
        let mut planes = [[0.0; LANES]; 3];
        for (lane, value) in values.iter().enumerate() {
            [planes[0][lane], planes[1][lane], planes[2][lane]] = value.to_array();
        }
        Self {
            x: Floats::load_array(simd, planes[0]),
            y: Floats::load_array(simd, planes[1]),
            z: Floats::load_array(simd, planes[2]),
        }
    }

    /// Up to eight values, with the last repeated in the spare lanes.
    #[inline(always)]
    pub(crate) fn load_padded(simd: S, values: &[Vec3]) -> Self {
        match values.first_chunk() {
            Some(full) => Self::load(simd, full),
            None => Self::load(simd, &padded(values)),
        }
    }

    #[inline(always)]
    pub(crate) fn load_planes(simd: S, [x, y, z]: &[&mut [f32]; 3], at: usize) -> Self {
        Self { x: load(simd, x, at), y: load(simd, y, at), z: load(simd, z, at) }
    }

    /// The first three numbers of each four.
    #[inline(always)]
    pub(crate) fn from_quads(simd: S, quads: &[[f32; 4]; LANES]) -> Self {
        let [x, y, z, _] = from_quads(simd, quads);
        Self { x, y, z }
    }

    /// Each lane's vector, padded to four numbers.
    #[inline(always)]
    pub(crate) fn to_quads(self) -> [[f32; 4]; LANES] {
        quads([self.x, self.y, self.z, self.z])
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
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
