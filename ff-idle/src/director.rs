//! The director: one clock, and the layers that run on it.

use core::time::Duration;

use crate::curves::{Nanos, SECOND};
use crate::frame::Levels;
use crate::layers::{Blink, Breath, Ear, Ramp, Shift, Stream, Tail};
use crate::{Error, EventKind, Frame, IdleSettings};

/// 250 years, which leaves the layers room to schedule ahead.
pub(crate) const CLOCK_LIMIT: Nanos = 250 * 31_557_600 * SECOND;

/// One character's idle. It is plain data: a clone is a snapshot, settings included.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Snapshot"))]
pub struct Director {
    settings: IdleSettings,
    now: Nanos,
    breath: Breath,
    blink: Blink,
    shift: Shift,
    ear_left: Ear,
    ear_right: Ear,
    tail: Tail,
    /// In the order of `ramped`.
    ramps: [Ramp; 6],
}

/// The settings that act on every frame, and so would pop if they changed at once.
pub(crate) fn ramped(settings: &IdleSettings) -> [f32; 6] {
    let IdleSettings { breath, blink, shift, ears, tail, .. } = settings;
    [breath.weight, blink.weight, shift.weight, ears.weight, tail.weight, tail.tip_lag]
}

/// The clock after a step.
pub(crate) fn advance(now: Nanos, step: Duration) -> Result<Nanos, Error> {
    if step > Director::MAX_STEP {
        return Err(Error::StepTooLong { step });
    }
    let now = now + step.as_secs() as Nanos * SECOND + Nanos::from(step.subsec_nanos());
    if now > CLOCK_LIMIT { Err(Error::ClockFull) } else { Ok(now) }
}

impl Director {
    /// The longest step: 32 days. A step plays out every event in it, so this bounds its cost.
    pub const MAX_STEP: Duration = Duration::from_secs(32 * 24 * 60 * 60);

    /// Starts an idle at time zero, with each layer already at a random point of its rhythm.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    pub fn new(seed: u64, settings: &IdleSettings) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self::start(seed, settings))
    }

    /// Starts again from time zero, as [`new`](Self::new) would with the present settings.
    pub fn reset(&mut self, seed: u64) {
        *self = Self::start(seed, &self.settings);
    }

    /// Moves the clock on, and gives the channels at the new time and the events on the way.
    ///
    /// # Errors
    ///
    /// If the step is longer than [`MAX_STEP`](Self::MAX_STEP), or the clock would pass 250 years.
    pub fn step(&mut self, step: Duration) -> Result<Frame, Error> {
        self.now = advance(self.now, step)?;
        let mut frame = Frame::default();
        while let Some((time, kind)) = self.next_event() {
            frame.push_event(time, kind);
        }
        self.write_channels(&mut frame);
        Ok(frame)
    }

    /// The channels at the present time, with no events.
    pub fn frame(&self) -> Frame {
        let mut frame = Frame::default();
        self.write_channels(&mut frame);
        frame
    }

    /// The sum of the steps so far.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.now as u64)
    }

    /// The settings last given.
    pub fn settings(&self) -> &IdleSettings {
        &self.settings
    }

    /// Changes the settings with no jump in any channel. It may be called every frame.
    ///
    /// Periods and intervals apply at once. Weights and the tail's lag move at the rate set by
    /// [`fade`](IdleSettings::fade). The rest applies from each layer's next gesture. A layer whose
    /// settings are the same is not affected.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    pub fn retune(&mut self, settings: &IdleSettings) -> Result<(), Error> {
        settings.validate()?;
        let (now, old) = (self.now, &self.settings);
        for ((ramp, was), target) in self.ramps.iter_mut().zip(ramped(old)).zip(ramped(settings)) {
            if target != was || settings.fade != old.fade {
                ramp.aim(now, target, settings.fade);
            }
        }
        self.breath.retune(now, &settings.breath);
        self.blink.retune(now, &settings.blink);
        self.shift.retune(now, &settings.shift);
        self.ear_left.retune(now, &settings.ears);
        self.ear_right.retune(now, &settings.ears);
        self.tail.retune(now, &settings.tail);
        self.settings = *settings;
        Ok(())
    }

    fn start(seed: u64, settings: &IdleSettings) -> Self {
        let stream = |layer| Stream::new(seed, layer);
        let mut director = Self {
            settings: *settings,
            now: 0,
            breath: Breath::new(stream(0), &settings.breath),
            blink: Blink::new(stream(1), &settings.blink),
            shift: Shift::new(stream(2), &settings.shift),
            ear_left: Ear::new(stream(3), &settings.ears),
            ear_right: Ear::new(stream(4), &settings.ears),
            tail: Tail::new(stream(5), &settings.tail),
            ramps: ramped(settings).map(Ramp::new),
        };
        // The layers begin before zero, and what they do until then is not reported.
        while director.next_event().is_some() {}
        director
    }

    /// Begins the earliest gesture that is due by now.
    fn next_event(&mut self) -> Option<(Nanos, EventKind)> {
        let settings = &self.settings;
        while self.tail.due() <= self.now {
            self.tail.begin(&settings.tail);
        }
        let ears = self.ear_left.due().min(self.ear_right.due());
        let time = self.breath.due().min(self.blink.due()).min(self.shift.due()).min(ears);
        if time > self.now {
            return None;
        }
        let kind = if time == self.breath.due() {
            self.breath.begin(&settings.breath);
            EventKind::Breath
        } else if time == self.blink.due() {
            self.blink.begin(&settings.blink);
            self.blink.kind()
        } else if time == self.shift.due() {
            self.shift.begin(&settings.shift);
            EventKind::WeightShift
        } else if time == self.ear_left.due() {
            self.ear_left.begin(&settings.ears);
            EventKind::EarLeft
        } else {
            self.ear_right.begin(&settings.ears);
            EventKind::EarRight
        };
        Some((time, kind))
    }

    fn write_channels(&self, frame: &mut Frame) {
        let now = self.now;
        let levels = Levels {
            breath: self.breath.at(now),
            lids: self.blink.at(now),
            stance: self.shift.at(now),
            ears: (self.ear_left.at(now), self.ear_right.at(now)),
            tail: self.tail.at(now),
        };
        frame.set_levels(&levels, self.ramps.each_ref().map(|ramp| ramp.at(now)));
    }
}

/// A director as it was read, before it is checked.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Director")]
struct Snapshot {
    settings: IdleSettings,
    now: Nanos,
    breath: Breath,
    blink: Blink,
    shift: Shift,
    ear_left: Ear,
    ear_right: Ear,
    tail: Tail,
    ramps: [Ramp; 6],
}

#[cfg(feature = "serde")]
impl TryFrom<Snapshot> for Director {
    type Error = Error;

    fn try_from(snapshot: Snapshot) -> Result<Self, Error> {
        let Snapshot { settings, now, breath, blink, shift, ear_left, ear_right, tail, ramps } =
            snapshot;
        settings.validate()?;
        let sound = (0..=CLOCK_LIMIT).contains(&now)
            && breath.is_sound(now)
            && blink.is_sound(now)
            && shift.is_sound(now)
            && ear_left.is_sound(now)
            && ear_right.is_sound(now)
            && tail.is_sound(now)
            && ramps.iter().all(|ramp| ramp.is_sound(now));
        let director =
            Self { settings, now, breath, blink, shift, ear_left, ear_right, tail, ramps };
        if sound { Ok(director) } else { Err(Error::Snapshot) }
    }
}
