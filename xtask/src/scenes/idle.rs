//! The character stands on a level floor, or loops its clip, with the idle on top.

use std::time::Duration;

use anyhow::Result;

use super::{Actor, Scene};
use crate::render::{Args, Picture, Stage};

pub(super) struct Idle {
    actor: Actor,
    stage: Stage,
}

impl Idle {
    pub(super) fn new(args: &Args) -> Result<Self> {
        let mut actor = Actor::new(args)?;
        let Actor { model, character, controls } = &mut actor;
        let stage = Stage::around(model, controls.clip, args.shot, args.size)?;
        character.animate(model, controls, Duration::ZERO)?;
        character.settle(model, controls)?;
        Ok(Self { actor, stage })
    }
}

impl Scene for Idle {
    fn step(&mut self, time_step: Duration) -> Result<()> {
        let Actor { model, character, controls } = &mut self.actor;
        character.step(model, controls, time_step)
    }

    fn picture(&self) -> Result<Picture<'_>> {
        Picture::new(self.stage).with_character(&self.actor.model, &self.actor.character)
    }
}
