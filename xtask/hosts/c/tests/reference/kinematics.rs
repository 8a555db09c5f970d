//! The tour's inverse kinematics, springs and physical animation.

use std::time::Duration;

use ff_kinematics::fabrik::*;
use ff_kinematics::physical::*;
use ff_kinematics::springs::*;
use ff_kinematics::*;
use glam::{Affine3A, Quat, Vec3};

use crate::creature::*;
use crate::{DT, FRAMES, Result, Tour};

/// The model pose that forward kinematics gives at rest.
fn rest_pose(tour: &Tour) -> [Affine3A; JOINTS] {
    let ((translations, rotations), mut model) = (tour.animate(0.0), tour.rest_model());
    local_to_model(&PARENTS, &translations, &rotations, &[], &mut model).expect("a sound pose");
    model
}

pub fn inverse_kinematics(tour: &mut Tour) -> Result {
    let (rest, up, forward, unit) = (rest_pose(tour), tour.up(), tour.forward(), tour.unit());
    let legs = [
        Limb::two_bone(&PARENTS, &rest, LEFT_LEG, forward)?,
        Limb::two_bone(&PARENTS, &rest, RIGHT_LEG, forward)?,
    ];
    let arm = Limb::two_bone(&PARENTS, &rest, RIGHT_ARM, tour.direction(Vec3::NEG_Z))?;
    let footing = FeetSettings::default().scaled(unit).with_up(up).with_forward(forward);
    let (feet, mut footholds) =
        (Feet::new(&PARENTS, &rest, HIPS, &legs, &footing)?, FeetState::default());
    let gaze = LookAtSettings::default().scaled(unit).with_up(up).with_forward(forward);
    let look_at = LookAt::new(&PARENTS, &rest, &[NECK, HEAD], &gaze)?;
    let tail = SkeletonChains::<2>::new(&PARENTS, &rest, TAIL[0], &[TAIL[2]])?;
    let (tail, mut curl) = (tail.with_limits(TAIL[1], Joint::cone(1.2))?, SkeletonState::default());

    let mut lines = 0;
    for frame in 0..FRAMES {
        let time = frame as f32 / 60.0;
        let ((mut translations, mut rotations), mut model) = (tour.animate(0.01 * time), rest);
        let thighs = [LEFT_LEG[0], RIGHT_LEG[0]];
        pin_joints(
            &PARENTS,
            &thighs,
            &rest,
            &mut translations,
            &mut rotations,
            &mut [],
            &mut model,
        )?;
        let mut pose = IkPose::new(&PARENTS, &mut translations, &mut rotations, &[], &mut model)?;

        let slope = |probe: Vec3| {
            let point = tour.direction(tour.direction(probe).with_y(0.5 * probe.x));
            Some((point, tour.direction([-0.5, 1.0, 0.0])))
        };
        let hits: Vec<_> = footholds.probes(&feet, Affine3A::IDENTITY, &pose)?.map(slope).collect();
        let ground = FeetInput::default().with_hits(&hits).with_contacts(&[true, false]);
        footholds.step(&feet, &ground, 1.0, DT, &mut pose)?;

        let (toy, tip) =
            (tour.place([-0.3, 1.2, 0.1 * time]), tour.place([0.05 * time, 1.1, -0.5]));
        arm.solve(&LimbGoal::at(toy), 1.0, &mut pose)?;
        look_at.solve(Some(toy), 1.0, &mut pose)?;
        let effort = FabrikSettings::default().scaled(unit);
        let report = curl.step(&tail, &[Some(tip)], 1.0, &effort, DT, &mut pose)?;
        if frame + 1 == FRAMES {
            skeleton_lines(&PARENTS, pose.model(), Vec3::ONE, |_, _, _| lines += 1)?;
            tail.debug_lines(&pose, |_, _, _| lines += 1)?;
            assert!(report.arrived && toy.distance(model[RIGHT_ARM[2]].translation.into()) < 1e-3);
            tour.show_pose("kinematics.ik", &model, &rotations);
            tour.say("kinematics.arrived 1".into());
        }
    }
    let elbow = two_bone_elbow(Vec3::ZERO, 3.0 * unit, 4.0 * unit, Vec3::X * 5.0 * unit, up)?;
    tour.show_places("kinematics.elbow", &[elbow]);
    tour.say(format!("kinematics.lines {lines}"));
    Ok(())
}

pub fn posture(tour: &mut Tour) -> Result {
    let bone = |from: [f32; 3], to: [f32; 3], joint| {
        let (from, to) = (tour.place(from), tour.place(to));
        Bone::new(to - from, from.distance(to), joint)
    };
    let (middle, top, mut tree) = ([0.0, 0.3, 0.0], [0.0, 0.6, 0.0], Structure::<64>::new());
    tree.add_chain(
        Base::Fixed(Vec3::ZERO),
        &[bone([0.0; 3], middle, Joint::FREE), bone(middle, top, Joint::cone(1.0))],
    )?;
    for side in [0.3, -0.3] {
        tree.add_chain(
            Base::Branch(Socket::End { chain: 0, bone: 1 }),
            &[bone(top, [side, 0.6, 0.0], Joint::FREE)],
        )?;
    }
    let (mut posture, mut aim) = (Posture::new(&tree), tour.place(Vec3::X));
    posture.set_base(&tree, 0, tour.place([0.0, 0.1, 0.0]), Quat::IDENTITY)?;
    posture.set_target(1, Target::Own(tour.place([0.3, 0.6, 0.2])))?;
    posture.set_target(2, Target::Own(tour.place([-0.2, 0.7, 0.3])))?;
    for _ in 0..FRAMES {
        posture.step(&tree, None, &FabrikSettings::default().scaled(tour.unit()), DT)?;
        aim = rotate_toward(aim, tour.up(), 0.01)?;
    }
    let mut lines = 0;
    posture.debug_lines(&tree, |_, _, _| lines += 1)?;
    tour.show_places(
        "kinematics.posture",
        &Vec::from_iter(posture.segments(&tree).map(|bone| bone.end)),
    );
    tour.show_places("kinematics.aim", &[aim]);
    tour.say(format!("kinematics.lines {lines}"));
    Ok(())
}

pub fn springs(tour: &mut Tour) -> Result {
    let (rest, centre) = (rest_pose(tour), tour.place([0.2, 0.9, -0.6]));
    let joint = |at: usize, spring| {
        SpringJoint::new(TAIL[at], tour.place(rest_position(TAIL[at + 1])), spring)
    };
    let joints = vec![joint(0, Spring::default()), joint(1, Spring::default().with_drag(0.5))];
    let ball = SpringCollider::new(HIPS, (centre, centre, 0.15 * tour.unit()));
    let tail = Springs::new(&PARENTS, &rest, joints, vec![ball])?;
    let (mut state, mut model) = (SpringState::new(&tail), rest);
    for _ in 0..FRAMES {
        model = rest;
        state.step(
            &tail,
            &SpringInput::default().with_wind(tour.place([3.0, 0.0, 0.0])),
            DT,
            &mut model,
        )?;
    }
    assert!(model[TAIL[2]].translation.x > 0.01 * tour.unit(), "the wind should show");
    let (mut translations, mut rotations) = tour.animate(0.0);
    model_to_local(&PARENTS, &model, &mut translations, &mut rotations, &mut [Vec3::ONE; JOINTS])?;
    tour.show_pose("kinematics.springs", &model, &rotations);
    Ok(())
}

pub fn upper_body(tour: &mut Tour) -> Result {
    let joints = UpperBodyJoints {
        pelvis: None,
        spine: &[SPINE, CHEST],
        head: Some(HEAD),
        left_arm: &LEFT_ARM,
        right_arm: &RIGHT_ARM,
    };
    let player = UpperBodySettings::default().scaled(tour.unit());
    let player = player.with_up(tour.up()).with_forward(tour.forward());
    let mut model = rest_pose(tour);
    let rig = UpperBodyRig::new(&PARENTS, &model, &joints, &player)?;
    let mut state = UpperBodyState::default();
    for frame in 0..FRAMES {
        let tracking = Tracking {
            head: (tour.place([0.0, 1.65, 0.05]), Quat::IDENTITY),
            left_hand: Some((tour.place([0.2, 1.2, 0.2 + 0.001 * frame as f32]), Quat::IDENTITY)),
            right_hand: None,
        };
        let (mut translations, mut rotations) = tour.animate(0.0);
        let mut pose = IkPose::new(&PARENTS, &mut translations, &mut rotations, &[], &mut model)?;
        let (solved, mut lines) = (state.step(&player, &tracking, DT)?, 0);
        rig.solve(&solved, 1.0, &mut pose)?;
        if frame + 1 == FRAMES {
            tour.show_pose("kinematics.upper_body", &model, &rotations);
            solved.debug_lines(|_, _, _| lines += 1);
            tour.show(
                "kinematics.shoulders",
                &[solved.shoulder_height, solved.left.elbow_bend, solved.left.elbow_swivel],
            );
            tour.say(format!("kinematics.lines {lines}"));
        }
    }
    Ok(())
}

pub fn physical_animation(tour: &mut Tour) -> Result {
    let place = |joint| tour.place(rest_position(joint));
    let joints = (0..JOINTS - 1).filter(|&joint| PARENTS[joint + 1] == joint as i16);
    let capsules =
        joints.map(|joint| (joint, (place(joint), place(joint + 1), 0.05 * tour.unit())));
    let ragdoll = Ragdoll::new(&PARENTS, &rest_pose(tour), capsules, &RagdollSettings::default())?;
    let (view, mut scratch) = (ragdoll.view(), ragdoll.scratch());
    let mut state = PhysicalState::new(view);
    state.set_profile(view, Profile::SecondaryMotion)?;
    state.set_drive(view, TAIL[1], Drive::default().with_angular_velocity(5.0))?;
    state.fade_weight(view, NECK, 0.5, Duration::from_millis(250))?;
    state.set_strength(0.8)?;

    let settings = PhysicalSettings::default().scaled(tour.unit());
    let settings = settings.with_gravity(tour.direction(settings.gravity));
    let (animated, mut model) = (tour.rest_model(), tour.rest_model());
    let wall = [Collider::plane(tour.place([0.77, 0.0, 0.0]), Vec3::NEG_X)];
    let world = PhysicalInput::new(&animated).with_ground(Some((Vec3::ZERO, tour.up())));
    let world = world.with_colliders(&wall);
    for frame in 0..FRAMES {
        if frame == FRAMES * 3 / 4 {
            state.hit(view, &Hit::new(CHEST, place(CHEST), tour.place([20.0, 0.0, 0.0])))?;
        }
        state.step(view, &settings, &world, DT, &mut model, &mut scratch)?;
    }
    assert!(!model[CHEST].abs_diff_eq(animated[CHEST], 1e-3), "the hit should show");
    let (mut translations, mut rotations) = tour.animate(0.0);
    model_to_local(&PARENTS, &model, &mut translations, &mut rotations, &mut [Vec3::ONE; JOINTS])?;
    tour.show_pose("kinematics.physical", &model, &rotations);
    Ok(())
}
