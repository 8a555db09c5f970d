//! Skinning, eight vertices at a time.

use fearless_simd::Simd;
use glam::Vec3;

use super::SkinMatrix;
use super::lanes::{LANES, Matrices, Vectors, load};
use super::table::{Block, Influence, Table};

/// What stays the same from block to block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Palette<'a> {
    pub(super) matrices: &'a [SkinMatrix],
    /// Whether any matrix has a normal correction.
    pub(super) stretched: bool,
}

/// Writes a position for each vertex of `table`, and a normal unless `normals` is empty.
#[inline(always)]
pub(super) fn skin_blocks<S: Simd>(
    simd: S,
    table: Table<'_>,
    palette: Palette<'_>,
    positions: &mut [Vec3],
    normals: &mut [Vec3],
) {
    let (positions, last_positions) = positions.as_chunks_mut::<LANES>();
    let (normals, last_normals) = normals.as_chunks_mut::<LANES>();
    let (mut spare_positions, mut spare_normals) = ([Vec3::ZERO; LANES], [Vec3::ZERO; LANES]);
    for (index, block) in table.blocks.iter().enumerate() {
        let influences = &table.influences[block.start as usize..block.end as usize];
        let positions = positions.get_mut(index).unwrap_or(&mut spare_positions);
        let normals = normals.get_mut(index).unwrap_or(&mut spare_normals);
        skin_block(simd, block, influences, palette, positions, normals);
    }
    last_positions.copy_from_slice(&spare_positions[..last_positions.len()]);
    last_normals.copy_from_slice(&spare_normals[..last_normals.len()]);
}

#[inline(always)]
fn skin_block<S: Simd>(
    simd: S,
    block: &Block,
    influences: &[Influence],
    palette: Palette<'_>,
    positions: &mut [Vec3; LANES],
    normals: &mut [Vec3; LANES],
) {
    let Some((first, others)) = influences.split_first() else { return };
    let (mut axes, mut translation) = weighted(simd, first, palette);
    for influence in others {
        let (more_axes, more_translation) = weighted(simd, influence, palette);
        axes = axes + more_axes;
        translation = translation + more_translation;
    }
    (axes.transform(Vectors::load(simd, &block.positions)) + translation).store(simd, positions);

    let rest_normal = Vectors::load(simd, &block.normals);
    let mut normal = axes.transform(rest_normal);
    if palette.stretched {
        for Influence { weights, joint } in influences {
            if let Some(correction) = &palette.matrices[*joint as usize].normal_correction {
                let correction = Matrices::splat(simd, correction).transform(rest_normal);
                normal = normal + correction * load(simd, weights);
            }
        }
    }
    normal.normalize_or(simd, rest_normal).store(simd, normals);
}

#[inline(always)]
fn weighted<S: Simd>(
    simd: S,
    influence: &Influence,
    palette: Palette<'_>,
) -> (Matrices<S>, Vectors<S>) {
    let SkinMatrix { axes, translation, .. } = &palette.matrices[influence.joint as usize];
    let weights = load(simd, &influence.weights);
    (Matrices::splat(simd, axes) * weights, Vectors::splat(simd, *translation) * weights)
}
