//! Turns takes of motion capture into the assets that a steered character needs.

use std::time::Duration;

use ff_motionmatch::{ClipSettings, Span};
use ff_rig::{Bvh, Mirror, MirrorSettings, Pose};
use glam::{Affine3A, Quat};

use super::posture::PostureFilter;
use super::takes::{SharedRig, Take};
use crate::person::{Axis, JointNames, Space, lineage};
use crate::{Error, Locomotion, Result};

/// How many poses, spread over all the takes, the actor is measured in.
const SURVEY: u32 = 4000;
/// What a moment with busy hands costs: as much as being a standard deviation off in two channels.
const BUSY_BIAS: f32 = 2.0;

/// What to use where the guesses about the files are wrong.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// Which joint is which.
    pub joints: JointNames,
    /// The files' unit in metres.
    pub unit: Option<f32>,
    /// The files' up axis.
    pub up: Option<Axis>,
    /// Whether to leave out the mirrored copies of the takes.
    pub no_mirror: bool,
}

/// Everything that is built once, and that any number of characters can share.
#[derive(Debug)]
#[non_exhaustive]
pub struct Library {
    /// The skeleton.
    pub rig: SharedRig,
    /// The files' units and axes.
    pub space: Space,
    /// The stretches of the takes that are plain locomotion, and their database.
    pub locomotion: Locomotion,
    /// The name of each take that is left out, and why.
    pub warnings: Vec<(String, String)>,
}

impl Library {
    /// Keeps what is upright locomotion out of one person's named takes, in any unit and axes.
    ///
    /// # Errors
    ///
    /// If the legs cannot be found, or nothing is left.
    pub fn new(takes: Vec<(String, Bvh)>, overrides: &Overrides) -> Result<Self> {
        let mut warnings = Vec::new();
        let (rig, mut takes) = SharedRig::of(takes, &overrides.joints, &mut warnings)?;
        let step = takes.iter().map(|take| take.clip.duration()).sum::<Duration>() / SURVEY;
        let survey = |takes: &[Take]| -> Result<Vec<_>> {
            takes.iter().map(|take| rig.poses(take, step.max(take.frame_time))).collect()
        };
        let unlevelled = survey(&takes)?;
        let space = Space::of(&rig.body, &unlevelled.concat(), overrides.unit, overrides.up)?;
        for (take, poses) in takes.iter_mut().zip(&unlevelled) {
            take.lift = -space.up * space.floor_height(&rig.body, poses);
        }
        let survey = survey(&takes)?.concat();
        let filter = PostureFilter::new(&rig, &space, &survey);

        let mut clips = Vec::new();
        for take in &takes {
            let (poses, step) = (rig.poses(take, take.frame_time)?, take.frame_time);
            for frames in filter.stretches(&poses, step.as_secs_f32()) {
                let settings = clip_settings(&filter, &poses[frames.clone()], step);
                clips.push((rig.clip(take, frames)?, settings.with_mirrored(!overrides.no_mirror)));
            }
        }
        if clips.is_empty() {
            return Err(Error::NoGait);
        }

        let standing = standing_pose(&rig, &takes[0], &filter.average(&survey))?;
        let mirror = (!overrides.no_mirror).then(|| mirror(&rig, &space, &standing)).transpose();
        let mirror = mirror.map_err(|error| Error::NoMirror(error.into()))?;
        let locomotion =
            Locomotion::for_person(rig.skeleton.clone(), &rig.body, &space, clips, mirror)?;
        Ok(Self { rig, space, locomotion, warnings })
    }
}

/// Moments with busy hands or a low pelvis cost more, so they play only where nothing else will do.
fn clip_settings(
    filter: &PostureFilter<'_>,
    poses: &[Vec<Affine3A>],
    step: Duration,
) -> ClipSettings {
    let mut settings = ClipSettings::new(step * (poses.len() as u32 - 1));
    let busy: Vec<bool> =
        poses.iter().map(|pose| filter.is_busy(pose) || filter.is_low(pose)).collect();
    let mut start = Duration::ZERO;
    for run in busy.chunk_by(|a, b| a == b) {
        let end = start + step * run.len() as u32;
        if run[0] {
            settings.spans.push(Span::new(start..end).with_bias(BUSY_BIAS));
        }
        start = end;
    }
    settings
}

/// The local pose with these model-space rotations.
fn standing_pose(rig: &SharedRig, take: &Take, rotations: &[Quat]) -> Result<Pose> {
    let mut pose = rig.skeleton.rest().clone();
    rig.sample(take, Duration::ZERO, &mut pose)?;
    let mut rotations = rotations.to_vec();
    for joint in lineage(&rig.skeleton, rig.body.trunk).skip(1) {
        rotations[joint] = Quat::IDENTITY;
    }
    for (joint, &parent) in rig.skeleton.parents().iter().enumerate() {
        let parent = usize::try_from(parent).map_or(Quat::IDENTITY, |parent| rotations[parent]);
        pose.rotations[joint] = parent.conjugate() * rotations[joint];
    }
    Ok(pose)
}

fn mirror(rig: &SharedRig, space: &Space, standing: &Pose) -> Result<Mirror, ff_rig::Error> {
    let pairs: Vec<[usize; 2]> = rig.body.hands.into_iter().chain([rig.body.toes]).collect();
    let settings = MirrorSettings::default().with_side(space.left).with_reference(standing);
    Mirror::new(&rig.skeleton, &settings.with_pairs(&pairs))
}
