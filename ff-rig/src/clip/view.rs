//! A borrowed clip, and sampling it.

use core::time::Duration;

use glam::Affine3A;

use super::curve::Span;
#[cfg(feature = "alloc")]
use super::plan::Plan;
use super::{Playback, TrackView, WeightTrackView, time};
#[cfg(feature = "alloc")]
use super::{Track, WeightTrack};
use crate::{Error, PoseMut, SkeletonView};

/// A clip in the caller's own slices, checked once.
#[derive(Clone, Copy, Debug)]
pub struct ClipView<'a> {
    pub(super) tracks: Tracks<'a>,
    pub(super) weight_tracks: WeightTracks<'a>,
    pub(super) summary: Summary,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Tracks<'a> {
    Borrowed(&'a [TrackView<'a>]),
    #[cfg(feature = "alloc")]
    Owned(&'a [Track], &'a Plan),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum WeightTracks<'a> {
    Borrowed(&'a [WeightTrackView<'a>]),
    #[cfg(feature = "alloc")]
    Owned(&'a [WeightTrack]),
}

/// What checking the tracks found, so that sampling need not look again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Summary {
    pub(super) duration: Duration,
    last_joint: Option<usize>,
    scaled_joint: Option<usize>,
}

impl Summary {
    pub(super) fn of<'a>(tracks: impl Iterator<Item = TrackView<'a>>) -> Result<Self, Error> {
        let mut summary = Self::default();
        for track in tracks {
            track.check()?;
            let end = track.times().last().map_or(Duration::ZERO, |&end| time::to_duration(end));
            summary.duration = summary.duration.max(end);
            summary.last_joint = summary.last_joint.max(Some(track.joint()));
            summary.scaled_joint =
                summary.scaled_joint.or(track.is_scaled().then(|| track.joint()));
        }
        Ok(summary)
    }

    pub(super) fn with_weights<'a>(
        mut self,
        tracks: impl Iterator<Item = WeightTrackView<'a>>,
    ) -> Result<Self, Error> {
        for track in tracks {
            track.check()?;
            let end = track.times().last().map_or(Duration::ZERO, |&end| time::to_duration(end));
            self.duration = self.duration.max(end);
        }
        Ok(self)
    }
}

impl<'a> ClipView<'a> {
    /// Checks a clip, which lasts from zero to its last key. Of two tracks for the same property of
    /// one joint, the later wins.
    ///
    /// # Errors
    ///
    /// If a track is empty, its times are out of order, or its values are too few, too many or not
    /// finite.
    pub fn new(tracks: &'a [TrackView<'a>]) -> Result<Self, Error> {
        let summary = Summary::of(tracks.iter().copied())?;
        Ok(Self {
            tracks: Tracks::Borrowed(tracks),
            weight_tracks: WeightTracks::Borrowed(&[]),
            summary,
        })
    }

    /// Gives it tracks of morph weights, in place of any that it had. It lasts to their last key, if
    /// that is later.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_weight_tracks(self, tracks: &'a [WeightTrackView<'a>]) -> Result<Self, Error> {
        let summary = self.summary.with_weights(tracks.iter().copied())?;
        Ok(Self { weight_tracks: WeightTracks::Borrowed(tracks), summary, ..self })
    }

    /// The clip's tracks of morph weights.
    pub fn weight_tracks(
        &self,
    ) -> impl ExactSizeIterator<Item = WeightTrackView<'a>> + Clone + use<'a> {
        let tracks = self.weight_tracks;
        let count = match tracks {
            WeightTracks::Borrowed(tracks) => tracks.len(),
            #[cfg(feature = "alloc")]
            WeightTracks::Owned(tracks) => tracks.len(),
        };
        (0..count).map(move |index| match tracks {
            WeightTracks::Borrowed(tracks) => tracks[index],
            #[cfg(feature = "alloc")]
            WeightTracks::Owned(tracks) => tracks[index].view(),
        })
    }

    /// Writes every morph weight after playing for `time`. Those that the clip does not animate are
    /// as in `rest`.
    ///
    /// # Errors
    ///
    /// If the two slices differ in length, or the clip animates a weight beyond them.
    pub fn sample_weights(
        &self,
        rest: &[f32],
        time: Duration,
        playback: Playback,
        weights: &mut [f32],
    ) -> Result<(), Error> {
        if rest.len() != weights.len() {
            return Err(Error::InvalidInput { name: "weights", expected: "as many as at rest" });
        }
        if let Some(track) = self.weight_tracks().find(|track| track.morph() >= rest.len()) {
            return Err(Error::MorphOutOfRange { morph: track.morph(), morph_count: rest.len() });
        }
        weights.copy_from_slice(rest);
        let seconds = time::to_seconds(playback.clip_time(time, self.duration()));
        self.weight_tracks().for_each(|track| weights[track.morph()] = track.sample(seconds));
        Ok(())
    }

    /// Ends the clip before its last key, or holds that key for longer.
    #[must_use]
    pub fn with_duration(mut self, duration: Duration) -> Self {
        self.summary.duration = duration;
        self
    }

    /// How long the clip lasts, and so the period of its loop.
    pub fn duration(&self) -> Duration {
        self.summary.duration
    }

    /// The clip's tracks.
    pub fn tracks(&self) -> impl ExactSizeIterator<Item = TrackView<'a>> + Clone + use<'a> {
        let tracks = self.tracks;
        let count = match tracks {
            Tracks::Borrowed(tracks) => tracks.len(),
            #[cfg(feature = "alloc")]
            Tracks::Owned(tracks, _) => tracks.len(),
        };
        (0..count).map(move |index| match tracks {
            Tracks::Borrowed(tracks) => tracks[index],
            #[cfg(feature = "alloc")]
            Tracks::Owned(tracks, _) => tracks[index].view(),
        })
    }

    /// Writes the whole pose after playing for `time`. What the clip does not animate is at rest,
    /// so nothing lingers from the last frame or the last clip.
    ///
    /// # Errors
    ///
    /// If `pose` does not fit the skeleton, the clip animates a joint that the skeleton lacks, or
    /// something is scaled and `pose` has no scales.
    pub fn sample<'s, 'p>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        time: Duration,
        playback: Playback,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        let seconds = time::to_seconds(playback.clip_time(time, self.summary.duration));
        self.sample_at(&skeleton.into(), seconds, &mut pose.into())
    }

    #[inline]
    pub(crate) fn check_fits(
        &self,
        skeleton: &SkeletonView<'_>,
        pose: &PoseMut<'_>,
    ) -> Result<(), Error> {
        let joint_count = skeleton.joint_count();
        pose.view().check_lengths(joint_count)?;
        if let Some(joint) = self.summary.last_joint.filter(|&joint| joint >= joint_count) {
            return Err(Error::JointOutOfRange { joint, joint_count });
        }
        pose.check_room_for_scale(|| self.summary.scaled_joint.or(skeleton.rest().first_scaled()))
    }

    pub(crate) fn sample_at(
        &self,
        skeleton: &SkeletonView<'_>,
        seconds: f32,
        pose: &mut PoseMut<'_>,
    ) -> Result<(), Error> {
        self.check_fits(skeleton, pose)?;
        pose.copy_from(skeleton.rest());
        match self.tracks {
            Tracks::Borrowed(tracks) => {
                // Tracks in a row that borrow the same times share one look-up.
                for run in tracks.chunk_by(|a, b| core::ptr::eq(a.times(), b.times())) {
                    let span = Span::find(run[0].times(), seconds);
                    run.iter().for_each(|track| track.sample_in(span, track.joint(), pose));
                }
            }
            #[cfg(feature = "alloc")]
            Tracks::Owned(tracks, plan) => plan.sample(tracks, seconds, pose),
        }
        Ok(())
    }

    /// One joint's transform relative to its parent, at a time within the clip.
    pub(crate) fn local(
        &self,
        skeleton: SkeletonView<'_>,
        joint: usize,
        time: Duration,
    ) -> Affine3A {
        let rest = skeleton.rest();
        let mut pose = PoseMut {
            translations: &mut [rest.translations[joint]],
            rotations: &mut [rest.rotations[joint]],
            scales: &mut [rest.scale(joint)],
        };
        for track in self.tracks().filter(|track| track.joint() == joint) {
            track.sample(time::to_seconds(time), 0, &mut pose);
        }
        pose.view().local(0)
    }
}
