//! Queues the ribbons that show in a tile, then shades, sorts and blends them.

use super::queue::{NOT_QUEUED, Queue, Run};
use super::ribbon::{Bearings, Pieces, Ribbons, distance};
use super::{Painter, Tile, bin::InTile, blend};
use crate::lanes::{LANES, Vectors, kernel, lane_numbers, load_padded, runs, splat};
use crate::lanes::{prefetch, prefetch_run};
use crate::survey::Kind;
use core::ops::Range;
use fearless_simd::prelude::*;
use glam::Vec3;

/// Lines come forward by this share of their depth, so that one on a surface shows.
const LINE_LIFT: f32 = 1.003;
/// The nearness of lines that are on top.
const ON_TOP: f32 = 1e19;

/// Runs are set up this many at a time, one step after another. Each step is then a short loop whose
/// turns overlap in the processor, where all the steps for one run would be one long wait.
const BATCH: usize = 8;
/// How many strands ahead memory is asked for.
const LOOK_AHEAD: usize = 12;

/// A run that may show.
#[derive(Clone, Copy)]
struct Candidate<S: Simd> {
    run: Run,
    hidden_below: f32,
    pieces: Pieces<S>,
    bearings: Bearings<S>,
}

impl<S: Simd> Candidate<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        let (nowhere, zero) = (Vectors::splat(simd, Vec3::ZERO), splat(simd, 0.0));
        let real = zero.simd_gt(0.0);
        let pieces =
            Pieces { from: nowhere, to: nowhere, radii: [zero; 2], real, joined: [false; 2] };
        let run = Run { first: 0, root: 0, end: 0, batch: 0 };
        Self { run, hidden_below: 0.0, pieces, bearings: Bearings::new(simd, &pieces) }
    }
}

impl Painter<'_> {
    /// Draws a tile's strands and lines. If they overfill the queue, they are drawn in slabs of
    /// depth, nearest first, which gives the same order.
    pub(super) fn draw_ribbons<S: Simd>(
        &self,
        simd: S,
        entries: &mut [InTile],
        queue: &mut Queue<'_>,
        tile: &mut Tile<'_>,
    ) {
        let shown = kernel!(simd, self.cull(simd, entries, tile));
        let entries = &entries[..shown];
        let mut slab = 0..NOT_QUEUED;
        while !slab.is_empty() {
            if kernel!(simd, self.gather(simd, entries, &slab, queue, tile)) {
                self.flush(simd, queue, tile);
                slab = slab.end..NOT_QUEUED;
            } else {
                slab.end = queue.mean_distance().clamp(slab.start + 1, slab.end - 1);
                queue.clear();
            }
        }
    }

    #[inline(never)]
    fn flush<S: Simd>(&self, simd: S, queue: &mut Queue<'_>, tile: &mut Tile<'_>) {
        kernel!(simd, self.shade_runs(simd, queue));
        let sorted = kernel!(simd, queue.sort());
        kernel!(simd, blend::blend(simd, queue.sorted(sorted), tile));
        queue.clear();
    }

    /// Queues everything in `slab`, and says whether it fitted.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        entries: &[InTile],
        slab: &Range<u32>,
        queue: &mut Queue<'_>,
        tile: &mut Tile<'_>,
    ) -> bool {
        let (scene, view) = (&self.context.scene, self.context.view);
        let (mut batch, mut len) = ([Candidate::none(simd); BATCH], 0);
        for (at, &InTile { identity, hidden_below }) in entries.iter().enumerate() {
            if let Some(ahead) = entries.get(at + LOOK_AHEAD) {
                self.prefetch_strand(ahead.identity);
            }
            let (cluster, bounds) = (self.cluster(identity), self.bounds(identity));
            let strands =
                (cluster.kind() == Kind::Strands).then(|| &scene.strands[cluster.owner as usize]);
            // A strand's ribbons may be a few roundings nearer than its bounds.
            if strands.is_some() && distance(bounds.nearness) > slab.end + 64 {
                continue;
            }
            let (index, root) = (self.index(identity), bounds.first_point);
            let end = root + strands.map_or(2, |strands| strands.point_counts[index]);
            for points in runs(root as usize..end as usize) {
                let (first, next) = (points.start as u32, &mut batch[len]);
                if let Some(strands) = strands {
                    let positions = Vectors::load_padded(simd, &strands.points[points.clone()]);
                    let widths = load_padded(simd, &strands.widths[points.clone()]);
                    next.pieces = Pieces::project(simd, &view, positions, widths, points.len() - 1);
                    next.pieces.joined = [first > root, points.end < end as usize];
                    next.run = Run { first, root, end, batch: cluster.owner };
                    next.hidden_below = hidden_below;
                } else {
                    next.pieces = kernel!(simd, self.line_pieces(simd, index));
                    next.run = Run { first: index as u32, root, end, batch: Run::LINE };
                    next.hidden_below = 0.0;
                }
                len = (len + 1) % BATCH;
                if len == 0 && !self.enqueue(simd, &mut batch, slab, queue, tile) {
                    return false;
                }
            }
        }
        self.enqueue(simd, &mut batch[..len], slab, queue, tile)
    }

    /// Drops hidden strands before any of their points are read, and counts what is left.
    #[inline(always)]
    fn cull<S: Simd>(&self, simd: S, entries: &mut [InTile], tile: &Tile<'_>) -> usize {
        let mut len = 0;
        for at in 0..entries.len() {
            if let Some(ahead) = entries.get(at + LOOK_AHEAD) {
                prefetch(self.bounds(ahead.identity));
                prefetch(self.cluster(ahead.identity));
            }
            let identity = entries[at].identity;
            let (bounds, line) =
                (self.bounds(identity), self.cluster(identity).kind() == Kind::Lines);
            let hidden_below = tile.hidden_below(simd, bounds);
            entries[len] = InTile { identity, hidden_below };
            len += usize::from(line | (bounds.nearness >= hidden_below));
        }
        len
    }

    #[inline(always)]
    fn prefetch_strand(&self, identity: u32) {
        let cluster = self.cluster(identity);
        if cluster.kind() == Kind::Strands {
            let strands = &self.context.scene.strands[cluster.owner as usize];
            let root = self.bounds(identity).first_point as usize;
            prefetch(&strands.point_counts[self.index(identity)]);
            prefetch_run(strands.points, root);
            prefetch_run(strands.widths, root);
        }
    }

    /// Queues what shows of some runs in `slab`, and says whether it fitted.
    #[inline(never)]
    fn enqueue<S: Simd>(
        &self,
        simd: S,
        batch: &mut [Candidate<S>],
        slab: &Range<u32>,
        queue: &mut Queue<'_>,
        tile: &mut Tile<'_>,
    ) -> bool {
        let (rect, slab) = (tile.rect, slab.clone());
        kernel!(simd, {
            for candidate in batch.iter_mut() {
                candidate.bearings = Bearings::new(simd, &candidate.pieces);
            }
            for Candidate { run, hidden_below, pieces, bearings } in batch.iter() {
                if let Some(strands) = self.context.scene.strands.get(run.batch as usize) {
                    prefetch_run(strands.colours, run.first as usize);
                }
                let (ribbons, mut ranks) =
                    Ribbons::new(simd, pieces, bearings, rect, *hidden_below);
                ranks.visible &= ranks.distance.simd_ge(slab.start as i32)
                    & ranks.distance.simd_lt(slab.end as i32);
                if queue.is_full() {
                    if !ranks.visible.any_true() {
                        continue;
                    }
                    // A slab of one distance cannot be cut, but neither does its order matter.
                    if slab.len() > 1 {
                        return false;
                    }
                    self.flush(simd, queue, tile);
                }
                queue.push(*run, &ribbons, &ranks);
            }
            true
        })
    }

    /// A line is cut into pieces, so that each sorts at its own depth among the hairs.
    #[inline(always)]
    fn line_pieces<S: Simd>(&self, simd: S, index: usize) -> Pieces<S> {
        let line = &self.context.scene.lines[index];
        let view = &self.context.view;
        let (from, to) = (view.view_point(line.from), view.view_point(line.to));
        let length = (view.screen_point(to) - view.screen_point(from)).truncate().length();
        let count = if from.z.min(to.z) < view.near { LANES } else { (length * 0.5) as usize }
            .clamp(1, LANES - 1);
        let along = lane_numbers(simd).min(count as f32) / count as f32;
        let points = Vectors::scale(line.from, 1.0 - along) + Vectors::scale(line.to, along);
        let mut piece = Pieces::project(simd, view, points, splat(simd, 0.0), count);
        piece.radii = [splat(simd, 0.5 * line.width); 2];
        for end in [&mut piece.from, &mut piece.to] {
            end.z = if line.on_top { splat(simd, ON_TOP) } else { end.z * LINE_LIFT };
        }
        piece
    }
}
