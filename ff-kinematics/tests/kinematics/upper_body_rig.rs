use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use ff_kinematics::glam::{Quat, Vec3, vec3};
use ff_kinematics::{
    Error, Tracking, UpperBodyJoints, UpperBodyRig, UpperBodySettings, UpperBodyState,
};
use proptest::prelude::*;

use crate::body::*;
use crate::rig::{Rig, config};
use crate::upper_body::{holding, mapped, solved, trackings};

const JOINTS: UpperBodyJoints = UpperBodyJoints {
    pelvis: Some(PELVIS),
    spine: &SPINE,
    head: Some(HEAD),
    left_arm: &ARMS[0],
    right_arm: &ARMS[1],
};

fn build(rig: &Rig, joints: UpperBodyJoints) -> Result<UpperBodyRig, Error> {
    UpperBodyRig::new(&rig.parents, &rig.model(), &joints, &UpperBodySettings::default())
}

fn posed(rest: &Rig, joints: UpperBodyJoints, tracking: Tracking, weight: f32) -> Rig {
    let (mut rig, upper, body) = (rest.clone(), build(rest, joints).unwrap(), solved(tracking));
    rig.solve(|pose| upper.solve(&body, weight, pose)).unwrap();
    rig
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn an_avatar_of_the_players_build_takes_the_solved_shape(tracking in trackings(), seed in 0usize..99) {
        let (rest, body) = (Rig::person(seed), solved(tracking));
        let rig = posed(&rest, JOINTS, tracking, 1.0);
        prop_assert!(angle(rig.turn_since(&rest, HEAD).inverse() * tracking.head.1) < 1e-4);
        for ([_, shoulder, elbow, wrist], arm, side) in [(ARMS[0], body.left, 1.0), (ARMS[1], body.right, -1.0)] {
            assert_near(rig.at(shoulder), arm.shoulder, 1e-4);
            assert_near(rig.at(elbow), arm.elbow, 1e-3);
            assert_near(rig.at(wrist), arm.wrist, 1e-4);
            // A hand of the T pose, palm down, is the neutral one turned out to the side.
            let expected = arm.hand.unwrap().1 * Quat::from_rotation_y(-side * FRAC_PI_2);
            prop_assert!(angle(rig.turn_since(&rest, wrist).inverse() * expected) < 1e-4);
        }
    }

    #[test]
    fn matches_in_centimetres_z_up_left_handed(tracking in trackings()) {
        let settings = UpperBodySettings::default().scaled(100.0).with_up(Vec3::Z).with_forward(Vec3::Y);
        let other = mapped(tracking, |(at, turn)| (converted(at), converted_rotation(turn)));
        let body = UpperBodyState::default().step(&settings, &other, Duration::ZERO)?;
        let mut rig = Rig::person(4).converted();
        let upper = UpperBodyRig::new(&rig.parents, &rig.model(), &JOINTS, &settings)?;
        rig.solve(|pose| upper.solve(&body, 0.7, pose))?;
        let expected = posed(&Rig::person(4), JOINTS, tracking, 0.7).converted();
        prop_assert!(largest_turn(&rig, &expected) < 3e-3);
        assert_near(rig.at(PELVIS), expected.at(PELVIS), 0.01);
    }
}

#[test]
fn avatars_of_other_sizes_and_mirrored_ones_still_reach_the_hands() {
    let tracking = holding(vec3(0.05, -0.2, 0.3), Quat::from_rotation_x(0.4));
    let swapped = UpperBodyJoints { left_arm: &ARMS[1], right_arm: &ARMS[0], ..JOINTS };
    let mut in_centimetres = Rig::person(2).with_root_scale(Vec3::splat(0.01));
    in_centimetres.translations.iter_mut().for_each(|translation| *translation *= 100.0);
    for (rest, joints) in [
        (in_centimetres, JOINTS),
        (Rig::person(2).with_root_scale(vec3(1.3, 0.9, 1.0)), JOINTS),
        (Rig::person(2).with_root_scale(vec3(-1.0, 1.0, 1.0)), swapped),
    ] {
        let rig = posed(&rest, joints, tracking, 1.0);
        assert_near(rig.at(joints.left_arm[3]), tracking.left_hand.unwrap().0, 1e-4);
        assert!(rig.at(joints.left_arm[2]).y < 1.3);
    }
}

#[test]
fn bare_arms_move_alone_and_an_untracked_one_keeps_its_pose() {
    let (left_arm, right_arm) = (&ARMS[0][1..], &ARMS[1][1..]);
    let joints = UpperBodyJoints { pelvis: None, spine: &[], head: None, left_arm, right_arm };
    let tracking = Tracking { right_hand: None, ..holding(Vec3::Z * 0.3, Quat::IDENTITY) };
    let (rest, rig) = (Rig::person(2), posed(&Rig::person(2), joints, tracking, 1.0));
    let changed = (0..rest.parents.len()).filter(|&at| rest.rotations[at] != rig.rotations[at]);
    assert_eq!(changed.collect::<Vec<_>>(), left_arm);
}

#[test]
fn weight_blends_from_the_same_bits_and_neutral_hands_can_be_given() {
    let (rest, tracking) = (Rig::person(2), holding(Vec3::Z * 0.3, Quat::IDENTITY));
    assert_eq!(posed(&rest, JOINTS, tracking, 0.0), rest);
    let [half, whole] = [0.5, 1.0].map(|weight| posed(&rest, JOINTS, tracking, weight));
    assert!((largest_turn(&rest, &half) - 0.5 * largest_turn(&rest, &whole)).abs() < 1e-3);

    let (mut rig, neutral) = (rest.clone(), Quat::from_rotation_x(1.0));
    let upper = build(&rest, JOINTS).unwrap().with_neutral_hands(neutral, neutral).unwrap();
    assert!(rig.solve(|pose| upper.solve(&solved(tracking), 1.0, pose)).unwrap().arrived);
    assert!(angle(Quat::from_affine3a(&rig.model()[ARMS[0][3]]).inverse() * neutral) < 1e-4);
}

#[test]
fn a_chest_rotation_too_long_to_normalise_leaves_a_valid_pose() {
    let (rig, settings) = (Rig::person(1), UpperBodySettings::default());
    let (left_arm, right_arm) = (&ARMS[0][..], &ARMS[1][..]);
    let joints = UpperBodyJoints { pelvis: None, spine: &SPINE, head: None, left_arm, right_arm };
    let avatar = UpperBodyRig::new(&rig.parents, &rig.model(), &joints, &settings).unwrap();
    let tracking = Tracking { head: (Vec3::Y, Quat::IDENTITY), left_hand: None, right_hand: None };
    let mut body =
        UpperBodyState::default().step(&settings, &tracking, Default::default()).unwrap();
    for size in [1e10, 1e19, 1e20, 1e30] {
        body.chest_rotation = Quat::from_xyzw(size, 0.0, 0.0, 0.5);
        // `solve` runs forward kinematics on the result.
        assert!(rig.clone().solve(|pose| avatar.solve(&body, 1.0, pose)).is_ok());
    }
}

#[test]
fn nan_and_other_faults_are_named() {
    let mut rig = Rig::person(2);
    assert_names(build(&rig, UpperBodyJoints { left_arm: &[], ..JOINTS }), "`left_arm`");
    assert_names(build(&rig, UpperBodyJoints { left_arm: &LEGS[0], ..JOINTS }), "joint 12");
    assert_names(build(&rig, UpperBodyJoints { left_arm: &ARMS[1], ..JOINTS }), "joint 16");
    assert_names(build(&rig, UpperBodyJoints { head: Some(99), ..JOINTS }), "no joint 99");
    let (upper, mut body) =
        (build(&rig, JOINTS).unwrap(), solved(holding(Vec3::Z, Quat::IDENTITY)));
    assert_names(Rig::chain(3).solve(|pose| upper.solve(&body, 1.0, pose)), "no joint 3");
    body.chest.x = f32::NAN;
    assert_names(rig.solve(|pose| upper.solve(&body, 1.0, pose)), "`body`");
}
