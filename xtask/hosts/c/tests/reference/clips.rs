//! The tour's blending, and its matched clips.

use std::time::Duration;

use ff_rig::*;
use glam::Vec3;

use crate::creature::*;
use crate::{DT, FRAMES, Result, Tour};

pub fn blending(tour: &mut Tour) -> Result {
    let (skeleton, plain) = (tour.skeleton(1.0)?, tour.walk()?);
    let walk = PackedClip::new(&plain, &skeleton, &PackSettings::default().scaled(tour.unit()))?;
    tour.show_bytes("rig.packed", walk.as_bytes());
    tour.say(format!("rig.chest {CHEST} on Spine"));

    let rest = skeleton.rest();
    let [mut pose, mut bow, mut mixed] = [rest; 3].map(Pose::clone);
    bow.rotations[NECK] = tour.pitch(0.6, 0.8);
    let mut nod = bow.clone();
    make_additive(&mut nod, rest)?;
    let root = RootMotion::new(&skeleton, HIPS, tour.up())?.without_turning();
    let (time, mut belly) = (Duration::from_secs(FRAMES as u64 + 9) / 64, [0.0]);
    walk.sample(&skeleton, time, Playback::Loop, &mut pose)?;
    walk.view().sample_weights(&[0.0], time, Playback::Loop, &mut belly)?;
    root.extract(&skeleton, &mut pose)?;
    Mirror::new(&skeleton, &MirrorSettings::default())?.apply(&mut pose)?;
    blend(&mut pose, &bow, 0.5, &skeleton.mask("Chest")?)?;
    add_layer(&mut pose, &nod, 0.25, &[])?;
    blend_many(&[(pose.view(), 3.0), (rest.view(), 1.0)], &mut mixed)?;
    tour.show_model("rig.blended", &model_of(&skeleton, &mixed)?);
    let moved = root.motion(&skeleton, &plain, time, Playback::Loop, DT)?;
    tour.show_places("rig.travel", &[Vec3::from(moved.translation)]);
    tour.say(format!("rig.belly {:.4}", 0.75 * belly[0]));
    Ok(())
}

pub fn matched(tour: &mut Tour) -> Result {
    use ff_motionmatch::*;

    let (skeleton, second) = (tour.skeleton(1.0)?, Duration::from_secs(1));
    let (mut pose, mut samples) = (skeleton.rest().clone(), [skeleton.rest(); 4].map(Pose::clone));
    let clips = [Clip::from_poses("", &samples[..2], second)?, tour.walk()?];
    let hips = RootSource::Hips { hips: HIPS, left: LEFT_LEG[0], right: RIGHT_LEG[0] };
    let schema =
        Schema::biped(JOINTS, HIPS, [LEFT_LEG[2], RIGHT_LEG[2]], [LEFT_ARM[2], RIGHT_ARM[2]])
            .with_root(hips);
    let entries = [1, 2].map(|tags| ClipSettings::new(second).with_looping(true).with_tags(tags));
    let database = Database::build::<Box<dyn std::error::Error>>(
        &schema,
        &entries,
        &tour.sampling(),
        |at, model| {
            clips[at.clip].sample(&skeleton, at.time, Playback::Clamp, &mut pose)?;
            Ok(skeleton.to_model(&pose, model)?)
        },
    )?;
    let database = database.view();
    let sample_in_place = |at: Playhead, pose: &mut Pose| -> crate::Result {
        clips[at.clip].sample(&skeleton, at.time, Playback::Clamp, &mut *pose)?;
        Ok(skeleton.carry_body(HIPS, database.root_at(at)?.to_affine().inverse(), pose)?)
    };

    let (mut matcher, mut inertializer, mut jumps) =
        (Matcher::default(), Inertializer::new(JOINTS), 0);
    let here = vec![Root::IDENTITY; database.trajectory_times().len()];
    for frame in 0..=FRAMES {
        let filter = TagFilter::default().with_all(if frame <= FRAMES * 9 / 10 { 1 } else { 2 });
        let goal = Goal::new(Root::IDENTITY, &here).with_filter(filter);
        let step = matcher.step(database, &MatcherSettings::default(), &goal, DT)?;
        sample_in_place(step.jumped_from.unwrap_or(step.playhead), &mut pose)?;
        inertializer.step(TRANSITION_HALF_LIFE, DT, &mut pose)?;
        let moments = step.around_jump(database, TRANSITION_SPAN)?;
        if let Some((moments, motions)) =
            moments.zip(step.motions_around_jump(database, TRANSITION_SPAN)?)
        {
            moments
                .into_iter()
                .zip(&mut samples)
                .try_for_each(|(at, pose)| sample_in_place(at, pose))?;
            inertializer.transition_moving(
                &skeleton,
                HIPS,
                samples.each_mut(),
                motions,
                TRANSITION_SPAN,
            )?;
            jumps += 1;
        }
    }
    assert!(jumps > 0, "the creature should have set off walking");
    tour.show_model("rig.matched", &model_of(&skeleton, &pose)?);
    Ok(())
}
