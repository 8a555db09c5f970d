//! One ear's flick: a snap out, a swing back past centre, and a settle.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::is_share;
use super::lap::{Drawn, Repeat};
use super::timing::Timer;
use crate::EarSettings;
use crate::curves::{Fixed, Nanos, ease, lerp, stretch, to_fixed, to_nanos};

/// The shares of a flick at which it is furthest out, and furthest past centre.
const OUT: Fixed = Fixed::lit("0.2");
const BACK: Fixed = Fixed::lit("0.58");

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ear {
    stream: Stream,
    timer: Timer,
    peak: Fixed,
    overshoot: Fixed,
}

impl Ear {
    pub(crate) fn new(mut stream: Stream, settings: &EarSettings) -> Self {
        let timer = Timer::new(&mut stream, settings.max_interval);
        Self { stream, timer, peak: Fixed::ZERO, overshoot: Fixed::ZERO }
    }

    pub(crate) fn due(&self) -> Nanos {
        self.timer.due
    }

    pub(crate) fn begin(&mut self, settings: &EarSettings) {
        self.peak = lerp(to_fixed(settings.min_strength), Fixed::ONE, self.stream.unit());
        self.overshoot = self.peak * to_fixed(settings.overshoot);
        let length = to_nanos(settings.duration);
        self.timer.begin(&mut self.stream, length, settings.min_interval, settings.max_interval);
    }

    pub(crate) fn retune(&mut self, now: Nanos, settings: &EarSettings) {
        self.timer.retune(now, settings.min_interval, settings.max_interval);
    }

    pub(crate) fn at(&self, now: Nanos) -> Fixed {
        let (elapsed, length) = (now - self.timer.start, self.timer.length);
        let (out, back) = (stretch(length, OUT), stretch(length, BACK));
        self.peak * ease(elapsed, out)
            - (self.peak + self.overshoot) * ease(elapsed - out, back - out)
            + self.overshoot * ease(elapsed - back, length - back)
    }
}

impl Repeat for Ear {
    type Settings = EarSettings;

    fn home(stream: Stream, settings: &EarSettings) -> Self {
        Self::new(stream, settings)
    }

    fn mean_interval(settings: &EarSettings) -> Nanos {
        Timer::mean(settings.min_interval, settings.max_interval)
    }

    fn draw(&mut self, settings: &EarSettings, _: u16, _: &Self) -> Drawn {
        self.begin(settings);
        self.timer.drawn()
    }

    fn place(&mut self, start: Nanos, due: Nanos) {
        self.timer.place(start, due);
    }

    fn due(&self) -> Nanos {
        self.timer.due
    }
}

#[cfg(feature = "serde")]
impl Ear {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        self.timer.is_sound(now) && is_share(self.peak) && is_share(self.overshoot)
    }
}
