//! A simulated stick steers the cat: it walks, turns, trots and stops, and the camera follows.

use std::time::Duration;

use anyhow::{Result, ensure};
use ff_raster::Line;
use glam::{Quat, Vec3, vec3};

use super::performance::Act;
use super::{Actor, Performance, Scene};
use crate::cat::gaits::{TROT, WALK};
use crate::cat::{Locomotion, Walker};
use crate::model::Model;
use crate::render::{Args, Picture, Shot, Stage};

/// The stick's round: seconds, metres per second, and radians per second to the left.
const ROUND: [(f32, f32, f32); 7] = [
    (3.0, WALK, 0.0),
    (2.0, WALK, -0.6),
    (2.0, TROT, 0.0),
    (2.0, TROT, 0.7),
    (1.5, WALK, 0.0),
    (3.0, 0.0, 0.0),
    (1.5, WALK, -0.15),
];
/// The cat is in its stride by the first frame.
const LEAD_IN_STEPS: u32 = 30;
/// The side of a square of the floor, in metres.
const TILE: f32 = 0.5;

pub(super) struct Walk {
    locomotion: Locomotion,
    walker: Walker,
    /// As it would be with the cat at the world's origin.
    stage: Stage,
    shot: Shot,
    /// Where the simulated stick points, in radians to the left of +Z.
    heading: f32,
    /// The real stick's velocity in the world, once it has taken over.
    stick: Option<Vec3>,
}

pub(super) fn build(actor: Actor, args: &Args) -> Result<Performance> {
    let walk = Walk::new(&actor, args)?;
    let mut scene = Performance::new(actor, walk)?;
    scene.step(Walker::LONGEST_STEP * LEAD_IN_STEPS)?;
    Ok(scene)
}

pub(super) fn check(args: &Args) -> Result<()> {
    ensure!(
        args.model.is_none() && args.clip.is_none(),
        "the walk scene steers the cat through its own gaits, so it takes no --model or --clip"
    );
    Ok(())
}

fn stage(cat: &Model, shot: Shot, size: [u32; 2]) -> Result<Stage> {
    let mut stage = Stage::around(cat, None, shot, size)?;
    if shot == Shot::Full {
        // It turns, so the frame must hold it whichever way it faces.
        let body = &cat.skin.mesh().positions;
        let turned =
            (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4));
        let swept: Vec<_> =
            turned.flat_map(|turn| body.iter().map(move |&point| turn * point)).collect();
        stage.camera = Stage::camera_on(&swept, vec3(1.0, 0.25, 0.4), 1.05, size);
    }
    Ok(stage)
}

impl Walk {
    pub(super) fn new(actor: &Actor, args: &Args) -> Result<Self> {
        check(args)?;
        Ok(Self {
            locomotion: Locomotion::new(&actor.model)?,
            walker: Walker::new(&actor.model)?,
            stage: stage(&actor.model, args.shot, args.size)?,
            shot: args.shot,
            heading: 0.0,
            stick: None,
        })
    }

    fn simulate_stick(&mut self, time: Duration, time_step: Duration) -> Vec3 {
        let round: f32 = ROUND.iter().map(|leg| leg.0).sum();
        let mut left = (time.as_secs_f64() % f64::from(round)) as f32;
        let is_now = |leg: &(f32, f32, f32)| {
            left -= leg.0;
            left < 0.0
        };
        let (_, speed, turn) = ROUND.into_iter().find(is_now).unwrap_or(ROUND[0]);
        self.heading += turn * time_step.as_secs_f32();
        Quat::from_rotation_y(self.heading) * Vec3::Z * speed
    }

    /// The floor's grid and the wanted trajectory, in the world.
    fn lines(&self) -> impl Iterator<Item = Line> {
        let here = self.walker.controller.root().position;
        let corner = (here / TILE).round() * TILE;
        let crossings = (-5..=5).flat_map(move |x| {
            (-5..=5).map(move |z| corner + TILE * vec3(x as f32, 0.0, z as f32))
        });
        let marks = crossings.flat_map(move |at| {
            // They shrink to nothing before the grid ends, so that none pops in.
            let arm = 0.05 * (1.0 - at.distance(here) / (4.5 * TILE));
            let cross = [Vec3::X, Vec3::Z]
                .map(|axis| Line::new(at - arm * axis, at + arm * axis, Vec3::splat(0.2)));
            cross.into_iter().filter(move |_| arm > 0.0)
        });
        let path = || {
            [self.walker.controller.steered_root()]
                .into_iter()
                .chain(self.walker.trajectory.iter().copied())
        };
        let path = path()
            .zip(path().skip(1))
            .map(|(from, to)| Line::new(from.position, to.position, vec3(0.1, 0.5, 0.9)));
        marks.chain(path)
    }
}

impl Act for Walk {
    fn pose(&mut self, actor: &mut Actor, time_step: Duration) -> Result<()> {
        let Actor { model, character, controls } = actor;
        let stick = self.stick.unwrap_or_else(|| self.simulate_stick(character.time, time_step));
        self.walker.step((model, &self.locomotion), stick, time_step, controls, character)?;
        Ok(())
    }

    fn frame(&mut self, actor: &Actor, shot: Shot, size: [u32; 2]) -> Result<()> {
        (self.stage, self.shot) = (stage(&actor.model, shot, size)?, shot);
        Ok(())
    }

    /// Everything is drawn in the cat's model space, so the world is brought to it.
    fn set(&self, _: &Actor) -> Picture<'_> {
        let to_model = self.walker.controller.root().inverse();
        let mut stage = self.stage;
        if self.shot == Shot::Full {
            stage.camera.eye = to_model.rotation * stage.camera.eye;
            stage.camera.target = to_model.rotation * stage.camera.target;
        }
        let mut picture = Picture::new(stage);
        let just_above_floor = |point| to_model.transform_point(point) + 0.004 * Vec3::Y;
        picture.lines.extend(self.lines().map(|line| {
            Line::new(just_above_floor(line.from), just_above_floor(line.to), line.colour)
        }));
        picture
    }

    fn longest_step(&self) -> Duration {
        Walker::LONGEST_STEP
    }

    fn to_model(&self, direction: Vec3) -> Vec3 {
        self.walker.controller.root().rotation.inverse() * direction
    }

    fn stick(&mut self) -> Option<&mut Vec3> {
        Some(self.stick.get_or_insert(Vec3::ZERO))
    }
}
