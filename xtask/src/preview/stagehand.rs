//! Keeps a scene, and changes it as it plays.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_strands::{Detail, Fur};
use glam::{Affine3A, Vec3};

use crate::character::{Controls, Spent};
use crate::render::{Args, Shot};
use crate::scenes::{self, Actor, Performance, Scene, SceneName, Sight};

/// The speeds that the wind steps through, in metres per second.
const WINDS: [f64; 4] = [0.0, 1.5, 4.0, 9.0];
/// Guides cost far less than drawing, so this many times the strands' share of them is simulated.
const GUIDES_AHEAD: f32 = 4.0;

/// A scene, and the flags that describe it as it is now.
pub(super) struct Stagehand {
    pub(super) args: Args,
    pub(super) scene: Box<dyn Scene>,
    /// The wind for a speed of 1.
    unit_wind: Vec3,
    /// The fur, while it is hidden.
    wardrobe: Option<Vec<Fur>>,
}

impl Stagehand {
    pub(super) fn new(args: &Args) -> Result<Self> {
        // Still air has no direction, so the scene starts in air that is all but still.
        let wind = if args.wind.abs() < 1e-6 { 1e-6 } else { args.wind };
        let mut scene = scenes::build(&Args { wind, ..args.clone() })?;
        let mut unit_wind = Vec3::ZERO;
        if let Some(Performance { actor, .. }) = scene.performance() {
            unit_wind = actor.controls.wind / wind as f32;
            if args.no_idle {
                // The idle runs with no weight, so that it can fade in.
                let still = actor.character.director.settings().with_weights(0.0).with_fade(0.0);
                actor.character.director.retune(&still)?;
                actor.controls.idle = true;
            }
        }
        Ok(Self { args: args.clone(), scene, unit_wind, wardrobe: None })
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        self.restart_with(self.args.clone())
    }

    fn restart_with(&mut self, args: Args) -> Result<()> {
        *self = Self::new(&args)?;
        Ok(())
    }

    pub(super) fn performance(&mut self) -> Result<&mut Performance> {
        self.scene.performance().context(match self.args.scene {
            SceneName::Crowd => "a crowd cannot be steered or struck",
            _ => "this scene has no character",
        })
    }

    pub(super) fn set_shot(&mut self, shot: Shot) -> Result<()> {
        if self.args.scene != SceneName::Ik {
            self.scene.frame(shot, self.args.size)?;
            self.args.shot = shot;
        }
        Ok(())
    }

    pub(super) fn toggle_fur(&mut self) -> Result<()> {
        ensure!(self.args.strands > 0.0, "there is no fur, since --strands is 0");
        if self.scene.crowd().is_some() {
            return self.restart_with(Args { no_fur: !self.args.no_fur, ..self.args.clone() });
        }
        let (is_hidden, wardrobe) = (self.args.no_fur, self.wardrobe.take());
        let character = &mut self.performance()?.actor.character;
        match wardrobe {
            Some(furs) => {
                character.furs = furs;
                character.teleport();
            }
            // It has yet to be grown.
            None if is_hidden => self.restart_with(Args { no_fur: false, ..self.args.clone() })?,
            None => self.wardrobe = Some(std::mem::take(&mut character.furs)),
        }
        self.args.no_fur = !is_hidden;
        Ok(())
    }

    pub(super) fn toggle_idle(&mut self) -> Result<()> {
        if self.scene.crowd().is_some() {
            return self.restart_with(Args { no_idle: !self.args.no_idle, ..self.args.clone() });
        }
        let weight = f32::from(self.args.no_idle);
        let settings = ff_idle::IdleSettings::default().with_weights(weight);
        self.performance()?.actor.character.director.retune(&settings)?;
        self.args.no_idle = !self.args.no_idle;
        Ok(())
    }

    pub(super) fn next_wind(&mut self) -> Result<()> {
        let speed = WINDS.into_iter().find(|&speed| speed > self.args.wind.abs()).unwrap_or(0.0);
        let speed = speed.copysign(self.args.wind);
        match self.scene.crowd() {
            Some(crowd) => crowd.set_wind(speed as f32),
            None => self.performance()?.actor.controls.wind = self.unit_wind * speed as f32,
        }
        self.args.wind = speed;
        Ok(())
    }

    /// Moves to the walk scene, unless this is it.
    pub(super) fn start_walking(&mut self) -> Result<()> {
        if self.args.scene != SceneName::Walk {
            let args = Args { scene: SceneName::Walk, ..self.args.clone() };
            ensure!(args.model.is_none(), "only the cat can be steered");
            ensure!(args.clip.is_none(), "the cat cannot be steered while it plays a clip");
            self.performance()?.start_walking(&args)?;
            self.args = args;
        }
        Ok(())
    }

    /// Moves on in time, and says where the character's share of that went.
    pub(super) fn step(&mut self, time_step: Duration, sight: Sight) -> Result<Spent> {
        if let Some(crowd) = self.scene.crowd() {
            crowd.watch(sight);
            crowd.take_spent();
            crowd.step(time_step)?;
            return Ok(crowd.take_spent());
        }
        if let Some(Performance { actor, .. }) = self.scene.performance() {
            let Actor { model, character, controls } = actor;
            character.spent = Spent::default();
            let detail = Detail::new(sight.strands).with_guides(GUIDES_AHEAD * sight.strands);
            character.set_detail(model, detail)?;
            if time_step.is_zero() {
                // The pose holds, but the fur may be new or finer.
                let still = Controls { motion: Affine3A::IDENTITY, ..*controls };
                character.deform(model, &still, Duration::ZERO)?;
            }
        }
        if !time_step.is_zero() {
            self.scene.step(time_step)?;
        }
        Ok(self.scene.performance().map(|it| it.actor.character.spent).unwrap_or_default())
    }
}
