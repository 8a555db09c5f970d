//! What the character does in one frame.

use glam::{Affine3A, Vec3};

use crate::setters::setters;

/// The character in one frame, in model space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FurInput<'a> {
    /// The skinned vertices, in the order that the groom was grown on.
    pub positions: &'a [Vec3],
    /// Their normals, pointing out of the body.
    pub normals: &'a [Vec3],
    /// What the fur collides with: two ends and a radius. Those that the groom was grown with come
    /// first, in the same order, and any others follow. Default: none.
    pub capsules: &'a [(Vec3, Vec3, f32)],
    /// The motion through the world in this step: this frame's model-to-world transform in last
    /// frame's model space, `previous.inverse() * current`. Default: none.
    pub motion: Affine3A,
}

impl<'a> FurInput<'a> {
    /// A body that has no capsules and stays where it is in the world.
    pub fn new(positions: &'a [Vec3], normals: &'a [Vec3]) -> Self {
        Self { positions, normals, capsules: &[], motion: Affine3A::IDENTITY }
    }

    setters! {
        with_capsules => capsules: &'a [(Vec3, Vec3, f32)],
        with_motion => motion: Affine3A,
    }
}
