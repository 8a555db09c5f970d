//! Runs the plugin without a window, and checks what Bevy's own transforms then say.
//!
//! Twins with one seed stand on a slope. One is hit, and the other shows where it would have been.

#![forbid(unsafe_code)]

mod character;
mod plugin;

use std::sync::Arc;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3, vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use creature::bones::{CHEST, FEET, HEAD, REST, TAIL};
use ff_kinematics::physical::Hit;

use character::{Character, Species, spawn};
use plugin::{FurfiendPlugin, Ground, Struck, Wind};

const SLOPE: f32 = 0.3;
const FRAME_RATE: u32 = 30;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((TimePlugin, TransformPlugin, FurfiendPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / FRAME_RATE))
        .insert_resource(Ground(|at| Some((at.with_y(SLOPE * at.x), vec3(-SLOPE, 1.0, 0.0)))));
    let species = Arc::new(Species::creature().map_err(|error| error.to_string())?);
    let (place, apart) = (vec3(10.0, 10.0 * SLOPE, 0.0), Vec3::Z * 5.0);
    let place = Transform::from_translation(place).with_rotation(Quat::from_rotation_y(0.5));
    let hero = spawn(app.world_mut(), &species, 7, place)?;
    let twin =
        spawn(app.world_mut(), &species, 7, place.with_translation(place.translation + apart))?;
    let gap = |app: &App| joint(app, hero, HEAD).distance(joint(app, twin, HEAD) - apart);
    play(&mut app, 1, |_| 0.0);

    let tail = joint(&app, hero, TAIL[3]);
    let sway = play(&mut app, 2, |app| joint(app, hero, TAIL[3]).distance(tail));
    check("the idle moves the tail's tip", sway, 0.02..0.6);

    // A sole's thickness counts along the slope's normal.
    let normal = vec3(-SLOPE, 1.0, 0.0).normalize();
    let off_ground = play(&mut app, 1, |app| {
        let heights = FEET.map(|foot| joint(app, hero, foot)).map(|at| at.dot(normal));
        heights.map(|height| (height - REST[FEET[0]].translation.y).abs()).into_iter().sum()
    });
    check("the feet miss their height above the slope by", off_ground, 0.0..0.01);

    check("before the hit, the twins' heads differ by", gap(&app), 0.0..1e-4);
    let hit = Hit::new(CHEST, REST[CHEST].translation.into(), Vec3::X * 60.0);
    app.world_mut().write_message(Struck(hero, hit));
    check("the hit moves the head", play(&mut app, 1, gap), 0.03..0.8);
    play(&mut app, 3, gap);
    check("after recovering, the twins' heads differ by", gap(&app), 0.0..1e-3);

    let calm = lean(&app, twin);
    app.insert_resource(Wind(Vec3::X * 8.0));
    let blown = play(&mut app, 1, |app| (lean(app, twin) - calm).x);
    check("the wind carries the fur's tips along", blown, 0.01..0.3);
    Ok(())
}

/// Runs the app, and returns the most that `measure` gave.
fn play(app: &mut App, seconds: u32, measure: impl Fn(&App) -> f32) -> f32 {
    let frames = (0..seconds * FRAME_RATE).map(|_| {
        app.update();
        measure(app)
    });
    frames.max_by(f32::total_cmp).unwrap_or(f32::NAN)
}

fn check(what: &str, metres: f32, expected: std::ops::Range<f32>) {
    println!("{what} {metres:.4} m");
    assert!(expected.contains(&metres), "{what} {metres} m, which is outside {expected:?}");
}

fn joint(app: &App, character: Entity, joint: usize) -> Vec3 {
    let entity = get::<Character>(app, character).joints[joint];
    get::<GlobalTransform>(app, entity).translation()
}

/// The mean of the strands from root to tip, in the world.
fn lean(app: &App, character: Entity) -> Vec3 {
    let Character { fur, species, .. } = get(app, character);
    let strands = fur.points().chunks(species.groom.view().points_per_guide());
    let count = strands.len() as f32;
    let sum: Vec3 = strands.map(|points| points[points.len() - 1] - points[0]).sum();
    get::<Transform>(app, character).rotation * sum / count
}

fn get<C: Component>(app: &App, entity: Entity) -> &C {
    app.world().get(entity).expect("the entity was spawned with it")
}
