//! Reads skinned meshes, with their colours and textures, from glTF.

pub(crate) mod assemble;
mod binding;
mod decode;
#[cfg(feature = "draco")]
mod draco;
mod engine;
mod error;
pub(crate) mod file;
pub(crate) mod geometry;
pub(crate) mod influences;
pub(crate) mod material;
mod primitive;
mod read;
mod size;
mod texture;

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};
use core::ops::Range;
use std::io;
use std::path::Path;

use glam::{Affine3A, Vec2, Vec3, Vec4};

pub use engine::{EngineMesh, EnginePrimitive};
pub use error::GltfError;
pub use material::GltfAlpha;
pub use texture::{GltfImage, GltfSampler, GltfWrap};

use crate::{Mesh, Morphs, Skin};

/// The character in a `.glb`, `.gltf` or `.vrm` file as one mesh, in the file's own units and axes.
///
/// It holds every skinned mesh in the scene, and every rigid mesh that hangs from a joint.
///
/// ```no_run
/// use ff_mesh::{GltfMesh, SkinnedSurface};
///
/// # let (nodes, model_pose) = (vec![], vec![]);
/// let fox = GltfMesh::open("Fox.glb")?;
/// // `nodes[joint]` is the glTF node of each joint in your pose.
/// let skin = fox.skin(&nodes)?;
/// let mut surface = SkinnedSurface::new(&skin);
/// surface.update(&skin, &model_pose)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfMesh {
    /// The bind pose, placed in the file's scene space: welded, counter-clockwise, and with every
    /// attribute. Its UVs are those that each part's base-colour texture uses, and the file's own morph
    /// weights are applied.
    pub mesh: Mesh,
    /// Its morph targets. They are numbered node by node, as `ff-rig` numbers the same file's weights.
    pub morphs: Morphs,
    /// Per skin joint: from the space of `mesh` to the joint's own.
    pub inverse_binds: Vec<Affine3A>,
    /// Per skin joint: its index among the file's nodes.
    pub nodes: Vec<usize>,
    /// Per vertex, in linear RGB: its part's base colour times its own. A texture multiplies this.
    pub colours: Vec<Vec3>,
    /// Per vertex: its part's alpha times its own, or 1 in an opaque part. A texture multiplies this.
    pub alphas: Vec<f32>,
    /// The runs of triangles that share a material, in order.
    pub parts: Vec<GltfPart>,
    /// The images that the parts' textures use.
    pub images: Vec<GltfImage>,
    /// What was left out or made up, such as a missing image.
    pub warnings: Vec<String>,
}

/// One primitive of the file: a run of triangles with one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfPart {
    /// The name of its node, or else of its mesh, cut to 256 characters. It may be empty.
    pub name: String,
    /// The name of its material, likewise.
    pub material_name: String,
    /// Its vertices in the mesh.
    pub vertices: Range<usize>,
    /// Its triangles in the mesh.
    pub triangles: Range<usize>,
    /// The material's base colour, in linear RGB. [`GltfMesh::colours`] already includes it.
    pub base_colour: Vec3,
    /// Its base-colour texture, as an index into [`GltfMesh::images`].
    pub image: Option<usize>,
    /// How that image is read.
    pub sampler: GltfSampler,
    /// The material's roughness, from 0 to 1. Where a texture varies it, this is the most it can be.
    pub roughness: f32,
    /// Whether the backs of its triangles are drawn.
    pub double_sided: bool,
    /// What its alpha does.
    pub alpha: GltfAlpha,
    /// Whether it only hangs from one joint, as a prop does, and is not skinned.
    pub is_rigid: bool,
}

impl GltfMesh {
    /// The most bytes in a file, and in all the buffers and images that it names: 2 GiB.
    pub const MAX_BYTES: u64 = file::MAX_BYTES;
    /// The most values in its JSON: 2²⁴. An animation's channel takes about 25.
    pub const MAX_JSON_VALUES: usize = file::MAX_JSON_VALUES;
    /// The most nodes, joints or not: 2¹⁸.
    pub const MAX_NODES: usize = file::MAX_NODES;
    /// The most joints in all skins together.
    pub const MAX_JOINTS: usize = 65_535;
    /// The most primitives, counting each use of a mesh.
    pub const MAX_PARTS: usize = 1 << 16;
    /// The most vertices before welding, counting each use of a mesh.
    pub const MAX_VERTICES: usize = 1 << 24;
    /// The most triangles, counting each use of a mesh.
    pub const MAX_TRIANGLES: usize = 1 << 24;
    /// The most morph targets, counting each use of a mesh: 2¹⁶.
    pub const MAX_MORPHS: usize = file::MAX_MORPHS;
    /// The most changes to vertices, in all morph targets together: 2²⁵.
    pub const MAX_MORPH_DELTAS: usize = 1 << 25;
    /// The most pixels in all base-colour images together. Further images are left out.
    pub const MAX_PIXELS: usize = 1 << 27;

    /// Reads a file, and the buffers and images that it names in or below its own folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is malformed, unskinned or past a limit, or needs an unsupported
    /// extension. A fault in an image is only a warning.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, GltfError> {
        let path = path.as_ref();
        Self::from_bytes_with_loader(&file::read_file(path)?, file::load_within(path, None))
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
        let (path, folder) = (path.as_ref(), Some(folder.as_ref()));
        Self::from_bytes_with_loader(&file::read_file(path)?, file::load_within(path, folder))
    }

    /// Reads a file whose buffers and images are embedded.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if a buffer is in another file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, GltfError> {
        Self::from_bytes_with_loader(bytes, file::load_nothing)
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
        read::mesh(bytes, &load)
    }

    /// Binds the mesh to a skeleton, given the glTF node of each joint in its model pose.
    ///
    /// # Errors
    ///
    /// If the skeleton lacks a node that the mesh follows.
    pub fn skin(&self, pose_nodes: &[usize]) -> Result<Skin, GltfError> {
        let joints: BTreeMap<usize, usize> = pose_nodes.iter().copied().zip(0..).collect();
        let joint_of = |&node| joints.get(&node).copied().ok_or(GltfError::MissingNode { node });
        let pose_indices = self.nodes.iter().map(joint_of).collect::<Result<_, _>>()?;
        Skin::new(self.mesh.clone(), self.inverse_binds.clone(), pose_indices)
            .map_err(|error| GltfError::invalid("the mesh", error))
    }

    /// The surface's colour, in linear RGB and with its texture, at a point on a triangle: what fur
    /// rooted there should have. `barycentric` weighs the triangle's three corners.
    ///
    /// Returns `None` if there is no such triangle.
    pub fn colour_at(&self, triangle: usize, barycentric: Vec3) -> Option<Vec3> {
        Some(self.sample(triangle, barycentric)?.0.truncate())
    }

    /// Whether a point on a triangle is there to be seen, and not [cut out](GltfAlpha::cutoff). Fur
    /// should grow only where it is.
    pub fn is_visible_at(&self, triangle: usize, barycentric: Vec3) -> bool {
        let sample = self.sample(triangle, barycentric);
        sample.is_some_and(|(colour, part)| {
            part.alpha.cutoff().is_none_or(|cutoff| colour.w >= cutoff)
        })
    }

    fn sample(&self, triangle: usize, barycentric: Vec3) -> Option<(Vec4, &GltfPart)> {
        let (mut colour, mut uv) = (Vec4::ZERO, Vec2::ZERO);
        for (&vertex, share) in
            self.mesh.triangles.get(triangle)?.iter().zip(barycentric.to_array())
        {
            let alpha = self.alphas.get(vertex as usize).copied().unwrap_or(1.0);
            colour += self.colours.get(vertex as usize)?.extend(alpha) * share;
            uv += *self.mesh.uvs.get(vertex as usize)? * share;
        }
        let part =
            self.parts.get(self.parts.partition_point(|part| part.triangles.end <= triangle))?;
        let image = part.image.and_then(|image| self.images.get(image));
        Some((colour * image.map_or(Vec4::ONE, |image| image.sample_rgba(part.sampler, uv)), part))
    }
}
