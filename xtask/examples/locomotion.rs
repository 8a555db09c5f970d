//! Motion matching on your own clips: steer, match, inertialize, lock the feet, and save.
//!
//! `cargo run --release --example locomotion -- out.bvh stand.bvh walk.bvh run.bvh`
//!
//! The takes share one skeleton with the joint names below, and are in centimetres with Y up. The
//! result is in metres. Any moment may be played, so leave out takes that crouch or crawl.

use std::time::Duration;

use anyhow::{Context, Result};
use ff_kinematics::{Feet, FeetInput, FeetSettings, FeetState, IkPose, Limb};
use ff_motionmatch::{ClipSettings, Controller, ControllerInput, Database, Playhead, Schema};
use ff_rig::{Bvh, BvhSettings, Inertializer, Playback, Pose, write_bvh};
use glam::{Quat, Vec3};

const TIME_STEP: Duration = Duration::from_nanos(16_666_667);

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1);
    let out = paths.next().context("usage: locomotion OUT.bvh TAKE.bvh...")?;
    let open = |path| Bvh::open_with(path, &BvhSettings::default().with_unit(0.01));
    let takes = paths.map(open).collect::<Result<Vec<_>, _>>()?;
    let Bvh { skeleton, end_sites, .. } = takes.first().context("name some BVH files")?;
    let (parents, hips) = (skeleton.parents(), skeleton.find("Hips")?);
    let pair = |part| -> Result<[usize; 2]> {
        Ok([skeleton.find(&format!("Left{part}"))?, skeleton.find(&format!("Right{part}"))?])
    };
    let [thighs, knees, ankles] = [pair("UpLeg")?, pair("Leg")?, pair("Foot")?];
    let sample = |at: Playhead, pose: &mut Pose| {
        takes[at.clip].clip.sample(skeleton, at.time, Playback::Clamp, pose)
    };

    // Once: the database, and the legs in a pose that stands on the floor.
    let (mut pose, mut model) = (skeleton.rest().clone(), skeleton.model_rest()?);
    let toes = pair("ToeBase")?;
    let schema = Schema::biped(parents.len(), hips, ankles, pair("Hand")?).with_contacts(&toes);
    let clips: Vec<_> = takes.iter().map(|take| ClipSettings::new(take.clip.duration())).collect();
    let database = Database::build(&schema, &clips, &Default::default(), |at, model| {
        sample(at, &mut pose)?;
        anyhow::Ok(skeleton.to_model(&pose, model)?)
    })?;
    let on_the_spot = |at, pose: &mut Pose| {
        sample(at, pose)?;
        anyhow::Ok(skeleton.carry(database.view().root_at(at)?.inverse().to_affine(), pose)?)
    };
    on_the_spot(Playhead::default(), &mut pose)?;
    skeleton.to_model(&pose, &mut model)?;
    let leg = |i: usize| Limb::two_bone(parents, &model, [thighs[i], knees[i], ankles[i]], Vec3::Z);
    let feet = Feet::new(parents, &model, hips, &[leg(0)?, leg(1)?], &FeetSettings::default())?
        .with_toes(parents, &model, &toes)?;

    // One character.
    let (mut controller, mut locks) = (Controller::default(), FeetState::default());
    let mut inertializer = Inertializer::new(parents.len());
    let (mut around_jump, mut film) = ([(); 4].map(|()| pose.clone()), Vec::new());

    // Its frames. The stick stands, walks and runs for two seconds each, a new way every time.
    for spell in (0..1200).map(|frame| frame / 120) {
        let stick = Quat::from_rotation_y(spell as f32) * Vec3::Z * [0.0, 1.3, 3.5][spell % 3];
        let stick = ControllerInput::new(stick);
        let step = controller.step(&database, &Default::default(), &stick, TIME_STEP)?;

        on_the_spot(step.jumped_from.unwrap_or(step.playhead), &mut pose)?;
        inertializer.step(0.1, TIME_STEP, &mut pose)?;
        if let Some(playheads) = step.around_jump(&database, TIME_STEP)? {
            for (at, pose) in playheads.into_iter().zip(&mut around_jump) {
                on_the_spot(at, pose)?;
            }
            inertializer.transition(around_jump.each_ref(), TIME_STEP)?;
        }

        let planted = [0, 1].map(|foot| step.contacts.is_planted(foot));
        let input =
            FeetInput::default().with_contacts(&planted).with_motion(step.motion.to_affine());
        let Pose { translations, rotations, scales } = &mut pose;
        let mut posed = IkPose::new(parents, translations, rotations, scales, &mut model)?;
        locks.step(&feet, &input, 1.0, TIME_STEP, &mut posed)?;

        skeleton.carry(step.root.to_affine(), &mut pose)?;
        film.push(pose.clone());
    }
    let text = write_bvh(skeleton, end_sites, &film, TIME_STEP)?;
    xtask::output::write_atomically(out.as_ref(), |file| Ok(file.write_all(text.as_bytes())?))
}
