//! One step of the simulation: checked, split and run.

use core::fmt;
use core::time::Duration;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::plan::Plan;
use super::workspace::Workspace;
use super::{Body, GuideState, SimulationSettings};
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
    body: &Body<'_>,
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
/// length [`GroomView::guide_count`]. It reads neither.
///
/// # Errors
///
/// If a slice has the wrong length, a setting is out of range, or a vertex, capsule or the motion is
/// NaN, infinite or huge.
pub fn prepare_simulation<'a, B: AsMut<[f32]>>(
    state: &'a mut GuideState<B>,
    groom: GroomView<'a>,
    settings: &SimulationSettings,
    body: &Body<'a>,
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
    let (plan, clock) =
        Plan::new(state.clock, settings, groom.points_per_guide(), &body.motion, time_step)?;
    state.clock = clock;
    Ok(SimulationJob {
        groom,
        plan,
        body: *body,
        first_block: 0,
        state: bytemuck::cast_slice_mut(buffer),
        guide_points,
        guide_axes,
    })
}

/// The work of stepping some or all of a groom's guides.
#[must_use = "a job does nothing until it is run"]
pub struct SimulationJob<'a> {
    groom: GroomView<'a>,
    plan: Plan,
    body: Body<'a>,
    first_block: usize,
    /// For each block, a position and a velocity per point. The root never moves in its own frame,
    /// so its slot holds the point by which the skin's motion is measured.
    state: &'a mut [[Row3; 2]],
    guide_points: &'a mut [Vec3],
    guide_axes: &'a mut [[Vec3; 2]],
}

impl SimulationJob<'_> {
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
        let blocks = self.guide_axes.len().div_ceil(LANES);
        split_evenly(self, blocks, parts, |job, blocks| {
            let Self { groom, plan, body, first_block, state, guide_points, guide_axes } = job;
            let points = groom.points_per_guide();
            let state = state.split_at_mut(blocks * points);
            let guide_points = guide_points.split_at_mut(blocks * LANES * points);
            let guide_axes = guide_axes.split_at_mut(blocks * LANES);
            let part = |first_block, state, guide_points, guide_axes| Self {
                groom,
                plan,
                body,
                first_block,
                state,
                guide_points,
                guide_axes,
            };
            (
                part(first_block, state.0, guide_points.0, guide_axes.0),
                part(first_block + blocks, state.1, guide_points.1, guide_axes.1),
            )
        })
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S) {
        let Self { groom, plan, body, first_block, state, guide_points, guide_axes } = self;
        let points = groom.points_per_guide();
        let mut workspace = Workspace::new(body.capsules);
        let outputs = guide_points.chunks_mut(LANES * points).zip(guide_axes.chunks_mut(LANES));
        let blocks = (first_block..).zip(state.chunks_exact_mut(points)).zip(outputs);
        for ((index, state), (guide_points, guide_axes)) in blocks {
            let shape = &groom.shapes[index * (points - 1)..][..points - 1];
            workspace.step(simd, &plan, &body, &groom.blocks[index], shape, state);
            workspace.write(simd, points, guide_points, guide_axes);
        }
    }
}

impl fmt::Debug for SimulationJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulationJob")
            .field("first_guide", &(self.first_block * LANES))
            .field("guide_count", &self.guide_axes.len())
            .field("substeps", &self.plan.substeps)
            .finish_non_exhaustive()
    }
}
