//! What every stage of one step reads.

use glam::{Affine3A, Quat, Vec3};

use super::super::{RagdollView, maths};
use super::{Balance, BalanceInput, BalanceSettings};
use crate::branch::Branches;
use crate::turn::arc;

/// Ground that is steeper than this cosine is stepped on as if it were not.
const STEEPEST: f32 = 0.5;

/// One step's checked input.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) ragdoll: RagdollView<'a>,
    pub(super) balance: &'a Balance,
    pub(super) settings: &'a BalanceSettings,
    pub(super) input: &'a BalanceInput<'a>,
    /// The part of the time step that is simulated.
    pub(super) seconds: f32,
    /// The seconds in a beat.
    pub(super) beat: f32,
}

impl<'a> Frame<'a> {
    pub(super) fn animated(&self) -> &'a [Affine3A] {
        self.input.physical.animated
    }

    pub(super) fn pelvis(&self) -> usize {
        self.ragdoll.bodies[0].joint
    }

    /// The step's length in beats.
    pub(super) fn beats(&self) -> f32 {
        self.seconds / self.beat
    }

    /// One hip height a beat, in the model's units per second.
    pub(super) fn pace(&self) -> f32 {
        self.balance.hip_height / self.beat
    }

    pub(super) fn branches<'p>(&self, pose: &'p mut [Affine3A]) -> Branches<'p>
    where
        'a: 'p,
    {
        Branches { parents: self.ragdoll.parents, pose }
    }

    /// A point and the normal of the ground under the pelvis.
    pub(super) fn common_ground(&self) -> (Vec3, Vec3) {
        self.input
            .physical
            .ground
            .unwrap_or((self.balance.up * self.balance.floor, self.balance.up))
    }

    /// The ground under a body.
    pub(super) fn ground(&self, body: usize) -> Ground {
        let hit = self.input.physical.ground_hits.get(body).copied().flatten();
        let ((point, normal), up) = (hit.unwrap_or(self.common_ground()), self.balance.up);
        let normal = Some(normal.normalize()).filter(|it| it.dot(up) > STEEPEST).unwrap_or(up);
        Ground { point, normal, up }
    }

    /// The turn of a leg's foot from the rest pose.
    pub(super) fn foot_turn(&self, pose: &[Affine3A], leg: usize) -> Quat {
        let leg = &self.balance.legs[leg];
        maths::orientation(&pose[leg.limb.tip()]) * leg.orientation.conjugate()
    }
}

/// A plane to stand on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
    pub(super) up: Vec3,
}

impl Ground {
    /// How far a point is above it, along up.
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal) / self.normal.dot(self.up)
    }

    /// The point that is `height` above it, straight above or below `point`.
    pub(super) fn at(&self, point: Vec3, height: f32) -> Vec3 {
        point + self.up * (height - self.height_of(point))
    }

    /// From level ground to this.
    pub(super) fn tilt(&self) -> Quat {
        arc(self.up, self.normal)
    }
}
