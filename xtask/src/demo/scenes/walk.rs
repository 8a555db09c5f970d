//! A simulated stick steers a character: it walks, turns, runs and stops, and the camera follows.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use furfiend_kit::Model;
use glam::{Quat, Vec3, vec3};

use super::character_scene::Behaviour;
use super::{CharacterScene, Scene, SceneSpec, Subject, floor_marks};
use crate::demo::cat::gaits::{TROT, WALK};
use crate::demo::cat::{self, LONGEST_STEP};
use crate::demo::motion::Motion;
use crate::demo::stage::{Picture, Shot, Stage};

/// The simulated stick's route, which repeats: seconds, which speed if any, and radians per second to the left.
const ROUTE: [(f32, Option<usize>, f32); 7] = [
    (3.0, Some(0), 0.0),
    (2.0, Some(0), -0.6),
    (2.0, Some(1), 0.0),
    (2.0, Some(1), 0.7),
    (1.5, Some(0), 0.0),
    (3.0, None, 0.0),
    (1.5, Some(0), -0.15),
];
/// It is in its stride by the first frame.
const LEAD_IN_STEPS: u32 = 30;

struct Walk {
    /// As it would be with the character at the world's origin.
    stage: Stage,
    shot: Shot,
    /// Where the simulated stick points, in radians to the left of the first facing.
    heading: f32,
    /// Of a walk, and of the fastest gait.
    speeds: [f32; 2],
    /// The real stick's velocity in the world, once it has taken over.
    stick: Option<Vec3>,
}

pub(super) fn build(mut subject: Subject, spec: &SceneSpec) -> Result<CharacterScene> {
    let walk = Walk::new(&mut subject, spec)?;
    let mut scene = CharacterScene::new(subject, walk)?;
    scene.step(LONGEST_STEP * LEAD_IN_STEPS)?;
    Ok(scene)
}

/// Makes any scene of one character the walk scene, with it standing until it is steered.
pub fn start_walking(scene: &mut CharacterScene, spec: &SceneSpec) -> Result<()> {
    let walk = Walk::new(&mut scene.subject, spec)?;
    scene.behaviour = Box::new(Walk { stick: Some(Vec3::ZERO), ..walk });
    scene.subject.character.physics = None;
    scene.subject.controls.look_at = None;
    scene.subject.character.teleport();
    Ok(())
}

pub(super) fn check(spec: &SceneSpec) -> Result<()> {
    ensure!(
        spec.clip.is_none(),
        "the walk scene picks its own clips, so it takes --gaits in place of --clip"
    );
    Ok(())
}

fn stage(model: &Model, shot: Shot, size: [u32; 2]) -> Result<Stage> {
    let mut stage = Stage::around(model, None, shot, size)?;
    if shot == Shot::Full {
        // It turns, so the frame must hold it whichever way it faces.
        let surface = model.resting_surface()?;
        let body = surface.positions();
        let turned =
            (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4));
        let swept: Vec<_> =
            turned.flat_map(|turn| body.iter().map(move |&point| turn * point)).collect();
        // An upright body's top and bottom are the edges of the frame, and both bob.
        let (toward_camera, margin) =
            (vec3(1.0, 0.25, 0.4), if model.anatomy().is_upright { 1.2 } else { 1.05 });
        stage.camera =
            Stage::camera_on(&swept, model.anatomy().facing() * toward_camera, margin, size);
    }
    Ok(stage)
}

impl Walk {
    fn new(subject: &mut Subject, spec: &SceneSpec) -> Result<Self> {
        check(spec)?;
        let speeds = if spec.files.model.is_none() && spec.motion == Motion::default() {
            subject.model.locomotion = Some(cat::locomotion(&subject.model)?);
            [WALK, TROT]
        } else {
            spec.motion.prepare_to_steer(&mut subject.model)?
        };
        subject.character.start_steering(&subject.model)?;
        Ok(Self {
            stage: stage(&subject.model, spec.shot, spec.size)?,
            shot: spec.shot,
            heading: 0.0,
            speeds,
            stick: None,
        })
    }

    fn simulate_stick(&mut self, forward: Vec3, time: Duration, time_step: Duration) -> Vec3 {
        let lap: f32 = ROUTE.iter().map(|leg| leg.0).sum();
        let mut left = (time.as_secs_f64() % f64::from(lap)) as f32;
        let is_now = |leg: &(f32, Option<usize>, f32)| {
            left -= leg.0;
            left < 0.0
        };
        let (_, speed, turn) = ROUTE.into_iter().find(is_now).unwrap_or(ROUTE[0]);
        self.heading += turn * time_step.as_secs_f32();
        Quat::from_rotation_y(self.heading) * forward * speed.map_or(0.0, |gait| self.speeds[gait])
    }
}

impl Behaviour for Walk {
    fn pose(&mut self, subject: &mut Subject, time_step: Duration) -> Result<()> {
        let time = subject.character.time;
        subject.controls.velocity = self.stick.unwrap_or_else(|| {
            self.simulate_stick(subject.model.anatomy().forward, time, time_step)
        });
        subject.animate(time_step)?;
        subject.look(time_step)?;
        subject.simulate_physics(time_step)
    }

    fn frame(&mut self, subject: &Subject, shot: Shot, size: [u32; 2]) -> Result<()> {
        (self.stage, self.shot) = (stage(&subject.model, shot, size)?, shot);
        Ok(())
    }

    /// Everything is drawn in the character's model space, so the world is brought to it.
    fn surroundings(&self, subject: &Subject) -> Result<Picture<'_>> {
        let Subject { model, character, .. } = subject;
        let root = character.root().context("the character is not walking")?;
        let (to_model, mut path) = (root.inverse(), Vec::new());
        if let Some((walker, locomotion)) = character.walker.as_ref().zip(model.locomotion.as_ref())
        {
            path.push(locomotion.for_model(walker.controller.steered_root()));
            path.extend(walker.trajectory(locomotion)?.iter());
        }
        let mut stage = self.stage;
        if self.shot == Shot::Full {
            stage.camera.eye = to_model.rotation * stage.camera.eye;
            stage.camera.target = to_model.rotation * stage.camera.target;
        }
        let mut picture = Picture::new(stage);
        let displacement =
            character.balancer.as_ref().map(|it| it.displacement()).unwrap_or_default();
        path.iter_mut().for_each(|point| *point = displacement * *point);
        picture.lines.extend(floor_marks::lines(model, &stage, root, &path));
        Ok(picture)
    }

    fn longest_step(&self) -> Duration {
        LONGEST_STEP
    }

    fn steer(&mut self, way: Vec3, hurries: bool) {
        self.stick = Some(way * self.speeds[usize::from(hurries)]);
    }
}
