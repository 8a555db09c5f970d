use furfiend_kit::glam::{Quat, Vec3};
use furfiend_kit::{Character, Controls, Model};

use crate::worm::{FRAME, worm};

fn controls() -> Controls {
    Controls::default().with_clip(Some(0)).with_wind(Vec3::X * 3.0)
}

fn physical(model: &Model) -> Character {
    let mut character = Character::new(model, 3).unwrap();
    character.physics = Some(model.physics().unwrap());
    character
}

fn played(model: &Model, frames: u32) -> Character {
    let mut character = physical(model);
    (0..frames).for_each(|_| character.step(model, &controls(), FRAME).unwrap());
    character
}

#[test]
fn the_stages_one_by_one_make_the_whole_step() {
    let (model, controls) = (worm(1.0), controls());
    let mut staged = physical(&model);
    for _ in 0..20 {
        staged.animate(&model, &controls, FRAME).unwrap();
        staged.look(&model, &controls, FRAME).unwrap();
        staged.simulate_physics(&model, &controls, FRAME).unwrap();
        staged.skin(&model).unwrap();
        staged.simulate_fur(&model, &controls, FRAME).unwrap();
        staged.interpolate_fur(&model).unwrap();
    }
    assert!(staged.model_pose[3].translation.x > 0.3, "the clip does not play");
    assert!(staged.furs[0].points() == played(&model, 20).furs[0].points());
}

#[test]
fn a_pose_of_the_callers_own_moves_the_skin_and_the_fur() {
    let (model, controls) = (worm(1.0), Controls::default().with_idle(false));
    let mut character = Character::new(&model, 1).unwrap();
    character.pose.rotations[0] = Quat::from_rotation_arc(Vec3::Z, Vec3::Y);
    character.add_idle(&model, &controls, FRAME).unwrap();
    character.settle(&model, &controls).unwrap();
    for points in [character.surface.positions(), character.furs[0].points()] {
        let top = points.iter().map(|point| point.y).fold(0.0, f32::max);
        assert!((top - 3.0).abs() < 0.1 && points.iter().all(|point| point.z.abs() < 0.3));
    }
}

#[test]
fn a_model_in_other_units_moves_as_it_does_in_metres() {
    // A power of two rounds alike, so the same roots are picked.
    let [metres, other] = [1.0, 64.0].map(|unit| played(&worm(unit), 30));
    let pairs = metres.furs[0].points().iter().zip(other.furs[0].points());
    let gaps: Vec<_> = pairs.map(|(&small, &large)| small.distance(large / 64.0)).collect();
    let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
    assert!(gaps.len() > 1_000 && mean < 1e-3, "they are {mean} m apart");
}

#[test]
fn a_frame_allocates_nothing() {
    let model = worm(1.0);
    let mut character = played(&model, 1);
    let mut count = || {
        let step = || character.step(&model, &controls(), FRAME).unwrap();
        allocation_counter::measure(step).count_total
    };
    // Sharing work out allocates, so the pool has one thread.
    #[cfg(feature = "rayon")]
    let mut count =
        || rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(&mut count);
    assert_eq!(count(), 0);
}

#[test]
fn what_does_not_fit_is_named() {
    let (mut model, mut character) = (worm(1.0), played(&worm(1.0), 1));
    let mut failure = |model: &Model, controls: Controls| {
        character.step(model, &controls, FRAME).unwrap_err().to_string()
    };
    assert!(failure(&model, controls().with_clip(Some(7))).contains("no clip 7"));
    assert!(failure(&model, controls().with_wind(Vec3::NAN)).contains("wind"));
    model.ragdoll = None;
    assert!(failure(&model, controls()).contains("`fit_ragdoll`"));
}

/// A few copies of each lie on the stack as a scene is set up, and Windows and WebAssembly give it 1 MB.
#[test]
fn a_model_and_a_character_are_small_enough_to_move() {
    assert!(size_of::<furfiend_kit::Model>() < 8 << 10);
    assert!(size_of::<furfiend_kit::Character>() < 16 << 10);
}
