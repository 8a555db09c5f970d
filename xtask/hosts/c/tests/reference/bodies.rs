//! The tour's anatomy, and what is set up from that: retargeting, warping, springs and balance.

use std::time::Duration;

use ff_kinematics::physical::*;
use ff_kinematics::springs::{LooseKind, SpringInput, SpringState, Springs};
use ff_kinematics::*;
use ff_rig::{Playback, Pose, Retarget, SegmentKind, SolverRig};
use glam::{Affine3A, Vec3};

use crate::creature::*;
use crate::{DT, FRAMES, Result, Tour};

fn to_own(rig: &SolverRig, solved: &Pose, own: &mut Pose) -> Result {
    let back = Affine3A::from_quat(rig.turn().conjugate());
    let mut model =
        Vec::from_iter(model_of(rig.skeleton(), solved)?.into_iter().map(|joint| back * joint));
    Ok(rig.own_pose(&mut model, own)?)
}

/// Runs a solver on a copy of a local pose, and gives the model pose.
fn solved(local: &Pose, solve: impl FnOnce(&mut IkPose<'_>) -> Result) -> Result<Vec<Affine3A>> {
    let (Pose { mut translations, mut rotations, .. }, mut model) =
        (local.clone(), vec![Affine3A::IDENTITY; JOINTS]);
    solve(&mut IkPose::new(&PARENTS, &mut translations, &mut rotations, &[], &mut model)?)?;
    Ok(model)
}

fn limb(leg: &ff_rig::Limb, rest: &[Affine3A]) -> Result<Limb> {
    let joints = [leg.top, leg.bends[0].joint, leg.end.ok_or("a leg has no ankle")?];
    Ok(Limb::two_bone(&PARENTS, rest, joints, leg.bends[0].points)?)
}

pub fn anatomy(tour: &mut Tour) -> Result {
    let skeleton = tour.skeleton(1.0)?;
    let found = tour.anatomy(&skeleton, Some(&tour.body()))?;
    assert_eq!(Vec::from_iter(found.legs.iter().map(|leg| leg.top)), [LEFT_LEG[0], RIGHT_LEG[0]]);
    tour.say(format!("rig.anatomy 2 legs, 2 arms, head {HEAD}"));
    tour.show_bytes("rig.description", found.describe(&skeleton).as_bytes());

    let rig = SolverRig::new(skeleton.clone(), found)?;
    let [mut own, mut back, mut solved] =
        [&skeleton, &skeleton, rig.skeleton()].map(|it| it.rest().clone());
    tour.walk()?.sample(&skeleton, Duration::from_millis(375), Playback::Loop, &mut own)?;
    rig.pose(&own, &mut solved)?;
    to_own(&rig, &solved, &mut back)?;
    tour.show_model("rig.solved", &model_of(&skeleton, &back)?);
    Ok(())
}

pub fn retargeting(tour: &mut Tour) -> Result {
    let (small, tall, walk) = (tour.skeleton(1.0)?, tour.skeleton(1.25)?, tour.walk()?);
    let found = tour.anatomy(&tall, None)?;
    let source = SolverRig::new(small.clone(), tour.anatomy(&small, None)?)?;
    let target = SolverRig::new(tall.clone(), found.clone())?;
    let (retarget, rest) = (Retarget::new(&source, &target)?, solved(tall.rest(), |_| Ok(()))?);
    let leg = |leg: &ff_rig::Limb| Ok(Leg::new(limb(leg, &rest)?, leg.sole, leg.toe));
    let legs = found.legs.iter().map(leg).collect::<Result<Vec<_>>>()?;
    let stepping = LegsSettings::default().with_up(tour.up()).with_forward(tour.forward());
    let legs = Legs::new(&PARENTS, &rest, HIPS, &legs, &[], &stepping)?;

    let [mut sampled, mut upright, mut retargeted, mut local] =
        [&small, source.skeleton(), target.skeleton(), &tall].map(|it| it.rest().clone());
    let (mut holds, mut footfalls, mut count) = (Holds::default(), Footfalls::default(), 0);
    let (mut goals, mut model) = ([Vec3::ZERO; 2], rest.clone());
    for frame in 0..FRAMES {
        walk.sample(&small, Duration::from_secs(frame as u64) / 64, Playback::Loop, &mut sampled)?;
        source.pose(&sampled, &mut upright)?;
        retarget.goals(&model_of(source.skeleton(), &upright)?, &mut goals)?;
        retarget.pose(&upright, &mut retargeted, &mut retarget.scratch())?;
        to_own(&target, &retargeted, &mut local)?;
        goals = goals.map(|goal| target.turn().conjugate() * goal);
        let contacts = [frame % 64 < 32, frame % 64 >= 32];
        model = solved(&local, |pose| {
            Ok(holds.step(&legs, &goals, &contacts, Affine3A::IDENTITY, DT, pose).map(drop)?)
        })?;
        count += footfalls.step(&legs, &PARENTS, &model)?.count().min(1);
    }
    assert!(count > 1 && (retarget.scale() - 1.25).abs() < 0.02, "it should walk, on longer legs");
    tour.show_model("rig.held", &model);
    tour.say(format!("rig.footfalls {count}, {:.2} apart", 1.28 * tour.unit() * retarget.scale()));

    let warped = solved(&local, |pose| {
        legs.reach(&goals, pose)?;
        Ok(legs.scale_strides(0.8, tour.forward(), pose).map(drop)?)
    })?;
    tour.show_model("rig.warped", &warped);

    let (mut steps, twist) = (Steps::default(), if tour.is_unreal { -0.2 } else { 0.2 });
    for frame in 0..FRAMES {
        let swing = Some(frame as f32 / FRAMES as f32);
        let feet =
            [(tour.place([0.1, 0.0, 0.0]), None, 0.0), (tour.place([-0.1, 0.0, 0.0]), swing, 0.5)];
        let gait =
            StepInput::new(&feet).with_velocity(tour.place([-0.4, 0.0, 0.0])).with_twist(twist);
        model = solved(tall.rest(), |pose| Ok(steps.step(&legs, &gait, DT, pose).map(drop)?))?;
    }
    tour.show_model("rig.stepped", &model);
    Ok(())
}

pub fn balancing(tour: &mut Tour) -> Result {
    let (skeleton, body, indices) = (tour.skeleton(1.0)?, tour.body(), Vec::from_iter(0..JOINTS));
    let (found, rest) =
        (tour.anatomy(&skeleton, Some(&body))?, solved(skeleton.rest(), |_| Ok(()))?);
    let skin =
        RagdollSkin::new(&body.positions, &body.triangles, &body.joints, &body.weights, &indices);
    let tail = found.loose_joints(&skeleton).into_iter().map(|(joint, _)| (joint, LooseKind::Tail));
    let springs =
        Springs::fit(&PARENTS, &rest, tail, &[], tour.up())?.narrowed_for(&rest, &skin)?;
    let bones = found.segments().into_iter().map(|segment| {
        let kind = match segment.kind {
            SegmentKind::Trunk => BoneKind::Trunk,
            SegmentKind::Neck => BoneKind::Neck,
            SegmentKind::Tail => BoneKind::Tail,
            SegmentKind::Hip => BoneKind::Hip,
            SegmentKind::Shoulder => BoneKind::Shoulder,
            SegmentKind::Hinge(points) => BoneKind::Hinge(points),
            SegmentKind::Extremity => BoneKind::Extremity,
            _ => BoneKind::Prop,
        };
        (segment.joint, kind)
    });
    let ragdoll = Ragdoll::for_skin(&PARENTS, &rest, bones, &skin, &RagdollSettings::default())?;
    let legs = [limb(&found.legs[0], &rest)?, limb(&found.legs[1], &rest)?];
    let rig = BalanceRig::new(&legs, CHEST).with_head(Some(HEAD)).with_floor(found.floor);
    let balance =
        Balance::new(&ragdoll, &rest, &rig.with_up(tour.up()).with_forward(tour.forward()))?;
    let mut settings = BalanceSettings::default().scaled(tour.unit());
    settings.physical.gravity = tour.direction(settings.physical.gravity);

    let (mut state, mut swing) =
        (BalanceState::new(PhysicalState::new(&ragdoll)), SpringState::new(&springs));
    let (mut model, mut spare, mut scratch, mut footsteps) =
        (rest.clone(), rest.clone(), ragdoll.scratch(), 0);
    state.hit(
        &ragdoll,
        &balance.shove(&ragdoll, &settings, &rest, tour.direction([0.4, 0.0, 1.1]))?,
    )?;
    for frame in 0..2 * FRAMES {
        if frame == FRAMES {
            assert!(footsteps > 0 && state.phase().is_up(), "it should have caught itself");
            state.hit(
                &ragdoll,
                &Hit::new(HEAD, tour.place(rest_position(HEAD)), tour.place([20.0, 0.0, 0.0])),
            )?;
            state.knock_down();
        }
        let input = BalanceInput::new(PhysicalInput::new(&rest));
        let step = state.step(
            (&ragdoll, &balance),
            &settings,
            &input,
            DT,
            &mut model,
            (&mut spare, &mut scratch),
        )?;
        swing.step(&springs, &SpringInput::default().with_motion(step.motion), DT, &mut model)?;
        footsteps +=
            usize::from(step.events().iter().any(|it| matches!(it, BalanceEvent::Footstep(_))));
    }
    // No landmark: a fitted ragdoll's masses depend a little on the axes, and a fall is chaotic.
    tour.show_matrices("rig.fallen", &model);
    tour.say(format!("rig.balance {footsteps} footsteps, up 0, get-up -1"));
    Ok(())
}
