//! The properties that hair solvers tend to lack.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::time::Duration;

use ff_strands::glam::{Affine3A, Quat, Vec3};
use ff_strands::{GroomSettings, SimulationSettings};
use proptest::prelude::*;

use crate::scene::{FRAME, Scene, furthest, mean, mean_shift, seeded, small};
use crate::shapes::Shape;

fn hertz(rate: u32) -> Duration {
    Duration::from_secs(1) / rate
}

/// Identical straight hairs that stand up from a level sheet.
fn brush() -> Scene {
    let look = small().with_lift(FRAC_PI_2).with_variation(0.0).with_clump(0.0);
    let mut scene = Scene::new(Shape::sheet(0.2, 2), look);
    scene.settings = scene.settings.with_gravity(Vec3::ZERO);
    scene
}

fn any_step() -> impl Strategy<Value = Duration> {
    prop_oneof![Just(0), 0..2_000_000_u64, 0..100_000_000_u64, 0..=10_000_000_000_u64]
        .prop_map(Duration::from_nanos)
}

fn any_vector(limit: f32) -> impl Strategy<Value = Vec3> {
    [-limit..limit, -limit..limit, -limit..limit].prop_map(Vec3::from)
}

fn any_material() -> impl Strategy<Value = SimulationSettings> {
    (2.0..20.0_f32, 0.2..1.5_f32, 0.0..=1.0_f32).prop_map(|(frequency, damping, correction)| {
        SimulationSettings::default()
            .with_frequency(frequency)
            .with_damping(damping)
            .with_velocity_correction(correction)
    })
}

fn any_look() -> impl Strategy<Value = GroomSettings> {
    (2..=16_usize, 0.01..0.12_f32, 0.0..FRAC_PI_2).prop_map(|(points, length, lift)| {
        let look = small().with_guide_count(40).with_strand_count(8);
        look.with_points_per_guide(points).with_length(length).with_lift(lift)
    })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn fur_is_finite_and_bounded_for_any_step_up_to_ten_seconds(
        look in any_look(),
        material in any_material(),
        wind in any_vector(100.0),
        frames in prop::collection::vec((any_step(), any_vector(50.0), any_vector(3.0)), 20),
    ) {
        let mut scene = Scene::ball(look);
        scene.settings = material.with_wind(wind);
        for (time_step, shift, turn) in frames {
            scene.capsules = vec![(turn * 0.05, shift * 0.003, 0.05)];
            let motion = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), shift);
            scene.step_moving(motion, time_step);
            scene.assert_intact();
            prop_assert!(scene.fur.points().iter().all(|p| p.length() < 0.1 + 3.0 * look.length));
        }
    }

    #[test]
    fn every_tip_comes_to_rest_on_a_still_body(
        look in any_look(),
        material in any_material(),
        rate in prop::sample::select(vec![20, 60, 240]),
    ) {
        let mut scene = Scene::ball(look);
        scene.settings = material.with_wind(Vec3::X * 10.0);
        scene.run(0.3, hertz(rate));
        scene.settings = material;
        scene.run(8.0, hertz(rate));
        let movement = scene.restlessness([hertz(rate); 10]);
        prop_assert!(movement < 1e-6, "still moving by {movement}");
    }

    #[test]
    fn sag_is_the_same_at_20_60_and_240_hertz(look in any_look(), material in any_material()) {
        let mut scene = Scene::ball(look);
        scene.settings = material;
        let groomed = scene.tips();
        let [slow, usual, fast] = [20, 60, 240].map(|rate| {
            let mut scene = scene.clone();
            scene.run(4.0, hertz(rate));
            mean_shift(&groomed, &scene.tips()).y
        });
        prop_assert!(usual < 0.0);
        prop_assert!((slow / fast - 1.0).abs() < 0.05, "{slow} against {fast}");
        prop_assert!((usual / fast - 1.0).abs() < 0.05, "{usual} against {fast}");
    }

    #[test]
    fn no_energy_is_gained(
        look in any_look(),
        material in any_material(),
        rate in prop::sample::select(vec![20, 60, 240]),
    ) {
        let mut scene = Scene::ball(look);
        let groomed = scene.fur.guide_points().to_vec();
        scene.settings = material.with_gravity(Vec3::X * 20.0);
        scene.run(3.0, hertz(rate));
        scene.settings = material.with_gravity(Vec3::ZERO);
        // Kinetic energy, and that of springs whose frequency rises toward the root.
        let energy = |before: &[Vec3], now: &[Vec3]| -> f32 {
            let count = look.points_per_guide;
            let of_point = |i: usize| {
                let omega = TAU * material.frequency * (count - 1) as f32 / (i % count) as f32;
                ((now[i] - before[i]) * rate as f32).length_squared()
                    + ((now[i] - groomed[i]) * omega).length_squared()
            };
            (0..now.len()).filter(|i| i % count > 0).map(of_point).sum()
        };
        let start = energy(scene.fur.guide_points(), scene.fur.guide_points());
        let mut last = start;
        for _ in 0..2 * rate {
            let before = scene.fur.guide_points().to_vec();
            scene.step(hertz(rate));
            let now = energy(&before, scene.fur.guide_points());
            prop_assert!(now <= last + 0.01 * start && now <= start, "{start}, {last}, then {now}");
            last = now;
        }
        prop_assert!(last < 0.01 * start);
    }
}

#[test]
fn a_level_hair_sags_by_gravity_over_omega_squared() {
    let mut scene = brush();
    let groomed = scene.tips();
    scene.settings = scene.settings.with_gravity(Vec3::X * 9.81).with_frequency(10.0);
    scene.run(2.0, FRAME);
    let expected = 9.81 / (TAU * 10.0).powi(2);
    assert!((mean_shift(&groomed, &scene.tips()).x / expected - 1.0).abs() < 0.02);
}

#[test]
fn a_swing_takes_the_same_course_at_any_frame_rate() {
    let [slow, fast] = [30, 240].map(|rate| {
        let mut scene = brush();
        let groomed = scene.tips();
        scene.settings = scene.settings.with_gravity(Vec3::X).with_frequency(2.0);
        let sample = |_| {
            scene.run(0.1, hertz(rate));
            mean_shift(&groomed, &scene.tips()).x * (TAU * 2.0).powi(2)
        };
        (0..10).map(sample).collect::<Vec<_>>()
    });
    assert!(fast.iter().any(|&sag| sag > 1.2 * fast[9]), "it should overshoot: {fast:?}");
    assert!(slow.iter().zip(&fast).all(|(a, b)| (a - b).abs() < 0.1), "{slow:?}, {fast:?}");
}

#[test]
fn accelerating_bends_fur_as_gravity_does() {
    let mut weighed = brush();
    weighed.settings = weighed.settings.with_drag(0.0);
    let (mut driven, groomed) = (weighed.clone(), weighed.tips());
    weighed.settings.gravity = Vec3::NEG_X * 8.0;
    weighed.run(1.5, FRAME);
    let seconds = FRAME.as_secs_f32();
    for frame in 0..90 {
        let speed = 8.0 * frame as f32 * seconds;
        driven.step_moving(Affine3A::from_translation(Vec3::X * speed * seconds), FRAME);
    }
    assert!(mean_shift(&groomed, &driven.tips()).x < -0.003);
    assert!(furthest(&weighed.tips(), &driven.tips()) < 2e-5);
}

#[test]
fn moving_the_vertices_is_the_same_as_moving_the_character() {
    let mut carried = Scene::ball(small());
    carried.settings.gravity = Vec3::NEG_Y * 9.81;
    let (mut skinned, rest) = (carried.clone(), carried.shape.clone());
    let place = |frame: u32| {
        let swing = (frame as f32 * 0.2).sin();
        Affine3A::from_rotation_translation(Quat::from_rotation_y(swing), Vec3::X * 0.05 * swing)
    };
    for frame in 1..40 {
        carried.step_moving(place(frame - 1).inverse() * place(frame), FRAME);
        skinned.shape = rest.transformed(place(frame));
        skinned.step(FRAME);
    }
    let in_world: Vec<_> = carried.tips().iter().map(|&p| place(39).transform_point3(p)).collect();
    assert!(furthest(&in_world, &skinned.tips()) < 2e-5);
}

#[test]
fn running_through_still_air_is_the_same_as_a_steady_wind() {
    let mut blown = brush();
    let (mut running, groomed) = (blown.clone(), blown.tips());
    blown.settings = blown.settings.with_wind(Vec3::NEG_Z * 3.0).with_gust_strength(0.0);
    blown.run(1.5, FRAME);
    for _ in 0..90 {
        running.step_moving(Affine3A::from_translation(Vec3::Z * 3.0 * FRAME.as_secs_f32()), FRAME);
    }
    assert!(mean_shift(&groomed, &running.tips()).z < -0.005);
    assert!(furthest(&blown.tips(), &running.tips()) < 2e-5);
}

#[test]
fn there_is_no_jitter_when_a_frame_takes_several_substeps_or_none() {
    let mut scene = Scene::ball(small());
    let mut steady = scene.clone();
    let velocity = Vec3::new(1.0, 0.0, 2.0);
    let travel = |time: Duration| Affine3A::from_translation(velocity * time.as_secs_f32());
    for _ in 0..120 {
        scene.step_moving(travel(FRAME), FRAME);
        steady.step_moving(travel(FRAME), FRAME);
    }
    let uneven = [16_000, 0, 100, 45_000, 300, 1_000, 0, 90_000, 4_000, 21_000, 1, 500_000];
    for time_step in uneven.repeat(4).into_iter().map(Duration::from_micros) {
        scene.step_moving(travel(time_step), time_step);
        let jitter = furthest(&scene.tips(), &steady.tips());
        assert!(jitter < 1e-5, "{jitter} after a step of {time_step:?}");
    }
}

#[test]
fn steps_too_short_to_simulate_add_up() {
    let mut fine = Scene::ball(small().with_strand_count(0));
    let (mut coarse, groomed) = (fine.clone(), fine.tips());
    fine.run(0.05, Duration::from_micros(100));
    coarse.run(0.05, Duration::from_micros(500));
    assert!(furthest(&groomed, &fine.tips()) > 0.002);
    assert_eq!(fine.tips(), coarse.tips());
}

#[test]
fn a_teleport_keeps_the_coats_shape() {
    let mut scene = Scene::ball(small());
    scene.settings = scene.settings.with_wind(Vec3::Y * 4.0).with_gust_strength(0.0);
    scene.run(2.0, FRAME);
    let jump = Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X * 5.0);
    let expected: Vec<_> = scene.fur.points().iter().map(|&p| jump.transform_point3(p)).collect();
    scene.shape = scene.shape.transformed(jump);
    let mut dragged = scene.clone();

    scene.fur.teleport();
    scene.step_moving(Affine3A::from_translation(Vec3::Z * 1e4), FRAME);
    for _ in 0..10 {
        assert!(furthest(scene.fur.points(), &expected) < 5e-5);
        scene.step(FRAME);
    }
    dragged.step(FRAME);
    assert!(furthest(dragged.fur.points(), &expected) > 0.005);
}

#[test]
fn a_reset_starts_afresh() {
    let mut scene = Scene::ball(small());
    let fresh = scene.fur.clone();
    scene.run(0.5, FRAME);
    scene.fur.reset();
    scene.step(Duration::ZERO);
    assert!(scene.fur == fresh);
}

#[test]
fn grooms_with_different_point_counts_coexist() {
    let mut scenes = [2, 3, 5, 8, 9, 16, 21, 32]
        .map(|points| Scene::ball(small().with_points_per_guide(points)));
    let groomed = scenes.each_ref().map(Scene::tips);
    for _ in 0..90 {
        scenes.iter_mut().for_each(|scene| scene.step(FRAME));
    }
    let sag = |index: usize| mean_shift(&groomed[index], &scenes[index].tips()).y;
    for (index, scene) in scenes.iter().enumerate() {
        scene.assert_intact();
        assert_eq!(
            scene.groom.point_counts().iter().sum::<u32>() as usize,
            scene.fur.points().len()
        );
        assert!((sag(index) / sag(3) - 1.0).abs() < 0.1, "{} against {}", sag(index), sag(3));
    }
}

#[test]
fn gusts_repeat_with_a_set_period_and_differ_between_strands() {
    let mut scene = brush();
    let period = Duration::from_millis(3300);
    scene.settings = scene.settings.with_wind(Vec3::X * 2.0).with_gust_period(Some(period));
    let groomed = scene.tips();
    let mut after = |seconds| {
        scene.run(seconds, Duration::from_millis(50));
        scene.tips()
    };
    let (first, between, second) = (after(3.0), after(1.3), after(2.0));
    assert!(furthest(&first, &second) < 1e-6);
    assert!(furthest(&first, &between) > 1e-3);
    let average = mean_shift(&groomed, &first);
    assert!(mean(first.iter().zip(&groomed).map(|(a, b)| (a - b).distance(average))) > 5e-4);
}

#[test]
fn a_gale_flattens_fur_but_not_into_the_skin() {
    let mut scene = Scene::new(Shape::sheet(0.2, 2), small());
    scene.settings.wind = Vec3::new(5.0, -60.0, 0.0);
    let mut unguarded = scene.clone();
    for _ in 0..60 {
        scene.step(FRAME);
        assert!(scene.fur.guide_points().iter().all(|point| point.y >= 0.0));
    }
    assert!(mean(scene.tips().iter().map(|tip| tip.y)) < 0.008);
    unguarded.settings.keep_above_skin = false;
    unguarded.run(1.0, FRAME);
    assert!(mean(unguarded.tips().iter().map(|tip| tip.y)) < 0.0);
}
