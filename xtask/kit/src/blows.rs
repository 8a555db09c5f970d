//! Shoves and strikes a character, and tells what came of it.

use ff_kinematics::physical::{BalanceEvent, Hit};
use glam::Vec3;

use crate::error::unsuitable;
use crate::{Character, Model, Result};

/// The most metres a second that an aimed blow gives the one body that it lands on, so that a paw is
/// not torn off.
const TOP_SPEED: f32 = 14.0;
/// The seconds in which half of a blow's weakening passes.
const HALF_LIFE: f32 = 0.45;

impl Character {
    /// Shoves the chest of a character that has a [`balancer`](Self::balancer). `velocity` is in model
    /// space, and is what the blow would give a person, in metres a second: 1 makes any character
    /// stagger, and 4 fells it.
    ///
    /// # Errors
    ///
    /// If it has none, or the velocity is not finite.
    pub fn shove(&mut self, model: &Model, velocity: Vec3) -> Result<()> {
        let balancer =
            self.balancer.as_mut().ok_or_else(|| unsuitable!("the character has no `balancer`"))?;
        let ragdoll = model.ragdoll()?;
        let hit = model.balancing()?.balance.shove(
            ragdoll,
            &balancer.settings,
            &self.model_pose,
            velocity,
        )?;
        Ok(balancer.state.hit(ragdoll, &hit)?)
    }

    /// What its balancer did in the last step, in order. With none, nothing.
    pub fn balance_events(&self) -> &[BalanceEvent] {
        self.balancer.as_ref().map_or(&[], |balancer| balancer.last_step().events())
    }

    /// Strikes the body nearest to the line along `velocity` `through` a point, or else the chest. Both are
    /// in model space, and `velocity` is what the blow would give the whole character, in metres a second.
    ///
    /// # Errors
    ///
    /// If it has no balancer or physics, or the velocity is not finite.
    pub fn strike(&mut self, model: &Model, through: Option<Vec3>, velocity: Vec3) -> Result<()> {
        let balanced = self.balancer.as_mut().map(|balancer| &mut balancer.state.physical);
        let state = balanced.or(self.physics.as_mut().map(|physics| &mut physics.state));
        let state =
            state.ok_or_else(|| unsuitable!("the character has no `balancer` or `physics`"))?;
        let ragdoll = model.ragdoll()?.view();
        let bodies = || state.motions(ragdoll).map(|it| it.position).zip(ragdoll.bodies());
        let chest = model.roles.chest.and_then(|chest| ragdoll.body_of(chest));
        let least = |cost: &dyn Fn(Vec3, f32) -> f32| {
            bodies().min_by(|a, b| cost(a.0, a.1.mass).total_cmp(&cost(b.0, b.1.mass)))
        };
        let struck = match through {
            Some(point) => least(&|place, _| (place - point).cross(velocity).length()),
            // With no chest to go by, the heaviest body is part of the trunk.
            None => chest.and_then(|chest| bodies().nth(chest)).or_else(|| least(&|_, mass| -mass)),
        };
        let (place, body) = struck.ok_or_else(|| unsuitable!("the ragdoll has no bodies"))?;
        let most = through.map_or(f32::INFINITY, |_| TOP_SPEED * body.mass);
        let impulse = (velocity * ragdoll.mass()).clamp_length_max(most) * model.metre;
        Ok(state.hit(ragdoll, &Hit::new(body.joint, place, impulse).with_half_life(HALF_LIFE))?)
    }
}
