//! Copies a character's meshes, materials and textures, and makes a model of them on another thread.

use std::ops::Range;
use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler};
use bevy::math::{Affine2, Affine3A};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{
    MeshAccessError, MeshVertexAttribute, PrimitiveTopology, UvChannel, VertexAttributeValues,
};
use bevy::prelude::*;
use furfiend_kit::Model;
use furfiend_kit::ff_mesh::{
    EngineMesh, EnginePrimitive, GltfAlpha, GltfImage, GltfSampler, GltfWrap, MorphDelta,
};
use furfiend_kit::ff_rig::Corrections;

use super::binding::{Attachment, Primitive};
use super::{Binding, Shape};
use crate::assets::failure;

/// The assets that a scene draws with.
#[derive(SystemParam)]
pub(crate) struct MeshAssets<'w> {
    pub(crate) server: Res<'w, AssetServer>,
    meshes: Res<'w, Assets<Mesh>>,
    binds: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
    materials: Option<Res<'w, Assets<StandardMaterial>>>,
    images: Option<Res<'w, Assets<Image>>>,
}

impl MeshAssets<'_> {
    /// Whether a mesh has all that it is going to have. It can do without a texture that fails to load.
    pub(super) fn has(
        &self,
        mesh: &Mesh3d,
        skin: Option<&SkinnedMesh>,
        material: Option<&MeshMaterial3d<StandardMaterial>>,
    ) -> Result<bool, String> {
        failure(&mesh.0, &self.server).map_or(Ok(()), Err)?;
        let texture =
            self.material(material.map(|it| it.id())).and_then(|it| it.base_color_texture.as_ref());
        let is_coming = |id: bevy::asset::UntypedAssetId| self.server.load_state(id).is_loading();
        Ok(self.meshes.contains(mesh)
            && skin.is_none_or(|skin| self.binds.contains(&skin.inverse_bindposes))
            && material.is_none_or(|it| !is_coming(it.id().into()))
            && texture.is_none_or(|it| !is_coming(it.id().into())))
    }

    fn material(&self, id: Option<AssetId<StandardMaterial>>) -> Option<&StandardMaterial> {
        self.materials.as_ref()?.get(id?)
    }

    /// Only fur needs the textures, which take the longest to copy.
    pub(crate) fn snapshot(&self, binding: &Binding, with_textures: bool) -> Snapshot {
        let mut images: Vec<(AssetId<Image>, Image)> = Vec::new();
        let mut copy = |primitive: &Primitive| {
            let material = self.material(primitive.material).cloned().unwrap_or_default();
            let texture = material.base_color_texture.as_ref().filter(|_| with_textures);
            let image = texture.and_then(|texture| {
                images.iter().position(|it| it.0 == texture.id()).or_else(|| {
                    images.push((texture.id(), self.images.as_ref()?.get(texture)?.clone()));
                    Some(images.len() - 1)
                })
            });
            let inverse_binds = match primitive.attachment {
                Attachment::Rigid(offset) => vec![offset.compute_affine()],
                Attachment::Skinned(binds) => {
                    let matrices = self.binds.get(binds).into_iter().flat_map(|it| it.iter());
                    matrices
                        .take(primitive.nodes.len())
                        .map(|&it| Affine3A::from_mat4(it))
                        .collect()
                }
            };
            PrimitiveCopy {
                mesh: self.meshes.get(primitive.mesh).cloned(),
                material,
                image,
                inverse_binds,
            }
        };
        let copies = binding.shape.primitives.iter().map(&mut copy).collect();
        let images = images.into_iter().map(|it| it.1).collect();
        Snapshot {
            shape: binding.shape.clone(),
            copies,
            images,
            morph_weights: binding.morph_weights.clone(),
        }
    }
}

/// All that it takes to make a model, away from the world.
pub(crate) struct Snapshot {
    pub(crate) shape: Arc<Shape>,
    /// One for each of the shape's primitives.
    copies: Vec<PrimitiveCopy>,
    images: Vec<Image>,
    morph_weights: Vec<f32>,
}

struct PrimitiveCopy {
    mesh: Option<Mesh>,
    material: StandardMaterial,
    /// An index into the snapshot's.
    image: Option<usize>,
    inverse_binds: Vec<Affine3A>,
}

impl Snapshot {
    pub(crate) fn into_model(self, corrections: &Corrections) -> Result<Model, String> {
        let (mut whole, mut warnings) = (EngineMesh::default(), Vec::new());
        whole.morphs = self.morph_weights.iter().map(|&weight| (String::new(), weight)).collect();
        let mut textures = Vec::new();
        for image in self.images {
            let (sampler, image) = (sampler(&image), pixels(image));
            textures.push(image.is_some().then_some((whole.images.len(), sampler)));
            warnings.extend(image.is_none().then(|| {
                "a texture is compressed, or kept only on the GPU, so the fur cannot take its colours".into()
            }));
            whole.images.extend(image);
        }
        for (source, copy) in self.shape.primitives.iter().zip(self.copies) {
            let mut primitive = EnginePrimitive::default();
            (primitive.name, primitive.material_name) =
                (source.name.clone(), source.material_name.clone());
            (primitive.nodes, primitive.inverse_binds) = (source.nodes.clone(), copy.inverse_binds);
            if let Some((image, sampler)) = copy.image.and_then(|image| textures[image]) {
                (primitive.image, primitive.sampler) = (Some(image), sampler);
            }
            primitive.base_colour = copy.material.base_color.to_linear().to_vec4();
            primitive.alpha = match copy.material.alpha_mode {
                AlphaMode::Opaque => GltfAlpha::Opaque,
                AlphaMode::Mask(cutoff) => GltfAlpha::Mask(cutoff),
                _ => GltfAlpha::Blend,
            };
            let is_skinned = matches!(source.attachment, Attachment::Skinned(_));
            let read = copy.mesh.ok_or(Unreadable::Gone).and_then(|mesh| {
                read_vertices(&mesh, &copy.material, is_skinned, &mut primitive)?;
                read_morphs(&mesh, source.morphs.clone(), &mut primitive, &mut whole.morphs);
                Ok(())
            });
            match read.map_err(|reason| (format!("mesh {:?} {reason}", source.name), reason)) {
                Ok(()) => whole.primitives.push(primitive),
                Err((message, reason)) if !is_skinned || reason == Unreadable::NoTriangles => {
                    warnings.push(format!("{message}: left out"));
                }
                Err((message, _)) => return Err(message),
            }
        }
        let Shape { names, parents, rest, .. } = &*self.shape;
        let mut model = Model::from_engine(names, parents, rest.clone(), whole, corrections)
            .map_err(|error| error.to_string())?;
        model.warnings.append(&mut warnings);
        Ok(model)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unreadable {
    Gone,
    NoTriangles,
    Compressed(&'static str),
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Gone => f.write_str(
                "is kept only on the GPU; load it with `RenderAssetUsages::MAIN_WORLD` too",
            ),
            Self::NoTriangles => f.write_str("has no triangles"),
            Self::Compressed(name) => {
                write!(f, "has its {name} compressed; load it with no mesh compression")
            }
        }
    }
}

impl From<MeshAccessError> for Unreadable {
    fn from(_: MeshAccessError) -> Self {
        Self::Gone
    }
}

fn read_vertices(
    mesh: &Mesh,
    material: &StandardMaterial,
    is_skinned: bool,
    primitive: &mut EnginePrimitive,
) -> Result<(), Unreadable> {
    let own = &mut primitive.mesh;
    own.positions = attribute(mesh, Mesh::ATTRIBUTE_POSITION)?;
    let indices = mesh.try_indices_option()?;
    let corners: Vec<u32> = match indices {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..own.positions.len() as u32).collect(),
    };
    own.triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let triangle = |(at, it): (usize, &[u32])| [it[at % 2], it[1 - at % 2], it[2]];
            corners.windows(3).enumerate().map(triangle).collect()
        }
        _ => return Err(Unreadable::NoTriangles),
    };
    // Where a file has no normals, Bevy drops the indices and makes flat ones. Fur needs them smooth.
    if indices.is_some() {
        own.normals = attribute(mesh, Mesh::ATTRIBUTE_NORMAL)?;
    }
    let channel = match material.base_color_channel {
        UvChannel::Uv0 => Mesh::ATTRIBUTE_UV_0,
        UvChannel::Uv1 => Mesh::ATTRIBUTE_UV_1,
    };
    own.uvs = attribute(mesh, channel)?;
    if material.uv_transform != Affine2::IDENTITY {
        own.uvs.iter_mut().for_each(|uv| *uv = material.uv_transform.transform_point2(*uv));
    }
    if is_skinned {
        own.joints = attribute(mesh, Mesh::ATTRIBUTE_JOINT_INDEX)?;
        own.weights = attribute(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)?;
    }
    primitive.colours = attribute(mesh, Mesh::ATTRIBUTE_COLOR)?;
    Ok(())
}

/// An attribute in its usual format, or nothing if the mesh lacks it.
fn attribute<T: bytemuck::Pod>(
    mesh: &Mesh,
    attribute: MeshVertexAttribute,
) -> Result<Vec<T>, Unreadable> {
    let values: Option<&VertexAttributeValues> = mesh.try_attribute_option(attribute)?;
    match values {
        None => Ok(Vec::new()),
        Some(values) if attribute.format == values.into() => {
            Ok(bytemuck::pod_collect_to_vec(values.get_bytes()))
        }
        Some(_) => Err(Unreadable::Compressed(attribute.name)),
    }
}

fn read_morphs(
    mesh: &Mesh,
    morphs: Range<usize>,
    primitive: &mut EnginePrimitive,
    all: &mut [(String, f32)],
) {
    let names = mesh.try_morph_target_names().ok().flatten().unwrap_or_default();
    all[morphs.clone()].iter_mut().zip(names).for_each(|(morph, name)| morph.0.clone_from(name));
    let targets =
        mesh.get_morph_targets().unwrap_or_default().chunks(primitive.mesh.positions.len().max(1));
    for (morph, target) in morphs.zip(targets) {
        let moved = (0..)
            .zip(target)
            .filter(|(_, it)| it.position != Vec3::ZERO || it.normal != Vec3::ZERO);
        let deltas = moved.map(|(vertex, it)| MorphDelta::new(vertex, it.position, it.normal));
        primitive.morphs.push((morph, deltas.collect()));
    }
}

fn pixels(image: Image) -> Option<GltfImage> {
    let pixels = image.try_into_dynamic().ok()?.into_rgba8();
    let (width, height) = pixels.dimensions();
    // Any mip levels follow the first.
    let mut bytes = pixels.into_raw();
    bytes.truncate(4 * width as usize * height as usize);
    GltfImage::from_pixels(width, height, bytes).ok()
}

fn sampler(image: &Image) -> GltfSampler {
    let mut sampler = GltfSampler::default();
    if let ImageSampler::Descriptor(descriptor) = &image.sampler {
        sampler.nearest = descriptor.mag_filter == ImageFilterMode::Nearest;
        sampler.wrap =
            [descriptor.address_mode_u, descriptor.address_mode_v].map(|mode| match mode {
                ImageAddressMode::Repeat => GltfWrap::Repeat,
                ImageAddressMode::MirrorRepeat => GltfWrap::Mirror,
                _ => GltfWrap::Clamp,
            });
    }
    sampler
}
