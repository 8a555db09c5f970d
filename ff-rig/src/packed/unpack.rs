//! Lane plumbing: from the bits of two rows to the numbers of eight channels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x16, u8x32, u32x8};

use super::format::{Group, WINDOW};

/// The values of a checked group in two rows, each of which runs on to the end of its section.
#[inline(always)]
pub(super) fn unpack<S: Simd>(
    simd: S,
    group: &Group,
    [first, second]: [&[u8]; 2],
) -> [f32x8<S>; 2] {
    let layouts = u32x8::load_array_ref(simd, &group.layouts);
    let reader = Reader {
        // Each lane takes the four bytes that start with its code's first.
        bytes: (((layouts & 0xFF) >> 3) * 0x0101_0101 + 0x0302_0100).bitcast(),
        shifts: layouts & 7,
        masks: (u32x8::splat(simd, 1) << ((layouts >> 8) & 0xFF)) - 1,
        steps: f32x8::from_bits(layouts & 0xFFFF_0000),
    };
    [reader.read(group, first), reader.read(group, second)]
}

struct Reader<S: Simd> {
    bytes: u8x32<S>,
    shifts: u32x8<S>,
    masks: u32x8<S>,
    steps: f32x8<S>,
}

impl<S: Simd> Reader<S> {
    #[inline(always)]
    fn read(&self, group: &Group, row: &[u8]) -> f32x8<S> {
        let (simd, low, high) =
            (self.steps.simd, group.windows[0] as usize, group.windows[1] as usize);
        let windows = u8x16::from_slice(simd, &row[low..low + WINDOW])
            .combine(u8x16::from_slice(simd, &row[high..high + WINDOW]));
        let words: u32x8<S> = windows.swizzle_dyn_within_blocks(self.bytes).bitcast();
        let codes: i32x8<S> = ((words >> self.shifts) & self.masks).bitcast();
        codes.to_float::<f32x8<S>>() * self.steps + f32x8::load_array_ref(simd, &group.lows)
    }
}
