//! Lane plumbing: runs of eight points.

use core::hint::black_box;
use core::ops::{Add, Mul};

use bytemuck::{cast, cast_ref};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, u8x32, u8x64, u32x4, u32x8, u32x16};
use glam::Vec3;

use crate::tables::{RUN, Wander};

/// Eight points of one strand, laid out as in a `&[Vec3]`, so that they need no transposing.
#[derive(Clone, Copy)]
pub(super) struct Run<S: Simd>(f32x16<S>, f32x8<S>);

impl<S: Simd> Run<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, points: &[Vec3; RUN]) -> Self {
        let (head, tail) = cast_ref::<_, [f32; 3 * RUN]>(points).split_at(16);
        Self(f32x16::from_slice(simd, head), f32x8::from_slice(simd, tail))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 3 * RUN] {
        let mut floats = [0.0; 3 * RUN];
        self.0.store_slice(&mut floats[..16]);
        self.1.store_slice(&mut floats[16..]);
        floats
    }

    /// Writes as much of the run as fits.
    #[inline(always)]
    pub(super) fn store(self, points: &mut [Vec3]) {
        match points.first_chunk_mut::<RUN>() {
            Some(whole) => *whole = cast(self.to_array()),
            None => store_part(cast(self.to_array()), points),
        }
    }

    /// The first point, padded.
    #[inline(always)]
    pub(super) fn first(self) -> f32x4<S> {
        self.0.split().0.split().0
    }

    /// The x, the y and the z of every point.
    #[inline(always)]
    pub(super) fn components(self) -> [f32x8<S>; 3] {
        let (simd, floats) = (self.1.simd, self.to_array());
        [
            f32x8::from_fn(simd, |point| floats[3 * point]),
            f32x8::from_fn(simd, |point| floats[3 * point + 1]),
            f32x8::from_fn(simd, |point| floats[3 * point + 2]),
        ]
    }

    /// Each point's number, three times.
    #[inline(always)]
    pub(super) fn spread(numbers: f32x8<S>) -> Self {
        let (simd, [a, b, c, d, e, f, g, h]) = (numbers.simd, numbers.to_array());
        Self(
            f32x16::load_array(simd, [a, a, a, b, b, b, c, c, c, d, d, d, e, e, e, f]),
            f32x8::load_array(simd, [f, f, g, g, g, h, h, h]),
        )
    }
}

impl<S: Simd> Add for Run<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Mul for Run<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }
}

impl<S: Simd> Mul<f32> for Run<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

/// For each float of a run, which of four it takes: of a padded vector, and of four wanders.
const REPEAT: [u32; 3 * RUN] =
    [0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2];
const TRIPLE: [u32; 3 * RUN] =
    [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3];

/// Spreads single vectors and wanders over a run.
#[derive(Clone, Copy)]
pub(super) struct Spreader<S: Simd> {
    pub(super) simd: S,
    repeat: Shuffle<S>,
    triple: Shuffle<S>,
}

impl<S: Simd> Spreader<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { simd, repeat: Shuffle::new(simd, &REPEAT), triple: Shuffle::new(simd, &TRIPLE) }
    }

    /// Eight copies of one padded vector.
    #[inline(always)]
    pub(super) fn repeat(&self, vector: f32x4<S>) -> Run<S> {
        let twice: u32x8<S> = vector.combine(vector).bitcast();
        let (head, tail) = self.repeat.apply(twice.combine(twice), twice);
        Run(head.bitcast(), tail.bitcast())
    }

    /// The two lengths of each point's wander, three times apiece.
    #[inline(always)]
    pub(super) fn unpack(&self, wanders: &[Wander; RUN]) -> [Run<S>; 2] {
        let (simd, words) = (self.simd, cast_ref::<_, [u32; RUN]>(wanders));
        let (low, high) =
            (u32x4::from_slice(simd, &words[..4]), u32x4::from_slice(simd, &words[4..]));
        let head = low.combine(low).combine(u32x8::load_array_ref(simd, words));
        let (head, tail) = self.triple.apply(head, high.combine(high));
        [
            Run((head << 16).bitcast(), (tail << 16).bitcast()),
            Run((head & Wander::HIGH).bitcast(), (tail & Wander::HIGH).bitcast()),
        ]
    }
}

/// Rearranges a run's words within each four.
///
/// On AMD's CPUs with AVX2 alone, that costs far less than moving words across a register. The
/// compiler would turn the one into the other, so at that level the pattern is hidden from it.
#[derive(Clone, Copy)]
struct Shuffle<S: Simd> {
    pattern: &'static [u32; 3 * RUN],
    bytes: (u8x64<S>, u8x32<S>),
}

impl<S: Simd> Shuffle<S> {
    #[inline(always)]
    fn new(simd: S, pattern: &'static [u32; 3 * RUN]) -> Self {
        let head = u32x16::from_slice(simd, &pattern[..16]) * 0x0404_0404 + 0x0302_0100;
        let tail = u32x8::from_slice(simd, &pattern[16..]) * 0x0404_0404 + 0x0302_0100;
        let bytes = (head.bitcast(), tail.bitcast());
        Self { pattern, bytes: if S::f32s::LEN == 8 { black_box(bytes) } else { bytes } }
    }

    #[inline(always)]
    fn apply(&self, head: u32x16<S>, tail: u32x8<S>) -> (u32x16<S>, u32x8<S>) {
        if S::f32s::LEN >= 8 {
            return (
                head.swizzle_dyn_within_blocks(self.bytes.0),
                tail.swizzle_dyn_within_blocks(self.bytes.1),
            );
        }
        let (simd, head, tail) = (tail.simd, head.to_array(), tail.to_array());
        (
            u32x16::from_fn(simd, |lane| head[lane / 4 * 4 + self.pattern[lane] as usize]),
            u32x8::from_fn(simd, |lane| tail[lane / 4 * 4 + self.pattern[16 + lane] as usize]),
        )
    }
}

/// The first run of `values`, with zeros for whatever lies past the end.
#[inline(always)]
pub(super) fn padded_run<T: Copy + Default>(values: &[T]) -> [T; RUN] {
    match values.first_chunk() {
        Some(run) => *run,
        None => core::array::from_fn(|index| values.get(index).copied().unwrap_or_default()),
    }
}

/// Two vectors, each with one more float whose value means nothing.
#[inline(always)]
pub(super) fn padded_pair<S: Simd>(simd: S, pair: &[Vec3; 2]) -> [f32x4<S>; 2] {
    let floats: &[f32; 6] = cast_ref(pair);
    let last = f32x4::from_slice(simd, &floats[2..]);
    [f32x4::from_slice(simd, &floats[..4]), last.slide::<1>(last)]
}

#[cold]
fn store_part(run: [Vec3; RUN], points: &mut [Vec3]) {
    points.copy_from_slice(&run[..points.len()]);
}
