//! Render strands as an engine's own interleaved vertices.

use bytemuck::{Pod, bytes_of};
use glam::Vec3;

use crate::check::setting;
use crate::{Error, GroomView};

const MAX_STRIDE: usize = 65_536;

/// Where a point's attributes go in a vertex, in bytes. Each is made of `f32`s, at any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexLayout {
    /// From one vertex to the next, up to 65,536.
    pub stride: usize,
    /// The offset of the position in model space: three floats.
    pub position: usize,
    /// The offset of the unit direction toward the tip: three floats.
    pub tangent: Option<usize>,
    /// The offset of the width at this level of detail: one float.
    pub width: Option<usize>,
    /// The offset of the colour in linear RGB: three floats.
    pub colour: Option<usize>,
}

impl VertexLayout {
    /// A layout in which only the position is written.
    pub const fn new(stride: usize, position: usize) -> Self {
        Self { stride, position, tangent: None, width: None, colour: None }
    }

    /// Sets [`tangent`](Self::tangent).
    #[must_use]
    pub const fn with_tangent(self, offset: usize) -> Self {
        Self { tangent: Some(offset), ..self }
    }

    /// Sets [`width`](Self::width).
    #[must_use]
    pub const fn with_width(self, offset: usize) -> Self {
        Self { width: Some(offset), ..self }
    }

    /// Sets [`colour`](Self::colour).
    #[must_use]
    pub const fn with_colour(self, offset: usize) -> Self {
        Self { colour: Some(offset), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        setting("stride", (12..=MAX_STRIDE).contains(&self.stride), "from 12 to 65536")?;
        let attributes = [
            ("position", Some(self.position), 12),
            ("tangent", self.tangent, 12),
            ("width", self.width, 4),
            ("colour", self.colour, 12),
        ];
        for (index, &(name, offset, size)) in attributes.iter().enumerate() {
            let Some(start) = offset else { continue };
            setting(name, start <= self.stride - size, "an offset that ends within the stride")?;
            let overlaps = attributes[..index].iter().any(|&(_, other, other_size)| {
                other.is_some_and(|other| start < other + other_size && other < start + size)
            });
            setting(name, !overlaps, "an offset clear of the other attributes")?;
        }
        Ok(())
    }

    /// Writes the strands from `first` on, whose `points` are given.
    pub(crate) fn write(
        &self,
        groom: &GroomView<'_>,
        first: usize,
        points: &[Vec3],
        vertices: &mut [u8],
    ) {
        let (count, fade) = (groom.points_per_guide(), groom.width_fade());
        let spacing = groom.profiles.iter().flat_map(|run| &run.stray);
        let strands = points.chunks(count).zip(vertices.chunks_mut(count * self.stride));
        for (strand, (points, vertices)) in (first..).zip(strands) {
            let (look, scale) = (&groom.looks()[strand], fade.scale(strand));
            let vertices = vertices.chunks_mut(self.stride).zip(spacing.clone());
            for (index, (vertex, along)) in vertices.enumerate() {
                put(vertex, self.position, points[index]);
                if let Some(offset) = self.tangent {
                    let run = points[(index + 1).min(count - 1)] - points[index.saturating_sub(1)];
                    put(vertex, offset, run.normalize_or(Vec3::Y));
                }
                if let Some(offset) = self.width {
                    put(vertex, offset, look.at(along.x).0 * scale);
                }
                if let Some(offset) = self.colour {
                    put(vertex, offset, look.at(along.x).1);
                }
            }
        }
    }
}

#[inline(always)]
fn put<T: Pod>(vertex: &mut [u8], offset: usize, value: T) {
    vertex[offset..][..size_of::<T>()].copy_from_slice(bytes_of(&value));
}
