use ff_rig::glam::{Affine3A, Vec3};
use ff_rig::{Error, Pose, ShortName, Skeleton, SkeletonView};

use crate::common::{JOINTS, skeleton};

fn named(names: &[&str]) -> Skeleton {
    Skeleton::new(names.iter().copied(), vec![-1; names.len()], Pose::identity(names.len()))
        .unwrap()
}

#[test]
fn a_missed_name_suggests_the_nearest() {
    let names =
        ["hand", "rig:Head", "rig:HeadTop_End", "b_Tail01_012", "LeftArm", "RightArm", "Épée"];
    for (typed, meant) in [
        ("head", "rig:Head"),
        ("haed", "rig:Head"),
        ("hnad", "hand"),
        ("tail", "b_Tail01_012"),
        ("left_arm", "LeftArm"),
        ("mixamorig:RightArm", "RightArm"),
        ("Epée", "Épée"),
    ] {
        let message = named(&names).find(typed).unwrap_err().to_string();
        assert_eq!(message, format!("no joint is named \"{typed}\"; did you mean \"{meant}\"?"));
    }
    assert_eq!(named(&names).find("LeftArm"), Ok(4));
    assert!(named(&[]).find("").unwrap_err().to_string().ends_with("there are no joints"));
}

#[test]
fn a_long_name_keeps_its_end() {
    let long = "é".repeat(100) + "_toe";
    let short = ShortName::from(long.as_str());
    assert!(short.as_str().starts_with("…é") && short.as_str().ends_with("é_toe"));
    let expected = Error::UnknownJoint { name: "toe".into(), nearest: Some(short) };
    assert_eq!(named(&[&"x".repeat(200), &long]).find("toe"), Err(expected));
}

#[test]
fn a_shared_name_is_not_guessed() {
    let expected = Error::AmbiguousJoint { name: "ear".into(), joints: [0, 2] };
    assert_eq!(named(&["ear", "nose", "ear"]).find("ear"), Err(expected));
}

#[test]
fn masks_cover_a_joint_and_all_below_it() {
    let skeleton = skeleton();
    let mut mask = skeleton.mask("chest").unwrap();
    assert_eq!(mask, [0.0, 1.0, 0.0, 1.0, 1.0]);
    skeleton.view().set_mask(3, 0.5, &mut mask).unwrap();
    assert_eq!(mask, [0.0, 1.0, 0.0, 0.5, 0.5]);
    let expected = Error::JointOutOfRange { joint: 5, joint_count: 5 };
    assert_eq!(skeleton.view().set_mask(5, 1.0, &mut mask), Err(expected));
}

#[test]
fn faults_are_named() {
    let mut rest = Pose::identity(2);
    let fault = |names, parents, rest: &Pose| SkeletonView::new(names, parents, rest.view()).err();
    for parents in &[[-1, 1], [-1, -2]] {
        let expected = Error::InvalidParent { joint: 1, parent: parents[1] };
        assert_eq!(fault(&["a", "b"], parents, &rest), Some(expected));
    }
    let short = fault(&["a"], &[-1, 0], &rest).unwrap();
    assert_eq!(short.to_string(), "there are 1 names for 2 joints");
    rest.scales[1] = Vec3::NAN;
    assert_eq!(fault(&["a", "b"], &[-1, 0], &rest), Some(Error::InvalidScale { joint: 1 }));
}

proptest::proptest! {
    #![proptest_config(crate::common::config())]

    #[test]
    fn model_space_is_the_product_of_the_matrices_and_can_be_carried(
        mut pose in crate::common::poses(),
    ) {
        let (skeleton, mut found) = (skeleton(), [Affine3A::ZERO; JOINTS]);
        let expected = crate::common::model(&skeleton, &pose);
        let transform = Affine3A::from_rotation_translation(pose.rotations[3], Vec3::X * 3.0);
        skeleton.carry(transform, &mut pose).unwrap();
        skeleton.to_model(&pose, &mut found).unwrap();
        for (found, expected) in found.iter().zip(expected) {
            assert!(found.abs_diff_eq(transform * expected, 1e-4));
        }
    }
}

#[test]
fn scales_overflow_only_where_they_lie_on_one_path() {
    let (skeleton, mut model) = (skeleton(), [Affine3A::ZERO; JOINTS]);
    let mut pose = skeleton.rest().clone();
    let [chest, leg, hand] = ["chest", "leg", "hand"].map(|name| skeleton.find(name).unwrap());
    pose.scales[chest] *= 1e12;
    pose.scales[hand] *= 1e12;
    assert_eq!(skeleton.to_model(&pose, &mut model), Err(Error::Overflow { joint: hand }));
    assert_eq!(model, [Affine3A::ZERO; JOINTS]);
    pose.scales.swap(hand, leg);
    skeleton.to_model(&pose, &mut model).unwrap();
    assert!(model.iter().all(Affine3A::is_finite));
    assert!(skeleton.carry(model[leg], &mut pose).is_err());
}
