//! Solves a limb on a model pose alone, as physics leaves it.

use glam::{Quat, Vec3};

use super::Limb;
use super::shape::Shape;
use crate::branch::Branches;

/// A limb folds to no less than this share of its length.
const MOST_FOLDED: f32 = 0.3;

impl Limb {
    /// Turns each joint by `weight` of what takes the tip to `target`. `knee` is the way for the
    /// knee or elbow to point, if not as it does.
    pub(crate) fn reach_in_model(
        &self,
        target: Vec3,
        knee: Option<Vec3>,
        weight: f32,
        pose: &mut Branches<'_>,
    ) {
        let points = self.joints.map(|joint| pose.position(joint));
        let Some((shape, length)) = Shape::of(points).filter(|_| weight > 0.0) else { return };
        let knee_space = pose.pose.get(self.knee_space).unwrap_or(&pose.pose[self.root()]);
        let hinge = shape.hinge(knee_space.transform_vector3(self.knee));
        let target = (target - points[0]) / length;
        let least = MOST_FOLDED.min(points[0].distance(points[3]) / length);
        let turns =
            shape.turns(hinge, shape.aim(hinge, target, knee, 0.0), target.length().max(least));
        let (mut whole, mut weighted) = (Quat::IDENTITY, Quat::IDENTITY);
        for (segment, turn) in self.joints().windows(2).zip(turns) {
            let own = Quat::IDENTITY.slerp((whole.conjugate() * turn).normalize(), weight);
            pose.turn(segment[0], weighted * own * weighted.conjugate());
            (whole, weighted) = (turn, weighted * own);
        }
    }
}
