//! Render strands as an engine's own interleaved vertices.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::Vec3;

use super::blend::Piece;
use super::runs::Run;
use super::{Sources, TILE};
use crate::check::setting;
use crate::lanes::prefetch_output;
use crate::tables::RUN;
use crate::{Error, SimdLevel};

/// How many points are built at a time on their way to a vertex buffer.
const BATCH: usize = TILE * RUN;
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
}

/// Some strands' attributes, on their way to a vertex buffer.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Batch {
    points: [Vec3; BATCH],
    tangents: [Vec3; BATCH],
    widths: [f32; BATCH],
    colours: [Vec3; BATCH],
}

impl Batch {
    /// Writes a piece's vertices. Its layer's `later` ones follow in the next tile.
    pub(super) fn write(
        &mut self,
        level: SimdLevel,
        sources: &Sources<'_>,
        layout: VertexLayout,
        piece: Piece,
        vertices: &mut [u8],
        later: &[u8],
    ) {
        let (groom, per_strand) = (&sources.groom, sources.groom.points_per_guide());
        let (strands, strand_size) = (BATCH / per_strand, per_strand * layout.stride);
        for (done, vertices) in
            (0..).step_by(strands).zip(vertices.chunks_mut(strands * strand_size))
        {
            let (first, count) = (piece.first + done, vertices.len() / layout.stride);
            sources.build(level, Piece { first, ..piece }, &mut self.points[..count], &[]);
            if layout.tangent.is_some() {
                differences(&self.points[..count], per_strand, &mut self.tangents[..count]);
                let runs = &mut self.tangents.as_chunks_mut().0[..count.div_ceil(RUN)];
                dispatch!(level, simd => normalize(simd, runs));
            }
            if layout.width.is_some() {
                groom.fill_widths(first, &mut self.widths[..count]);
            }
            if layout.colour.is_some() {
                groom.fill_colours(first, &mut self.colours[..count]);
            }
            self.interleave(layout, vertices, later.get(done * strand_size..).unwrap_or_default());
        }
    }

    /// It goes vertex by vertex, since memory that a GPU has mapped is slow to write in any other order.
    #[inline(never)]
    fn interleave(&self, layout: VertexLayout, vertices: &mut [u8], ahead: &[u8]) {
        for (index, vertex) in (0..BATCH).zip(vertices.chunks_exact_mut(layout.stride)) {
            ahead.get(index * layout.stride).inspect(|&byte| prefetch_output(byte));
            put(vertex, Some(layout.position), &self.points[index]);
            put(vertex, layout.tangent, &self.tangents[index]);
            put(vertex, layout.width, &self.widths[index]);
            put(vertex, layout.colour, &self.colours[index]);
        }
    }
}

#[inline(always)]
fn put<T: Pod>(vertex: &mut [u8], offset: Option<usize>, value: &T) {
    if let Some(offset) = offset {
        vertex[offset..][..size_of::<T>()].copy_from_slice(bytes_of(value));
    }
}

/// From the point before each to the point after, within strands of `count` points.
fn differences(points: &[Vec3], count: usize, differences: &mut [Vec3]) {
    let [before, after]: [&[f32]; 2] = [cast_slice(points), cast_slice(&points[2..])];
    let middles: &mut [f32] = cast_slice_mut(&mut differences[1..]);
    for ((middle, before), after) in middles.iter_mut().zip(before).zip(after) {
        *middle = after - before;
    }
    for (points, ends) in points.chunks_exact(count).zip(differences.chunks_exact_mut(count)) {
        ends[0] = points[1] - points[0];
        ends[count - 1] = points[count - 1] - points[count - 2];
    }
}

/// A vector with no direction becomes +Y.
#[inline(always)]
fn normalize<S: Simd>(simd: S, runs: &mut [[Vec3; RUN]]) {
    for vectors in runs {
        let run = Run::load(simd, vectors);
        let [x, y, z] = (run * run).components();
        let scale = f32x8::splat(simd, 1.0) / (x + y + z).sqrt();
        if (scale.simd_gt(0.0) & scale.simd_lt(f32::INFINITY)).all_true() {
            (run * Run::spread(scale)).store(vectors);
        } else {
            vectors.iter_mut().for_each(|vector| *vector = vector.normalize_or(Vec3::Y));
        }
    }
}
