//! The skin that a ragdoll is made for.

use glam::Vec3;

use super::super::alloc::{vec, vec::Vec};
use super::super::check;
use crate::Error;

/// A vertex is part of the shape of each body that has this share of it.
const OWNED: f32 = 0.35;

/// A skin in the skeleton's rest pose.
#[derive(Clone, Copy, Debug)]
pub struct RagdollSkin<'a> {
    pub(crate) positions: &'a [Vec3],
    pub(crate) triangles: &'a [[u32; 3]],
    joints: &'a [[u16; 4]],
    weights: &'a [[f32; 4]],
    pose_indices: &'a [usize],
}

impl<'a> RagdollSkin<'a> {
    /// Each vertex's `joints` index `pose_indices`, which index the skeleton. Several of those may be
    /// the same joint, as when meshes have a skin each.
    pub fn new(
        positions: &'a [Vec3],
        triangles: &'a [[u32; 3]],
        joints: &'a [[u16; 4]],
        weights: &'a [[f32; 4]],
        pose_indices: &'a [usize],
    ) -> Self {
        Self { positions, triangles, joints, weights, pose_indices }
    }

    pub(crate) fn check(&self, joint_count: usize) -> Result<(), Error> {
        check::length("joints", self.joints.len(), self.positions.len())?;
        check::length("weights", self.weights.len(), self.positions.len())?;
        self.positions.iter().try_for_each(|&point| check::vector("positions", point))?;
        let is_vertex = |&corner: &u32| (corner as usize) < self.positions.len();
        check::require(
            self.triangles.as_flattened().iter().all(is_vertex),
            "triangles",
            "of the positions",
        )?;
        let mut influences = self.joints.as_flattened().iter().zip(self.weights.as_flattened());
        let is_sound = |(&index, &weight): (&u16, &f32)| {
            let joint = self.pose_indices.get(usize::from(index));
            weight == 0.0 || (check::is_amount(weight) && joint.is_some_and(|&it| it < joint_count))
        };
        check::require(
            influences.all(is_sound),
            "influences",
            "weights from 0, on joints of the skeleton",
        )
    }

    /// A vertex's joints, each with its share.
    pub(crate) fn influences(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        let (joints, weights) = (self.joints[vertex], self.weights[vertex]);
        let used = joints.into_iter().zip(weights).filter(|it| it.1 > 0.0);
        used.map(move |(joint, weight)| {
            (self.pose_indices[usize::from(joint)], weight / weights.iter().sum::<f32>())
        })
    }

    /// The vertices of each of `count` groups of joints. `group_of` gives a joint's.
    pub(super) fn split(
        &self,
        count: usize,
        group_of: impl Fn(usize) -> Option<usize>,
    ) -> Vec<Vec<Vec3>> {
        let mut groups = vec![Vec::new(); count];
        for ((&position, joints), weights) in
            self.positions.iter().zip(self.joints).zip(self.weights)
        {
            let owners = [0, 1, 2, 3].map(|slot| {
                (weights[slot] > 0.0)
                    .then(|| group_of(self.pose_indices[usize::from(joints[slot])]))?
            });
            let shares: [f32; 4] = owners
                .map(|owner| (0..4).filter(|&it| owners[it] == owner).map(|it| weights[it]).sum());
            let enough =
                shares.into_iter().fold(0.0, f32::max).min(OWNED * weights.iter().sum::<f32>());
            for slot in
                (0..4).filter(|&it| shares[it] >= enough && !owners[..it].contains(&owners[it]))
            {
                owners[slot].into_iter().for_each(|group| groups[group].push(position));
            }
        }
        groups
    }
}
