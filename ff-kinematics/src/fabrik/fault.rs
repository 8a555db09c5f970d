//! What can be wrong with a bone.

use core::fmt;

/// What is wrong with a bone or its joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The length is negative, NaN or beyond 10¹⁵.
    Length,
    /// The direction is zero or not finite.
    Direction,
    /// A cone's or hinge's axis, or the up vector, is zero or not finite.
    Axis,
    /// A hinge's reference direction is zero, not finite, or along its axis.
    Reference,
    /// A cone's angle is not between 0 and π.
    ConeAngle,
    /// A hinge's range is reversed, or not within ±2π.
    HingeRange,
    /// A twist range is reversed, or not within ±2π.
    TwistRange,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "the length is negative, NaN or beyond 1e15",
            Self::Direction => "the direction is zero or not finite",
            Self::Axis => "the joint's axis or up vector is zero or not finite",
            Self::Reference => "the hinge's reference is zero, not finite or along its axis",
            Self::ConeAngle => "the cone's angle is not between 0 and π radians",
            Self::HingeRange => "the hinge's range must run from low to high, within ±2π radians",
            Self::TwistRange => "the twist range must run from low to high, within ±2π radians",
        })
    }
}
