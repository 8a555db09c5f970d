//! The idle director.

pub(crate) mod settings;

mod rig;

use std::mem::MaybeUninit;

use ff_idle::{Channel, Director, EventKind, Frame};
use glam::{Quat, Vec3};

use self::settings::FfIdleSettings;
use crate::convert::{Mirror, duration};
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, require};

/// Index of a channel: 0 is empty, and 1 a breath of average depth.
pub const FF_CHANNEL_BREATH: u32 = 0;
/// 0 is open, and 1 shut.
pub const FF_CHANNEL_BLINK_LEFT: u32 = 1;
pub const FF_CHANNEL_BLINK_RIGHT: u32 = 2;
/// The stance, from -1 to 1.
pub const FF_CHANNEL_SHIFT_SIDE: u32 = 3;
pub const FF_CHANNEL_SHIFT_FORWARD: u32 = 4;
/// Up to 1 at a flick's peak, and below 0 as it overshoots.
pub const FF_CHANNEL_EAR_LEFT: u32 = 5;
pub const FF_CHANNEL_EAR_RIGHT: u32 = 6;
/// The tail's wave at its base, from -1 to 1.
pub const FF_CHANNEL_TAIL: u32 = 7;
/// The same a quarter of a cycle behind. At `p` from 0 (the base) to 1 (the tip), the wave is
/// TAIL * cos(tip_lag * p) + TAIL_FOLLOW * sin(tip_lag * p).
pub const FF_CHANNEL_TAIL_FOLLOW: u32 = 8;

/// What an FfIdleEvent starts. Later versions may add kinds.
pub const FF_EVENT_BREATH: u32 = 0;
pub const FF_EVENT_BLINK: u32 = 1;
pub const FF_EVENT_DOUBLE_BLINK: u32 = 2;
pub const FF_EVENT_WEIGHT_SHIFT: u32 = 3;
pub const FF_EVENT_EAR_LEFT: u32 = 4;
pub const FF_EVENT_EAR_RIGHT: u32 = 5;

// The numbers above are kept for good, so a change of order in the library must not compile.
const _: () = {
    assert!(Channel::Breath as u32 == FF_CHANNEL_BREATH);
    assert!(Channel::BlinkLeft as u32 == FF_CHANNEL_BLINK_LEFT);
    assert!(Channel::BlinkRight as u32 == FF_CHANNEL_BLINK_RIGHT);
    assert!(Channel::ShiftSide as u32 == FF_CHANNEL_SHIFT_SIDE);
    assert!(Channel::ShiftForward as u32 == FF_CHANNEL_SHIFT_FORWARD);
    assert!(Channel::EarLeft as u32 == FF_CHANNEL_EAR_LEFT);
    assert!(Channel::EarRight as u32 == FF_CHANNEL_EAR_RIGHT);
    assert!(Channel::Tail as u32 == FF_CHANNEL_TAIL);
    assert!(Channel::TailFollow as u32 == FF_CHANNEL_TAIL_FOLLOW);
    assert!(EventKind::Breath as u32 == FF_EVENT_BREATH);
    assert!(EventKind::Blink as u32 == FF_EVENT_BLINK);
    assert!(EventKind::DoubleBlink as u32 == FF_EVENT_DOUBLE_BLINK);
    assert!(EventKind::WeightShift as u32 == FF_EVENT_WEIGHT_SHIFT);
    assert!(EventKind::EarLeft as u32 == FF_EVENT_EAR_LEFT);
    assert!(EventKind::EarRight as u32 == FF_EVENT_EAR_RIGHT);
    assert!(Channel::ALL.len() <= 32 && Frame::MAX_EVENTS <= 16);
};

/// The start of a breath, blink, weight shift or ear flick.
#[repr(C)]
#[derive(Default)]
pub struct FfIdleEvent {
    /// Seconds on the idle's clock at which it was scheduled, whichever frame reports it.
    pub time: f64,
    /// An FF_EVENT_*.
    pub kind: u32,
    pub reserved: [u32; 1],
}

/// The idle at one moment. All zero, it is the rest pose.
#[repr(C)]
#[derive(Default)]
pub struct FfIdleFrame {
    /// Indexed by FF_CHANNEL_*. The others are zero, and kept for later versions.
    pub channels: [f32; 32],
    /// Those that started during the step, in time order.
    pub events: [FfIdleEvent; 16],
    pub event_count: u32,
    /// How many more did not fit. They still moved the channels.
    pub dropped_events: u32,
}

/// One character's idle: breath, blinks, weight shifts, ears and tail.
#[derive(Clone)]
pub struct FfIdle {
    director: Director,
    seed: u64,
    translations: Vec<Vec3>,
    rotations: Vec<Quat>,
    scales: Vec<Vec3>,
}

impl Object for FfIdle {
    fn reset(&mut self) {
        self.director.reset(self.seed);
    }
}

/// Starts an idle. A seed replays exactly, at any frame rate and on any machine.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_create(
    seed: u64,
    settings: Option<&FfIdleSettings>,
    result: Option<&mut MaybeUninit<*mut FfIdle>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(settings);
            let director = Director::new(seed, &settings.to_rust("settings")?)?;
            Ok(FfIdle { director, seed, translations: vec![], rotations: vec![], scales: vec![] })
        })
    })
}

/// Changes the settings with no jump in any channel. It may be called every frame.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_retune(
    idle: Option<&mut FfIdle>,
    settings: Option<&FfIdleSettings>,
) -> FfStatus {
    guard(|| {
        require!(idle, settings);
        Ok(idle.director.retune(&settings.to_rust("settings")?)?)
    })
}

/// Moves the clock on, and gives the channels at the new time and the events on the way.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_step(
    idle: Option<&mut FfIdle>,
    seconds: f64,
    frame: Option<&mut MaybeUninit<FfIdleFrame>>,
) -> FfStatus {
    guard(|| {
        require!(idle, frame);
        let stepped = idle.director.step(duration("seconds", seconds)?)?;
        let frame = frame.write(FfIdleFrame::default());
        for &channel in Channel::ALL {
            frame.channels[channel as usize] = stepped.get(channel);
        }
        for (slot, event) in frame.events.iter_mut().zip(stepped.events()) {
            (slot.time, slot.kind) = (event.time.as_secs_f64(), event.kind as u32);
        }
        frame.event_count = stepped.events().len() as u32;
        frame.dropped_events = stepped.dropped_events();
        Ok(())
    })
}
