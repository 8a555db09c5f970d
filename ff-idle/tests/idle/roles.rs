//! Guessing roles under the usual naming schemes.

use ff_idle::{Error, Roles};
use proptest::prelude::*;

use crate::common::seeded;

/// Each line of `chains` is `a > b > c`, where `a` is a root unless an earlier line named it.
/// `expected` lists the pelvis, spine, chest, neck, head, lids, ears, tail, arms and legs.
#[track_caller]
fn check(chains: &str, expected: &str) {
    let (mut names, mut parents) = (Vec::new(), Vec::new());
    for chain in chains.lines() {
        let mut parent = -1;
        for name in chain.split('>').map(str::trim) {
            if !names.contains(&name) {
                names.push(name);
                parents.push(parent);
            }
            parent = names.iter().position(|&known| known == name).unwrap() as i16;
        }
    }
    let roles = Roles::guess(&names, &parents).unwrap();
    let both = |pair: [Option<usize>; 2]| pair.into_iter().flatten().collect::<Vec<_>>();
    let found = [
        roles.pelvis.as_slice(),
        &roles.spine,
        roles.chest.as_slice(),
        &roles.neck,
        roles.head.as_slice(),
        &both([roles.lid_left, roles.lid_right]),
        &both([roles.ear_left, roles.ear_right]),
        &roles.tail,
        &roles.arm_roots,
        &roles.leg_roots,
    ]
    .map(|joints| joints.iter().map(|&joint| names[joint]).collect::<Vec<_>>().join(", "));
    assert_eq!(found.to_vec(), expected.split(';').map(str::trim).collect::<Vec<_>>());
}

#[test]
fn mixamo() {
    check(
        "mixamorig:Hips > m:Spine > m:Spine1 > m:Spine2 > m:Neck > m:Head > m:HeadTop_End
         m:Spine2 > m:LeftShoulder > m:LeftArm > m:LeftForeArm > m:LeftHand
         m:Spine2 > m:RightShoulder > m:RightArm > m:RightForeArm
         mixamorig:Hips > mixamorigLeftUpLeg > m:LeftLeg > m:LeftFoot",
        "mixamorig:Hips; m:Spine, m:Spine1; m:Spine2; m:Neck; m:Head;;;;
         m:LeftShoulder, m:RightShoulder; mixamorigLeftUpLeg",
    );
}

#[test]
fn unreal_mannequin() {
    check(
        "root > pelvis > spine_01 > spine_02 > spine_03 > neck_01 > neck_02 > head
         spine_02 > spine_02_latissimus_l
         spine_03 > clavicle_l > upperarm_l > lowerarm_l > hand_l
         spine_03 > clavicle_pec_r
         pelvis > thigh_r > calf_r > foot_r
         thigh_r > thigh_twist_01_r > thigh_twistCor_01_r
         root > ik_foot_root > ik_foot_l",
        "pelvis; spine_01, spine_02; spine_03; neck_01, neck_02; head;;;; clavicle_l; thigh_r",
    );
}

#[test]
fn rigify_metarig() {
    check(
        "spine > spine.001 > spine.002 > spine.003 > spine.004 > spine.005 > spine.006 > face
         face > ear.R > ear.R.001
         face > ear.L > ear.L.001
         face > lid.B.L > lid.B.L.001
         face > lid.T.L > lid.T.L.001
         spine.003 > shoulder.L > upper_arm.L > forearm.L
         spine > pelvis.L
         spine > thigh.L > shin.L",
        "spine; spine.001, spine.002; spine.003; spine.004, spine.005; spine.006;
         lid.T.L; ear.L, ear.R;; shoulder.L; thigh.L",
    );
}

#[test]
fn generated_rigify_rig() {
    check(
        "root > torso > hips > ORG-spine > ORG-thigh.L > ORG-shin.L
         torso > chest > neck > head
         ORG-spine > DEF-thigh.L > DEF-thigh.L.001
         root > DEF-spine > DEF-spine.001 > DEF-spine.002 > DEF-spine.003 > DEF-spine.004
         DEF-spine.004 > DEF-spine.005 > DEF-spine.006
         ORG-spine > ORG-shoulder.L > DEF-upper_arm.L > DEF-forearm.L",
        "DEF-spine; DEF-spine.001, DEF-spine.002; DEF-spine.003; DEF-spine.004, DEF-spine.005;
         DEF-spine.006;;;; DEF-upper_arm.L; DEF-thigh.L",
    );
}

#[test]
fn biped() {
    check(
        "Bip01 > Bip01 Pelvis > Bip01 Spine > Bip01 Spine1 > Bip01 Neck > Bip01 Head > Bip01 HeadNub
         Bip01 Head > Bip01 Ponytail1 > Bip01 Ponytail11
         Bip01 Neck > Bip01 L Clavicle > Bip01 L UpperArm > Bip01 L Forearm
         Bip01 Spine > Bip01 R Thigh > Bip01 R Calf
         Bip01 Spine > Bip01 Tail > Bip01 Tail1 > Bip01 TailNub",
        "Bip01 Pelvis; Bip01 Spine; Bip01 Spine1; Bip01 Neck; Bip01 Head;;; Bip01 Tail, Bip01 Tail1;
         Bip01 L Clavicle; Bip01 R Thigh",
    );
}

#[test]
fn motion_capture_and_vrm() {
    check(
        "Hips > LowerBack > Spine > J_Bip_C_UpperChest > Neck > Neck1 > Head
         Hips > LHipJoint > LeftUpLeg
         Hips > rfemur > rtibia
         J_Bip_C_UpperChest > lCollar > lShldr",
        "Hips; LowerBack, Spine; J_Bip_C_UpperChest; Neck, Neck1; Head;;;; lCollar; LHipJoint, rfemur",
    );
}

#[test]
fn a_rig_with_no_word_for_hips_or_head() {
    check(
        "Skeleton_torso_joint_1 > Skeleton_torso_joint_2 > torso_joint_3 > neck_joint_1 > neck_joint_2
         torso_joint_3 > Skeleton_arm_joint_L__4_ > Skeleton_arm_joint_L__3_
         Skeleton_torso_joint_1 > leg_joint_R_1 > leg_joint_R_2",
        "Skeleton_torso_joint_1; Skeleton_torso_joint_2; torso_joint_3; neck_joint_1; neck_joint_2;;;;
         Skeleton_arm_joint_L__4_; leg_joint_R_1",
    );
}

#[test]
fn a_quadruped() {
    check(
        "pelvis > chest > head > b_LeftEyelid
         head > eyelid_lower_r
         head > UpperLid_R
         head > leftear
         head > REar
         head > twin_tail
         chest > FrontLeg_L > paw1
         chest > leg_FR > paw2
         pelvis > rear_leg_l > paw3
         pelvis > leg.BR > paw4
         pelvis > TAIL_1 > TAIL_2",
        "pelvis;; chest;; head; b_LeftEyelid, UpperLid_R; leftear, REar; TAIL_1, TAIL_2;
         FrontLeg_L, leg_FR; rear_leg_l, leg.BR",
    );
}

#[test]
fn words_inside_other_words_do_not_count() {
    check(
        "root > rear > rear_l > REAR_R > beard.L > heart_l > Gear_R > EarRing_L > slider_l > collider_r
         root > detail > PonyTail > forehead > headlight > necklace > whip > charm_l > legend_r > ship
         root > head_ik > tail_target > 頭 > lear_r > forearm_l",
        ";;;;;;;;;",
    );
}

#[test]
fn there_must_be_one_name_per_joint() {
    let mismatch = Error::LengthMismatch { name: "names", expected: 2, found: 1 };
    assert_eq!(Roles::guess(["hips"], &[-1, 0]), Err(mismatch));
    assert_eq!(Roles::guess([""; 0], &[]), Ok(Roles::default()));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_joint_of_any_tree_gets_two_roles(
        joints in prop::collection::vec(("(hips|spine|neck|head|tail|Arm|leg|ear|é)(_l|R|)", 0..100_i16), 0..20),
    ) {
        let parents: Vec<i16> = (0..).zip(&joints).map(|(i, joint)| joint.1 % (i + 1) - 1).collect();
        let roles = Roles::guess(joints.iter().map(|joint| &joint.0), &parents).unwrap();
        let single = [roles.pelvis, roles.chest, roles.head, roles.ear_left, roles.ear_right];
        let mut used = [roles.limb_roots(), roles.spine, roles.neck, roles.tail].concat();
        used.extend(single.into_iter().flatten());
        used.sort_unstable();
        prop_assert!(used.windows(2).all(|pair| pair[0] != pair[1]), "{used:?}");
    }
}
