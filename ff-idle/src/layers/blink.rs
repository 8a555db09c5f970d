//! The blink: a quick close, a moment shut and a slower opening.

use super::Stream;
#[cfg(feature = "serde")]
use super::bounds::is_length;
use super::lap::{Drawn, Repeat};
use super::timing::Timer;
use crate::curves::{Fixed, Nanos, ease, stretch, to_nanos};
use crate::{BlinkSettings, EventKind};

/// The shares of a blink at which the lid is shut, and at which it starts to open.
const SHUT: Fixed = Fixed::lit("0.3");
const OPENING: Fixed = Fixed::lit("0.45");

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blink {
    stream: Stream,
    timer: Timer,
    /// The length of one lid's closing and opening.
    duration: Nanos,
    lid_offset: Nanos,
    /// The start of a double's second closing, or zero in a single blink.
    gap: Nanos,
    left_leads: bool,
}

impl Blink {
    // Inlined, with `home`, to keep a microcontroller's stack short.
    #[inline(always)]
    pub(crate) fn new(mut stream: Stream, settings: &BlinkSettings) -> Self {
        let timer = Timer::new(&mut stream, settings.max_interval);
        let left_leads = stream.chance(0.5);
        Self { stream, timer, duration: 0, lid_offset: 0, gap: 0, left_leads }
    }

    pub(crate) fn due(&self) -> Nanos {
        self.timer.due
    }

    pub(crate) fn begin(&mut self, settings: &BlinkSettings) {
        let double = self.stream.chance(settings.double_chance);
        self.duration = to_nanos(settings.duration);
        self.lid_offset = stretch(to_nanos(settings.max_lid_offset), self.stream.unit());
        self.gap = if double { to_nanos(settings.double_gap) } else { 0 };
        self.left_leads = !self.left_leads;
        let length = self.duration + self.lid_offset + self.gap;
        self.timer.begin(&mut self.stream, length, settings.min_interval, settings.max_interval);
    }

    /// What the latest blink is.
    pub(crate) fn kind(&self) -> EventKind {
        if self.gap > 0 { EventKind::DoubleBlink } else { EventKind::Blink }
    }

    pub(crate) fn retune(&mut self, now: Nanos, settings: &BlinkSettings) {
        self.timer.retune(now, settings.min_interval, settings.max_interval);
    }

    /// The left and right lids.
    pub(crate) fn at(&self, now: Nanos) -> (Fixed, Fixed) {
        let lid = |elapsed| self.closing(elapsed).max(self.closing(elapsed - self.gap));
        let elapsed = now - self.timer.start;
        let (leading, trailing) = (lid(elapsed), lid(elapsed - self.lid_offset));
        if self.left_leads { (leading, trailing) } else { (trailing, leading) }
    }

    fn closing(&self, elapsed: Nanos) -> Fixed {
        let opening = stretch(self.duration, OPENING);
        ease(elapsed, stretch(self.duration, SHUT))
            - ease(elapsed - opening, self.duration - opening)
    }
}

impl Repeat for Blink {
    type Settings = BlinkSettings;

    #[inline(always)]
    fn home(stream: Stream, settings: &BlinkSettings) -> Self {
        Self::new(stream, settings)
    }

    fn mean_interval(settings: &BlinkSettings) -> Nanos {
        Timer::mean(settings.min_interval, settings.max_interval)
    }

    fn draw(&mut self, settings: &BlinkSettings, _: u16, _: &Self) -> Drawn {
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
impl Blink {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        self.timer.is_sound(now)
            && [self.duration, self.lid_offset, self.gap].into_iter().all(is_length)
    }
}
