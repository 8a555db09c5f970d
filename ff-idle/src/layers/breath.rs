//! The breath: fill, hold, leak out.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::is_share;
use super::lap::{Drawn, Repeat};
use super::timing::Cycle;
use crate::BreathSettings;
use crate::curves::{Fixed, Nanos, ease, stretch, to_fixed, to_nanos};

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Breath {
    stream: Stream,
    cycle: Cycle,
    depth: Fixed,
    /// The shares of the cycle at which filling and holding end.
    filled: Fixed,
    released: Fixed,
}

impl Breath {
    pub(crate) fn new(mut stream: Stream, settings: &BreathSettings) -> Self {
        let cycle = Cycle::new(&mut stream, settings.period);
        Self { stream, cycle, depth: Fixed::ZERO, filled: Fixed::ZERO, released: Fixed::ZERO }
    }

    pub(crate) fn due(&self) -> Nanos {
        self.cycle.due()
    }

    pub(crate) fn begin(&mut self, settings: &BreathSettings) {
        self.cycle.begin(settings.period, self.stream.factor(settings.period_variation));
        self.depth = self.stream.factor(settings.amplitude_variation);
        self.filled = to_fixed(settings.fill);
        self.released = self.filled + to_fixed(settings.hold);
    }

    pub(crate) fn retune(&mut self, now: Nanos, settings: &BreathSettings) {
        self.cycle.retune(now, settings.period);
    }

    pub(crate) fn at(&self, now: Nanos) -> Fixed {
        let (elapsed, length) = (now - self.cycle.start, self.cycle.length);
        let released = stretch(length, self.released);
        let drawn_in = ease(elapsed, stretch(length, self.filled));
        let let_out = ease(elapsed - released, length - released);
        self.depth * (drawn_in - let_out)
    }
}

impl Repeat for Breath {
    type Settings = BreathSettings;

    fn home(stream: Stream, settings: &BreathSettings) -> Self {
        Self::new(stream, settings)
    }

    fn mean_interval(settings: &BreathSettings) -> Nanos {
        to_nanos(settings.period)
    }

    fn draw(&mut self, settings: &BreathSettings, _: u16, _: &Self) -> Drawn {
        self.begin(settings);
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
impl Breath {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        self.cycle.is_sound(now)
            && [self.depth / 2, self.filled, self.released].into_iter().all(is_share)
    }
}
