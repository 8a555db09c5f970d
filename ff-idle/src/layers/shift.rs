//! The weight shift: a slow move from one stance to another.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::is_share;
use super::lap::{Drawn, Repeat};
use super::timing::Timer;
use crate::ShiftSettings;
use crate::curves::{Fixed, Nanos, ease, lerp, stretch, to_nanos};

/// The least sideways travel of a shift, so that each one shows.
const MIN_TRAVEL: Fixed = Fixed::lit("0.5");

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Stance {
    side: Fixed,
    forward: Fixed,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Shift {
    stream: Stream,
    timer: Timer,
    from: Stance,
    to: Stance,
}

impl Shift {
    // Inlined, with `home`, to keep a microcontroller's stack short.
    #[inline(always)]
    pub(crate) fn new(mut stream: Stream, settings: &ShiftSettings) -> Self {
        let timer = Timer::new(&mut stream, settings.max_interval);
        let from = Stance::default();
        let to = from.next(&mut stream);
        Self { stream, timer, from, to }
    }

    pub(crate) fn due(&self) -> Nanos {
        self.timer.due
    }

    pub(crate) fn begin(&mut self, settings: &ShiftSettings) {
        let fresh = self.to.next(&mut self.stream);
        core::mem::swap(&mut self.from, &mut self.to);
        if !self.stream.chance(settings.return_chance) {
            self.to = fresh;
        }
        let factor = self.stream.factor(settings.duration_variation);
        let length = stretch(to_nanos(settings.duration), factor);
        self.timer.begin(&mut self.stream, length, settings.min_interval, settings.max_interval);
    }

    pub(crate) fn retune(&mut self, now: Nanos, settings: &ShiftSettings) {
        self.timer.retune(now, settings.min_interval, settings.max_interval);
    }

    /// The sideways and forward parts of the stance.
    pub(crate) fn at(&self, now: Nanos) -> (Fixed, Fixed) {
        let t = ease(now - self.timer.start, self.timer.length);
        (lerp(self.from.side, self.to.side, t), lerp(self.from.forward, self.to.forward, t))
    }
}

impl Stance {
    /// Uniform over the stances that are at least `MIN_TRAVEL` to either side of this one.
    fn next(&self, stream: &mut Stream) -> Self {
        let below = (Fixed::ONE + self.side - MIN_TRAVEL).max(Fixed::ZERO);
        let above = (Fixed::ONE - self.side - MIN_TRAVEL).max(Fixed::ZERO);
        let pick = (below + above) * stream.unit();
        let side = if pick < below { pick - Fixed::ONE } else { Fixed::ONE - (pick - below) };
        Self { side, forward: stream.signed() }
    }
}

/// A side that is at least `MIN_TRAVEL` from both of these.
fn clear_of(a: Fixed, b: Fixed) -> Fixed {
    if a.max(b) <= Fixed::ONE - MIN_TRAVEL {
        Fixed::ONE
    } else if a.min(b) >= MIN_TRAVEL - Fixed::ONE {
        -Fixed::ONE
    } else {
        (a + b) / 2
    }
}

impl Repeat for Shift {
    type Settings = ShiftSettings;

    /// One out, and one back.
    const FEWEST: u16 = 2;

    #[inline(always)]
    fn home(stream: Stream, settings: &ShiftSettings) -> Self {
        Self::new(stream, settings)
    }

    fn mean_interval(settings: &ShiftSettings) -> Nanos {
        Timer::mean(settings.min_interval, settings.max_interval)
    }

    fn draw(&mut self, settings: &ShiftSettings, left: u16, home: &Self) -> Drawn {
        self.begin(settings);
        match left {
            0 => self.to = home.to.clone(),
            1 if (self.to.side - home.to.side).abs() < MIN_TRAVEL => {
                self.to.side = clear_of(self.from.side, home.to.side);
            }
            _ => {}
        }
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
impl Shift {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        let stances = [self.from.side, self.from.forward, self.to.side, self.to.forward];
        self.timer.is_sound(now) && stances.iter().all(|value| is_share(value.saturating_abs()))
    }
}
