//! The tail's wave. Over each cycle its frequency slides evenly to a newly drawn one, so the period
//! drifts with no jump in speed anywhere along the tail.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::{is_factor, is_share};
use super::lap::{Drawn, Repeat};
use super::timing::Cycle;
use crate::TailSettings;
use crate::curves::{Fixed, Nanos, progress, sin_cos, to_nanos};

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tail {
    stream: Stream,
    cycle: Cycle,
    /// The period at the end of this cycle, over the period in the settings.
    end_factor: Fixed,
    /// How far the frequency ends above the cycle's mean, as a fraction. It starts as far below.
    slide: Fixed,
}

impl Tail {
    pub(crate) fn new(mut stream: Stream, settings: &TailSettings) -> Self {
        let cycle = Cycle::new(&mut stream, settings.period);
        Self { stream, cycle, end_factor: Fixed::ONE, slide: Fixed::ZERO }
    }

    pub(crate) fn due(&self) -> Nanos {
        self.cycle.due()
    }

    pub(crate) fn begin(&mut self, settings: &TailSettings) {
        let to = self.stream.factor(settings.period_variation);
        self.slide_to(to, settings);
    }

    fn slide_to(&mut self, to: Fixed, settings: &TailSettings) {
        let from = core::mem::replace(&mut self.end_factor, to);
        self.slide = (from - to) / (from + to);
        // The harmonic mean of the two periods: the time in which the slide completes one turn.
        self.cycle.begin(settings.period, from * (Fixed::ONE - self.slide));
    }

    pub(crate) fn retune(&mut self, now: Nanos, settings: &TailSettings) {
        self.cycle.retune(now, settings.period);
    }

    /// The wave at the base, and a quarter of a cycle behind it.
    pub(crate) fn at(&self, now: Nanos) -> (Fixed, Fixed) {
        let t = progress(now - self.cycle.start, self.cycle.length);
        let (sin, cos) = sin_cos(t + self.slide * t * (t - Fixed::ONE));
        (sin, -cos)
    }
}

impl Repeat for Tail {
    type Settings = TailSettings;

    fn home(stream: Stream, settings: &TailSettings) -> Self {
        Self::new(stream, settings)
    }

    fn mean_interval(settings: &TailSettings) -> Nanos {
        to_nanos(settings.period)
    }

    fn draw(&mut self, settings: &TailSettings, left: u16, home: &Self) -> Drawn {
        let drawn = self.stream.factor(settings.period_variation);
        self.slide_to(if left == 0 { home.end_factor } else { drawn }, settings);
        self.cycle.drawn()
    }

    fn place(&mut self, start: Nanos, due: Nanos) {
        self.cycle.place(start, due);
    }

    fn due(&self) -> Nanos {
        self.cycle.due()
    }
}

#[cfg(feature = "serde")]
impl Tail {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        self.cycle.is_sound(now)
            && is_factor(self.end_factor)
            && is_share(self.slide.saturating_abs())
    }
}
