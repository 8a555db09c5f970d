//! Profiles, weights, hits and the calls for a host's own physics.

use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, FLOOR, FRAME, assert_below, distance, largest};
use crate::rigs::*;

fn bits(transform: &Affine3A) -> [u32; 12] {
    transform.to_cols_array().map(f32::to_bits)
}

fn is_animated(character: &Character) -> bool {
    character.pose.iter().map(bits).eq(character.animated.iter().map(bits))
}

fn wave(character: &mut Character, frame: usize) {
    character.animated = character.rig.waving(frame as f32 / 60.0);
    character.step();
}

#[test]
fn animated_gives_the_input_pose_bit_for_bit() {
    let mut character = Character::new(Rig::humanoid(), Profile::Animated);
    for frame in 0..200 {
        match frame {
            30 => character.set_profile(Profile::Ragdoll),
            100 => character.set_profile(Profile::Animated),
            _ => {}
        }
        wave(&mut character, frame);
        assert!(
            (100..120).contains(&frame) || is_animated(&character) != (30..100).contains(&frame)
        );
    }
}

#[test]
fn a_ragdoll_takes_almost_no_guidance() {
    let mut waving = Character::new(Rig::humanoid(), Profile::Ragdoll);
    waving.push(CHEST, Vec3::Z * 30.0);
    (0..300).for_each(|frame| wave(&mut waving, frame));
    assert_below(waving.place(HEAD).y, 0.4, "the head's height");
    let lying = waving.place(FOREARM);
    (300..360).for_each(|frame| wave(&mut waving, frame));
    assert_below(waving.place(FOREARM).distance(lying), 0.05, "the arm's movement");
}

#[test]
fn below_a_bone_moves_only_that_subtree() {
    // The collar bone has no body, and so stays animated.
    let mut character = Character::new(Rig::humanoid(), Profile::BelowBone(UPPER_ARM - 1));
    for frame in 0..120 {
        wave(&mut character, frame);
        for joint in 0..character.pose.len() {
            let is_same = bits(&character.pose[joint]) == bits(&character.animated[joint]);
            assert_eq!(is_same, !character.rig.is_below(joint, UPPER_ARM), "joint {joint}");
        }
        assert_below(character.stretch(), 1e-5, "the stretch");
        assert_below(character.departure(), 0.4, "the departure");
    }
}

#[test]
fn secondary_motion_lags_and_follows_closely() {
    let mut character = Character::new(Rig::humanoid(), Profile::SecondaryMotion);
    character.run(60);
    assert_below(character.departure(), 1e-4, "the sag");
    (0..30).for_each(|frame| wave(&mut character, frame));
    let lag = largest((30..200).map(|frame| {
        wave(&mut character, frame);
        character.departure()
    }));
    assert!((0.002..0.03).contains(&lag), "{lag}");

    // Setting off leaves it behind for a moment, and a steady speed does not.
    character.run(60);
    character.motion = Affine3A::from_translation(Vec3::Z * 2.0 / 60.0);
    character.run(2);
    assert!(character.place(HEAD).z < character.animated[HEAD].translation.z - 0.005);
    character.run(90);
    assert_below(character.departure(), 0.01, "the lag at a steady speed");
}

#[test]
fn strength_scales_every_drive() {
    let sag = |strength| {
        let mut character = Character::new(Rig::humanoid(), Profile::BelowBone(UPPER_ARM));
        character.state.set_strength(strength).unwrap();
        character.run(240);
        character.departure()
    };
    assert_below((sag(4.0) / sag(8.0) - 2.0).abs(), 0.1, "the error in the ratio of sags");
    assert!(sag(0.0) > 2.0 * sag(1.0));
}

#[test]
fn bones_without_a_body_follow_their_parent() {
    let mut character = Character::dropped(3);
    for frame in 0..90 {
        wave(&mut character, frame);
        for (joint, parent) in [(FINGER, HAND), (UPPER_ARM - 1, CHEST)] {
            let local = |pose: &[Affine3A]| pose[parent].inverse() * pose[joint];
            assert!(local(&character.pose).abs_diff_eq(local(&character.animated), 1e-4));
        }
    }
}

#[test]
fn the_pose_shows_the_bodies() {
    let mut character = Character::dropped(5);
    for _ in 0..90 {
        character.step();
        for (body, motion) in character.bodies() {
            let moved = character.pose[body.joint] * character.rig.rest[body.joint].inverse();
            assert_below(
                moved.transform_point3(body.centre()).distance(motion.position),
                1e-4,
                "the miss",
            );
        }
    }
}

#[test]
fn a_weight_fades_evenly_and_a_bone_with_none_rides_its_parent() {
    let mut character = Character::dropped(1);
    character.step();
    let ragdoll = character.ragdoll.clone();
    character.state.fade_weight(ragdoll.view(), SHIN, 0.0, Duration::from_secs(1)).unwrap();
    for frame in 1..=70 {
        character.step();
        let expected = (1.0 - frame as f32 / 60.0).max(0.0);
        assert_below(
            (character.state.weight(ragdoll.view(), SHIN).unwrap() - expected).abs(),
            1e-4,
            "the error",
        );
        assert_eq!(character.state.weight(ragdoll.view(), THIGH), Ok(1.0));
    }
    let local = |pose: &[Affine3A]| pose[THIGH].inverse() * pose[SHIN];
    assert!(local(&character.pose).abs_diff_eq(local(&character.animated), 1e-4));
    // The simulated shin straightens too, so the one that is shown stays out of the floor.
    character.run(60);
    let bodies = character.bodies();
    let rotation = |joint| bodies[ragdoll.view().body_of(joint).unwrap()].1.rotation;
    assert_below(rotation(SHIN).angle_between(rotation(THIGH)), 0.02, "the bend");
}

#[test]
fn changing_profile_or_weight_never_pops_or_stretches_a_bone() {
    use Profile::*;
    let profiles = [Animated, Ragdoll, BelowBone(CHEST), BelowBone(THIGH), SecondaryMotion];
    for from in profiles {
        let mut start = Character::new(Rig::humanoid(), from);
        (0..150).for_each(|frame| wave(&mut start, frame));
        for change in 0..profiles.len() + 3 {
            let mut character = start.clone();
            match profiles.get(change) {
                Some(&profile) => character.set_profile(profile),
                None => {
                    let (joint, weight) =
                        [(PELVIS, 0.0), (CHEST, 0.5), (UPPER_ARM, 1.0)][change - profiles.len()];
                    character.state.set_weight(start.ragdoll.view(), joint, weight).unwrap();
                }
            }
            // A pop does not shrink with the time step: at 2 ms, it would show as a great speed.
            for tick in 1..400 {
                let before = character.pose.clone();
                character.animated = character.rig.waving(149.0 / 60.0 + tick as f32 * 0.002);
                character.try_step(Duration::from_millis(2)).unwrap();
                assert_below(
                    distance(&character.pose, &before),
                    0.025,
                    &format!("the jump from {from:?} to {change} at {tick}"),
                );
                assert_below(character.stretch(), 1e-5, "the stretch");
            }
        }
    }
}

#[test]
fn a_half_weight_does_not_flip_as_the_body_turns_past_half_a_revolution() {
    let mut character = Character::new(Rig::chain(1, Vec3::ZERO, Vec3::X), Profile::Ragdoll);
    let view = character.ragdoll.view();
    character.state.set_weight(view, 0, 0.5).unwrap();
    let input = PhysicalInput::new(&character.animated);
    character.state.update_targets(view, &character.settings, &input, FRAME).unwrap();
    for angle in (0..50).map(|step| step as f32 * 0.1) {
        let simulated = [(Vec3::X * 0.15, Quat::from_rotation_y(angle))];
        character.state.blend(view, &character.animated, &simulated, &mut character.pose).unwrap();
        assert!(
            character.pose[0]
                .matrix3
                .abs_diff_eq(Affine3A::from_rotation_y(angle / 2.0).matrix3, 1e-4)
        );
    }
}

#[test]
fn a_hit_reaction_agrees_at_30_60_and_144_hz() {
    let film = |rate: u32, ground, impulse| {
        let mut character =
            Character { ground, ..Character::new(Rig::humanoid(), Profile::Animated) };
        let time = |frame: u32| Duration::from_secs(frame.into()) / rate;
        let mut poses = Vec::new();
        character.try_step(Duration::ZERO).unwrap();
        for frame in 1..=3 * rate {
            character.animated = character.rig.waving(time(frame).as_secs_f32());
            character.try_step(time(frame) - time(frame - 1)).unwrap();
            if frame == rate / 2 {
                character.hit(CHEST, impulse);
            }
            if frame % (rate / 6) == 0 {
                poses.push((character.pose.clone(), character.departure()));
            }
        }
        assert!(is_animated(&character), "it did not recover");
        poses
    };
    let around = |turn: u8| Quat::from_rotation_y(turn.into()) * vec3(30.0, 0.0, -80.0);
    let cases = (0..6).map(around).flat_map(|blow| [(None, 0.03, blow), (FLOOR, 0.05, blow)]);
    for (ground, share, impulse) in cases {
        let reference = film(60, ground, impulse);
        let flinch = largest(reference.iter().map(|pose| pose.1));
        assert!(flinch > 0.1, "{flinch}");
        for poses in [30, 144].map(|rate| film(rate, ground, impulse)) {
            let difference =
                largest(poses.iter().zip(&reference).map(|(a, b)| distance(&a.0, &b.0)));
            assert_below(difference, share * flinch, "the difference");
        }
    }
}

#[test]
fn a_hit_weakens_around_the_bone_and_recovers_by_half_life() {
    let mut character = Character::new(Rig::humanoid(), Profile::SecondaryMotion);
    character.step();
    character.hit(FINGER, Vec3::Z);
    let weakness = |character: &Character, joint| {
        let view = character.ragdoll.view();
        let target = character.state.targets(view).nth(view.body_of(joint).unwrap()).unwrap();
        1.0 - (target.drive.orientation / character.state.drive(view, joint).unwrap().orientation)
            .sqrt()
    };
    character.step();
    let first = weakness(&character, HAND);
    assert!(first > 0.85 && weakness(&character, CHEST) < 0.6 && weakness(&character, SHIN) < 0.4);
    character.run(18);
    assert_below(
        (weakness(&character, HAND) / first - 0.5).abs(),
        1e-3,
        "the error in the half-life",
    );
}

#[test]
fn a_host_gets_targets_and_a_blend_that_closes_its_joints() {
    let Character { rig, ragdoll, mut state, settings, mut pose, .. } =
        Character::new(Rig::humanoid(), Profile::SecondaryMotion);
    let (view, mut animated) = (ragdoll.view(), rig.rest.clone());
    for _ in 0..3 {
        rig.turn(&mut animated, UPPER_ARM, Vec3::Z * 0.05);
        state.update_targets(view, &settings, &PhysicalInput::new(&animated), FRAME).unwrap();
    }
    let targets: Vec<_> = state.targets(view).collect();
    let [arm, forearm] = [UPPER_ARM, FOREARM].map(|joint| targets[view.body_of(joint).unwrap()]);
    assert!(arm.local_rotation.abs_diff_eq(Quat::from_rotation_z(0.15), 1e-5));
    assert!(arm.local_angular_velocity.abs_diff_eq(Vec3::Z * 3.0, 1e-2));
    assert!(forearm.angular_velocity.abs_diff_eq(Vec3::Z * 3.0, 1e-2));
    assert!(forearm.local_angular_velocity.abs_diff_eq(Vec3::ZERO, 1e-2));
    let lever = forearm.position - Vec3::from(animated[UPPER_ARM].translation);
    assert!(forearm.velocity.abs_diff_eq((Vec3::Z * 3.0).cross(lever), 0.04));

    // The engine has moved it all by a metre, and let the joints drift apart.
    let drifted = |(index, target): (usize, &BodyTarget)| {
        (target.position + vec3(1.0, 0.01 * index as f32, 0.0), target.rotation)
    };
    let simulated: Vec<_> = targets.iter().enumerate().map(drifted).collect();
    state.blend(view, &animated, &simulated, &mut pose).unwrap();
    for (pose, &animated) in pose.iter().zip(&animated).skip(PELVIS) {
        assert!(pose.abs_diff_eq(Affine3A::from_translation(Vec3::X) * animated, 1e-5));
    }
}
