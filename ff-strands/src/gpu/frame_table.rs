//! What one character uploads each frame: the skin, and the guides in fixed point.

use bytemuck::{cast, cast_slice_mut};
use glam::{Vec3, Vec3A};

use super::{Layout, Texel};
use crate::{Error, FurInput, GroomView, check};

const HEADER: usize = 2;
/// A vector is three signed numbers of this many bits, in half a texel.
const BITS: u32 = 21;
/// What 1 is stored as. That leaves room for twice as much.
const ONE: f32 = (1 << (BITS - 2)) as f32;
/// Adding this rounds a small float, and leaves it as a signed whole number in the sum's low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// A texel for the two axes, and one for every two points.
fn texels_per_guide(groom: &GroomView<'_>) -> usize {
    1 + groom.points_per_guide().div_ceil(2)
}

/// Guides that no drawn strand follows are left out.
fn guide_count(groom: &GroomView<'_>) -> usize {
    groom.families().guides_in(groom.followed_tiers())
}

pub(super) fn len(groom: &GroomView<'_>) -> usize {
    HEADER + groom.vertex_count() + guide_count(groom) * texels_per_guide(groom)
}

/// Writes one frame's table at the start of `table`, and returns the texels to upload. It takes the
/// place of [`interpolate`](crate::interpolate). `body` is what the simulation was given, and the guides
/// are what it wrote. A [`Fur`](crate::Fur) has a method of the same name.
///
/// # Errors
///
/// If `table` is shorter than [`Layout::frame_len`], another slice has the wrong length, or a vertex is
/// NaN, infinite or huge.
pub fn write_frame_table<'t, 'g>(
    groom: impl Into<GroomView<'g>>,
    layout: Layout,
    body: &FurInput<'_>,
    guide_points: &[Vec3],
    guide_axes: &[[Vec3; 2]],
    table: &'t mut [Texel],
) -> Result<&'t [Texel], Error> {
    write(groom.into(), layout, body, guide_points, guide_axes, table)
}

fn write<'t>(
    groom: GroomView<'_>,
    layout: Layout,
    &FurInput { positions, normals, .. }: &FurInput<'_>,
    guide_points: &[Vec3],
    guide_axes: &[[Vec3; 2]],
    table: &'t mut [Texel],
) -> Result<&'t [Texel], Error> {
    let needed = layout.frame_len(groom);
    check::length("table", table.len().min(needed), needed)?;
    check::length("positions", positions.len(), groom.vertex_count())?;
    check::length("normals", normals.len(), groom.vertex_count())?;
    groom.room_for_guides(groom.followed_tiers(), guide_points, guide_axes)?;
    check::vertices("position", positions)?;
    check::vertices("normal", normals)?;

    let (header, rest) = table[..len(&groom)].split_at_mut(HEADER);
    let (skin, guides) = rest.split_at_mut(positions.len());
    // No guide is longer than the groom's reach, and none stretches.
    let (reach, fade) = (groom.summary.reach.max(1e-12), groom.width_fade());
    let counts = [groom.points_per_guide(), groom.strand_count(), groom.vertex_count()];
    let [points, strands, vertices] = counts.map(|count| count as u32);
    header[0] = [points, strands, vertices, (reach / ONE).to_bits()];
    header[1] = cast([fade.end, fade.band, fade.gain, 0.0]);
    for ((texel, position), &normal) in skin.iter_mut().zip(positions).zip(normals) {
        let [x, y, z] = position.to_array().map(f32::to_bits);
        *texel = [x, y, z, packed_normal(normal)];
    }
    let records = guides.chunks_exact_mut(texels_per_guide(&groom));
    let curves = guide_points.chunks_exact(groom.points_per_guide()).zip(guide_axes);
    for (record, (points, axes)) in records.zip(curves) {
        write_guide(points, axes, ONE / reach, cast_slice_mut(record));
    }
    Ok(&table[..needed])
}

#[inline(always)]
fn write_guide(points: &[Vec3], axes: &[Vec3; 2], scale: f32, record: &mut [[u32; 2]]) {
    let (head, offsets) = record.split_at_mut(2);
    for (stored, &axis) in head.iter_mut().zip(axes) {
        *stored = fixed(Vec3A::from(axis) * ONE);
    }
    let root = Vec3A::from(points[0]);
    for (stored, &point) in offsets.iter_mut().zip(points) {
        *stored = fixed((Vec3A::from(point) - root) * scale);
    }
}

/// Rounds to whole numbers of [`BITS`] bits, with x the lowest.
#[inline(always)]
fn fixed(vector: Vec3A) -> [u32; 2] {
    let [x, y, z] = whole(vector, BITS).map(u64::from);
    cast(x | y << BITS | z << (2 * BITS))
}

/// Three signed numbers of ten bits, with x the lowest. Only the direction is kept.
#[inline(always)]
fn packed_normal(normal: Vec3) -> u32 {
    let normal = Vec3A::from(normal);
    let [x, y, z] = whole(normal * (511.0 / normal.length().max(1e-20)), 10);
    x | y << 10 | z << 20
}

#[inline(always)]
fn whole(vector: Vec3A, bits: u32) -> [u32; 3] {
    (vector + ROUNDER).to_array().map(|sum| sum.to_bits() & ((1 << bits) - 1))
}
