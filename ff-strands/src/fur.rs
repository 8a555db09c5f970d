//! One character's fur, with every buffer sized.

use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use glam::Vec3;

use crate::{
    Body, Error, Groom, GuideState, InterpolationJob, SimulationJob, SimulationSettings, check,
    prepare_interpolation, prepare_simulation,
};

/// One character's copy of a [`Groom`]: its state and its output. A clone is a snapshot.
///
/// The points are all zero until the first step, which may take no time.
#[derive(Clone, Debug, PartialEq)]
pub struct Fur {
    state: GuideState<Vec<f32>>,
    guide_points: Vec<Vec3>,
    guide_axes: Vec<[Vec3; 2]>,
    points: Vec<Vec3>,
}

impl Fur {
    /// Fur that lies as it was groomed.
    pub fn new(groom: &Groom) -> Self {
        let view = groom.view();
        Self {
            state: GuideState::new(vec![0.0; view.state_len()]),
            guide_points: vec![Vec3::ZERO; view.guide_point_count()],
            guide_axes: vec![[Vec3::ZERO; 2]; view.guide_count()],
            points: vec![Vec3::ZERO; view.strand_point_count()],
        }
    }

    /// Simulates the guides, then builds the render strands.
    ///
    /// # Errors
    ///
    /// As [`prepare_simulation`], and if this fur was made for a groom of another size.
    pub fn step(
        &mut self,
        groom: &Groom,
        settings: &SimulationSettings,
        body: &Body<'_>,
        time_step: Duration,
    ) -> Result<(), Error> {
        check::length("points", self.points.len(), groom.view().strand_point_count())?;
        self.prepare_simulation(groom, settings, body, time_step)?.run();
        self.prepare_interpolation(groom, body.positions)?.run();
        Ok(())
    }

    /// The first half of [`step`](Self::step), as a job that can be split. On its own it warms the
    /// coat up, or keeps it moving off screen.
    ///
    /// # Errors
    ///
    /// As [`prepare_simulation`].
    pub fn prepare_simulation<'a>(
        &'a mut self,
        groom: &'a Groom,
        settings: &SimulationSettings,
        body: &Body<'a>,
        time_step: Duration,
    ) -> Result<SimulationJob<'a>, Error> {
        let Self { state, guide_points, guide_axes, .. } = self;
        prepare_simulation(state, groom.view(), settings, body, time_step, guide_points, guide_axes)
    }

    /// The second half of [`step`](Self::step), once every part of the first has run.
    ///
    /// # Errors
    ///
    /// As [`prepare_interpolation`].
    pub fn prepare_interpolation<'a>(
        &'a mut self,
        groom: &'a Groom,
        positions: &'a [Vec3],
    ) -> Result<InterpolationJob<'a>, Error> {
        let Self { guide_points, guide_axes, points, .. } = self;
        prepare_interpolation(groom.view(), positions, guide_points, guide_axes, points)
    }

    /// The render strands' points in model space, strand by strand, root first.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The guides' points in model space, guide by guide, root first.
    pub fn guide_points(&self) -> &[Vec3] {
        &self.guide_points
    }

    /// Two directions across each guide, along which its render strands stray and kink.
    pub fn guide_axes(&self) -> &[[Vec3; 2]] {
        &self.guide_axes
    }

    /// The part that carries over from step to step: all that a snapshot needs.
    pub fn state(&self) -> &GuideState<Vec<f32>> {
        &self.state
    }

    /// For restoring a snapshot.
    pub fn state_mut(&mut self) -> &mut GuideState<Vec<f32>> {
        &mut self.state
    }

    /// See [`GuideState::teleport`].
    pub fn teleport(&mut self) {
        self.state.teleport();
    }

    /// See [`GuideState::reset`].
    pub fn reset(&mut self) {
        self.state.reset();
    }
}
