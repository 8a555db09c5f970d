//! Render strands, built afresh each frame from the skin and the guides.

use core::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use glam::{Vec2, Vec3};

use crate::check::{self, HUGE, first_beyond};
use crate::lanes::{Run, apart, best_level, padded_at, padded_pair, padded_run};
use crate::split::{split_evenly, take_up_to};
use crate::tables::{KINK_PERIOD, LAYERS, Profiles, RUN, SHALLOW_LAYERS, Strand, column_count};
use crate::{Error, GroomView, MAX_POINTS, SimdLevel, VertexLayout};

/// How many columns of strands are built together, layer by layer, while their guides are cached.
const TILE: usize = 128;
/// How many points are built at a time on their way to a vertex buffer.
const BATCH: usize = 4 * MAX_POINTS;

/// The coarse and the fine kink of each strand in a period.
type Kinks<'a> = [[&'a [Vec3; RUN]; 2]; KINK_PERIOD];

/// Builds the render strands: [`prepare_interpolation`], then [`InterpolationJob::run`].
///
/// # Errors
///
/// As [`prepare_interpolation`].
pub fn interpolate<'g>(
    groom: impl Into<GroomView<'g>>,
    positions: &[Vec3],
    guide_points: &[Vec3],
    guide_axes: &[[Vec3; 2]],
    points: &mut [Vec3],
) -> Result<(), Error> {
    let groom: GroomView<'_> = groom.into();
    prepare_interpolation(groom, positions, guide_points, guide_axes, points)
        .map(InterpolationJob::run)
}

/// Checks the inputs, and gives the job that writes the render strands to `points`.
///
/// `positions` are the skinned vertices, and the guides are what the simulation wrote for them.
/// The first [`GroomView::strand_point_count`] of `points` are written. At a lower level of detail
/// it may keep the length that full detail needs.
///
/// # Errors
///
/// If a slice has the wrong length, or a vertex or guide is NaN, infinite or huge.
pub fn prepare_interpolation<'a>(
    groom: impl Into<GroomView<'a>>,
    positions: &'a [Vec3],
    guide_points: &'a [Vec3],
    guide_axes: &'a [[Vec3; 2]],
    points: &'a mut [Vec3],
) -> Result<InterpolationJob<'a>, Error> {
    Sources::checked(groom.into(), positions, guide_points, guide_axes)?.job_for_points(points)
}

/// As [`prepare_interpolation`], but the job writes to an interleaved vertex buffer: one vertex per
/// point, strand by strand, root first.
///
/// `vertices` may be at any address, and holds at least [`GroomView::strand_point_count`] whole
/// vertices. It is never read, and bytes that `layout` does not name are left alone.
///
/// # Errors
///
/// As [`prepare_interpolation`], and if the layout's attributes overlap or pass its stride.
pub fn prepare_vertices<'a>(
    groom: impl Into<GroomView<'a>>,
    positions: &'a [Vec3],
    guide_points: &'a [Vec3],
    guide_axes: &'a [[Vec3; 2]],
    layout: VertexLayout,
    vertices: &'a mut [u8],
) -> Result<InterpolationJob<'a>, Error> {
    Sources::checked(groom.into(), positions, guide_points, guide_axes)?
        .job_for_vertices(layout, vertices)
}

/// The work of building some or all of a groom's render strands.
#[must_use = "a job does nothing until it is run"]
pub struct InterpolationJob<'a> {
    sources: Sources<'a>,
    /// `None` for bare points.
    layout: Option<VertexLayout>,
    first_column: usize,
    /// The output for the job's columns, in each layer of strands.
    layers: [&'a mut [u8]; LAYERS],
}

#[derive(Clone, Copy)]
struct Sources<'a> {
    groom: GroomView<'a>,
    positions: &'a [Vec3],
    guide_points: &'a [Vec3],
    guide_axes: &'a [[Vec3; 2]],
}

impl<'a> InterpolationJob<'a> {
    fn new(sources: Sources<'a>, layout: Option<VertexLayout>, output: &'a mut [u8]) -> Self {
        let mut job = Self { sources, layout, first_column: 0, layers: Default::default() };
        let size = column_count(sources.groom.all_strands.len()).saturating_mul(job.strand_size());
        job.layers.iter_mut().zip(output.chunks_mut(size)).for_each(|(layer, out)| *layer = out);
        job
    }

    /// Does the work, with the best SIMD level at hand.
    pub fn run(self) {
        self.run_at(best_level());
    }

    /// Does the work at a chosen SIMD level. Every level gives the same bits.
    pub fn run_at(self, level: SimdLevel) {
        dispatch!(level, simd => self.run_with(simd));
    }

    /// Cuts the job into at most `parts` disjoint jobs. Every split gives the same bits.
    pub fn split(self, parts: usize) -> impl ExactSizeIterator<Item = Self> + Send {
        let (columns, size) = (self.column_count(), self.strand_size());
        split_evenly(self, columns, parts, move |mut rest, count| {
            let layers = rest.layers.each_mut().map(|layer| take_up_to(layer, count * size));
            let Self { sources, layout, first_column, .. } = rest;
            rest.first_column += count;
            (Self { sources, layout, first_column, layers }, rest)
        })
    }

    /// The bytes of output per strand.
    fn strand_size(&self) -> usize {
        let stride = self.layout.map_or(size_of::<Vec3>(), |layout| layout.stride);
        stride * self.sources.groom.points_per_guide()
    }

    fn column_count(&self) -> usize {
        self.layers[0].len() / self.strand_size()
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S) {
        let (size, columns) = (self.strand_size(), self.column_count());
        let Self { sources, layout, first_column, layers } = self;
        let groom = &sources.groom;
        let kinks: Kinks<'_> = core::array::from_fn(|index| groom.profiles[0].kinks_of(index));
        let shallow = (0..SHALLOW_LAYERS).map(|layer| (layer, 0, columns));
        let deep = (0..columns)
            .step_by(TILE)
            .flat_map(|column| (SHALLOW_LAYERS..LAYERS).map(move |layer| (layer, column, TILE)));
        let mut batch = [Vec3::ZERO; BATCH];
        for (layer, column, count) in shallow.chain(deep) {
            let clip = |column: usize| layers[layer].len().min(column * size);
            let range = clip(column)..clip(column + count);
            let output = &mut layers[layer][range];
            let first = layer * column_count(groom.all_strands.len()) + first_column + column;
            match &layout {
                _ if output.is_empty() => {}
                None => sources.build(simd, &kinks, first, bytemuck::cast_slice_mut(output)),
                Some(layout) => {
                    let strands = BATCH / groom.points_per_guide();
                    let outputs = output.chunks_mut(strands * size);
                    for (first, output) in (first..).step_by(strands).zip(outputs) {
                        let points = &mut batch[..output.len() / layout.stride];
                        sources.build(simd, &kinks, first, points);
                        layout.write(groom, first, points, output);
                    }
                }
            }
        }
    }
}

impl fmt::Debug for InterpolationJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: usize = self.layers.iter().map(|layer| layer.len()).sum();
        f.debug_struct("InterpolationJob")
            .field("strand_count", &(bytes / self.strand_size()))
            .field("layout", &self.layout)
            .finish_non_exhaustive()
    }
}

impl<'a> Sources<'a> {
    fn checked(
        groom: GroomView<'a>,
        positions: &'a [Vec3],
        guide_points: &'a [Vec3],
        guide_axes: &'a [[Vec3; 2]],
    ) -> Result<Self, Error> {
        check::length("positions", positions.len(), groom.vertex_count())?;
        let tiers = groom.tiers_for(groom.strand_count());
        groom.room_for_guides(tiers, guide_points, guide_axes)?;
        check::vertices("position", positions)?;
        let (followed, count) = (groom.families().guides_in(tiers), groom.points_per_guide());
        for (vectors, per_guide) in [(guide_points, count), (guide_axes.as_flattened(), 2)] {
            let floats = bytemuck::cast_slice(&vectors[..followed * per_guide]);
            // Wider than the limit on vertices, so that whatever the simulation writes passes.
            if let Some(index) = first_beyond(floats, 1e4 * HUGE) {
                return Err(Error::InvalidGuide { guide: index / 3 / per_guide });
            }
        }
        Ok(Self { groom, positions, guide_points, guide_axes })
    }

    fn job_for_points(self, points: &'a mut [Vec3]) -> Result<InterpolationJob<'a>, Error> {
        let needed = self.groom.strand_point_count();
        let most = self.groom.all_strands.len().saturating_mul(self.groom.points_per_guide());
        check::length("points", points.len(), points.len().clamp(needed, most))?;
        Ok(InterpolationJob::new(self, None, bytemuck::cast_slice_mut(&mut points[..needed])))
    }

    fn job_for_vertices(
        self,
        layout: VertexLayout,
        vertices: &'a mut [u8],
    ) -> Result<InterpolationJob<'a>, Error> {
        layout.check()?;
        let needed = self.groom.strand_point_count().saturating_mul(layout.stride);
        check::length("vertices", vertices.len().min(needed), needed)?;
        Ok(InterpolationJob::new(self, Some(layout), &mut vertices[..needed]))
    }

    /// Fills `points` with the strands from `first` on.
    #[inline(never)]
    fn build<S: Simd>(&self, simd: S, kinks: &Kinks<'_>, first: usize, points: &mut [Vec3]) {
        let strands = &self.groom.all_strands[first..];
        match self.groom.points_per_guide() {
            RUN => apart!(simd, self.build_single_runs(simd, kinks, strands, first, points)),
            count => {
                let strands = &strands[..points.len() / count];
                apart!(simd, self.build_any_runs(simd, strands, first, points));
            }
        }
    }

    /// The usual case, in which a strand is exactly one run.
    #[inline(always)]
    fn build_single_runs<S: Simd>(
        self,
        simd: S,
        kinks: &Kinks<'_>,
        strands: &[Strand],
        first: usize,
        points: &mut [Vec3],
    ) {
        let (guides, profiles) = (self.guide_points.as_chunks::<RUN>().0, &self.groom.profiles[0]);
        let guides = &guides[..self.guide_axes.len()];
        let points = points.as_chunks_mut::<RUN>().0;
        for (index, (strand, points)) in strands.iter().zip(points).enumerate() {
            let [a, b, c] = strand.guides;
            let runs = [&guides[a as usize], &guides[b as usize], &guides[c as usize]];
            let kinks = kinks[first.wrapping_add(index) % KINK_PERIOD];
            self.blend(simd, strand, profiles, kinks, runs, runs).store(points);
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
