//! A groom, borrowed.

use core::fmt;

use bytemuck::cast_slice;
use glam::Vec3;

use crate::check::{self, HUGE, first_beyond};
use crate::lanes::{LANES, Row3};
use crate::layout::{Header, Layout, MAGIC, VERSION};
use crate::tables::{Guide, GuideBlock, Look, Profiles, RUN, Strand, kink_phases};
use crate::{Error, MAX_POINTS};

/// A groom used in place, with no allocator. Any number of characters can share one.
#[derive(Clone, Copy)]
pub struct GroomView<'a> {
    header: &'a Header,
    pub(crate) blocks: &'a [GuideBlock],
    pub(crate) shapes: &'a [Row3],
    pub(crate) profiles: &'a [Profiles],
    strands: &'a [Strand],
    looks: &'a [Look],
    triangles: &'a [[u32; 3]],
}

impl<'a> GroomView<'a> {
    /// Checks and borrows the bytes that `Groom::as_bytes` gave.
    ///
    /// # Errors
    ///
    /// If they are not 16-byte aligned, are cut short, or hold an index or number out of range.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let require = |ok, reason| if ok { Ok(()) } else { Err(Error::BadGroom { reason }) };
        require(bytes.len() >= size_of::<Header>(), "they are shorter than the header")?;
        if !bytes.as_ptr().addr().is_multiple_of(16) {
            return Err(Error::Misaligned);
        }
        let header: &Header = bytemuck::from_bytes(&bytes[..size_of::<Header>()]);
        require(header.magic == MAGIC, "they do not start with `ffgroom`")?;
        require(header.version == VERSION, "the version or byte order is unknown")?;
        let points = header.points_per_guide as usize;
        require((2..=MAX_POINTS).contains(&points), "the points per guide are out of range")?;
        let layout = Layout::of(header).filter(|layout| layout.byte_count() == bytes.len());
        let reason = "their length is not what the header says";
        let view = Self::from_checked(bytes, &layout.ok_or(Error::BadGroom { reason })?);
        require(view.indices_are_in_range(), "an index is out of range")?;
        require(view.numbers_are_in_range(), "a number is out of range")?;
        Ok(view)
    }

    pub(crate) fn from_checked(bytes: &'a [u8], layout: &Layout) -> Self {
        Self {
            header: bytemuck::from_bytes(&bytes[..size_of::<Header>()]),
            blocks: cast_slice(&bytes[layout.blocks.clone()]),
            shapes: cast_slice(&bytes[layout.shapes.clone()]),
            profiles: cast_slice(&bytes[layout.profiles.clone()]),
            strands: cast_slice(&bytes[layout.strands.clone()]),
            looks: cast_slice(&bytes[layout.looks.clone()]),
            triangles: cast_slice(&bytes[layout.triangles.clone()]),
        }
    }

    fn indices_are_in_range(&self) -> bool {
        let Header { vertex_count, guide_count, triangle_count, .. } = *self.header;
        let sits_on_its_triangle = |block: &GuideBlock, lane: usize| {
            let corners = block.corners.map(|row| row[lane]);
            self.triangles.get(block.triangle[lane] as usize) == Some(&corners)
        };
        self.triangles.as_flattened().iter().all(|&vertex| vertex < vertex_count)
            && self
                .blocks
                .iter()
                .all(|block| (0..LANES).all(|lane| sits_on_its_triangle(block, lane)))
            && self.strands.iter().all(|strand| {
                strand.root.triangle < triangle_count
                    && strand.guides.iter().all(|&guide| guide < guide_count)
            })
    }

    fn numbers_are_in_range(&self) -> bool {
        // Read as floats, the indices among these records are tiny, so they pass.
        let tables: [&[f32]; 5] = [
            cast_slice(self.blocks),
            cast_slice(self.shapes),
            cast_slice(self.profiles),
            cast_slice(self.strands),
            cast_slice(self.looks),
        ];
        let mut lengths = self.blocks.iter().flat_map(|block| block.segment_length);
        tables.iter().all(|table| first_beyond(table, 100.0 * HUGE).is_none())
            && lengths.all(|length| length >= 1e-12)
    }

    /// How many guides are simulated.
    pub fn guide_count(&self) -> usize {
        self.header.guide_count as usize
    }

    /// How many strands are drawn.
    pub fn strand_count(&self) -> usize {
        self.strands.len()
    }

    /// How many points each guide and each render strand has, the root included.
    pub fn points_per_guide(&self) -> usize {
        self.header.points_per_guide as usize
    }

    /// How many vertices the skin has.
    pub fn vertex_count(&self) -> usize {
        self.header.vertex_count as usize
    }

    /// The length of a [`GuideState`](crate::GuideState)'s buffer.
    pub fn state_len(&self) -> usize {
        self.blocks.len() * self.points_per_guide() * 6 * LANES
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

    /// Each guide, with its groomed points in its own frame. The root, at zero, is left out.
    pub fn guides(
        &self,
    ) -> impl ExactSizeIterator<Item = (Guide, impl Iterator<Item = Vec3> + use<'a>)> + use<'a>
    {
        let Self { blocks, shapes, .. } = *self;
        let segments = self.points_per_guide() - 1;
        (0..self.guide_count()).map(move |index| {
            let (block, lane) = (index / LANES, index % LANES);
            let shape = shapes[block * segments..][..segments].iter();
            (blocks[block].guide(lane), shape.map(move |rows| rows.map(|row| row[lane]).into()))
        })
    }

    /// The interpolation table: one record per render strand.
    pub fn strands(&self) -> &'a [Strand] {
        self.strands
    }

    /// The values of a strand's coarse and fine kink waves at each of its points.
    pub fn kink_waves(&self, strand: usize) -> impl Iterator<Item = [f32; 2]> + use<'a> {
        let (profiles, [coarse, fine]) = (self.profiles, kink_phases(strand));
        (0..self.points_per_guide()).map(move |point| {
            let kinks = &profiles[point / RUN].kinks;
            [kinks[0][coarse][point % RUN].x, kinks[1][fine][point % RUN].x]
        })
    }

    /// Writes the width and the colour at every point of every render strand. They never change.
    ///
    /// # Errors
    ///
    /// If a buffer's length is not [`strand_point_count`](Self::strand_point_count).
    pub fn write_appearance(&self, widths: &mut [f32], colours: &mut [Vec3]) -> Result<(), Error> {
        check::length("widths", widths.len(), self.strand_point_count())?;
        check::length("colours", colours.len(), self.strand_point_count())?;
        let points = self.points_per_guide();
        let strands = widths.chunks_exact_mut(points).zip(colours.chunks_exact_mut(points));
        for (look, (widths, colours)) in self.looks.iter().zip(strands) {
            for (point, (width, colour)) in widths.iter_mut().zip(colours).enumerate() {
                let along = point as f32 / (points - 1) as f32;
                // A hair keeps its thickness for most of its length, then tapers.
                let taper = along * along;
                *width = look.widths[0] * (1.0 - taper) + look.widths[1] * taper;
                *colour = look.colours[0] * (1.0 - along) + look.colours[1] * along;
            }
        }
        Ok(())
    }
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
