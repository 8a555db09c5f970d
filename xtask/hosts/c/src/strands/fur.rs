//! Stepping one character's fur, and reading it.

use std::ffi::c_void;
use std::mem::{MaybeUninit, swap};
use std::slice;
use std::sync::Arc;

use ff_strands::{
    Detail, Fur, FurInput, Groom, InterpolationJob, SimulationJob, SimulationSettings, VertexLayout,
};
use glam::Vec3;

use super::groom::FfGroom;
use crate::array::{FfInput, FfOutput};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::jobs::{FfScheduler, Threads};
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, Result, guard, put, require};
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
    /// Those of the last step that succeeded, which the strands are built on.
    positions: Vec<Vec3>,
    next_positions: Vec<Vec3>,
    normals: Vec<Vec3>,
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
    fn check_stepped(&self) -> Result {
        match self.positions.is_empty() {
            true => Err(Failure::invalid("the fur has not been stepped yet; 0 seconds will do")),
            false => Ok(()),
        }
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
                fur: Fur::new(&groom.groom),
                groom: groom.groom.clone(),
                positions: Vec::with_capacity(groom.groom.view().vertex_count()),
                next_positions: Vec::new(),
                normals: Vec::new(),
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
        let FfFur { fur, groom, positions, next_positions, normals, capsules } = fur;
        let vertex_count = groom.view().vertex_count();
        body.positions.read_exactly("positions", vertex_count, next_positions)?;
        body.normals.read_exactly("normals", vertex_count, normals)?;
        body.capsules.read("capsules", capsules)?;
        let posed = FurInput::new(next_positions, normals).with_capsules(capsules);
        let posed = posed.with_motion(motion_from(body.motion));
        let job = fur.prepare_simulation(groom.view(), &settings, &posed, time_step)?;
        threads.run(job.split(threads.job_count()), SimulationJob::run)?;
        swap(positions, next_positions);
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
        let (layout, threads) = (layout.to_layout()?, Threads::new(scheduler)?);
        fur.check_stepped()?;
        let points = fur.groom.view().with_detail(fur.fur.detail())?.strand_point_count();
        let needed = points.saturating_mul(layout.stride);
        if vertices.is_null() && points > 0 {
            return Err(Failure::null("vertices"));
        } else if byte_count < needed || needed > isize::MAX as usize {
            let message = format!("`vertices` has {byte_count} bytes, but needs {needed}");
            return Err(Failure::new(FF_ERROR_LENGTH, message));
        }
        let bytes = match needed {
            0 => &mut [],
            // SAFETY: C lends `byte_count` bytes, which is at least `needed`, to this call alone.
            // They may be uninitialised, and the job only ever writes to them.
            _ => unsafe { slice::from_raw_parts_mut(vertices.cast::<u8>(), needed) },
        };
        let job = fur.fur.prepare_vertices(&fur.groom, &fur.positions, layout, bytes)?;
        threads.run(job.split(threads.job_count()), InterpolationJob::run)
    })
}

/// Writes an FfVec3 for each point of each guide, root first, as the last step left them. At a low
/// detail, those that no strand needs are out of date, or after a trim not written.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_read_guides(fur: Option<&FfFur>, points: FfOutput) -> FfStatus {
    guard(|| {
        require!(fur);
        fur.check_stepped()?;
        points.writer("points", fur.fur.guide_points().len())?.copy(fur.fur.guide_points());
        Ok(())
    })
}
