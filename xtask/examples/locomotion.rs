//! Motion matching on a folder of mocap: steer, match, inertialize, lock the feet, save.
//!
//! `cargo run --release -p xtask --example locomotion -- FOLDER OUT.bvh`
//!
//! The takes share one skeleton with the joint names below, and are in centimetres with Y up.
//! The result is in metres.

use std::time::Duration;

use anyhow::{Context, Result};
use ff_kinematics::{Feet, FeetInput, FeetSettings, FeetState, IkPose, Limb, local_to_model};
use ff_motionmatch::{AdjustSettings, ClipSettings, Database, DatabaseSettings, Goal, Matcher};
use ff_motionmatch::{Playhead, Root, RootSource, Schema, Span, Steering, adjust_root};
use ff_rig::{Bvh, BvhSettings, Inertializer, Playback, Pose, write_bvh};
use glam::{Affine3A, Quat, Vec3};

const DT: Duration = Duration::from_nanos(16_666_667);
const HALF_LIFE: Duration = Duration::from_millis(100);

fn main() -> Result<()> {
    let argument = |n| std::env::args_os().nth(n).context("usage: locomotion FOLDER OUT.bvh");
    let (folder, out) = (std::fs::read_dir(argument(1)?)?, argument(2)?);
    let mut paths = folder.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "bvh"));
    paths.sort();
    let open = |path| Bvh::open_with(path, &BvhSettings::default().with_unit(0.01));
    let takes = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let Bvh { skeleton, end_sites, .. } = takes.first().context("the folder has no BVH files")?;
    let (parents, count, hips) = (skeleton.parents(), skeleton.joint_count(), 0);
    let pair = |part| -> Result<[usize; 2]> {
        Ok([skeleton.find(&format!("Left{part}"))?, skeleton.find(&format!("Right{part}"))?])
    };
    let [thighs, knees, ankles] = [pair("UpLeg")?, pair("Leg")?, pair("Foot")?];
    let (toes, hands, head) = (pair("ToeBase")?, pair("Hand")?, skeleton.find("Head")?);

    // A take's pose at `time`, as seen from `root`.
    let sample = |at: Playhead, time, root: Root| -> Result<Pose> {
        let mut pose = skeleton.rest().clone();
        takes[at.clip].clip.sample(skeleton, time, Playback::Clamp, &mut pose)?;
        Ok(carried(pose, root.inverse()))
    };
    let to_model = |at: Playhead, model: &mut [Affine3A]| -> Result<()> {
        let pose = sample(at, at.time, Root::IDENTITY)?;
        Ok(local_to_model(parents, &pose.translations, &pose.rotations, &[], model)?)
    };

    // Once: the database, and the legs.
    let schema = Schema::biped(count, hips, ankles, hands)
        .with_root(RootSource::Hips { hips, left: thighs[0], right: thighs[1] })
        .with_contacts(&toes);
    let (mut clips, mut model) = (Vec::new(), vec![Affine3A::IDENTITY; count]);
    for (clip, take) in takes.iter().enumerate() {
        // Takes in which the head drops below 1.1 m crouch or crawl, and are never played.
        let mut whole = Span::new(Duration::ZERO..take.clip.duration());
        for time in (0..take.frame_count as u32).map(|frame| take.frame_time * frame) {
            to_model(Playhead { clip, time, mirrored: false }, &mut model)?;
            whole.excluded |= model[head].translation.y < 1.1;
        }
        clips.push(ClipSettings::new(take.clip.duration()).with_span(whole));
    }
    let database = Database::build(&schema, &clips, &DatabaseSettings::default(), to_model)?;
    let database = database.view();
    to_model(Playhead::default(), &mut model)?;
    let leg = |i: usize| Limb::two_bone(parents, &model, [thighs[i], knees[i], ankles[i]], Vec3::Z);
    let feet = Feet::new(parents, &model, hips, &[leg(0)?, leg(1)?], FeetSettings::default())?;
    let feet = feet.with_toes(parents, &model, &toes)?;

    // Each frame. The stick stands, walks and runs for two seconds each, a new way every time.
    let (mut steering, mut matcher, mut root) =
        (Steering::default(), Matcher::default(), Root::IDENTITY);
    let (mut inertializer, mut locks) = (Inertializer::new(count), FeetState::default());
    let mut poses = Vec::new();
    for spell in (0..1200).map(|frame| frame / 120) {
        let stick = Quat::from_rotation_y(spell as f32) * Vec3::Z * [0.0, 1.3, 3.5][spell % 3];
        steering.step(stick, None, DT)?;
        let trajectory = steering.predict(database.trajectory_times())?;
        let step = matcher.step(database, &Goal::new(root, &trajectory), DT)?;
        let before = std::mem::replace(&mut root, step.root);
        adjust_root(&mut root, &AdjustSettings::default(), steering.root(), step.motion, DT)?;

        let (new, mut elapsed) = (step.playhead, DT);
        let mut pose = sample(new, new.time, step.clip_root)?;
        if let Some(old) = step.jumped_from {
            let old_at = |time| sample(old, time, database.root_at(old)?);
            let from = [&old_at(old.time.saturating_sub(DT))?, &old_at(old.time)?];
            inertializer.step(HALF_LIFE, std::mem::take(&mut elapsed), &mut from[1].clone())?;
            inertializer.transition(
                from,
                [&pose, &sample(new, new.time + DT, step.clip_root)?],
                DT,
            )?;
        }
        inertializer.step(HALF_LIFE, elapsed, &mut pose)?;

        let planted = [0, 1].map(|foot| step.contacts.is_planted(foot));
        let motion = (before.inverse() * root).to_affine();
        let input = FeetInput::default().with_contacts(&planted).with_motion(motion);
        let mut posed =
            IkPose::new(parents, &mut pose.translations, &mut pose.rotations, &[], &mut model)?;
        locks.step(&feet, &input, 1.0, DT, &mut posed)?;
        poses.push(carried(pose, root));
    }
    Ok(std::fs::write(out, write_bvh(skeleton, end_sites, &poses, DT)?)?)
}

/// Moves the hips, which are the first joint, and so the whole pose.
fn carried(mut pose: Pose, root: Root) -> Pose {
    pose.translations[0] = root.transform_point(pose.translations[0]);
    pose.rotations[0] = root.rotation * pose.rotations[0];
    pose
}
