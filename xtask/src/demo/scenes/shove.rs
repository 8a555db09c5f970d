//! The character is shoved. It catches itself, or falls and gets up, and the camera follows.

use std::f32::consts::FRAC_PI_4;
use std::time::Duration;

use anyhow::Result;
use glam::{Quat, Vec3, vec3};

use super::character_scene::Behaviour;
use super::{CharacterScene, SceneSpec, Subject, floor_marks};
use crate::demo::stage::{Picture, Shot, Stage};

/// The seconds in which the camera makes up half of its lag, and its most lag in the model's sizes.
const FOLLOWING: [f32; 2] = [0.8, 0.3];

struct Shove {
    /// As it would be with the character at the world's origin.
    stage: Stage,
    /// The place in the world that the camera is following.
    watched: Vec3,
}

pub(super) fn build(subject: Subject, spec: &SceneSpec) -> Result<CharacterScene> {
    let stage = stage(&subject, spec.shot, spec.size)?;
    CharacterScene::new(subject, Shove { stage, watched: Vec3::ZERO })
}

/// Makes any scene of one character the shove scene, with nothing about to happen.
pub fn start_shoving(scene: &mut CharacterScene, spec: &SceneSpec) -> Result<()> {
    scene.behaviour = Box::new(Shove {
        stage: stage(&scene.subject, spec.shot, spec.size)?,
        watched: Vec3::ZERO,
    });
    scene.subject.character.physics = None;
    scene.subject.controls.look_at = None;
    scene.subject.character.teleport();
    Ok(())
}

fn stage(Subject { model, controls, .. }: &Subject, shot: Shot, size: [u32; 2]) -> Result<Stage> {
    let mut stage = Stage::around(model, controls.clip, shot, size)?;
    // The frame must hold it standing, and lying whichever way.
    let (anatomy, surface) = (model.anatomy(), model.resting_surface()?);
    let lying = Vec3::new(0.0, anatomy.floor, 0.6 * anatomy.size);
    let body = surface
        .positions()
        .iter()
        .step_by(surface.positions().len().div_ceil(2000))
        .copied()
        .chain([lying]);
    let turns = (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * FRAC_PI_4));
    let swept = Vec::from_iter(turns.flat_map(|turn| body.clone().map(move |point| turn * point)));
    stage.shadow_bounds = Stage::with_floor_under(&swept, stage.camera).shadow_bounds;
    if shot == Shot::Full {
        stage.camera = Stage::camera_on(&swept, anatomy.facing() * vec3(1.0, 0.25, 0.6), 1.1, size);
    }
    Ok(stage)
}

impl Behaviour for Shove {
    fn pose(&mut self, subject: &mut Subject, time_step: Duration) -> Result<()> {
        subject.animate(time_step)?;
        subject.look(time_step)?;
        subject.simulate_physics(time_step)?;
        let place = subject.character.root().unwrap_or_default().position;
        let lag = (self.watched - place) * libm::exp2f(-time_step.as_secs_f32() / FOLLOWING[0]);
        self.watched = place + lag.clamp_length_max(FOLLOWING[1] * subject.model.anatomy().size);
        Ok(())
    }

    fn frame(&mut self, subject: &Subject, shot: Shot, size: [u32; 2]) -> Result<()> {
        self.stage = stage(subject, shot, size)?;
        Ok(())
    }

    /// Everything is drawn in the character's model space, so the world is brought to it.
    fn surroundings(&self, subject: &Subject) -> Result<Picture<'_>> {
        let (root, mut stage) = (subject.character.root().unwrap_or_default(), self.stage);
        for point in [&mut stage.camera.eye, &mut stage.camera.target] {
            *point = root.inverse().transform_point(*point + self.watched);
        }
        let mut picture = Picture::new(stage);
        picture.lines.extend(floor_marks::lines(&subject.model, &stage, root, &[]));
        Ok(picture)
    }

    /// A change of phase waits for the end of its step.
    fn longest_step(&self) -> Duration {
        Duration::from_millis(34)
    }
}
