//! A blow to a character that has physics.

use anyhow::Result;
use furfiend_kit::{Character, Model};
use glam::Vec3;

/// The speed that a blow would give the whole body, in metres per second.
const SPEED: f32 = 1.34;

/// A blow, in model space.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    /// The way that it pushes.
    pub direction: Vec3,
    /// A point on its path. It lands on the body nearest to that path, or else on the chest.
    pub through: Option<Vec3>,
}

impl Strike {
    pub(super) fn apply(self, model: &Model, character: &mut Character) -> Result<()> {
        Ok(character.strike(model, self.through, self.direction.normalize_or_zero() * SPEED)?)
    }
}
