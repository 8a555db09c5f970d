//! Skinning, morph targets, and the capsules that ride on a skin.

use std::ffi::c_char;
use std::mem::{MaybeUninit, swap};
use std::sync::Arc;

use ff_mesh::{
    CapsuleSettings, JointCapsule, Mesh, MorphDelta, Morphs, Skin, SkinJob, SkinnedSurface,
    fit_capsules, pose_capsules,
};
use glam::{Affine3A, Vec3};

use crate::array::{FfInput, FfOutput};
use crate::convert::{Mirror, check_finite, check_reserved, mirror};
use crate::jobs::{FfScheduler, Threads};
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, Result, guard, require};
use crate::text;

/// A mesh in its bind pose, and its joints.
#[repr(C)]
pub struct FfSkinMesh {
    /// An FfVec3 per vertex.
    pub positions: FfInput,
    /// An FfVec3 per vertex, or empty.
    pub normals: FfInput,
    /// Four indices into `inverse_binds` per vertex. A slot with no weight is ignored.
    pub joints: FfInput,
    /// Four numbers per vertex. They are divided by their sum, so bytes will do.
    pub weights: FfInput,
    /// Three vertex indices each, of either winding. Only ff_skin_fit_capsules needs them.
    pub triangles: FfInput,
    /// An FfMatrix per skin joint, from the mesh's space to the joint's.
    pub inverse_binds: FfInput,
    /// Each skin joint's index in the model pose. If empty, they are in the same order.
    pub pose_indices: FfInput,
    pub reserved: [u32; 32],
}

/// How one morph target, at a weight of 1, changes a mesh in its bind pose.
#[repr(C)]
pub struct FfMorph {
    /// It may be null. A model blinks and looks by the targets whose names say so.
    pub name: *const c_char,
    /// The indices of the vertices that it moves, or empty for all of them.
    pub vertices: FfInput,
    /// An FfVec3 to add to each of those.
    pub positions: FfInput,
    /// The same for their normals, or empty.
    pub normals: FfInput,
    /// How much of it the mesh already shows. Usually 0.
    pub rest_weight: f32,
    pub reserved: [u32; 7],
}

/// How capsules are fitted to a skin.
#[repr(C)]
pub struct FfCapsuleSettings {
    /// The joints that own most of the surface get them.
    pub max_capsules: u32,
    /// A joint that owns less than this share of the area gets none.
    pub min_share: f32,
    /// The share of its skin that a capsule may swallow: 0.05 suits fur, and 0.5 a ragdoll.
    pub coverage: f32,
    pub reserved: [u32; 8],
}

mirror!(FfCapsuleSettings, CapsuleSettings: max_capsules, min_share, coverage);

/// A mesh bound to joints, with room to skin it. Clone it for each thread or character.
#[derive(Clone)]
pub struct FfSkin {
    pub(crate) skin: Arc<Skin>,
    pub(crate) morphs: Arc<Morphs>,
    morph_weights: Vec<f32>,
    next_weights: Vec<f32>,
    surface: SkinnedSurface,
    capsules: Vec<JointCapsule>,
    model: Vec<Affine3A>,
    posed: Vec<(Vec3, Vec3, f32)>,
}

impl Object for FfSkin {}

impl FfSkin {
    fn read_model(&mut self, model: &FfInput) -> Result {
        let needed = self.skin.pose_indices().iter().max().map_or(0, |last| last + 1);
        if model.len() < needed {
            let message = format!("`model` has {} elements, but needs {needed}", model.len());
            return Err(Failure::new(FF_ERROR_LENGTH, message));
        }
        model.read("model", &mut self.model)
    }
}

/// Checks and copies a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skin_create(
    mesh: Option<&FfSkinMesh>,
    result: Option<&mut MaybeUninit<*mut FfSkin>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(mesh);
            check_reserved("mesh", &mesh.reserved)?;
            let (vertex_count, joint_count) = (mesh.positions.len(), mesh.inverse_binds.len());
            let copy = Mesh {
                positions: mesh.positions.to_vec("positions")?,
                normals: mesh.normals.to_optional_vec("normals", vertex_count)?,
                joints: mesh.joints.to_exact_vec("joints", vertex_count)?,
                weights: mesh.weights.to_exact_vec("weights", vertex_count)?,
                triangles: mesh.triangles.to_vec("triangles")?,
                ..Mesh::default()
            };
            let inverse_binds = mesh.inverse_binds.to_vec("inverse_binds")?;
            let pose_indices = match mesh.pose_indices.len() {
                0 => (0..joint_count).collect(),
                _ => mesh.pose_indices.to_exact_vec("pose_indices", joint_count)?,
            };
            let skin = Arc::new(Skin::new(copy, inverse_binds, pose_indices)?);
            let surface = SkinnedSurface::new(&skin);
            Ok(FfSkin {
                skin,
                morphs: Arc::default(),
                morph_weights: vec![],
                next_weights: vec![],
                surface,
                capsules: vec![],
                model: vec![],
                posed: vec![],
            })
        })
    })
}

/// Adds a morph target, at its rest weight. They are numbered in the order that they are added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_skin_add_morph(
    skin: Option<&mut FfSkin>,
    morph: Option<&FfMorph>,
) -> FfStatus {
    guard(|| {
        require!(skin, morph);
        check_reserved("morph", &morph.reserved)?;
        let count = skin.skin.mesh().positions.len() as u32;
        let vertices: Vec<u32> = match morph.vertices.len() {
            0 => (0..count).collect(),
            _ => morph.vertices.to_vec("vertices")?,
        };
        if let Some(vertex) = vertices.iter().find(|&&vertex| vertex >= count) {
            return Err(Failure::invalid(format!(
                "there is no vertex {vertex}: there are {count}"
            )));
        }
        let positions = morph.positions.to_exact_vec("positions", vertices.len())?;
        let mut normals = morph.normals.to_optional_vec("normals", vertices.len())?;
        normals.resize(vertices.len(), Vec3::ZERO);
        let deltas =
            (0..vertices.len()).map(|at| MorphDelta::new(vertices[at], positions[at], normals[at]));
        let deltas =
            Vec::from_iter(deltas.filter(|it| [it.position, it.normal] != [Vec3::ZERO; 2]));
        // SAFETY: C promises a string or null.
        let name = unsafe { text::optional(morph.name) }.unwrap_or_default();
        Arc::make_mut(&mut skin.morphs).push(name, morph.rest_weight, &deltas)?;
        skin.morph_weights.push(morph.rest_weight);
        Ok(())
    })
}

/// Sets a number per morph target, for ff_skin_apply from now on.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skin_set_morph_weights(
    skin: Option<&mut FfSkin>,
    weights: FfInput,
) -> FfStatus {
    guard(|| {
        require!(skin);
        weights.read_exactly("weights", skin.morph_weights.len(), &mut skin.next_weights)?;
        check_finite("weights", &skin.next_weights)?;
        swap(&mut skin.morph_weights, &mut skin.next_weights);
        Ok(())
    })
}

/// Skins the mesh to `model`, an FfMatrix per joint, and writes an FfVec3 per vertex to `positions`
/// and to `normals`, which may be empty. With a null `scheduler` this thread does the work.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skin_apply(
    skin: Option<&mut FfSkin>,
    model: FfInput,
    scheduler: Option<&FfScheduler>,
    positions: FfOutput,
    normals: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(skin);
        let (threads, mesh) = (Threads::new(scheduler)?, skin.skin.mesh());
        if normals.len() > 0 && mesh.normals.is_empty() {
            return Err(Failure::invalid("`normals` are asked for, but the mesh has none"));
        }
        let positions = positions.writer("positions", mesh.positions.len())?;
        let normals = normals.optional("normals", mesh.normals.len())?;
        skin.read_model(&model)?;
        let job = skin.surface.prepare(&skin.skin, &skin.model)?;
        threads.run(job.split(threads.job_count()), SkinJob::run)?;
        skin.surface.morph(&skin.skin, &*skin.morphs, &skin.morph_weights)?;
        positions.copy(skin.surface.positions());
        normals.copy(skin.surface.normals());
        Ok(())
    })
}

/// Up to 64 capsules, just inside the skin.
#[unsafe(no_mangle)]
pub extern "C" fn ff_capsule_settings_default() -> FfCapsuleSettings {
    Mirror::from_rust(CapsuleSettings::default())
}

/// Fits at most one capsule to each joint, for fur or a ragdoll, in place of any earlier ones.
/// Writes their `count`, and each one's index in the model pose to `joints`, which may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skin_fit_capsules(
    skin: Option<&mut FfSkin>,
    settings: Option<&FfCapsuleSettings>,
    joints: FfOutput,
    count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(skin, settings, count);
        if skin.skin.mesh().triangles.is_empty() {
            return Err(Failure::invalid("the mesh was given no `triangles`"));
        }
        let capsules = fit_capsules(&skin.skin, &settings.to_rust("settings")?)?;
        joints.optional("joints", capsules.len())?.write(capsules.iter().map(|each| each.joint));
        count.write(capsules.len());
        skin.posed = vec![Default::default(); capsules.len()];
        skin.capsules = capsules;
        Ok(())
    })
}

/// Writes each fitted FfCapsule as it lies in `model`, an FfMatrix per joint.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skin_pose_capsules(
    skin: Option<&mut FfSkin>,
    model: FfInput,
    capsules: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(skin);
        let capsules = capsules.writer("capsules", skin.capsules.len())?;
        skin.read_model(&model)?;
        pose_capsules(&skin.capsules, &skin.model, &mut skin.posed)?;
        capsules.copy(&skin.posed);
        Ok(())
    })
}
