//! A model's skin, ready to grow fur.

use anyhow::Result;
use ff_mesh::SkinnedSurface;
use ff_strands::{GroomSkin, StrandRoot};
use glam::Vec3;

use super::Model;

/// A model's skin in the rest pose, which need not be the bind pose.
pub(super) struct Hide<'a> {
    pub(super) model: &'a Model,
    /// Those that can bear fur: all of the mesh's, or its first so many.
    pub(super) triangles: &'a [[u32; 3]],
    /// The skin's own colour, in linear RGB.
    pub(super) colour: &'a dyn Fn(StrandRoot) -> Vec3,
    pub(super) surface: SkinnedSurface,
    pub(super) capsules: Vec<(Vec3, Vec3, f32)>,
}

impl<'a> Hide<'a> {
    pub(super) fn new(
        model: &'a Model,
        triangles: &'a [[u32; 3]],
        colour: &'a dyn Fn(StrandRoot) -> Vec3,
    ) -> Result<Self> {
        let mut surface = SkinnedSurface::new(&model.skin);
        surface.update(&model.skin, &model.rest)?;
        Ok(Self { model, triangles, colour, surface, capsules: model.resting_capsules()? })
    }

    pub(super) fn skin(&self) -> GroomSkin<'_> {
        GroomSkin::new(self.surface.positions(), self.surface.normals(), self.triangles)
            .with_capsules(&self.capsules)
            .with_colour(self.colour)
    }
}
