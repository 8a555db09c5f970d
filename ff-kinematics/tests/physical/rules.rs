//! The rules that every crate keeps.

use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Mat3, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, FLOOR, FRAME, assert_below, distance};
use crate::rigs::{CHEST, Rig};

fn eventful(character: &mut Character, frames: std::ops::Range<u64>) {
    for frame in frames {
        match frame {
            10 => character.hit(CHEST, Vec3::Z * 60.0),
            50 => character.set_profile(Profile::Ragdoll),
            140 => character.set_profile(Profile::SecondaryMotion),
            _ => {}
        }
        character.try_step(Duration::from_millis(5 + frame * 7 % 23)).unwrap();
    }
}

#[test]
fn a_snapshot_replays_to_the_same_bits() {
    let mut original = Character::new(Rig::humanoid(), Profile::Animated);
    eventful(&mut original, 0..95);
    let mut copy = original.clone();
    #[cfg(feature = "serde")]
    {
        copy.state =
            serde_json::from_str(&serde_json::to_string(&original.state).unwrap()).unwrap();
    }
    // Scratch that another character has used makes no difference.
    let mut other = Character::dropped(7);
    other.run(50);
    copy.scratch = other.scratch;
    eventful(&mut original, 95..150);
    eventful(&mut copy, 95..150);
    assert_eq!(
        format!("{:?}", (&copy.state, &copy.pose)),
        format!("{:?}", (&original.state, &original.pose))
    );
}

#[test]
fn a_reset_starts_afresh() {
    let mut used = Character::new(Rig::humanoid(), Profile::Animated);
    eventful(&mut used, 0..95);
    used.state.reset();
    let mut fresh = Character::new(Rig::humanoid(), Profile::Ragdoll);
    used.run(30);
    fresh.run(30);
    assert_eq!(used.state, fresh.state);
}

#[test]
fn no_step_allocates() {
    let mut character = Character::new(Rig::humanoid(), Profile::Animated);
    character.colliders = vec![Collider::capsule((Vec3::X, Vec3::Z, 0.3))];
    assert_eq!(allocation_counter::measure(|| eventful(&mut character, 0..160)).count_total, 0);
}

#[test]
fn arrays_build_and_step_to_the_same_bits_with_no_allocator() {
    let mut owned = Character::new(Rig::humanoid(), Profile::Ragdoll);
    owned.run(60);
    let (rig, mut pose) = (&owned.rig, [Affine3A::IDENTITY; 20]);
    let allocations = allocation_counter::measure(|| {
        let (mut buffer, capsules) = ([Body::default(); 16], rig.capsules.iter().copied());
        let settings = RagdollSettings::default();
        let bodies = fit_bodies(&rig.parents, &rig.rest, capsules, &settings, &mut buffer).unwrap();
        let ragdoll = RagdollView::new(&rig.parents, &rig.rest, bodies).unwrap();
        let mut state = PhysicalState::in_buffer(ragdoll, [BodyState::default(); 15]).unwrap();
        state.set_profile(ragdoll, Profile::Ragdoll).unwrap();
        let input = PhysicalInput::new(&rig.rest).with_ground(FLOOR);
        for _ in 0..60 {
            let mut scratch = [BodyScratch::default(); 15];
            state.step(ragdoll, &owned.settings, &input, FRAME, &mut pose, &mut scratch).unwrap();
        }
    });
    assert_eq!((allocations.count_total, &pose[..]), (0, &owned.pose[..]));
}

#[test]
fn characters_on_other_threads_give_the_same_bits() {
    let fall = |case| {
        let mut character = Character::dropped(case);
        character.run(60);
        character.state
    };
    let threads = [0, 1].map(|case| std::thread::spawn(move || fall(case)));
    assert_eq!(threads.map(|thread| thread.join().unwrap()), [0, 1].map(fall));
}

#[test]
fn centimetres_z_up_left_handed_give_the_matching_result() {
    let convert = Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y) * 100.0);
    let impulses = [vec3(30.0, 10.0, -60.0), vec3(-70.0, 0.0, 20.0), vec3(15.0, -20.0, 80.0)];
    let falls = [(Profile::Animated, 90), (Profile::Ragdoll, 40)];
    for ((profile, frames), impulse) in falls.into_iter().flat_map(|a| impulses.map(|b| (a, b))) {
        let mut metres = Character::new(Rig::humanoid(), profile);
        let mut other = Character::new(Rig::humanoid().transformed(convert), profile);
        other.settings = other.settings.with_gravity(Vec3::Z * -9.81).scaled(100.0);
        other.ground = Some((Vec3::ZERO, Vec3::Z));
        metres.hit(CHEST, impulse);
        other.hit(CHEST, convert.transform_vector3(impulse));
        for _ in 0..frames {
            metres.step();
            other.step();
            let back: Vec<_> = other.pose.iter().map(|&joint| convert.inverse() * joint).collect();
            assert_below(distance(&back, &metres.pose), 0.003, "the difference");
        }
    }
}
