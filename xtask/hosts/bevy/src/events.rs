//! What a game is told of. Each is triggered on the character's entity.

use bevy::prelude::*;

/// A foot came down: in a clip, in a steered gait, or in a stagger.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footstep {
    /// The character.
    pub entity: Entity,
    /// Which leg, counted pair by pair from the back.
    pub leg: usize,
    /// Where its ankle is in the world.
    pub place: Vec3,
}

/// A character lost its footing.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fell {
    /// The character.
    pub entity: Entity,
}

/// A falling character's trunk or head met the ground.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Landed {
    /// The character.
    pub entity: Entity,
}

/// A character is back on its feet.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GotUp {
    /// The character.
    pub entity: Entity,
}
