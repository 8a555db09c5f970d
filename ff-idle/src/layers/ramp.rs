//! A setting that moves to its new value instead of jumping.

#[cfg(feature = "serde")]
use super::bounds::is_length;
use crate::curves::{Fixed, Nanos, lerp, progress, stretch, to_fixed, to_nanos};

/// It moves at a steady rate: an eased start would stall if the target changed every frame.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ramp {
    from: Fixed,
    to: Fixed,
    start: Nanos,
    length: Nanos,
}

impl Ramp {
    pub(crate) fn new(value: f32) -> Self {
        Self { from: to_fixed(value), to: to_fixed(value), start: 0, length: 0 }
    }

    pub(crate) fn at(&self, now: Nanos) -> Fixed {
        lerp(self.from, self.to, progress(now - self.start, self.length))
    }

    /// Heads for `target`, taking `fade` seconds per unit.
    pub(crate) fn aim(&mut self, now: Nanos, target: f32, fade: f32) {
        let (from, to) = (self.at(now), to_fixed(target));
        *self = Self { from, to, start: now, length: stretch(to_nanos(fade), (to - from).abs()) };
    }
}

#[cfg(feature = "serde")]
impl Ramp {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        (0..=now).contains(&self.start)
            && is_length(self.length)
            && [self.from, self.to].iter().all(|value| (0..=12).contains(value))
    }
}
