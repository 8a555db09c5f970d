//! A skin as an anatomy and the solvers measure it.

use glam::Vec3;

use crate::array::FfInput;
use crate::convert::check_reserved;
use crate::status::Result;

/// A mesh, skinned to its skeleton's rest pose. For most models that is the mesh as it is stored.
#[repr(C)]
pub struct FfRestingSkin {
    /// An FfVec3 per vertex.
    pub positions: FfInput,
    /// Three vertex indices each.
    pub triangles: FfInput,
    /// Four indices into `pose_indices` per vertex, and their four weights.
    pub joints: FfInput,
    pub weights: FfInput,
    /// Each skin joint's index in the skeleton. If empty, they are in the same order.
    pub pose_indices: FfInput,
    pub reserved: [u32; 16],
}

pub(crate) struct RestingSkin {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) joints: Vec<[u16; 4]>,
    pub(crate) weights: Vec<[f32; 4]>,
    pub(crate) pose_indices: Vec<usize>,
}

impl FfRestingSkin {
    pub(crate) fn read(&self, joint_count: usize) -> Result<RestingSkin> {
        check_reserved("skin", &self.reserved)?;
        Ok(RestingSkin {
            positions: self.positions.to_vec("positions")?,
            triangles: self.triangles.to_vec("triangles")?,
            joints: self.joints.to_exact_vec("joints", self.positions.len())?,
            weights: self.weights.to_exact_vec("weights", self.positions.len())?,
            pose_indices: match self.pose_indices.len() {
                0 => (0..joint_count).collect(),
                _ => self.pose_indices.to_vec("pose_indices")?,
            },
        })
    }
}
