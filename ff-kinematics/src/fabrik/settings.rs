//! How hard the solver tries.

use super::Error;
use crate::setters::setters;

/// How hard the solver tries, and how fast it may turn a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct FabrikSettings {
    /// A tip this near its target has arrived. A length, at least 0. Default 0.0001 (0.1 mm).
    pub tolerance: f32,
    /// The most iterations for one tree in one solve, every stage and restart included.
    /// Default 400; more than 100,000 count as that many. It bounds the time of a call: a solve that is
    /// cut short carries on in the next, in the middle of a restart if need be.
    pub max_iterations: u32,
    /// An attempt has stalled when an iteration brings the tips less than this nearer. A length,
    /// at least 0. Default 0.000001.
    pub stall_threshold: f32,
    /// The most times that a stalled solve starts again from another pose. Default 24.
    pub max_restarts: u32,
    /// The most that a bone turns in a sixtieth of a second, or while its targets move by 0.2% of
    /// the tree's length if that is sooner. It does not apply to a first solve. Radians, at
    /// least 0; π turns the limit off. Default 0.08 (4.6°).
    pub max_turn: f32,
}

impl Default for FabrikSettings {
    fn default() -> Self {
        Self {
            tolerance: 1e-4,
            max_iterations: 400,
            stall_threshold: 1e-6,
            max_restarts: 24,
            max_turn: 0.08,
        }
    }
}

impl FabrikSettings {
    setters! {
        with_tolerance => tolerance: f32,
        with_max_iterations => max_iterations: u32,
        with_stall_threshold => stall_threshold: f32,
        with_max_restarts => max_restarts: u32,
        with_max_turn => max_turn: f32,
    }

    /// Multiplies every length by `factor`: 100 converts the defaults to centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        let (tolerance, stall_threshold) = (self.tolerance * factor, self.stall_threshold * factor);
        Self { tolerance, stall_threshold, ..self }
    }

    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        let check = |name, value: f32| {
            if value >= 0.0 {
                Ok(())
            } else {
                Err(Error::InvalidInput { name, expected: "zero or more" })
            }
        };
        check("tolerance", self.tolerance)?;
        check("stall_threshold", self.stall_threshold)?;
        check("max_turn", self.max_turn)
    }
}
