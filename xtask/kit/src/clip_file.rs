//! Clips from another file, and their way onto a model.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::time::Duration;

use ff_kinematics::IkPose;
use ff_mesh::{EngineMesh, GltfMesh};
use ff_rig::{
    Anatomy, Bvh, BvhSettings, Clip, Corrections, Evidence, GltfRig, Playback, Pose, Retarget,
    Skeleton, SolverRig, WeightTrack,
};
use glam::{Affine3A, Vec3};

use crate::error::require;
use crate::model::{engine_mesh, engine_rig, mesh_of, rig_of};
use crate::{Format, Model, Result, find_anatomy, read_mesh, read_rig};

/// The keys a second of a retargeted clip.
const KEY_RATE: f32 = 60.0;
/// Two rest poses are the same if no joint differs by this many radians, or this share of the body.
const SAME_REST: f32 = 0.004;

/// The skeleton and the clips of a BVH, glTF, VRM or FBX file, with its anatomy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipFile {
    /// What the clips move.
    pub rig: SolverRig,
    /// On that rig's [`skeleton`](SolverRig::skeleton).
    pub clips: Vec<Clip>,
    /// The morph targets that the clips' weight tracks are numbered like.
    pub morph_names: Vec<String>,
    /// What was left out or made up as it was read.
    pub warnings: Vec<String>,
}

/// What a reader found in a file.
struct Source {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    found: Option<Anatomy>,
    morph_names: Vec<String>,
    warnings: Vec<String>,
}

impl Source {
    fn of_bvh(Bvh { skeleton, clip, warnings, .. }: Bvh) -> Self {
        Self { skeleton, clips: vec![clip], found: None, morph_names: Vec::new(), warnings }
    }

    fn of_bvh_by(read: impl Fn(BvhSettings) -> Result<Bvh, ff_rig::BvhError>) -> Result<Self> {
        Ok(Self::of_bvh(uncollapsed(read(BvhSettings::default())?, BvhSettings::default(), read)?))
    }

    fn of_rig(rig: GltfRig, mesh: Option<GltfMesh>, corrections: &Corrections) -> Result<Self> {
        let found = Some(find_anatomy(&rig, mesh.as_ref(), corrections)?);
        let GltfRig { skeleton, clips, morph_names, warnings, .. } = rig;
        let clips = clips.into_iter().map(Clip::without_lead_in).collect();
        Ok(Self { skeleton, clips, found, morph_names, warnings })
    }
}

impl ClipFile {
    /// Reads a file, which need have no mesh. The first pose of a `reference` clip on the same joints is
    /// taken as the one that it stands in. With no reference, that is its rest pose, or is derived.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or has no clips.
    pub fn open(
        path: impl AsRef<Path>,
        corrections: &Corrections,
        reference: Option<&Self>,
    ) -> Result<Self> {
        let path = path.as_ref();
        let source = match Format::of_file(path) {
            None | Some(Format::Bvh) => Source::of_bvh(read_bvh(path, BvhSettings::default())?),
            _ => Source::of_rig(read_rig(path, None)?, read_mesh(path, None).ok(), corrections)?,
        };
        Self::new(
            source,
            path.file_stem().map(|it| it.to_string_lossy()).as_deref(),
            corrections,
            reference,
        )
    }

    /// As [`open`](Self::open), from the bytes of a file with this `name`. It asks `load` for each other
    /// file. Those names are the file's own, so do not trust them as paths.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn from_bytes_with_loader(
        name: &str,
        bytes: &[u8],
        corrections: &Corrections,
        load: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let source = match Format::of(bytes) {
            None | Some(Format::Bvh) => {
                Source::of_bvh_by(|settings| Bvh::from_bytes_with(bytes, &settings))?
            }
            _ => Source::of_rig(rig_of(bytes, &load)?, mesh_of(bytes, &load).ok(), corrections)?,
        };
        Self::new(source, Path::new(name).file_stem().and_then(|it| it.to_str()), corrections, None)
    }

    /// From the text of a BVH file, whose clip gets this `name`. It links no other reader into your program.
    ///
    /// # Errors
    ///
    /// If it is malformed.
    pub fn from_bvh(name: &str, text: &str, corrections: &Corrections) -> Result<Self> {
        Self::new(
            Source::of_bvh_by(|settings| Bvh::from_text(text, &settings))?,
            Some(name),
            corrections,
            None,
        )
    }

    /// From what your engine has loaded, as for [`Model::from_engine`], with clips on those nodes. The mesh
    /// only helps to find the anatomy and names the morph targets, and may have no primitives.
    ///
    /// # Errors
    ///
    /// If there are no clips, or something is malformed.
    pub fn from_engine(
        names: &[String],
        parents: &[i16],
        rest: Pose,
        mesh: EngineMesh,
        clips: Vec<Clip>,
        corrections: &Corrections,
    ) -> Result<Self> {
        let mut rig = engine_rig(names, parents, rest, &mesh)?;
        (rig.clips, rig.morph_names) = (clips, mesh.morphs.iter().map(|it| it.0.clone()).collect());
        let mesh = engine_mesh(&rig, mesh).ok();
        Self::new(Source::of_rig(rig, mesh, corrections)?, None, corrections, None)
    }

    fn new(
        Source { skeleton, mut clips, found, morph_names, warnings }: Source,
        stem: Option<&str>,
        corrections: &Corrections,
        reference: Option<&Self>,
    ) -> Result<Self> {
        require!(!clips.is_empty(), "it has no clips");
        // A file of one clip is named for it, while the clip has whatever name its exporter gives.
        if let ([clip], Some(stem)) = (&mut clips[..], stem) {
            *clip = Clip::new(stem, clip.tracks().to_vec())?
                .with_weight_tracks(clip.weight_tracks())?
                .with_duration(clip.duration());
        }
        let standing = reference.map(|file| file.first_pose(&skeleton)).transpose()?;
        let mut evidence = Evidence::default().with_clips(&clips).with_corrections(corrections);
        evidence.reference = standing.as_ref();
        let anatomy = found
            .filter(|_| standing.is_none())
            .map_or_else(|| Anatomy::find(&skeleton, &evidence), Ok)?;
        let rig = SolverRig::new(skeleton, anatomy)?;
        let clips = clips.iter().map(|clip| rig.clip(clip)).collect::<Result<_, _>>()?;
        Ok(Self { rig, clips, morph_names, warnings })
    }

    /// Its first pose, on its own skeleton, which must have the joints of `like`.
    fn first_pose(&self, like: &Skeleton) -> Result<Pose> {
        let (own, skeleton) = (self.rig.own_skeleton(), self.rig.skeleton());
        require!(
            own.names() == like.names() && !self.clips.is_empty(),
            "the reference has other joints"
        );
        let (mut pose, mut model) = (skeleton.rest().clone(), skeleton.model_rest()?);
        self.clips[0].sample(skeleton, Duration::ZERO, Playback::Clamp, &mut pose)?;
        skeleton.to_model(&pose, &mut model)?;
        model
            .iter_mut()
            .for_each(|joint| *joint = Affine3A::from_quat(self.rig.turn().conjugate()) * *joint);
        let mut pose = own.rest().clone();
        self.rig.own_pose(&mut model, &mut pose)?;
        Ok(pose)
    }

    /// Whether every joint of the model's skin is here by name, and rests in the same way.
    fn has_rest_of(&self, model: &Model) -> bool {
        let (own, other) = (self.rig.skeleton(), &model.skeleton);
        let (Ok(rest), size) = (own.model_rest(), model.anatomy().size) else { return false };
        let is_same = |joint: usize| {
            let Ok(namesake) = own.find(&other.names()[joint]) else { return None };
            let turn = own.rest().rotations[namesake].angle_between(other.rest().rotations[joint]);
            Some(
                turn < SAME_REST
                    && rest[namesake].translation.distance(model.rest[joint].translation)
                        < SAME_REST * size,
            )
        };
        let anatomy = model.anatomy();
        let mut limbs = anatomy.limbs().flat_map(|limb| limb.articulation()).chain([anatomy.hips]);
        limbs.all(|joint| is_same(joint).is_some())
            && model.skin.pose_indices().iter().all(|&it| is_same(it) != Some(false))
    }
}

/// Reads a BVH file. One whose bones collapse is read the other way, with a warning.
///
/// # Errors
///
/// If it cannot be read.
pub fn read_bvh(path: &Path, settings: BvhSettings) -> Result<Bvh, ff_rig::BvhError> {
    let read = |settings: BvhSettings| Bvh::open_with(path, &settings);
    // A pipe cannot be read twice.
    if path.is_file() { uncollapsed(read(settings)?, settings, read) } else { read(settings) }
}

fn uncollapsed(
    mut bvh: Bvh,
    settings: BvhSettings,
    read: impl Fn(BvhSettings) -> Result<Bvh, ff_rig::BvhError>,
) -> Result<Bvh, ff_rig::BvhError> {
    if bvh.looks_collapsed {
        bvh = read(settings.with_positions_add_to_offsets(true))?;
        let warning = "its position channels are added to its offsets, since its bones would otherwise \
                       have no length";
        bvh.warnings.push(warning.into());
    }
    Ok(bvh)
}

impl Model {
    /// A file's clips, on this model: bound by name if it is the same rig at rest, and otherwise
    /// retargeted, with the legs solved. Morph targets go by name. What is left out is named in the
    /// warnings.
    ///
    /// # Errors
    ///
    /// If the two stand on different numbers of legs.
    pub fn adopt(&mut self, file: &ClipFile) -> Result<Vec<Clip>> {
        let (clips, mut lost) = (self.adopt_joints(file)?, BTreeSet::new());
        let with_morphs = |(clip, source): (Clip, &Clip)| {
            let mut tracks = BTreeMap::new();
            for track in source.weight_tracks().iter().map(WeightTrack::view) {
                let name = file.morph_names.get(track.morph());
                let names = self.morphs.names().iter().enumerate();
                let namesakes =
                    Vec::from_iter(names.filter(|it| Some(it.1) == name).map(|it| it.0));
                lost.extend(name.filter(|_| namesakes.is_empty()));
                for morph in namesakes {
                    tracks.insert(
                        morph,
                        WeightTrack::new(
                            morph,
                            track.interpolation(),
                            track.times(),
                            track.weights(),
                        ),
                    );
                }
            }
            let duration = clip.duration();
            Ok(clip
                .with_weight_tracks(Vec::from_iter(tracks.into_values()))?
                .with_duration(duration))
        };
        let clips = clips.into_iter().zip(&file.clips).map(with_morphs).collect();
        self.warnings.extend((!lost.is_empty()).then(|| {
            format!("the model lacks the morph targets {lost:?}, whose motion is left out")
        }));
        clips
    }

    fn adopt_joints(&mut self, file: &ClipFile) -> Result<Vec<Clip>> {
        if file.has_rest_of(self) {
            let (own, mut clips, mut lost) = (file.rig.skeleton(), Vec::new(), BTreeSet::new());
            for clip in &file.clips {
                let (clip, missing) = clip.rebound(own, &self.skeleton)?;
                lost.extend(missing.into_iter().map(|joint| &own.names()[joint]));
                clips.push(clip);
            }
            self.warnings.extend(
                (!lost.is_empty())
                    .then(|| format!("the model lacks {lost:?}, whose motion is left out")),
            );
            return Ok(clips);
        }
        let (retarget, legs) = (Retarget::new(&file.rig, &self.rig)?, self.stepping_legs()?);
        let mut model_pose = self.rest.clone();
        let mut solve = |pose: &mut Pose, goals: &[Vec3]| {
            let Pose { translations, rotations, scales } = pose;
            let mut pose = IkPose::new(
                self.skeleton.parents(),
                translations,
                rotations,
                scales,
                &mut model_pose,
            )?;
            legs.iter().try_for_each(|legs| Ok(legs.reach(goals, &mut pose).map(drop)?))
        };
        file.clips.iter().map(|clip| retarget.clip(clip, KEY_RATE, &mut solve)).collect()
    }
}
