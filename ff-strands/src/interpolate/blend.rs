//! The formula that makes a render strand from the skin and its guides.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use glam::{Vec2, Vec3};

use super::Sources;
use super::runs::{Run, Spreader, padded_pair, padded_run};
use crate::SimdLevel;
use crate::lanes::{padded_at, prefetch, prefetch_output};
use crate::tables::{RUN, Strand, Wander};

/// What comes after the strands at hand. It is too far off in memory for the CPU to foresee.
#[derive(Clone, Copy)]
pub(super) struct Ahead<'a> {
    pub(super) first: usize,
    pub(super) points: &'a [Vec3],
}

impl Sources<'_> {
    /// Fills `points` with the strands from `first` on.
    pub(super) fn build(
        &self,
        level: SimdLevel,
        first: usize,
        points: &mut [Vec3],
        ahead: Ahead<'_>,
    ) {
        match self.groom.points_per_guide() {
            RUN => dispatch!(level, simd => self.build_single_runs(simd, first, points, ahead)),
            _ => dispatch!(level, simd => self.build_any_runs(simd, first, points, ahead)),
        }
    }

    /// The usual case, in which a strand is exactly one run.
    #[inline(always)]
    fn build_single_runs<S: Simd>(
        self,
        simd: S,
        first: usize,
        points: &mut [Vec3],
        ahead: Ahead<'_>,
    ) {
        let guides = &self.guide_points.as_chunks::<RUN>().0[..self.guide_axes.len()];
        let (points, points_ahead) =
            (points.as_chunks_mut::<RUN>().0, ahead.points.as_chunks::<RUN>().0);
        let (strands, wanders) =
            (self.groom.all_strands, self.groom.all_wanders.as_chunks::<RUN>().0);
        let (count, spreader) = (points.len(), &Spreader::new(simd));
        let tables_from =
            |first: usize| strands[first..][..count].iter().zip(&wanders[first..][..count]);
        let tables = tables_from(first).zip(tables_from(ahead.first.min(strands.len() - count)));
        for (index, (((strand, wanders), ahead), points)) in tables.zip(points).enumerate() {
            prefetch(ahead.0);
            prefetch(ahead.1);
            if let Some(ahead) = points_ahead.get(index) {
                prefetch_output(&ahead[0]);
                prefetch_output(&ahead[RUN / 2]);
            }
            let [a, b, c] = strand.guides;
            let mixed =
                mix(simd, strand, [&guides[a as usize], &guides[b as usize], &guides[c as usize]]);
            self.footing(spreader, strand, mixed).place(spreader, mixed, wanders).store(points);
        }
    }

    #[inline(always)]
    fn build_any_runs<S: Simd>(self, simd: S, first: usize, points: &mut [Vec3], ahead: Ahead<'_>) {
        let (count, strands) = (self.groom.points_per_guide(), self.groom.all_strands);
        let [wanders, wanders_ahead] =
            [first, ahead.first].map(|at| &self.groom.all_wanders[at * count..]);
        let spreader = &Spreader::new(simd);
        for (index, strand) in strands[first..][..points.len() / count].iter().enumerate() {
            strands.get(ahead.first + index).inspect(|&strand| prefetch(strand));
            let [a, b, c] = strand.guides.map(|guide| &self.guide_points[guide as usize * count..]);
            let mut mixed = mix(simd, strand, [&padded_run(a), &padded_run(b), &padded_run(c)]);
            let footing = self.footing(spreader, strand, mixed);
            for start in (0..count).step_by(RUN) {
                let at = index * count + start;
                wanders_ahead.get(at).inspect(|&wander| prefetch(wander));
                ahead.points.get(at).inspect(|&point| prefetch_output(point));
                ahead.points.get(at + RUN / 2).inspect(|&point| prefetch_output(point));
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
