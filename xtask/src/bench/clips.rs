//! Sampling, blending and a crowd, on any [`Runtime`], so that `xtask/peers` times the same work.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use ff_rig::{Clip, PackSettings, PackedClip, Playback, Pose, Skeleton};
use glam::{Affine3A, Vec3};

use super::Sides;
use super::takes::Takes;
use super::trotter::TIME_STEP;

const CROWD: usize = 1000;

/// One way to play clips. It has two local poses, and a model pose for each character.
pub trait Runtime: Sized + 'static {
    /// Converts the takes to its own form.
    fn new(takes: &Takes, characters: usize) -> Result<Self>;
    /// Writes local pose 0 or 1, for a time within the take.
    fn sample(&mut self, take: usize, time: Duration, pose: usize);
    /// Moves local pose 0 toward 1.
    fn blend(&mut self, weight: f32);
    /// Makes local pose 0 a character's model pose.
    fn pose_character(&mut self, character: usize);
    /// Where a character's joints are.
    fn joints(&self, character: usize) -> Vec<Vec3>;
}

/// `ff-rig`, with packed clips or plain ones.
struct Ours<const PACKED: bool> {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    packed: Vec<PackedClip>,
    poses: [Pose; 2],
    models: Vec<Vec<Affine3A>>,
}

impl<const PACKED: bool> Runtime for Ours<PACKED> {
    fn new(takes: &Takes, characters: usize) -> Result<Self> {
        let (skeleton, settings) =
            (takes.skeleton.clone(), PackSettings::default().scaled(takes.metre));
        let packed = takes
            .clips
            .iter()
            .filter(|_| PACKED)
            .map(|clip| PackedClip::new(clip, &skeleton, &settings));
        Ok(Self {
            clips: if PACKED { Vec::new() } else { takes.clips.clone() },
            packed: packed.collect::<Result<_, _>>()?,
            poses: [(); 2].map(|()| skeleton.rest().clone()),
            models: vec![skeleton.model_rest()?; characters],
            skeleton,
        })
    }

    fn sample(&mut self, take: usize, time: Duration, pose: usize) {
        let (skeleton, pose) = (&self.skeleton, &mut self.poses[pose]);
        let sampled = match PACKED {
            true => self.packed[take].sample(skeleton, time, Playback::Clamp, pose),
            false => self.clips[take].sample(skeleton, time, Playback::Clamp, pose),
        };
        sampled.expect("the takes fit the skeleton");
    }

    fn blend(&mut self, weight: f32) {
        let [pose, other] = &mut self.poses;
        ff_rig::blend(pose, &*other, weight, &[]).expect("the poses were sampled");
    }

    fn pose_character(&mut self, character: usize) {
        self.skeleton
            .to_model(&self.poses[0], &mut self.models[character])
            .expect("the pose was sampled");
    }

    fn joints(&self, character: usize) -> Vec<Vec3> {
        self.models[character].iter().map(|joint| joint.translation.into()).collect()
    }
}

/// A character's two takes, and how far it is into each.
type Playing = [(usize, Duration); 2];

fn playing(takes: &Takes, character: usize, frame: u32) -> Playing {
    let time = TIME_STEP * frame + Duration::from_millis(37 * character as u64);
    [character, 7 * character + 3]
        .map(|take| take % takes.clips.len())
        .map(|take| (take, Playback::Loop.clip_time(time, takes.clips[take].duration())))
}

fn animate(runtime: &mut impl Runtime, character: usize, [first, second]: Playing) {
    runtime.sample(first.0, first.1, 0);
    runtime.sample(second.0, second.1, 1);
    runtime.blend(0.4);
    runtime.pose_character(character);
}

/// Both sides, once they have posed a character alike from every take.
fn checked<A: Runtime, B: Runtime>(takes: &Takes, characters: usize) -> Result<(A, B)> {
    let (mut ours, mut theirs) = (A::new(takes, characters)?, B::new(takes, characters)?);
    for take in 0..takes.clips.len() {
        animate(&mut ours, 0, playing(takes, take, 50));
        animate(&mut theirs, 0, playing(takes, take, 50));
        let pairs = ours.joints(0).into_iter().zip(theirs.joints(0));
        let apart = pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max) / takes.metre;
        // A blend of two poses that face different ways adds to the millimetre of each.
        ensure!(apart < 0.005, "the sides are {apart} m apart in take {take}");
    }
    Ok((ours, theirs))
}

fn sampling(mut runtime: impl Runtime, times: Vec<Duration>) -> Box<dyn FnMut()> {
    let mut times = times.into_iter().cycle();
    Box::new(move || black_box(&mut runtime).sample(0, times.next().unwrap_or_default(), 0))
}

/// One pose of a walk that plays forward.
pub fn sample<Theirs: Runtime>() -> Result<Sides> {
    let takes = Takes::new()?.first();
    let (ours, theirs) = checked::<Ours<false>, Theirs>(&takes, 1)?;
    let times = Vec::from_iter((0..1024).map(|frame| playing(&takes, 0, frame)[0].1));
    let workload = format!("a pose of {takes}, playing forward");
    Ok(Sides { workload, ours: sampling(ours, times.clone()), theirs: sampling(theirs, times) })
}

/// The same from a packed clip, at scattered times.
pub fn sample_packed<Theirs: Runtime>() -> Result<Sides> {
    let takes = Takes::new()?.first();
    let (ours, theirs) = checked::<Ours<true>, Theirs>(&takes, 1)?;
    let times = scattered(takes.clips[0].duration());
    let workload = format!("a pose of {takes}, at random times");
    Ok(Sides { workload, ours: sampling(ours, times.clone()), theirs: sampling(theirs, times) })
}

fn scattered(length: Duration) -> Vec<Duration> {
    (0..1024_u32)
        .map(|draw| length.mul_f64((f64::from(draw * draw) * 0.618_033_988_75).fract()))
        .collect()
}

/// Samples the first take at scattered times, for the rows on growth.
pub(super) fn seeking(takes: &Takes) -> Result<Box<dyn FnMut()>> {
    Ok(sampling(Ours::<true>::new(takes, 1)?, scattered(takes.clips[0].duration())))
}

/// A blend of two poses of the walk.
pub fn blend<Theirs: Runtime>() -> Result<Sides> {
    fn side(mut runtime: impl Runtime, length: Duration) -> Box<dyn FnMut()> {
        let mut call = 0_u32;
        Box::new(move || {
            // Left alone the poses would meet, and a slerp of equals may take a short cut.
            if call.is_multiple_of(256) {
                runtime.sample(0, length / 5, 0);
                runtime.sample(0, length / 2, 1);
            }
            call = call.wrapping_add(1);
            black_box(&mut runtime).blend(black_box(0.001));
        })
    }
    let takes = Takes::new()?.first();
    let ((ours, theirs), length) =
        (checked::<Ours<false>, Theirs>(&takes, 1)?, takes.clips[0].duration());
    Ok(Sides {
        workload: format!("a blend of two poses of {takes}"),
        ours: side(ours, length),
        theirs: side(theirs, length),
    })
}

/// A frame of a crowd in which each character samples two takes, blends them and is posed.
pub fn crowd<Theirs: Runtime>() -> Result<Sides> {
    fn side(mut runtime: impl Runtime, frames: Vec<Vec<Playing>>) -> Box<dyn FnMut()> {
        let mut frame = 0;
        Box::new(move || {
            frame = (frame + 1) % frames.len();
            for (character, &playing) in frames[frame].iter().enumerate() {
                animate(black_box(&mut runtime), character, playing);
            }
        })
    }
    let takes = Takes::new()?;
    let (ours, theirs) = checked::<Ours<true>, Theirs>(&takes, CROWD)?;
    let frame = |frame| (0..CROWD).map(|character| playing(&takes, character, frame)).collect();
    let (frames, bytes) = (
        Vec::from_iter((0..32).map(frame)),
        ours.packed.iter().map(|it| it.as_bytes().len()).sum::<usize>(),
    );
    let workload = format!("{CROWD} characters on {takes}, which pack into {bytes} bytes");
    Ok(Sides { workload, ours: side(ours, frames.clone()), theirs: side(theirs, frames) })
}
