//! The sections of a packed clip, in their order.

use bytemuck::{Pod, Zeroable};
use glam::Quat;

use crate::lanes::LANES;

pub(super) const MAGIC: [u8; 8] = *b"FFCLIP\r\n";
/// The head, the name, the times, the rotation blocks, the vector blocks, the weight blocks, the constant
/// rotations, the constant parts of vectors, and the rows.
pub(super) const SECTIONS: usize = 9;
/// The most bits in a channel. With the seven that may come before it in its first byte, it fits a lane.
pub(super) const WIDEST: u32 = 24;
/// Four channels are read from this many bytes. As many follow the last row.
pub(super) const WINDOW: usize = 16;
/// In a target, marks a part of a scale and not of a translation.
pub(super) const SCALE: u32 = 1 << 31;
/// Stands for no joint.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    pub(super) nanoseconds: u64,
    /// The time of the last row, in seconds. With no times, the rows are evenly spaced from zero to it.
    pub(super) end: f32,
    pub(super) rows: u32,
    pub(super) row_bytes: u32,
    /// Of the skeleton that it was packed for.
    pub(super) joint_count: u32,
    /// The first joint that it scales, or [`NONE`].
    pub(super) scaled_joint: u32,
    /// One more than the last morph weight that it animates.
    pub(super) morph_count: u32,
}

/// Eight channels. A value is `low + step × code`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    pub(super) lows: [f32; LANES],
    /// From the top: the step, as the first 16 bits of an `f32`; a byte for the width; and a byte for the
    /// code's first bit within its window.
    pub(super) layouts: [u32; LANES],
    /// The bytes of a row at which the windows of the first four channels and of the last four start.
    pub(super) windows: [u32; 2],
}

/// Eight joints that turn. Their channels are in the order of [`ORDER`](crate::lanes::ORDER). The last block
/// is filled by repeating a joint, with the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RotationBlock {
    pub(super) joints: [u16; LANES],
    pub(super) axes: [Group; 3],
}

/// Up to eight numbers that change. A target is a morph weight's index, or three times a joint plus an axis.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NumberBlock {
    pub(super) count: u32,
    pub(super) targets: [u32; LANES],
    pub(super) group: Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ConstantRotation {
    pub(super) joint: u32,
    pub(super) parts: [f32; 4],
}

impl ConstantRotation {
    #[inline]
    pub(super) fn rotation(&self) -> Quat {
        Quat::from_array(self.parts)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ConstantNumber {
    pub(super) target: u32,
    pub(super) value: f32,
}

impl Group {
    /// Whether its codes lie within rows of this many bytes, and its values within ±`most`.
    pub(super) fn is_sound(&self, row_bytes: u32, most: f32) -> bool {
        let is_sound = |(&low, &layout): (&f32, &u32)| {
            let (step, width, first) =
                (f32::from_bits(layout & 0xFFFF_0000), layout >> 8 & 0xFF, layout & 0xFF);
            let fits = width <= WIDEST && first as usize / 8 + 4 <= WINDOW;
            fits && low.abs() <= most
                && (low + step * ((1 << width) - 1) as f32).abs() <= most
                && step.is_finite()
        };
        self.windows.iter().all(|&start| start <= row_bytes)
            && self.lows.iter().zip(&self.layouts).all(is_sound)
    }
}
