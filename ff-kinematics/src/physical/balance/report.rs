//! What a game can read of a character's balance.

use glam::{Affine3A, Vec3};

/// The most events in one step. Only a hitch has so many.
const MAX_EVENTS: usize = 32;

/// What a character is doing about the hits that it has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BalancePhase {
    /// It follows the animation. The last of a hit may still be fading.
    #[default]
    Steady,
    /// It sways, and its feet stay where the animation has them.
    Flinch,
    /// It steps to catch itself.
    Stagger,
    /// It is falling, or has landed and not yet come to rest.
    Fall,
    /// It is at rest on the ground.
    Down(Lying),
    /// It is getting up.
    GetUp,
}

impl BalancePhase {
    /// Whether locomotion should be steering. While it should not, let it come to a stand.
    pub fn is_steerable(self) -> bool {
        matches!(self, Self::Steady | Self::Flinch)
    }

    /// Whether it is on its feet.
    pub fn is_up(self) -> bool {
        matches!(self, Self::Steady | Self::Flinch | Self::Stagger)
    }
}

/// The side of its trunk that a character lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Lying {
    /// Belly up.
    Back,
    /// Belly down.
    Front,
    /// The side toward up × forward, which is the left in right-handed axes.
    Left,
    /// The other side.
    Right,
}

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BalanceEvent {
    /// It went into this phase.
    Entered(BalancePhase),
    /// The foot of the leg with this index came down.
    Footstep(usize),
    /// Its trunk or its head met the ground.
    Landed,
}

/// What one step did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BalanceStep {
    /// The root motion: multiply your model-to-world transform by it, on the right. The pose is
    /// already in the model space that results. Leave it out of the next input's `motion`.
    pub motion: Affine3A,
    /// The helping force, as its mean over the step, in shares of the character's weight.
    pub help: Vec3,
    events: heapless::Vec<BalanceEvent, MAX_EVENTS>,
}

impl BalanceStep {
    /// What happened, in order.
    pub fn events(&self) -> &[BalanceEvent] {
        &self.events
    }

    pub(super) fn tell(&mut self, event: BalanceEvent) {
        if self.events.is_full() {
            self.events.remove(0);
        }
        self.events.extend([event]);
    }
}
