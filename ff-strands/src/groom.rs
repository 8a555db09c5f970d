//! A groom, owned.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::Vec3;

use crate::lanes::{LANES, Row3, set_lane};
use crate::layout::{Header, Layout, MAGIC, SECTION_ALIGNMENT, VERSION};
use crate::tables::GuideBlock;
use crate::{Error, GroomSettings, GroomView, Skin, grow};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; SECTION_ALIGNMENT]);

/// Fur as grown on one skin: guides, render strands, widths and colours. It never changes, and any
/// number of characters can share it.
#[derive(Clone, PartialEq)]
pub struct Groom {
    storage: Vec<CacheLine>,
    layout: Layout,
    point_counts: Vec<u32>,
    widths: Vec<f32>,
    colours: Vec<Vec3>,
}

impl Groom {
    /// Grows fur on a skin in its rest pose. The same skin and settings give the same groom.
    ///
    /// # Errors
    ///
    /// If a setting, vertex, triangle, mask, colour or capsule is bad, or no skin is left to grow on.
    pub fn grow(skin: &Skin<'_>, settings: &GroomSettings) -> Result<Self, Error> {
        let grown = grow::grow(skin, settings)?;
        let header = Header {
            magic: MAGIC,
            version: VERSION,
            points_per_guide: settings.points_per_guide as u32,
            guide_count: grown.guides.len() as u32,
            strand_count: grown.strands.len() as u32,
            vertex_count: skin.positions.len() as u32,
            triangle_count: skin.triangles.len() as u32,
        };
        let too_large = Error::BadSetting { name: "strand_count", expected: "small enough to fit" };
        let layout = Layout::of(&header).ok_or(too_large)?;
        let mut storage =
            vec![CacheLine::zeroed(); layout.byte_count().div_ceil(SECTION_ALIGNMENT)];
        let bytes: &mut [u8] = cast_slice_mut(&mut storage);
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        bytes[layout.profiles.clone()].copy_from_slice(cast_slice(&grown.profiles));
        bytes[layout.strands.clone()].copy_from_slice(cast_slice(&grown.strands));
        bytes[layout.looks.clone()].copy_from_slice(cast_slice(&grown.looks));
        bytes[layout.triangles.clone()].copy_from_slice(cast_slice(skin.triangles));

        let segments = settings.points_per_guide - 1;
        for slot in 0..grown.guides.len().next_multiple_of(LANES) {
            let guide = &grown.guides[slot.min(grown.guides.len() - 1)];
            let (block, lane) = (slot / LANES, slot % LANES);
            let blocks: &mut [GuideBlock] = cast_slice_mut(&mut bytes[layout.blocks.clone()]);
            blocks[block].set_guide(lane, &guide.record, skin.triangles);
            let shapes: &mut [Row3] = cast_slice_mut(&mut bytes[layout.shapes.clone()]);
            for (rows, point) in shapes[block * segments..].iter_mut().zip(&guide.shape[1..]) {
                set_lane(rows, lane, point.to_array());
            }
        }

        let view = GroomView::from_checked(bytes, &layout);
        let mut widths = vec![0.0; view.strand_point_count()];
        let mut colours = vec![Vec3::ZERO; view.strand_point_count()];
        view.write_appearance(&mut widths, &mut colours)?;
        let point_counts = vec![header.points_per_guide; view.strand_count()];
        Ok(Self { storage, layout, point_counts, widths, colours })
    }

    /// The borrowed form, which has the counts and the tables.
    pub fn view(&self) -> GroomView<'_> {
        GroomView::from_checked(self.as_bytes(), &self.layout)
    }

    /// The bytes that [`GroomView::new`] opens.
    pub fn as_bytes(&self) -> &[u8] {
        &cast_slice(&self.storage)[..self.layout.byte_count()]
    }

    /// The number of points in each render strand.
    pub fn point_counts(&self) -> &[u32] {
        &self.point_counts
    }

    /// The width at each point of each render strand.
    pub fn widths(&self) -> &[f32] {
        &self.widths
    }

    /// The colour at each point of each render strand, in linear RGB.
    pub fn colours(&self) -> &[Vec3] {
        &self.colours
    }
}

impl fmt::Debug for Groom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Groom").field(&self.view()).finish()
    }
}
