//! Skinning as jobs for the host's scheduler.

use fearless_simd::dispatch;
use glam::{Affine3A, Vec3};

use super::kernel::{Palette, skin_blocks};
use super::lanes::LANES;
use super::table::Table;
use super::{SkinMatrix, SkinView};
use crate::{Error, SimdLevel, check};

/// Moves a skin's vertices to a model pose: [`prepare_skinning`], then [`SkinJob::run`].
pub fn skin<'s>(
    skin: impl Into<SkinView<'s>>,
    pose: &[Affine3A],
    positions: &mut [Vec3],
    normals: &mut [Vec3],
    scratch: &mut [SkinMatrix],
) -> Result<(), Error> {
    prepare(skin.into(), pose, positions, normals, scratch).map(SkinJob::run)
}

/// Checks a model pose and the buffers, and gives the job that skins every vertex.
///
/// `positions` has one element per vertex, and `normals` the same or none. `scratch` has at least
/// [`SkinView::joint_count`].
pub fn prepare_skinning<'a, 's: 'a>(
    skin: impl Into<SkinView<'s>>,
    pose: &[Affine3A],
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    scratch: &'a mut [SkinMatrix],
) -> Result<SkinJob<'a>, Error> {
    prepare(skin.into(), pose, positions, normals, scratch)
}

fn prepare<'a>(
    skin: SkinView<'a>,
    pose: &[Affine3A],
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    scratch: &'a mut [SkinMatrix],
) -> Result<SkinJob<'a>, Error> {
    check::length("output positions", positions.len(), skin.vertex_count())?;
    check::optional("output normals", normals.len(), skin.source.normals.len())?;
    let (expected, found) = (skin.joint_count(), scratch.len());
    let matrices = scratch.get_mut(..expected);
    let matrices = matrices.ok_or(Error::LengthMismatch { name: "scratch", expected, found })?;

    let joints = skin.source.pose_indices.iter().zip(skin.source.inverse_binds);
    for (matrix, (&joint, inverse_bind)) in matrices.iter_mut().zip(joints) {
        let transform = *check::joint_pose(pose, joint)? * *inverse_bind;
        if !check::is_sane_transform(&transform) {
            return Err(Error::InvalidPose { joint });
        }
        *matrix = SkinMatrix::new(&transform);
    }
    let stretched = matrices.iter().any(|matrix| matrix.normal_correction.is_some());
    Ok(SkinJob { table: skin.table, palette: Palette { matrices, stretched }, positions, normals })
}

/// Skins a range of vertices. The result has the same bits for any split and SIMD level.
#[derive(Debug)]
#[must_use = "a job does nothing until it is run"]
pub struct SkinJob<'a> {
    table: Table<'a>,
    palette: Palette<'a>,
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
}

impl SkinJob<'_> {
    /// Does the work, with the best SIMD that is known to be there.
    pub fn run(self) {
        self.run_at(SimdLevel::try_detect().unwrap_or(SimdLevel::baseline()));
    }

    /// Does the work at a chosen SIMD level.
    pub fn run_at(self, level: SimdLevel) {
        let Self { table, palette, positions, normals } = self;
        dispatch!(level, simd => skin_blocks(simd, table, palette, positions, normals));
    }

    /// Divides the work into at most `parts` disjoint jobs of about equal size. Zero counts as one.
    pub fn split(mut self, parts: usize) -> impl ExactSizeIterator<Item = Self> + Send {
        let parts = parts.clamp(1, self.table.blocks.len().max(1));
        (0..parts).map(move |part| self.take(self.table.blocks.len().div_ceil(parts - part)))
    }

    fn take(&mut self, block_count: usize) -> Self {
        let (blocks, rest) = self.table.blocks.split_at(block_count);
        self.table.blocks = rest;
        Self {
            table: Table { blocks, ..self.table },
            palette: self.palette,
            positions: take_up_to(&mut self.positions, block_count * LANES),
            normals: take_up_to(&mut self.normals, block_count * LANES),
        }
    }
}

fn take_up_to<'a>(slice: &mut &'a mut [Vec3], count: usize) -> &'a mut [Vec3] {
    slice.split_off_mut(..count.min(slice.len())).unwrap_or_default()
}
