//! The character is struck on the chest, staggers and recovers.

use std::time::Duration;

use anyhow::Result;
use ff_kinematics::physical::Hit;
use glam::{Vec3, vec3};

use super::ragdoll::Staged;
use crate::render::Args;

const START: Duration = Duration::from_millis(400);
/// The speed that the blow would give the whole body, in the cat's metres per second.
const BLOW: Vec3 = vec3(-1.3, 0.1, -0.3);

pub(super) fn build(args: &Args) -> Result<Staged> {
    Staged::new(args, START, |physics, model| {
        let ragdoll = physics.ragdoll.view();
        let bodies = || ragdoll.bodies().iter().enumerate();
        // With no names to go by, the heaviest body is part of the trunk.
        let heaviest = bodies().max_by(|a, b| a.1.mass.total_cmp(&b.1.mass)).map(|body| body.0);
        let chest = model.roles.chest.and_then(|chest| ragdoll.body_of(chest));
        let struck = chest.or(heaviest).unwrap_or(0);
        let point = physics.state.motions(ragdoll).nth(struck).map_or(Vec3::ZERO, |at| at.position);
        let impulse = BLOW * physics.metre * ragdoll.mass();
        let hit = Hit::new(ragdoll.bodies()[struck].joint, point, impulse).with_half_life(0.45);
        Ok(physics.state.hit(ragdoll, &hit)?)
    })
}
