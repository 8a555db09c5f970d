//! One step of the simulation: checked, split and run.

use core::fmt;
use core::time::Duration;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::capsules::Colliders;
use super::frames::Frames;
use super::plan::Plan;
use super::solver::Chains;
use super::{Body, GuideState, SimulationSettings, forces};
use crate::lanes::{LANES, Part, Row3, apart, best_level};
use crate::split::split_evenly;
use crate::{Error, GroomView, MAX_POINTS, SimdLevel, check};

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
        let mut colliders = Colliders::new(body.capsules);
        let model = &mut [Row3::default(); MAX_POINTS][..points];
        let len = Part::<S>::LEN;
        let mut outputs = guide_points.chunks_mut(len * points).zip(guide_axes.chunks_mut(len));
        for first in (0..state.len() / points * LANES).step_by(len) {
            // The last block's spare lanes are stepped too, so that the state is the same at any width.
            let (guide_points, guide_axes) = outputs.next().unwrap_or_default();
            let (part, index) = (Part::at(simd, first), first_block + first / LANES);
            let block = &groom.blocks[index];
            let (carried, state) = state[first / LANES * points..][..points].split_at_mut(1);
            let segment_length = part.load(&block.segment_length);
            let length = segment_length * (points - 1) as f32;

            let frames = apart!(simd, Frames::on_skin(part, block, &body));
            let bend =
                apart!(simd, forces::bend(part, &plan, block, &frames, length, &mut carried[0]));
            apart!(simd, colliders.cull(part, block, frames.origin, length));
            let shape = &groom.shapes[index * (points - 1)..][..points - 1];
            let chains =
                Chains { frames: &frames, colliders: &colliders, segment_length, bend, shape };
            part.store3(frames.origin, &mut model[0]);
            if plan.substeps == 0 {
                chains.ride(part, state, &mut model[1..]);
            }
            for _ in 0..plan.substeps {
                apart!(simd, chains.substep(part, &plan, state, &mut model[1..]));
            }
            apart!(simd, write_by_guide(part, model, guide_points));

            let chord = frames.vector_to_model(part.load3(&block.chord));
            part.store3(frames.side, &mut model[0]);
            part.store3(chord.cross(frames.side), &mut model[1]);
            apart!(simd, write_by_guide(part, &model[..2], guide_axes.as_flattened_mut()));
        }
    }
}

/// Writes all of the first lane's vectors, then the second's, for as many lanes as `out` holds.
#[inline(always)]
fn write_by_guide<S: Simd>(part: Part<S>, vectors: &[Row3], out: &mut [Vec3]) {
    for (index, rows) in vectors.iter().enumerate() {
        let lanes = part.load3(rows).to_padded();
        for (lane, &[x, y, z, _]) in lanes[..Part::<S>::LEN].iter().enumerate() {
            if let Some(vector) = out.get_mut(lane * vectors.len() + index) {
                *vector = Vec3::new(x, y, z);
            }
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
