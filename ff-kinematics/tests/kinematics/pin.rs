use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::{Error, pin_joints};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::rig::{Rig, assert_close, bits, config, rigs, vector};

fn pin(
    rig: &mut Rig,
    joints: &[usize],
    before: &[Affine3A],
    model: &mut [Affine3A],
) -> Result<(), Error> {
    let Rig { parents, translations, rotations, scales } = rig;
    pin_joints(parents, joints, before, translations, rotations, scales, model)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pinned_joints_keep_their_place_and_both_poses_agree(
        mut rig in rigs(),
        picks in prop::collection::vec(any::<Index>(), 0..14),
        sway in vector(0.5),
    ) {
        let joints: Vec<_> = picks.iter().map(|pick| pick.index(rig.parents.len())).collect();
        let before = rig.model();
        rig.rotations.iter_mut().for_each(|rotation| *rotation *= Quat::from_scaled_axis(sway));
        rig.translations.iter_mut().for_each(|translation| *translation += sway);
        let (swayed, mut model) = (rig.clone(), rig.blank_model());
        pin(&mut rig, &joints, &before, &mut model).unwrap();

        prop_assert_eq!(bits(&model), bits(&rig.model()));
        for joint in 0..model.len() {
            if !joints.contains(&joint) {
                prop_assert_eq!(rig.translations[joint], swayed.translations[joint]);
                prop_assert_eq!(rig.rotations[joint], swayed.rotations[joint]);
            } else if rig.scales.is_empty() {
                prop_assert!(model[joint].abs_diff_eq(before[joint], 5e-5));
            } else {
                prop_assert!(model[joint].translation.abs_diff_eq(before[joint].translation, 5e-5));
                prop_assert_eq!(rig.scales[joint].signum(), swayed.scales[joint].signum());
            }
        }
    }
}

#[test]
fn a_mirrored_limb_stays_put_under_a_swelling_turning_chest() {
    let mut rig = Rig::chain(6);
    rig.scales[2] = Vec3::new(1.0, -2.0, 0.5);
    let (before, mut model) = (rig.model(), rig.blank_model());
    rig.scales[1] = Vec3::splat(1.1);
    rig.rotations[0] = Quat::from_rotation_x(0.4);
    pin(&mut rig, &[2], &before, &mut model).unwrap();
    assert_close(&model[2..], &before[2..], 1e-5);
    assert!(!model[1].abs_diff_eq(before[1], 0.05));
    assert!(rig.scales[2].abs_diff_eq(Vec3::new(1.0, -2.0, 0.5) / 1.1, 1e-5));
}

#[test]
fn faults_are_named_and_the_local_pose_is_kept() {
    let mut rig = Rig::chain(4);
    let (mut before, mut model) = (rig.model(), rig.blank_model());
    rig.translations[0].x += 1.0;
    rig.scales[2] = Vec3::ZERO;
    before[0] = Affine3A::NAN;
    let kept = rig.clone();
    let mut fault = |joints: &[usize]| pin(&mut rig, joints, &before, &mut model).unwrap_err();
    assert_eq!(fault(&[1, 4]), Error::JointOutOfRange { joint: 4, joint_count: 4 });
    assert_eq!(fault(&[1, 0]), Error::InvalidTransform { joint: 0 });
    assert_eq!(fault(&[1, 3]), Error::CollapsedJoint { joint: 2 });
    assert_eq!(rig, kept);
}

#[test]
fn does_not_allocate() {
    let mut rig = Rig::chain(38);
    let (before, mut model) = (rig.model(), rig.blank_model());
    let counted =
        allocation_counter::measure(|| pin(&mut rig, &[5, 20], &before, &mut model).unwrap());
    assert_eq!(counted.count_total, 0);
}
