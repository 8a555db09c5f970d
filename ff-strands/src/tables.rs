//! The records that a groom is made of.

use core::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::families::TIERS;
use crate::lanes::{LANES, Row, Row3};

/// How many capsules a guide can overlap at rest without being pushed by them.
pub(crate) const OVERLAPS: usize = 4;

/// A place on the skin.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct StrandRoot {
    /// An index into the skin's triangles.
    pub triangle: u32,
    /// The weights of the triangle's second and third corners. The first has the remainder.
    pub barycentrics: Vec2,
}

impl StrandRoot {
    #[cfg(feature = "alloc")]
    pub(crate) fn centre_of(triangle: usize) -> Self {
        Self { triangle: triangle as u32, barycentrics: Vec2::splat(1.0 / 3.0) }
    }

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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guide {
    /// Where it grows.
    pub root: StrandRoot,
    /// Its length, which its segments share equally.
    pub length: f32,
}

/// What the solver knows of a guide.
///
/// Its frame has Z along the skin's interpolated normal, X along `comb` made perpendicular to that,
/// and Y = Z × X.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub(crate) struct GuideRecord {
    pub(crate) root: StrandRoot,
    /// The comb direction, as weights of the edges from the triangle's first corner to the others.
    pub(crate) comb: Vec2,
    pub(crate) segment_length: f32,
    /// The unit direction from root to tip, in the guide's frame.
    pub(crate) chord: Vec3,
    /// How far forces bend it, relative to a guide of the groom's full length.
    pub(crate) give: f32,
    /// The cosine and sine of its gust phase.
    pub(crate) gust_phase: Vec2,
    /// The capsules that it overlaps at rest: an index, and how much thinner that capsule is to
    /// this guide. Unused entries have depth zero.
    pub(crate) overlaps: [(u32, f32); OVERLAPS],
}

/// How one render strand follows the guides. The crate's front page gives the formula,
/// under "On the GPU".
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Strand {
    /// Where it grows.
    pub root: StrandRoot,
    /// The guides whose offsets it borrows, the dominant one first.
    pub guides: [u32; 3],
    /// The weight of each. Their sum is about the strand's length relative to the guides'.
    pub weights: [f32; 3],
}

/// How far one point of a render strand is from the mix of its guides, as lengths along the dominant
/// guide's two axes. It holds the strand's clumping, stray and kink.
///
/// Each length is the upper 16 bits of an `f32`. The first is in the word's lower half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Wander(u32);

impl Wander {
    pub(crate) const HIGH: u32 = 0xffff_0000;

    /// Rounds each length to within 0.4% of itself.
    #[cfg(feature = "alloc")]
    pub(crate) fn new(lengths: Vec2) -> Self {
        // A length too small to see could make a denormal, which is slow.
        let round =
            |length: f32| if length.abs() < 1e-20 { 0 } else { (length.to_bits() + 0x8000) >> 16 };
        Self(round(lengths.x) | round(lengths.y) << 16)
    }

    /// The two lengths.
    #[inline]
    pub fn lengths(self) -> Vec2 {
        Vec2::new(f32::from_bits(self.0 << 16), f32::from_bits(self.0 & Self::HIGH))
    }
}

/// A render strand's width and colour, at the root and at the tip.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct StrandLook {
    /// The diameters. They blend with the square of the way along the strand.
    pub widths: [f32; 2],
    /// In linear RGB. They blend evenly along the strand.
    pub colours: [Vec3; 2],
}

impl StrandLook {
    /// Along the strand's whole length.
    pub(crate) fn mean_width(&self) -> f32 {
        (2.0 * self.widths[0] + self.widths[1]) / 3.0
    }
}

/// What a groom's tables do not say for themselves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Summary {
    pub(crate) points_per_guide: u32,
    pub(crate) guide_count: u32,
    pub(crate) capsule_count: u32,
    /// How many of the first strands follow only the first tier of guides, and only the first two.
    pub(crate) coarse_strands: [u32; TIERS - 1],
    /// The furthest that a point can be from the hull of the skin, in any pose.
    pub(crate) reach: f32,
    /// The greatest width of any strand.
    pub(crate) widest: f32,
}

/// For each guide of a block, the one in its family that it follows when it is not simulated.
pub(crate) type Leaders = [u8; LANES];

/// Sixteen guides of one family and tier, field by field. The last block repeats its last guide.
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
    pub(crate) fn guide(&self, lane: usize, segments: usize) -> Guide {
        let barycentrics = self.barycentrics.map(|row| row[lane]).into();
        Guide {
            root: StrandRoot { triangle: self.triangle[lane], barycentrics },
            length: self.segment_length[lane] * segments as f32,
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn set_guide(&mut self, lane: usize, guide: &GuideRecord, triangles: &[[u32; 3]]) {
        use crate::lanes::set_lane;
        self.triangle[lane] = guide.root.triangle;
        set_lane(&mut self.corners, lane, triangles[guide.root.triangle as usize]);
        set_lane(&mut self.barycentrics, lane, guide.root.barycentrics.into());
        set_lane(&mut self.comb, lane, guide.comb.into());
        self.segment_length[lane] = guide.segment_length;
        set_lane(&mut self.chord, lane, guide.chord.into());
        self.give[lane] = guide.give;
        set_lane(&mut self.gust_phase, lane, guide.gust_phase.into());
        self.set_overlaps(lane, guide.overlaps);
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn set_overlaps(&mut self, lane: usize, overlaps: [(u32, f32); OVERLAPS]) {
        for (slot, (capsule, depth)) in overlaps.into_iter().enumerate() {
            self.overlap_capsules[slot][lane] = capsule as f32;
            self.overlap_depths[slot][lane] = depth;
        }
    }
}

/// How many points interpolation handles at once.
pub(crate) const RUN: usize = 8;

/// The render strands come in this many layers, each of which covers the whole skin. Strands at the
/// same place in different layers make up a column.
pub(crate) const LAYERS: usize = 32;
/// The layers that follow coarse guides. In the deeper ones, a column's strands are neighbours.
pub(crate) const SHALLOW_LAYERS: usize = LAYERS / 8;

/// How many strands a layer has. It is odd, so that the layers do not compete for the same
/// places in the cache.
pub(crate) fn column_count(strands: usize) -> usize {
    strands.div_ceil(LAYERS) | 1
}
