//! Clips and tracks that own their keys.

use alloc::{string::String, vec::Vec};
use core::ops::Deref;
use core::time::Duration;

use glam::{Quat, Vec3};

use super::curve::{Curve, Value};
use super::plan::Plan;
use super::view::{Summary, Tracks, WeightTracks};
use super::{ClipView, Interpolation, Playback, TrackView, WeightTrack, time};
use crate::{Error, Pose, PoseMut, SkeletonView};

/// The most keys that resampling may make.
const MAX_KEYS: f64 = 1e8;

/// The keys of one property of one joint, laid out as for [`TrackView`]. The clip checks them.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub(super) joint: usize,
    pub(super) interpolation: Interpolation,
    pub(super) times: Vec<f32>,
    pub(super) values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    Translations(Vec<Vec3>),
    Rotations(Vec<Quat>),
    Scales(Vec<Vec3>),
}

impl Track {
    /// Keys that replace a joint's translation.
    pub fn translation(
        joint: usize,
        interpolation: Interpolation,
        times: impl Into<Vec<f32>>,
        values: impl Into<Vec<Vec3>>,
    ) -> Self {
        let values = Values::Translations(values.into());
        Self { joint, interpolation, times: times.into(), values }
    }

    /// Keys that replace a joint's rotation. They need not be of unit length.
    pub fn rotation(
        joint: usize,
        interpolation: Interpolation,
        times: impl Into<Vec<f32>>,
        values: impl Into<Vec<Quat>>,
    ) -> Self {
        Self { joint, interpolation, times: times.into(), values: Values::Rotations(values.into()) }
    }

    /// Keys that replace a joint's scale.
    pub fn scale(
        joint: usize,
        interpolation: Interpolation,
        times: impl Into<Vec<f32>>,
        values: impl Into<Vec<Vec3>>,
    ) -> Self {
        Self { joint, interpolation, times: times.into(), values: Values::Scales(values.into()) }
    }

    /// Borrows the track.
    #[inline]
    pub fn view(&self) -> TrackView<'_> {
        let Self { joint, interpolation, ref times, ref values } = *self;
        match values {
            Values::Translations(keys) => TrackView::translation(joint, interpolation, times, keys),
            Values::Rotations(keys) => TrackView::rotation(joint, interpolation, times, keys),
            Values::Scales(keys) => TrackView::scale(joint, interpolation, times, keys),
        }
    }

    /// The same keys on another joint.
    pub(crate) fn for_joint(self, joint: usize) -> Self {
        Self { joint, ..self }
    }

    /// Keeps only the first of a track's linear keys if they are all the same.
    pub(crate) fn compacted(mut self) -> Self {
        fn compact<T: PartialEq>(keys: &mut Vec<T>) -> usize {
            if keys.iter().all(|key| *key == keys[0]) {
                keys.truncate(1);
            }
            keys.shrink_to_fit();
            keys.len()
        }
        self.times.truncate(match &mut self.values {
            Values::Translations(keys) | Values::Scales(keys) => compact(keys),
            Values::Rotations(keys) => compact(keys),
        });
        self.times.shrink_to_fit();
        self
    }

    fn resampled(&self, times: &[f32]) -> Self {
        fn keys<T: Value>(track: &Track, values: &[T], times: &[f32]) -> Vec<T> {
            let curve = Curve { interpolation: track.interpolation, times: &track.times, values };
            times.iter().map(|&time| curve.sample(time)).collect()
        }
        let values = match &self.values {
            Values::Translations(values) => Values::Translations(keys(self, values, times)),
            Values::Rotations(values) => Values::Rotations(keys(self, values, times)),
            Values::Scales(values) => Values::Scales(keys(self, values, times)),
        };
        let interpolation = match self.interpolation {
            Interpolation::Step => Interpolation::Step,
            Interpolation::Linear | Interpolation::Cubic => Interpolation::Linear,
        };
        Self { joint: self.joint, interpolation, times: times.into(), values }.compacted()
    }
}

/// A named animation: checked once, and shared by any number of characters.
///
/// ```
/// # use core::time::Duration;
/// # use ff_rig::{glam::*, *};
/// # let (skeleton, mut pose) = (Skeleton::new(["hips"], [-1], Pose::identity(1))?, Pose::identity(1));
/// let rise = Track::translation(0, Interpolation::Linear, [0.0, 2.0], [Vec3::ZERO, Vec3::Y]);
/// let clip = Clip::new("rise", [rise])?;
/// clip.sample(&skeleton, Duration::from_secs(3), Playback::Loop, &mut pose)?;
/// assert_eq!(pose.translations[0].y, 0.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    tracks: Vec<Track>,
    weight_tracks: Vec<WeightTrack>,
    summary: Summary,
    plan: Plan,
}

impl Clip {
    /// Checks a clip, which lasts from zero to its last key.
    ///
    /// # Errors
    ///
    /// As for [`ClipView::new`].
    pub fn new(name: impl Into<String>, tracks: impl Into<Vec<Track>>) -> Result<Self, Error> {
        let tracks = tracks.into();
        let summary = Summary::of(tracks.iter().map(Track::view))?;
        Ok(Self {
            name: name.into(),
            plan: Plan::new(&tracks),
            tracks,
            weight_tracks: Vec::new(),
            summary,
        })
    }

    /// As [`ClipView::with_weight_tracks`].
    ///
    /// # Errors
    ///
    /// As for [`ClipView::new`].
    pub fn with_weight_tracks(self, tracks: impl Into<Vec<WeightTrack>>) -> Result<Self, Error> {
        let weight_tracks = tracks.into();
        let summary = self.summary.with_weights(weight_tracks.iter().map(WeightTrack::view))?;
        Ok(Self { weight_tracks, summary, ..self })
    }

    /// A clip that passes through `poses` at even intervals, from the first at time zero to the last
    /// at `duration`. A property that never changes keeps one key.
    ///
    /// # Errors
    ///
    /// If there are no poses, their lengths differ, a value is not finite, or several poses have no
    /// time between them.
    pub fn from_poses(
        name: impl Into<String>,
        poses: &[Pose],
        duration: Duration,
    ) -> Result<Self, Error> {
        let first =
            poses.first().ok_or(Error::InvalidInput { name: "poses", expected: "one or more" })?;
        let joint_count = first.rotations.len();
        poses.iter().try_for_each(|pose| pose.view().check(joint_count))?;
        let interval = duration.as_secs_f64() / (poses.len() - 1).max(1) as f64;
        let times: Vec<f32> = (0..poses.len()).map(|key| (key as f64 * interval) as f32).collect();
        let tracks = (0..joint_count).flat_map(|joint| {
            let (linear, times) = (Interpolation::Linear, &times[..]);
            let translations = Vec::from_iter(poses.iter().map(|pose| pose.translations[joint]));
            let rotations = Vec::from_iter(poses.iter().map(|pose| pose.rotations[joint]));
            let scales = Vec::from_iter(poses.iter().map(|pose| pose.view().scale(joint)));
            [
                Track::translation(joint, linear, times, translations),
                Track::rotation(joint, linear, times, rotations),
                Track::scale(joint, linear, times, scales),
            ]
        });
        Ok(Self::new(name, Vec::from_iter(tracks.map(Track::compacted)))?.with_duration(duration))
    }

    /// The same tracks for another skeleton of the same rig, each bound to the joint of the same name.
    /// Also gives the joints of `from` that have keys and no namesake, whose tracks are left out.
    ///
    /// A clip knows its joints only by index, so use this whenever it comes from another file. If the
    /// two differ in shape, use a [`Retarget`](crate::Retarget).
    ///
    /// # Errors
    ///
    /// If the clip does not fit `from`.
    pub fn rebound(
        &self,
        from: &crate::Skeleton,
        to: &crate::Skeleton,
    ) -> Result<(Self, Vec<usize>), Error> {
        let known = alloc::collections::BTreeMap::from_iter(to.names().iter().zip(0..));
        let (mut tracks, mut missing) = (Vec::new(), Vec::new());
        for track in self.tracks() {
            let joint = track.view().joint();
            crate::check::joint(joint, from.joint_count())?;
            match known.get(&from.names()[joint]) {
                Some(&namesake) => tracks.push(track.clone().for_joint(namesake)),
                None => missing.push(joint),
            }
        }
        missing.sort_unstable();
        missing.dedup();
        Ok((Self::new(self.name(), tracks)?.with_duration(self.duration()), missing))
    }

    /// Ends the clip before its last key, or holds that key for longer.
    #[must_use]
    pub fn with_duration(mut self, duration: Duration) -> Self {
        self.summary.duration = duration;
        self
    }

    /// Cuts the time before the first key, in which nothing moves. A clip that was exported from
    /// the middle of a timeline then loops without a pause.
    #[must_use]
    pub fn without_lead_in(self) -> Self {
        let first = self.key_times().map(|times| times[0]).reduce(f32::min);
        self.earlier_by(first.unwrap_or(0.0).max(0.0))
    }

    /// Moves every key, and the end with them.
    fn earlier_by(mut self, seconds: f32) -> Self {
        let last_key = |clip: &Self| {
            let ends = clip.key_times().filter_map(|times| times.last().copied());
            time::to_duration(ends.fold(0.0, f32::max))
        };
        let old_last_key = last_key(&self);
        let joints = self.tracks.iter_mut().flat_map(|track| &mut track.times);
        let morphs = self.weight_tracks.iter_mut().flat_map(|track| &mut track.times);
        joints.chain(morphs).for_each(|time| *time -= seconds);
        // Measured from the last key, so that rounding cannot leave it beyond the end.
        let duration = self.duration().saturating_add(last_key(&self)).saturating_sub(old_last_key);
        self.with_duration(duration)
    }

    /// Starts a clip from a file at its first key, if that is before zero, so that all of it plays.
    #[cfg(feature = "gltf")]
    pub(crate) fn with_early_keys(self) -> Self {
        let first = self.key_times().map(|times| times[0]).fold(0.0, f32::min);
        self.earlier_by(first)
    }

    fn key_times(&self) -> impl Iterator<Item = &[f32]> {
        let morphs = self.weight_tracks.iter().map(|track| &track.times[..]);
        self.tracks.iter().map(|track| &track.times[..]).chain(morphs)
    }

    /// The same motion with `rate` keys a second, and one at the end so that the duration is kept.
    ///
    /// Splines become linear, steps stay steps, and a track that never changes keeps one key.
    ///
    /// # Errors
    ///
    /// If `rate` is not above zero, or would make more than 10⁸ keys.
    pub fn resampled(&self, rate: f32) -> Result<Self, Error> {
        let (rate, end) = (f64::from(rate), time::to_seconds(self.duration()));
        // The slack keeps rounding from putting two keys all but on top of each other at the end.
        let steps = libm::ceil(f64::from(end) * rate - 1e-3).max(f64::from(end > 0.0));
        if !(rate > 0.0
            && rate.is_finite()
            && steps * self.key_times().count().max(1) as f64 <= MAX_KEYS)
        {
            let expected = "above zero, and low enough to make at most 1e8 keys";
            return Err(Error::InvalidInput { name: "rate", expected });
        }
        let times = (0..steps as u32).map(|step| (f64::from(step) / rate) as f32);
        let times: Vec<f32> = times.chain([end]).collect();
        let tracks: Vec<Track> = self.tracks.iter().map(|track| track.resampled(&times)).collect();
        let weights =
            Vec::from_iter(self.weight_tracks.iter().map(|track| track.resampled(&times)));
        Ok(Self::new(&self.name, tracks)?
            .with_weight_tracks(weights)?
            .with_duration(self.duration()))
    }

    /// Borrows the clip.
    #[inline]
    pub fn view(&self) -> ClipView<'_> {
        ClipView {
            tracks: Tracks::Owned(&self.tracks, &self.plan),
            weight_tracks: WeightTracks::Owned(&self.weight_tracks),
            summary: self.summary,
        }
    }

    /// The clip's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How long the clip lasts, and so the period of its loop.
    pub fn duration(&self) -> Duration {
        self.summary.duration
    }

    /// The clip's tracks.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The clip's tracks of morph weights, which [`ClipView::sample_weights`] plays.
    pub fn weight_tracks(&self) -> &[WeightTrack] {
        &self.weight_tracks
    }

    /// Writes the whole pose after playing for `time`. What the clip does not animate is at rest.
    ///
    /// # Errors
    ///
    /// As for [`ClipView::sample`].
    pub fn sample<'s, 'p>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        time: Duration,
        playback: Playback,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        self.view().sample(skeleton, time, playback, pose)
    }
}

impl<'a> From<&'a Clip> for ClipView<'a> {
    fn from(clip: &'a Clip) -> Self {
        clip.view()
    }
}

/// For a shared clip, such as an `Arc` of one.
impl<'a, P: Deref<Target = Clip>> From<&'a P> for ClipView<'a> {
    fn from(clip: &'a P) -> Self {
        clip.view()
    }
}

/// The index of the clip that a person means by `name`: the one so named; or else the one whose name,
/// or whose part after the last `|`, matches in any letter case. So `walk` finds `Armature|Walk`.
///
/// # Errors
///
/// If there is none, with the nearest name, or if several match equally well.
pub fn find_clip(clips: &[Clip], name: &str) -> Result<usize, Error> {
    let tests: [fn(&str, &str) -> bool; 4] = [
        |own, name| own == name,
        |own, name| own.eq_ignore_ascii_case(name),
        |own, name| own.rsplit('|').next().is_some_and(|last| last.eq_ignore_ascii_case(name)),
        |own, name| own.split('|').any(|part| part.eq_ignore_ascii_case(name)),
    ];
    for test in tests {
        let found = Vec::from_iter((0..clips.len()).filter(|&at| test(clips[at].name(), name)));
        match found[..] {
            [] => {}
            [index] => return Ok(index),
            _ => {
                let candidates = found.iter().map(|&at| clips[at].name().into()).collect();
                return Err(Error::AmbiguousClip { name: name.into(), candidates });
            }
        }
    }
    let nearest = crate::name::nearest(name, clips.iter().map(Clip::name));
    Err(Error::UnknownClip { name: name.into(), nearest })
}
