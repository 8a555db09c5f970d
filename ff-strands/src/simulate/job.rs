//! One step of the simulation: checked, split and run.

use core::fmt;
use core::time::Duration;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::plan::Plan;
use super::workspace::Workspace;
use super::{FurInput, GuideState, SimulationSettings};
use crate::detail::{FAMILY, tier_of};
use crate::lanes::{LANES, Row3, best_level};
use crate::split::split_evenly;
use crate::{Error, GroomView, SimdLevel, check};

/// Steps the guides: [`prepare_simulation`], then [`SimulationJob::run`].
///
/// # Errors
///
/// As [`prepare_simulation`].
pub fn simulate<B: AsMut<[f32]>>(
    state: &mut GuideState<B>,
    groom: GroomView<'_>,
    settings: &SimulationSettings,
    body: &FurInput<'_>,
    time_step: Duration,
    guide_points: &mut [Vec3],
    guide_axes: &mut [[Vec3; 2]],
) -> Result<(), Error> {
    prepare_simulation(state, groom, settings, body, time_step, guide_points, guide_axes)
        .map(SimulationJob::run)
}

/// Checks the inputs, advances the state's clock, and gives the job that steps the guides.
///
/// The job writes every guide's points in model space to `guide_points`, of length
/// [`GroomView::guide_point_count`], and two directions across each guide to `guide_axes`, of
/// length [`GroomView::guide_count`]. It reads neither. At a low level of detail it leaves out the
/// guides that are neither simulated nor followed by a strand that is drawn.
///
/// # Errors
///
/// If a slice has the wrong length, a setting is out of range, or a vertex, capsule or the motion is
/// NaN, infinite or huge.
pub fn prepare_simulation<'a, B: AsMut<[f32]>>(
    state: &'a mut GuideState<B>,
    groom: GroomView<'a>,
    settings: &SimulationSettings,
    body: &FurInput<'a>,
    time_step: Duration,
    guide_points: &'a mut [Vec3],
    guide_axes: &'a mut [[Vec3; 2]],
) -> Result<SimulationJob<'a>, Error> {
    let buffer = state.buffer.as_mut();
    check::length("the state's buffer", buffer.len(), groom.state_len())?;
    check::length("guide_points", guide_points.len(), groom.guide_point_count())?;
    check::length("guide_axes", guide_axes.len(), groom.guide_count())?;
    check::length("positions", body.positions.len(), groom.vertex_count())?;
    check::length("normals", body.normals.len(), groom.vertex_count())?;
    check::vertices("position", body.positions)?;
    check::vertices("normal", body.normals)?;
    check::capsules(body.capsules)?;
    let (plan, clock) = Plan::new(state.clock, &groom, settings, &body.motion, time_step)?;
    state.clock = clock;
    Ok(SimulationJob {
        groom,
        plan,
        body: *body,
        first_block: 0,
        state: bytemuck::cast_slice_mut(buffer),
        guides: Guides { points: guide_points, axes: guide_axes },
        previous: Guides::default(),
    })
}

/// The work of stepping some or all of a groom's guides.
#[must_use = "a job does nothing until it is run"]
pub struct SimulationJob<'a> {
    groom: GroomView<'a>,
    plan: Plan,
    body: FurInput<'a>,
    first_block: usize,
    /// For each block, a position and a velocity per point. The root never moves in its own frame,
    /// so its slot holds the point by which the skin's motion is measured.
    state: &'a mut [[Row3; 2]],
    guides: Guides<'a>,
    /// Empty unless the caller keeps the last frame's.
    previous: Guides<'a>,
}

/// The output for some guides.
#[derive(Default)]
struct Guides<'a> {
    points: &'a mut [Vec3],
    axes: &'a mut [[Vec3; 2]],
}

impl Guides<'_> {
    /// Takes off the first `count`, or as many as there are.
    fn take(&mut self, count: usize, points_per_guide: usize) -> Self {
        let count = count.min(self.axes.len());
        Self {
            points: self.points.split_off_mut(..count * points_per_guide).unwrap_or_default(),
            axes: self.axes.split_off_mut(..count).unwrap_or_default(),
        }
    }
}

impl<'a> SimulationJob<'a> {
    /// Gives the job the buffers that the last step wrote, which you keep for motion vectors. A
    /// guide with no last frame, after a teleport or a rise in detail, is written to both.
    ///
    /// # Errors
    ///
    /// If their lengths are not those of this job's outputs.
    pub fn with_previous(
        self,
        guide_points: &'a mut [Vec3],
        guide_axes: &'a mut [[Vec3; 2]],
    ) -> Result<Self, Error> {
        check::length("the previous guide_points", guide_points.len(), self.guides.points.len())?;
        check::length("the previous guide_axes", guide_axes.len(), self.guides.axes.len())?;
        Ok(Self { previous: Guides { points: guide_points, axes: guide_axes }, ..self })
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
        // Followers stay with their leaders.
        let unit = if self.plan.has_followers() { FAMILY } else { LANES };
        let units = self.guides.axes.len().div_ceil(unit);
        split_evenly(self, units, parts, move |mut rest, units| {
            let Self { groom, plan, body, first_block, .. } = rest;
            let (points, blocks) = (groom.points_per_guide(), units * unit / LANES);
            let state = rest.state.split_off_mut(..blocks * points).unwrap_or_default();
            let guides = rest.guides.take(blocks * LANES, points);
            let previous = rest.previous.take(blocks * LANES, points);
            rest.first_block += blocks;
            (Self { groom, plan, body, first_block, state, guides, previous }, rest)
        })
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S) {
        let Self { groom, plan, body, first_block, state, mut guides, mut previous } = self;
        let points = groom.points_per_guide();
        let mut workspace = Workspace::zeroed();
        workspace.load(body.capsules);
        for (index, state) in (first_block..).zip(state.chunks_exact_mut(points)) {
            let (guides, previous) = (guides.take(LANES, points), previous.take(LANES, points));
            let role = &plan.roles[tier_of(index * LANES)];
            if role.is_written {
                workspace.step(simd, &plan, &body, &groom, index, state);
                workspace.write(simd, points, guides.points, guides.axes);
                if !role.was_written && !previous.axes.is_empty() {
                    previous.points.copy_from_slice(guides.points);
                    previous.axes.copy_from_slice(guides.axes);
                }
            }
        }
    }
}

impl fmt::Debug for SimulationJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulationJob")
            .field("first_guide", &(self.first_block * LANES))
            .field("guide_count", &self.guides.axes.len())
            .field("substeps", &self.plan.substeps)
            .finish_non_exhaustive()
    }
}
