//! What is uploaded once for a groom: each strand's root, guides, look, wanders and shelter.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{cast, cast_slice_mut};
use glam::Vec3;

use super::shelter::{Density, Shelter};
use super::{Layout, Texel};
use crate::view::bounds;
use crate::{Error, FurInput, GroomView, grow, interpolate};

/// The texels of a strand before those of its points.
const HEAD: usize = 5;
/// The optical depth that the largest byte stands for. The byte goes as its square root.
const DEEPEST: f32 = 8.0;
/// The radius of a trunk or a neck, as a share of the whole body's longest side.
const RADIUS: f32 = 0.08;

/// A table for each groom of one character, which serves every frame and every level of detail. They are
/// made together, since they shade each other. `body` is the skin at rest.
///
/// # Errors
///
/// If `body` does not have the grooms' vertices, or one is NaN, infinite or huge.
pub fn strand_tables<'g>(
    grooms: impl IntoIterator<Item = impl Into<GroomView<'g>>>,
    layout: Layout,
    body: &FurInput<'_>,
) -> Result<Vec<Vec<Texel>>, Error> {
    build(&Vec::from_iter(grooms.into_iter().map(|groom| groom.into().whole())), layout, body)
}

fn build(
    grooms: &[GroomView<'_>],
    layout: Layout,
    body: &FurInput<'_>,
) -> Result<Vec<Vec<Texel>>, Error> {
    let as_groomed = |&groom: &GroomView<'_>| {
        let (guides, axes) = grow::groomed_guides(&groom, body)?;
        let mut points = vec![Vec3::ZERO; groom.strand_point_count()];
        interpolate(groom, body.positions, &guides, &axes, &mut points).map(|()| points)
    };
    let points: Vec<_> = grooms.iter().map(as_groomed).collect::<Result<_, _>>()?;
    let density = Density::of(grooms, &points);
    Ok(grooms
        .iter()
        .zip(&points)
        .map(|(groom, points)| table(groom, layout, body, points, &density))
        .collect())
}

fn table(
    groom: &GroomView<'_>,
    layout: Layout,
    body: &FurInput<'_>,
    points: &[Vec3],
    density: &Density,
) -> Vec<Texel> {
    let count = groom.points_per_guide();
    let (low, high) = bounds(body.positions.iter().copied());
    let curvature = 1.0 / (RADIUS * (high - low).max_element()).max(1e-9);
    let each = HEAD + count.div_ceil(2);
    // A GPU has no empty buffers or textures.
    let mut table = vec![[0; 4]; layout.padded((groom.strand_count() * each).max(1))];
    let curves = points.chunks(count).zip(groom.wanders().chunks(count));
    let strands = groom.strands().iter().zip(groom.looks()).zip(curves);
    for (record, ((strand, look), (points, wanders))) in table.chunks_mut(each).zip(strands) {
        let with = |[a, b, c]: [u32; 3], last: f32| [a, b, c, last.to_bits()];
        let (corners, (head, tail)) =
            (groom.triangles()[strand.root.triangle as usize], record.split_at_mut(HEAD));
        head.copy_from_slice(&[
            with(corners, strand.root.barycentrics.x),
            with(strand.guides, strand.root.barycentrics.y),
            with(cast(strand.weights), curvature),
            with(cast(look.colours[0]), look.widths[0]),
            with(cast(look.colours[1]), look.widths[1]),
        ]);
        // The shader makes the same axes from the posed triangle.
        let normal = strand.root.sample(groom.triangles(), body.normals).normalize_or_zero();
        let edge = body.positions[corners[1] as usize] - body.positions[corners[0] as usize];
        let side = normal.cross(edge).normalize_or_zero();
        let axes = [side.cross(normal), side, normal];
        for ((stored, &point), &wander) in
            cast_slice_mut::<_, [u32; 2]>(tail).iter_mut().zip(points).zip(wanders)
        {
            *stored = [cast(wander), packed(density.shelter(point, axes))];
        }
    }
    table
}

/// Three signed bytes of the way out, and then the depth.
fn packed(Shelter { way_out, depth }: Shelter) -> u32 {
    let [x, y, z] = (way_out * 127.0).to_array().map(|along| along as i8 as u8);
    u32::from_le_bytes([x, y, z, (libm::sqrtf(depth / DEEPEST) * 255.0 + 0.5) as u8])
}
