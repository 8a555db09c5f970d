//! Render strands, built afresh each frame from the skin and the guides.

use core::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use glam::{Vec2, Vec3};

use crate::check::{self, HUGE, first_beyond};
use crate::lanes::{Run, apart, best_level, padded_at, padded_pair, padded_run};
use crate::split::split_evenly;
use crate::tables::{KINK_PERIOD, Profiles, RUN, Strand};
use crate::{Error, GroomView, SimdLevel};

/// Builds the render strands: [`prepare_interpolation`], then [`InterpolationJob::run`].
///
/// # Errors
///
/// As [`prepare_interpolation`].
pub fn interpolate(
    groom: GroomView<'_>,
    positions: &[Vec3],
    guide_points: &[Vec3],
    guide_axes: &[[Vec3; 2]],
    points: &mut [Vec3],
) -> Result<(), Error> {
    prepare_interpolation(groom, positions, guide_points, guide_axes, points)
        .map(InterpolationJob::run)
}

/// Checks the inputs, and gives the job that writes the render strands to `points`.
///
/// `positions` are the skinned vertices, and the guides are what the simulation wrote for them.
/// `points` has length [`GroomView::strand_point_count`].
///
/// # Errors
///
/// If a slice has the wrong length, or a vertex or guide is NaN, infinite or huge.
pub fn prepare_interpolation<'a>(
    groom: GroomView<'a>,
    positions: &'a [Vec3],
    guide_points: &'a [Vec3],
    guide_axes: &'a [[Vec3; 2]],
    points: &'a mut [Vec3],
) -> Result<InterpolationJob<'a>, Error> {
    check::length("positions", positions.len(), groom.vertex_count())?;
    check::length("guide_points", guide_points.len(), groom.guide_point_count())?;
    check::length("guide_axes", guide_axes.len(), groom.guide_count())?;
    check::length("points", points.len(), groom.strand_point_count())?;
    check::vertices("position", positions)?;
    let axes = guide_axes.as_flattened();
    for (vectors, per_guide) in [(guide_points, groom.points_per_guide()), (axes, 2)] {
        // Wider than the limit on vertices, so that whatever the simulation writes is accepted.
        if let Some(index) = first_beyond(bytemuck::cast_slice(vectors), 1e4 * HUGE) {
            return Err(Error::BadGuide { guide: index / 3 / per_guide });
        }
    }
    let sources = Sources { groom, positions, guide_points, guide_axes };
    Ok(InterpolationJob { sources, first_strand: 0, points })
}

/// The work of building some or all of a groom's render strands.
#[must_use = "a job does nothing until it is run"]
pub struct InterpolationJob<'a> {
    sources: Sources<'a>,
    first_strand: usize,
    points: &'a mut [Vec3],
}

#[derive(Clone, Copy)]
struct Sources<'a> {
    groom: GroomView<'a>,
    positions: &'a [Vec3],
    guide_points: &'a [Vec3],
    guide_axes: &'a [[Vec3; 2]],
}

impl InterpolationJob<'_> {
    /// Does the work, with the best SIMD level at hand.
    pub fn run(self) {
        self.run_at(best_level());
    }

    /// Does the work at a chosen SIMD level. Every level gives the same bits.
    pub fn run_at(self, level: SimdLevel) {
        dispatch!(level, simd => self.run_with(simd));
    }

    /// Cuts the job into at most `parts` disjoint jobs. Every split gives the same bits.
    pub fn split(self, parts: usize) -> impl Iterator<Item = Self> {
        let strands = self.strand_count();
        split_evenly(self, strands, parts, |Self { sources, first_strand, points }, count| {
            let (head, tail) = points.split_at_mut(count * sources.groom.points_per_guide());
            (
                Self { sources, first_strand, points: head },
                Self { sources, first_strand: first_strand + count, points: tail },
            )
        })
    }

    fn strand_count(&self) -> usize {
        self.points.len() / self.sources.groom.points_per_guide()
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S) {
        let strands = &self.sources.groom.strands()[self.first_strand..][..self.strand_count()];
        let Self { sources, first_strand, points } = self;
        if sources.groom.points_per_guide() == RUN {
            apart!(simd, sources.build_single_runs(simd, strands, first_strand, points));
        } else {
            apart!(simd, sources.build_any_runs(simd, strands, first_strand, points));
        }
    }
}

impl fmt::Debug for InterpolationJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InterpolationJob")
            .field("first_strand", &self.first_strand)
            .field("strand_count", &self.strand_count())
            .finish_non_exhaustive()
    }
}

impl Sources<'_> {
    /// The usual case, in which a strand is exactly one run.
    #[inline(always)]
    fn build_single_runs<S: Simd>(
        self,
        simd: S,
        strands: &[Strand],
        first: usize,
        points: &mut [Vec3],
    ) {
        let (guides, profiles) = (self.guide_points.as_chunks::<RUN>().0, &self.groom.profiles[0]);
        let guides = &guides[..self.guide_axes.len()];
        let kinks: [_; KINK_PERIOD] =
            core::array::from_fn(|index| profiles.kinks_of(first + index));
        let points = points.as_chunks_mut::<RUN>().0;
        for (strands, points) in strands.chunks(KINK_PERIOD).zip(points.chunks_mut(KINK_PERIOD)) {
            for ((strand, points), &kinks) in strands.iter().zip(points).zip(&kinks) {
                let [a, b, c] = strand.guides;
                let runs = [&guides[a as usize], &guides[b as usize], &guides[c as usize]];
                self.blend(simd, strand, profiles, kinks, runs, runs).store(points);
            }
        }
    }

    #[inline(always)]
    fn build_any_runs<S: Simd>(
        self,
        simd: S,
        strands: &[Strand],
        first: usize,
        points: &mut [Vec3],
    ) {
        let count = self.groom.points_per_guide();
        for (index, strand) in strands.iter().enumerate() {
            let [a, b, c] = strand.guides.map(|guide| &self.guide_points[guide as usize * count..]);
            let first_runs = [&padded_run(a), &padded_run(b), &padded_run(c)];
            for (start, profiles) in (0..).step_by(RUN).zip(self.groom.profiles) {
                let runs =
                    [&padded_run(&a[start..]), &padded_run(&b[start..]), &padded_run(&c[start..])];
                // A run may spill into the next strand's points, which that strand then overwrites.
                let points = &mut points[index * count + start..];
                let kinks = profiles.kinks_of(first + index);
                self.blend(simd, strand, profiles, kinks, first_runs, runs).store(points);
            }
        }
    }

    /// One run of a strand's points, from its guides' first runs and their points in the same run.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        strand: &Strand,
        profiles: &Profiles,
        [coarse, fine]: [&[Vec3; RUN]; 2],
        first_runs: [&[Vec3; RUN]; 3],
        runs: [&[Vec3; RUN]; 3],
    ) -> Run<S> {
        let [a, b, c] = self.groom.triangles()[strand.root.triangle as usize];
        let Vec2 { x: v, y: w } = strand.root.barycentrics;
        let corner = padded_at(simd, self.positions, a);
        let root = corner
            + (padded_at(simd, self.positions, b) - corner) * v
            + (padded_at(simd, self.positions, c) - corner) * w;
        let axes = padded_pair(simd, &self.guide_axes[strand.guides[0] as usize]);

        // Taking the guides' roots off once here turns their points into offsets for free.
        let [mixed_start, scaled_start] = weigh(simd, strand, first_runs);
        let [mixed, scaled] = weigh(simd, strand, runs);
        let dominant_root = Run::load(simd, first_runs[0]).first();
        let own = mixed + Run::repeat(root - mixed_start.first());
        let gathered = scaled + Run::repeat(dominant_root - scaled_start.first());
        let clumped = own + (gathered - own) * (Run::load(simd, &profiles.clump) * strand.clump);
        let detail = Run::repeat(along(axes, strand.stray)) * Run::load(simd, &profiles.stray)
            + Run::repeat(along(axes, strand.kinks[0])) * Run::load(simd, coarse)
            + Run::repeat(along(axes, strand.kinks[1])) * Run::load(simd, fine);
        detail + clumped
    }
}

/// The guides' points mixed by a strand's weights, and the dominant one's scaled by their sum.
#[inline(always)]
fn weigh<S: Simd>(simd: S, strand: &Strand, [a, b, c]: [&[Vec3; RUN]; 3]) -> [Run<S>; 2] {
    let ([w0, w1, w2], dominant) = (strand.weights, Run::load(simd, a));
    [dominant * w0 + Run::load(simd, b) * w1 + Run::load(simd, c) * w2, dominant * (w0 + w1 + w2)]
}

#[inline(always)]
fn along<S: Simd>(axes: [f32x4<S>; 2], amounts: Vec2) -> f32x4<S> {
    axes[0] * amounts.x + axes[1] * amounts.y
}
