//! What a BVH file does not say: its unit, its axes and where its floor is.

use glam::{Affine3A, Quat, Vec3};

use super::body::{Body, middle};
use crate::Result;
use crate::error::require;

/// From the top of the thigh to the ankle, in metres.
const USUAL_LEG: f32 = 0.85;
const HUMAN_LEGS: std::ops::Range<f32> = 0.65..1.1;

/// A direction along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// +X
    X,
    /// +Y
    Y,
    /// +Z
    Z,
}

/// The space that the files are in. The motion is made and saved in it too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// One metre, in the files' unit.
    pub metre: f32,
    /// Away from the floor.
    pub up: Vec3,
    /// The way that a character faces before it has turned.
    pub forward: Vec3,
    /// That character's left.
    pub left: Vec3,
    /// The height of planted toes.
    pub floor: f32,
    /// The length of a leg.
    pub leg: f32,
}

impl Space {
    /// Measures the body in model `poses`. `unit` is in metres; it and `up` replace what would be found.
    pub fn of(
        body: &Body,
        poses: &[Vec<Affine3A>],
        unit: Option<f32>,
        up: Option<Axis>,
    ) -> Result<Self> {
        let last = body.toes.into_iter().chain(body.hands.into_iter().flatten()).max().unwrap_or(0);
        require!(poses.iter().all(|pose| last < pose.len()), "a pose lacks joint {last}");
        let leg = quantile(poses.iter().map(|pose| body.leg_length(pose)), 0.5);
        require!((1e-6..1e6).contains(&leg), "the legs are {leg} long, which is no use");
        let known = Some(body.unit).filter(|unit| HUMAN_LEGS.contains(&(leg * unit)));
        let metre = unit.or(known).unwrap_or(USUAL_LEG / leg).recip();

        let legs: Vec3 = poses.iter().map(|p| middle(p, body.thighs) - middle(p, body.feet)).sum();
        let axis = up.map_or(body.up.abs().max_position(), |axis| axis as usize);
        let up = Vec3::AXES[axis] * legs[axis].signum();
        let forward = Vec3::AXES[(axis + 1) % 3];

        // Knees bend forward, which tells a right-handed space from a left-handed one.
        let bend = |pose: &Vec<Affine3A>| {
            let straight = middle(pose, body.thighs).midpoint(middle(pose, body.feet));
            (middle(pose, body.knees) - straight).dot(body.across(pose).cross(up))
        };
        let left = up.cross(forward) * poses.iter().map(bend).sum::<f32>().signum();

        Ok(Self { metre, up, forward, left, floor: floor_under(body, poses, up), leg })
    }

    /// A vector without its height.
    pub fn level(&self, vector: impl Into<Vec3>) -> Vec3 {
        vector.into().reject_from_normalized(self.up)
    }

    /// How far a point is above the floor.
    pub fn height(&self, point: impl Into<Vec3>) -> f32 {
        point.into().dot(self.up) - self.floor
    }

    /// How far the floor under `poses` is above this space's own.
    pub(crate) fn floor_height(&self, body: &Body, poses: &[Vec<Affine3A>]) -> f32 {
        floor_under(body, poses, self.up) - self.floor
    }

    /// The turn about `up` that makes a posed body face `forward`.
    pub fn turn_to_forward(&self, body: &Body, pose: &[Affine3A]) -> Quat {
        let across = body.across(pose);
        let angle = libm::atan2f(across.cross(self.left).dot(self.up), across.dot(self.left));
        Quat::from_axis_angle(self.up, angle)
    }
}

/// The height of planted toes. Even a runner has one down for a fifth of the time.
fn floor_under(body: &Body, poses: &[Vec<Affine3A>], up: Vec3) -> f32 {
    let lower_toe = |pose: &Vec<Affine3A>| {
        let [left, right] = body.toes.map(|toe| up.dot(pose[toe].translation.into()));
        left.min(right)
    };
    quantile(poses.iter().map(lower_toe), 0.2)
}

/// The value that a `share` of the values are below, or zero if there are none.
pub(crate) fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}
