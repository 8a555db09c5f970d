//! Legs that reach for goals, hold still, and step.

use core::time::Duration;

use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::{Holds, IkPose, Leg, Legs, LegsSettings, Limb, StepInput, Steps};

const PARENTS: [i16; 7] = [-1, 0, 1, 2, 0, 4, 5];
const ANKLES: [usize; 2] = [3, 6];
const FRAME: Duration = Duration::from_millis(20);

/// Shows a fresh standing pose, whose ankles are 10 cm up, and gives where they are afterwards.
fn posed(change: impl FnOnce(&Legs, &mut IkPose<'_>)) -> [Vec3; 2] {
    let (thigh, shin) = (vec3(0.0, -0.45, 0.1), vec3(0.0, -0.45, -0.1));
    let mut translations = [Vec3::Y, Vec3::X * 0.1, thigh, shin, Vec3::X * -0.1, thigh, shin];
    let (mut rotations, mut model) = ([Quat::IDENTITY; 7], [Affine3A::IDENTITY; 7]);
    let mut pose =
        IkPose::new(&PARENTS, &mut translations, &mut rotations, &[], &mut model).unwrap();
    let legs = [(3, 0.1), (6, -0.1)].map(|(ankle, x)| {
        let limb =
            Limb::two_bone(&PARENTS, pose.model(), [ankle - 2, ankle - 1, ankle], Vec3::Z).unwrap();
        Leg::new(limb, [vec3(x, 0.0, -0.05), vec3(x, 0.0, 0.2)], None)
    });
    change(
        &Legs::new(&PARENTS, pose.model(), 0, &legs, &[], &LegsSettings::default()).unwrap(),
        &mut pose,
    );
    ANKLES.map(|ankle| model[ankle].translation.into())
}

#[test]
fn goals_are_reached_by_sinking_and_never_through_the_floor() {
    let ankles = posed(|legs, pose| {
        legs.reach(&[vec3(0.1, 0.1, 0.4), vec3(-0.1, -0.2, 0.0)], pose).unwrap();
    });
    assert!(
        ankles[0].abs_diff_eq(vec3(0.1, 0.1, 0.4), 1e-3)
            && ankles[1].abs_diff_eq(vec3(-0.1, 0.1, 0.0), 1e-3),
        "{ankles:?}"
    );
    posed(|legs, pose| assert!(legs.reach(&[Vec3::NAN; 2], pose).is_err()));
}

#[test]
fn a_held_foot_stays_in_the_world_while_a_free_one_comes_along() {
    let (mut holds, motion) = (Holds::default(), Affine3A::from_translation(Vec3::Z * 0.01));
    for frame in 0..12 {
        let goals = [vec3(0.1, 0.1, 0.0), vec3(-0.1, 0.1, 0.0)];
        let ankles = posed(|legs, pose| {
            holds.step(legs, &goals, &[true, false], motion, FRAME, pose).unwrap();
        });
        assert!(
            (ankles[0].z + 0.01 * frame as f32).abs() < 1e-4 && ankles[1].z.abs() < 1e-4,
            "{ankles:?}"
        );
    }
}

#[test]
fn a_swing_lifts_the_foot_clear_and_lands_it_where_the_body_will_be() {
    let (mut steps, mut path) = (Steps::default(), Vec::new());
    for frame in 0..=21 {
        let swing = Some(frame as f32 / 20.0).filter(|_| (1..20).contains(&frame));
        let feet = [(Vec3::X * 0.1, swing, 0.7 - 0.02 * frame as f32), (Vec3::X * -0.1, None, 1.0)];
        let input = StepInput::new(&feet)
            .with_velocity(Vec3::Z * 0.4)
            .with_motion(Affine3A::from_translation(Vec3::Z * 0.008));
        let ankles = posed(|legs, pose| {
            steps.step(legs, &input, FRAME, pose).unwrap();
        });
        path.push(ankles.map(|ankle| ankle + Vec3::Z * 0.008 * frame as f32));
    }
    assert!(path.iter().all(|ankles| ankles[1].abs_diff_eq(vec3(-0.1, 0.1, 0.0), 1e-4)));
    assert!(
        path[10][0].y > 0.16 && path[21][0].abs_diff_eq(vec3(0.1, 0.1, 0.4 * 0.7), 1e-3),
        "{path:?}"
    );
}

#[test]
fn a_footfall_is_told_once_as_each_foot_comes_down_even_on_a_clip_that_floats() {
    for (float, rate) in [(0.0, 30), (0.05, 30), (0.0, 240)] {
        let (mut footfalls, mut heard) = (ff_kinematics::Footfalls::default(), Vec::new());
        for frame in 0..3 * rate {
            // The left foot lands on each half second, and the right on each whole one. Both tremble.
            let time = frame as f32 / rate as f32;
            let wave = (time * core::f32::consts::TAU).sin();
            let height =
                |wave: f32| 0.1 + float + 0.15 * wave.max(0.0) + 0.004 * (frame % 2) as f32;
            posed(|legs, pose| {
                let mut model = pose.model().to_vec();
                (model[3].translation.y, model[6].translation.y) = (height(wave), height(-wave));
                let mut landed = [false; 2];
                let step = || {
                    footfalls
                        .step(legs, &PARENTS, &model)
                        .unwrap()
                        .for_each(|leg| landed[leg] = true)
                };
                assert_eq!(allocation_counter::measure(step).count_total, 0);
                heard.extend((0..2).filter(|&leg| landed[leg]).map(|leg| (leg, time)));
                model[3].translation.x = f32::NAN;
                assert!(
                    footfalls.clone().step(legs, &PARENTS, &model).is_err()
                        && footfalls.clone().step(legs, &PARENTS, &[]).is_err()
                );
            });
        }
        heard.retain(|&(_, time)| time < 2.8);
        let is_on_time = |(step, &(leg, time)): (usize, &(usize, f32))| {
            leg == step % 2 && (time - 0.5 * (step + 1) as f32).abs() < 0.08
        };
        assert!(
            heard.len() == 5 && heard.iter().enumerate().all(is_on_time),
            "{float} at {rate}: {heard:?}"
        );
    }
}
