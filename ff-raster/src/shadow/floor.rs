//! Soft shadows on the ground. Each is a wide blur of all that blocks the light, darkened by a
//! narrow blur of what is close to the ground, so that it is sharp only around the feet.

use super::{EMPTY, Map, Plane, SKY, SLAB_LEN, TEXEL_LEN, bands};
use crate::frame::Context;
use core::ops::Range;
use glam::Vec3;

/// How far above the ground a caster counts as close, as a share of the map's side.
const CONTACT_REACH: f32 = 0.06;
/// How much of the sky a caster hides for its area, when it is close and when it is not. Something
/// that stands on the ground hides it from the side as well.
const SKY_COVER: (f32, f32) = (1.8, 0.85);

/// The offsets and weights of a bell-shaped blur.
fn taps(radius: usize) -> impl Iterator<Item = (isize, f32)> {
    let offsets = -(radius as isize)..=radius as isize;
    let bell = move |offset: isize| {
        let x = offset as f32 / (radius + 1) as f32;
        (1.0 - x * x) * (1.0 - x * x)
    };
    let total: f32 = offsets.clone().map(bell).sum();
    offsets.map(move |offset| (offset, bell(offset) / total))
}

fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value * weight;
    }
}

fn blur_row(source: &[f32], radius: usize, blurred: &mut [f32]) {
    blurred.fill(0.0);
    for (offset, weight) in taps(radius) {
        let (from, to) = (offset.max(0) as usize, (-offset).max(0) as usize);
        add_scaled(&mut blurred[to..], &source[from..], weight);
    }
}

fn narrow(map: &Map) -> usize {
    map.blur / 4 + 1
}

/// Fills the contact and cover planes of a band that has just been cast.
pub(super) fn blur_rows(context: &Context<'_>, map: &Map, rows: Range<usize>, texels: &mut [f32]) {
    let Some(ground) = context.scene.ground else { return };
    // A texel's height above the ground is linear in map space.
    let up = Vec3::from(map.axes.map(|axis| axis.dot(context.view.up))) / map.texels_per_unit;
    let (origin, per_reach) = (map.point(ground.centre), 1.0 / (CONTACT_REACH * map.size as f32));
    for (y, row) in rows.zip(texels.chunks_exact_mut(map.row_len())) {
        let (slabs, planes) = row.split_at_mut(SLAB_LEN * map.size);
        let mut planes = planes.chunks_exact_mut(map.size);
        let [solid, underside, contact, cover] =
            core::array::from_fn(|_| planes.next().unwrap_or_default());
        // Until they are blurred, cover waits in the contact plane, and contact in the underside's.
        for (x, &[_, _, opacity, _]) in slabs.as_chunks().0.iter().enumerate() {
            let (blocked, depth) = if solid[x] < EMPTY {
                (1.0, underside[x])
            } else if opacity > 0.0 {
                (1.0 - libm::expf(-opacity), underside[x])
            } else {
                (contact[x], underside[x]) = (0.0, 0.0);
                continue;
            };
            let height = (Vec3::new(x as f32 + 0.5, y as f32 + 0.5, depth) - origin).dot(up);
            let closeness = (1.0 - height * per_reach).clamp(0.0, 1.0);
            (contact[x], underside[x]) = (blocked, blocked * closeness);
        }
        blur_row(contact, map.blur, cover);
        blur_row(underside, narrow(map), contact);
    }
}

/// The third phase: blurs down the columns, and leaves the light that reaches the ground.
pub(crate) fn soften(
    context: &Context<'_>,
    texels: &[f32],
    numbers: Range<usize>,
    mut floors: &mut [f32],
) {
    const PIECE: usize = 128;
    for band in bands(&context.layout, numbers) {
        let floor = floors.split_off_mut(..band.texels()).unwrap_or_default();
        let Some(map) = &context.maps[band.map] else { continue };
        let texels = &texels[map.offset * TEXEL_LEN..];
        let (close, distant) = if band.map == SKY { SKY_COVER } else { (1.0, 1.0) };
        for (y, row) in band.rows.zip(floor.chunks_exact_mut(map.size)) {
            for (piece, lit) in row.chunks_mut(PIECE).enumerate() {
                let blur = |plane: Plane, radius: usize| {
                    let mut sums = [0.0; PIECE];
                    for (offset, weight) in taps(radius) {
                        if let Some(y) = y.checked_add_signed(offset).filter(|&y| y < map.size) {
                            let source = &texels[y * map.row_len()..][map.plane(plane)];
                            add_scaled(&mut sums, &source[piece * PIECE..], weight);
                        }
                    }
                    sums
                };
                let (contact, cover) =
                    (blur(Plane::Contact, narrow(map)), blur(Plane::Cover, map.blur));
                for ((lit, contact), cover) in lit.iter_mut().zip(contact).zip(cover) {
                    *lit = (1.0 - contact * close).max(0.0) * (1.0 - cover * distant);
                }
            }
        }
    }
}
