//! How fur moves.

use core::time::Duration;

use glam::Vec3;

use crate::Error;
use crate::check::{is_sound, setting};
use crate::setters::setters;

/// How fur moves, and the air and gravity that it moves in. They may change from step to step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct SimulationSettings {
    /// Stiffness, as the frequency at which a tip swings, in hertz, from 0.1 to 1,000. A level
    /// strand's tip sags by about `gravity / (2π frequency)²`. Default: 7, for 5 mm. Long, soft fur
    /// wants 3 to 4.
    pub frequency: f32,
    /// The damping ratio, from 0.05 (rings) to 2 (creeps). Default: 0.35.
    pub damping: f32,
    /// How much of each point's tug on the one before it is handed back as velocity, from 0 to 1.
    /// More makes the tip feel heavier. Default: 0.5.
    pub velocity_correction: f32,
    /// How strongly the fur feels the body's acceleration, from 0 to 10. Default: 1.
    pub inertia: f32,
    /// The acceleration per unit of air speed, per second, from 0 to 1,000. Default: 5.
    pub drag: f32,
    /// In model space, in length units per second squared. Default: 9.81 along −Y.
    pub gravity: Vec3,
    /// The air's mean velocity in model space, in length units per second. Default: zero.
    pub wind: Vec3,
    /// How far gusts take the wind above and below its mean, as a fraction of it, from 0 to 10.
    /// Default: 0.7.
    pub gust_strength: f32,
    /// How often the main gust comes, in hertz, from 0 to 100. Default: 0.45.
    pub gust_frequency: f32,
    /// Makes the gusts repeat exactly after this long, by rounding their frequencies. At least a
    /// millisecond. Default: `None`.
    pub gust_period: Option<Duration>,
    /// Keeps each guide above the skin's tangent plane at its root. Turn it off for hair that is
    /// long enough to hang around the body, and rely on capsules. Default: `true`.
    pub keep_above_skin: bool,
    /// A longer step is cut into equal substeps. From 1 ms to 100 ms. Default: 20 ms.
    pub max_substep: Duration,
    /// The most substeps in one step, from 1 to 1,000. The fur skips any time beyond. Default: 8.
    pub max_substeps: u32,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self {
            frequency: 7.0,
            damping: 0.35,
            velocity_correction: 0.5,
            inertia: 1.0,
            drag: 5.0,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            wind: Vec3::ZERO,
            gust_strength: 0.7,
            gust_frequency: 0.45,
            gust_period: None,
            keep_above_skin: true,
            max_substep: Duration::from_millis(20),
            max_substeps: 8,
        }
    }
}

impl SimulationSettings {
    setters! {
        with_frequency => frequency: f32,
        with_damping => damping: f32,
        with_velocity_correction => velocity_correction: f32,
        with_inertia => inertia: f32,
        with_drag => drag: f32,
        with_gravity => gravity: Vec3,
        with_wind => wind: Vec3,
        with_gust_strength => gust_strength: f32,
        with_gust_frequency => gust_frequency: f32,
        with_gust_period => gust_period: Option<Duration>,
        with_keep_above_skin => keep_above_skin: bool,
        with_max_substep => max_substep: Duration,
        with_max_substeps => max_substeps: u32,
    }

    /// Multiplies every length by `factor`: 100 for centimetres. The defaults suit an animal about
    /// one unit long, so a model's longest side is a good factor where its units are unknown.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { gravity: self.gravity * factor, wind: self.wind * factor, ..self }
    }

    /// Checks each setting without stepping anything.
    ///
    /// # Errors
    ///
    /// If one is outside its range.
    pub fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("frequency", self.frequency, 0.1..=1e3, "from 0.1 to 1000"),
            ("damping", self.damping, 0.05..=2.0, "from 0.05 to 2"),
            ("velocity_correction", self.velocity_correction, 0.0..=1.0, "from 0 to 1"),
            ("inertia", self.inertia, 0.0..=10.0, "from 0 to 10"),
            ("drag", self.drag, 0.0..=1e3, "from 0 to 1000"),
            ("gust_strength", self.gust_strength, 0.0..=10.0, "from 0 to 10"),
            ("gust_frequency", self.gust_frequency, 0.0..=100.0, "from 0 to 100"),
        ];
        for (name, value, range, expected) in ranges {
            setting(name, range.contains(&value), expected)?;
        }
        setting("gravity", is_sound(self.gravity), "finite and at most 1e9")?;
        setting("wind", is_sound(self.wind), "finite and at most 1e9")?;
        let millisecond = Duration::from_millis(1);
        let period_is_sound = self.gust_period.is_none_or(|period| period >= millisecond);
        setting("gust_period", period_is_sound, "at least 1 ms")?;
        let substeps = millisecond..=100 * millisecond;
        setting("max_substep", substeps.contains(&self.max_substep), "from 1 ms to 100 ms")?;
        setting("max_substeps", (1..=1000).contains(&self.max_substeps), "from 1 to 1000")
    }
}
