//! Interpolation between keys.

use core::ops::{Add, Mul};

use glam::{Quat, Vec3};

use crate::arc::Fraction;
use crate::{Error, check};

/// How a track gets from one key to the next. The three are those of glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Moves at an even speed; rotations take the shorter arc.
    Linear,
    /// A Hermite spline. Each key has three values: the tangent in, the value, and the tangent
    /// out, with tangents per second.
    Cubic,
}

/// What a curve can interpolate.
pub(super) trait Value: Copy + Add<Output = Self> + Mul<f32, Output = Self> {
    fn is_valid_key(self) -> bool;
    fn is_valid_tangent(self) -> bool;
    fn linear(self, to: Self, t: f32) -> Self;
    /// Makes a key or a point on a spline fit for a pose, if it can be.
    fn normalised(self) -> Option<Self>;

    /// A checked key, as a pose takes it.
    fn held(self) -> Self {
        self.normalised().unwrap_or(self)
    }
}

impl Value for Vec3 {
    fn is_valid_key(self) -> bool {
        check::in_range(self)
    }

    fn is_valid_tangent(self) -> bool {
        check::in_range(self)
    }

    fn linear(self, to: Self, t: f32) -> Self {
        self + (to - self) * t
    }

    fn normalised(self) -> Option<Self> {
        Some(self)
    }
}

impl Value for f32 {
    fn is_valid_key(self) -> bool {
        self.abs() <= 1e6
    }

    fn is_valid_tangent(self) -> bool {
        self.abs() <= check::MAX_MAGNITUDE
    }

    fn linear(self, to: Self, t: f32) -> Self {
        self + (to - self) * t
    }

    fn normalised(self) -> Option<Self> {
        Some(self.clamp(-1e6, 1e6))
    }
}

impl Value for Quat {
    fn is_valid_key(self) -> bool {
        check::normalisable(self)
    }

    fn is_valid_tangent(self) -> bool {
        self.length() <= check::MAX_MAGNITUDE
    }

    fn linear(self, to: Self, t: f32) -> Self {
        Fraction::new(t).of(self, to)
    }

    fn normalised(self) -> Option<Self> {
        check::normalisable(self).then(|| self.normalize())
    }
}

/// Where a time lies among some keys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// The last key at or before it, or else the first.
    pub(crate) key: usize,
    /// How far it is toward the next, unless it is before the first or after the last.
    pub(crate) fraction: Option<f32>,
}

impl Span {
    /// `times` are in order, and not empty.
    #[inline]
    pub(crate) fn find(times: &[f32], seconds: f32) -> Self {
        // Most keys are evenly spaced, and then the first guess is right.
        let (first, last) = (times[0], times.len() - 1);
        let guess = ((seconds - first) / (times[last] - first) * last as f32) as u32 as usize;
        let next = match times.get(guess..) {
            Some(&[before, after, ..]) if before <= seconds && seconds < after => guess + 1,
            _ => times.partition_point(|&time| time <= seconds),
        };
        let key = next.saturating_sub(1);
        let fraction =
            (next > 0 && next <= last).then(|| (seconds - times[key]) / (times[next] - times[key]));
        Self { key, fraction }
    }
}

/// The keys of one track.
#[derive(Clone, Copy, Debug)]
pub(super) struct Curve<'a, T> {
    pub(super) interpolation: Interpolation,
    pub(super) times: &'a [f32],
    pub(super) values: &'a [T],
}

impl<T: Value> Curve<'_, T> {
    pub(super) fn check(&self, joint: usize) -> Result<(), Error> {
        let per_key = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let (times, values) = (self.times.len(), self.values.len());
        if times == 0 || values != times * per_key {
            return Err(Error::WrongValueCount { joint, times, values });
        }
        let mut previous = -1e9;
        for (key, (&time, values)) in self.times.iter().zip(self.values.chunks(per_key)).enumerate()
        {
            if !(previous..=1e9).contains(&time) {
                return Err(Error::InvalidKeyTime { joint, key });
            }
            if !(self.key(key).is_valid_key() && values.iter().all(|v| v.is_valid_tangent())) {
                return Err(Error::InvalidKeyValue { joint, key });
            }
            previous = time;
        }
        Ok(())
    }

    pub(super) fn key(&self, key: usize) -> T {
        self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }]
    }

    /// The value of a checked curve. It holds its first key before it, and its last after it.
    pub(super) fn sample(&self, seconds: f32) -> T {
        self.sample_in(Span::find(self.times, seconds))
    }

    /// The same, at a time that has been looked up in its times.
    #[inline]
    pub(super) fn sample_in(&self, Span { key, fraction }: Span) -> T {
        let (from, next) = (self.key(key), key + 1);
        let held = || from.held();
        let Some(t) = fraction else { return held() };
        match self.interpolation {
            Interpolation::Step => held(),
            Interpolation::Linear => from.linear(self.key(next), t),
            Interpolation::Cubic => {
                let span = self.times[next] - self.times[key];
                let (leaving, arriving) = (self.values[3 * key + 2], self.values[3 * next]);
                let (left, eased) = (1.0 - t, t * t * (3.0 - 2.0 * t));
                let point = from * (1.0 - eased)
                    + self.key(next) * eased
                    + leaving * (span * t * left * left)
                    + arriving * (-span * t * t * left);
                // A spline from q to −q passes through zero.
                point.normalised().unwrap_or_else(held)
            }
        }
    }
}
