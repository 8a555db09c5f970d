//! Queues the ribbons that show in a tile, then shades, sorts and blends them.

use super::ribbon::{Pieces, Ribbon, Ribbons};
use super::{Painter, Samples, blend, sort};
use crate::lanes::{LANES, Vectors, apart, lane_numbers, load_padded, runs, set_bits, splat};
use crate::layout::{take, words};
use crate::survey::Kind;
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use fearless_simd::{dispatch, prelude::*};

/// Lines come forward by this share of their depth, so that one on a surface shows.
const LINE_LIFT: f32 = 1.003;
/// The nearness of lines that are on top.
const ON_TOP: f32 = 1e19;

/// An end of a ribbon. Once it is shaded, its first three words hold its colour.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Knot {
    /// The point in its batch.
    pub point: u32,
    /// The first and last points of its strand. For a line, `root` is its index.
    pub root: u32,
    pub tip: u32,
    /// The batch, or [`Knot::LINE`].
    pub batch: u32,
}

impl Knot {
    pub(super) const LINE: u32 = u32::MAX;
}

/// The ribbons that wait to be drawn.
pub(super) struct Queue<'a> {
    ribbons: &'a mut [Ribbon],
    /// Each ribbon's distance: any number that grows with depth.
    distances: &'a mut [u32],
    spare: &'a mut [u32],
    knots: &'a mut [Knot],
    len: usize,
    knot_len: usize,
}

impl<'a> Queue<'a> {
    pub(super) fn words(capacity: usize) -> usize {
        words::<Ribbon>(capacity) + 2 * words::<u32>(capacity) + words::<Knot>(2 * capacity)
    }

    pub(super) fn new(capacity: usize, scratch: &mut &'a mut [u32]) -> Self {
        Self {
            ribbons: take(scratch, capacity),
            distances: take(scratch, capacity),
            spare: take(scratch, capacity),
            knots: take(scratch, 2 * capacity),
            len: 0,
            knot_len: 0,
        }
    }

    /// Adds the visible ribbons whose distances are in `slab`, unless they do not all fit.
    /// `knot` describes the point of lane zero.
    #[inline(always)]
    fn push(&mut self, ribbons: &Ribbons, slab: &Range<u32>, knot: Knot) -> bool {
        let distance = |lane: usize| !ribbons.order[lane % LANES].to_bits();
        let mut chosen = ribbons.visible;
        if *slab != (0..u32::MAX) {
            chosen &= (0..LANES)
                .fold(0, |mask, lane| mask | u32::from(slab.contains(&distance(lane))) << lane);
        }
        if self.len + chosen.count_ones() as usize > self.ribbons.len() {
            return false;
        }
        let (mut len, mut knot_len) = (self.len, self.knot_len);
        for lane in set_bits(chosen) {
            // A ribbon that follows another starts at that one's last knot.
            let first = knot_len - ((chosen << 1 >> lane) & 1) as usize;
            let point = knot.point + lane as u32;
            self.knots[first..first + 2]
                .copy_from_slice(&[Knot { point, ..knot }, Knot { point: point + 1, ..knot }]);
            self.ribbons[len] = ribbons.get(lane, first);
            self.distances[len] = distance(lane);
            (len, knot_len) = (len + 1, first + 2);
        }
        (self.len, self.knot_len) = (len, knot_len);
        true
    }

    fn clear(&mut self) {
        (self.len, self.knot_len) = (0, 0);
    }
}

impl Painter<'_> {
    /// Draws a tile's strands and lines. If they overfill the queue, they are drawn in slabs of
    /// depth, nearest first, which gives the same order.
    pub(super) fn draw_ribbons(
        &self,
        entries: &[[u32; 2]],
        queue: &mut Queue<'_>,
        samples: &mut Samples<'_>,
    ) {
        if entries.is_empty() {
            return;
        }
        samples.find_farthest();
        let mut slab = 0..u32::MAX;
        while !slab.is_empty() {
            if dispatch!(self.level, simd => self.gather(simd, entries, &slab, queue, samples)) {
                self.flush(queue, samples);
                slab = slab.end..u32::MAX;
            } else {
                let total: u64 =
                    queue.distances[..queue.len].iter().map(|&each| u64::from(each)).sum();
                let mean = (total / queue.len.max(1) as u64) as u32;
                slab.end = mean.clamp(slab.start + 1, slab.end - 1);
                queue.clear();
            }
        }
    }

    #[inline(never)]
    fn flush(&self, queue: &mut Queue<'_>, samples: &mut Samples<'_>) {
        let knots = &mut queue.knots[..queue.knot_len];
        self.shade_knots(knots);
        let order = sort::nearest_first(&mut queue.distances[..queue.len], queue.spare);
        blend::blend(self.level, queue.ribbons, order, bytemuck::cast_slice(knots), samples);
        queue.clear();
    }

    /// Queues everything in `slab`, and says whether it fitted.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        entries: &[[u32; 2]],
        slab: &Range<u32>,
        queue: &mut Queue<'_>,
        samples: &mut Samples<'_>,
    ) -> bool {
        let (scene, view) = (&self.context.scene, &self.context.view);
        for entry in entries {
            let cluster = self.cluster(entry);
            for place in set_bits(entry[1]) {
                let index = cluster.items().start + place;
                if cluster.kind() == Kind::Lines {
                    let ribbons = Ribbons::new(
                        simd,
                        &apart(
                            simd,
                            #[inline(always)]
                            || self.line_pieces(simd, index),
                        ),
                        samples.rect,
                        0.0,
                    );
                    let knot = Knot { point: 0, root: index as u32, tip: 0, batch: Knot::LINE };
                    if !self.enqueue(&ribbons, slab, knot, queue, samples) {
                        return false;
                    }
                    continue;
                }
                let item = &self.survey.items[entry[0] as usize][place];
                let hidden_below = samples.hidden_below(item.rect);
                if item.nearness < hidden_below {
                    continue;
                }
                let batch = &scene.strands[cluster.owner as usize];
                let (root, end) = (item.first_point, item.first_point + batch.point_counts[index]);
                for run in runs(root as usize..end as usize) {
                    let points = Vectors::load_padded(simd, &batch.points[run.clone()]);
                    let widths = load_padded(simd, &batch.widths[run.clone()]);
                    let mut pieces = Pieces::project(simd, view, points, widths, run.len() - 1);
                    pieces.joined = [run.start > root as usize, run.end < end as usize];
                    let ribbons = Ribbons::new(simd, &pieces, samples.rect, hidden_below);
                    let knot =
                        Knot { point: run.start as u32, root, tip: end - 1, batch: cluster.owner };
                    if !self.enqueue(&ribbons, slab, knot, queue, samples) {
                        return false;
                    }
                }
            }
        }
        true
    }

    #[inline(always)]
    fn enqueue(
        &self,
        ribbons: &Ribbons,
        slab: &Range<u32>,
        knot: Knot,
        queue: &mut Queue<'_>,
        samples: &mut Samples<'_>,
    ) -> bool {
        while !queue.push(ribbons, slab, knot) {
            // A slab of one distance cannot be cut, but neither does its order matter.
            if slab.len() > 1 {
                return false;
            }
            self.flush(queue, samples);
        }
        true
    }

    /// A line is cut into pieces, so that each sorts at its own depth among the hairs.
    #[inline(always)]
    fn line_pieces<S: Simd>(&self, simd: S, index: usize) -> Pieces<S> {
        let line = &self.context.scene.lines[index];
        let view = &self.context.view;
        let [from, to] = [line.from, line.to].map(|end| view.view_point(end));
        let length = (view.screen_point(to) - view.screen_point(from)).truncate().length();
        let count = if from.z.min(to.z) < view.near { LANES } else { (length * 0.25) as usize }
            .clamp(1, LANES - 1);
        let along = lane_numbers(simd).min(count as f32) / count as f32;
        let points = Vectors::scale(line.from, 1.0 - along) + Vectors::scale(line.to, along);
        let mut piece = Pieces::project(simd, view, points, splat(simd, 0.0), count);
        piece.radii = [splat(simd, 0.5 * line.width * self.context.settings.supersample as f32); 2];
        for end in [&mut piece.from, &mut piece.to] {
            end.z = if line.on_top { splat(simd, ON_TOP) } else { end.z * LINE_LIFT };
        }
        piece
    }
}
