//! Making a model, from a file or from the host's arrays.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ff_mesh::GltfMesh;
use ff_rig::{Clip, Corrections, GltfRig};
use ff_strands::SimulationSettings;
use furfiend_kit::{
    ClipFile, Coat, Format, GroomFile, Growth, Model, OwnClip, RigFile, read_mesh, read_rig,
};

use crate::array::{FfInput, list, objects};
use crate::convert::check_reserved;
use crate::mesh::FfSkin;
use crate::object::{Object, create};
use crate::rig::animation::{FfAnimation, plain_clips};
use crate::rig::corrections::{FfCorrections, corrections_from};
use crate::rig::skeleton::FfSkeleton;
use crate::status::{Failure, FfStatus, Result, guard, require};
use crate::strands::groom::FfGroom;
use crate::text;

/// What a model is given beyond its own file. Every pointer may be null, and paths are UTF-8.
#[repr(C)]
pub struct FfModelSettings<'a> {
    /// Picks the fur's roots and variation.
    pub seed: u64,
    /// The share of the usual number of strands to grow, from 0 for no fur. Fewer are wider.
    pub fur: f32,
    /// The path of a groom file, whose coats grow in place of the usual one.
    pub groom_file: *const c_char,
    /// Grooms that were baked for this surface, to wear in place of the usual coat.
    pub grooms: *const Option<&'a FfGroom>,
    pub groom_count: usize,
    /// The paths of BVH, glTF, VRM or FBX files of any rig with as many legs. Their clips are
    /// retargeted, to play, to be steered by and to get up by.
    pub clip_files: *const *const c_char,
    pub clip_file_count: usize,
    /// What you know of its anatomy. A `space` also sets the scale of its gravity and wind.
    pub corrections: Option<&'a FfCorrections<'a>>,
    /// The path of a rig file, for whatever `corrections` leaves out.
    pub rig_file: *const c_char,
    /// A folder wider than the model's own, in which the files that it names may lie.
    pub assets: *const c_char,
    pub reserved: [u32; 32],
}

/// A character as your engine has loaded it.
#[repr(C)]
pub struct FfModelSource<'a> {
    pub skeleton: Option<&'a FfSkeleton>,
    /// All its meshes as one, with their normals, triangles and morph targets.
    pub skin: Option<&'a FfSkin>,
    /// Empty, or an FfVec3 of linear RGB per vertex, which the usual coat takes.
    pub colours: FfInput,
    /// Plain animations, to play, to be steered by and to get up by.
    pub animations: *const Option<&'a FfAnimation>,
    pub animation_count: usize,
    pub reserved: [u32; 32],
}

pub(super) struct Assets {
    pub(super) model: Model,
    pub(super) skeleton: FfSkeleton,
    pub(super) clips: Vec<OwnClip>,
    /// Why it cannot be steered, and why it cannot balance, where that is so.
    pub(super) steering: std::result::Result<(), String>,
    pub(super) balance: std::result::Result<(), String>,
    pub(super) texts: Texts,
}

/// What C is given pointers to.
pub(super) struct Texts {
    pub(super) anatomy: CString,
    pub(super) warnings: CString,
    pub(super) clips: Vec<CString>,
    pub(super) parts: Vec<CString>,
    pub(super) coats: Vec<CString>,
    pub(super) morphs: Vec<CString>,
}

impl Texts {
    fn new(model: &Model) -> Self {
        Self {
            anatomy: text::for_c(&model.anatomy().describe(&model.skeleton)),
            warnings: text::for_c(&String::from_iter(
                model.warnings.iter().map(|it| format!("{it}\n")),
            )),
            clips: model.clips.iter().map(|clip| text::for_c(clip.name())).collect(),
            parts: model.parts.iter().map(|part| text::for_c(&part.name)).collect(),
            coats: model.coats.iter().map(|coat| text::for_c(&coat.name)).collect(),
            morphs: model.morphs.names().iter().map(|name| text::for_c(name)).collect(),
        }
    }
}

/// Everything about a kind of character that never changes: its skeleton, skin, clips and fur, and the
/// solvers that were fitted to them. Characters can share one.
#[derive(Clone)]
pub struct FfModel {
    pub(super) assets: Arc<Assets>,
}

impl Object for FfModel {}

/// An `FfModelSettings` that has been checked, with its small files read.
struct Recipe<'a> {
    growth: Growth,
    groom_file: Option<(String, GroomFile)>,
    grooms: Vec<&'a FfGroom>,
    clip_files: Vec<String>,
    corrections: Corrections,
    metre: Option<f32>,
    assets: Option<PathBuf>,
}

/// Names the file in a failure.
fn reading<T>(path: &str, read: impl FnOnce(&Path) -> furfiend_kit::Result<T>) -> Result<T> {
    read(Path::new(path)).map_err(|error| Failure::from(error).within(format!("cannot use {path}")))
}

impl<'a> Recipe<'a> {
    fn new(settings: Option<&FfModelSettings<'a>>) -> Result<Self> {
        let usual = ff_model_settings_default();
        let given = settings.unwrap_or(&usual);
        check_reserved("settings", &given.reserved)?;
        if !(given.fur >= 0.0 && given.fur.is_finite()) {
            return Err(Failure::invalid(format!("`fur` is {}, and must be 0 or more", given.fur)));
        }
        // SAFETY: only C makes settings that point anywhere, and it promises these strings and lists.
        let ([groom_file, rig_file, assets], grooms, clip_files) = unsafe {
            (
                [given.groom_file, given.rig_file, given.assets].map(|path| text::optional(path)),
                objects("grooms", given.grooms, given.groom_count)?,
                text::several("clip_files", given.clip_files, given.clip_file_count)?,
            )
        };
        let mut corrections = corrections_from(given.corrections)?;
        if let Some(path) = rig_file {
            corrections = corrections.or(reading(&path, |path| RigFile::open(path))?.corrections);
        }
        let read_groom =
            |path: String| reading(&path, |path| GroomFile::open(path)).map(|file| (path, file));
        Ok(Self {
            growth: Growth::new(given.fur, given.seed),
            groom_file: groom_file.map(read_groom).transpose()?,
            grooms,
            clip_files,
            corrections,
            metre: given.corrections.and_then(|it| it.space).map(|space| space.units_per_metre),
            assets: assets.map(PathBuf::from),
        })
    }

    fn join(&self, mesh: GltfMesh, rig: GltfRig) -> Result<FfModel> {
        let clips = rig.clips.iter().map(|clip| clip.clone().without_lead_in()).collect();
        self.finish(Model::from_gltf(mesh, rig, &self.corrections)?, clips)
    }

    /// `clips` are the model's, on the skeleton that it was made from.
    fn finish(&self, mut model: Model, mut clips: Vec<Clip>) -> Result<FfModel> {
        model.metre = self.metre.unwrap_or(model.metre);
        for path in &self.clip_files {
            reading(path, |path| {
                let file = ClipFile::open(path, &Corrections::default(), None)?;
                for clip in model.adopt(&file)? {
                    clips.push(model.own_clip(&clip)?);
                    model.clips.push(clip);
                }
                model.warnings.extend(file.warnings);
                Ok(())
            })?;
        }
        self.grow(&mut model)?;
        if let Err(error) = model.fit_footing() {
            model
                .warnings
                .push(format!("its legs cannot be set up, so it is set down whole: {error}"));
        }
        let steering = model.pick_loops().map_err(|error| format!("it cannot be steered: {error}"));
        let balance = model.fit_balance().map_err(|error| format!("it cannot balance: {error}"));
        let clips = clips.into_iter().map(|clip| OwnClip::new(&model, clip));
        let clips = clips.collect::<furfiend_kit::Result<_>>()?;
        let skeleton = FfSkeleton::new(
            model.rig.own_skeleton().clone(),
            model.morphs.rest_weights().to_vec(),
        )?;
        let texts = Texts::new(&model);
        Ok(FfModel {
            assets: Arc::new(Assets { model, skeleton, clips, steering, balance, texts }),
        })
    }

    fn grow(&self, model: &mut Model) -> Result {
        // Each coat goes before those that the model has.
        for (at, baked) in self.grooms.iter().enumerate().rev() {
            let simulation = SimulationSettings::default().scaled(model.metre);
            let worn =
                model.wear(Coat::new(format!("baked {at}"), (*baked.groom).clone(), simulation));
            worn.map_err(|error| Failure::from(error).within(format!("`grooms[{at}]`")))?;
        }
        match &self.groom_file {
            _ if self.growth.strands == 0.0 => Ok(()),
            Some((path, file)) => reading(path, |_| model.grow_groom_file(file, self.growth)),
            None if self.grooms.is_empty() => Ok(model.grow_fur(self.growth)?),
            None => Ok(()),
        }
    }
}

/// The usual coat, which fits any animal and takes the colours of its skin.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_settings_default() -> FfModelSettings<'static> {
    let (Growth { strands: fur, seed, .. }, none) = (Growth::FULL, std::ptr::null());
    FfModelSettings {
        seed,
        fur,
        groom_file: none,
        grooms: none.cast(),
        groom_count: 0,
        clip_files: none.cast(),
        clip_file_count: 0,
        corrections: None,
        rig_file: none,
        assets: none,
        reserved: [0; 32],
    }
}

/// Reads a skinned glTF, VRM or FBX file, finds its anatomy, grows its fur, and fits every solver. That
/// can take a second or two. `settings` may be null. Show the `warnings` of its info to your user.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_model_open(
    path: *const c_char,
    settings: Option<&FfModelSettings<'_>>,
    result: Option<&mut MaybeUninit<*mut FfModel>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises a string.
            let (path, recipe) = (unsafe { text::required("path", path) }?, Recipe::new(settings)?);
            let wider = recipe.assets.as_deref();
            let (mesh, rig) =
                reading(&path, |path| Ok((read_mesh(path, wider)?, read_rig(path, wider)?)))?;
            recipe.join(mesh, rig)
        })
    })
}

/// As ff_model_open, from the bytes of a file that holds all its own data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_model_load(
    bytes: *const c_void,
    byte_count: usize,
    settings: Option<&FfModelSettings<'_>>,
    result: Option<&mut MaybeUninit<*mut FfModel>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many bytes.
            let (bytes, recipe) =
                (unsafe { list("bytes", bytes.cast(), byte_count) }?, Recipe::new(settings)?);
            match Format::of(bytes) {
                Some(Format::Fbx) => {
                    recipe.join(GltfMesh::from_fbx_bytes(bytes)?, GltfRig::from_fbx_bytes(bytes)?)
                }
                _ => recipe.join(GltfMesh::from_bytes(bytes)?, GltfRig::from_bytes(bytes)?),
            }
        })
    })
}

/// As ff_model_open, from what your engine has loaded. Its joints and vertices keep their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_model_create(
    source: Option<&FfModelSource<'_>>,
    settings: Option<&FfModelSettings<'_>>,
    result: Option<&mut MaybeUninit<*mut FfModel>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(source);
            check_reserved("source", &source.reserved)?;
            let (FfModelSource { skeleton, skin, .. }, recipe) = (source, Recipe::new(settings)?);
            require!(skeleton, skin);
            let mesh = skin.skin.mesh();
            if mesh.normals.is_empty() || mesh.triangles.is_empty() {
                return Err(Failure::invalid("the skin's mesh needs `normals` and `triangles`"));
            }
            let (skeleton, surface) = (skeleton.rig.skeleton.clone(), (*skin.skin).clone());
            let mut model = Model::with_corrections(skeleton, surface, &recipe.corrections)?;
            model.parts[0].colours =
                source.colours.to_optional_vec("colours", mesh.positions.len())?;
            model.use_morphs((*skin.morphs).clone())?;
            // SAFETY: C promises this many pointers, each null or valid.
            let clips = unsafe { plain_clips(source.animations, source.animation_count) }?;
            for clip in &clips {
                model.clips.push(model.rig.clip(clip)?);
            }
            recipe.finish(model, clips)
        })
    })
}
