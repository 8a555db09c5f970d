//! Render strands, built afresh each frame from the skin and the guides.

use core::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use glam::{Vec2, Vec3};

use crate::check::{self, HUGE, first_beyond};
use crate::lanes::{Run, best_level, load_padded};
use crate::split::split_evenly;
use crate::tables::{RUN, Strand, kink_phases};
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
    let guide_axes = guide_axes.as_flattened();
    for (vectors, per_guide) in [(guide_points, groom.points_per_guide()), (guide_axes, 2)] {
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
    guide_axes: &'a [Vec3],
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
        let Sources { groom, .. } = self.sources;
        let strands = &groom.strands()[self.first_strand..][..self.strand_count()];
        for (index, strand) in strands.iter().enumerate() {
            // A run may spill into the next strand's points, which that strand then overwrites.
            let points = &mut self.points[index * groom.points_per_guide()..];
            build_strand(simd, &self.sources, strand, self.first_strand + index, points);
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

#[inline(always)]
fn build_strand<S: Simd>(
    simd: S,
    &Sources { groom, positions, guide_points, guide_axes }: &Sources<'_>,
    strand: &Strand,
    index: usize,
    points: &mut [Vec3],
) {
    let [a, b, c] = groom.triangles()[strand.root.triangle as usize];
    let [u, v, w] = strand.root.weights();
    let root = load_padded(simd, positions, a as usize) * u
        + load_padded(simd, positions, b as usize) * v
        + load_padded(simd, positions, c as usize) * w;

    let dominant = strand.guides[0] as usize;
    let axes = [
        load_padded(simd, guide_axes, 2 * dominant),
        load_padded(simd, guide_axes, 2 * dominant + 1),
    ];
    let stray = along(axes, strand.stray);
    let kinks = [along(axes, strand.kinks[0]), along(axes, strand.kinks[1])];
    let [coarse, fine] = kink_phases(index);

    // Taking the guides' roots off once here turns their points into offsets for free.
    let [first, second, third] = strand.guides.map(|g| g as usize * groom.points_per_guide());
    let [w0, w1, w2] = strand.weights;
    let length = w0 + w1 + w2;
    let dominant_root = load_padded(simd, guide_points, first);
    let own_base = root
        - (dominant_root * w0
            + load_padded(simd, guide_points, second) * w1
            + load_padded(simd, guide_points, third) * w2);
    let clump_base = dominant_root * (1.0 - length);

    for (run, profiles) in groom.profiles.iter().enumerate() {
        let start = run * RUN;
        let leader = Run::load_at(simd, guide_points, first + start);
        let own = Run::repeat(own_base)
            + leader * w0
            + Run::load_at(simd, guide_points, second + start) * w1
            + Run::load_at(simd, guide_points, third + start) * w2;
        let gathered = Run::repeat(clump_base) + leader * length;
        let clumped = own + (gathered - own) * (Run::load(simd, &profiles.clump) * strand.clump);
        let wander = Run::repeat(stray) * Run::load(simd, &profiles.stray)
            + Run::repeat(kinks[0]) * Run::load(simd, &profiles.kinks[0][coarse])
            + Run::repeat(kinks[1]) * Run::load(simd, &profiles.kinks[1][fine]);
        (clumped + wander).store(&mut points[start..]);
    }
}

#[inline(always)]
fn along<S: Simd>(axes: [f32x4<S>; 2], amounts: Vec2) -> f32x4<S> {
    axes[0] * amounts.x + axes[1] * amounts.y
}
