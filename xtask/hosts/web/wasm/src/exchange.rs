//! The floats that a character shares with the page in each frame. `../src/exchange.ts` has the same layout.

use bytemuck::{Pod, Zeroable};
use furfiend_kit::ff_rig::Pose;
use furfiend_kit::glam::{Affine3A, Mat4, Quat, Vec3};

/// One under the body, and one for each of at most eight feet.
const MAX_RAYS: usize = 9;
const HEADER: usize = size_of::<Header>() / size_of::<f32>();
const NODE: usize = size_of::<Node>() / size_of::<f32>();

/// Vectors are in the world, unless they say otherwise.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    to_world: [f32; 16],
    pub(crate) look_at: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) facing: Vec3,
    pub(crate) wind: Vec3,
    /// How the character has moved itself, in its own space.
    pub(crate) shift: Vec3,
    pub(crate) turn: [f32; 4],
    /// The corners of a box around the fur, in the fur's space.
    pub(crate) bounds: [Vec3; 2],
    /// The texels and the strands of the table that was last written.
    pub(crate) table: [f32; 2],
    pub(crate) rays: [Ray; MAX_RAYS],
}

impl Header {
    pub(crate) fn place(&self) -> Affine3A {
        Affine3A::from_mat4(Mat4::from_cols_array(&self.to_world))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) length: f32,
    pub(crate) point: Vec3,
    /// Zero if it hit nothing.
    pub(crate) normal: Vec3,
}

/// A joint's local transform.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    translation: Vec3,
    rotation: [f32; 4],
    scale: Vec3,
}

pub(crate) fn read_pose(nodes: &[Node], pose: &mut Pose) {
    for (joint, node) in nodes.iter().enumerate() {
        pose.translations[joint] = node.translation;
        pose.rotations[joint] = Quat::from_array(node.rotation);
        pose.scales[joint] = node.scale;
    }
}

/// Writes what differs from `written`, which it brings up to date, and a bit for each such property to `changes`.
pub(crate) fn write_pose(pose: &Pose, written: &mut Pose, nodes: &mut [Node], changes: &mut [u32]) {
    fn note<T: Copy + PartialEq>(now: &[T], written: &mut [T], bit: u32, changes: &mut [u32]) {
        for ((&now, written), changes) in now.iter().zip(written).zip(changes) {
            *changes |= bit * u32::from(std::mem::replace(written, now) != now);
        }
    }
    changes.fill(0);
    note(&pose.translations, &mut written.translations, 1, changes);
    note(&pose.rotations, &mut written.rotations, 2, changes);
    note(&pose.scales, &mut written.scales, 4, changes);
    let joints = pose.translations.iter().zip(&pose.rotations).zip(&pose.scales);
    for (node, ((&translation, rotation), &scale)) in nodes.iter_mut().zip(joints) {
        *node = Node { translation, rotation: rotation.to_array(), scale };
    }
}

/// A header, the joints, the morph weights, and which of each joint's properties have changed.
pub(crate) struct Exchange {
    pub(crate) floats: Box<[f32]>,
    joints: usize,
}

impl Exchange {
    pub(crate) fn new(joints: usize, morphs: usize) -> Self {
        Self { floats: vec![0.0; HEADER + NODE * joints + morphs + joints].into(), joints }
    }

    pub(crate) fn parts(&mut self) -> (&mut Header, &mut [Node], &mut [f32], &mut [u32]) {
        let (header, rest) = self.floats.split_at_mut(HEADER);
        let (nodes, rest) = rest.split_at_mut(NODE * self.joints);
        let (weights, changes) = rest.split_at_mut(rest.len() - self.joints);
        (
            &mut bytemuck::cast_slice_mut(header)[0],
            bytemuck::cast_slice_mut(nodes),
            weights,
            bytemuck::cast_slice_mut(changes),
        )
    }
}
