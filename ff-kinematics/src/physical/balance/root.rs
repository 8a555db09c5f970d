//! Root motion: the root follows the character, and everything else stays where it is in the world.

use glam::{Affine3A, Quat, Vec3};

use super::frame::Frame;
use crate::smooth::remaining;

/// The beats in which the root covers half of the way to its place.
const HALF_LIFE: f32 = 0.25;

/// A place for the root in model space, turned only about up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Place {
    pub(super) position: Vec3,
    pub(super) turn: Quat,
}

impl Place {
    pub(super) fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.turn, self.position)
    }

    /// The part of the way to it that the root goes in this frame.
    pub(super) fn approach(self, frame: &Frame<'_>) -> Self {
        let share = 1.0 - remaining(HALF_LIFE, frame.beats());
        Self {
            position: self.position * share,
            turn: Quat::IDENTITY.slerp(self.turn, share).normalize(),
        }
    }

    /// The turn and then the shift that take what stays in the world into the model space here.
    pub(super) fn back(self) -> (Quat, Vec3) {
        (self.turn.conjugate(), self.turn.conjugate() * -self.position)
    }

    pub(super) fn carry(&mut self, turn: Quat, shift: Vec3) {
        *self =
            Self { position: turn * self.position + shift, turn: (turn * self.turn).normalize() };
    }
}
