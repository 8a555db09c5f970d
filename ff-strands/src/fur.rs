//! One character's fur, with every buffer sized.

use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;

use crate::{
    Detail, Error, FurInput, Groom, GroomView, GuideState, InterpolationJob, SimulationJob,
    SimulationSettings, VertexLayout, check, prepare_interpolation, prepare_simulation,
    prepare_vertices,
};

/// One character's copy of a [`Groom`]: its state and its output. A clone is a snapshot.
///
/// The points are all zero until the first step, which may take no time.
#[derive(Clone, Debug, PartialEq)]
pub struct Fur {
    state: GuideState<Vec<f32>>,
    detail: Detail,
    /// This frame's and the last, which take turns.
    guides: [Guides; 2],
    current: usize,
    /// Zeroed floats take no memory until they are written, which most never are in a far character.
    points: Vec<f32>,
    /// In use only below full detail.
    widths: Vec<f32>,
    drawn_points: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Guides {
    points: Vec<Vec3>,
    axes: Vec<[Vec3; 2]>,
}

impl Fur {
    /// Fur that lies as it was groomed, at full detail.
    pub fn new(groom: &Groom) -> Self {
        let view = groom.view();
        let guides = Guides {
            points: vec![Vec3::ZERO; view.guide_point_count()],
            axes: vec![[Vec3::ZERO; 2]; view.guide_count()],
        };
        Self {
            state: GuideState::in_buffer(vec![0.0; view.state_len()]),
            detail: Detail::default(),
            guides: [guides.clone(), guides],
            current: 0,
            points: vec![0.0; 3 * view.strand_point_count()],
            widths: vec![0.0; view.strand_point_count()],
            drawn_points: view.strand_point_count(),
        }
    }

    /// Sets the level of detail. Call it before a step, as often as every frame.
    ///
    /// # Errors
    ///
    /// If a fraction is not from 0 to 1, or this fur was made for a groom of another size.
    pub fn set_detail(&mut self, groom: &Groom, detail: Detail) -> Result<(), Error> {
        let view = self.view(groom)?.with_detail(detail)?;
        self.drawn_points = view.strand_point_count();
        if detail.strands != self.detail.strands && detail.strands < 1.0 {
            view.write_widths(&mut self.widths[..self.drawn_points])?;
        }
        self.detail = detail;
        Ok(())
    }

    /// The level of detail.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    fn view<'a>(&self, groom: &'a Groom) -> Result<GroomView<'a>, Error> {
        let view = groom.view();
        check::length("points", self.widths.len(), view.strand_point_count())?;
        view.with_detail(self.detail)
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
        body: &FurInput<'_>,
        time_step: Duration,
    ) -> Result<(), Error> {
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
        body: &FurInput<'a>,
        time_step: Duration,
    ) -> Result<SimulationJob<'a>, Error> {
        let view = self.view(groom)?;
        let [first, second] = &mut self.guides;
        let (last, next) = if self.current == 0 { (first, second) } else { (second, first) };
        let (state, Guides { points, axes }) = (&mut self.state, next);
        let job = prepare_simulation(state, view, settings, body, time_step, points, axes)?;
        self.current = 1 - self.current;
        job.with_previous(&mut last.points, &mut last.axes)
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
        let (view, guides) = (self.view(groom)?, &self.guides[self.current]);
        let points = cast_slice_mut(&mut self.points);
        prepare_interpolation(view, positions, &guides.points, &guides.axes, points)
    }

    /// The second half of a step, into your own vertex buffer instead of [`points`](Self::points).
    ///
    /// # Errors
    ///
    /// As [`prepare_vertices`].
    pub fn prepare_vertices<'a>(
        &'a self,
        groom: &'a Groom,
        positions: &'a [Vec3],
        layout: VertexLayout,
        vertices: &'a mut [u8],
    ) -> Result<InterpolationJob<'a>, Error> {
        let (view, guides) = (self.view(groom)?, &self.guides[self.current]);
        prepare_vertices(view, positions, &guides.points, &guides.axes, layout, vertices)
    }

    /// The points of the render strands that are drawn, in model space, strand by strand, root first.
    pub fn points(&self) -> &[Vec3] {
        cast_slice(&self.points[..3 * self.drawn_points])
    }

    /// The number of points in each strand of [`points`](Self::points).
    pub fn point_counts<'a>(&self, groom: &'a Groom) -> &'a [u32] {
        let counts = groom.point_counts();
        prefix(counts, counts.first().map_or(0, |&count| self.drawn_points / count as usize))
    }

    /// The width at each of [`points`](Self::points), at this level of detail.
    pub fn widths<'a>(&'a self, groom: &'a Groom) -> &'a [f32] {
        prefix(
            if self.detail.strands < 1.0 { &self.widths } else { groom.widths() },
            self.drawn_points,
        )
    }

    /// The colour at each of [`points`](Self::points), in linear RGB.
    pub fn colours<'a>(&self, groom: &'a Groom) -> &'a [Vec3] {
        prefix(groom.colours(), self.drawn_points)
    }

    /// The guides' points in model space, guide by guide, root first. At a low level of detail,
    /// those that nothing needs are out of date.
    pub fn guide_points(&self) -> &[Vec3] {
        &self.guides[self.current].points
    }

    /// Two directions across each guide, along which its render strands stray and kink.
    pub fn guide_axes(&self) -> &[[Vec3; 2]] {
        &self.guides[self.current].axes
    }

    /// The guides' points one step earlier, in that step's model space, for motion vectors. After a
    /// teleport or a reset they are this step's.
    pub fn previous_guide_points(&self) -> &[Vec3] {
        &self.guides[1 - self.current].points
    }

    /// The axes that go with [`previous_guide_points`](Self::previous_guide_points).
    pub fn previous_guide_axes(&self) -> &[[Vec3; 2]] {
        &self.guides[1 - self.current].axes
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
        self.guides.swap(0, core::mem::take(&mut self.current));
    }
}

fn prefix<T>(values: &[T], count: usize) -> &[T] {
    &values[..count.min(values.len())]
}
