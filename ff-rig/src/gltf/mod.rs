//! Reads a skeleton and its clips from glTF.

mod clips;
mod error;
pub(crate) mod file;
pub(crate) mod names;
mod skeleton;
#[cfg(feature = "vrm")]
mod vrm;
#[cfg(feature = "vrm")]
mod vrm_springs;

use alloc::{string::String, vec::Vec};
use std::io;
use std::path::Path;

pub use error::GltfError;
use file::{Document, Loader, MorphSlots, Reader};
#[cfg(feature = "vrm")]
pub use vrm::Vrm;
#[cfg(feature = "vrm")]
pub use vrm_springs::{VrmCollider, VrmSpring};

use crate::{Clip, Error, Skeleton, name};

/// The skeleton and clips of a `.glb`, `.gltf` or `.vrm` file, in the file's own units and axes.
///
/// ```no_run
/// use core::time::Duration;
/// use ff_rig::{GltfRig, Playback};
///
/// let rig = GltfRig::open("Fox.glb")?;
/// let mut pose = rig.skeleton.rest().clone();
/// rig.clip("Walk")?.sample(&rig.skeleton, Duration::from_secs(1), Playback::Loop, &mut pose)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfRig {
    /// The joints of every skin in the default scene, and every node above, between or below them, so that model space
    /// is the file's scene space. In a file with no skin, every node.
    ///
    /// Names are unique: an unnamed node is `node_7`, and a second `Bone` is `Bone_2`.
    pub skeleton: Skeleton,
    /// Each joint's index among the file's nodes. A skin refers to joints by these.
    pub nodes: Vec<usize>,
    /// The file's animations, in its order. An unnamed one is `clip_0`; a second `Run` is `Run_2`.
    pub clips: Vec<Clip>,
    /// The name of each morph weight that the clips can animate. They are numbered node by node, as
    /// `ff-mesh` numbers the same file's morph targets.
    pub morph_names: Vec<String>,
    /// Each of those weights, where no clip animates it.
    pub morph_weights: Vec<f32>,
    /// What the file says of itself, if it is a VRM avatar.
    #[cfg(feature = "vrm")]
    pub vrm: Option<Vrm>,
    /// What could not be read as the file meant it.
    pub warnings: Vec<String>,
}

impl GltfRig {
    /// The most bytes in a file, and in all the buffers and images that it names: 2 GiB.
    pub const MAX_BYTES: u64 = file::MAX_BYTES;
    /// The most values in its JSON: 2²⁴. An animation's channel takes about 25.
    pub const MAX_JSON_VALUES: usize = file::MAX_JSON_VALUES;
    /// The most nodes, joints or not: 2¹⁸.
    pub const MAX_NODES: usize = file::MAX_NODES;
    /// The most joints, nested to any depth.
    pub const MAX_JOINTS: usize = 32_767;
    /// The most keys in all clips together.
    pub const MAX_KEYS: usize = 100_000_000;
    /// The most morph targets, counting each use of a mesh: 2¹⁶.
    pub const MAX_MORPHS: usize = file::MAX_MORPHS;

    /// Reads a file, and the buffers that it names in or below its own folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is malformed or past a limit, has no nodes, or needs an
    /// unsupported extension.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, GltfError> {
        let path = path.as_ref();
        Self::read(&file::read_file(path)?, &file::load_within(path, None))
    }

    /// As [`open`](Self::open), but the files that it names may also lie anywhere in or below `folder`.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn open_within(
        path: impl AsRef<Path>,
        folder: impl AsRef<Path>,
    ) -> Result<Self, GltfError> {
        let path = path.as_ref();
        Self::read(&file::read_file(path)?, &file::load_within(path, Some(folder.as_ref())))
    }

    /// Reads a file whose buffers are embedded.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if it needs another file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, GltfError> {
        Self::read(bytes, &file::load_nothing)
    }

    /// Reads a file, and asks `load` for each other file that it needs. The names are
    /// percent-decoded but otherwise the file's own, so do not trust them as paths.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn from_bytes_with_loader(
        bytes: &[u8],
        load: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, GltfError> {
        Self::read(bytes, &load)
    }

    /// A rig with no clips, from the nodes that an engine has loaded, parents first. Names are made unique
    /// as a file's are, with the `skin_joints` choosing first.
    ///
    /// # Errors
    ///
    /// As for [`Skeleton::new`].
    pub fn from_nodes(
        names: &[String],
        parents: &[i16],
        rest: crate::Pose,
        skin_joints: impl IntoIterator<Item = usize>,
    ) -> Result<Self, Error> {
        let nodes = Vec::from_iter(0..names.len());
        let skin_joints = skin_joints.into_iter().filter(|&node| node < names.len());
        let names = names::of_nodes(&nodes, skin_joints, |node| Some(&names[node]));
        Ok(Self {
            nodes,
            skeleton: Skeleton::new(names, parents, rest)?,
            clips: Vec::new(),
            morph_names: Vec::new(),
            morph_weights: Vec::new(),
            #[cfg(feature = "vrm")]
            vrm: None,
            warnings: Vec::new(),
        })
    }

    /// The clip with exactly this name. [`find_clip`](crate::find_clip) is more forgiving.
    ///
    /// # Errors
    ///
    /// If there is none, with the nearest name as a suggestion.
    pub fn clip(&self, name: &str) -> Result<&Clip, Error> {
        self.clips.iter().find(|clip| clip.name() == name).ok_or_else(|| Error::UnknownClip {
            name: name.into(),
            nearest: name::nearest(name, self.clips.iter().map(Clip::name)),
        })
    }

    fn read(bytes: &[u8], load: Loader<'_>) -> Result<Self, GltfError> {
        let ignores = &["materials", "textures", "samplers", "images"];
        let document = Document::parse(bytes, load, &Reader { ignores, takes_draco: true })?;
        let mut warnings = document.warnings.clone();
        let (joints, morphs) =
            (skeleton::read(&document, &mut warnings)?, MorphSlots::new(&document)?);
        let targets = clips::Targets { joint_of_node: &joints.of_node, morphs: &morphs };
        Ok(Self {
            clips: clips::read(&document, &targets, &mut warnings)?,
            #[cfg(feature = "vrm")]
            vrm: Vrm::read(&document, &targets, &mut warnings),
            skeleton: joints.skeleton,
            nodes: joints.nodes,
            morph_names: morphs.names,
            morph_weights: morphs.weights,
            warnings,
        })
    }
}
