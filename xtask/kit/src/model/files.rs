//! Makes a [`Model`] from a file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ff_mesh::{GltfImage, GltfMesh, GltfPart, Skin};
use ff_raster::Material;
use ff_rig::{Anatomy, Corrections, Evidence, GltfRig};

use super::{Model, Part, bind};
use crate::error::unsuitable;
use crate::{Result, input};

/// About what skinning, fitting capsules and growing fur take beyond the file's own mesh.
const BYTES_PER_VERTEX: usize = 400;

/// A kind of file that holds a skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.glb`, `.gltf` or `.vrm`.
    Gltf,
    /// Binary or ASCII. Reading it takes the `fbx` feature.
    Fbx,
    /// Motion capture, with no mesh.
    Bvh,
}

impl Format {
    /// Goes by how a file starts.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let text = input::decode(&bytes[..bytes.len().min(4096)]);
        let has_line =
            |start: &str| text.lines().any(|it| it.trim_start().to_uppercase().starts_with(start));
        if bytes.starts_with(b"glTF") || text.trim_start().starts_with('{') {
            Some(Self::Gltf)
        } else if ["KAYDARA FBX BINARY", "; FBX", "FBXHEADEREXTENSION:"].into_iter().any(has_line) {
            Some(Self::Fbx)
        } else {
            has_line("HIERARCHY").then_some(Self::Bvh)
        }
    }

    /// Goes by a file's content. If that says nothing, its ending picks the reader that can say why.
    pub fn of_file(path: &Path) -> Option<Self> {
        let mut start = Vec::new();
        // Reading the start of a pipe would use it up. The reader reports a file that cannot be read.
        if path.is_file() {
            File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).ok();
        }
        Self::of(&start).or(match path.extension()?.to_ascii_lowercase().to_str() {
            Some("glb" | "gltf" | "vrm") => Some(Self::Gltf),
            Some("fbx") => Some(Self::Fbx),
            Some("bvh") => Some(Self::Bvh),
            _ => None,
        })
    }
}

/// Reads the skeleton and the clips of a glTF, VRM or FBX file, which need have no mesh. The files that
/// it names may lie in or below its own folder, or the `wider` one.
///
/// # Errors
///
/// If a file cannot be read, or is malformed or past a limit.
pub fn read_rig(path: &Path, wider: Option<&Path>) -> Result<GltfRig> {
    Ok(match (Format::of_file(path), wider) {
        #[cfg(feature = "fbx")]
        (Some(Format::Fbx), _) => GltfRig::open_fbx(path)?,
        (_, Some(wider)) => GltfRig::open_within(path, wider)?,
        (_, None) => GltfRig::open(path)?,
    })
}

/// As [`read_rig`], for the file's skinned mesh.
///
/// # Errors
///
/// Also if it has none.
pub fn read_mesh(path: &Path, wider: Option<&Path>) -> Result<GltfMesh> {
    Ok(match (Format::of_file(path), wider) {
        (Some(Format::Bvh), _) => {
            return Err(unsuitable!("it is BVH, which has motion but no mesh"));
        }
        #[cfg(feature = "fbx")]
        (Some(Format::Fbx), _) => GltfMesh::open_fbx(path, wider)?,
        (_, Some(wider)) => GltfMesh::open_within(path, wider)?,
        (_, None) => GltfMesh::open(path)?,
    })
}

/// Gives the bytes of a file that another one names.
pub(crate) type Loader<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

pub(crate) fn rig_of(bytes: &[u8], load: Loader<'_>) -> Result<GltfRig> {
    Ok(match Format::of(bytes) {
        #[cfg(feature = "fbx")]
        Some(Format::Fbx) => GltfRig::from_fbx_bytes(bytes)?,
        _ => GltfRig::from_bytes_with_loader(bytes, load)?,
    })
}

pub(crate) fn mesh_of(bytes: &[u8], load: Loader<'_>) -> Result<GltfMesh> {
    Ok(match Format::of(bytes) {
        #[cfg(feature = "fbx")]
        Some(Format::Fbx) => GltfMesh::from_fbx_bytes_with_loader(bytes, load)?,
        _ => GltfMesh::from_bytes_with_loader(bytes, load)?,
    })
}

/// The anatomy of a file's own skeleton, in its own axes: by its mesh, or else by its clips. The
/// `corrections` win over a VRM's table, and that over what would be found.
///
/// # Errors
///
/// If the mesh is not the rig's, or a correction cannot be used.
pub fn find_anatomy(
    rig: &GltfRig,
    mesh: Option<&GltfMesh>,
    corrections: &Corrections,
) -> Result<Anatomy> {
    let skin = mesh.map(|mesh| mesh.skin(&rig.nodes)).transpose()?;
    anatomy_of(rig, mesh.zip(skin.as_ref()), corrections)
}

fn anatomy_of(
    rig: &GltfRig,
    mesh: Option<(&GltfMesh, &Skin)>,
    corrections: &Corrections,
) -> Result<Anatomy> {
    let find = |corrections: &Corrections| -> Result<Anatomy> {
        let Some((file, skin)) = mesh else {
            let evidence = Evidence::default().with_clips(&rig.clips).with_corrections(corrections);
            return Ok(Anatomy::find(&rig.skeleton, &evidence)?);
        };
        let node = |part: &GltfPart| {
            let [first, ..] = *file.mesh.joints.get(part.vertices.clone())?.first()?;
            skin.pose_indices().get(usize::from(first)).copied().filter(|_| part.is_rigid)
        };
        bind::anatomy(
            &rig.skeleton,
            skin,
            &Vec::from_iter(file.parts.iter().filter_map(node)),
            corrections,
        )
    };
    let table = rig.vrm.as_ref().map(|vrm| vrm.corrections(&rig.skeleton));
    find(&corrections.clone().or(table.unwrap_or_default()))
}

/// How a model's file is read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OpenSettings {
    /// A folder wider than the file's own, in which the files that it names may lie.
    pub assets: Option<PathBuf>,
    /// What you know of its anatomy, such as a [`RigFile`](crate::RigFile)'s.
    pub corrections: Corrections,
}

impl Model {
    /// Reads a skinned glTF, VRM or FBX file, and the files that it names in or below its folder.
    /// Look at [`warnings`](Self::warnings) afterwards.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is malformed or past a limit, or has no skinned mesh.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenSettings::default())
    }

    /// As [`open`](Self::open), with settings.
    pub fn open_with(path: impl AsRef<Path>, settings: &OpenSettings) -> Result<Self> {
        let (path, wider) = (path.as_ref(), settings.assets.as_deref());
        Self::from_gltf(read_mesh(path, wider)?, read_rig(path, wider)?, &settings.corrections)
    }

    /// As [`open`](Self::open), from the bytes of a file that embeds all its data.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reason = "the model was given as bytes; use `open` or `from_bytes_with_loader`";
        Self::from_bytes_with_loader(bytes, |_| {
            Err(io::Error::new(io::ErrorKind::NotFound, reason))
        })
    }

    /// As [`open`](Self::open), but asks `load` for each other file. The names are the model's own,
    /// so do not trust them as paths.
    pub fn from_bytes_with_loader(
        bytes: &[u8],
        load: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        Self::from_gltf(mesh_of(bytes, &load)?, rig_of(bytes, &load)?, &Corrections::default())
    }

    /// Joins what the two readers found in one file.
    pub fn from_gltf(mut file: GltfMesh, rig: GltfRig, corrections: &Corrections) -> Result<Self> {
        input::ensure_memory(file.mesh.positions.len() * BYTES_PER_VERTEX, "the mesh")?;
        let images: Vec<_> = file.images.drain(..).map(Arc::new).collect();
        let parts = file.parts.iter().map(|source| part(&file, source, &images));
        let parts = parts
            .collect::<Option<_>>()
            .ok_or_else(|| unsuitable!("a part lies outside the mesh"))?;
        let skin = file.skin(&rig.nodes)?;
        let anatomy = anatomy_of(&rig, Some((&file, &skin)), corrections)?;
        let mut model = Self::with_anatomy(rig.skeleton, skin, anatomy)?;
        let clips = rig.clips.into_iter().map(|clip| model.rig.clip(&clip.without_lead_in()));
        let clips = clips.collect::<Result<_, _>>()?;
        model.bind_face(bind::face(file.morphs.names(), rig.vrm.as_ref(), model.anatomy()))?;
        rig.vrm.iter().try_for_each(|vrm| model.use_vrm_springs(vrm))?;
        // Both readers meet the faults in the nodes.
        let (mut warnings, mut seen) =
            ([file.warnings, rig.warnings, model.warnings].concat(), HashSet::new());
        warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(Self { parts, clips, morphs: file.morphs, warnings, ..model })
    }
}

fn part(file: &GltfMesh, source: &GltfPart, images: &[Arc<GltfImage>]) -> Option<Part> {
    let own = |corners: &[u32; 3]| corners.map(|it| it.wrapping_sub(source.vertices.start as u32));
    // The renderer knows only a texture's alpha, so the vertices' own goes into the cutoff.
    let alpha = |vertex: &u32| file.alphas.get(*vertex as usize).copied().unwrap_or(1.0);
    let cutoff = source.alpha.cutoff();
    let shows = |corners: &&[u32; 3]| corners.iter().any(|it| alpha(it) >= cutoff.unwrap_or(0.0));
    let triangles = file.mesh.triangles.get(source.triangles.clone())?.iter().filter(shows);
    let most = triangles.clone().flatten().map(alpha).fold(f32::MIN_POSITIVE, f32::max);
    Some(Part {
        material_name: source.material_name.clone(),
        colours: file.colours.get(source.vertices.clone())?.to_vec(),
        image: source.image.and_then(|image| images.get(image)).cloned(),
        sampler: source.sampler,
        alpha_cutoff: cutoff.map(|cutoff| (cutoff / most).min(1.0)),
        is_rigid: source.is_rigid,
        material: Material::default().with_roughness(source.roughness),
        ..Part::new(&source.name, source.vertices.clone(), triangles.map(own).collect())
    })
}
