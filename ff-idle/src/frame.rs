//! What the director publishes each step: named channels and events.

use core::time::Duration;

use crate::TailSettings;
use crate::curves::{Fixed, Nanos, sin_cos, to_fixed, turns};

/// One scalar of a [`Frame`]. Zero is the rest pose. Ranges are at the default settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Channel {
    /// 0 is empty, and 1 is a breath of average depth.
    Breath,
    /// The left lid: 0 is open and 1 is shut.
    BlinkLeft,
    /// The right lid: 0 is open and 1 is shut.
    BlinkRight,
    /// The stance, from −1 on one side to 1 on the other.
    ShiftSide,
    /// The stance, from −1 at the back to 1 at the front.
    ShiftForward,
    /// The left ear: up to 1 at a flick's peak, and below 0 as it overshoots.
    EarLeft,
    /// The right ear: up to 1 at a flick's peak, and below 0 as it overshoots.
    EarRight,
    /// The tail's wave at its base, from −1 to 1.
    Tail,
    /// The same wave a quarter of a cycle behind. [`Frame::tail_at`] mixes the two.
    TailFollow,
}

const CHANNEL_COUNT: usize = Channel::ALL.len();

impl Channel {
    /// Every channel, in the order of `channel as usize`.
    pub const ALL: &'static [Self] = &[
        Self::Breath,
        Self::BlinkLeft,
        Self::BlinkRight,
        Self::ShiftSide,
        Self::ShiftForward,
        Self::EarLeft,
        Self::EarRight,
        Self::Tail,
        Self::TailFollow,
    ];

    /// The name in snake case, such as `blink_left`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Breath => "breath",
            Self::BlinkLeft => "blink_left",
            Self::BlinkRight => "blink_right",
            Self::ShiftSide => "shift_side",
            Self::ShiftForward => "shift_forward",
            Self::EarLeft => "ear_left",
            Self::EarRight => "ear_right",
            Self::Tail => "tail",
            Self::TailFollow => "tail_follow",
        }
    }
}

/// What an [`Event`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum EventKind {
    /// The lungs start to fill.
    Breath,
    /// A single blink.
    Blink,
    /// A double blink: one event for both closings.
    DoubleBlink,
    /// A move to another stance.
    WeightShift,
    /// A flick of the left ear.
    EarLeft,
    /// A flick of the right ear.
    EarRight,
}

impl EventKind {
    /// The name in snake case, such as `double_blink`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Breath => "breath",
            Self::Blink => "blink",
            Self::DoubleBlink => "double_blink",
            Self::WeightShift => "weight_shift",
            Self::EarLeft => "ear_left",
            Self::EarRight => "ear_right",
        }
    }
}

/// The start of a breath, blink, weight shift or ear flick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Event {
    /// When it was scheduled on the director's clock, whichever frame reports it.
    pub time: Duration,
    /// What starts.
    pub kind: EventKind,
}

/// What the layers give, before their weights. Pairs are in the order of [`Channel`].
pub(crate) struct Levels {
    pub(crate) breath: Fixed,
    pub(crate) lids: (Fixed, Fixed),
    pub(crate) stance: (Fixed, Fixed),
    pub(crate) ears: (Fixed, Fixed),
    pub(crate) tail: (Fixed, Fixed),
}

/// The channels at one moment, with weights applied, and the events of the step that led there.
///
/// The default frame is the rest pose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    channels: [Fixed; CHANNEL_COUNT],
    tip_lag: Fixed,
    // Kept apart, an event takes 9 bytes rather than 24.
    event_times: heapless::Vec<Nanos, { Self::MAX_EVENTS }>,
    event_kinds: heapless::Vec<EventKind, { Self::MAX_EVENTS }>,
    dropped_events: u32,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            channels: [Fixed::ZERO; CHANNEL_COUNT],
            tip_lag: to_fixed(TailSettings::default().tip_lag),
            event_times: heapless::Vec::new(),
            event_kinds: heapless::Vec::new(),
            dropped_events: 0,
        }
    }
}

impl Frame {
    /// The raw value of 1.0: raw values are signed Q8.24.
    pub const RAW_ONE: i32 = Fixed::ONE.to_bits();

    /// How many events a frame holds. At the default settings any step of up to 12 s fits.
    pub const MAX_EVENTS: usize = 16;

    /// A channel's value.
    pub fn get(&self, channel: Channel) -> f32 {
        self.channels[channel as usize].to_num()
    }

    /// A channel's value in units of 1 / [`RAW_ONE`](Self::RAW_ONE).
    pub fn raw(&self, channel: Channel) -> i32 {
        self.channels[channel as usize].to_bits()
    }

    /// Overrides a channel, to hold the eyes shut or to bake one additive pose per channel.
    ///
    /// The value is held between −8 and 8, and NaN counts as 0.
    pub fn set(&mut self, channel: Channel, value: f32) {
        self.set_fixed(channel, to_fixed(value.clamp(-8.0, 8.0)));
    }

    /// The tail's wave at a position from 0 (the base) to 1 (the tip). NaN reads the base.
    ///
    /// It is `Tail × cos(tip_lag × position) + TailFollow × sin(tip_lag × position)`.
    pub fn tail_at(&self, position: f32) -> f32 {
        self.tail(to_fixed(position.clamp(0.0, 1.0))).to_num()
    }

    /// [`tail_at`](Self::tail_at), with the position and the result in raw fixed point.
    pub fn raw_tail_at(&self, position: i32) -> i32 {
        self.tail(Fixed::from_bits(position.clamp(0, Self::RAW_ONE))).to_bits()
    }

    /// The events that started during the step, in time order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + '_ {
        let event = |(&time, &kind)| Event { time: Duration::from_nanos(time as u64), kind };
        self.event_times.iter().zip(&self.event_kinds).map(event)
    }

    /// How many later events of the step did not fit. They still moved the channels.
    pub fn dropped_events(&self) -> u32 {
        self.dropped_events
    }

    fn set_fixed(&mut self, channel: Channel, value: Fixed) {
        self.channels[channel as usize] = value;
    }

    /// Takes each layer's weight, and then the tail's lag.
    pub(crate) fn set_levels(&mut self, levels: &Levels, weights: [Fixed; 6]) {
        let [breath, blink, shift, ears, tail, tip_lag] = weights;
        self.set_fixed(Channel::Breath, breath * levels.breath);
        self.set_fixed(Channel::BlinkLeft, blink * levels.lids.0);
        self.set_fixed(Channel::BlinkRight, blink * levels.lids.1);
        self.set_fixed(Channel::ShiftSide, shift * levels.stance.0);
        self.set_fixed(Channel::ShiftForward, shift * levels.stance.1);
        self.set_fixed(Channel::EarLeft, ears * levels.ears.0);
        self.set_fixed(Channel::EarRight, ears * levels.ears.1);
        self.set_fixed(Channel::Tail, tail * levels.tail.0);
        self.set_fixed(Channel::TailFollow, tail * levels.tail.1);
        self.tip_lag = tip_lag;
    }

    pub(crate) fn push_event(&mut self, time: Nanos, kind: EventKind) {
        if self.event_times.push(time).is_err() || self.event_kinds.push(kind).is_err() {
            self.dropped_events += 1;
        }
    }

    fn tail(&self, position: Fixed) -> Fixed {
        let (sin, cos) = sin_cos(turns(self.tip_lag * position));
        self.channels[Channel::Tail as usize] * cos
            + self.channels[Channel::TailFollow as usize] * sin
    }
}
