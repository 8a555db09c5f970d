//! The cat's tail and ears on springs, against the same chains through the ragdoll.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use ff_kinematics::physical::{
    Drive, PhysicalInput, PhysicalSettings, PhysicalState, Ragdoll, RagdollSettings,
};
use ff_kinematics::springs::{SpringInput, SpringState, Springs};
use furfiend_kit::{Character, Controls, Model};
use glam::{Affine3A, Vec3};

use super::trotter::TIME_STEP;
use super::{Contest, Sides};
use crate::demo::cat::{self, Bone};

pub(super) const CONTESTS: &[Contest] = &[Contest {
    name: "springs/step",
    against: "the same chains through our ragdoll",
    prepare: step,
}];

/// Poses the tail and the ears of the next frame of a trot.
type Side = Box<dyn FnMut(&[Affine3A], &mut [Affine3A])>;

fn springs(cat: &Model, springs: Springs, motion: Affine3A) -> Side {
    let swings = |joint: usize| springs.view().joints().iter().any(|it| it.joint == joint);
    let is_used = |&joint: &usize| {
        let mut lineage =
            std::iter::successors(Some(joint), |&it| cat.skeleton.parents()[it].try_into().ok());
        lineage.any(swings) || springs.view().colliders().iter().any(|it| it.joint == joint)
    };
    let used = Vec::from_iter((0..cat.rest.len()).filter(is_used));
    let mut state = SpringState::new(&springs);
    Box::new(move |animated, pose| {
        // They work in place, and read and write only these joints.
        for &joint in &used {
            pose[joint] = animated[joint];
        }
        let input = SpringInput::default().with_motion(motion);
        state.step(&springs, &input, TIME_STEP, pose).expect("the pose is valid");
    })
}

/// The ragdoll has only these chains and the two bodies that carry them. Like the springs, it takes two
/// substeps a frame, and its bodies do not meet each other.
fn ragdoll(cat: &Model, springs: &Springs, motion: Affine3A) -> Result<Side> {
    let (joints, place) =
        (springs.view().joints(), |joint: usize| Vec3::from(cat.rest[joint].translation));
    let carriers = [Bone::Pelvis, Bone::Head]
        .map(Bone::joint)
        .map(|joint| (joint, (place(joint), place(joint) + 0.1 * Vec3::Z, 0.1)));
    let mut capsules = Vec::from_iter(
        joints.iter().map(|it| (it.joint, (place(it.joint), it.tip, 0.03))).chain(carriers),
    );
    capsules.sort_by_key(|&(joint, _)| joint);
    let ragdoll =
        Ragdoll::new(cat.skeleton.parents(), &cat.rest, capsules, &RagdollSettings::default())?;
    let (mut state, mut scratch) = (PhysicalState::new(&ragdoll), ragdoll.scratch());
    for own in joints {
        let drive = Drive::default().with_orientation(600.0).with_angular_velocity(22.0);
        state.set_weight(&ragdoll, own.joint, 1.0)?;
        state.set_drive(&ragdoll, own.joint, drive.with_support(1.0))?;
    }
    let settings = PhysicalSettings::default().with_self_collision(false).with_substep_rate(120);
    Ok(Box::new(move |animated, pose| {
        let input = PhysicalInput::new(animated).with_motion(motion);
        state
            .step(&ragdoll, &settings, &input, TIME_STEP, pose, &mut scratch)
            .expect("the pose is valid");
    }))
}

fn step() -> Result<Sides> {
    let cat = cat::build(None)?;
    let (trot, asset) =
        (cat.find_clip("trot")?, cat.springs.clone().context("the cat has no springs")?);
    let (mut character, controls) =
        (Character::bare(&cat, 1)?, Controls::default().with_clip(Some(trot)).with_idle(false));
    let count = cat.clips[trot].duration().div_duration_f32(TIME_STEP).round() as usize;
    let frame =
        |_| character.animate(&cat, &controls, TIME_STEP).map(|()| character.model_pose.clone());
    let frames = (0..count).map(frame).collect::<Result<Vec<_>, _>>()?;
    let motion = Affine3A::from_translation(Vec3::Z * cat::gaits::TROT * TIME_STEP.as_secs_f32());
    let workload = format!(
        "a frame of the trotting cat's tail and ears, {} joints",
        asset.view().joints().len()
    );

    // They are different models of a tail, so they agree only in swinging it by a like amount.
    let (tip, mut pose) = (
        asset
            .view()
            .joints()
            .iter()
            .map(|it| it.joint)
            .filter(|&it| cat.anatomy().tail.contains(&it))
            .max(),
        cat.rest.clone(),
    );
    let tip = tip.context("the cat has no tail")?;
    let mut sides = [ragdoll(&cat, &asset, motion)?, springs(&cat, asset, motion)];
    let [theirs, ours] = sides.each_mut().map(|side| {
        let swing = |animated: &Vec<Affine3A>| {
            (side(animated, &mut pose), pose[tip].translation.distance(animated[tip].translation)).1
        };
        frames.iter().cycle().take(8 * count).map(swing).skip(4 * count).fold(0.0, f32::max)
    });
    ensure!(
        ours > 0.01 && (0.33..3.0).contains(&(ours / theirs)),
        "the tails swing by {ours} and {theirs} m"
    );
    let [theirs, ours] = sides.map(|side| looping(side, frames.clone()));
    Ok(Sides { workload, ours, theirs })
}

fn looping(mut side: Side, frames: Vec<Vec<Affine3A>>) -> Box<dyn FnMut()> {
    let (mut pose, mut frame) = (frames[0].clone(), 0);
    Box::new(move || {
        side(black_box(&frames[frame]), black_box(&mut pose));
        frame = (frame + 1) % frames.len();
    })
}
