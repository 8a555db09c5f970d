//! Fits a layer's gestures to a loop.
//!
//! The gestures are drawn as usual, and the rests between them are stretched by one factor so that
//! the lap has the loop's length to the nanosecond. Each lap draws them again from the same stream,
//! so no plan is stored, and a loop of any length takes the same memory.

use super::Stream;
use crate::curves::{Nanos, progress, stretch};

/// Each layer's place in the loop comes from a stream this far past its own.
const PHASE_STREAMS: u64 = 8;

/// A gesture as it was drawn, before it is fitted.
pub(crate) struct Drawn {
    /// The part that keeps its length.
    pub(super) fixed: Nanos,
    /// The part that stretches.
    pub(super) elastic: Nanos,
}

/// A layer that can run in laps.
pub(crate) trait Repeat: Sized {
    type Settings;

    /// The fewest gestures that end where they began.
    const FEWEST: u16 = 1;

    /// The layer before its first gesture, holding still.
    fn home(stream: Stream, settings: &Self::Settings) -> Self;

    fn mean_interval(settings: &Self::Settings) -> Nanos;

    /// Begins a gesture that has `left` more after it. The last must end as `home` began.
    fn draw(&mut self, settings: &Self::Settings, left: u16, home: &Self) -> Drawn;

    /// Moves the gesture just drawn to `start`, and the next one to `due`.
    fn place(&mut self, start: Nanos, due: Nanos);

    fn due(&self) -> Nanos;
}

/// A layer, and how far it is through its lap. `STREAM` chooses its random stream.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lap<L, const STREAM: u64> {
    layer: L,
    /// Gestures in a lap, and how many of them have begun.
    count: u16,
    begun: u16,
    /// What the gestures' fixed parts leave of the loop.
    spare: Nanos,
    /// The sum of the elastic parts as drawn: over the lap, and so far.
    elastic: Nanos,
    elastic_begun: Nanos,
}

impl<L: Repeat, const STREAM: u64> Lap<L, STREAM> {
    /// Plans a lap that begins at a random time in the `length` before `origin`.
    pub(crate) fn new(seed: u64, settings: &L::Settings, length: Nanos, origin: Nanos) -> Self {
        let mean = L::mean_interval(settings);
        let wanted = (((length + mean / 2) as u64 / mean as u64) as u16).max(L::FEWEST);
        let (home, mut layer) = (Self::home(seed, settings), Self::home(seed, settings));
        let (mut count, mut spare, mut elastic) = (0, length, 0);
        for left in (0..wanted).rev() {
            let drawn = layer.draw(settings, left, &home);
            if drawn.fixed > spare {
                break;
            }
            (count, spare, elastic) = (count + 1, spare - drawn.fixed, elastic + drawn.elastic);
        }

        let start = origin - stretch(length, Stream::new(seed, STREAM + PHASE_STREAMS).unit());
        // A layer that does not fit never leaves home.
        let (count, start) = if count < L::FEWEST { (0, 0) } else { (count, start) };
        let mut layer = home;
        layer.place(start, start);
        Self { layer, count, begun: count, spare, elastic, elastic_begun: elastic }
    }

    pub(crate) fn layer(&self) -> &L {
        &self.layer
    }

    pub(crate) fn due(&self) -> Nanos {
        if self.count == 0 { Nanos::MAX } else { self.layer.due() }
    }

    pub(crate) fn begin(&mut self, seed: u64, settings: &L::Settings) {
        let start = self.layer.due();
        if self.begun == self.count {
            (self.layer, self.begun, self.elastic_begun) = (Self::home(seed, settings), 0, 0);
        }
        self.begun += 1;
        let home = Self::home(seed, settings);
        let drawn = self.layer.draw(settings, self.count - self.begun, &home);

        // A difference of running totals, so that rounding cannot add up over the lap.
        let before = self.spare_used();
        self.elastic_begun += drawn.elastic;
        self.layer.place(start, start + drawn.fixed + self.spare_used() - before);
    }

    fn spare_used(&self) -> Nanos {
        stretch(self.spare, progress(self.elastic_begun, self.elastic))
    }

    fn home(seed: u64, settings: &L::Settings) -> L {
        L::home(Stream::new(seed, STREAM), settings)
    }
}
