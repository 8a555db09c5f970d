//! The character stands on a level floor, or loops its clip, with the idle on top.

use std::time::Duration;

use anyhow::Result;

use super::performance::Act;
use super::{Actor, Performance};
use crate::render::{Args, Picture, Shot, Stage};

struct Idle {
    stage: Stage,
}

pub(super) fn build(actor: Actor, args: &Args) -> Result<Performance> {
    let stage = Stage::around(&actor.model, actor.controls.clip, args.shot, args.size)?;
    Performance::new(actor, Idle { stage })
}

impl Act for Idle {
    fn pose(&mut self, actor: &mut Actor, time_step: Duration) -> Result<()> {
        actor.character.animate(&actor.model, &actor.controls, time_step)
    }

    fn frame(&mut self, actor: &Actor, shot: Shot, size: [u32; 2]) -> Result<()> {
        self.stage = Stage::around(&actor.model, actor.controls.clip, shot, size)?;
        Ok(())
    }

    fn set(&self, _: &Actor) -> Picture<'_> {
        Picture::new(self.stage)
    }
}
