//! What carries over from one step to the next.

use core::time::Duration;

use super::tiers::Tier;
use crate::detail::TIERS;

/// The simulation's state, over a buffer of floats that the caller owns: a `Vec`, an array or a
/// `&mut` slice. It is plain data, so a copy is a snapshot.
///
/// Each guide is held in the frame of its own root, as a displacement from its groomed shape.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GuideState<B> {
    pub(super) clock: Clock,
    pub(super) buffer: B,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Clock {
    /// Drives the gusts.
    pub(super) elapsed: Duration,
    /// Time from steps that were too short to simulate.
    pub(super) banked: Duration,
    pub(super) tiers: [Tier; TIERS],
}

impl<B: AsMut<[f32]>> GuideState<B> {
    /// Fur that lies as it was groomed. The buffer has length
    /// [`GroomView::state_len`](crate::GroomView::state_len), and is overwritten.
    pub fn in_buffer(mut buffer: B) -> Self {
        buffer.as_mut().fill(0.0);
        Self { clock: Clock::default(), buffer }
    }

    /// Lays the fur as it was groomed, and restarts the gusts.
    pub fn reset(&mut self) {
        self.buffer.as_mut().fill(0.0);
        self.clock = Clock::default();
    }

    /// Says that the next step's pose and motion are a jump, not a movement. The coat arrives with
    /// the shape and the swing that it has now, and at its new level of detail at once.
    pub fn teleport(&mut self) {
        self.clock.tiers.iter_mut().for_each(Tier::forget);
    }
}
