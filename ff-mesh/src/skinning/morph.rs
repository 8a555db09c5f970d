//! Morph targets, which cost only the vertices that the active ones move.

#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};

use glam::{Mat3, Vec3};

use super::{SkinMatrix, SkinView};
use crate::{Error, check};

/// A weight that is nearer than this to its value at rest moves nothing that could be seen.
const ACTIVE: f32 = 1e-5;
const MAX_WEIGHT: f32 = 1e6;

/// How one morph target, at a weight of 1, changes one vertex in the bind pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MorphDelta {
    /// The vertex's index.
    pub vertex: u32,
    /// What is added to its position.
    pub position: Vec3,
    /// What is added to its unit normal.
    pub normal: Vec3,
}

impl MorphDelta {
    /// A change to a vertex's position and its normal.
    pub const fn new(vertex: u32, position: Vec3, normal: Vec3) -> Self {
        Self { vertex, position, normal }
    }
}

/// A mesh's morph targets on borrowed memory, checked once.
#[derive(Clone, Copy, Debug, Default)]
pub struct MorphsView<'a> {
    deltas: &'a [MorphDelta],
    ends: &'a [u32],
    rest_weights: &'a [f32],
    /// One more than the highest vertex that is moved.
    vertices_needed: usize,
}

impl<'a> MorphsView<'a> {
    /// `deltas` lists one target after another, and `ends` says where each stops. `rest_weights` are
    /// those that the mesh's own vertices already show, usually zeros.
    ///
    /// # Errors
    ///
    /// If the ends are out of order or not one for each weight, or a number is not finite.
    pub fn new(
        deltas: &'a [MorphDelta],
        ends: &'a [u32],
        rest_weights: &'a [f32],
    ) -> Result<Self, Error> {
        check::length("rest weights", rest_weights.len(), ends.len())?;
        check_weights(rest_weights)?;
        if !ends.is_sorted() {
            return Err(Error::InvalidInput { name: "ends", expected: "in order" });
        }
        check::length("morph deltas", deltas.len(), ends.last().map_or(0, |&end| end as usize))?;
        Ok(Self { deltas, ends, rest_weights, vertices_needed: check_deltas(deltas)? })
    }

    /// Each target's weight in the mesh as it is. There are as many as there are targets.
    pub fn rest_weights(&self) -> &'a [f32] {
        self.rest_weights
    }

    /// Each target's deltas.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = &'a [MorphDelta]> + use<'a> {
        let Self { deltas, ends, .. } = *self;
        (0..ends.len()).map(move |at| {
            &deltas[at.checked_sub(1).map_or(0, |before| ends[before]) as usize..ends[at] as usize]
        })
    }
}

/// A mesh's morph targets, with their names, shared by any number of characters.
///
/// ```
/// use ff_mesh::glam::{Affine3A, Vec3};
/// use ff_mesh::{Mesh, MorphDelta, Morphs, Skin, SkinnedSurface};
///
/// let (joints, weights) = (vec![[0; 4]], vec![[1.0, 0.0, 0.0, 0.0]]);
/// let mesh = Mesh { positions: vec![Vec3::ZERO], joints, weights, ..Mesh::default() };
/// let skin = Skin::bind(mesh, &[Affine3A::IDENTITY])?;
/// let mut morphs = Morphs::default();
/// morphs.push("smile", 0.0, &[MorphDelta::new(0, Vec3::Y, Vec3::ZERO)])?;
///
/// let mut surface = SkinnedSurface::new(&skin);
/// surface.update(&skin, &[Affine3A::from_translation(Vec3::X)])?;
/// surface.morph(&skin, &morphs, &[0.5])?;
/// assert_eq!(surface.positions(), [Vec3::new(1.0, 0.5, 0.0)]);
/// # Ok::<(), ff_mesh::Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morphs {
    names: Vec<String>,
    deltas: Vec<MorphDelta>,
    ends: Vec<u32>,
    rest_weights: Vec<f32>,
    vertices_needed: usize,
}

#[cfg(feature = "alloc")]
impl Morphs {
    /// Adds a target. `rest_weight` is how much of it the mesh's own vertices already show.
    ///
    /// # Errors
    ///
    /// If a number is not finite.
    pub fn push(
        &mut self,
        name: impl Into<String>,
        rest_weight: f32,
        deltas: &[MorphDelta],
    ) -> Result<(), Error> {
        check_weights(&[rest_weight])?;
        let end = u32::try_from(self.deltas.len() + deltas.len())
            .map_err(|_| Error::TooMany { name: "morph deltas", limit: u32::MAX as usize })?;
        self.vertices_needed = self.vertices_needed.max(check_deltas(deltas)?);
        self.names.push(name.into());
        self.deltas.extend(deltas);
        self.ends.push(end);
        self.rest_weights.push(rest_weight);
        Ok(())
    }

    /// The same targets for a mesh whose vertices have been reordered. `order` has each one's old index,
    /// as [`Mesh::reorder_for_skinning`](crate::Mesh::reorder_for_skinning) gives it.
    ///
    /// # Errors
    ///
    /// If it does not list each vertex once.
    pub fn reordered(&self, order: &[u32]) -> Result<Self, Error> {
        let mut places = Vec::from_iter(0..order.len() as u32);
        places.sort_unstable_by_key(|&new| order[new as usize]);
        let is_whole =
            places.iter().enumerate().all(|(old, &new)| order[new as usize] as usize == old);
        if !is_whole || order.len() < self.vertices_needed {
            return Err(Error::InvalidInput {
                name: "order",
                expected: "each of the mesh's vertices, once",
            });
        }
        let moved =
            |delta: &MorphDelta| MorphDelta { vertex: places[delta.vertex as usize], ..*delta };
        let deltas = Vec::from_iter(self.deltas.iter().map(moved));
        Ok(Self { vertices_needed: check_deltas(&deltas)?, deltas, ..self.clone() })
    }

    /// Each target's name. Several may share one, as when a face and its lashes both blink.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each target's weight in the mesh as it is.
    pub fn rest_weights(&self) -> &[f32] {
        &self.rest_weights
    }

    /// Borrows the targets, with no further check.
    pub fn view(&self) -> MorphsView<'_> {
        let Self { deltas, ends, rest_weights, vertices_needed, .. } = self;
        MorphsView { deltas, ends, rest_weights, vertices_needed: *vertices_needed }
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a Morphs> for MorphsView<'a> {
    fn from(morphs: &'a Morphs) -> Self {
        morphs.view()
    }
}

/// For shared targets, such as an `Arc` of them.
#[cfg(feature = "alloc")]
impl<'a, P: core::ops::Deref<Target = Morphs>> From<&'a P> for MorphsView<'a> {
    fn from(morphs: &'a P) -> Self {
        morphs.view()
    }
}

/// Morphs a surface that has just been skinned, by skinning again the vertices that `weights` move.
///
/// `matrices` is the scratch as skinning left it. `marks` is scratch too: a word for every 32
/// vertices, rounded up.
///
/// # Errors
///
/// If a slice has the wrong length, a weight is not finite, or the targets are for a larger mesh.
pub fn morph<'s, 'm>(
    skin: impl Into<SkinView<'s>>,
    morphs: impl Into<MorphsView<'m>>,
    weights: &[f32],
    matrices: &[SkinMatrix],
    positions: &mut [Vec3],
    normals: &mut [Vec3],
    marks: &mut [u32],
) -> Result<(), Error> {
    apply(skin.into(), morphs.into(), weights, matrices, positions, normals, marks)
}

fn apply(
    skin: SkinView<'_>,
    morphs: MorphsView<'_>,
    weights: &[f32],
    matrices: &[SkinMatrix],
    positions: &mut [Vec3],
    normals: &mut [Vec3],
    marks: &mut [u32],
) -> Result<(), Error> {
    let (source, vertex_count) = (skin.source, skin.vertex_count());
    check::length("morph weights", weights.len(), morphs.ends.len())?;
    check::length("output positions", positions.len(), vertex_count)?;
    check::optional("output normals", normals.len(), source.normals.len())?;
    check::length("marks", marks.len(), vertex_count.div_ceil(32))?;
    check::length("matrices", matrices.len().min(skin.joint_count()), skin.joint_count())?;
    check::length("skin", vertex_count, vertex_count.max(morphs.vertices_needed))?;
    check_weights(weights)?;

    // The outputs first gather the morphed bind pose.
    marks.fill(0);
    for ((deltas, weight), at_rest) in morphs.targets().zip(weights).zip(morphs.rest_weights) {
        let weight = weight - at_rest;
        for delta in if weight.abs() > ACTIVE { deltas } else { &[] } {
            let vertex = delta.vertex as usize;
            let is_first = marks[vertex / 32] & 1 << (vertex % 32) == 0;
            marks[vertex / 32] |= 1 << (vertex % 32);
            let from = if is_first { source.positions[vertex] } else { positions[vertex] };
            positions[vertex] = from + delta.position * weight;
            if let Some(normal) = normals.get_mut(vertex) {
                let from =
                    if is_first { source.normals[vertex].normalize_or_zero() } else { *normal };
                *normal = from + delta.normal * weight;
            }
        }
    }

    for (word, mut bits) in marks.iter().copied().enumerate() {
        while bits != 0 {
            let vertex = 32 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let (mut axes, mut translation, mut for_normals) = (Mat3::ZERO, Vec3::ZERO, Mat3::ZERO);
            let (joints, shares) = (source.joints[vertex], source.weights[vertex]);
            let total: f32 = shares.iter().sum();
            for (joint, share) in joints.into_iter().zip(shares).filter(|it| it.1 > 0.0) {
                let (matrix, share) = (&matrices[usize::from(joint)], share / total);
                let weighted = |[x, y, z]: [Vec3; 3]| Mat3::from_cols(x, y, z) * share;
                axes += weighted(matrix.axes);
                translation += matrix.translation * share;
                for_normals += matrix.normal_correction.map_or(Mat3::ZERO, weighted);
            }
            positions[vertex] = axes * positions[vertex] + translation;
            if let Some(normal) = normals.get_mut(vertex) {
                let at_rest = source.normals[vertex].normalize_or_zero();
                *normal = ((axes + for_normals) * *normal).normalize_or(at_rest);
            }
        }
    }
    Ok(())
}

fn check_weights(weights: &[f32]) -> Result<(), Error> {
    match weights.iter().all(|weight| weight.abs() <= MAX_WEIGHT) {
        true => Ok(()),
        false => Err(Error::InvalidInput { name: "morph weights", expected: "from -1e6 to 1e6" }),
    }
}

/// Gives one more than the highest vertex.
fn check_deltas(deltas: &[MorphDelta]) -> Result<usize, Error> {
    match deltas.iter().find(|it| !(check::is_sane(it.position) && check::is_sane(it.normal))) {
        Some(bad) => Err(Error::InvalidVertex { vertex: bad.vertex as usize, name: "morph delta" }),
        None => {
            Ok(deltas.iter().map(|it| (it.vertex as usize).saturating_add(1)).max().unwrap_or(0))
        }
    }
}
