//! Edits of a model pose that has no local pose beside it. Each moves whole branches rigidly.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use crate::check::{is_below, parent_index};

/// A model pose, with its checked hierarchy.
pub(crate) struct Branches<'a> {
    pub(crate) parents: &'a [i16],
    pub(crate) pose: &'a mut [Affine3A],
}

impl Branches<'_> {
    pub(crate) fn position(&self, joint: usize) -> Vec3 {
        self.pose[joint].translation.into()
    }

    /// Moves a joint and all below it.
    pub(crate) fn carry(&mut self, top: usize, by: Affine3A) {
        let mut latest = top;
        for joint in top..self.parents.len() {
            let follows_latest = parent_index(self.parents[joint]) == Some(latest);
            if joint == top || follows_latest || is_below(self.parents, joint, top) {
                self.pose[joint] = by * self.pose[joint];
                latest = joint;
            }
        }
    }

    pub(crate) fn shift(&mut self, top: usize, offset: Vec3) {
        self.carry(top, Affine3A::from_translation(offset));
    }

    /// Turns a joint and all below it about that joint.
    pub(crate) fn turn(&mut self, top: usize, rotation: Quat) {
        self.turn_about(top, self.position(top), rotation);
    }

    pub(crate) fn turn_about(&mut self, top: usize, pivot: Vec3, rotation: Quat) {
        let (matrix3, pivot) = (Mat3A::from_quat(rotation.normalize()), Vec3A::from(pivot));
        self.carry(top, Affine3A { matrix3, translation: pivot - matrix3 * pivot });
    }
}
