//! Writes a model for other programs: its mesh and clips as glTF, its coats as Alembic curves, and
//! the baked forms that the crates use in place.

mod glb;
mod idle;
mod packed;
mod recorder;
mod surface;
mod unit;

use ff_rig::Clip;
use ff_strands::Groom;
use ff_strands::alembic::{AlembicSettings, Curves};

pub use idle::{additive_clips, idle_loop_clip};
pub use recorder::Recorder;
pub use unit::Unit;

use crate::error::{require, unsuitable};
use crate::{Coat, Model, Result};
use surface::Surface;

/// A model, with the UVs that its exported mesh and the roots of its exported fur share.
#[derive(Debug)]
pub struct Exporter<'a> {
    model: &'a Model,
    surface: Surface,
}

impl<'a> Exporter<'a> {
    /// Keeps the model's own UVs, for fur that goes with the file that the model came from. Parts
    /// with none are unwrapped.
    pub fn new(model: &'a Model) -> Result<Self> {
        Self::with_uvs(model, false)
    }

    /// Also unwraps every part that has no texture, for a model whose mesh is exported too.
    pub fn unwrapped(model: &'a Model) -> Result<Self> {
        Self::with_uvs(model, true)
    }

    fn with_uvs(model: &'a Model, unwraps_untextured: bool) -> Result<Self> {
        model.check_parts()?;
        Ok(Self { model, surface: Surface::new(model, unwraps_untextured)? })
    }

    /// The bytes of a `.glb` file with the skeleton, the mesh, its materials and these clips.
    ///
    /// # Errors
    ///
    /// If a clip moves a joint that the model lacks, or the file would pass 4 GiB.
    pub fn glb(&self, name: &str, clips: &[Clip]) -> Result<Vec<u8>> {
        for clip in clips {
            let fits = clip
                .tracks()
                .iter()
                .all(|it| it.view().joint() < self.model.skeleton.joint_count());
            require!(fits, "the clip {:?} moves a joint that the model lacks", clip.name());
        }
        let Model { skeleton, rest, skin, .. } = self.model;
        let rig = glb::Rig { skeleton, rest, joints: skin.pose_indices().into() };
        glb::encode(name, self.model, &rig, &self.surface.pieces, clips)
    }

    /// The bytes of an Alembic file with the coat of this index, which is its group's id too. It lies on
    /// the bind pose, to which engines attach a groom.
    ///
    /// # Errors
    ///
    /// If there is no such coat, or its name cannot be written.
    pub fn alembic(&self, coat: usize, unit: Unit) -> Result<Vec<u8>> {
        let (source, mesh) = (self.coat(coat)?, self.model.skin.mesh());
        let view = source.groom.view();
        let uv = |root| self.surface.uv_at(view.triangles(), root);
        let curves = Curves::at_rest(view, &mesh.positions, &mesh.normals, uv)?;
        let settings = AlembicSettings::default()
            .with_centimetres_per_unit(unit.centimetres())
            .with_group_id(coat as i32)
            .with_has_transform(true);
        Ok(curves.to_alembic(&source.name, &settings)?)
    }

    /// The coat of this index, with the bind pose for its rest positions, since those are the vertices
    /// that an engine has. Save its `as_bytes`.
    ///
    /// # Errors
    ///
    /// If there is no such coat.
    pub fn groom(&self, coat: usize) -> Result<Groom> {
        Ok(self.coat(coat)?.groom.with_rest_positions(&self.model.skin.mesh().positions)?)
    }

    fn coat(&self, coat: usize) -> Result<&Coat> {
        self.model.coats.get(coat).ok_or_else(|| unsuitable!("there is no coat {coat}"))
    }
}
