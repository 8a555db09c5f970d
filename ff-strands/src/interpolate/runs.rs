//! Lane plumbing: runs of eight points.

use core::hint::black_box;
use core::ops::{Add, Mul};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u8x32, u32x4, u32x8};
use glam::Vec3;

use crate::tables::{RUN, Wander};

/// Eight points of one strand, laid out as in a `&[Vec3]`, so that they need no transposing.
#[derive(Clone, Copy)]
pub(super) struct Run<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> Run<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, points: &[Vec3; RUN]) -> Self {
        let [a, b, c]: &[[f32; 8]; 3] = bytemuck::cast_ref(points);
        Self([
            f32x8::load_array_ref(simd, a),
            f32x8::load_array_ref(simd, b),
            f32x8::load_array_ref(simd, c),
        ])
    }

    /// Writes as much of the run as fits.
    #[inline(always)]
    pub(super) fn store(self, points: &mut [Vec3]) {
        let [a, b, c] = self.0;
        let run: [Vec3; RUN] = bytemuck::cast([a.to_array(), b.to_array(), c.to_array()]);
        match points.first_chunk_mut() {
            Some(whole) => *whole = run,
            None => store_part(run, points),
        }
    }

    /// The first point, padded.
    #[inline(always)]
    pub(super) fn first(self) -> f32x4<S> {
        self.0[0].split().0
    }

    /// The x, the y and the z of every point.
    #[inline(always)]
    pub(super) fn components(self) -> [f32x8<S>; 3] {
        let [a, b, c] = self.0;
        let floats: [f32; 3 * RUN] = bytemuck::cast([a.to_array(), b.to_array(), c.to_array()]);
        [
            f32x8::from_fn(self.simd(), |point| floats[3 * point]),
            f32x8::from_fn(self.simd(), |point| floats[3 * point + 1]),
            f32x8::from_fn(self.simd(), |point| floats[3 * point + 2]),
        ]
    }

    /// Each point's number, three times.
    #[inline(always)]
    pub(super) fn spread(numbers: f32x8<S>) -> Self {
        let (simd, [a, b, c, d, e, f, g, h]) = (numbers.simd, numbers.to_array());
        Self([
            f32x8::load_array(simd, [a, a, a, b, b, b, c, c]),
            f32x8::load_array(simd, [c, d, d, d, e, e, e, f]),
            f32x8::load_array(simd, [f, f, g, g, g, h, h, h]),
        ])
    }

    #[inline(always)]
    pub(super) fn simd(self) -> S {
        self.0[0].simd
    }
}

/// Spreads single vectors and wanders over a run.
///
/// Shuffles within the halves of a wide register cost far less on AMD than those across them. The
/// compiler would turn the one into the other, so their patterns are hidden from it.
#[derive(Clone, Copy)]
pub(super) struct Spreader<S: Simd> {
    simd: S,
    patterns: [[u8x32<S>; 3]; 2],
}

impl<S: Simd> Spreader<S> {
    const IS_WIDE: bool = S::f32s::LEN >= 8;
    /// For each register of a run, the float of its half that each lane takes: of a vector, then of
    /// four wanders.
    const PATTERNS: [[[u32; 8]; 3]; 2] = [
        [[0, 1, 2, 0, 1, 2, 0, 1], [2, 0, 1, 2, 0, 1, 2, 0], [1, 2, 0, 1, 2, 0, 1, 2]],
        [[0, 0, 0, 1, 1, 1, 2, 2], [2, 3, 3, 3, 0, 0, 0, 1], [1, 1, 2, 2, 2, 3, 3, 3]],
    ];

    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let mut patterns = [[u8x32::splat(simd, 0); 3]; 2];
        if Self::IS_WIDE {
            for (bytes, words) in
                patterns.as_flattened_mut().iter_mut().zip(Self::PATTERNS.as_flattened())
            {
                *bytes = (u32x8::load_array_ref(simd, words) * 0x0404_0404 + 0x0302_0100).bitcast();
            }
            patterns = black_box(patterns);
        }
        Self { simd, patterns }
    }

    #[inline(always)]
    fn shuffle(&self, kind: usize, register: usize, words: u32x8<S>) -> u32x8<S> {
        if Self::IS_WIDE {
            return words.swizzle_dyn_within_blocks(self.patterns[kind][register]);
        }
        let (words, pattern) = (words.to_array(), Self::PATTERNS[kind][register]);
        u32x8::from_fn(self.simd, |lane| words[lane / 4 * 4 + pattern[lane] as usize])
    }

    /// Eight copies of one padded vector.
    #[inline(always)]
    pub(super) fn repeat(&self, vector: f32x4<S>) -> Run<S> {
        let twice = vector.combine(vector).bitcast();
        Run([
            self.shuffle(0, 0, twice).bitcast(),
            self.shuffle(0, 1, twice).bitcast(),
            self.shuffle(0, 2, twice).bitcast(),
        ])
    }

    /// The two lengths of each point's wander, three times apiece.
    #[inline(always)]
    pub(super) fn unpack(&self, wanders: &[Wander; RUN]) -> [Run<S>; 2] {
        let words: &[u32; RUN] = bytemuck::cast_ref(wanders);
        let low = u32x4::from_slice(self.simd, &words[..4]);
        let high = u32x4::from_slice(self.simd, &words[4..]);
        let a = self.shuffle(1, 0, low.combine(low));
        let b = self.shuffle(1, 1, u32x8::load_array_ref(self.simd, words));
        let c = self.shuffle(1, 2, high.combine(high));
        let second = Wander::HIGH;
        [
            Run([(a << 16).bitcast(), (b << 16).bitcast(), (c << 16).bitcast()]),
            Run([(a & second).bitcast(), (b & second).bitcast(), (c & second).bitcast()]),
        ]
    }
}

/// The first run of `points`, with zeros for whatever lies past the end.
#[inline(always)]
pub(super) fn padded_run<T: Copy + Default>(points: &[T]) -> [T; RUN] {
    match points.first_chunk() {
        Some(run) => *run,
        None => core::array::from_fn(|index| points.get(index).copied().unwrap_or_default()),
    }
}

/// Two vectors, each with one more float whose value means nothing.
#[inline(always)]
pub(super) fn padded_pair<S: Simd>(simd: S, pair: &[Vec3; 2]) -> [f32x4<S>; 2] {
    let floats: &[f32; 6] = bytemuck::cast_ref(pair);
    let last = f32x4::from_slice(simd, &floats[2..]);
    [f32x4::from_slice(simd, &floats[..4]), last.slide::<1>(last)]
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
run_operator!(Mul, mul);

impl<S: Simd> Mul<f32> for Run<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self([f32x8::splat(self.simd(), factor); 3])
    }
}
