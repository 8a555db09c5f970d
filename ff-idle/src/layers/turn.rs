//! The order in which the layers that report events begin their gestures.

use super::Blink;
use crate::EventKind;
use crate::curves::Nanos;

#[derive(Clone, Copy)]
pub(crate) enum Turn {
    Breath,
    Blink,
    Shift,
    EarLeft,
    EarRight,
}

impl Turn {
    /// The earliest layer that is due by `now`, given when each is. A tie goes to the first.
    // Inlined, to keep a microcontroller's stack short.
    #[inline(always)]
    pub(crate) fn next(now: Nanos, due: impl Fn(Self) -> Nanos) -> Option<(Nanos, Self)> {
        let mut first = (due(Self::Breath), Self::Breath);
        for turn in [Self::Blink, Self::Shift, Self::EarLeft, Self::EarRight] {
            if due(turn) < first.0 {
                first = (due(turn), turn);
            }
        }
        (first.0 <= now).then_some(first)
    }

    /// The event of the gesture that has just begun.
    pub(crate) fn kind(self, blink: &Blink) -> EventKind {
        match self {
            Self::Breath => EventKind::Breath,
            Self::Blink => blink.kind(),
            Self::Shift => EventKind::WeightShift,
            Self::EarLeft => EventKind::EarLeft,
            Self::EarRight => EventKind::EarRight,
        }
    }
}
