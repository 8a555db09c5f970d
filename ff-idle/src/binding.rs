//! One row of a binding table: what is read, and how it moves one joint.

use glam::{Quat, Vec3};

use crate::curves::{sin_cos, to_fixed, turns};
use crate::{Channel, Frame};

/// The value that a [`Binding`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Source {
    /// A channel.
    Channel(Channel),
    /// The tail's wave at a position from 0 (the base) to 1 (the tip).
    TailAt(f32),
}

impl From<Channel> for Source {
    fn from(channel: Channel) -> Self {
        Self::Channel(channel)
    }
}

/// What a value of 1 does to a joint's local pose. Other values act in proportion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", deny_unknown_fields))]
#[non_exhaustive]
pub enum Effect {
    /// Turns the joint: `rotation * Quat::from_axis_angle(axis, radians * value)`.
    Rotation {
        /// The axis, in the joint's own axes. Its length does not matter.
        axis: Vec3,
        /// From −2π to 2π.
        radians: f32,
    },
    /// Adds to the local translation, and so is in the same space: the parent's axes and units.
    Translation(Vec3),
    /// Grows the joint along its own axes: 0.03 multiplies the scale by 1.03, and −0.03 divides it
    /// by 1.03. So the opposite amount on a child cancels a uniform growth exactly. From −10 to 10.
    Scale(Vec3),
}

/// Moves one joint by one value. A joint or a channel may have any number of bindings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Binding {
    /// The value to read.
    pub source: Source,
    /// The index of the joint to move.
    pub joint: usize,
    /// What a value of 1 does to it.
    pub effect: Effect,
}

/// Pose values stay below this, so that their squares and their products with a channel are finite.
pub(crate) const LARGEST: f32 = 1e18;

impl Binding {
    /// A binding from its parts, for tables in `const` or `static` memory.
    pub const fn new(source: Source, joint: usize, effect: Effect) -> Self {
        Self { source, joint, effect }
    }

    /// A binding with an [`Effect::Rotation`].
    pub fn rotation(source: impl Into<Source>, joint: usize, axis: Vec3, radians: f32) -> Self {
        Self::new(source.into(), joint, Effect::Rotation { axis, radians })
    }

    /// A binding with an [`Effect::Translation`].
    pub fn translation(source: impl Into<Source>, joint: usize, offset: Vec3) -> Self {
        Self::new(source.into(), joint, Effect::Translation(offset))
    }

    /// A binding with an [`Effect::Scale`].
    pub fn scale(source: impl Into<Source>, joint: usize, growth: Vec3) -> Self {
        Self::new(source.into(), joint, Effect::Scale(growth))
    }

    pub(crate) fn problem(&self) -> Option<&'static str> {
        if matches!(self.source, Source::TailAt(position) if !(0.0..=1.0).contains(&position)) {
            return Some("the tail position must be from 0 to 1");
        }
        match self.effect {
            Effect::Rotation { axis, .. } if !axis.length_squared().is_normal() => {
                Some("the axis must be finite and not zero")
            }
            Effect::Rotation { radians, .. } if !within(&[radians], core::f32::consts::TAU) => {
                Some("the angle must be in radians, and at most one turn either way")
            }
            Effect::Translation(offset) if !within(&offset.to_array(), LARGEST) => {
                Some("the translation is NaN, infinite or beyond 1e18")
            }
            Effect::Scale(growth) if !within(&growth.to_array(), 10.0) => {
                Some("the growth must be from -10 to 10")
            }
            _ => None,
        }
    }

    pub(crate) fn apply(
        &self,
        frame: &Frame,
        translation: &mut Vec3,
        rotation: &mut Quat,
        scale: Option<&mut Vec3>,
    ) {
        let value = match self.source {
            Source::Channel(channel) => frame.get(channel),
            Source::TailAt(position) => frame.tail_at(position),
        };
        if value == 0.0 {
            return;
        }
        match (self.effect, scale) {
            (Effect::Rotation { axis, radians }, _) => {
                // The fixed-point sine is the same on every target, and far smaller than libm's.
                let (sin, cos) = sin_cos(turns(to_fixed(0.5 * radians * value)));
                let axis = axis.normalize() * sin.to_num::<f32>();
                *rotation *= Quat::from_xyzw(axis.x, axis.y, axis.z, cos.to_num());
            }
            (Effect::Translation(offset), _) => *translation += offset * value,
            (Effect::Scale(growth), Some(scale)) => {
                let factor =
                    (growth * value).map(|x| if x < 0.0 { 1.0 / (1.0 - x) } else { 1.0 + x });
                // Enough bindings on one joint would multiply up to infinity.
                *scale = (*scale * factor).map(|x| x.clamp(-LARGEST, LARGEST));
            }
            (Effect::Scale(_), None) => {}
        }
    }
}

/// False for NaN.
pub(crate) fn within(values: &[f32], limit: f32) -> bool {
    values.iter().all(|value| value.abs() <= limit)
}
