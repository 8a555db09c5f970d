//! The formula that makes a render strand from the skin and its guides.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use glam::{Vec2, Vec3};

use super::runs::{Run, Spreader, padded_pair, padded_run};
use super::{Sources, TILE};
use crate::SimdLevel;
use crate::lanes::{padded_at, prefetch, prefetch_output};
use crate::tables::{RUN, Strand, Wander};

const RUN_BYTES: usize = size_of::<[Vec3; RUN]>();

/// Some strands that follow one another in a layer.
///
/// The CPU cannot foresee what the layer's next tiles will read, and waiting for it would double
/// the time. So each strand fetches for those one and two tiles on: the guides of the first, and
/// the tables that name the guides of the second.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) first: usize,
    pub(super) layer: usize,
}

impl Piece {
    /// Where as many strands start, so many tiles on, as far as the groom goes.
    #[inline(always)]
    fn ahead(self, tiles: usize, count: usize, strands: &[Strand]) -> usize {
        (self.first + tiles * TILE).min(strands.len() - count)
    }

    /// One guide of each strand is enough, since the layers share their guides.
    #[inline(always)]
    fn guide_to_fetch(self, strand: &Strand) -> usize {
        strand.guides[self.layer % 3] as usize
    }
}

impl Sources<'_> {
    /// Fills `points` with a piece. Its layer's `later` output follows in the next tile.
    pub(super) fn build(&self, level: SimdLevel, piece: Piece, points: &mut [Vec3], later: &[u8]) {
        match self.groom.points_per_guide() {
            RUN => dispatch!(level, simd => self.build_single_runs(simd, piece, points, later)),
            _ => dispatch!(level, simd => self.build_any_runs(simd, piece, points, later)),
        }
    }

    /// The usual case, in which a strand is exactly one run.
    #[inline(always)]
    fn build_single_runs<S: Simd>(self, simd: S, piece: Piece, points: &mut [Vec3], later: &[u8]) {
        let guides = &self.guide_points.as_chunks::<RUN>().0[..self.guide_axes.len()];
        let (points, later) = (points.as_chunks_mut::<RUN>().0, later.as_chunks::<RUN_BYTES>().0);
        let (strands, wanders) =
            (self.groom.all_strands, self.groom.all_wanders.as_chunks::<RUN>().0);
        let (count, spreader) = (points.len(), &Spreader::new(simd));
        let tables = |tiles: usize| {
            let first = piece.ahead(tiles, count, strands);
            (&strands[first..][..count], &wanders[first..][..count])
        };
        let ((strands, wanders), (next, _), after_next) = (tables(0), tables(1), tables(2));
        for index in 0..count {
            prefetch(&after_next.0[index]);
            prefetch(&after_next.1[index]);
            let guide = piece.guide_to_fetch(&next[index]);
            if let Some(run) = guides.get(guide) {
                prefetch(&run[0]);
                prefetch(&run[RUN - 1]);
                prefetch(&self.guide_axes[guide]);
            }
            later.get(index).inspect(|&run| prefetch_run(run));

            let (strand, [a, b, c]) = (&strands[index], strands[index].guides);
            let mixed =
                mix(simd, strand, [&guides[a as usize], &guides[b as usize], &guides[c as usize]]);
            let footing = self.footing(spreader, strand, mixed);
            footing.place(spreader, mixed, &wanders[index]).store(&mut points[index]);
        }
    }

    #[inline(always)]
    fn build_any_runs<S: Simd>(self, simd: S, piece: Piece, points: &mut [Vec3], later: &[u8]) {
        let (length, strands) = (self.groom.points_per_guide(), self.groom.all_strands);
        let (count, spreader) = (points.len() / length, &Spreader::new(simd));
        let [first, next, after_next] = [0, 1, 2].map(|tiles| piece.ahead(tiles, count, strands));
        let [wanders, next_wanders] =
            [first, next].map(|at| &self.groom.all_wanders[at * length..]);
        for (index, strand) in strands[first..][..count].iter().enumerate() {
            prefetch(&strands[after_next + index]);
            let guide = piece.guide_to_fetch(&strands[next + index]);
            self.guide_axes.get(guide).inspect(|&axes| prefetch(axes));

            let [a, b, c] =
                strand.guides.map(|guide| &self.guide_points[guide as usize * length..]);
            let mut mixed = mix(simd, strand, [&padded_run(a), &padded_run(b), &padded_run(c)]);
            let footing = self.footing(spreader, strand, mixed);
            for start in (0..length).step_by(RUN) {
                let at = index * length + start;
                next_wanders.get(at).inspect(|&wander| prefetch(wander));
                for point in [start, start + RUN / 2] {
                    self.guide_points.get(guide * length + point).inspect(|&point| prefetch(point));
                }
                let output = later.get(at * size_of::<Vec3>()..).and_then(<[u8]>::first_chunk);
                output.inspect(|&run| prefetch_run(run));

                if start > 0 {
                    let [a, b, c] = [&a[start..], &b[start..], &c[start..]];
                    mixed = mix(simd, strand, [&padded_run(a), &padded_run(b), &padded_run(c)]);
                }
                // A run may spill into the next strand's points, which that strand then overwrites.
                footing
                    .place(spreader, mixed, &padded_run(&wanders[at..]))
                    .store(&mut points[at..]);
            }
        }
    }

    /// `mixed` is the strand's first run, as [`mix`] gives it.
    #[inline(always)]
    fn footing<S: Simd>(
        &self,
        spreader: &Spreader<S>,
        strand: &Strand,
        mixed: Run<S>,
    ) -> Footing<S> {
        let simd = spreader.simd;
        let [x, y] = padded_pair(simd, &self.guide_axes[strand.guides[0] as usize]);
        Footing {
            // Taking the guides' roots off once here turns their points into offsets for free.
            shift: spreader.repeat(self.root(simd, strand) - mixed.first()),
            axes: [spreader.repeat(x), spreader.repeat(y)],
        }
    }

    #[inline(always)]
    fn root<S: Simd>(&self, simd: S, strand: &Strand) -> f32x4<S> {
        let [a, b, c] = self.groom.triangles()[strand.root.triangle as usize];
        let Vec2 { x: v, y: w } = strand.root.barycentrics;
        let corner = padded_at(simd, self.positions, a);
        corner
            + (padded_at(simd, self.positions, b) - corner) * v
            + (padded_at(simd, self.positions, c) - corner) * w
    }
}

/// What all of a strand's points share.
#[derive(Clone, Copy)]
struct Footing<S: Simd> {
    /// From the mix of its guides' roots to its own.
    shift: Run<S>,
    axes: [Run<S>; 2],
}

impl<S: Simd> Footing<S> {
    #[inline(always)]
    fn place(self, spreader: &Spreader<S>, mixed: Run<S>, wanders: &[Wander; RUN]) -> Run<S> {
        let [x, y] = spreader.unpack(wanders);
        self.axes[0] * x + self.axes[1] * y + mixed + self.shift
    }
}

/// The guides' points, mixed by a strand's weights.
#[inline(always)]
fn mix<S: Simd>(simd: S, strand: &Strand, [a, b, c]: [&[Vec3; RUN]; 3]) -> Run<S> {
    let [wa, wb, wc] = strand.weights;
    Run::load(simd, a) * wa + Run::load(simd, b) * wb + Run::load(simd, c) * wc
}

#[inline(always)]
fn prefetch_run(output: &[u8; RUN_BYTES]) {
    prefetch_output(&output[0]);
    prefetch_output(&output[RUN_BYTES / 2]);
}
