//! Turns a folder of mocap into the assets that a steered character needs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_kinematics::{Feet, FeetSettings, Limb};
use ff_motionmatch::{
    ClipSettings, Database, DatabaseSettings, Feature, Handedness, Playhead, RootSource, Schema,
    Span,
};
use ff_rig::{Mirror, MirrorSettings, Pose};
use glam::{Affine3A, Quat};

use super::body::{Body, JointNames, lineage};
use super::files;
use super::posture::Judge;
use super::space::{Axis, Space, floor_under};
use super::takes::{Actor, Take, model_of};

/// How many poses, spread over all the takes, the actor is measured in.
const SURVEY: u32 = 4000;
/// In metres a second. It is above the default so that a runner's brief footfalls are locked too.
const CONTACT_SPEED: f32 = 0.45;
/// What a moment with busy hands costs: as much as being a standard deviation off in two channels.
const BUSY_BIAS: f32 = 2.0;
/// The standard deviations of takes that are varied enough, in metres and radians a second.
const LEAST_SPEED_SPREAD: f32 = 1.2;
const LEAST_TURN_SPREAD: f32 = 0.4;
/// In leg lengths, how far a locked foot may be left behind, and how far the hips sink to reach it.
const LEASH: f32 = 0.65;
const LUNGE: f32 = 0.13;

/// What to do where the guesses about the files are wrong.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Overrides {
    /// Which joint is which.
    #[command(flatten)]
    pub joints: JointNames,
    /// The files' unit in metres, such as 0.01 [default: from the length of the legs]
    #[arg(long, value_name = "M", value_parser = parse_unit)]
    pub unit: Option<f32>,
    /// The files' up axis [default: from the way the legs point]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    pub up: Option<Axis>,
    /// Add no mirrored copies of the takes
    #[arg(long)]
    pub no_mirror: bool,
}

fn parse_unit(text: &str) -> Result<f32, &'static str> {
    let unit = text.parse().ok().filter(|unit| (1e-6..=1e3).contains(unit));
    unit.ok_or("expected the unit's length in metres, from 1e-6 to 1000")
}

/// The clips that the database knows: stretches of the takes.
#[derive(Debug)]
struct Clips {
    takes: Vec<Take>,
    /// Each clip's take, and where in it the clip starts.
    starts: Vec<(usize, Duration)>,
    mirror: Option<Mirror>,
}

impl Clips {
    fn sample(&self, actor: &Actor, at: Playhead, pose: &mut Pose) -> Result<()> {
        let (take, start) = self.starts[at.clip];
        actor.sample(&self.takes[take], start + at.time, pose)?;
        self.mirror
            .iter()
            .filter(|_| at.mirrored)
            .try_for_each(|mirror| Ok(mirror.apply(&mut *pose)?))
    }
}

/// Everything that is built once, and that any number of characters can share.
#[derive(Debug)]
pub struct Library {
    /// The skeleton.
    pub actor: Actor,
    /// The files' units and axes.
    pub space: Space,
    /// What is searched.
    pub database: Database,
    clips: Clips,
    pub(super) feet: Feet,
}

impl Library {
    /// Reads BVH files and folders of them, and prints a warning for each file that is left out.
    pub fn open(paths: &[PathBuf], overrides: &Overrides) -> Result<Self> {
        let (actor, mut takes) = Actor::cast(files::read(paths)?, &overrides.joints)?;
        let step = takes.iter().map(|take| take.clip.duration()).sum::<Duration>() / SURVEY;
        let survey = |takes: &[Take]| -> Result<Vec<_>> {
            takes.iter().map(|take| actor.poses(take, step.max(take.frame_time))).collect()
        };
        let unlevelled = survey(&takes)?;
        let space = Space::of(&actor.body, &unlevelled.concat(), overrides.unit, overrides.up)?;
        for (take, poses) in takes.iter_mut().zip(&unlevelled) {
            take.lift = space.up * (space.floor - floor_under(&actor.body, poses, space.up));
        }
        let survey = survey(&takes)?.concat();
        let judge = Judge::new(&actor, &space, &survey);

        let (mut starts, mut settings) = (Vec::new(), Vec::new());
        for (index, take) in takes.iter().enumerate() {
            let (poses, step) = (actor.poses(take, take.frame_time)?, take.frame_time);
            for frames in judge.stretches(&poses, step.as_secs_f32()) {
                starts.push((index, step * frames.start as u32));
                settings.push(clip_settings(&judge, &poses[frames], step));
            }
        }
        ensure!(
            !starts.is_empty(),
            "no file has 0.4 s of a person standing, walking or running; if they should, check \
             --up, --left-foot and --right-foot"
        );

        let standing = standing_pose(&actor, &takes[starts[0].0], &judge.average(&survey))?;
        let mirror = (!overrides.no_mirror).then(|| mirror(&actor, &space, &standing)).transpose();
        let mirror = mirror.context("cannot mirror the skeleton; pass --no-mirror")?;
        settings.iter_mut().for_each(|clip| clip.mirrored = mirror.is_some());
        let clips = Clips { takes, starts, mirror };
        let mut pose = standing.clone();
        let sample = |at, model: &mut [Affine3A]| -> Result<()> {
            clips.sample(&actor, at, &mut pose)?;
            model.copy_from_slice(&model_of(&actor.skeleton, &pose)?);
            Ok(())
        };
        let mut database =
            Database::build(&schema(&actor), &settings, &database_settings(&space), sample)?;
        temper(&mut database, space.metre)?;
        let feet = feet(&actor, &space, &model_of(&actor.skeleton, &standing)?)?;
        Ok(Self { actor, space, database, clips, feet })
    }

    /// Samples the clip of `at` at `time`, as seen from where its root is at `at`. Two such samples
    /// give velocities that include the root's own.
    pub(super) fn sample(&self, at: Playhead, time: Duration, pose: &mut Pose) -> Result<()> {
        self.clips.sample(&self.actor, Playhead { time, ..at }, pose)?;
        let inward = self.database.view().root_at(at)?.inverse();
        self.actor.carry(pose, inward.rotation, inward.position);
        Ok(())
    }

    /// The file that a clip of the database is from, and where in it the clip starts.
    pub fn source(&self, clip: usize) -> (&Path, Duration) {
        let (take, start) = self.clips.starts[clip];
        (&self.clips.takes[take].path, start)
    }
}

/// Moments with busy hands cost more, so they play only where nothing else will do.
fn clip_settings(judge: &Judge<'_>, poses: &[Vec<Affine3A>], step: Duration) -> ClipSettings {
    let mut settings = ClipSettings::new(step * (poses.len() as u32 - 1));
    let busy: Vec<bool> = poses.iter().map(|pose| judge.is_busy(pose)).collect();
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
fn standing_pose(actor: &Actor, take: &Take, rotations: &[Quat]) -> Result<Pose> {
    let mut pose = actor.skeleton.rest().clone();
    actor.sample(take, Duration::ZERO, &mut pose)?;
    let mut rotations = rotations.to_vec();
    for joint in lineage(&actor.skeleton, actor.body.trunk).skip(1) {
        rotations[joint] = Quat::IDENTITY;
    }
    for (joint, &parent) in actor.skeleton.parents().iter().enumerate() {
        let parent = usize::try_from(parent).map_or(Quat::IDENTITY, |parent| rotations[parent]);
        pose.rotations[joint] = parent.conjugate() * rotations[joint];
    }
    Ok(pose)
}

fn mirror(actor: &Actor, space: &Space, standing: &Pose) -> Result<Mirror> {
    let pairs: Vec<[usize; 2]> = actor.body.hands.into_iter().chain([actor.body.toes]).collect();
    let settings = MirrorSettings::default().with_side(space.left).with_reference(standing);
    Ok(Mirror::new(&actor.skeleton, &settings.with_pairs(&pairs))?)
}

/// The default for people, but for the hands being optional and the contacts being at the toes.
fn schema(actor: &Actor) -> Schema {
    let Body { hips, thighs: [left, right], feet, toes, hands, .. } = actor.body;
    Schema::new(actor.skeleton.joint_count(), RootSource::Hips { hips, left, right })
        .with_joints(&[hips], 0.5, 1.0)
        .with_joints(&feet, 0.75, 0.5)
        .with_joints(hands.as_ref().map_or(&[], |hands| hands), 0.15, 0.05)
        .with_trajectory(&[1.0 / 3.0, 2.0 / 3.0, 1.0], 3.0, 1.5)
        .with_contacts(&toes)
}

/// Weights are per standard deviation, so takes that all go one way at one speed would make the
/// stick outweigh the pose, and the feet would stumble. Such channels are given less weight.
fn temper(database: &mut Database, metre: f32) -> Result<()> {
    let view = database.view();
    let rows = (0..view.row_count()).map(|row| view.index().features(row));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let variance = |column: usize| {
        let mean = rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32;
        rows.iter().map(|row| (row[column] - mean).powi(2)).sum::<f32>() / rows.len() as f32
    };
    let (mut weights, mut columns) = (Vec::new(), 0..0);
    for channel in view.channels() {
        columns = columns.end..columns.end + channel.feature.columns();
        let share = |least: f32| columns.clone().map(variance).sum::<f32>() / (least * least);
        let share = match channel.feature {
            Feature::TrajectoryPosition { time } => share(LEAST_SPEED_SPREAD * metre * time),
            Feature::TrajectoryFacing { time } => share(LEAST_TURN_SPREAD * time),
            _ => 1.0,
        };
        // Squared, because the narrower the takes are, the further outside them the stick asks.
        weights.push(channel.weight * share.min(1.0).powi(2));
    }
    if !view.channels().map(|channel| channel.weight).eq(weights.iter().copied()) {
        database.set_weights(&weights)?;
    }
    Ok(())
}

fn database_settings(space: &Space) -> DatabaseSettings {
    let is_right_handed = space.up.cross(space.forward).dot(space.left) > 0.0;
    DatabaseSettings::default()
        .with_up(space.up)
        .with_forward(space.forward)
        .with_handedness(if is_right_handed { Handedness::Right } else { Handedness::Left })
        .with_contact_speed(CONTACT_SPEED)
        .scaled(space.metre)
}

fn feet(actor: &Actor, space: &Space, standing: &[Affine3A]) -> Result<Feet> {
    let (body, parents) = (&actor.body, actor.skeleton.parents());
    let leg = |side: usize| {
        let joints = [body.thighs[side], body.knees[side], body.feet[side]];
        Limb::two_bone(parents, standing, joints, space.forward)
    };
    let settings = FeetSettings::default()
        .with_up(space.up)
        .with_forward(space.forward)
        .with_floor(space.floor)
        .with_max_pelvis_shift(LUNGE)
        .with_max_lock_distance(LEASH);
    let feet = Feet::new(parents, standing, body.trunk, &[leg(0)?, leg(1)?], &settings)?;
    Ok(feet.with_toes(parents, standing, &body.toes)?)
}
