//! A character's idle and its gaits, made of a few loops that may walk on the spot.

mod choose;
mod stride;

use alloc::{format, string::String, vec, vec::Vec};
use core::time::Duration;

use glam::{Affine3A, Quat, Vec3};

pub use stride::{Footfall, Stride};

use crate::rotation::slerp;
use crate::{Clip, Error, Playback, Pose, PoseMut, Skeleton, SolverRig, blend, check};

const MAX_GAITS: usize = 8;
/// The radians from forward at which clips are turned to go forward.
const ASKEW: core::ops::Range<f32> = 0.3..1.0;

/// One loop that a character gets about by.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// On the spot, closed, and starting as the first foot is halfway through its stance.
    pub clip: Clip,
    /// In the rig's units a second.
    pub speed: f32,
    /// The seconds of one stride.
    pub period: f32,
    /// One for each leg.
    pub footfalls: Vec<Footfall>,
}

/// An idle and some gaits, from the slowest, in phase with each other.
///
/// ```
/// # use core::time::Duration;
/// # use ff_rig::{glam::*, *};
/// # fn example(rig: &SolverRig, clips: &[Clip], weights: &[f32], time: Duration, pose: &mut Pose, spare: &mut Pose) -> Result<(), Error> {
/// let gaits = Gaits::pick(rig, clips)?;
/// println!("{}", gaits.describe());
///
/// // Each frame, with a weight for each gait, and a phase in strides:
/// gaits.sample(weights, 0.25, time, pose, spare)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gaits {
    skeleton: Skeleton,
    idle: Clip,
    /// Under each ankle in the idle.
    stance: Vec<Vec3>,
    gaits: Vec<Gait>,
    hip_height: f32,
}

impl Gaits {
    /// Picks them out of clips on a rig's [`skeleton`](SolverRig::skeleton), which may also attack, die
    /// and swim. With no idle among them, it stands with the slowest gait's mean upper body.
    ///
    /// # Errors
    ///
    /// If a clip does not fit, or none is a loop that steps forward.
    pub fn pick(rig: &SolverRig, clips: &[Clip]) -> Result<Self, Error> {
        Self::pick_with(rig, clips, None, &[])
    }

    /// The same, but with your own `idle` if you give one, and your own `gaits` if you give any.
    ///
    /// # Errors
    ///
    /// As for [`pick`](Self::pick) and [`new`](Self::new).
    pub fn pick_with(
        rig: &SolverRig,
        clips: &[Clip],
        idle: Option<&Clip>,
        gaits: &[&Clip],
    ) -> Result<Self, Error> {
        let strides =
            clips.iter().map(|clip| Stride::of(rig, clip)).collect::<Result<Vec<_>, _>>()?;
        let (found_idle, found) = choose::choose(rig, clips, &strides);
        let gaits = if gaits.is_empty() {
            found.iter().map(|&at| &clips[at]).collect()
        } else {
            gaits.to_vec()
        };
        if gaits.is_empty() {
            return Err(Error::NoGait { clips: clips.len(), legs: rig.anatomy().legs.len() });
        }
        Self::new(rig, idle.or(found_idle.map(|at| &clips[at])), gaits)
    }

    /// The same, of the clips that you choose.
    ///
    /// # Errors
    ///
    /// If a clip does not fit, a gait's feet do not step, or there are no gaits or more than eight.
    pub fn new<'c>(
        rig: &SolverRig,
        idle: Option<&Clip>,
        gaits: impl IntoIterator<Item = &'c Clip>,
    ) -> Result<Self, Error> {
        let clips = Vec::from_iter(gaits);
        // A rest pose may stand at an angle to the way that all of its clips go.
        let (way, forward) = (
            clips
                .first()
                .map_or(Ok(Vec3::ZERO), |clip| Stride::of(rig, clip).map(|it| it.velocity))?,
            rig.anatomy().forward,
        );
        let angle = libm::atan2f(way.cross(forward).y, way.dot(forward));
        let turn =
            crate::rotation::about(Vec3::Y, if ASKEW.contains(&angle.abs()) { angle } else { 0.0 });
        let mut gaits = clips
            .into_iter()
            .map(|clip| Gait::new(rig, clip, turn))
            .collect::<Result<Vec<_>, _>>()?;
        if !(1..=MAX_GAITS).contains(&gaits.len()) {
            return Err(Error::InvalidInput { name: "gaits", expected: "from one to eight clips" });
        }
        crate::order::sort_by(&mut gaits, |gait| gait.speed);
        let idle = idle.map_or_else(
            || relaxed(rig, &gaits[0].clip),
            |clip| closed(rig, clip, Vec3::ZERO, turn, 0.0),
        )?;
        let stance = Stride::of(rig, &idle)?.footfalls.iter().map(|it| it.centre).collect();
        Ok(Self {
            skeleton: rig.skeleton().clone(),
            idle,
            stance,
            gaits,
            hip_height: rig.hip_height(),
        })
    }

    /// From the slowest.
    pub fn gaits(&self) -> &[Gait] {
        &self.gaits
    }

    /// What it stands in.
    pub fn idle(&self) -> &Clip {
        &self.idle
    }

    /// One line that says what was picked, for a person to read.
    pub fn describe(&self) -> String {
        let gait = |it: &Gait| {
            format!(
                "{:?} at {:.2} hip heights a second",
                it.clip.name(),
                it.speed / self.hip_height
            )
        };
        format!(
            "stands in {:?}; moves by {}",
            self.idle.name(),
            Vec::from_iter(self.gaits.iter().map(gait)).join(", ")
        )
    }

    /// Writes the blend of the gaits by their `weights`, at a phase in strides. The idle, at its own
    /// `time`, has what weight is left. `spare` is scratch.
    ///
    /// # Errors
    ///
    /// If a pose does not fit, there are too few weights, or a number is not finite.
    pub fn sample<'p>(
        &self,
        weights: &[f32],
        phase: f32,
        time: Duration,
        pose: impl Into<PoseMut<'p>>,
        spare: &mut Pose,
    ) -> Result<(), Error> {
        let mut pose = pose.into();
        check::length("weights", weights.len().min(self.gaits.len()), self.gaits.len())?;
        weights.iter().try_for_each(|&weight| check::weight(weight, None))?;
        let time_in = |gait: &Gait| Duration::try_from_secs_f32(phase * gait.period);
        if self.gaits.iter().any(|gait| time_in(gait).is_err()) {
            return Err(Error::InvalidInput {
                name: "phase",
                expected: "finite, and not negative",
            });
        }
        for gait in &self.gaits {
            gait.clip.view().check_fits(&self.skeleton.view(), &pose)?;
            gait.clip.view().check_fits(&self.skeleton.view(), &(&mut *spare).into())?;
        }
        self.idle.sample(&self.skeleton, time, Playback::Loop, &mut pose)?;
        let mut total = (1.0 - weights.iter().sum::<f32>()).max(0.0);
        for (gait, &weight) in self.gaits.iter().zip(weights).filter(|it| *it.1 > 0.0) {
            gait.clip.sample(
                &self.skeleton,
                time_in(gait).unwrap_or_default(),
                Playback::Loop,
                &mut *spare,
            )?;
            total += weight;
            blend(&mut pose, &*spare, weight / total, &[])?;
        }
        Ok(())
    }

    /// For each leg, the middle of its stance in that blend: a point on the floor, in model space.
    pub fn centres<'a>(&'a self, weights: &'a [f32]) -> impl Iterator<Item = Vec3> + 'a {
        self.stance.iter().enumerate().map(move |(leg, &standing)| {
            let offsets = self
                .gaits
                .iter()
                .zip(weights)
                .map(|(gait, weight)| (gait.footfalls[leg].centre - standing) * weight);
            standing + offsets.sum::<Vec3>()
        })
    }
}

impl Gait {
    fn new(rig: &SolverRig, clip: &Clip, turn: Quat) -> Result<Self, Error> {
        let Stride { velocity, travel, cycles, mut footfalls, .. } = Stride::of(rig, clip)?;
        let speed = (turn * velocity).dot(rig.anatomy().forward);
        if cycles == 0 || !speed.is_normal() || speed < 0.0 {
            return Err(Error::NotAGait { clip: clip.name().into() });
        }
        let start = (footfalls[0].lands + footfalls[0].share / 2.0) % 1.0;
        footfalls.iter_mut().for_each(|it| {
            (it.lands, it.centre) = ((it.lands - start + 1.0) % 1.0, turn * it.centre)
        });
        let period = clip.duration().as_secs_f32() / cycles as f32;
        Ok(Self {
            clip: closed(rig, clip, travel, turn, start / cycles as f32)?,
            speed,
            period,
            footfalls,
        })
    }
}

/// A loop without its `travel`, that starts a share of the way through. Any jump from its last pose to
/// its first is spread over it all.
fn closed(
    rig: &SolverRig,
    clip: &Clip,
    travel: Vec3,
    turn: Quat,
    start: f32,
) -> Result<Clip, Error> {
    let (skeleton, count) = (rig.skeleton(), rig.skeleton().joint_count());
    let keys = ((clip.duration().as_secs_f32() * 60.0) as usize).clamp(48, 1200);
    let at = |share: f32| {
        let (mut pose, time) = (Pose::identity(count), clip.duration().mul_f32(share));
        clip.sample(skeleton, time, Playback::Clamp, &mut pose)?;
        skeleton.carry_body(
            rig.anatomy().root,
            Affine3A::from_quat(turn) * Affine3A::from_translation(-travel * time.as_secs_f32()),
            &mut pose,
        )?;
        Ok::<_, Error>(pose)
    };
    let (first, last, mut poses) = (at(0.0)?, at(1.0)?, Vec::new());
    for share in (0..=keys).map(|key| ((key % keys) as f32 / keys as f32 + start) % 1.0) {
        let mut pose = at(share)?;
        for joint in 0..count {
            pose.translations[joint] +=
                (first.translations[joint] - last.translations[joint]) * (share - 0.5);
            let jump = first.rotations[joint] * last.rotations[joint].conjugate();
            pose.rotations[joint] =
                slerp(Quat::IDENTITY, jump, share - 0.5) * pose.rotations[joint];
        }
        poses.push(pose);
    }
    Clip::from_poses(clip.name(), &poses, clip.duration().max(Duration::from_millis(1)))
}

/// The reference pose, with the arms and wings as they are on average in a gait.
fn relaxed(rig: &SolverRig, gait: &Clip) -> Result<Clip, Error> {
    const SAMPLES: u32 = 16;
    let (skeleton, anatomy) = (rig.skeleton(), rig.anatomy());
    let mut mask = vec![0.0; skeleton.joint_count()];
    for limb in anatomy.arms.iter().chain(&anatomy.wings) {
        skeleton.view().set_mask(limb.joints[0], 1.0, &mut mask)?;
    }
    let (mut pose, mut sample) = (anatomy.reference.clone(), anatomy.reference.clone());
    for index in 0..SAMPLES {
        gait.sample(skeleton, gait.duration() * index / SAMPLES, Playback::Clamp, &mut sample)?;
        blend(&mut pose, &sample, 1.0 / (index + 1) as f32, &mask)?;
    }
    Clip::from_poses("a relaxed pose", &[pose], Duration::from_secs(1))
}
