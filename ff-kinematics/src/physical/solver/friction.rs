//! Dry friction, against sliding, rolling and bending.
//!
//! It is a damper of just the strength that gives Coulomb's force at the expected slip, so it only
//! takes energy away. Slip counts from where the two stuck: a lesser load *strains* the damper a
//! little, once, as it would a spring, and nothing creeps.

use glam::Vec3A;

use super::super::maths::larger;
use super::Substep;

/// Sliding friction is cut off at this multiple of Coulomb's force, if the slip is unexpected.
pub(super) const MAX_SURPLUS: f32 = 1.5;
/// A brake grips harder by this multiple at rest, and by half of that at this many radians per
/// second. A load that barely beats it then stops or gets going, and does not crawl for seconds.
const STICTION: f32 = 2.0;
const SLOW: f32 = 0.2;

/// The stiffness that gives the force `grip` at this slip, unless that is above `firmest`.
#[inline]
pub(super) fn drag_at(slip: f32, grip: f32, firmest: f32) -> f32 {
    grip / larger(slip, grip / firmest + f32::MIN_POSITIVE)
}

/// Friction against a turn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Brake {
    pub(super) stiffness: f32,
    /// That as a share of the firmest.
    share: f32,
    strain: Vec3A,
}

impl Brake {
    #[inline]
    pub(super) fn new(
        torque: f32,
        firmest: f32,
        strain: Vec3A,
        expected: Vec3A,
        step: &Substep,
    ) -> Self {
        if torque <= 0.0 {
            return Self::default();
        }
        let slow = SLOW * step.seconds;
        let torque = torque * (1.0 + STICTION * slow / (slow + expected.length()));
        let stiffness = drag_at((strain + expected).length(), torque, firmest);
        Self { stiffness, share: stiffness / firmest, strain }
    }

    #[inline]
    pub(super) fn torque(&self, turn: Vec3A) -> Vec3A {
        (self.strain + turn) * -self.stiffness
    }

    /// The strain with which the next substep starts.
    #[inline]
    pub(super) fn strain_after(&self, turn: Vec3A) -> Vec3A {
        (self.strain + turn) * self.share
    }
}
