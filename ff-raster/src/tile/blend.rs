//! Blends ribbons into a tile, front to back.
//!
//! Most ribbons are a few pixels long and under one wide, so a loop over one ribbon would fill few
//! lanes and end unpredictably. Instead all are cut into *dabs*: two pixels, side by side across
//! the ribbon. A batch of dabs is measured eight at a time, in short steps whose turns overlap in
//! the processor, and then laid in order.

use super::queue::{Extent, Slot, Sorted};
use super::{OPAQUE, Tile};
use crate::lanes::{Floats, Ints, LANES, Maths, Quad, both, each_lane, from_pairs};
use crate::lanes::{
    from_quads, kernel, lane_numbers, prefetch, splat, spread_halves, transpose_halves,
};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// The vectors of dabs in a batch.
const GROUPS: usize = 16;
const BATCH: usize = GROUPS * LANES;
/// The ribbons that are fetched from memory together.
const LOOK_AHEAD: usize = 32;
/// The steps along a ribbon that are listed at once, whether or not it has so many.
const STRIDE: usize = 2 * LANES;
/// The least that a pixel holds, which keeps its clear share from going subnormal.
const TRACE: f32 = 1e-12;

/// A dab: 16 bits of slot, then 8 for its pair across the ribbon, and 8 for its pixel along it.
type Name = i32;

#[inline(always)]
fn slot(name: Name) -> usize {
    (name as u32 >> 16) as usize
}

#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, sorted: Sorted<'_>, tile: &mut Tile<'_>) {
    let Sorted { order, slots, extents } = sorted;
    let (mut names, mut len) = ([0; BATCH + 2 * STRIDE], 0);
    let (mut dabs, counting) = (Zeroable::zeroed(), lane_numbers(simd).whole());
    for order in order.chunks(LOOK_AHEAD) {
        let mut ahead = [Extent::zeroed(); LOOK_AHEAD];
        for (extent, &slot) in ahead.iter_mut().zip(order) {
            *extent = extents[slot as usize];
            prefetch(&slots[slot as usize]);
        }
        for (extent, &slot) in ahead.iter().zip(order) {
            let [first, steps, pairs] = extent.unpack();
            // Most ribbons are listed in one turn, with no branch on their size.
            let (mut step, mut pair) = (0, 0);
            loop {
                let listed = (steps - step).min(STRIDE as u32);
                let name = counting + (slot << 16 | pair << 8 | (first + step)) as Name;
                let room = &mut names[len..len + 2 * STRIDE];
                for (at, name) in [(0, name), (listed as usize, name + (1 << 8))] {
                    name.store_slice(&mut room[at..at + LANES]);
                    (name + LANES as Name).store_slice(&mut room[at + LANES..at + STRIDE]);
                }
                len += (listed * (pairs - pair).min(2)) as usize;
                if len >= BATCH {
                    draw(simd, &mut dabs, &names[..BATCH], BATCH, slots, tile);
                    names.copy_within(BATCH.., 0);
                    len -= BATCH;
                }
                step += listed;
                if step == steps {
                    (step, pair) = (0, pair + 2);
                    if pair >= pairs {
                        break;
                    }
                }
            }
        }
    }
    let first = names[0];
    names[len..].fill(first);
    draw(simd, &mut dabs, &names[..len.next_multiple_of(LANES)], len, slots, tile);
}

/// Eight dabs, on their way.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct Dabs {
    /// How much of its pixels' length each one's ribbon passes; negative when that is steep.
    length: [f32; LANES],
    /// The ribbon's middle there, half its width, and half the width that it is spread over.
    middle: [f32; LANES],
    reach: [f32; LANES],
    spread: [f32; LANES],
    nearness: [f32; LANES],
    /// Each one's two pixels, and the share of each that it covers.
    pixels: [[i32; LANES]; 2],
    shares: [[f32; LANES]; 2],
    /// The colours of the first and fifth, of the second and sixth, and so on.
    colours: [[[f32; 4]; 2]; LANES / 2],
}

/// Draws the first `len` of whole vectors of names.
#[inline(never)]
fn draw<S: Simd>(
    simd: S,
    dabs: &mut [Dabs; GROUPS],
    names: &[Name],
    len: usize,
    slots: &[Slot],
    tile: &mut Tile<'_>,
) {
    let names = names.as_chunks::<LANES>().0;
    let dabs = &mut dabs[..names.len()];
    kernel!(simd, {
        let queued = slots;
        for (dabs, names) in dabs.iter_mut().zip(names) {
            let slots = each_lane!(lane => &queued[slot(names[lane])]);
            let along = dabs.place(simd, names, slots);
            dabs.tint(simd, along, slots);
        }
    });
    kernel!(simd, {
        let (rect, stride) = (tile.rect, tile.stride as f32);
        let size = [rect.width() as f32, rect.height() as f32];
        for (dabs, names) in dabs.iter_mut().zip(names) {
            dabs.cover(simd, names, size, stride);
        }
    });
    kernel!(simd, {
        let depths = &*tile.depths;
        let plane = (tile.paint.len() - depths.len()) as i32;
        for dabs in dabs.iter_mut() {
            dabs.hide(simd, depths, plane);
        }
        if let (Some(last), 1..) = (dabs.last_mut(), len % LANES) {
            last.shares.iter_mut().for_each(|shares| shares[len % LANES..].fill(0.0));
        }
    });
    kernel!(simd, {
        let paint = &mut *tile.paint;
        for dabs in dabs.iter() {
            dabs.lay(simd, paint);
        }
    });
}

impl Dabs {
    /// Finds the part of the ribbon that passes each dab's pixels, and returns how far along it
    /// that is, from 0 to 1.
    #[inline(always)]
    fn place<S: Simd>(
        &mut self,
        simd: S,
        names: &[Name; LANES],
        slots: [&Slot; LANES],
    ) -> Floats<S> {
        let [origin, per_length, start, end] =
            from_quads(simd, each_lane!(lane => &slots[lane].stretch));
        let [middle, drift, reach, growth] =
            from_quads(simd, each_lane!(lane => &slots[lane].spread));
        let edge = Floats::float_from(Ints::load_array(simd, *names) & 255);
        let (from, to) = (edge.max(start), (edge + 1.0).min(end.abs()));
        let along = ((from + to) * 0.5 - origin) * per_length;
        let reach = along * growth + reach;
        // A slanted ribbon moves across as it passes, and would look like rope if it did not. The
        // spread is about the root of the summed squares, and stays within a dab.
        let sweep = (drift * per_length).abs() * (to - from) * 0.5;
        self.spread = reach.max((sweep + reach * 0.4).min(0.5)).max(1e-3).to_array();
        self.length = (to - from).copysign(end).to_array();
        (self.middle, self.reach) = ((along * drift + middle).to_array(), reach.to_array());
        along.unit()
    }

    /// Finds each dab's two pixels, and its share of them.
    #[inline(always)]
    fn cover<S: Simd>(&mut self, simd: S, names: &[Name; LANES], size: [f32; 2], stride: f32) {
        let (names, length) =
            (Ints::load_array(simd, *names), Floats::load_array(simd, self.length));
        let (middle, spread) =
            (Floats::load_array(simd, self.middle), Floats::load_array(simd, self.spread));
        let density = Floats::load_array(simd, self.reach).max(0.0) * length.abs() / spread;
        let steep = length.simd_lt(0.0);
        let room = steep.select(splat(simd, size[0]), splat(simd, size[1]));
        let (low, high) = ((middle - spread).max(0.0).min(room), (middle + spread).min(room));
        let side = Floats::float_from(low.whole() + (names >> 7 & 510));
        let first = (high.min(side + 1.0) - low.max(side)).max(0.0);
        let second = (high - (side + 1.0)).unit();
        self.shares = [(first * density).to_array(), (second * density).to_array()];

        let (one, stride) = (splat(simd, 1.0), splat(simd, stride));
        let (forward, sideways) = (steep.select(stride, one), steep.select(one, stride));
        let pixel = Floats::float_from(names & 255) * forward + side.min(room - 1.0) * sideways;
        self.pixels = [pixel.whole().to_array(), (pixel + sideways).whole().to_array()];
    }

    /// Finds each dab's colour and nearness.
    #[inline(always)]
    fn tint<S: Simd>(&mut self, simd: S, along: Floats<S>, slots: [&Slot; LANES]) {
        let fourth = (lane_numbers(simd).whole() & 3).simd_eq(3);
        let mut tints = spread_halves(along);
        for (pair, (tint, colours)) in tints.iter_mut().zip(&mut self.colours).enumerate() {
            let (low, high) = (&slots[pair].tint, &slots[pair + LANES / 2].tint);
            *tint = both(simd, &low[0], &high[0]) + both(simd, &low[1], &high[1]) * *tint;
            *colours = bytemuck::cast(fourth.select(splat(simd, OPAQUE), *tint).to_array());
        }
        self.nearness = transpose_halves(tints)[3].to_array();
    }

    /// Drops what is behind a pixel's back, and sends the rest of what is behind its front to the
    /// second plane of paint.
    #[inline(always)]
    fn hide<S: Simd>(&mut self, simd: S, depths: &[[f32; 2]], plane: i32) {
        let nearness = Floats::load_array(simd, self.nearness);
        for (pixels, shares) in self.pixels.iter_mut().zip(&mut self.shares) {
            let pairs = each_lane!(lane => bytemuck::cast(depths[pixels[lane] as u32 as usize]));
            let (front, back) = from_pairs(simd, pairs);
            let shows = nearness.simd_ge(back);
            let between = (shows & nearness.simd_lt(front)).to_vector();
            *pixels = (Ints::load_array(simd, *pixels) + (between & plane)).to_array();
            // A select here would become a masked store, which is very slow on AMD's processors.
            let most = shows.select(splat(simd, 1.0), splat(simd, 0.0));
            *shares = Floats::load_array(simd, *shares).min(most).to_array();
        }
    }

    /// Covers a share of what is still clear in each pixel.
    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, paint: &mut [[f32; 4]]) {
        for dab in 0..LANES {
            let colour = &self.colours[dab % (LANES / 2)][dab / (LANES / 2)];
            let [a, b] = [self.pixels[0][dab] as u32 as usize, self.pixels[1][dab] as u32 as usize];
            let under = both(simd, &paint[a], &paint[b]);
            let share = Quad::splat(simd, self.shares[0][dab])
                .combine(Quad::splat(simd, self.shares[1][dab]));
            let added = both(simd, colour, colour) * share * spread_halves(under)[3];
            let (first, second) = (under + added).max(TRACE).split();
            (paint[a], paint[b]) = (first.to_array(), second.to_array());
        }
    }
}
