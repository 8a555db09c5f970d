//! The character is shoved. It catches itself, or falls and gets up, and the camera follows.

use std::f32::consts::FRAC_PI_4;
use std::time::Duration;

use anyhow::Result;
use ff_raster::LightSpace;
use glam::{Quat, Vec3, vec3};

use super::character_scene::Behaviour;
use super::{CharacterScene, SceneSpec, Subject, floor_marks};
use crate::demo::stage::{Picture, Shot, Stage};

struct Shove {
    /// As it would be with the character at the world's origin.
    stage: Stage,
}

pub(super) fn build(subject: Subject, spec: &SceneSpec) -> Result<CharacterScene> {
    let stage = stage(&subject, spec.shot, spec.size)?;
    CharacterScene::new(subject, Shove { stage })
}

/// Makes any scene of one character the shove scene, with nothing about to happen.
pub fn start_shoving(scene: &mut CharacterScene, spec: &SceneSpec) -> Result<()> {
    scene.behaviour = Box::new(Shove { stage: stage(&scene.subject, spec.shot, spec.size)? });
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
    let body = surface.positions().iter().step_by(surface.positions().len().div_ceil(2000)).copied().chain([lying]);
    let turns = (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * FRAC_PI_4));
    let swept = Vec::from_iter(turns.flat_map(|turn| body.clone().map(move |point| turn * point)));
    stage.shadow_bounds = Stage::with_floor_under(&swept, stage.camera).shadow_bounds;
    if shot == Shot::Full {
        stage.camera = Stage::camera_on(&swept, anatomy.facing() * vec3(1.0, 0.25, 0.6), 1.1, size);
    }
    Ok(stage)
}

impl Behaviour for Shove {
    fn frame(&mut self, subject: &Subject, shot: Shot, size: [u32; 2]) -> Result<()> {
        self.stage = stage(subject, shot, size)?;
        Ok(())
    }

    /// Everything is drawn in the character's model space, so the world is brought to it.
    fn surroundings(&self, subject: &Subject) -> Result<Picture<'_>> {
        let (root, mut stage) = (subject.character.root().unwrap_or_default(), self.stage);
        let turn = root.rotation.inverse();
        (stage.camera.eye, stage.camera.target) = (turn * stage.camera.eye, turn * stage.camera.target);
        let lighting = &mut stage.lighting;
        let lights = [&mut lighting.key, &mut lighting.fill, &mut lighting.rim];
        for light in lights.into_iter().filter(|light| light.space == LightSpace::World) {
            light.direction = turn * light.direction;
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
