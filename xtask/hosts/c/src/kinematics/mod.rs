//! Poses, forward and inverse kinematics, springs, and physical animation.

mod pose;

mod lines;

mod chain;
mod feet;
mod legs;
mod limb;
mod look_at;
mod posture;
pub(crate) mod ragdoll;
mod springs;
mod upper_body;

use ff_kinematics::SolveReport;
use ff_kinematics::physical::RagdollSkin;
use glam::Vec3;

use crate::resting_skin::RestingSkin;
use crate::values::{FfBool, FfVec3, float_element};

/// What a solver achieved. Wherever a call takes one, it may be null.
#[repr(C)]
pub struct FfSolveReport {
    /// Whether the residual is within the solver's tolerance.
    pub arrived: FfBool,
    /// How far the result is from its target: a length, or radians for a look-at.
    pub residual: f32,
    pub iterations: u32,
    pub reserved: [u32; 1],
}

impl From<SolveReport> for FfSolveReport {
    fn from(report: SolveReport) -> Self {
        let SolveReport { arrived, residual, iterations, .. } = report;
        Self { arrived: arrived.into(), residual, iterations, reserved: [0] }
    }
}

/// A point on the ground, and its normal. A zero normal means that there is no ground.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfGroundHit {
    pub point: FfVec3,
    pub normal: FfVec3,
}

impl FfGroundHit {
    pub(crate) fn plane(self) -> Option<(Vec3, Vec3)> {
        ground(self.point.into(), self.normal.into())
    }
}

impl RestingSkin {
    fn for_solvers(&self) -> RagdollSkin<'_> {
        RagdollSkin::new(
            &self.positions,
            &self.triangles,
            &self.joints,
            &self.weights,
            &self.pose_indices,
        )
    }
}

fn ground(point: Vec3, normal: Vec3) -> Option<(Vec3, Vec3)> {
    (normal != Vec3::ZERO).then_some((point, normal))
}

float_element!(
    Option<(Vec3, Vec3)>,
    6,
    |numbers| ground(Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..])),
    |hit| bytemuck::cast(<[Vec3; 2]>::from(hit.unwrap_or_default()))
);
