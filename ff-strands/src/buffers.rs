//! Buffers that grow and shrink with the level of detail.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::Vec3;

/// Lengthens a buffer with zeros, and with no spare capacity.
pub(crate) fn grow<T: Zeroable + Copy>(values: &mut Vec<T>, length: usize) {
    if length > values.len() {
        let mut longer = vec![T::zeroed(); length];
        longer[..values.len()].copy_from_slice(values);
        *values = longer;
    }
}

pub(crate) fn shrink<T>(values: &mut Vec<T>, length: usize) {
    values.truncate(length);
    values.shrink_to_fit();
}

/// Points that start on a cache line. A guide of eight then lies on two lines, and never on three.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AlignedPoints {
    blocks: Vec<Block>,
    length: usize,
}

/// The fewest points that fill whole cache lines.
const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([Vec3; BLOCK]);

impl AlignedPoints {
    pub(crate) fn grow(&mut self, length: usize) {
        self.length = self.length.max(length);
        grow(&mut self.blocks, length.div_ceil(BLOCK));
    }

    pub(crate) fn shrink(&mut self, length: usize) {
        self.length = self.length.min(length);
        shrink(&mut self.blocks, length.div_ceil(BLOCK));
        cast_slice_mut(&mut self.blocks)[self.length..].fill(Vec3::ZERO);
    }

    pub(crate) fn as_slice(&self) -> &[Vec3] {
        &cast_slice(&self.blocks)[..self.length]
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [Vec3] {
        &mut cast_slice_mut(&mut self.blocks)[..self.length]
    }
}
