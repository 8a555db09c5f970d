//! Where each foot stands: on a print of its own, or as the animation has it.

use glam::{Affine3A, Quat, Vec3};

use super::frame::Frame;

/// Where an ankle is, and its foot's turn from the rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Print {
    pub(super) ankle: Vec3,
    pub(super) turn: Quat,
}

impl Print {
    pub(super) fn of(frame: &Frame<'_>, pose: &[Affine3A], leg: usize) -> Self {
        let ankle = pose[frame.balance.legs[leg].limb.tip()].translation.into();
        Self { ankle, turn: frame.foot_turn(pose, leg) }
    }

    pub(super) fn lerp(self, other: Self, share: f32) -> Self {
        Self { ankle: self.ankle.lerp(other.ankle, share), turn: self.turn.lerp(other.turn, share) }
    }

    pub(super) fn carry(&mut self, turn: Quat, shift: Vec3) {
        *self = Self { ankle: turn * self.ankle + shift, turn: (turn * self.turn).normalize() };
    }

    /// In leg lengths, counting a turn as the way that the toes go.
    pub(super) fn distance(&self, other: &Self, frame: &Frame<'_>) -> f32 {
        let toes = 0.4 * (self.turn * other.turn.conjugate()).xyz().length();
        self.ankle.distance(other.ankle) / frame.balance.leg_length + toes
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Foot {
    /// How the animation last had it standing, as if on level ground at height 0.
    pub(super) home: Option<Print>,
    /// The animation's ankle in the last frame.
    pub(super) animated: Vec3,
    /// The print that it is on or has left, unless the animation places it.
    pub(super) print: Option<Print>,
    /// Where it is swinging to.
    pub(super) landing: Print,
}

impl Foot {
    /// How it stands with no offset.
    pub(super) fn home(&self, frame: &Frame<'_>, leg: usize) -> Print {
        let ankle = frame.balance.legs[leg].ankle - frame.balance.up * frame.balance.floor;
        self.home.unwrap_or(Print { ankle, turn: Quat::IDENTITY })
    }

    /// A foot that stands on the ground, at a level offset in hip heights from its home.
    pub(super) fn standing(&self, frame: &Frame<'_>, leg: usize, offset: Vec3) -> Print {
        let (balance, home) = (frame.balance, self.home(frame, leg));
        let ground = frame.ground(balance.legs[leg].foot);
        let ankle = ground.at(home.ankle + offset * balance.hip_height, home.ankle.dot(balance.up));
        Print { ankle, turn: ground.tilt() * home.turn }
    }

    /// A foot as the animation has it, at a level offset in hip heights.
    pub(super) fn animated(frame: &Frame<'_>, leg: usize, stance: Vec3) -> Print {
        let (own, ground) = (Print::of(frame, frame.animated(), leg), frame.ground(0));
        let moved = own.ankle + stance * frame.balance.hip_height;
        Print { ankle: ground.at(moved, ground.height_of(own.ankle)), ..own }
    }

    /// A print's level offset from its foot's home, in hip heights.
    pub(super) fn offset(&self, frame: &Frame<'_>, leg: usize, print: &Print) -> Vec3 {
        frame.balance.level(print.ankle - self.home(frame, leg).ankle) / frame.balance.hip_height
    }
}
