//! What the builder makes of a skeleton.

use ff_kinematics::glam::{Quat, Vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, assert_below};
use crate::rigs::*;

#[test]
fn knees_and_elbows_become_hinges_that_fold_the_right_way() {
    let ragdoll = Rig::humanoid().ragdoll();
    let body = |joint| ragdoll.view().bodies()[ragdoll.view().body_of(joint).unwrap()];
    for (joint, forward) in [(SHIN, -1.0), (FOREARM, 1.0)] {
        let Body { limit: Limit::Hinge { axis, range }, capsule, .. } = body(joint) else {
            panic!("joint {joint} is no hinge");
        };
        let folded = Quat::from_axis_angle(axis, 1.2) * (capsule.1 - capsule.0).normalize();
        assert!(folded.z * forward > 0.9 && range[0] > -0.6 && range[1] > 1.8);
    }
    for joint in [CHEST, HEAD, UPPER_ARM, HAND, THIGH] {
        assert!(matches!(body(joint).limit, Limit::Ball { .. }));
    }
    assert_below((ragdoll.view().mass() - 70.0).abs(), 1e-3, "the error in mass");
}

#[test]
fn self_collision_skips_neighbours() {
    let ragdoll = Rig::humanoid().ragdoll();
    let view = ragdoll.view();
    let collides = |a, b| view.collides(view.body_of(a).unwrap(), view.body_of(b).unwrap());
    assert!(!collides(THIGH, SHIN) && !collides(SHIN, PELVIS) && !collides(HAND, HAND));
    assert!(collides(HAND, CHEST) && collides(THIGH, THIGH + 8) && collides(HEAD, SHIN));
    assert!(!view.collides(3, 500));
}

#[test]
fn hips_with_no_capsule_still_hold_the_legs_on() {
    let mut rig = Rig::humanoid();
    rig.capsules.retain(|capsule| capsule.0 != PELVIS);
    rig.capsules.reverse();
    let mut character = Character::new(rig, Profile::Ragdoll);
    let bodies = character.ragdoll.view().bodies();
    assert_eq!((bodies.len(), bodies[0].joint), (15, PELVIS));
    character.run(120);
    assert_below(character.stretch(), 1e-5, "the stretch");
}

#[test]
fn separate_skeletons_fall_separately() {
    let mut rig = Rig::chain(2, Vec3::Y, Vec3::X);
    rig.bone(-1, Vec3::ONE * 2.0, Vec3::ONE * 2.1, 0.05);
    let mut character = Character::new(rig, Profile::Ragdoll);
    character.run(180);
    assert!(
        character.bodies().iter().all(|(_, motion)| (0.035..0.055).contains(&motion.position.y))
    );
}

#[test]
fn limits_give_way_to_the_animation() {
    let mut character = Character::new(Rig::humanoid(), Profile::SecondaryMotion);
    // An arm right overhead, and a knee bent sideways and backward.
    character.rig.turn(&mut character.animated, UPPER_ARM, Vec3::Z * 2.2);
    character.rig.turn(&mut character.animated, SHIN, Vec3::new(-0.6, 0.0, 0.4));
    character.run(60);
    assert!(character.limit_excess() > 45.0);
    assert_below(character.departure(), 0.002, "the departure");
}
