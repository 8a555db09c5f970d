//! The idle scene as a loop: the idle and the gusts repeat, and the coat is warmed up.

use std::time::Duration;

use anyhow::{Result, ensure};
use ff_raster::Camera;
use glam::Vec3;

use super::{Actor, Performance, Scene, idle};
use crate::character::Character;
use crate::render::Args;

/// After this long the softest coat has forgotten how it started.
const WARM_UP: Duration = Duration::from_secs(3);

/// An idle scene whose frame number `args.frames` is its first again.
///
/// The step over the cut is then a step like any other. The loop starts at its calmest one, so that
/// a player that stumbles as it rewinds shows it least.
pub fn idle_loop(args: &Args) -> Result<Box<dyn Scene>> {
    ensure!(args.clip.is_none(), "a clip would not end with the loop, so a loop takes no --clip");
    let length = args.time_of(args.frames);
    let mut actor = Actor::new(args)?;
    actor.character = actor.character.looping(args.seed, length)?;
    for coat in &mut actor.model.coats {
        coat.simulation.gust_period = Some(length);
    }
    let mut scene = idle::build(actor, args)?;

    let step = |frame: u32| args.time_of(frame + 1) - args.time_of(frame);
    let warm_up = (WARM_UP.as_secs_f64() * args.fps).ceil() as u32;
    let mut frames = (0..args.frames).cycle();
    for frame in frames.by_ref().take(warm_up as usize) {
        scene.rehearse(step(frame))?;
    }
    let lap = frames.clone().take(args.frames as usize).map(step);
    let calmest = calmest_step(&mut scene, args.size, lap)?;
    for frame in frames.take(calmest + 1) {
        scene.rehearse(step(frame))?;
    }
    scene.actor.character.interpolate_fur(&scene.actor.model)?;
    Ok(Box::new(scene))
}

/// Takes the steps, and gives the index of the one in which the skin and fur in view move least.
fn calmest_step(
    scene: &mut Performance,
    size: [u32; 2],
    steps: impl Iterator<Item = Duration>,
) -> Result<usize> {
    let camera = scene.stage().camera;
    let mut before: Vec<_> = points(&scene.actor.character).collect();
    let seen: Vec<_> = before.iter().map(|&point| is_in_view(&camera, size, point)).collect();
    let mut calmest = (f64::INFINITY, 0);
    for (index, step) in steps.enumerate() {
        scene.rehearse(step)?;
        let mut moved = 0.0;
        for ((now, before), &seen) in points(&scene.actor.character).zip(&mut before).zip(&seen) {
            let distance = now.distance(std::mem::replace(before, now));
            moved += if seen { f64::from(distance) } else { 0.0 };
        }
        if moved < calmest.0 {
            calmest = (moved, index);
        }
    }
    Ok(calmest.1)
}

/// The skin's vertices, and a share of the guides' points that gives the fur a like say.
fn points(character: &Character) -> impl Iterator<Item = Vec3> {
    let guides = character.furs.iter().flat_map(|fur| fur.guide_points().iter().step_by(7));
    character.surface.positions().iter().chain(guides).copied()
}

fn is_in_view(camera: &Camera, [width, height]: [u32; 2], point: Vec3) -> bool {
    let ahead = (camera.target - camera.eye).normalize();
    let right = ahead.cross(camera.up).normalize();
    let offset = point - camera.eye;
    let reach = offset.dot(ahead) * libm::tanf(camera.vertical_fov / 2.0);
    offset.dot(right.cross(ahead)).abs() < reach
        && offset.dot(right).abs() < reach * width as f32 / height as f32
}
