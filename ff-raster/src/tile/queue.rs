//! The ribbons that wait to be drawn in a tile. They are kept by the run, with a slot for each lane.

use super::ribbon::{Ranks, Ribbons};
use super::sort;
use crate::lanes::{Floats, Ints, LANES, Maths, Vectors, quads};
use crate::layout::{take, words};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use fearless_simd::prelude::*;

/// The distance of a slot that has no ribbon to draw.
pub(super) const NOT_QUEUED: u32 = i32::MAX as u32;

/// Up to eight points of a strand, or a line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Run {
    /// Its first point in the batch, or the line's index.
    pub first: u32,
    /// The points of its whole strand.
    pub root: u32,
    pub end: u32,
    /// The batch, or [`Run::LINE`].
    pub batch: u32,
}

impl Run {
    pub(super) const LINE: u32 = u32::MAX;

    #[inline(always)]
    pub(super) fn points(self) -> Range<usize> {
        self.first as usize..(self.end as usize).min(self.first as usize + LANES)
    }
}

/// One ribbon, in one cache line. Its fields are those of [`Ribbons`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    /// `origin`, `per_length`, `start`, and `end`, which is negative when it is steep.
    pub stretch: [f32; 4],
    /// `middle` and `reach`.
    pub spread: [f32; 4],
    /// The colour and `nearness` at its first point, and what they gain by the second.
    pub tint: [[f32; 4]; 2],
}

/// The pixels that a ribbon is drawn in: `pairs` of them across each of `steps` along its main
/// axis, from `first` on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Extent(u32);

impl Extent {
    #[inline(always)]
    fn pack<S: Simd>(first: Ints<S>, steps: Ints<S>, pairs: Ints<S>) -> [Self; LANES] {
        bytemuck::cast((first | pairs << 8 | steps << 16).to_array())
    }

    /// `first`, `steps` and `pairs`.
    #[inline(always)]
    pub(super) fn unpack(self) -> [u32; 3] {
        [self.0 & 255, self.0 >> 16, self.0 >> 8 & 255]
    }
}

pub(super) struct Queue<'a> {
    runs: &'a mut [Run],
    slots: &'a mut [[Slot; LANES]],
    extents: &'a mut [[Extent; LANES]],
    /// Waits here to go into the slots with the colours.
    nearness: &'a mut [[[f32; LANES]; 2]],
    /// Each slot's distance, until they are sorted.
    distances: &'a mut [[u32; LANES]],
    spare: &'a mut [u32],
    len: usize,
}

/// A queue that is ready to blend.
pub(super) struct Sorted<'a> {
    /// The slots that have ribbons, nearest first.
    pub order: &'a [u32],
    pub slots: &'a [Slot],
    pub extents: &'a [Extent],
}

impl<'a> Queue<'a> {
    pub(super) fn words(runs: usize) -> usize {
        words::<Run>(runs)
            + words::<[Slot; LANES]>(runs)
            + 3 * words::<u32>(LANES * runs)
            + words::<[[f32; LANES]; 2]>(runs)
    }

    pub(super) fn new(runs: usize, scratch: &mut &'a mut [u32]) -> Self {
        Self {
            runs: take(scratch, runs),
            slots: take(scratch, runs),
            extents: take(scratch, runs),
            nearness: take(scratch, runs),
            distances: take(scratch, runs),
            spare: take(scratch, LANES * runs),
            len: 0,
        }
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len == self.runs.len()
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a run, if any of it is visible. There must be room either way.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, run: Run, ribbons: &Ribbons<S>, ranks: &Ranks<S>) {
        let &Ribbons { origin, per_length, start, end, middle, reach, nearness, steep, pairs } =
            ribbons;
        let at = self.len;
        self.len += usize::from(ranks.visible.any_true());
        self.runs[at] = run;
        let first = start.whole();
        self.extents[at] = Extent::pack(first, end.ceil().whole() - first, pairs.whole());
        self.nearness[at] = [nearness[0].to_array(), nearness[1].to_array()];
        let distances = ranks.visible.select(ranks.distance, Ints::splat(end.simd, i32::MAX));
        self.distances[at] = bytemuck::cast(distances.to_array());
        let stretches = quads([origin, per_length, start, steep.select(-end, end)]);
        let spreads = quads([middle[0], middle[1], reach[0], reach[1]]);
        // The last point of a run starts no ribbon.
        for (lane, slot) in self.slots[at][..LANES - 1].iter_mut().enumerate() {
            (slot.stretch, slot.spread) = (stretches[lane], spreads[lane]);
        }
    }

    #[inline(always)]
    pub(super) fn runs(&self) -> &[Run] {
        &self.runs[..self.len]
    }

    /// Sets the colour at each point of a run.
    #[inline(always)]
    pub(super) fn colour<S: Simd>(&mut self, simd: S, run: usize, colour: Vectors<S>) {
        let ([nearness, approach], gain) = (self.nearness[run], colour.next_lane() - colour);
        let firsts = quads([colour.x, colour.y, colour.z, Floats::load_array(simd, nearness)]);
        let gains = quads([gain.x, gain.y, gain.z, Floats::load_array(simd, approach)]);
        for (lane, slot) in self.slots[run][..LANES - 1].iter_mut().enumerate() {
            slot.tint = [firsts[lane], gains[lane]];
        }
    }

    pub(super) fn mean_distance(&self) -> u32 {
        let all = self.distances[..self.len].as_flattened().iter();
        let queued = all.filter(|&&each| each != NOT_QUEUED).map(|&each| u64::from(each));
        (queued.clone().sum::<u64>() / queued.count().max(1) as u64) as u32
    }

    /// Sorts the ribbons, and counts them for [`Self::sorted`].
    #[inline(always)]
    pub(super) fn sort(&mut self) -> usize {
        sort::nearest_first(self.distances[..self.len].as_flattened_mut(), self.spare)
    }

    #[inline(always)]
    pub(super) fn sorted(&self, count: usize) -> Sorted<'_> {
        Sorted {
            order: &self.distances.as_flattened()[..count],
            slots: self.slots.as_flattened(),
            extents: self.extents.as_flattened(),
        }
    }
}
