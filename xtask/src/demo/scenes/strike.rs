//! A blow to a character that has physics.

use anyhow::{Context, Result};
use ff_kinematics::physical::Hit;
use furfiend_kit::{Character, Model};
use glam::Vec3;

/// The speed that a blow would give the whole body, in metres per second.
const SPEED: f32 = 1.34;
/// The most that an aimed blow gives the one body that it lands on, so that a paw is not torn off.
const TOP_SPEED: f32 = 14.0;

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
        let balanced = character.balancer.as_mut().map(|balancer| &mut balancer.state.physical);
        let state = balanced.or(character.physics.as_mut().map(|physics| &mut physics.state));
        let state = state.context("the character has no physics")?;
        let (ragdoll, direction) = (model.ragdoll()?.view(), self.direction.normalize_or_zero());
        let places: Vec<_> = state.motions(ragdoll).map(|body| body.position).collect();
        let least = |cost: &dyn Fn(usize) -> f32| {
            (0..places.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
        };
        let mut momentum = SPEED * ragdoll.mass();
        let struck = match self.through {
            Some(point) => {
                let nearest = least(&|body| (places[body] - point).cross(direction).length());
                momentum = momentum.min(TOP_SPEED * ragdoll.bodies()[nearest].mass);
                nearest
            }
            // With no chest to go by, the heaviest body is part of the trunk.
            None => (model.roles.chest.and_then(|chest| ragdoll.body_of(chest)))
                .unwrap_or_else(|| least(&|body| -ragdoll.bodies()[body].mass)),
        };
        let impulse = direction * momentum * model.metre;
        let hit = Hit::new(ragdoll.bodies()[struck].joint, places[struck], impulse);
        Ok(state.hit(ragdoll, &hit.with_half_life(0.45))?)
    }
}
