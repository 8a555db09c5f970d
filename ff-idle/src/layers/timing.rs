//! When gestures start: back to back in a cycle, or after a random wait on a timer.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::{is_factor, is_length, is_recent, is_share};
use super::lap::Drawn;
use crate::curves::{Fixed, Nanos, progress, stretch, to_nanos};

/// A random time a few intervals before zero. Layers start there and are run up to zero, so that
/// each is found part of the way through its own rhythm.
fn lead_in(stream: &mut Stream, interval: f32) -> Nanos {
    -stretch(to_nanos(interval), Fixed::const_from_int(4) + stream.unit())
}

/// A gesture that is followed at once by the next.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cycle {
    pub(super) start: Nanos,
    pub(super) length: Nanos,
    /// The length over the period in the settings.
    factor: Fixed,
}

impl Cycle {
    pub(super) fn new(stream: &mut Stream, period: f32) -> Self {
        Self { start: lead_in(stream, period), length: 0, factor: Fixed::ONE }
    }

    pub(super) fn due(&self) -> Nanos {
        self.start + self.length
    }

    pub(super) fn begin(&mut self, period: f32, factor: Fixed) {
        *self = Self { start: self.due(), length: stretch(to_nanos(period), factor), factor };
    }

    /// All of a cycle stretches to fit a loop.
    pub(super) fn drawn(&self) -> Drawn {
        Drawn { fixed: 0, elastic: self.length }
    }

    pub(super) fn place(&mut self, start: Nanos, due: Nanos) {
        (self.start, self.length) = (start, due - start);
    }

    /// Carries on from the same point of the cycle at the new pace.
    pub(super) fn retune(&mut self, now: Nanos, period: f32) {
        let length = stretch(to_nanos(period), self.factor);
        if length != self.length {
            self.start = now - stretch(length, progress(now - self.start, self.length));
            self.length = length;
        }
    }
}

/// A gesture that is followed by a rest.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Timer {
    pub(super) start: Nanos,
    pub(super) due: Nanos,
    /// How long the gesture lasts.
    pub(super) length: Nanos,
    /// Where the wait lies between the least and the most, from 0 to 1.
    wait: Fixed,
}

impl Timer {
    pub(super) fn new(stream: &mut Stream, max_interval: f32) -> Self {
        let start = lead_in(stream, max_interval);
        Self { start, due: start, length: 0, wait: Fixed::ZERO }
    }

    /// The mean of an interval that is drawn from `min` to `max` seconds.
    pub(super) fn mean(min: f32, max: f32) -> Nanos {
        (to_nanos(min) + to_nanos(max)) / 2
    }

    pub(super) fn begin(&mut self, stream: &mut Stream, length: Nanos, min: f32, max: f32) {
        *self = Self { start: self.due, due: self.due, length, wait: stream.unit() };
        self.retune(self.start, min, max);
    }

    /// Only the rest stretches to fit a loop. It is never zero, so that it can take up slack.
    pub(super) fn drawn(&self) -> Drawn {
        Drawn { fixed: self.length, elastic: (self.due - self.start - self.length).max(1) }
    }

    pub(super) fn place(&mut self, start: Nanos, due: Nanos) {
        (self.start, self.due) = (start, due);
    }

    /// Fits the pending wait to the interval, so that a long one does not outlive its settings.
    pub(super) fn retune(&mut self, now: Nanos, min: f32, max: f32) {
        let (min, max) = (to_nanos(min), to_nanos(max));
        let interval = min + stretch(max - min, self.wait);
        self.due = (self.start + interval.max(self.length)).max(now + 1);
    }
}

#[cfg(feature = "serde")]
impl Cycle {
    pub(super) fn is_sound(&self, now: Nanos) -> bool {
        is_recent(self.start, now)
            && is_length(self.length)
            && self.due() > now
            && is_factor(self.factor)
    }
}

#[cfg(feature = "serde")]
impl Timer {
    pub(super) fn is_sound(&self, now: Nanos) -> bool {
        is_recent(self.start, now)
            && is_length(self.length)
            && self.due > now
            && is_share(self.wait)
    }
}
