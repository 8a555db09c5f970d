//! What the scenes with a character share: an act poses it, and the skin and fur follow.

use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use super::hit::Blow;
use super::physics::Physics;
use super::walk::Walk;
use super::{Actor, Scene};
use crate::render::{Args, Picture, Shot, Stage};

/// What a character does, and what surrounds it.
pub(super) trait Act {
    /// Writes the character's model pose.
    fn pose(&mut self, actor: &mut Actor, time_step: Duration) -> Result<()>;

    /// Places the camera, for a picture of `size` pixels.
    fn frame(&mut self, actor: &Actor, shot: Shot, size: [u32; 2]) -> Result<()>;

    /// Everything but the character, in the character's model space.
    fn set(&self, actor: &Actor) -> Picture<'_>;

    /// A longer step is cut up.
    fn longest_step(&self) -> Duration {
        Duration::MAX
    }

    /// Brings a direction from the world into the character's model space.
    fn to_model(&self, direction: Vec3) -> Vec3 {
        direction
    }

    /// Hands the stick to the caller, if the act has one.
    fn stick(&mut self) -> Option<&mut Vec3> {
        None
    }

    /// The act's own physics, if it has any.
    fn physics(&mut self) -> Option<&mut Physics> {
        None
    }
}

/// A character in a scene, which can be steered and struck as it plays.
pub struct Performance {
    /// The character. Its wind is in the world, and turns with it as it walks.
    pub actor: Actor,
    act: Box<dyn Act>,
    /// Made at the first blow, for an act with no physics of its own.
    reaction: Option<Physics>,
}

impl Performance {
    /// Takes the act's first pose, and lets the fur settle on it.
    pub(super) fn new(mut actor: Actor, mut act: impl Act + 'static) -> Result<Self> {
        act.pose(&mut actor, Duration::ZERO)?;
        actor.character.settle(&actor.model, &actor.controls)?;
        Ok(Self { actor, act: Box::new(act), reaction: None })
    }

    /// The camera, the lights and the floor, in model space.
    pub fn stage(&self) -> Stage {
        self.act.set(&self.actor).stage
    }

    /// Makes this the walk scene, with the cat standing and waiting for [`steer`](Self::steer).
    pub fn start_walking(&mut self, args: &Args) -> Result<()> {
        let mut walk = Walk::new(&self.actor, args)?;
        walk.stick();
        (self.act, self.reaction) = (Box::new(walk), None);
        self.actor.character.teleport();
        Ok(())
    }

    /// Takes over the walk scene's stick: a velocity in model space, held until the next call.
    pub fn steer(&mut self, velocity: Vec3) {
        let axes = Vec3::AXES.map(|axis| self.act.to_model(axis));
        if let Some(stick) = self.act.stick() {
            *stick = axes.map(|axis| axis.dot(velocity)).into();
        }
    }

    /// Strikes the character, which staggers and recovers.
    pub fn strike(&mut self, blow: Blow) -> Result<()> {
        if let Some(physics) = self.act.physics().or(self.reaction.as_mut()) {
            return blow.land(physics, &self.actor.model);
        }
        let floor = self.stage().ground.map(|ground| ground.centre.y);
        let Actor { model, character, controls } = &mut self.actor;
        let physics = self.reaction.insert(Physics::new(model, floor)?);
        physics.step(&mut character.model_pose, controls.motion, Duration::ZERO)?;
        blow.land(physics, model)
    }

    /// A step that leaves out the render strands, which keep no state.
    pub(super) fn rehearse(&mut self, time_step: Duration) -> Result<()> {
        let steps = time_step.as_nanos().div_ceil(self.act.longest_step().as_nanos()).max(1) as u32;
        for _ in 0..steps {
            self.act.pose(&mut self.actor, time_step / steps)?;
            let Actor { model, character, controls } = &mut self.actor;
            if let Some(physics) = &mut self.reaction {
                physics.step(&mut character.model_pose, controls.motion, time_step / steps)?;
            }
            let mut controls = *controls;
            controls.wind = self.act.to_model(controls.wind);
            character.skin(model)?;
            character.simulate_fur(model, &controls, time_step / steps)?;
        }
        Ok(())
    }
}

impl Scene for Performance {
    fn step(&mut self, time_step: Duration) -> Result<()> {
        self.rehearse(time_step)?;
        self.actor.character.interpolate_fur(&self.actor.model)
    }

    fn picture(&self) -> Result<Picture<'_>> {
        self.act.set(&self.actor).with_character(&self.actor.model, &self.actor.character)
    }

    fn frame(&mut self, shot: Shot, size: [u32; 2]) -> Result<()> {
        self.act.frame(&self.actor, shot, size)
    }

    fn performance(&mut self) -> Option<&mut Performance> {
        Some(self)
    }
}

impl std::fmt::Debug for Performance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Performance").field("actor", &self.actor).finish_non_exhaustive()
    }
}
