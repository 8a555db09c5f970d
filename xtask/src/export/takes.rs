//! The animations of an exported character, as a whole local pose at each key.

use std::time::Duration;

use anyhow::Result;
use ff_idle::{Channel, Frame, IdleLoop, IdleSettings};
use ff_rig::{Clip, Playback, Pose};

use crate::model::Model;

/// The length of the exported idle.
pub const IDLE_LOOP: Duration = Duration::from_millis(13_200);
/// A lid shuts in a few of these.
const IDLE_KEYS_PER_SECOND: f64 = 60.0;
/// Importers drop clips with no length, and a second is a whole number of frames at any usual rate.
const HELD_SECONDS: f32 = 1.0;

pub(super) struct Take {
    pub(super) name: String,
    /// In seconds, rising.
    pub(super) times: Vec<f32>,
    pub(super) poses: Vec<Pose>,
}

/// The idle loop, the model's clips, the reference pose and the additive poses.
pub(super) fn all(model: &Model, seed: u64) -> Result<Vec<Take>> {
    let mut takes = vec![idle_loop(model, seed)?];
    for clip in &model.clips {
        takes.push(at_its_keys(model, clip)?);
    }
    takes.push(held("reference_pose".into(), model.skeleton.rest().clone()));
    for &channel in Channel::ALL {
        let name = format!("additive_{}", channel.name());
        takes.push(held(name.clone(), channel_pose(model, channel, 1.0)?));
        // Engines clamp a layer's weight at 0, and pinned limbs do not bend alike both ways.
        if !matches!(channel, Channel::Breath | Channel::BlinkLeft | Channel::BlinkRight) {
            takes.push(held(name + "_negative", channel_pose(model, channel, -1.0)?));
        }
    }
    Ok(takes)
}

fn idle_loop(model: &Model, seed: u64) -> Result<Take> {
    let spans = (IDLE_LOOP.as_secs_f64() * IDLE_KEYS_PER_SECOND).round() as u32;
    let mut idle = IdleLoop::new(seed, &IdleSettings::default(), IDLE_LOOP)?;
    let mut take = Take { name: "idle".into(), times: Vec::new(), poses: Vec::new() };
    let mut now = Duration::ZERO;
    for time in (0..=spans).map(|key| IDLE_LOOP * key / spans) {
        take.times.push(time.as_secs_f32());
        take.poses.push(idle_pose(model, &idle.step(time - now)?)?);
        now = time;
    }
    Ok(take)
}

fn at_its_keys(model: &Model, clip: &Clip) -> Result<Take> {
    let end = clip.duration().as_secs_f32();
    let keys = clip.tracks().iter().flat_map(|track| track.view().times()).copied();
    let inner = keys.filter(|&time| time > 0.0 && time < end * (1.0 - 1e-5));
    let mut times: Vec<_> = inner.chain([0.0, end]).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let sample = |&time: &f32| -> Result<Pose> {
        let mut pose = model.skeleton.rest().clone();
        clip.sample(&model.skeleton, Duration::from_secs_f32(time), Playback::Clamp, &mut pose)?;
        Ok(pose)
    };
    let poses = times.iter().map(sample).collect::<Result<_>>()?;
    Ok(Take { name: clip.name().into(), times, poses })
}

fn channel_pose(model: &Model, channel: Channel, value: f32) -> Result<Pose> {
    let mut frame = Frame::default();
    frame.set(channel, value);
    idle_pose(model, &frame)
}

/// The rest pose with a frame of the idle on top, and the limbs pinned so that the feet stay put.
fn idle_pose(model: &Model, frame: &Frame) -> Result<Pose> {
    let (mut pose, mut scratch) = (model.skeleton.rest().clone(), model.rest.clone());
    let Pose { translations, rotations, scales } = &mut pose;
    model.idle.apply(frame, translations, rotations, scales)?;
    ff_kinematics::pin_joints(
        model.skeleton.parents(),
        &model.pinned,
        &model.rest,
        translations,
        rotations,
        scales,
        &mut scratch,
    )?;
    Ok(pose)
}

fn held(name: String, pose: Pose) -> Take {
    Take { name, times: vec![0.0, HELD_SECONDS], poses: vec![pose; 2] }
}
