//! What the animation did between two frames.

use glam::Vec3A;

/// A parabola through a vector's values in the last three frames. A straight line between the last two
/// would cut the corners of a fast motion, by more at a lower frame rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Path {
    pub(super) end: Vec3A,
    /// Its change over the frame.
    pub(super) change: Vec3A,
    bow: Vec3A,
}

/// How a frame's length compares with the last one's.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pace {
    /// The frame is a cut, or takes no time. The path keeps its rate.
    Cut,
    /// This frame's length over the last one's, and over both together. Zeros make it straight.
    Moving(f32, f32),
}

impl Pace {
    pub(super) fn new(seconds: f32, before: f32) -> Self {
        match seconds / before {
            _ if seconds <= 0.0 => Self::Cut,
            // A much shorter frame says little of this one.
            ratio @ ..4.0 => Self::Moving(ratio, ratio / (1.0 + ratio)),
            _ => Self::Moving(0.0, 0.0),
        }
    }
}

impl Path {
    #[inline]
    pub(super) fn move_to(&mut self, end: Vec3A, pace: Pace) {
        *self = match pace {
            Pace::Cut => Self { end, ..*self },
            Pace::Moving(ratio, share) => {
                let change = end - self.end;
                Self { end, change, bow: (change - self.change * ratio) * share }
            }
        };
    }

    /// Its value when this share of the frame is still to come.
    #[inline]
    pub(super) fn before(&self, left: f32) -> Vec3A {
        self.end - (self.change + self.bow * (1.0 - left)) * left
    }
}
