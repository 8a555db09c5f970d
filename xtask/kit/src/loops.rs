//! The assets of a character that is steered through a few loops.

use ff_kinematics::Legs;
use ff_motionmatch::{GaitSettings, GaitTiming};
use ff_rig::{Gaits, SolverRig};

/// A model's idle and gaits. Any number of [`Strider`](crate::Strider)s can share one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loops {
    /// How it answers the stick.
    pub settings: GaitSettings,
    pub(crate) gaits: Gaits,
    pub(crate) timings: Vec<GaitTiming>,
    pub(crate) legs: Option<Box<Legs>>,
}

impl Loops {
    pub(crate) fn new(rig: &SolverRig, legs: Option<Box<Legs>>, gaits: Gaits) -> Self {
        let timing = |it: &ff_rig::Gait| {
            GaitTiming::new(
                it.speed,
                it.period,
                it.footfalls.iter().map(|foot| (foot.lands, foot.share)),
            )
        };
        let radius = legs.as_deref().map_or(rig.hip_height() / 2.0, Legs::radius);
        let settings =
            GaitSettings::default().with_forward(rig.anatomy().forward).with_radius(radius);
        Self { settings, timings: gaits.gaits().iter().map(timing).collect(), gaits, legs }
    }

    /// What it plays.
    pub fn gaits(&self) -> &Gaits {
        &self.gaits
    }
}
