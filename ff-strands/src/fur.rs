//! One character's fur, with every buffer sized.

use alloc::vec::Vec;
use core::time::Duration;

use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;

use crate::buffers::{AlignedPoints, grow, shrink};
use crate::gpu::{self, Layout, Texel};
use crate::interpolate::Sources;
use crate::lanes::best_level;
use crate::{
    Detail, Error, FurInput, Groom, GroomView, GuideState, InterpolationJob, SimulationJob,
    SimulationSettings, VertexLayout, check, prepare_simulation,
};

/// Long enough for the softest coat to stop swinging.
const SETTLING: Duration = Duration::from_millis(1500);
const SETTLING_STEPS: u32 = 30;

/// One character's copy of a groom: its state and its output. A clone is a snapshot.
///
/// The points are all zero until the first step, which may take no time. A [`GroomView`]'s own level
/// of detail is ignored, in favour of the fur's.
///
/// ```
/// # use core::time::Duration;
/// # use ff_strands::{glam::*, *};
/// # fn example(groom: &Groom, positions: &[Vec3], normals: &[Vec3]) -> Result<(), Error> {
/// let (mut fur, settings) = (Fur::new(groom), SimulationSettings::default().with_wind(Vec3::X));
///
/// // Each frame, with the skinned vertices:
/// fur.step(groom, &settings, &FurInput::new(positions, normals), Duration::from_millis(16))?;
/// let (points, widths, colours) = (fur.points(), fur.widths(groom), fur.colours(groom));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fur {
    state: GuideState<Vec<f32>>,
    detail: Detail,
    /// The groom's guides, guide points and strand points, at full detail.
    groom_size: [usize; 3],
    /// This frame's and the last, which take turns.
    guides: [Guides; 2],
    current: usize,
    /// Floats, which unlike vectors take no memory until they are first written.
    points: Vec<f32>,
    /// In use only below full detail.
    widths: Vec<f32>,
    drawn_points: usize,
    /// Whether a GPU builds the render strands, so that there are none here.
    is_for_gpu: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Guides {
    points: AlignedPoints,
    axes: Vec<[Vec3; 2]>,
}

impl Fur {
    /// Fur that lies as it was groomed, at full detail. It has room for any detail, so it never
    /// allocates again.
    pub fn new<'g>(groom: impl Into<GroomView<'g>>) -> Self {
        let whole = groom.into().whole();
        let mut fur = Self::empty(&whole);
        fur.make_room(&whole, whole.strand_point_count());
        fur
    }

    /// Fur with only the memory that a level of detail needs, for a character in a crowd.
    ///
    /// # Errors
    ///
    /// If a fraction is not from 0 to 1.
    pub fn at_detail<'g>(groom: impl Into<GroomView<'g>>, detail: Detail) -> Result<Self, Error> {
        let whole = groom.into().whole();
        let mut fur = Self::empty(&whole);
        fur.change_detail(whole, detail)?;
        Ok(fur)
    }

    /// As [`at_detail`](Self::at_detail), for fur whose render strands a [GPU](gpu) builds. It takes no
    /// memory or time for them: a step only simulates, and [`points`](Self::points) is empty.
    ///
    /// # Errors
    ///
    /// If a fraction is not from 0 to 1.
    pub fn for_gpu<'g>(groom: impl Into<GroomView<'g>>, detail: Detail) -> Result<Self, Error> {
        let whole = groom.into().whole();
        let mut fur = Self { is_for_gpu: true, ..Self::empty(&whole) };
        fur.change_detail(whole, detail)?;
        Ok(fur)
    }

    fn empty(whole: &GroomView<'_>) -> Self {
        Self {
            state: GuideState::in_buffer(Vec::new()),
            detail: Detail::default(),
            groom_size: [
                whole.guide_count(),
                whole.guide_point_count(),
                whole.strand_point_count(),
            ],
            guides: Default::default(),
            current: 0,
            points: Vec::new(),
            widths: Vec::new(),
            drawn_points: whole.strand_point_count(),
            is_for_gpu: false,
        }
    }

    /// Sets the level of detail. Call it before a step, as often as every frame. It allocates only
    /// if the fur has no room for that detail.
    ///
    /// # Errors
    ///
    /// If a fraction is not from 0 to 1, or this fur was made for a groom of another size.
    pub fn set_detail<'g>(
        &mut self,
        groom: impl Into<GroomView<'g>>,
        detail: Detail,
    ) -> Result<(), Error> {
        self.change_detail(groom.into(), detail)
    }

    fn change_detail(&mut self, groom: GroomView<'_>, detail: Detail) -> Result<(), Error> {
        let view = self.view(groom)?.with_detail(detail)?;
        self.drawn_points = if self.is_for_gpu { 0 } else { view.strand_point_count() };
        self.make_room(&view, if detail.strands < 1.0 { self.drawn_points } else { 0 });
        if detail.strands != self.detail.strands && detail.strands < 1.0 && !self.is_for_gpu {
            view.write_widths(&mut self.widths[..self.drawn_points])?;
        }
        self.detail = detail;
        Ok(())
    }

    fn make_room(&mut self, view: &GroomView<'_>, widths: usize) {
        self.state.grow_to(view);
        for Guides { points, axes } in &mut self.guides {
            points.grow(view.guide_point_count());
            grow(axes, view.guide_count());
        }
        // Growing by a quarter or more spares a character that walks up an allocation in every frame.
        let [.., most] = self.groom_size;
        let ample = |room: usize, needed: usize| match needed > room {
            true => (room + room / 4).min(most).max(needed),
            false => room,
        };
        let points = ample(self.points.len() / 3, self.drawn_points);
        let widths = ample(self.widths.len(), widths);
        grow(&mut self.points, 3 * points);
        grow(&mut self.widths, widths);
    }

    /// Frees the memory that the present level of detail does not need. Guides that are still
    /// fading out stop at once.
    ///
    /// # Errors
    ///
    /// If this fur was made for a groom of another size.
    pub fn shrink_to_fit<'g>(&mut self, groom: impl Into<GroomView<'g>>) -> Result<(), Error> {
        let view = self.view(groom.into())?;
        self.state.shrink_to(&view);
        for Guides { points, axes } in &mut self.guides {
            points.shrink(view.guide_point_count());
            shrink(axes, view.guide_count());
        }
        shrink(&mut self.points, 3 * self.drawn_points);
        shrink(&mut self.widths, if self.detail.strands < 1.0 { self.drawn_points } else { 0 });
        Ok(())
    }

    /// Shrinks to fit when that is worth it and cannot be seen: once the strands drawn use under
    /// three fifths of their room, and no guide is fading out. Otherwise it does nothing, so a
    /// crowd can call it after every [`set_detail`](Self::set_detail).
    ///
    /// A fade takes steps, so [`teleport`](Self::teleport) a character that is no longer stepped.
    ///
    /// # Errors
    ///
    /// If this fur was made for a groom of another size.
    pub fn trim<'g>(&mut self, groom: impl Into<GroomView<'g>>) -> Result<(), Error> {
        let view = self.view(groom.into())?;
        // Room grows to a quarter more than is needed, so a wavering detail does not get here.
        let is_wasteful = 5 * self.drawn_points < 3 * (self.points.len() / 3);
        match is_wasteful && !self.state.is_fading_out(&view) {
            true => self.shrink_to_fit(view),
            false => Ok(()),
        }
    }

    /// The level of detail.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    fn view<'a>(&self, groom: GroomView<'a>) -> Result<GroomView<'a>, Error> {
        let (whole, [guides, guide_points, points]) = (groom.whole(), self.groom_size);
        check::length("guide_axes", guides, whole.guide_count())?;
        check::length("guide_points", guide_points, whole.guide_point_count())?;
        check::length("points", points, whole.strand_point_count())?;
        whole.with_detail(self.detail)
    }

    /// Simulates the guides, then builds the render strands.
    ///
    /// # Errors
    ///
    /// As [`prepare_simulation`], and if this fur was made for a groom of another size.
    pub fn step<'g>(
        &mut self,
        groom: impl Into<GroomView<'g>>,
        settings: &SimulationSettings,
        body: &FurInput<'_>,
        time_step: Duration,
    ) -> Result<(), Error> {
        let groom: GroomView<'_> = groom.into();
        self.simulate(groom, settings, body, time_step)?;
        self.interpolate(groom, body.positions)
    }

    /// Each half is a function of its own, so that the stack holds only one job at a time.
    #[inline(never)]
    fn simulate(
        &mut self,
        groom: GroomView<'_>,
        settings: &SimulationSettings,
        body: &FurInput<'_>,
        time_step: Duration,
    ) -> Result<(), Error> {
        let mut prepared = self.prepare_apart(groom, settings, body, time_step);
        prepared.as_mut().map(|job| job.run_in_place(best_level())).map_err(|error| error.clone())
    }

    /// Its copies of the job leave the stack before the job runs.
    #[inline(never)]
    fn prepare_apart<'a>(
        &'a mut self,
        groom: GroomView<'a>,
        settings: &SimulationSettings,
        body: &FurInput<'a>,
        time_step: Duration,
    ) -> Result<SimulationJob<'a>, Error> {
        self.prepare_simulation(groom, settings, body, time_step)
    }

    #[inline(never)]
    fn interpolate(&mut self, groom: GroomView<'_>, positions: &[Vec3]) -> Result<(), Error> {
        self.prepare_interpolation(groom, positions).map(InterpolationJob::run)
    }

    /// Starts afresh, and holds the body still until the coat has sagged and leaned into the wind,
    /// so that the first frame shows no swing. It takes as long as 30 steps.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    pub fn settle<'g>(
        &mut self,
        groom: impl Into<GroomView<'g>>,
        settings: &SimulationSettings,
        body: &FurInput<'_>,
    ) -> Result<(), Error> {
        let (groom, still) = (groom.into(), body.held_still());
        // Bad input is refused here, before anything is forgotten.
        self.simulate(groom, settings, &still, Duration::ZERO)?;
        self.reset();
        for _ in 0..SETTLING_STEPS {
            self.simulate(groom, settings, &still, SETTLING / SETTLING_STEPS)?;
        }
        self.step(groom, settings, &still, Duration::ZERO)
    }

    /// The first half of [`step`](Self::step), as a job that can be split. On its own it warms the
    /// coat up, or keeps it moving off screen.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    pub fn prepare_simulation<'a>(
        &'a mut self,
        groom: impl Into<GroomView<'a>>,
        settings: &SimulationSettings,
        body: &FurInput<'a>,
        time_step: Duration,
    ) -> Result<SimulationJob<'a>, Error> {
        let view = self.view(groom.into())?;
        let [first, second] = &mut self.guides;
        let (last, next) = if self.current == 0 { (first, second) } else { (second, first) };
        let (state, points, axes) = (&mut self.state, next.points.as_mut_slice(), &mut next.axes);
        let job = prepare_simulation(state, view, settings, body, time_step, points, axes)?;
        self.current = 1 - self.current;
        job.with_previous(last.points.as_mut_slice(), &mut last.axes)
    }

    /// The second half of [`step`](Self::step), once every part of the first has run.
    ///
    /// # Errors
    ///
    /// As [`prepare_interpolation`](crate::prepare_interpolation).
    pub fn prepare_interpolation<'a>(
        &'a mut self,
        groom: impl Into<GroomView<'a>>,
        positions: &'a [Vec3],
    ) -> Result<InterpolationJob<'a>, Error> {
        let (view, guides) = (self.view(groom.into())?, &self.guides[self.current]);
        let view = if self.is_for_gpu { view.with_detail(Detail::new(0.0))? } else { view };
        let points = cast_slice_mut(&mut self.points);
        Sources::new(view, positions, guides.points.as_slice(), &guides.axes)?
            .job_for_points(points)
    }

    /// The second half of a step, into your own vertex buffer instead of [`points`](Self::points).
    ///
    /// # Errors
    ///
    /// As [`prepare_vertices`](crate::prepare_vertices).
    pub fn prepare_vertices<'a>(
        &'a self,
        groom: impl Into<GroomView<'a>>,
        positions: &'a [Vec3],
        layout: VertexLayout,
        vertices: &'a mut [u8],
    ) -> Result<InterpolationJob<'a>, Error> {
        let (view, guides) = (self.view(groom.into())?, &self.guides[self.current]);
        Sources::new(view, positions, guides.points.as_slice(), &guides.axes)?
            .job_for_vertices(layout, vertices)
    }

    /// The second half of a step, for a GPU: writes this frame's table, and returns the texels to upload.
    /// `body` is what the simulation was given.
    ///
    /// # Errors
    ///
    /// As [`gpu::write_frame_table`].
    pub fn write_frame_table<'g, 't>(
        &self,
        groom: impl Into<GroomView<'g>>,
        layout: Layout,
        body: &FurInput<'_>,
        table: &'t mut [Texel],
    ) -> Result<&'t [Texel], Error> {
        let view = self.view(groom.into())?;
        gpu::write_frame_table(view, layout, body, self.guide_points(), self.guide_axes(), table)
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
    /// those past [`GroomView::guide_point_count`] are out of date or left out.
    pub fn guide_points(&self) -> &[Vec3] {
        self.guides[self.current].points.as_slice()
    }

    /// Two directions across each guide, along which its render strands stray and kink.
    pub fn guide_axes(&self) -> &[[Vec3; 2]] {
        &self.guides[self.current].axes
    }

    /// The guides' points one step earlier, in that step's model space, for motion vectors. After a
    /// teleport or a reset they are this step's.
    pub fn previous_guide_points(&self) -> &[Vec3] {
        self.guides[1 - self.current].points.as_slice()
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
