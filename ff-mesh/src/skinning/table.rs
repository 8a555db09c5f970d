//! The packed form of a skin, which the kernel streams through.
//!
//! Neighbouring vertices follow the same few joints. So a block of eight lists each joint that any
//! of them follows, with eight weights, and the kernel never gathers a matrix per vertex.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::SkinSource;
use super::lanes::{LANES, Row, lane_of};

const BLOCK_WORDS: usize = size_of::<Block>() / size_of::<u32>();
const INFLUENCE_WORDS: usize = size_of::<Influence>() / size_of::<u32>();

/// Eight consecutive vertices. Lanes past the end of the mesh are zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub(super) positions: [Row; 3],
    pub(super) normals: [Row; 3],
    /// This block's range of [`Table::influences`], which is never empty.
    pub(super) start: u32,
    pub(super) end: u32,
}

/// One skin joint's share in each vertex of a block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Influence {
    pub(super) weights: Row,
    pub(super) joint: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Table<'a> {
    pub(super) blocks: &'a [Block],
    pub(super) influences: &'a [Influence],
}

impl<'a> Table<'a> {
    /// How many words [`pack`](Self::pack) fills.
    pub(super) fn len(source: &SkinSource<'_>) -> usize {
        let blocks = source.joints.chunks(LANES).zip(source.weights.chunks(LANES));
        let words = |(joints, weights)| {
            BLOCK_WORDS + INFLUENCE_WORDS * distinct_joints(joints, weights).count()
        };
        blocks.map(words).sum()
    }

    /// Fills `words` from a validated source.
    pub(super) fn pack(source: &SkinSource<'_>, words: &mut [u32]) {
        words.fill(0);
        let (blocks, influences) = words.split_at_mut(block_words(source.positions.len()));
        let blocks: &mut [Block] = bytemuck::cast_slice_mut(blocks);
        let influences: &mut [Influence] = bytemuck::cast_slice_mut(influences);
        for (block, positions) in blocks.iter_mut().zip(source.positions.chunks(LANES)) {
            block.positions = transpose(positions.iter().copied());
        }
        for (block, normals) in blocks.iter_mut().zip(source.normals.chunks(LANES)) {
            block.normals = transpose(normals.iter().map(|normal| normal.normalize_or_zero()));
        }
        let mut next = 0;
        let skins = source.joints.chunks(LANES).zip(source.weights.chunks(LANES));
        for (block, (joints, weights)) in blocks.iter_mut().zip(skins) {
            block.start = next as u32;
            for joint in distinct_joints(joints, weights) {
                influences[next] =
                    Influence { weights: shares(joint, joints, weights), joint: joint.into() };
                next += 1;
            }
            block.end = next as u32;
        }
    }

    /// Views words that [`pack`](Self::pack) has filled.
    pub(super) fn from_words(words: &'a [u32], vertex_count: usize) -> Self {
        let (blocks, influences) = words.split_at(block_words(vertex_count));
        Self { blocks: bytemuck::cast_slice(blocks), influences: bytemuck::cast_slice(influences) }
    }
}

fn block_words(vertex_count: usize) -> usize {
    vertex_count.div_ceil(LANES) * BLOCK_WORDS
}

/// The joints that carry weight in a block, in ascending order.
fn distinct_joints(joints: &[[u16; 4]], weights: &[[f32; 4]]) -> impl Iterator<Item = u16> {
    let after = move |previous: Option<u16>| {
        let slots = joints.as_flattened().iter().zip(weights.as_flattened());
        let later = slots.filter(|&(&joint, &weight)| weight > 0.0 && Some(joint) > previous);
        later.map(|(&joint, _)| joint).min()
    };
    core::iter::successors(after(None), move |&joint| after(Some(joint)))
}

/// The fraction of each vertex's weight that goes to `joint`.
fn shares(joint: u16, joints: &[[u16; 4]], weights: &[[f32; 4]]) -> Row {
    let mut row = [0.0; LANES];
    for (vertex, (joints, weights)) in joints.iter().zip(weights).enumerate() {
        let own = (0..4).map(|slot| if joints[slot] == joint { weights[slot] } else { 0.0 });
        let share = own.sum::<f32>() / weights.iter().sum::<f32>();
        // Products with a vanishing share would be subnormal, which many CPUs multiply slowly.
        row[lane_of(vertex)] = if share > 1e-12 { share } else { 0.0 };
    }
    row
}

fn transpose(vectors: impl Iterator<Item = Vec3>) -> [Row; 3] {
    let mut rows = [[0.0; LANES]; 3];
    for (vertex, vector) in vectors.enumerate() {
        for (row, value) in rows.iter_mut().zip(vector.to_array()) {
            row[lane_of(vertex)] = value;
        }
    }
    rows
}
