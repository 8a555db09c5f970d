//! A groom, borrowed.

use core::fmt;

use bytemuck::cast_slice;
use glam::Vec3;

use crate::baked::{self, Reader, WRONG_LENGTH};
use crate::check::{self, HUGE, first_beyond};
use crate::detail::LEAST_WHOLE_SHARE;
use crate::families::{Families, TIER_ENDS, TIERS};
use crate::lanes::{LANES, Row, Row3};
use crate::tables::{Guide, GuideBlock, Leaders, Strand, StrandLook, Summary, Wander};
use crate::winding::Windings;
use crate::{Detail, Error, MAX_CAPSULES, MAX_GUIDES, MAX_POINTS, MAX_STRANDS, WidthFade};

/// How many sections a baked groom has.
pub(crate) const SECTIONS: usize = 9;
/// In pixels. A narrower strand often falls between the four samples of a pixel.
const STEADY_WIDTH: f32 = 0.5;

/// A groom used in place, with no allocator, at some level of [`Detail`]. Any number of characters
/// can share the bytes.
#[derive(Clone, Copy)]
pub struct GroomView<'a> {
    pub(crate) summary: &'a Summary,
    pub(crate) windings: Windings,
    rest_positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    pub(crate) blocks: &'a [GuideBlock],
    /// For each block, every point but the root, in its guide's frame.
    pub(crate) shapes: &'a [Row3],
    pub(crate) leaders: &'a [Leaders],
    pub(crate) all_strands: &'a [Strand],
    pub(crate) all_wanders: &'a [Wander],
    looks: &'a [StrandLook],
    fade: WidthFade,
    drawn: usize,
    pub(crate) simulated_tiers: usize,
}

impl<'a> GroomView<'a> {
    /// Checks and borrows the bytes that `Groom::as_bytes` gave, at full detail.
    ///
    /// # Errors
    ///
    /// If they are not a groom, are of another version, are damaged, or are not 16-byte aligned.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        baked::verify(bytes)?;
        let view = Self::read(bytes)?;
        view.check_tables()?;
        Ok(view)
    }

    pub(crate) fn check_tables(&self) -> Result<(), Error> {
        check::intact(self.indices_are_in_range(), "an index is out of range")?;
        check::intact(self.numbers_are_in_range(), "a number is out of range")
    }

    /// Finds the sections and checks their lengths, but not what they hold.
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes, SECTIONS)?;
        let view = Self {
            windings: reader.note()?,
            summary: reader.one()?,
            rest_positions: reader.slice()?,
            triangles: reader.slice()?,
            blocks: reader.slice()?,
            shapes: reader.slice()?,
            leaders: reader.slice()?,
            all_strands: reader.slice()?,
            all_wanders: reader.slice()?,
            looks: reader.slice()?,
            fade: WidthFade::new(0, 1.0),
            drawn: 0,
            simulated_tiers: TIERS,
        };
        let (points, blocks) = (view.points_per_guide(), view.families().blocks_in(TIERS));
        check::intact((2..=MAX_POINTS).contains(&points), "the points per guide are out of range")?;
        let (guides, strands) = (view.summary.guide_count as usize, view.all_strands.len());
        check::intact((1..=MAX_GUIDES).contains(&guides), "they hold no guides, or too many")?;
        check::intact(strands <= MAX_STRANDS, "they hold too many strands")?;
        let agree = view.blocks.len() == blocks
            && view.shapes.len() == blocks * (points - 1)
            && view.leaders.len() == blocks
            && view.all_wanders.len() == strands * points
            && view.looks.len() == view.all_strands.len();
        if agree { Ok(view.whole()) } else { Err(WRONG_LENGTH) }
    }

    /// Whether a pose is a mirror image of the skin that was groomed.
    pub(crate) fn is_mirrored(&self, positions: &[Vec3], normals: &[Vec3]) -> bool {
        let first_tier = &self.blocks[..self.families().blocks_in(1)];
        self.windings.mirror(Windings::of(first_tier, positions, normals))
    }

    fn indices_are_in_range(&self) -> bool {
        let sits_on_its_triangle = |block: &GuideBlock, lane: usize| {
            let corners = block.corners.map(|row| row[lane]);
            self.triangles.get(block.triangle[lane] as usize) == Some(&corners)
        };
        let follow_earlier_tiers = |(block, leaders): (usize, &Leaders)| {
            let end = TIER_ENDS[self.families().tier_of(block * LANES).saturating_sub(1)];
            leaders.iter().all(|&leader| usize::from(leader) < end)
        };
        let is_bound = |(index, strand): (usize, &Strand)| {
            let leaders = self.families().guides_in(self.tiers_for(index + 1));
            (strand.root.triangle as usize) < self.triangles.len()
                && strand.guides.iter().all(|&guide| (guide as usize) < leaders)
        };
        let [coarsest, coarse] = self.summary.coarse_strands;
        self.triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < self.vertex_count())
            && self
                .blocks
                .iter()
                .all(|block| (0..LANES).all(|lane| sits_on_its_triangle(block, lane)))
            && self.leaders.iter().enumerate().all(follow_earlier_tiers)
            && self.all_strands.iter().enumerate().all(is_bound)
            && (coarsest..=self.all_strands.len() as u32).contains(&coarse)
            && self.capsule_count() <= MAX_CAPSULES
    }

    fn numbers_are_in_range(&self) -> bool {
        // Read as floats, the indices among these records are tiny, so they pass, and a wander is
        // its second length.
        let tables: [&[f32]; 6] = [
            cast_slice(self.rest_positions),
            cast_slice(self.blocks),
            cast_slice(self.shapes),
            cast_slice(self.all_wanders),
            cast_slice(self.all_strands),
            cast_slice(self.looks),
        ];
        let mut lengths = self.blocks.iter().flat_map(|block| block.segment_length);
        let extents = [self.summary.reach, self.summary.widest];
        let is_moderate = |wander: &Wander| wander.lengths().x.abs() <= 100.0 * HUGE;
        tables.iter().all(|table| first_beyond(table, 100.0 * HUGE).is_none())
            && self.all_wanders.iter().all(is_moderate)
            && lengths.all(|length| length >= 1e-12)
            && extents.iter().all(|extent| (0.0..=1e6 * HUGE).contains(extent))
            && self.proportions_are_in_range()
    }

    /// Fractions and directions multiply lengths and each other, so they have far less room.
    fn proportions_are_in_range(&self) -> bool {
        let is_small = |value: &f32| value.abs() <= 2.0;
        let guides_fit = |(block, shape): (&GuideBlock, &[Row3])| {
            let mut rows = block.barycentrics.iter().chain(&block.chord).chain(&block.gust_phase);
            let reaches = block.segment_length.map(|length| 2.0 * length * shape.len() as f32);
            let in_reach = |row: &Row| row.iter().zip(reaches).all(|(at, reach)| at.abs() <= reach);
            rows.all(|row| row.iter().all(is_small)) && shape.as_flattened().iter().all(in_reach)
        };
        let strand_fits =
            |strand: &Strand| strand.root.barycentrics.to_array().iter().all(is_small);
        self.blocks.iter().zip(self.shapes.chunks(self.points_per_guide() - 1)).all(guides_fit)
            && self.all_strands.iter().all(strand_fits)
    }

    /// The same groom at another level of detail, which costs nothing to make. Give it to both
    /// halves of a step. Its counts, tables and widths are those of the guides and strands in use,
    /// which are the first of the groom's.
    ///
    /// # Errors
    ///
    /// If a fraction is not from 0 to 1.
    pub fn with_detail(self, detail: Detail) -> Result<Self, Error> {
        detail.check()?;
        let fade = WidthFade::new(self.all_strands.len(), detail.strands);
        let drawn = fade.drawn(self.all_strands.len());
        Ok(Self { fade, drawn, simulated_tiers: detail.simulated_tiers(), ..self })
    }

    /// The same groom at full detail.
    pub(crate) fn whole(self) -> Self {
        let drawn = self.all_strands.len();
        Self { fade: WidthFade::new(drawn, 1.0), drawn, simulated_tiers: TIERS, ..self }
    }

    /// How many tiers of guides the first so many strands follow.
    pub(crate) fn tiers_for(&self, strands: usize) -> usize {
        1 + self.summary.coarse_strands.iter().filter(|&&end| strands > end as usize).count()
    }

    /// How many tiers of guides the strands that are drawn follow.
    pub(crate) fn followed_tiers(&self) -> usize {
        self.tiers_for(self.drawn)
    }

    /// How many tiers of guides are simulated, or followed by a strand that is drawn.
    pub(crate) fn used_tiers(&self) -> usize {
        self.simulated_tiers.max(self.followed_tiers())
    }

    pub(crate) fn families(&self) -> Families {
        Families::of(self.summary.guide_count as usize)
    }

    /// How many tiers buffers for the guides' output hold, which must be `least` or more.
    pub(crate) fn room_for_guides(
        &self,
        least: usize,
        points: &[Vec3],
        axes: &[[Vec3; 2]],
    ) -> Result<usize, Error> {
        let (families, count) = (self.families(), self.points_per_guide());
        let length = |tiers| families.guides_in(tiers) * count;
        let tiers = check::room("guide_points", points.len(), least, length)?;
        check::length("guide_axes", axes.len(), families.guides_in(tiers))?;
        Ok(tiers)
    }

    /// What this level of detail multiplies each strand's width by.
    pub fn width_fade(&self) -> WidthFade {
        self.fade
    }

    /// The furthest that the fur, with its width, can reach beyond a box or a sphere that holds the
    /// skin. It holds in any pose, wind or collision.
    pub fn margin(&self) -> f32 {
        self.summary.reach + 0.5 * self.summary.widest * self.fade.gain
    }

    /// Of the strands as groomed. The first few stand for them all, since they are spread evenly.
    fn mean_width(&self) -> f32 {
        let sample = &self.looks[..self.looks.len().min(64)];
        sample.iter().map(StrandLook::mean_width).sum::<f32>() / sample.len().max(1) as f32
    }

    /// The level of detail for a GPU, where a pixel on the character is this long in model space. Its
    /// strands are wide enough for 4× MSAA to keep them steady. A NaN gives full detail.
    pub fn detail_for_pixel(&self, pixel: f32) -> Detail {
        let share = self.mean_width() / (STEADY_WIDTH * pixel.abs());
        // Further off there is no detail left to lose, so they widen on to a whole pixel, which is steadier.
        let share = share * (0.5 + 1.5 * share).min(1.0);
        let share = if share < 1.0 { share.max(LEAST_WHOLE_SHARE) } else { 1.0 };
        Detail::new(share).for_strand_count(self.all_strands.len())
    }

    /// The lowest and highest corners of a box that holds the skin and all its fur, for culling.
    /// It needs no step. If you already have bounds for the skin, add [`margin`](Self::margin).
    ///
    /// # Errors
    ///
    /// If `positions` has the wrong length, or a vertex is NaN, infinite or huge.
    pub fn bounds(&self, positions: &[Vec3]) -> Result<(Vec3, Vec3), Error> {
        check::length("positions", positions.len(), self.vertex_count())?;
        check::vertices("position", positions)?;
        let (low, high) = bounds(positions.iter().copied());
        let rounding = 64.0 * f32::EPSILON * low.abs().max(high.abs());
        Ok((low - rounding - self.margin(), high + rounding + self.margin()))
    }

    /// How many guides are in use.
    pub fn guide_count(&self) -> usize {
        self.families().guides_in(self.used_tiers())
    }

    /// How many strands are drawn.
    pub fn strand_count(&self) -> usize {
        self.drawn
    }

    /// How many points each guide and each render strand has, the root included.
    pub fn points_per_guide(&self) -> usize {
        self.summary.points_per_guide as usize
    }

    /// How many vertices the skin has.
    pub fn vertex_count(&self) -> usize {
        self.rest_positions.len()
    }

    /// The skin's vertices as they were when the fur was grown. An importer that welds or reorders
    /// vertices breaks a groom, and comparing them with these shows it.
    pub fn rest_positions(&self) -> &'a [Vec3] {
        self.rest_positions
    }

    /// How many capsules the fur was grown with, which come first among a body's.
    pub fn capsule_count(&self) -> usize {
        self.summary.capsule_count as usize
    }

    /// The length of a [`GuideState`](crate::GuideState)'s buffer.
    pub fn state_len(&self) -> usize {
        self.state_len_for(self.simulated_tiers)
    }

    pub(crate) fn state_len_for(&self, tiers: usize) -> usize {
        self.families().blocks_in(tiers) * self.points_per_guide() * 6 * LANES
    }

    /// The length of a buffer for the guides' points.
    pub fn guide_point_count(&self) -> usize {
        self.guide_count() * self.points_per_guide()
    }

    /// The length of a buffer for the render strands' points, widths or colours.
    pub fn strand_point_count(&self) -> usize {
        self.strand_count().saturating_mul(self.points_per_guide())
    }

    /// The skin's triangles, which roots refer to.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        self.triangles
    }

    /// The guides that are in use.
    pub fn guides(&self) -> impl ExactSizeIterator<Item = Guide> + use<'a> {
        let (blocks, segments) = (self.blocks, self.points_per_guide() - 1);
        (0..self.guide_count())
            .map(move |index| blocks[index / LANES].guide(index % LANES, segments))
    }

    /// The interpolation table: one record per render strand. Any prefix is spread evenly.
    pub fn strands(&self) -> &'a [Strand] {
        &self.all_strands[..self.drawn]
    }

    /// One for each point of each render strand, root first.
    pub fn wanders(&self) -> &'a [Wander] {
        &self.all_wanders[..self.strand_point_count()]
    }

    /// Each render strand's widths and colours, before the [`width_fade`](Self::width_fade).
    pub fn looks(&self) -> &'a [StrandLook] {
        &self.looks[..self.drawn]
    }
}

/// The lowest and highest corners of the box around some points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    points.into_iter().fold(empty, |(low, high), point| (low.min(point), high.max(point)))
}

impl fmt::Debug for GroomView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroomView")
            .field("guide_count", &self.guide_count())
            .field("strand_count", &self.strand_count())
            .field("points_per_guide", &self.points_per_guide())
            .finish_non_exhaustive()
    }
}
