//! The animated weight of one morph target.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::curve::{Curve, Interpolation};
use crate::Error;

/// The keys of one morph target's weight, in the caller's own slices, laid out as for a
/// [`TrackView`](super::TrackView). The clip checks them.
#[derive(Clone, Copy, Debug)]
pub struct WeightTrackView<'a> {
    morph: usize,
    curve: Curve<'a, f32>,
}

impl<'a> WeightTrackView<'a> {
    /// Keys that replace the weight with this index.
    pub const fn new(
        morph: usize,
        interpolation: Interpolation,
        times: &'a [f32],
        weights: &'a [f32],
    ) -> Self {
        Self { morph, curve: Curve { interpolation, times, values: weights } }
    }

    /// The index of the weight that the track animates.
    pub fn morph(&self) -> usize {
        self.morph
    }

    /// How the weights between keys are found.
    pub fn interpolation(&self) -> Interpolation {
        self.curve.interpolation
    }

    /// The time of each key, in seconds.
    pub fn times(&self) -> &'a [f32] {
        self.curve.times
    }

    /// The keys' values.
    pub fn weights(&self) -> &'a [f32] {
        self.curve.values
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.curve.check(0).map_err(|_| Error::InvalidWeightTrack { morph: self.morph })
    }

    pub(crate) fn sample(&self, seconds: f32) -> f32 {
        self.curve.sample(seconds)
    }
}

/// A [`WeightTrackView`] that owns its keys.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct WeightTrack {
    morph: usize,
    interpolation: Interpolation,
    pub(super) times: Vec<f32>,
    weights: Vec<f32>,
}

#[cfg(feature = "alloc")]
impl WeightTrack {
    /// Keys that replace the weight with this index. If they never change, it keeps one.
    pub fn new(
        morph: usize,
        interpolation: Interpolation,
        times: impl Into<Vec<f32>>,
        weights: impl Into<Vec<f32>>,
    ) -> Self {
        let (mut times, mut weights) = (times.into(), weights.into());
        let is_plain = interpolation != Interpolation::Cubic && times.len() == weights.len();
        if is_plain && weights.iter().all(|weight| *weight == weights[0]) {
            for keys in [&mut times, &mut weights] {
                keys.truncate(1);
                keys.shrink_to_fit();
            }
        }
        Self { morph, interpolation, times, weights }
    }

    /// Borrows the track.
    pub fn view(&self) -> WeightTrackView<'_> {
        WeightTrackView::new(self.morph, self.interpolation, &self.times, &self.weights)
    }

    pub(super) fn resampled(&self, times: &[f32]) -> Self {
        let is_stepped = self.interpolation == Interpolation::Step;
        let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
        let weights = Vec::from_iter(times.iter().map(|&time| self.view().sample(time)));
        Self::new(self.morph, interpolation, times, weights)
    }
}
