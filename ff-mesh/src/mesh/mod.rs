//! The owning triangle mesh.

mod atlas;
mod normals;
mod order;
mod weld;

use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use crate::{Error, check};

/// Which way a triangle's corners run, seen from outside in a right-handed space.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub enum Winding {
    /// `(b − a) × (c − a)` points outward, as in glTF.
    #[default]
    CounterClockwise,
    /// `(b − a) × (c − a)` points inward, as it does once a mesh's coordinates are mirrored.
    Clockwise,
}

/// An indexed triangle mesh. Each attribute has one element per position, or is empty.
///
/// ```
/// # use ff_mesh::{glam::*, *};
/// let mesh = Mesh {
///     positions: vec![Vec3::ZERO, Vec3::Z, Vec3::X],
///     triangles: vec![[0, 1, 2]],
///     joints: vec![[0; 4]; 3],
///     weights: vec![[1.0, 0.0, 0.0, 0.0]; 3],
///     ..Mesh::default()
/// };
/// mesh.validate()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Where each vertex is, in the bind pose.
    pub positions: Vec<Vec3>,
    /// Unit outward normals.
    pub normals: Vec<Vec3>,
    /// Texture coordinates.
    pub uvs: Vec<Vec2>,
    /// Three vertex indices each.
    pub triangles: Vec<[u32; 3]>,
    /// The skin joints that move each vertex. A slot with no weight is ignored.
    pub joints: Vec<[u16; 4]>,
    /// How much each of those joints counts. Skinning divides them by their sum.
    pub weights: Vec<[f32; 4]>,
}

impl Mesh {
    /// Checks lengths, indices, weights and that every number is finite. Degenerate triangles pass.
    pub fn validate(&self) -> Result<(), Error> {
        let vertex_count = self.positions.len();
        check_vertex_count(vertex_count)?;
        check::optional("normals", self.normals.len(), vertex_count)?;
        check::optional("UVs", self.uvs.len(), vertex_count)?;
        check::optional("joints", self.joints.len(), vertex_count)?;
        check::length("weights", self.weights.len(), self.joints.len())?;
        check::vectors("position", self.positions.iter().copied())?;
        check::vectors("normal", self.normals.iter().copied())?;
        check::vectors("UV", self.uvs.iter().map(|uv| uv.extend(0.0)))?;
        check::weights(&self.weights)?;
        for (triangle, corners) in self.triangles.iter().enumerate() {
            let vertex = corners[0].max(corners[1]).max(corners[2]) as usize;
            if vertex >= vertex_count {
                return Err(Error::VertexOutOfRange { triangle, vertex, vertex_count });
            }
        }
        Ok(())
    }

    /// The lowest and highest corner of the box around the positions, if there are any.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let corners = self.positions.iter().map(|&position| (position, position));
        corners.reduce(|(low, high), (position, _)| (low.min(position), high.max(position)))
    }

    /// Adds another mesh's vertices and triangles after this one's. Joint indices stay as they are.
    ///
    /// If only one has UVs, the other's are zero. Both or neither must have normals, and weights.
    pub fn append(&mut self, other: &Self) -> Result<(), Error> {
        self.validate()?;
        other.validate()?;
        let (first, total) = (self.positions.len(), self.positions.len() + other.positions.len());
        check_vertex_count(total)?;
        if first > 0 && total > first {
            if self.normals.is_empty() != other.normals.is_empty() {
                return Err(Error::MissingAttribute { name: "normals" });
            }
            if self.weights.is_empty() != other.weights.is_empty() {
                return Err(Error::MissingAttribute { name: "skin weights" });
            }
        }
        if !(self.uvs.is_empty() && other.uvs.is_empty()) {
            self.uvs.resize(first, Vec2::ZERO);
            self.uvs.extend(&other.uvs);
            self.uvs.resize(total, Vec2::ZERO);
        }
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self.joints.extend(&other.joints);
        self.weights.extend(&other.weights);
        let shifted = |corners: &[u32; 3]| corners.map(|vertex| vertex + first as u32);
        self.triangles.extend(other.triangles.iter().map(shifted));
        Ok(())
    }

    /// The positions of a triangle's corners, which must exist.
    pub(crate) fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize])
    }
}

fn check_vertex_count(count: usize) -> Result<(), Error> {
    let limit = u32::MAX as usize;
    if count <= limit { Ok(()) } else { Err(Error::TooMany { name: "vertices", limit }) }
}
