//! Gathers what one frame shows, in the renderer's terms.

use anyhow::Result;
use ff_raster::{Line, MeshView, RenderJob, Renderer, Scene, Strands, Texture};

use super::Stage;
use crate::character::{Character, run_jobs};
use crate::model::Model;

/// Tiles differ widely in cost, so a frame is cut into many more jobs than there are threads.
const JOBS: usize = 64;

/// Everything in one frame, borrowed from whatever made it.
#[derive(Debug)]
pub struct Picture<'a> {
    /// The camera, the lights and the floor.
    pub stage: Stage,
    /// Surfaces.
    pub meshes: Vec<MeshView<'a>>,
    /// Fur.
    pub strands: Vec<Strands<'a>>,
    /// Debug lines.
    pub lines: Vec<Line>,
}

impl<'a> Picture<'a> {
    /// An empty stage.
    pub fn new(stage: Stage) -> Self {
        Self { stage, meshes: Vec::new(), strands: Vec::new(), lines: Vec::new() }
    }

    /// Adds a character's skin and fur, in its model space.
    pub fn with_character(mut self, model: &'a Model, character: &'a Character) -> Result<Self> {
        for part in &model.parts {
            let positions = &character.surface.positions()[part.vertices.clone()];
            let normals = &character.surface.normals()[part.vertices.clone()];
            let mut mesh = MeshView::new(positions, normals, &part.triangles)
                .with_colours(&part.colours)
                .with_material(part.material);
            if let Some(image) = &part.image {
                let texture = Texture::new(image.size[0], image.size[1], &image.rgba)?;
                mesh = mesh.with_texture(texture, &model.skin.mesh().uvs[part.vertices.clone()]);
            }
            self.meshes.push(mesh);
        }
        for (fur, coat) in character.furs.iter().zip(&model.coats) {
            let groom = &coat.groom;
            let strands = Strands::new(
                fur.points(),
                fur.point_counts(groom),
                fur.widths(groom),
                fur.colours(groom),
            );
            self.strands.push(strands.with_material(coat.material));
        }
        Ok(self)
    }

    /// Draws it on the current rayon pool, and returns sRGB RGBA8 pixels.
    pub fn draw<'r>(&self, renderer: &'r mut Renderer) -> Result<&'r [u8]> {
        let mut scene = Scene::new(self.stage.camera)
            .with_lighting(self.stage.lighting)
            .with_meshes(&self.meshes)
            .with_strands(&self.strands)
            .with_lines(&self.lines);
        scene.ground = self.stage.ground;
        scene.shadow_bounds = self.stage.shadow_bounds;
        Ok(renderer.render_with(&scene, |job| run_jobs(job.split(JOBS), RenderJob::run))?)
    }
}
