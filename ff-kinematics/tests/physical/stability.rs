//! Awkward rigs and awkward frames.

use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, assert_below, distance};
use crate::rigs::{CHEST, HAND, Rig};

/// Lets a limp character fall, and checks that it holds together and settles.
#[track_caller]
fn check_fall(mut character: Character, metre: f32) {
    for _ in 0..600 {
        character.step();
        assert_below(character.joint_gap() / metre, 0.005, "the gap");
        assert_below(character.limit_excess(), 3.0, "the excess");
        assert_below(character.top_speed() / metre, 20.0, "the speed");
    }
    assert!(character.state.is_asleep(), "it still moves at {}", character.top_speed() / metre);
    assert_below(character.lowest().abs() / metre, 0.002, "the distance from the ground");
}

#[test]
fn teleports_stay_stable() {
    let far =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), vec3(1e4, 0.0, -300.0));
    let near = Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X);
    for profile in [Profile::SecondaryMotion, Profile::BelowBone(CHEST), Profile::Ragdoll] {
        let mut stays = Character::new(Rig::humanoid(), profile);
        stays.run(10);
        let (mut announced, mut unannounced, mut cut) =
            (stays.clone(), stays.clone(), stays.clone());
        announced.state.teleport();
        (announced.motion, unannounced.motion) = (near, far);
        let shift = Affine3A::from_translation(Vec3::X * 50.0);
        cut.animated.iter_mut().for_each(|joint| *joint = shift * *joint);
        for _ in 0..10 {
            for character in [&mut stays, &mut announced, &mut unannounced, &mut cut] {
                character.step();
                character.motion = Affine3A::IDENTITY;
            }
            let shifted: Vec<_> = stays.pose.iter().map(|&joint| shift * joint).collect();
            assert_below(distance(&announced.pose, &stays.pose), 1e-3, "the announced difference");
            assert_below(
                distance(&unannounced.pose, &stays.pose),
                1e-3,
                "the unannounced difference",
            );
            assert_below(distance(&cut.pose, &shifted), 5e-3, "the difference after a cut");
        }
    }
}

#[test]
fn a_ragdoll_stays_in_the_world_while_its_model_space_moves() {
    let (mut still, mut moving) = (Character::dropped(2), Character::dropped(2));
    let mut to_world = Affine3A::IDENTITY;
    for _ in 0..20 {
        still.step();
        moving.step();
        to_world *= moving.motion;
        moving.motion =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(0.1), Vec3::Z * 0.05);
        let in_world: Vec<_> = moving.pose.iter().map(|&joint| to_world * joint).collect();
        assert_below(distance(&in_world[1..], &still.pose[1..]), 2e-3, "the difference");
    }
}

#[test]
fn a_one_second_hitch_stays_stable() {
    let mut falling = Character::dropped(4);
    falling.run(25);
    falling.try_step(Duration::from_secs(1)).unwrap();
    check_fall(falling, 1.0);

    for hitch in [Duration::from_secs(1), Duration::MAX] {
        let mut runner = Character::new(Rig::humanoid(), Profile::SecondaryMotion);
        let stride = Affine3A::from_translation(Vec3::Z * 4.0 / 60.0);
        runner.motion = stride;
        runner.run(60);
        runner.motion = Affine3A::from_translation(Vec3::Z * 4.0);
        runner.animated = runner.rig.waving(1.0);
        runner.try_step(hitch).unwrap();
        runner.motion = stride;
        for _ in 0..30 {
            assert_below(runner.departure(), 0.25, "the departure");
            runner.step();
        }
        assert_below(runner.departure(), 0.01, "what is left of it");
    }
}

#[test]
fn scaled_rigs_stay_stable() {
    for metre in [0.001, 0.1, 100.0, 1e4] {
        let place = Affine3A::from_scale(Vec3::splat(metre)) * Affine3A::from_rotation_x(0.1);
        let rig = Rig::humanoid().transformed(place * Affine3A::from_translation(Vec3::Y * 0.3));
        let mut character = Character::new(rig, Profile::Ragdoll);
        character.settings = character.settings.scaled(metre);
        check_fall(character, metre);
    }

    // Joints with uneven, mirrored and collapsed scales of their own keep them.
    let mut rig = Rig::humanoid();
    let scales = [vec3(0.01, 0.01, 0.01), vec3(1.0, 3.0, 0.5), vec3(-1.0, 1.0, 1.0), Vec3::ZERO];
    for (joint, scale) in rig.rest.iter_mut().zip(scales.into_iter().cycle()) {
        *joint *= Affine3A::from_scale(scale);
    }
    let mut character = Character::new(rig, Profile::Ragdoll);
    character.push(CHEST, Vec3::X * 20.0);
    check_fall(character.clone(), 1.0);
    character.run(60);
    for (pose, rest) in character.pose.iter().zip(&character.rig.rest) {
        let shape = |joint: &Affine3A| joint.matrix3.transpose() * joint.matrix3;
        assert!(shape(pose).abs_diff_eq(shape(rest), 1e-4));
    }
}

#[test]
fn near_zero_length_bones_stay_stable() {
    for (length, radius) in [(0.0, 0.04), (1e-6, 0.04), (1e-4, 0.004)] {
        let (mut rig, mut from) = (Rig::default(), Vec3::Y);
        for link in 0..7 {
            let (length, radius) = if link % 2 == 1 { (length, radius) } else { (0.3, 0.05) };
            let to = from + vec3(1.0, 0.4, 0.2 * f32::from(link)).normalize() * length;
            rig.bone(link - 1, from, to, radius);
            from = to;
        }
        check_fall(Character::new(rig, Profile::Ragdoll), 1.0);
    }
}

#[test]
fn mass_ratios_of_100_to_1_stay_stable() {
    for heavy in 0..2 {
        let Character { rig, .. } = Character::dropped(3);
        let ragdoll =
            rig.edited(|body| body.mass = if body.joint % 2 == heavy { 10.0 } else { 0.1 });
        check_fall(Character::with_ragdoll(ragdoll, rig, Profile::Ragdoll), 1.0);
    }

    // A wrecking ball on a light chain.
    let rig = Rig::chain(6, Vec3::Y * 3.0, Vec3::X);
    let ragdoll = rig.edited(|body| {
        (body.mass, body.limit) = (if body.joint == 5 { 100.0 } else { 1.0 }, Limit::Free);
    });
    let mut chain = Character::with_ragdoll(ragdoll, rig, Profile::BelowBone(1));
    chain.state.set_strength(0.0).unwrap();
    chain.step();
    let start = chain.energy();
    for _ in 0..600 {
        chain.step();
        assert_below(chain.joint_gap(), 0.005, "the gap");
        assert_below(chain.energy(), start * 1.001, "the energy");
    }
}

#[test]
fn a_huge_blow_and_a_start_underground_stay_stable() {
    let mut struck = Character::new(Rig::humanoid(), Profile::Animated);
    struck.hit(HAND, Vec3::splat(1e9));
    for _ in 0..200 {
        struck.step();
        assert_below(struck.stretch(), 1e-3, "the stretch");
    }
    assert_eq!(struck.pose, struck.animated);

    let mut buried = Character::new(Rig::humanoid(), Profile::Ragdoll);
    buried.ground = Some((Vec3::Y * 0.6, Vec3::Y));
    for _ in 0..400 {
        buried.step();
        assert_below(buried.centre_of_mass().y, 1.8, "the height");
    }
    assert_below((buried.lowest() - 0.6).abs(), 0.002, "the distance from the ground");
}
