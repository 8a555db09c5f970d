//! Makes a [`Model`] from a glTF file.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use ff_mesh::{GltfMesh, GltfPart};
use ff_raster::Material;
use ff_rig::{Clip, GltfRig};

use super::hide::Hide;
use super::{Coat, Growth, Image, Model, Part, coat};
use crate::{input, output};

const MAX_CAPSULES: usize = 64;
/// About what skinning, fitting capsules and growing fur take beyond the file's own mesh.
const BYTES_PER_VERTEX: usize = 400;

/// Reads a skinned `.glb` or `.gltf` file, prints its warnings, and grows fur on it if asked.
pub fn open(path: &Path, fur: Option<Growth>) -> Result<Model> {
    open_with(path, |hide| {
        let coats = fur.map(|growth| coat::grow(hide, growth)).into_iter().collect::<Result<_>>();
        coats.with_context(|| format!("cannot grow fur on {}", path.display()))
    })
}

pub(super) fn open_with(
    path: &Path,
    grow: impl FnOnce(&Hide<'_>) -> Result<Vec<Coat>>,
) -> Result<Model> {
    let context = || format!("cannot use {}", path.display());
    let (file, model) = read(path).with_context(context)?;
    let colour = |root: ff_strands::StrandRoot| {
        file.colour_at(root.triangle as usize, root.weights().into()).unwrap_or_default()
    };
    let coats = grow(&Hide::new(&model, &file.mesh.triangles, &colour).with_context(context)?)?;
    Ok(Model { coats, ..model })
}

fn read(path: &Path) -> Result<(GltfMesh, Model)> {
    let file = GltfMesh::open(path)?;
    let rig = GltfRig::open(path)?;
    output::warn(path, &file.warnings);
    output::warn(path, &rig.warnings);

    let images = file.images.iter().map(|image| Image::copy_of(image).map(Arc::new));
    let images = images.collect::<Result<Vec<_>>>()?;
    input::ensure_memory(file.mesh.positions.len() * BYTES_PER_VERTEX, "the mesh")?;
    let parts = file.parts.iter().map(|source| part(&file, source, &images)).collect();
    let mut model = Model::new(rig.skeleton, file.skin(&rig.nodes)?, parts, MAX_CAPSULES)?;
    model.clips = rig.clips.into_iter().map(Clip::without_lead_in).collect();
    Ok((file, model))
}

fn part(file: &GltfMesh, source: &GltfPart, images: &[Arc<Image>]) -> Part {
    let first = source.vertices.start as u32;
    let triangles = &file.mesh.triangles[source.triangles.clone()];
    Part {
        name: source.name.clone(),
        material_name: source.material_name.clone(),
        vertices: source.vertices.clone(),
        triangles: triangles.iter().map(|corners| corners.map(|corner| corner - first)).collect(),
        colours: file.colours[source.vertices.clone()].to_vec(),
        image: source.image.map(|image| Arc::clone(&images[image])),
        material: Material::default().with_roughness(source.roughness),
    }
}
