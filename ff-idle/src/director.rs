//! The director: one clock, and the layers that run on it.

use core::time::Duration;

use crate::curves::{Fixed, Nanos, SECOND};
use crate::frame::Levels;
use crate::layers::{Blink, Breath, Ear, Ramp, Ramps, Repeat, Shift, Stream, Tail};
use crate::{Channel, Error, Event, EventKind, Frame, IdleSettings};

/// 250 years, which leaves the layers room to schedule ahead.
pub(crate) const CLOCK_LIMIT: Nanos = 250 * 31_557_600 * SECOND;

/// One character's idle. It is plain data: a clone is a snapshot, settings included.
///
/// ```
/// # use core::time::Duration;
/// # use ff_idle::{glam::*, *};
/// let mut director = Director::new(7, &IdleSettings::default())?;
/// let mut blinks = 0;
/// for _ in 0..600 {
///     let frame = director.step(Duration::from_millis(50))?;
///     blinks += frame.events().filter(|event| event.kind == EventKind::Blink).count();
/// }
/// assert!(blinks > 0);
/// # Ok::<(), Error>(())
/// ```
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
    ramps: Ramps,
}

/// The settings that act on every frame, and so would pop if they changed at once.
pub(crate) fn ramped(settings: &IdleSettings) -> [f32; 6] {
    let IdleSettings { breath, blink, shift, ears, tail, .. } = settings;
    [breath.weight, blink.weight, shift.weight, ears.weight, tail.weight, tail.tip_lag]
}

/// The clock after a step.
pub(crate) fn advance(now: Nanos, time_step: Duration) -> Result<Nanos, Error> {
    if time_step > Director::MAX_STEP {
        return Err(Error::StepTooLong { time_step });
    }
    let now = now + time_step.as_secs() as Nanos * SECOND + Nanos::from(time_step.subsec_nanos());
    if now > CLOCK_LIMIT { Err(Error::ClockFull) } else { Ok(now) }
}

// Out of line, so that the layers take their turns on the stack.
#[inline(never)]
fn restart<L: Repeat>(layer: &mut L, stream: &Stream, settings: &L::Settings) {
    *layer = L::home(stream.clone(), settings);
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
        let mut director = Self::blank(settings);
        director.reset(seed);
        Ok(director)
    }

    /// As [`new`](Self::new), but in your slot, so that no copy passes through a small stack.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    #[inline]
    pub fn new_in<'a>(
        slot: &'a mut Option<Self>,
        seed: u64,
        settings: &IdleSettings,
    ) -> Result<&'a mut Self, Error> {
        settings.validate()?;
        let director = Self::blank_in(slot, settings);
        director.reset(seed);
        Ok(director)
    }

    /// Starts again from time zero, as [`new`](Self::new) would with the present settings.
    pub fn reset(&mut self, seed: u64) {
        let settings = &self.settings;
        restart(&mut self.breath, &Stream::new(seed, 0), &settings.breath);
        restart(&mut self.blink, &Stream::new(seed, 1), &settings.blink);
        restart(&mut self.shift, &Stream::new(seed, 2), &settings.shift);
        restart(&mut self.ear_left, &Stream::new(seed, 3), &settings.ears);
        restart(&mut self.ear_right, &Stream::new(seed, 4), &settings.ears);
        restart(&mut self.tail, &Stream::new(seed, 5), &settings.tail);
        self.ramps.reset(settings);
        self.now = 0;
        // The layers begin before zero, and what they do until then is not reported.
        while self.next_event().is_some() {}
    }

    /// Moves the clock on, and gives the channels at the new time and the events on the way.
    ///
    /// # Errors
    ///
    /// If the step is longer than [`MAX_STEP`](Self::MAX_STEP), or the clock would pass 250 years.
    pub fn step(&mut self, time_step: Duration) -> Result<Frame, Error> {
        self.now = advance(self.now, time_step)?;
        let mut frame = Frame::default();
        while let Some((time, kind)) = self.next_event() {
            frame.push_event(time, kind);
        }
        self.write_channels(&mut frame);
        Ok(frame)
    }

    /// As [`step`](Self::step), for a device with no room for a [`Frame`]: every event goes to
    /// `on_event`, and [`raw`](Self::raw) reads the channels.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    pub fn advance(
        &mut self,
        time_step: Duration,
        mut on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        self.now = advance(self.now, time_step)?;
        while let Some((time, kind)) = self.next_event() {
            on_event(Event { time: Duration::from_nanos(time as u64), kind });
        }
        Ok(())
    }

    /// One channel at the present time, as [`Frame::raw`] gives it.
    pub fn raw(&self, channel: Channel) -> i32 {
        let (level, ramp) = match channel {
            Channel::Breath => (self.breath.at(self.now), Ramp::Breath),
            Channel::BlinkLeft => (self.blink.at(self.now).0, Ramp::Blink),
            Channel::BlinkRight => (self.blink.at(self.now).1, Ramp::Blink),
            Channel::ShiftSide => (self.shift.at(self.now).0, Ramp::Shift),
            Channel::ShiftForward => (self.shift.at(self.now).1, Ramp::Shift),
            Channel::EarLeft => (self.ear_left.at(self.now), Ramp::Ears),
            Channel::EarRight => (self.ear_right.at(self.now), Ramp::Ears),
            Channel::Tail => (self.tail.at(self.now).0, Ramp::Tail),
            Channel::TailFollow => (self.tail.at(self.now).1, Ramp::Tail),
        };
        (self.ramp(ramp) * level).to_bits()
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
        let now = self.now;
        self.ramps.retune(now, &self.settings, settings);
        self.breath.retune(now, &settings.breath);
        self.blink.retune(now, &settings.blink);
        self.shift.retune(now, &settings.shift);
        self.ear_left.retune(now, &settings.ears);
        self.ear_right.retune(now, &settings.ears);
        self.tail.retune(now, &settings.tail);
        self.settings = *settings;
        Ok(())
    }

    /// Not yet started. Inlined, so that it is written straight to where it will live.
    #[inline(always)]
    fn blank(settings: &IdleSettings) -> Self {
        Self {
            settings: *settings,
            now: 0,
            breath: Breath::default(),
            blink: Blink::default(),
            shift: Shift::default(),
            ear_left: Ear::default(),
            ear_right: Ear::default(),
            tail: Tail::default(),
            ramps: Ramps::default(),
        }
    }

    // Out of line, so that its stack is free again before the layers start.
    #[inline(never)]
    fn blank_in<'a>(slot: &'a mut Option<Self>, settings: &IdleSettings) -> &'a mut Self {
        slot.insert(Self::blank(settings))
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
        frame.set_levels(&levels, Ramp::ALL.map(|ramp| self.ramp(ramp)));
    }

    fn ramp(&self, ramp: Ramp) -> Fixed {
        self.ramps.at(ramp, self.now, &self.settings)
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
    ramps: Ramps,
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
            && ramps.is_sound(now);
        let director =
            Self { settings, now, breath, blink, shift, ear_left, ear_right, tail, ramps };
        if sound { Ok(director) } else { Err(Error::InvalidSnapshot) }
    }
}
