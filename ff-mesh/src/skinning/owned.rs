//! The skin asset and its output, with their own memory.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Deref;

use glam::{Affine3A, Vec3};

use super::table::Table;
use super::{MorphsView, SkinJob, SkinMatrix, SkinSource, SkinView, prepare_skinning};
use crate::{Error, Mesh};

/// A validated mesh bound to joints, shared by any number of characters.
///
/// ```
/// # use ff_mesh::{glam::*, *};
/// # fn example(mesh: Mesh, rest: &[Affine3A], inverse_binds: Vec<Affine3A>) -> Result<(), Error> {
/// // If the mesh was modelled in the skeleton's rest pose:
/// let skin = Skin::bind(mesh.clone(), rest)?;
///
/// // Or with your engine's own inverse bind matrices, and each one's place in your pose:
/// let skin = Skin::new(mesh, inverse_binds, vec![0, 3, 4])?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    mesh: Mesh,
    inverse_binds: Vec<Affine3A>,
    pose_indices: Vec<usize>,
    table: Vec<u32>,
}

impl Skin {
    /// Binds a mesh, given for each skin joint its inverse bind matrix and its index in the model
    /// pose. The mesh's `joints` are indices into those two lists.
    pub fn new(
        mesh: Mesh,
        inverse_binds: Vec<Affine3A>,
        pose_indices: Vec<usize>,
    ) -> Result<Self, Error> {
        mesh.validate()?;
        let mut skin = Self { mesh, inverse_binds, pose_indices, table: Vec::new() };
        let mut table = vec![0; skin.source().table_len()];
        SkinView::new(skin.source(), &mut table)?;
        skin.table = table;
        Ok(skin)
    }

    /// Binds a mesh that was built around `bind_pose`, and whose `joints` are indices into it.
    pub fn bind(mesh: Mesh, bind_pose: &[Affine3A]) -> Result<Self, Error> {
        let inverse_binds = bind_pose.iter().map(Affine3A::inverse).collect();
        Self::new(mesh, inverse_binds, (0..bind_pose.len()).collect())
    }

    /// Borrows the skin, with no further check.
    pub fn view(&self) -> SkinView<'_> {
        let table = Table::from_words(&self.table, self.mesh.positions.len());
        SkinView { source: self.source(), table }
    }

    /// The mesh, in the bind pose.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Per skin joint: from the mesh's space to the joint's own.
    pub fn inverse_binds(&self) -> &[Affine3A] {
        &self.inverse_binds
    }

    /// Per skin joint: its index in the model pose.
    pub fn pose_indices(&self) -> &[usize] {
        &self.pose_indices
    }

    fn source(&self) -> SkinSource<'_> {
        SkinSource {
            positions: &self.mesh.positions,
            normals: &self.mesh.normals,
            joints: &self.mesh.joints,
            weights: &self.mesh.weights,
            inverse_binds: &self.inverse_binds,
            pose_indices: &self.pose_indices,
        }
    }
}

impl<'a> From<&'a Skin> for SkinView<'a> {
    fn from(skin: &'a Skin) -> Self {
        skin.view()
    }
}

/// For a shared skin, such as an `Arc` of one.
impl<'a, P: Deref<Target = Skin>> From<&'a P> for SkinView<'a> {
    fn from(skin: &'a P) -> Self {
        skin.view()
    }
}

/// One character's skinned positions and normals, with the scratch that skinning needs.
///
/// ```
/// # use ff_mesh::{glam::*, *};
/// # fn example(skin: &Skin, model_pose: &[Affine3A]) -> Result<(), Error> {
/// let mut surface = SkinnedSurface::new(skin);
///
/// // Each frame:
/// surface.update(skin, model_pose)?;
/// let (positions, normals) = (surface.positions(), surface.normals());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct SkinnedSurface {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    scratch: Vec<SkinMatrix>,
    marks: Vec<u32>,
}

/// Scratch does not count.
impl PartialEq for SkinnedSurface {
    fn eq(&self, other: &Self) -> bool {
        self.positions == other.positions && self.normals == other.normals
    }
}

impl SkinnedSurface {
    /// Buffers of the right size for `skin`, holding its bind pose.
    pub fn new(skin: &Skin) -> Self {
        Self {
            positions: skin.mesh.positions.clone(),
            normals: skin.mesh.normals.clone(),
            scratch: vec![SkinMatrix::default(); skin.inverse_binds.len()],
            marks: vec![0; skin.mesh.positions.len().div_ceil(32)],
        }
    }

    /// Moves the surface to a model pose. It does not allocate.
    pub fn update(&mut self, skin: &Skin, pose: &[Affine3A]) -> Result<(), Error> {
        self.prepare(skin, pose).map(SkinJob::run)
    }

    /// As [`update`](Self::update), but gives the work as a job.
    pub fn prepare<'a>(
        &'a mut self,
        skin: &'a Skin,
        pose: &[Affine3A],
    ) -> Result<SkinJob<'a>, Error> {
        let Self { positions, normals, scratch, .. } = self;
        prepare_skinning(skin, pose, positions, normals, scratch)
    }

    /// Applies morph weights, one for each target. Call it after each update, whose pose it keeps.
    pub fn morph<'m>(
        &mut self,
        skin: &Skin,
        morphs: impl Into<MorphsView<'m>>,
        weights: &[f32],
    ) -> Result<(), Error> {
        let Self { positions, normals, scratch, marks } = self;
        super::morph(skin, morphs, weights, scratch, positions, normals, marks)
    }

    /// One per vertex, in model space.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// One unit normal per vertex, in model space; none if the mesh has none.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }
}
