//! The ranges that a layer's state keeps to. A loaded snapshot is held to them, since a damaged one
//! could make a step overflow, or play out centuries of events.

use crate::curves::{Fixed, Nanos, SECOND};

/// Longer than any gesture, wait or fade.
const LONGEST: Nanos = 1_000 * SECOND;

pub(super) fn is_length(length: Nanos) -> bool {
    (0..=LONGEST).contains(&length)
}

pub(super) fn is_recent(start: Nanos, now: Nanos) -> bool {
    (now - LONGEST..=now).contains(&start)
}

pub(super) fn is_share(value: Fixed) -> bool {
    (Fixed::ZERO..=Fixed::ONE).contains(&value)
}

pub(super) fn is_factor(value: Fixed) -> bool {
    (Fixed::ONE / 4..=Fixed::ONE * 2).contains(&value)
}
