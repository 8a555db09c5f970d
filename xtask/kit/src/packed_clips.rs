//! The clips of a locomotion, as it keeps them.

use std::time::Duration;

use ff_motionmatch::Playhead;
use ff_rig::{Clip, Mirror, PackSettings, PackedClip, Playback, Pose, Skeleton};
use glam::Vec3;

use crate::Result;
use crate::error::unsuitable;

/// As shares of the skeleton's size: a fifth of a millimetre, at 10 cm, for a person.
const TOLERANCE: f32 = 1e-4;
const REACH: f32 = 0.06;
/// Keys a second, of an unpacked clip.
const RATE: f64 = 30.0;

#[derive(Debug)]
pub(crate) struct PackedClips {
    pub(crate) skeleton: Skeleton,
    clips: Vec<PackedClip>,
    mirror: Option<Mirror>,
}

impl PackedClips {
    pub(crate) fn new(skeleton: Skeleton, clips: &[Clip], mirror: Option<Mirror>) -> Result<Self> {
        let rest = skeleton.model_rest()?;
        let places = || rest.iter().map(|joint| Vec3::from(joint.translation));
        let extent = places().fold(Vec3::MIN, Vec3::max) - places().fold(Vec3::MAX, Vec3::min);
        // A lone joint has no size.
        let size = Some(extent.length()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let pack = |clip: &Clip| {
            // An `f32` is coarser where a take has gone far.
            let keys =
                clip.tracks().iter().filter_map(|track| track.view().translations()).flatten();
            let furthest = keys.fold(0.0, |most, key| key.length().max(most));
            let tolerance = (TOLERANCE * size).max(4e-6 * furthest);
            let settings =
                PackSettings::default().with_tolerance(tolerance).with_reach(REACH * size);
            PackedClip::new(clip, &skeleton, &settings)
        };
        let clips = clips.iter().map(pack).collect::<Result<_, _>>()?;
        Ok(Self { skeleton, clips, mirror })
    }

    /// A database wraps the time of a loop itself.
    pub(crate) fn sample(&self, at: Playhead, pose: &mut Pose) -> Result<()> {
        let clip =
            self.clips.get(at.clip).ok_or_else(|| unsuitable!("there is no clip {}", at.clip))?;
        clip.sample(&self.skeleton, at.time, Playback::Clamp, &mut *pose)?;
        if at.mirrored {
            let mirror = self.mirror.as_ref();
            mirror.ok_or_else(|| unsuitable!("mirrored clips need a mirror"))?.apply(pose)?;
        }
        Ok(())
    }

    /// The clips with keys again, as evidence of the anatomy.
    pub(crate) fn unpacked(&self) -> Result<Vec<Clip>> {
        let unpack = |clip: &PackedClip| {
            let spans = ((clip.duration().as_secs_f64() * RATE).round() as u32).max(1);
            let mut poses = vec![self.skeleton.rest().clone(); spans as usize + 1];
            for (key, pose) in (0..).zip(&mut poses) {
                clip.sample(&self.skeleton, clip.duration() * key / spans, Playback::Clamp, pose)?;
            }
            Ok(Clip::from_poses(
                clip.name(),
                &poses,
                clip.duration().max(Duration::from_millis(1)),
            )?)
        };
        self.clips.iter().map(unpack).collect()
    }
}
