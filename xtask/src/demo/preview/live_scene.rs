//! Keeps a scene, and changes it as it plays.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_strands::{Detail, Fur};
use glam::Vec3;

use crate::demo::scenes::{
    self, CharacterScene, Crowd, Scene, SceneKind, SceneSpec, StageTimes, Subject, Viewpoint,
};
use crate::demo::stage::Shot;

/// The speeds that the wind steps through, in metres per second.
const WINDS: [f64; 4] = [0.0, 1.5, 4.0, 9.0];
/// Guides cost far less than drawing, so this many times the strands' share of them is simulated.
const GUIDES_AHEAD: f32 = 4.0;

/// A scene, and a description of it as it is now.
pub(super) struct LiveScene {
    pub(super) spec: SceneSpec,
    pub(super) scene: Box<dyn Scene>,
    /// The fur, while it is hidden.
    hidden_furs: Option<Vec<Fur>>,
}

impl LiveScene {
    pub(super) fn new(spec: &SceneSpec) -> Result<Self> {
        let mut scene = scenes::build(spec)?;
        if let Some(CharacterScene { subject, .. }) = scene.downcast().filter(|_| !spec.idle) {
            // The idle runs with no weight, so that it can fade in.
            let still = subject.character.director.settings().with_weights(0.0).with_fade(0.0);
            subject.character.director.retune(&still)?;
            subject.controls.idle = true;
        }
        Ok(Self { spec: spec.clone(), scene, hidden_furs: None })
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        self.restart_with(self.spec.clone())
    }

    fn restart_with(&mut self, spec: SceneSpec) -> Result<()> {
        *self = Self::new(&spec)?;
        Ok(())
    }

    pub(super) fn character_scene(&mut self) -> Result<&mut CharacterScene> {
        self.scene.downcast::<CharacterScene>().context(match self.spec.kind {
            SceneKind::Crowd => "a crowd cannot be steered or struck",
            _ => "this scene has no character",
        })
    }

    pub(super) fn set_shot(&mut self, shot: Shot) -> Result<()> {
        if self.spec.kind != SceneKind::Ik {
            self.scene.frame(shot, self.spec.size)?;
            self.spec.shot = shot;
        }
        Ok(())
    }

    pub(super) fn toggle_fur(&mut self) -> Result<()> {
        ensure!(self.spec.strands > 0.0, "there is no fur, since --strands is 0");
        if self.scene.downcast::<Crowd>().is_some() {
            return self.restart_with(SceneSpec { fur: !self.spec.fur, ..self.spec.clone() });
        }
        let (is_hidden, hidden_furs) = (!self.spec.fur, self.hidden_furs.take());
        let character = &mut self.character_scene()?.subject.character;
        match hidden_furs {
            Some(furs) => {
                character.furs = furs;
                character.teleport();
            }
            // It has yet to be grown.
            None if is_hidden => self.restart_with(SceneSpec { fur: true, ..self.spec.clone() })?,
            None => self.hidden_furs = Some(std::mem::take(&mut character.furs)),
        }
        self.spec.fur = is_hidden;
        Ok(())
    }

    pub(super) fn toggle_idle(&mut self) -> Result<()> {
        if self.scene.downcast::<Crowd>().is_some() {
            return self.restart_with(SceneSpec { idle: !self.spec.idle, ..self.spec.clone() });
        }
        let weight = f32::from(!self.spec.idle);
        let settings = ff_idle::IdleSettings::default().with_weights(weight);
        self.character_scene()?.subject.character.director.retune(&settings)?;
        self.spec.idle = !self.spec.idle;
        Ok(())
    }

    pub(super) fn next_wind(&mut self) -> Result<()> {
        let speed = WINDS.into_iter().find(|&speed| speed > self.spec.wind.abs()).unwrap_or(0.0);
        let speed = speed.copysign(self.spec.wind);
        match self.scene.downcast::<Crowd>() {
            Some(crowd) => crowd.set_wind(speed as f32),
            None => {
                self.character_scene()?.subject.controls.wind =
                    Subject::WIND_DIRECTION * speed as f32
            }
        }
        self.spec.wind = speed;
        Ok(())
    }

    /// Moves to the walk scene, unless this is it.
    pub(super) fn start_walking(&mut self) -> Result<()> {
        if self.spec.kind != SceneKind::Walk {
            let spec = SceneSpec {
                kind: SceneKind::Walk,
                push: None,
                direction: None,
                ..self.spec.clone()
            };
            ensure!(spec.clip.is_none(), "it cannot be steered while it plays a clip");
            scenes::start_walking(self.character_scene()?, &spec)?;
            self.spec = spec;
        }
        Ok(())
    }

    /// Shoves the character, with a velocity in model space. Any scene but the walk becomes the shove scene.
    pub(super) fn shove(&mut self, velocity: Vec3) -> Result<()> {
        if !matches!(self.spec.kind, SceneKind::Walk | SceneKind::Shove) {
            let spec = SceneSpec { kind: SceneKind::Shove, ..self.spec.clone() };
            scenes::start_shoving(self.character_scene()?, &spec)?;
            self.spec = spec;
        }
        let scene = self.character_scene()?;
        scene.shove_after(
            Duration::ZERO,
            scene.subject.model.anatomy().facing().inverse() * velocity,
        )
    }

    /// Moves on in time, and says where the character's share of that went.
    pub(super) fn step(&mut self, time_step: Duration, viewpoint: Viewpoint) -> Result<StageTimes> {
        if let Some(crowd) = self.scene.downcast::<Crowd>() {
            crowd.watch(viewpoint);
            crowd.take_times();
            crowd.step(time_step)?;
            return Ok(crowd.take_times());
        }
        let Some(scene) = self.scene.downcast::<CharacterScene>() else {
            if !time_step.is_zero() {
                self.scene.step(time_step)?;
            }
            return Ok(StageTimes::default());
        };
        let detail = Detail::new(viewpoint.strands).with_guides(GUIDES_AHEAD * viewpoint.strands);
        scene.subject.character.set_detail(&scene.subject.model, detail)?;
        // While paused the pose holds, but the fur may be new or finer.
        if time_step.is_zero() {
            scene.refresh()?
        } else {
            scene.step(time_step)?
        }
        Ok(std::mem::take(&mut scene.times))
    }
}
