//! Swings long arms out, where they would hang through the floor.

use glam::{Affine3A, Vec3};

use super::Legs;
use crate::ik_pose::{Space, vector_in_joint};
use crate::turn::arc;
use crate::{Error, IkPose, check};

/// How far above the floor a finger tip is kept, and the height over which it eases into that, as shares
/// of its distance from the shoulder.
const CLEARANCE: [f32; 2] = [0.12, 0.1];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arm {
    /// The shoulder and the wrist.
    pub(super) joints: [usize; 2],
    /// In the wrist's space.
    tip: Vec3,
}

impl Legs {
    /// Keeps an arm out of the floor as it walks, with [`Steps`](super::Steps) or [`Holds`](super::Holds):
    /// its shoulder and its wrist, and its `tip` in `rest`. The first four count.
    ///
    /// # Errors
    ///
    /// If the joints are not a chain in `rest`, or the tip is not finite.
    pub fn with_arm(
        mut self,
        parents: &[i16],
        rest: &[Affine3A],
        joints: [usize; 2],
        tip: Vec3,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::chain(parents, rest, &joints)?;
        check::point("tip", tip)?;
        let tip = vector_in_joint(rest, joints[1], tip - Vec3::from(rest[joints[1]].translation))?;
        self.arms.push(Arm { joints, tip }).ok();
        Ok(self)
    }

    pub(super) fn lift_arms(&self, pose: &mut IkPose<'_>) {
        for &Arm { joints: [top, wrist], tip } in &self.arms {
            let (shoulder, tip) = (pose.position(top), pose.model[wrist].transform_point3(tip));
            let (arm, length) = (tip - shoulder, tip.distance(shoulder));
            let depth = CLEARANCE[0] + CLEARANCE[1] - self.settings.height(tip) / length;
            if depth > 0.0 && depth.is_finite() {
                let rise = (arm.dot(self.settings.up)
                    + length * depth * depth / (depth + CLEARANCE[1]))
                    .min(0.0);
                let outward =
                    self.settings.level(shoulder - pose.position(self.pelvis)).normalize_or_zero();
                // It keeps its swing, and makes up the rest out to the side.
                let level = self.settings.level(arm);
                let missing = (length * length - rise * rise - level.length_squared()).max(0.0);
                let along = level.dot(outward);
                let level =
                    level + outward * (crate::float::sqrt(along * along + missing) - along.abs());
                pose.turn(&Space::MODEL, top, arc(arm, level + self.settings.up * rise));
                pose.refresh(top);
            }
        }
    }
}
