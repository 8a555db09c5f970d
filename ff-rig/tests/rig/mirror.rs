//! Mirroring.

use ff_rig::glam::{Affine3A, Quat, Vec3};
use ff_rig::{Error, Mirror, MirrorJoint, MirrorSettings, MirrorView, Pose, Skeleton};
use proptest::prelude::*;

use crate::common::{JOINTS, assert_close, config, model, poses};

const NAMES: [&str; JOINTS] = ["hips", "arm.L", "arm.R", "hand.R", "hand.L"];
const PARENTS: [i16; JOINTS] = [-1, 0, 0, 2, 1];
const PARTNERS: [usize; JOINTS] = [0, 2, 1, 4, 3];

/// A rig that is symmetric about the plane across `side`, with joints whose axes are `axes`.
fn rig(side: Vec3, axes: &[Quat], signs: [Vec3; JOINTS]) -> Skeleton {
    let up = side.any_orthonormal_vector();
    let places = [up, side + up * 2.0, up * 2.0 - side, up - side * 3.0, up + side * 3.0];
    let frame = |joint: usize| {
        Affine3A::from_scale_rotation_translation(signs[joint], axes[joint], places[joint])
    };
    let mut rest = Pose::identity(JOINTS);
    for (joint, parent) in PARENTS.into_iter().enumerate() {
        let parent = usize::try_from(parent).map_or(Affine3A::IDENTITY, frame);
        (rest.scales[joint], rest.rotations[joint], rest.translations[joint]) =
            (parent.inverse() * frame(joint)).to_scale_rotation_translation();
    }
    Skeleton::new(NAMES, PARENTS, rest).unwrap()
}

fn partners(names: &[&str], parents: &[i16], pairs: &[[usize; 2]]) -> Result<Vec<usize>, Error> {
    let skeleton = Skeleton::new(names.to_vec(), parents, Pose::identity(names.len()))?;
    Ok(Mirror::new(&skeleton, &MirrorSettings::default().with_pairs(pairs))?.partners().collect())
}

#[test]
fn pairs_are_found_under_the_usual_names() {
    for [left, right] in [
        ["LeftUpLeg", "RightUpLeg"],
        ["mixamorig:LeftHandIndex1", "mixamorig:RightHandIndex1"],
        ["Bip01 L Calf", "Bip01 R Calf"],
        ["LHipJoint", "RHipJoint"],
        ["lShldr", "rShldr"],
        ["lfemur", "rfemur"],
        ["upperarm_l", "upperarm_r"],
        ["DEF-palm.01.L", "DEF-palm.01.R"],
        ["paw_FL", "paw_FR"],
        ["LEFTFOOT", "RIGHTFOOT"],
        ["左足", "右足"],
        ["b_LeftHand_011", "b_RightHand_08"],
    ] {
        assert_eq!(
            partners(&["spine", right, left], &[-1, 0, 0], &[]),
            Ok(vec![0, 2, 1]),
            "{left}"
        );
    }
    for [a, b] in [["LeftArm", "RightLeg"], ["collar", "corrar"], ["tail1", "tail2"]] {
        assert_eq!(partners(&["spine", a, b], &[-1, 0, 0], &[]), Ok(vec![0, 1, 2]), "{a}");
    }
    let fingers = ["palm", "L1", "L2", "R2", "R1"];
    assert_eq!(partners(&fingers, &[-1, 0, 0, 0, 0], &[]), Ok(vec![0, 4, 3, 2, 1]));
}

#[test]
fn a_pair_pairs_its_ancestors_and_a_wrong_one_is_refused() {
    let unnamed = ["a", "b", "c", "d", "e"];
    assert_eq!(partners(&unnamed, &PARENTS, &[[3, 4]]), Ok(PARTNERS.into()));
    assert_eq!(partners(&unnamed, &PARENTS, &[[1, 3]]), Err(Error::InvalidPair { joints: [1, 3] }));
    assert!(partners(&unnamed, &PARENTS, &[[1, 9]]).is_err());
}

#[test]
fn what_one_hand_holds_stays_in_it() {
    let mut pose = Pose::identity(4);
    (pose.translations[3], pose.rotations[3]) = (Vec3::ONE, Quat::from_rotation_y(1.0));
    let names = ["hips", "hand.L", "hand.R", "sword"];
    let skeleton = Skeleton::new(names, [-1, 0, 0, 2], pose.clone()).unwrap();
    let mirror = Mirror::new(&skeleton, &MirrorSettings::default()).unwrap();
    mirror.apply(&mut pose).unwrap();
    assert_eq!((pose.translations[3], pose.rotations[3]), (Vec3::ONE, Quat::from_rotation_y(1.0)));

    pose.translations[2].x = f32::NAN;
    assert_eq!(mirror.apply(&mut pose), Err(Error::InvalidTranslation { joint: 2 }));
    assert!(mirror.apply(&mut Pose::identity(3)).is_err());
    assert!(Mirror::new(&skeleton, &MirrorSettings::default().with_side(Vec3::ZERO)).is_err());
}

proptest! {
    #![proptest_config(config())]

    /// The skin moves by a joint's transform times the inverse of its rest transform.
    #[test]
    fn the_skin_is_reflected_whatever_the_axes(
        [axes, mut pose] in prop::array::uniform2(poses()),
        flipped in prop::array::uniform5(any::<bool>()),
    ) {
        let side = axes.rotations[1] * axes.rotations[2] * Vec3::X;
        let signs = flipped.map(|flipped| Vec3::ONE.with_y(if flipped { -1.0 } else { 1.0 }));
        let skeleton = rig(side, &axes.rotations, signs);
        for (scale, rest) in pose.scales.iter_mut().zip(&skeleton.rest().scales) {
            *scale = rest.signum() * scale.x;
        }
        let (mut joints, mut mirrored) = ([MirrorJoint::default(); JOINTS], pose.clone());
        let counted = allocation_counter::measure(|| {
            let settings = MirrorSettings::default().with_side(side);
            MirrorView::new(&skeleton, &settings, &mut joints).unwrap().apply(&mut mirrored).unwrap();
        });
        prop_assert_eq!(counted.count_total, 0);

        let [rest, before, after] = [skeleton.rest(), &pose, &mirrored].map(|p| model(&skeleton, p));
        for (joint, partner) in PARTNERS.into_iter().enumerate() {
            for vertex in Vec3::AXES {
                let found = (after[joint] * rest[joint].inverse()).transform_point3(vertex);
                let source = (before[partner] * rest[partner].inverse()).transform_point3(vertex.reflect(side));
                prop_assert!(found.abs_diff_eq(source.reflect(side), 1e-3), "joint {}", joint);
            }
        }
    }

    #[test]
    fn limbs_are_reflected_even_from_a_lopsided_reference([axes, mut pose] in prop::array::uniform2(poses())) {
        let skeleton = rig(Vec3::X, &axes.rotations, [Vec3::ONE; JOINTS]);
        let mut reference = skeleton.rest().clone();
        reference.rotations[1] *= Quat::from_scaled_axis(axes.translations[0] * 0.4);
        let mirror = Mirror::new(&skeleton, &MirrorSettings::default().with_reference(&reference))?;
        pose.translations[1..].copy_from_slice(&reference.translations[1..]);
        pose.scales.fill(Vec3::ONE);

        let mut mirrored = pose.clone();
        mirror.apply(&mut mirrored)?;
        let (before, after) = (model(&skeleton, &pose), model(&skeleton, &mirrored));
        for (joint, partner) in PARTNERS.into_iter().enumerate() {
            let expected = mirror.motion(before[partner]).translation;
            prop_assert!(after[joint].translation.abs_diff_eq(expected, 1e-3), "joint {}", joint);
        }
        mirror.apply(&mut mirrored)?;
        assert_close(&mirrored, &pose);
    }
}
