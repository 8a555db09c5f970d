//! Blends ribbons into a tile, front to back.

use super::{Samples, ribbon::Ribbon};
use crate::lanes::{Floats, LANES, Maths, Vectors, lane_numbers, load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;

/// A sample with less than this left clear is full, which also keeps it from going subnormal.
const FULL: f32 = 1e-4;

pub(super) fn blend(
    level: Level,
    ribbons: &[Ribbon],
    order: &[u32],
    colours: &[[f32; 4]],
    samples: &mut Samples<'_>,
) {
    dispatch!(level, simd => blend_all(simd, ribbons, order, colours, samples));
}

#[inline(always)]
fn blend_all<S: Simd>(
    simd: S,
    ribbons: &[Ribbon],
    order: &[u32],
    colours: &[[f32; 4]],
    samples: &mut Samples<'_>,
) {
    // Equal lengths let one bounds check serve every plane.
    let len = samples.nearness.len();
    let [red, green, blue] = &mut samples.light;
    let mut target = Target {
        nearness: samples.nearness,
        clear: &mut samples.clear[..len],
        light: [&mut red[..len], &mut green[..len], &mut blue[..len]],
        stride: samples.stride,
        size: [samples.rect.width() as f32, samples.rect.height() as f32],
    };
    for &index in order {
        let ribbon = &ribbons[index as usize];
        let ends = &colours[usize::from(ribbon.knot)..][..2];
        let ends = [Vec3::from_slice(&ends[0]), Vec3::from_slice(&ends[1])];
        let across = target.size[usize::from(ribbon.steep == 0)];
        let (mut first, end) = (ribbon.start as i32, ribbon.end);
        while (first as f32) < end {
            let slices = Slices::new(simd, ribbon, ends, first as f32, across);
            if ribbon.steep == 0 {
                target.blend_columns(simd, &slices, first as usize);
            } else {
                target.blend_rows(simd, &slices, first as usize);
            }
            first += LANES as i32;
        }
    }
}

/// A ribbon where it passes eight successive samples on its main axis.
struct Slices<S: Simd> {
    /// How much of each sample's length it passes.
    length: Floats<S>,
    /// The interval that it covers on the other axis, inside the tile.
    low: Floats<S>,
    high: Floats<S>,
    nearness: Floats<S>,
    colour: Vectors<S>,
}

impl<S: Simd> Slices<S> {
    #[inline(always)]
    fn new(simd: S, ribbon: &Ribbon, colours: [Vec3; 2], first: f32, across: f32) -> Self {
        let edge = lane_numbers(simd) + first;
        let (from, to) = (edge.max(ribbon.start).min(ribbon.end), (edge + 1.0).min(ribbon.end));
        let along = ((from + to) * 0.5 - ribbon.origin) * ribbon.per_length;
        let middle = along * ribbon.middle[1] + ribbon.middle[0];
        let reach = along * ribbon.reach[1] + ribbon.reach[0];
        Self {
            length: to - from,
            low: (middle - reach).within(0.0, across),
            high: (middle + reach).within(0.0, across),
            nearness: along * ribbon.nearness[1] + ribbon.nearness[0],
            colour: Vectors::scale(colours[1] - colours[0], along.saturate()) + colours[0],
        }
    }
}

struct Target<'a> {
    nearness: &'a [f32],
    clear: &'a mut [f32],
    light: [&'a mut [f32]; 3],
    stride: usize,
    size: [f32; 2],
}

impl Target<'_> {
    /// Each slice is a column.
    #[inline(always)]
    fn blend_columns<S: Simd>(&mut self, simd: S, slices: &Slices<S>, column: usize) {
        let (mut row, bottom) = (slices.low.reduce_min() as i32, slices.high.reduce_max());
        while (row as f32) < bottom {
            let top = splat(simd, row as f32);
            let cover = (slices.high.min(top + 1.0) - slices.low.max(top)).max(0.0) * slices.length;
            self.cover(
                simd,
                row as usize * self.stride + column,
                cover,
                slices.nearness,
                slices.colour,
            );
            row += 1;
        }
    }

    /// Each slice is a row.
    #[inline(always)]
    fn blend_rows<S: Simd>(&mut self, simd: S, slices: &Slices<S>, first_row: usize) {
        let columns = slices.low.whole();
        for lane in
            0..slices.length.simd_gt(0.0).to_bitmask().trailing_ones().min(LANES as u32) as usize
        {
            let (mut column, high) = (columns[lane], slices.high[lane]);
            let (nearness, colour) = (
                splat(simd, slices.nearness[lane]),
                Vectors::splat(simd, slices.colour.lane(lane)),
            );
            loop {
                let left = lane_numbers(simd) + column as f32;
                let cover = ((left + 1.0).min(high) - left.max(slices.low[lane])).max(0.0)
                    * slices.length[lane];
                self.cover(
                    simd,
                    (first_row + lane) * self.stride + column as usize,
                    cover,
                    nearness,
                    colour,
                );
                column += LANES as i32;
                if column as f32 >= high {
                    break;
                }
            }
        }
    }

    /// Covers a share of what is still clear in eight samples, where no triangle is nearer.
    #[inline(always)]
    fn cover<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        share: Floats<S>,
        nearness: Floats<S>,
        colour: Vectors<S>,
    ) {
        let clear = load(simd, self.clear, at);
        let shows = nearness.simd_ge(load(simd, self.nearness, at)) & clear.simd_gt(FULL);
        let taken = shows.select(share * clear, splat(simd, 0.0));
        let light = Vectors::load_planes(simd, &self.light, at) + colour * taken;
        store(clear - taken, self.clear, at);
        let [red, green, blue] = &mut self.light;
        store(light.x, red, at);
        store(light.y, green, at);
        store(light.z, blue, at);
    }
}
