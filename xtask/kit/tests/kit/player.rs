use std::time::Duration;

use furfiend_kit::ff_rig::{Clip, Interpolation, Pose, Track};
use furfiend_kit::glam::Vec3;
use furfiend_kit::{Model, OwnClip, PlaySettings, Player};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::worm::{FRAME, worm};

/// In a second, the first takes the root 2 along Z, and the second holds it at a height of 3.
fn clips(model: &Model) -> [OwnClip; 2] {
    [[Vec3::Y, Vec3::Y + Vec3::Z * 2.0], [Vec3::Y * 3.0; 2]].map(|keys| {
        let track = Track::translation(0, Interpolation::Linear, [0.0, 1.0], keys);
        OwnClip::new(model, Clip::new("", [track]).unwrap()).unwrap()
    })
}

/// Gives the root's last place, and all the travel.
fn play(player: &mut Player, model: &Model, clips: &[OwnClip], frames: u32) -> (Vec3, Vec3) {
    let rest = model.rig.own_skeleton().rest();
    let (mut pose, mut travel) = (rest.clone(), Vec3::ZERO);
    for _ in 0..frames {
        pose.clone_from(rest);
        let step = || travel += player.step(model, clips, FRAME, &mut pose, &mut []).unwrap();
        assert_eq!(allocation_counter::measure(step).count_total, 0);
    }
    (pose.translations[0], travel)
}

fn settings(change: impl FnOnce(&mut PlaySettings)) -> PlaySettings {
    let mut settings = PlaySettings::default();
    change(&mut settings);
    settings
}

#[test]
fn a_clip_fades_in_over_the_pose_beneath_and_out_again() {
    let model = worm(1.0);
    let (clips, mut player, fade) =
        (clips(&model), Player::new(&model), settings(|it| it.fade = 0.4));
    player.play(&clips, &[(1, 1.0)], &fade).unwrap();
    assert!(play(&mut player, &model, &clips, 10).0.abs_diff_eq(Vec3::Y * 2.0, 1e-4));
    assert!(play(&mut player, &model, &clips, 11).0 == Vec3::Y * 3.0 && player.covers());
    player.play(&clips, &[], &fade).unwrap();
    assert_eq!(play(&mut player, &model, &clips, 21).0, Vec3::Y);
}

#[test]
fn root_motion_counts_every_loop_and_a_clip_that_does_not_loop_ends_once() {
    let model = worm(1.0);
    let (clips, mut player) = (clips(&model), Player::new(&model));
    let mut moving = settings(|it| (it.fade, it.root_motion) = (0.0, true));
    player.play(&clips, &[(0, 1.0)], &moving).unwrap();
    let (place, travel) = play(&mut player, &model, &clips, 125);
    assert!(place.abs_diff_eq(Vec3::Y, 1e-4) && travel.abs_diff_eq(Vec3::Z * 5.0, 1e-3));

    moving.looping = false;
    player.play(&clips, &[(0, 1.0)], &moving).unwrap();
    let ends = (0..60).filter(|_| (play(&mut player, &model, &clips, 1), player.ended()).1 == [0]);
    assert_eq!(ends.count(), 1);
}

/// A weight, a fade and a speed; a clip; whether it loops and moves; a time step; and a count of joints.
type Call = ([f32; 3], usize, [bool; 2], Duration, usize);

#[test]
fn any_input_gives_a_finite_pose_or_an_error() {
    let model = worm(1.0);
    let awkward = &[f32::NAN, f32::INFINITY, 1e6, -1e6, 1e-20, 1e-44, 0.0][..];
    let wild = prop_oneof![0.0_f32..2.0, prop::sample::select(awkward)];
    let time = prop::sample::select(vec![Duration::ZERO, FRAME, Duration::MAX]);
    let calls =
        ([wild.clone(), wild.clone(), wild], 0..3_usize, any::<[bool; 2]>(), time, 3..5_usize);
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    let config =
        ProptestConfig { rng_seed, failure_persistence, ..ProptestConfig::with_cases(1_000) };
    let clips = clips(&model);
    let trial = |calls: Vec<Call>| {
        let mut player = Player::new(&model);
        for ([weight, fade, speed], clip, [looping, moves], time_step, joints) in calls {
            let wild = settings(|it| {
                (it.fade, it.speed, it.looping, it.root_motion) = (fade, speed, looping, moves)
            });
            player.play(&clips, &[(clip, weight)], &wild).ok();
            let mut pose = Pose::identity(joints);
            let travel = player.step(&model, &clips, time_step, &mut pose, &mut []);
            prop_assert!(pose.translations.iter().chain(&travel).all(|it| it.is_finite()));
        }
        player.play(&clips, &[(1, 1.0)], &PlaySettings::default()).unwrap();
        prop_assert_eq!(play(&mut player, &model, &clips, 14).0, Vec3::Y * 3.0);
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(calls, 4), trial).unwrap();
}
