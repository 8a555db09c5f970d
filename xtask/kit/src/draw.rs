//! A character in the terms of `ff-raster`, or of a GPU.

use ff_mesh::GltfWrap;
use ff_raster::{MeshView, Strands, Texture, Wrap};
use ff_strands::FurInput;
use ff_strands::gpu::{self, Layout, Texel};

use crate::error::unsuitable;
use crate::{Character, Model, Result};

impl Character {
    /// Its skin as it is now, in model space: a mesh for each of the model's parts.
    ///
    /// # Errors
    ///
    /// If the character was made for another model.
    pub fn meshes<'a>(&'a self, model: &'a Model) -> Result<Vec<MeshView<'a>>> {
        self.check(model)?;
        model.check_parts()?;
        let meshes = model.parts.iter().map(|part| {
            let positions = &self.surface.positions()[part.vertices.clone()];
            let normals = &self.surface.normals()[part.vertices.clone()];
            let mesh = MeshView::new(positions, normals, &part.triangles)
                .with_colours(&part.colours)
                .with_material(part.material);
            let Some(image) = &part.image else { return Ok(mesh) };
            let texture =
                Texture::new(image.width(), image.height(), image.pixels().as_flattened())?
                    .with_wrap(part.sampler.wrap.map(wrap))
                    .with_nearest(part.sampler.nearest)
                    .with_alpha_cutoff(part.alpha_cutoff.unwrap_or(0.0));
            Ok(mesh.with_texture(texture, &model.skin.mesh().uvs[part.vertices.clone()]))
        });
        meshes.collect()
    }

    /// Its fur as it is now, in model space: a batch for each coat.
    pub fn strands<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = Strands<'a>> {
        self.furs.iter().zip(&model.coats).map(|(fur, coat)| {
            let groom = &coat.groom;
            Strands::new(
                fur.points(),
                fur.point_counts(groom),
                fur.widths(groom),
                fur.colours(groom),
            )
            .with_material(coat.material)
        })
    }

    /// Writes this frame's table of the coat with this index for the shaders of [`ff_strands::gpu`], and
    /// returns the texels to upload. It takes the place of `interpolate_fur`.
    ///
    /// # Errors
    ///
    /// If there is no such coat, or `table` is shorter than [`Layout::frame_len`].
    pub fn write_fur_table<'t>(
        &self,
        model: &Model,
        coat: usize,
        layout: Layout,
        table: &'t mut [Texel],
    ) -> Result<&'t [Texel]> {
        let pair = self.furs.get(coat).zip(model.coats.get(coat));
        let (fur, coat) = pair.ok_or_else(|| unsuitable!("there is no coat {coat}"))?;
        let body = FurInput::new(self.surface.positions(), self.surface.normals());
        Ok(fur.write_frame_table(&coat.groom, layout, &body, table)?)
    }
}

impl Model {
    /// Each coat's table of strands for the shaders of [`ff_strands::gpu`], which all its characters share.
    ///
    /// # Errors
    ///
    /// If a coat was not grown on its skin.
    pub fn strand_tables(&self, layout: Layout) -> Result<Vec<Vec<Texel>>> {
        let (surface, grooms) =
            (self.resting_surface()?, self.coats.iter().map(|coat| &coat.groom));
        Ok(gpu::strand_tables(
            grooms,
            layout,
            &FurInput::new(surface.positions(), surface.normals()),
        )?)
    }
}

fn wrap(wrap: GltfWrap) -> Wrap {
    match wrap {
        GltfWrap::Repeat => Wrap::Repeat,
        GltfWrap::Mirror => Wrap::Mirror,
        GltfWrap::Clamp => Wrap::Clamp,
    }
}
