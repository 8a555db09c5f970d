//! The one character that a scene is about.

use std::time::Duration;

use anyhow::{Context, Result};
use furfiend_kit::{Balancer, Character, Controls, Growth, Model};
use glam::{Quat, Vec3, vec3};

use super::{SceneKind, SceneSpec};
use crate::demo::load::load_files;

/// A model, one character of it, and what drives that.
#[derive(Debug)]
pub struct Subject {
    /// The cat or a model from a file, in its usual fur or that of a groom file.
    pub model: Model,
    /// At rest until it is stepped.
    pub character: Character,
    /// Its wind is in the world, and a scene turns that as the character walks.
    pub controls: Controls,
}

impl Subject {
    /// Across the body and a little along the lie of the coat, which ruffles it without parting it.
    pub const WIND_DIRECTION: Vec3 = vec3(-0.8, 0.0, -0.6);

    /// Builds or reads the model, and grows its fur.
    pub fn new(spec: &SceneSpec) -> Result<Self> {
        let fur =
            (spec.fur && spec.strands > 0.0).then_some(Growth::new(spec.strands as f32, spec.seed));
        let mut model = load_files(&spec.files, fur)?;
        if spec.clip.is_some() || spec.kind == SceneKind::Shove {
            spec.motion.add_clips(&mut model)?;
        }
        let controls = Controls::default()
            .with_clip(spec.clip.as_deref().map(|name| model.find_clip(name)).transpose()?)
            .with_idle(spec.idle)
            .with_wind(model.anatomy().facing() * Self::WIND_DIRECTION * spec.wind as f32);
        let mut character = Character::new(&model, spec.seed)?;
        // With no idle, the clip alone moves the ears and the tail.
        character.springs.take_if(|_| !spec.idle);
        Ok(Self { character, model, controls })
    }

    /// Gives it a ragdoll, and a level floor at this height to fall on.
    pub(super) fn add_physics(&mut self, floor: Option<f32>) -> Result<()> {
        self.model.fit_ragdoll().context("cannot make a ragdoll of the model")?;
        let physics = self.character.physics.insert(self.model.physics()?);
        // Frames are drawn at their own pace, so a long one is no hitch to be cut short.
        physics.settings.max_step = 10.0;
        self.controls.ground = floor.map(|floor| (Vec3::Y * floor, Vec3::Y));
        Ok(())
    }

    /// Has it catch itself, on a level floor at this height.
    pub(super) fn add_balance(&mut self, floor: f32) -> Result<()> {
        self.model.fit_balance().context("cannot make the model balance")?;
        (self.character.balancer, self.character.physics) =
            (Some(Balancer::new(&self.model)?), None);
        self.controls.ground = Some((Vec3::Y * floor, Vec3::Y));
        Ok(())
    }

    pub(super) fn animate(&mut self, time_step: Duration) -> Result<()> {
        Ok(self.character.animate(&self.model, &self.controls, time_step)?)
    }

    pub(super) fn look(&mut self, time_step: Duration) -> Result<()> {
        Ok(self.character.look(&self.model, &self.controls, time_step)?)
    }

    pub(super) fn simulate_physics(&mut self, time_step: Duration) -> Result<()> {
        Ok(self.character.simulate_physics(&self.model, &self.controls, time_step)?)
    }

    /// The controls, with the wind in model space.
    pub(super) fn turned_controls(&self) -> Controls {
        self.controls.with_wind(
            self.heading().map_or(self.controls.wind, |it| it.inverse() * self.controls.wind),
        )
    }

    pub(super) fn swing(&mut self, time_step: Duration) -> Result<()> {
        Ok(self.character.swing(&self.model, &self.turned_controls(), time_step)?)
    }

    /// The turn from its model space to the world.
    pub(super) fn heading(&self) -> Option<Quat> {
        self.character.root().map(|root| root.rotation)
    }
}
