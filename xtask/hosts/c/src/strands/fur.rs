//! Stepping one character's fur, and reading it.

use std::ffi::c_void;
use std::mem::{MaybeUninit, swap};
use std::sync::Arc;

use ff_strands::{
    Detail, Fur, FurInput, Groom, InterpolationJob, SimulationJob, SimulationSettings, VertexLayout,
};
use glam::Vec3;

use super::groom::FfGroom;
use crate::array::{FfInput, FfOutput, room};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::jobs::{FfScheduler, Threads};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfBool, FfMatrix, FfSpace, FfVec3, motion_from};

/// How fur moves, and the air and gravity that it moves in. They may change from step to step.
#[repr(C)]
pub struct FfFurSettings {
    /// Makes the gusts repeat exactly after this many seconds. At 0 they never do.
    pub gust_period: f64,
    /// A step of more seconds than this is cut into substeps.
    pub max_substep: f64,
    /// The fur skips any time beyond this many substeps.
    pub max_substeps: u32,
    /// Stiffness, as the hertz at which a tip swings. Long, soft fur wants 3 to 4.
    pub frequency: f32,
    /// The damping ratio, from 0.05 (rings) to 2 (creeps).
    pub damping: f32,
    /// From 0 to 1. More makes the tip feel heavier.
    pub velocity_correction: f32,
    /// Multiplies the body's acceleration, as the fur feels it.
    pub inertia: f32,
    /// The acceleration per unit of air speed, per second.
    pub drag: f32,
    /// In lengths per second squared.
    pub gravity: FfVec3,
    /// The air's mean velocity, in lengths per second.
    pub wind: FfVec3,
    /// How far gusts take the wind from its mean, as a fraction of it.
    pub gust_strength: f32,
    /// How often the main gust comes, in hertz.
    pub gust_frequency: f32,
    /// Keeps each guide above the skin at its root. Turn it off for hair that hangs around the
    /// body.
    pub keep_above_skin: FfBool,
    pub reserved: [u32; 15],
}

mirror!(FfFurSettings, SimulationSettings:
    gust_period, max_substep, max_substeps, frequency, damping, velocity_correction, inertia, drag,
    gravity, wind, gust_strength, gust_frequency, keep_above_skin);

/// The character in one frame.
#[repr(C)]
pub struct FfFurBody<'a> {
    /// An FfVec3 per skinned vertex, in the order that the groom was grown on.
    pub positions: FfInput,
    pub normals: FfInput,
    /// Each FfCapsule that the groom was grown with, posed, and then any others. It may be empty.
    pub capsules: FfInput,
    /// From this frame's model space to the last frame's. Null if the character has not moved.
    pub motion: Option<&'a FfMatrix>,
    pub reserved: [u32; 16],
}

/// Where the floats of one strand point go in your vertex: offsets in bytes, or -1 to leave one
/// out.
#[repr(C)]
pub struct FfVertexLayout {
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// Three floats. It cannot be left out.
    pub position: i32,
    /// Three floats: the unit direction toward the tip.
    pub tangent: i32,
    /// One float: a length.
    pub width: i32,
    /// Three floats: linear RGB.
    pub colour: i32,
    pub reserved: [u32; 8],
}

impl FfVertexLayout {
    fn to_layout(&self) -> Result<VertexLayout> {
        check_reserved("layout", &self.reserved)?;
        let offset = |bytes: i32| usize::try_from(bytes).ok();
        let position =
            offset(self.position).ok_or_else(|| Failure::invalid("`position` is needed"))?;
        let mut layout = VertexLayout::new(self.stride as usize, position);
        [layout.tangent, layout.width, layout.colour] =
            [self.tangent, self.width, self.colour].map(offset);
        Ok(layout)
    }
}

/// One character's copy of a groom, in motion.
#[derive(Clone)]
pub struct FfFur {
    fur: Fur,
    groom: Arc<Groom>,
    /// These two are those of the last step that succeeded, which the strands are built on.
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    next_positions: Vec<Vec3>,
    next_normals: Vec<Vec3>,
    capsules: Vec<(Vec3, Vec3, f32)>,
}

impl Object for FfFur {
    fn reset(&mut self) {
        self.fur.reset();
    }

    fn teleport(&mut self) {
        self.fur.teleport();
    }
}

impl FfFur {
    pub(super) fn stepped(&self) -> Result<SteppedFur<'_>> {
        let Self { fur, groom, positions, normals, .. } = self;
        match positions.is_empty() {
            true => Err(Failure::invalid("the fur has not been stepped yet; 0 seconds will do")),
            false => Ok(SteppedFur { fur, groom, positions, normals }),
        }
    }
}

/// Fur, and the skin that it was last stepped on.
pub(crate) struct SteppedFur<'a> {
    pub(crate) fur: &'a Fur,
    pub(crate) groom: &'a Groom,
    pub(crate) positions: &'a [Vec3],
    pub(crate) normals: &'a [Vec3],
}

impl SteppedFur<'_> {
    /// Returns the number of strands. `vertices` must be null, or `byte_count` bytes that C lends.
    pub(crate) unsafe fn write_strands(
        &self,
        layout: &FfVertexLayout,
        scheduler: Option<&FfScheduler>,
        vertices: *mut c_void,
        byte_count: usize,
    ) -> Result<usize> {
        let (layout, threads) = (layout.to_layout()?, Threads::new(scheduler)?);
        let drawn = self.groom.view().with_detail(self.fur.detail())?;
        let needed = drawn.strand_point_count().saturating_mul(layout.stride);
        // SAFETY: the caller vouches for the memory, and the job only ever writes to it.
        let bytes = unsafe { room("vertices", vertices.cast(), [byte_count, needed], "bytes") }?;
        let job = self.fur.prepare_vertices(self.groom, self.positions, layout, bytes)?;
        threads.run(job.split(threads.job_count()), InterpolationJob::run)?;
        Ok(drawn.strand_count())
    }
}

/// Still air.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_settings_default(space: FfSpace) -> FfFurSettings {
    let settings = SimulationSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_gravity(space.turn(settings.gravity)))
}

/// Packed positions, and nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn ff_vertex_layout_default() -> FfVertexLayout {
    FfVertexLayout { stride: 12, position: 0, tangent: -1, width: -1, colour: -1, reserved: [0; 8] }
}

/// Makes fur that lies as it was groomed, at full detail.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_create(
    groom: Option<&FfGroom>,
    result: Option<&mut MaybeUninit<*mut FfFur>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(groom);
            Ok(FfFur {
                // The strands are built in the host's memory, so it needs no room for them.
                fur: Fur::for_gpu(&groom.groom, Detail::default())?,
                groom: groom.groom.clone(),
                positions: Vec::with_capacity(groom.groom.view().vertex_count()),
                normals: Vec::with_capacity(groom.groom.view().vertex_count()),
                next_positions: Vec::new(),
                next_normals: Vec::new(),
                capsules: Vec::new(),
            })
        })
    })
}

/// Sets the fractions, from 0 to 1, of the strands to draw and of the guides to simulate. Fewer
/// strands are wider. Call it before a step. `strand_count`, which may be null, gets how many are
/// now drawn.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_set_detail(
    fur: Option<&mut FfFur>,
    strands: f32,
    guides: f32,
    strand_count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(fur);
        let detail = Detail::default().with_strands(strands).with_guides(guides);
        fur.fur.set_detail(&fur.groom, detail)?;
        put(strand_count, fur.groom.view().with_detail(detail)?.strand_count());
        Ok(())
    })
}

/// Gives memory back once the strands drawn use under three fifths of their room and no guide is
/// fading out. Otherwise it does nothing, so a crowd can call it after every ff_fur_set_detail.
/// Raising the detail again then allocates.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_trim(fur: Option<&mut FfFur>) -> FfStatus {
    guard(|| {
        require!(fur);
        Ok(fur.fur.trim(&fur.groom)?)
    })
}

/// Simulates the guides. With a null `scheduler` this thread does the work.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_step(
    fur: Option<&mut FfFur>,
    settings: Option<&FfFurSettings>,
    body: Option<&FfFurBody<'_>>,
    seconds: f64,
    scheduler: Option<&FfScheduler>,
) -> FfStatus {
    guard(|| {
        require!(fur, settings, body);
        check_reserved("body", &body.reserved)?;
        let (settings, time_step) = (settings.to_rust("settings")?, duration("seconds", seconds)?);
        let threads = Threads::new(scheduler)?;
        let FfFur { fur, groom, positions, normals, next_positions, next_normals, capsules } = fur;
        let vertex_count = groom.view().vertex_count();
        body.positions.read_exactly("positions", vertex_count, next_positions)?;
        body.normals.read_exactly("normals", vertex_count, next_normals)?;
        body.capsules.read("capsules", capsules)?;
        let posed = FurInput::new(next_positions, next_normals).with_capsules(capsules);
        let posed = posed.with_motion(motion_from(body.motion));
        let job = fur.prepare_simulation(groom.view(), &settings, &posed, time_step)?;
        threads.run(job.split(threads.job_count()), SimulationJob::run)?;
        swap(positions, next_positions);
        swap(normals, next_normals);
        Ok(())
    })
}

/// Builds the strands of the last step straight into your vertex buffer, strand by strand and root
/// first: `points_per_guide` vertices for each that is drawn. Bytes that the layout does not name
/// are left alone. With a null `scheduler` this thread does the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_fur_write_strands(
    fur: Option<&FfFur>,
    layout: Option<&FfVertexLayout>,
    scheduler: Option<&FfScheduler>,
    vertices: *mut c_void,
    byte_count: usize,
) -> FfStatus {
    guard(|| {
        require!(fur, layout);
        // SAFETY: C lends this many bytes to this call alone.
        unsafe { fur.stepped()?.write_strands(layout, scheduler, vertices, byte_count) }.map(drop)
    })
}

/// Writes an FfVec3 for each point of each guide, root first, as the last step left them. At a low
/// detail, those that no strand needs are out of date, or after a trim not written.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_read_guides(fur: Option<&FfFur>, points: FfOutput) -> FfStatus {
    guard(|| {
        require!(fur);
        let guides = fur.stepped()?.fur.guide_points();
        points.writer("points", guides.len())?.copy(guides);
        Ok(())
    })
}

/// Writes two FfVec3 for each guide, as one element: the directions across it along which its strands
/// stray and kink.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_read_guide_axes(fur: Option<&FfFur>, axes: FfOutput) -> FfStatus {
    guard(|| {
        require!(fur);
        let own = fur.stepped()?.fur.guide_axes();
        axes.writer("axes", own.len())?.copy(own);
        Ok(())
    })
}

/// Writes the guides' points and axes as they were one step earlier, in that step's model space, for
/// motion vectors. After a teleport or a reset they are this step's. Either array may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_read_previous_guides(
    fur: Option<&FfFur>,
    points: FfOutput,
    axes: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(fur);
        let fur = fur.stepped()?.fur;
        let points = points.optional("points", fur.previous_guide_points().len())?;
        axes.optional("axes", fur.previous_guide_axes().len())?.copy(fur.previous_guide_axes());
        points.copy(fur.previous_guide_points());
        Ok(())
    })
}
