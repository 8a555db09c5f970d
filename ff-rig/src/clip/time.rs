//! From the caller's integer clock to a clip's key times.

use core::time::Duration;

/// What a clip does after its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Playback {
    /// Starts again.
    Loop,
    /// Holds its last pose.
    Clamp,
}

impl Playback {
    /// Where a clip of this `duration` is after playing for `time`.
    ///
    /// The arithmetic is on whole nanoseconds, so a loop is as exact after years as at the start.
    #[inline]
    pub fn clip_time(self, time: Duration, duration: Duration) -> Duration {
        const PER_SECOND: u128 = 1_000_000_000;
        match self {
            Self::Clamp => time.min(duration),
            Self::Loop if time < duration => time,
            Self::Loop => {
                let nanos = time.as_nanos().checked_rem(duration.as_nanos()).unwrap_or(0);
                Duration::new((nanos / PER_SECOND) as u64, (nanos % PER_SECOND) as u32)
            }
        }
    }
}

/// The nearest key time. Going through `f64` rounds once, so that a key's own time finds the key.
#[inline]
pub(crate) fn to_seconds(time: Duration) -> f32 {
    time.as_secs_f64() as f32
}

/// The clock's time for a key: never before it, and zero for a negative one.
pub(crate) fn to_duration(seconds: f32) -> Duration {
    let nearest = Duration::try_from_secs_f32(seconds).unwrap_or_default();
    nearest + Duration::from_nanos(u64::from(to_seconds(nearest) < seconds))
}
