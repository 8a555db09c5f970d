//! An idle that repeats exactly.

use core::time::Duration;

use crate::curves::{Fixed, Nanos, to_fixed};
use crate::director::{CLOCK_LIMIT, advance, ramped};
use crate::frame::Levels;
use crate::layers::{Blink, Breath, Ear, Lap, Shift, Tail};
use crate::{Error, EventKind, Frame, IdleSettings};

/// An idle planned to repeat: at any time, its channels have the bits that they had one length before.
///
/// It steps as a [`Director`](crate::Director) does, and is plain data too. A program that does not
/// use it links none of it.
///
/// ```
/// # use core::time::Duration;
/// # use ff_idle::{glam::*, *};
/// let length = Duration::from_secs(12);
/// let mut idle = IdleLoop::new(7, &IdleSettings::default(), length)?;
/// let first = idle.frame().get(Channel::Breath);
/// assert_eq!(idle.step(length)?.get(Channel::Breath), first);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Snapshot", try_from = "Snapshot"))]
pub struct IdleLoop {
    settings: IdleSettings,
    seed: u64,
    length: Nanos,
    now: Nanos,
    breath: Lap<Breath, 0>,
    blink: Lap<Blink, 1>,
    shift: Lap<Shift, 2>,
    ear_left: Lap<Ear, 3>,
    ear_right: Lap<Ear, 4>,
    tail: Lap<Tail, 5>,
    /// In the order of `ramped`.
    weights: [Fixed; 6],
}

impl IdleLoop {
    /// The shortest loop, which is the shortest period that a layer may have: 0.25 s.
    pub const MIN_LENGTH: Duration = Duration::from_millis(250);
    /// The longest loop: an hour.
    pub const MAX_LENGTH: Duration = Duration::from_secs(3_600);

    /// Plans a loop, and starts it at time zero with each layer at a random point of its lap.
    ///
    /// # Errors
    ///
    /// If a setting or the length is outside its range.
    pub fn new(seed: u64, settings: &IdleSettings, length: Duration) -> Result<Self, Error> {
        settings.validate()?;
        if !(Self::MIN_LENGTH..=Self::MAX_LENGTH).contains(&length) {
            return Err(Error::LoopLengthOutOfRange { length });
        }
        Ok(Self::start(seed, settings, length.as_nanos() as Nanos, 0))
    }

    /// Moves the clock on, and gives the channels at the new time and the events on the way.
    ///
    /// The clock does not wrap, so each lap's events are one length later than the last's.
    ///
    /// # Errors
    ///
    /// As [`Director::step`](crate::Director::step).
    pub fn step(&mut self, time_step: Duration) -> Result<Frame, Error> {
        self.now = advance(self.now, time_step)?;
        let mut frame = Frame::default();
        while let Some((time, kind)) = self.next_event() {
            frame.push_event(time, kind);
        }
        self.write_channels(&mut frame);
        Ok(frame)
    }

    /// Jumps to any time, earlier or later, with no events. It costs about as much as planning.
    ///
    /// # Errors
    ///
    /// If the time is past 250 years.
    pub fn seek(&mut self, time: Duration) -> Result<(), Error> {
        let now = Nanos::try_from(time.as_nanos()).ok().filter(|&now| now <= CLOCK_LIMIT);
        *self = Self::start(self.seed, &self.settings, self.length, now.ok_or(Error::ClockFull)?);
        Ok(())
    }

    /// The channels at the present time, with no events.
    pub fn frame(&self) -> Frame {
        let mut frame = Frame::default();
        self.write_channels(&mut frame);
        frame
    }

    /// The time on the clock, which counts on from lap to lap.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.now as u64)
    }

    /// How long a lap lasts.
    pub fn length(&self) -> Duration {
        Duration::from_nanos(self.length as u64)
    }

    /// The settings that it was planned with.
    pub fn settings(&self) -> &IdleSettings {
        &self.settings
    }

    fn start(seed: u64, settings: &IdleSettings, length: Nanos, now: Nanos) -> Self {
        let origin = now - (now as u64 % length as u64) as Nanos;
        let mut idle = Self {
            settings: *settings,
            seed,
            length,
            now,
            breath: Lap::new(seed, &settings.breath, length, origin),
            blink: Lap::new(seed, &settings.blink, length, origin),
            shift: Lap::new(seed, &settings.shift, length, origin),
            ear_left: Lap::new(seed, &settings.ears, length, origin),
            ear_right: Lap::new(seed, &settings.ears, length, origin),
            tail: Lap::new(seed, &settings.tail, length, origin),
            weights: ramped(settings).map(to_fixed),
        };
        while idle.next_event().is_some() {}
        idle
    }

    /// Begins the earliest gesture that is due by now.
    fn next_event(&mut self) -> Option<(Nanos, EventKind)> {
        let (seed, settings) = (self.seed, &self.settings);
        while self.tail.due() <= self.now {
            self.tail.begin(seed, &settings.tail);
        }
        let ears = self.ear_left.due().min(self.ear_right.due());
        let time = self.breath.due().min(self.blink.due()).min(self.shift.due()).min(ears);
        if time > self.now {
            return None;
        }
        let kind = if time == self.breath.due() {
            self.breath.begin(seed, &settings.breath);
            EventKind::Breath
        } else if time == self.blink.due() {
            self.blink.begin(seed, &settings.blink);
            self.blink.layer().kind()
        } else if time == self.shift.due() {
            self.shift.begin(seed, &settings.shift);
            EventKind::WeightShift
        } else if time == self.ear_left.due() {
            self.ear_left.begin(seed, &settings.ears);
            EventKind::EarLeft
        } else {
            self.ear_right.begin(seed, &settings.ears);
            EventKind::EarRight
        };
        Some((time, kind))
    }

    fn write_channels(&self, frame: &mut Frame) {
        let now = self.now;
        let levels = Levels {
            breath: self.breath.layer().at(now),
            lids: self.blink.layer().at(now),
            stance: self.shift.layer().at(now),
            ears: (self.ear_left.layer().at(now), self.ear_right.layer().at(now)),
            tail: self.tail.layer().at(now),
        };
        frame.set_levels(&levels, self.weights);
    }
}

/// All that a loop's state follows from.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "IdleLoop")]
struct Snapshot {
    seed: u64,
    settings: IdleSettings,
    length: Duration,
    time: Duration,
}

#[cfg(feature = "serde")]
impl From<IdleLoop> for Snapshot {
    fn from(idle: IdleLoop) -> Self {
        Self { seed: idle.seed, settings: idle.settings, length: idle.length(), time: idle.time() }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Snapshot> for IdleLoop {
    type Error = Error;

    fn try_from(snapshot: Snapshot) -> Result<Self, Error> {
        let mut idle = Self::new(snapshot.seed, &snapshot.settings, snapshot.length)?;
        idle.seek(snapshot.time)?;
        Ok(idle)
    }
}
