//! The records that a groom is made of.

use core::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::lanes::{LANES, Row, Row3};

/// How many capsules a guide can overlap at rest without being pushed by them.
pub(crate) const OVERLAPS: usize = 4;
/// How many phases each octave of kink comes in.
pub(crate) const PHASES: usize = 16;

/// A place on the skin.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Root {
    /// An index into the skin's triangles.
    pub triangle: u32,
    /// The weights of the triangle's second and third corners. The first has the remainder.
    pub barycentrics: Vec2,
}

impl Root {
    /// The weights of the triangle's three corners, which sum to one.
    pub fn weights(&self) -> [f32; 3] {
        let Vec2 { x, y } = self.barycentrics;
        [1.0 - x - y, x, y]
    }

    /// A per-vertex attribute at this place: a position, a UV, a colour.
    ///
    /// # Panics
    ///
    /// If the slices are shorter than those of the skin that the root is on.
    pub fn sample<T>(&self, triangles: &[[u32; 3]], values: &[T]) -> T
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        let [a, b, c] = triangles[self.triangle as usize];
        let [u, v, w] = self.weights();
        values[a as usize] * u + values[b as usize] * v + values[c as usize] * w
    }
}

/// A simulated strand, as groomed.
///
/// Its frame has Z along the skin's interpolated normal, X along [`comb`](Self::comb) made
/// perpendicular to that, and Y = Z × X.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guide {
    /// Where it grows.
    pub root: Root,
    /// The comb direction, as weights of the edges from the triangle's first corner to the others.
    pub comb: Vec2,
    /// The length of each segment.
    pub segment_length: f32,
    /// The unit direction from root to tip, in the guide's frame.
    pub chord: Vec3,
    /// How far forces bend it, relative to a guide of the groom's full length.
    pub give: f32,
    /// The cosine and sine of its gust phase.
    pub gust_phase: Vec2,
    /// The capsules that it overlaps at rest: an index, and how much thinner that capsule is to
    /// this guide. Unused entries have depth zero.
    pub overlaps: [(u32, f32); OVERLAPS],
}

/// How one render strand follows the guides. The crate's front page gives the formula.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Strand {
    /// Where it grows.
    pub root: Root,
    /// The guides whose offsets it borrows, the dominant one first.
    pub guides: [u32; 3],
    /// The weight of each. Their sum is the strand's length relative to the guides'.
    pub weights: [f32; 3],
    /// How far its tip moves to the dominant guide, from 0 to 1.
    pub clump: f32,
    /// How far its tip strays, as lengths along the dominant guide's two axes.
    pub stray: Vec2,
    /// The amplitudes of the coarse and the fine kink, as lengths along the same axes.
    pub kinks: [Vec2; 2],
}

/// A render strand's width and colour, at the root and at the tip.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Look {
    pub(crate) widths: [f32; 2],
    pub(crate) colours: [Vec3; 2],
}

/// Sixteen neighbouring [`Guide`]s, field by field. The last block repeats its last guide.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GuideBlock {
    pub(crate) triangle: [u32; LANES],
    /// The triangle's vertices, repeated here to save the solver a look-up.
    pub(crate) corners: [[u32; LANES]; 3],
    pub(crate) barycentrics: [Row; 2],
    pub(crate) comb: [Row; 2],
    pub(crate) segment_length: Row,
    pub(crate) chord: Row3,
    pub(crate) give: Row,
    pub(crate) gust_phase: [Row; 2],
    /// Capsule indices, as floats so that they compare in the same lanes.
    pub(crate) overlap_capsules: [Row; OVERLAPS],
    pub(crate) overlap_depths: [Row; OVERLAPS],
}

impl GuideBlock {
    pub(crate) fn guide(&self, lane: usize) -> Guide {
        let barycentrics = self.barycentrics.map(|row| row[lane]).into();
        Guide {
            root: Root { triangle: self.triangle[lane], barycentrics },
            comb: self.comb.map(|row| row[lane]).into(),
            segment_length: self.segment_length[lane],
            chord: self.chord.map(|row| row[lane]).into(),
            give: self.give[lane],
            gust_phase: self.gust_phase.map(|row| row[lane]).into(),
            overlaps: core::array::from_fn(|slot| {
                (self.overlap_capsules[slot][lane] as u32, self.overlap_depths[slot][lane])
            }),
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn set_guide(&mut self, lane: usize, guide: &Guide, triangles: &[[u32; 3]]) {
        use crate::lanes::set_lane;
        self.triangle[lane] = guide.root.triangle;
        set_lane(&mut self.corners, lane, triangles[guide.root.triangle as usize]);
        set_lane(&mut self.barycentrics, lane, guide.root.barycentrics.into());
        set_lane(&mut self.comb, lane, guide.comb.into());
        self.segment_length[lane] = guide.segment_length;
        set_lane(&mut self.chord, lane, guide.chord.into());
        self.give[lane] = guide.give;
        set_lane(&mut self.gust_phase, lane, guide.gust_phase.into());
        for (slot, (capsule, depth)) in guide.overlaps.into_iter().enumerate() {
            self.overlap_capsules[slot][lane] = capsule as f32;
            self.overlap_depths[slot][lane] = depth;
        }
    }
}

/// How many points interpolation handles at once.
pub(crate) const RUN: usize = 8;

/// The curves along a strand, for a run of points. Each value is there three times, for x, y and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Profiles {
    pub(crate) stray: [Vec3; RUN],
    pub(crate) clump: [Vec3; RUN],
    pub(crate) kinks: [[[Vec3; RUN]; PHASES]; 2],
}

impl Profiles {
    /// The coarse and the fine kink of a strand.
    #[inline(always)]
    pub(crate) fn kinks_of(&self, strand: usize) -> [&[Vec3; RUN]; 2] {
        let [coarse, fine] = kink_phases(strand);
        [&self.kinks[0][coarse], &self.kinks[1][fine]]
    }
}

/// After this many strands, the kinks' phases repeat.
pub(crate) const KINK_PERIOD: usize = PHASES * PHASES;

/// Which phase of the coarse and of the fine kink a strand has.
#[inline(always)]
pub(crate) fn kink_phases(strand: usize) -> [usize; 2] {
    [strand % PHASES, (strand + strand / PHASES) % PHASES]
}
