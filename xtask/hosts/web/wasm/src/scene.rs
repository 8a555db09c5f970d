//! A copy of an object's skeleton and meshes, as `../src/scene.ts` makes it.

use furfiend_kit::ff_mesh::{
    EngineMesh, EnginePrimitive, GltfAlpha, GltfImage, GltfWrap, MorphDelta,
};
use furfiend_kit::ff_rig::{Clip, Corrections, Pose};
use furfiend_kit::glam::{Affine3A, Mat4, Vec3};
use furfiend_kit::{ClipFile, Model};
use serde::Deserialize;

use crate::Result;
use crate::blobs::{Blob, Blobs};
use crate::exchange::{Node, read_pose};

#[derive(Deserialize)]
pub(crate) struct Scene {
    names: Vec<String>,
    parents: Vec<i16>,
    rest: Blob,
    morphs: Vec<(String, f32)>,
    primitives: Vec<Primitive>,
    /// Each one, unless it could not be read.
    images: Vec<Option<Pixels>>,
    rig: Corrections,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Primitive {
    name: String,
    material_name: String,
    positions: Blob,
    normals: Blob,
    uvs: Blob,
    colours: Blob,
    joints: Blob,
    weights: Blob,
    triangles: Blob,
    nodes: Vec<usize>,
    inverse_binds: Blob,
    /// For each vertex that a target moves: its index, and the changes of its position and normal.
    morphs: Vec<(usize, Blob)>,
    colour: [f32; 4],
    alpha_test: f32,
    transparent: bool,
    image: Option<usize>,
    nearest: bool,
    /// 0 repeats, 1 clamps and 2 mirrors.
    wrap: [u8; 2],
}

/// A width, a height, and four bytes for each pixel.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Pixels(u32, u32, Blob);

impl Pixels {
    pub(crate) fn read(self, blobs: &Blobs) -> Result<GltfImage> {
        Ok(GltfImage::from_pixels(self.0, self.1, blobs.array(self.2)?)?)
    }
}

impl Scene {
    pub(crate) fn model(&self, blobs: &Blobs) -> Result<Model> {
        let (rest, mesh) = (self.rest(blobs)?, self.mesh(blobs)?);
        Ok(Model::from_engine(&self.names, &self.parents, rest, mesh, &self.rig)?)
    }

    pub(crate) fn clip_file(&self, clips: Vec<Clip>, blobs: &Blobs) -> Result<ClipFile> {
        let (rest, mesh) = (self.rest(blobs)?, self.mesh(blobs)?);
        Ok(ClipFile::from_engine(&self.names, &self.parents, rest, mesh, clips, &self.rig)?)
    }

    fn rest(&self, blobs: &Blobs) -> Result<Pose> {
        let nodes: Vec<Node> = blobs.array(self.rest)?;
        let mut rest = Pose::identity(nodes.len());
        read_pose(&nodes, &mut rest);
        Ok(rest)
    }

    fn mesh(&self, blobs: &Blobs) -> Result<EngineMesh> {
        let (mut mesh, mut places) = (EngineMesh::default(), Vec::new());
        mesh.morphs.clone_from(&self.morphs);
        for &image in &self.images {
            places.push(image.map(|_| mesh.images.len()));
            mesh.images.extend(image.map(|image| image.read(blobs)).transpose()?);
        }
        for source in &self.primitives {
            let mut primitive = source.read(blobs)?;
            primitive.image = source.image.and_then(|image| *places.get(image)?);
            mesh.primitives.push(primitive);
        }
        Ok(mesh)
    }
}

impl Primitive {
    fn read(&self, blobs: &Blobs) -> Result<EnginePrimitive> {
        let mut primitive = EnginePrimitive::default();
        (primitive.name, primitive.material_name) = (self.name.clone(), self.material_name.clone());
        let mesh = &mut primitive.mesh;
        (mesh.positions, mesh.normals) = (blobs.array(self.positions)?, blobs.array(self.normals)?);
        (mesh.joints, mesh.weights) = (blobs.array(self.joints)?, blobs.array(self.weights)?);
        (mesh.uvs, mesh.triangles) = (blobs.array(self.uvs)?, blobs.array(self.triangles)?);
        primitive.colours = blobs.array(self.colours)?;
        primitive.nodes.clone_from(&self.nodes);
        primitive.inverse_binds =
            blobs.array::<Mat4>(self.inverse_binds)?.into_iter().map(Affine3A::from_mat4).collect();
        for &(morph, deltas) in &self.morphs {
            let delta = |it: &[f32; 7]| {
                MorphDelta::new(
                    it[0] as u32,
                    Vec3::from_slice(&it[1..]),
                    Vec3::from_slice(&it[4..]),
                )
            };
            primitive.morphs.push((morph, blobs.array(deltas)?.iter().map(delta).collect()));
        }
        primitive.base_colour = self.colour.into();
        primitive.alpha = match (self.alpha_test > 0.0, self.transparent) {
            (true, _) => GltfAlpha::Mask(self.alpha_test),
            (false, true) => GltfAlpha::Blend,
            (false, false) => GltfAlpha::Opaque,
        };
        primitive.sampler.nearest = self.nearest;
        primitive.sampler.wrap = self.wrap.map(|wrap| match wrap {
            0 => GltfWrap::Repeat,
            2 => GltfWrap::Mirror,
            _ => GltfWrap::Clamp,
        });
        Ok(primitive)
    }
}
