//! The idle's settings.

use ff_idle::{
    BlinkSettings, BreathSettings, EarSettings, IdleSettings, ShiftSettings, TailSettings,
};

use crate::convert::{Mirror, mirror};

/// The breath: it fills, is held, and leaks out.
#[repr(C)]
pub struct FfBreathSettings {
    /// Multiplies the layer's channel, from 0 to 4.
    pub weight: f32,
    /// The mean seconds per breath.
    pub period: f32,
    /// How far a breath's length strays either way, as a fraction.
    pub period_variation: f32,
    /// How far a breath's depth strays either way, as a fraction.
    pub amplitude_variation: f32,
    /// The share of a breath spent filling.
    pub fill: f32,
    /// The share of a breath spent held full.
    pub hold: f32,
    pub reserved: [u32; 4],
}

/// The blink: one lid leads by a moment.
#[repr(C)]
pub struct FfBlinkSettings {
    /// Multiplies the layer's channels, from 0 to 1.
    pub weight: f32,
    /// The least seconds from one blink to the next.
    pub min_interval: f32,
    /// The most seconds from one blink to the next.
    pub max_interval: f32,
    /// The seconds that a lid takes to close and open.
    pub duration: f32,
    /// The most seconds by which the second lid trails.
    pub max_lid_offset: f32,
    /// The share of blinks that are doubles.
    pub double_chance: f32,
    /// The seconds between a double's two closings.
    pub double_gap: f32,
    pub reserved: [u32; 4],
}

/// The weight shift: a move to a new stance.
#[repr(C)]
pub struct FfShiftSettings {
    /// Multiplies the layer's channels, from 0 to 4.
    pub weight: f32,
    /// The least seconds from one shift to the next.
    pub min_interval: f32,
    /// The most seconds from one shift to the next.
    pub max_interval: f32,
    /// The mean seconds that a shift takes.
    pub duration: f32,
    /// How far that strays either way, as a fraction.
    pub duration_variation: f32,
    /// The share of shifts that go back to the stance before.
    pub return_chance: f32,
    pub reserved: [u32; 4],
}

/// The ear flicks.
#[repr(C)]
pub struct FfEarSettings {
    /// Multiplies the layer's channels, from 0 to 4.
    pub weight: f32,
    /// The least seconds from one flick of an ear to its next.
    pub min_interval: f32,
    /// The most seconds from one flick of an ear to its next.
    pub max_interval: f32,
    /// The seconds that a flick takes.
    pub duration: f32,
    /// The peak of the weakest flick. The strongest peaks at 1.
    pub min_strength: f32,
    /// How far the return passes centre, as a fraction of the peak.
    pub overshoot: f32,
    pub reserved: [u32; 4],
}

/// The tail: a wave that travels from base to tip.
#[repr(C)]
pub struct FfTailSettings {
    /// Multiplies the layer's channels, from 0 to 4.
    pub weight: f32,
    /// The mean seconds per sway, there and back.
    pub period: f32,
    /// How far the period drifts either way, as a fraction.
    pub period_variation: f32,
    /// The radians of phase by which the tip trails the base.
    pub tip_lag: f32,
    pub reserved: [u32; 4],
}

/// How the idle behaves.
#[repr(C)]
pub struct FfIdleSettings {
    pub breath: FfBreathSettings,
    pub blink: FfBlinkSettings,
    pub shift: FfShiftSettings,
    pub ears: FfEarSettings,
    pub tail: FfTailSettings,
    /// The seconds that a retuned weight takes to move by 1.
    pub fade: f32,
    pub reserved: [u32; 32],
}

mirror!(FfBreathSettings, BreathSettings:
    weight, period, period_variation, amplitude_variation, fill, hold);
mirror!(FfBlinkSettings, BlinkSettings:
    weight, min_interval, max_interval, duration, max_lid_offset, double_chance, double_gap);
mirror!(FfShiftSettings, ShiftSettings:
    weight, min_interval, max_interval, duration, duration_variation, return_chance);
mirror!(FfEarSettings, EarSettings:
    weight, min_interval, max_interval, duration, min_strength, overshoot);
mirror!(FfTailSettings, TailSettings: weight, period, period_variation, tip_lag);
mirror!(FfIdleSettings, IdleSettings: breath, blink, shift, ears, tail, fade);

/// A calm animal of about a cat's size or larger.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_settings_default() -> FfIdleSettings {
    Mirror::from_rust(IdleSettings::default())
}
