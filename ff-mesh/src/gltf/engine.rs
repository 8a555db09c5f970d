//! Joins the primitives that an engine has loaded, as the readers join a file's.

use alloc::{format, string::String, vec::Vec};

use glam::{Affine2, Affine3A, Vec3, Vec4};

use super::assemble::{Assembly, Piece};
use super::file::at_most;
use super::geometry::{Geometry, Target, Vertex};
use super::influences::{self, Influences};
use super::material::Material;
use super::{GltfAlpha, GltfError, GltfImage, GltfMesh, GltfSampler};
use crate::{Mesh, MorphDelta, check};

/// A character's meshes, as an engine has loaded them. Start from `Default`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EngineMesh {
    /// One for each mesh with one material.
    pub primitives: Vec<EnginePrimitive>,
    /// The base-colour textures.
    pub images: Vec<GltfImage>,
    /// Each morph target's name, and its weight at rest.
    pub morphs: Vec<(String, f32)>,
}

/// One mesh with one material, as an engine has loaded it. Start from `Default`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnginePrimitive {
    /// The name of its node, or else of its mesh.
    pub name: String,
    /// The name of its material.
    pub material_name: String,
    /// In its own bind space. Normals and UVs may be left out. With no joints and weights it is rigid, and
    /// follows the first of `nodes`.
    pub mesh: Mesh,
    /// Linear, with alpha: one for each vertex, or none.
    pub colours: Vec<Vec4>,
    /// For each joint that its vertices name, the index of that joint in the skeleton.
    pub nodes: Vec<usize>,
    /// For each of those, from the bind space to the joint's own.
    pub inverse_binds: Vec<Affine3A>,
    /// Its part in the morph targets: an index into [`EngineMesh::morphs`], and the changes.
    pub morphs: Vec<(usize, Vec<MorphDelta>)>,
    /// Linear, with alpha. Default: white.
    pub base_colour: Vec4,
    /// What its alpha does.
    pub alpha: GltfAlpha,
    /// An index into [`EngineMesh::images`].
    pub image: Option<usize>,
    /// How that image is read.
    pub sampler: GltfSampler,
}

impl Default for EnginePrimitive {
    fn default() -> Self {
        Self {
            name: String::new(),
            material_name: String::new(),
            mesh: Mesh::default(),
            colours: Vec::new(),
            nodes: Vec::new(),
            inverse_binds: Vec::new(),
            morphs: Vec::new(),
            base_colour: Vec4::ONE,
            alpha: GltfAlpha::Opaque,
            image: None,
            sampler: GltfSampler::default(),
        }
    }
}

impl EngineMesh {
    /// Welds and joins the primitives into what [`GltfMesh::open`] would give for their file, so that fur
    /// grows alike on both. `parents` and `locals` are the skeleton at rest, whose indices stand for nodes.
    ///
    /// # Errors
    ///
    /// If no primitive is skinned, or one is malformed. The error names it.
    pub fn assemble(self, parents: &[i16], locals: &[Affine3A]) -> Result<GltfMesh, GltfError> {
        let is_ordered = parents.iter().zip(0..).all(|(&parent, joint)| i32::from(parent) < joint);
        if !is_ordered || parents.len() != locals.len() {
            return Err(GltfError::invalid(
                "the skeleton",
                "it needs a transform for each joint, and parents first",
            ));
        }
        let mut skins: Vec<Vec<&EnginePrimitive>> = Vec::new();
        for primitive in &self.primitives {
            match skins.iter_mut().find(|skin| skin[0].has_skin_of(primitive)) {
                Some(skin) => skin.push(primitive),
                None => skins.push(alloc::vec![primitive]),
            }
        }
        skins.sort_by_key(|skin| skin[0].is_rigid());
        if skins.first().is_none_or(|skin| skin[0].is_rigid()) {
            return Err(GltfError::Unskinned);
        }
        let joints: usize = skins.iter().map(|skin| skin[0].nodes.len()).sum();
        at_most("skins", joints as u64, GltfMesh::MAX_JOINTS, "joints")?;

        let parents = Vec::from_iter(parents.iter().map(|&parent| usize::try_from(parent).ok()));
        let order = Vec::from_iter(0..parents.len());
        let mut assembly = Assembly::new(&order, &parents, locals, self.morphs.len());
        let mut warnings = Vec::new();
        for skin in skins {
            let mut pieces = Vec::new();
            for primitive in &skin {
                let place = format!("mesh {:?}", primitive.name);
                let warn = &mut |warning| warnings.push(format!("{place}: {warning}"));
                let piece = primitive
                    .check(&self, parents.len())
                    .and_then(|()| primitive.weld(&self, warn));
                let piece = piece.map_err(|error| error.within(&place))?;
                assembly.count(&piece.geometry)?;
                pieces.push(piece);
            }
            assembly.add(&skin[0].nodes, &skin[0].inverse_binds, &pieces);
        }
        assembly.images.decoded = self.images;
        assembly.finish(self.morphs.into_iter(), warnings)
    }
}

impl EnginePrimitive {
    fn is_rigid(&self) -> bool {
        self.mesh.joints.is_empty() && self.mesh.weights.is_empty()
    }

    fn has_skin_of(&self, other: &Self) -> bool {
        self.is_rigid() == other.is_rigid()
            && self.nodes == other.nodes
            && self.inverse_binds == other.inverse_binds
    }

    fn check(&self, whole: &EngineMesh, joint_count: usize) -> Result<(), GltfError> {
        let Mesh { positions, normals, uvs, triangles, joints, weights } = &self.mesh;
        let count = positions.len();
        let is_whole = |length: usize| length == 0 || length == count;
        let is_vertex = |&vertex: &u32| (vertex as usize) < count;
        let morph_fits = |(morph, deltas): &(usize, Vec<MorphDelta>)| {
            *morph < whole.morphs.len() && deltas.iter().all(|delta| is_vertex(&delta.vertex))
        };
        let lengths = [normals.len(), uvs.len(), joints.len(), self.colours.len()];
        let has_joints = !self.nodes.is_empty() && self.nodes.iter().all(|&it| it < joint_count);
        let faults = [
            (
                lengths.into_iter().all(is_whole) && joints.len() == weights.len(),
                "attributes",
                "they are not one for each vertex",
            ),
            (
                triangles.as_flattened().iter().all(is_vertex),
                "indices",
                "one is past the last vertex",
            ),
            (has_joints, "joints", "there are none, or one is not in the skeleton"),
            (
                self.inverse_binds.len() == self.nodes.len(),
                "inverse bind matrices",
                "they are not one for each joint",
            ),
            (
                self.inverse_binds.iter().all(check::is_sane_transform),
                "inverse bind matrices",
                "one is not finite, or is huge",
            ),
            (
                self.morphs.iter().all(morph_fits),
                "morph targets",
                "one is unknown, or moves a vertex past the last",
            ),
            (self.base_colour.is_finite(), "base colour", "it is not finite"),
            (
                self.image.is_none_or(|image| image < whole.images.len()),
                "image",
                "there is no such image",
            ),
        ];
        match faults.into_iter().find(|fault| !fault.0) {
            Some((_, place, problem)) => Err(GltfError::invalid(place, problem)),
            None => Ok(()),
        }
    }

    fn weld(
        &self,
        whole: &EngineMesh,
        warn: &mut impl FnMut(String),
    ) -> Result<Piece<'_>, GltfError> {
        let mesh = &self.mesh;
        let slots = |vertex: usize| {
            mesh.joints[vertex].map(u32::from).into_iter().zip(mesh.weights[vertex])
        };
        let influences = influences::reduce(mesh.joints.len(), slots, self.nodes.len(), warn)?;
        let vertex = |index: usize| {
            let colour = self.colours.get(index).copied().unwrap_or(Vec4::ONE);
            Vertex {
                position: mesh.positions[index],
                normal: mesh.normals.get(index).map_or(Vec3::ZERO, |it| it.normalize_or_zero()),
                uv: mesh.uvs.get(index).copied().unwrap_or_default(),
                colour: if self.alpha == GltfAlpha::Opaque { colour.with_w(1.0) } else { colour },
                influences: influences.get(index).copied().unwrap_or(Influences::only(0)),
                point: index,
            }
        };
        let target = |(morph, deltas): &(usize, Vec<MorphDelta>)| Target {
            morph: *morph,
            rest_weight: whole.morphs[*morph].1,
            deltas: deltas.clone(),
        };
        let targets = Vec::from_iter(self.morphs.iter().map(target));
        let material = Material {
            name: self.material_name.clone(),
            base_colour: self.base_colour.truncate().max(Vec3::ZERO),
            opacity: self.base_colour.w.clamp(0.0, 1.0),
            alpha: self.alpha,
            roughness: 1.0,
            double_sided: false,
            image: self.image.filter(|_| !mesh.uvs.is_empty()),
            sampler: self.sampler,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
        };
        let geometry = Geometry::weld(&mesh.triangles, mesh.positions.len(), vertex, &targets)?;
        Ok(Piece { name: &self.name, is_rigid: self.is_rigid(), material, geometry })
    }
}
