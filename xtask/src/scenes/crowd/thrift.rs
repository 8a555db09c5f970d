//! Decides when a cat that has gone into the distance gives its fur's memory back.

use std::time::Duration;

use ff_strands::Detail;

/// The fractions at which the number of simulated guides changes.
const TIERS: [f32; 2] = [1.0 / 16.0, 1.0 / 4.0];
/// Guides that are dropped fade out within this time. Freeing them sooner would be a pop.
const FADE: Duration = Duration::from_millis(500);
/// Memory goes back once no more than this share of it is in use.
const WASTEFUL: f32 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Thrift {
    /// The share of the strands that there is room for.
    room: f32,
    tier: usize,
    in_tier: Duration,
}

impl Thrift {
    /// Takes the detail of a step, and says whether to shrink the fur.
    pub(super) fn shrinks(&mut self, detail: Detail, time_step: Duration) -> bool {
        let tier = TIERS.iter().filter(|&&top| detail.guides > top).count();
        self.in_tier = if tier == self.tier { self.in_tier + time_step } else { Duration::ZERO };
        self.tier = tier;
        let shrinks = detail.strands < WASTEFUL * self.room && self.in_tier > FADE;
        self.room = if shrinks { detail.strands } else { self.room.max(detail.strands) };
        shrinks
    }
}
