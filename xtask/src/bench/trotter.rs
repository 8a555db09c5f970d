//! The cat trotting in a circle, in wind: the whole frame that the benchmarks time.

use std::time::Duration;

use anyhow::Result;
use furfiend_kit::{Character, Controls, Growth, Model};
use glam::{Quat, Vec3, vec3};

use crate::demo::cat::{self, gaits::TROT};

pub(super) const TIME_STEP: Duration = Duration::from_nanos(16_666_667);
/// In metres per second.
const WIND: Vec3 = vec3(-2.4, 0.0, -1.8);
/// Radians per second.
const TURN: f32 = 0.4;
/// The cat is in its stride by then.
const LEAD_IN_FRAMES: u32 = 150;

/// The cat's assets, with all its fur.
pub(super) fn cat() -> Result<Model> {
    let mut cat = cat::build(Some(Growth::FULL))?;
    cat.locomotion = Some(cat::locomotion(&cat)?);
    Ok(cat)
}

#[derive(Clone)]
pub(super) struct Trotter {
    pub(super) character: Character,
    /// Those of its last pose, with the motion that the pose made.
    pub(super) controls: Controls,
}

impl Trotter {
    /// In its stride, with its fur not yet stepped.
    pub(super) fn new(cat: &Model, mut character: Character) -> Result<Self> {
        character.start_steering(cat)?;
        let mut trotter = Self { character, controls: Controls::default() };
        (0..LEAD_IN_FRAMES).try_for_each(|_| trotter.pose(cat))?;
        Ok(trotter)
    }

    /// Motion matching, the clip, the idle, foot IK and the swinging parts.
    pub(super) fn pose(&mut self, cat: &Model) -> Result<()> {
        let Self { character, controls } = self;
        controls.velocity =
            Quat::from_rotation_y(TURN * character.time.as_secs_f32()) * Vec3::Z * TROT;
        character.animate(cat, controls, TIME_STEP)?;
        character.swing(cat, controls, TIME_STEP)?;
        let heading = character.walker.as_ref().map(|walker| walker.controller.root().rotation);
        controls.wind = heading.unwrap_or_default().inverse() * WIND;
        controls.motion = character.motion(controls);
        Ok(())
    }

    pub(super) fn whole_frame(&mut self, cat: &Model) -> Result<()> {
        self.pose(cat)?;
        Ok(self.character.deform(cat, &self.controls, TIME_STEP)?)
    }
}
