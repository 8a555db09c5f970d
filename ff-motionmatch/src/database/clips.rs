//! What a database is told about each clip.

use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::MAX_SECONDS;
use crate::setters::setters;
use crate::{Error, check};

/// One clip of a [`Database`](crate::Database). Its poses come from the sampling callback.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct ClipSettings {
    /// How long it is. At most a day; zero is a single pose.
    pub duration: Duration,
    /// Whether its end is its first pose again, wherever that has moved and turned to.
    /// Default false.
    pub looping: bool,
    /// Whether to add a mirrored copy, for which the callback is asked too. Default false.
    pub mirrored: bool,
    /// The tags of all its rows, a bit each. Default none.
    pub tags: u64,
    /// Added to the cost of all its rows; negative favours them. Default 0.
    pub bias: f32,
    /// Stretches that are tagged, biased or excluded. Default none.
    pub spans: Vec<Span>,
}

impl ClipSettings {
    /// A clip that plays once.
    pub fn new(duration: Duration) -> Self {
        Self { duration, ..Self::default() }
    }

    setters! {
        with_looping => looping: bool,
        with_mirrored => mirrored: bool,
        with_tags => tags: u64,
        with_bias => bias: f32,
    }

    /// Adds a span.
    #[must_use]
    pub fn with_span(mut self, span: Span) -> Self {
        self.spans.push(span);
        self
    }

    /// The tags and the bias at a time, and whether it is excluded.
    pub(super) fn marks_at(&self, time: Duration) -> (u64, f32, bool) {
        let time = time.min(self.duration.saturating_sub(Duration::from_nanos(1)));
        let spans = self.spans.iter().filter(|span| span.times.contains(&time));
        spans.fold((self.tags, self.bias, false), |(tags, bias, excluded), span| {
            (tags | span.tags, bias + span.bias, excluded | span.excluded)
        })
    }
}

pub(super) fn check_clips(clips: &[ClipSettings]) -> Result<(), Error> {
    if clips.is_empty() {
        return Err(Error::Empty);
    }
    check::each("clip", clips, "at most a day long", |clip| {
        clip.duration <= Duration::from_secs(MAX_SECONDS)
    })?;
    check::each("the bias of clip", clips, check::USABLE, |clip| {
        check::is_usable(clip.spans.iter().fold(clip.bias.abs(), |sum, span| sum + span.bias.abs()))
    })?;
    check::each("each span of clip", clips, "a range that does not run backward", |clip| {
        clip.spans.iter().all(|span| span.times.start <= span.times.end)
    })
}

/// A stretch of a clip, and of its mirrored copy. Where spans overlap, tags and biases add up.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Span {
    /// When it is. One that reaches the clip's end holds the last row too.
    pub times: Range<Duration>,
    /// Tags beside the clip's. Default none.
    pub tags: u64,
    /// A bias on top of the clip's. Default 0.
    pub bias: f32,
    /// Whether it is never played: no search lands in it, and reaching it forces one.
    /// Default false.
    pub excluded: bool,
}

impl Span {
    /// A span that changes nothing yet.
    pub fn new(times: Range<Duration>) -> Self {
        Self { times, ..Self::default() }
    }

    setters! { with_tags => tags: u64, with_bias => bias: f32, with_excluded => excluded: bool }
}
