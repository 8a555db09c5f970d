//! Where each table lies in a groom's bytes.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{LANES, Row3};
use crate::tables::{GuideBlock, Look, Profiles, RUN, Strand};

pub(crate) const MAGIC: [u8; 8] = *b"ffgroom\0";
pub(crate) const VERSION: u32 = 1;
/// Sections start on cache lines, if the bytes do.
pub(crate) const SECTION_ALIGNMENT: usize = 64;

/// The start of a groom's bytes. The counts fix the whole layout.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub(crate) magic: [u8; 8],
    pub(crate) version: u32,
    pub(crate) points_per_guide: u32,
    pub(crate) guide_count: u32,
    pub(crate) strand_count: u32,
    pub(crate) vertex_count: u32,
    pub(crate) triangle_count: u32,
}

/// The byte range of each section.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    pub(crate) blocks: Range<usize>,
    /// For each block, every point but the root, in its guide's frame.
    pub(crate) shapes: Range<usize>,
    pub(crate) profiles: Range<usize>,
    pub(crate) strands: Range<usize>,
    pub(crate) looks: Range<usize>,
    pub(crate) triangles: Range<usize>,
}

impl Layout {
    /// `None` if the groom would not fit in memory.
    pub(crate) fn of(header: &Header) -> Option<Self> {
        let mut end = size_of::<Header>();
        let mut section = |count: usize, size: usize| {
            let start = end.checked_next_multiple_of(SECTION_ALIGNMENT)?;
            end = start.checked_add(count.checked_mul(size)?)?;
            Some(start..end)
        };
        let points = header.points_per_guide as usize;
        let blocks = (header.guide_count as usize).div_ceil(LANES);
        Some(Self {
            blocks: section(blocks, size_of::<GuideBlock>())?,
            shapes: section(blocks.checked_mul(points.checked_sub(1)?)?, size_of::<Row3>())?,
            profiles: section(points.div_ceil(RUN), size_of::<Profiles>())?,
            strands: section(header.strand_count as usize, size_of::<Strand>())?,
            looks: section(header.strand_count as usize, size_of::<Look>())?,
            triangles: section(header.triangle_count as usize, size_of::<[u32; 3]>())?,
        })
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.triangles.end
    }
}
