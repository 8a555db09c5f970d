//! Growing, loading and saving a groom.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_strands::{FurInput, Groom, GroomSettings, GroomSkin};

use crate::array::{FfInput, list};
use crate::convert::{Mirror, check_reserved, mirror};
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, require};
use crate::values::{FfSpace, FfVec3};

/// What fur looks like.
#[repr(C)]
pub struct FfGroomSettings {
    /// Picks the roots and all variation.
    pub seed: u64,
    /// How many guides are simulated.
    pub guide_count: u32,
    /// How many strands are drawn.
    pub strand_count: u32,
    /// Points per guide and per strand, the root included, from 2 to 32.
    pub points_per_guide: u32,
    /// A strand's mean length.
    pub length: f32,
    /// The way that the fur lies. Where that is zero, or meets the normal, it stands up.
    pub comb: FfVec3,
    /// The radians between a strand and the skin.
    pub lift: f32,
    /// How tightly tips gather into points, from 0 to 1.
    pub clump: f32,
    pub guides_per_tuft: u32,
    /// How far guides wind into ringlets, from 0 to 1.
    pub curl: f32,
    /// How many turns a curl makes from root to tip.
    pub curl_turns: f32,
    /// How far single hairs crimp and fly away, from 0 to 1.
    pub frizz: f32,
    /// How far a strand waves, as a fraction of its length.
    pub kink: f32,
    /// How much tufts and strands differ, from 0 to 1.
    pub variation: f32,
    /// A length.
    pub root_width: f32,
    pub tip_width: f32,
    /// Linear RGB.
    pub root_colour: FfVec3,
    pub tip_colour: FfVec3,
    pub reserved: [u32; 17],
}

mirror!(FfGroomSettings, GroomSettings:
    seed, guide_count, strand_count, points_per_guide, length, comb, lift, clump, guides_per_tuft,
    curl, curl_turns, frizz, kink, variation, root_width, tip_width, root_colour, tip_colour);

/// The surface that fur grows on, in its rest pose. A mask has an element per vertex, which
/// multiplies the setting of the same name, or is empty.
#[repr(C)]
pub struct FfGroomSurface {
    /// An FfVec3 per vertex.
    pub positions: FfInput,
    /// An FfVec3 per vertex, pointing out of the body.
    pub normals: FfInput,
    /// Three vertex indices each, of either winding.
    pub triangles: FfInput,
    /// The body's own FfCapsule list, if it has one. They push fur only by coming further into it.
    pub capsules: FfInput,
    /// An FfVec3 per vertex in place of the settings' one direction, or empty.
    pub comb: FfInput,
    /// A mask for roots per unit of area. It leaves their number alone.
    pub density: FfInput,
    /// Masks of one number.
    pub length: FfInput,
    pub width: FfInput,
    pub lift: FfInput,
    pub clump: FfInput,
    pub curl: FfInput,
    pub kink: FfInput,
    pub frizz: FfInput,
    /// Masks of an FfVec3.
    pub root_colour: FfInput,
    pub tip_colour: FfInput,
    pub reserved: [u32; 32],
}

/// Fur as grown on one skin. Characters can share one.
#[derive(Clone)]
pub struct FfGroom {
    pub(crate) groom: Arc<Groom>,
}

impl Object for FfGroom {}

/// What a groom holds. The pointers last as long as it does.
#[repr(C)]
pub struct FfGroomInfo {
    /// The baked form: save it for ff_groom_load.
    pub bytes: *const c_void,
    pub byte_count: usize,
    /// The skin's vertices when the fur was grown. Yours must be the same, in the same order.
    pub rest_positions: *const FfVec3,
    pub vertex_count: usize,
    /// How many capsules it was grown with.
    pub capsule_count: usize,
    pub guide_count: usize,
    /// At full detail.
    pub strand_count: usize,
    /// Per guide and per strand, the root included.
    pub points_per_guide: usize,
    /// The length by which the fur can reach beyond the skin's bounds, for culling.
    pub margin: f32,
    pub reserved: [u32; 15],
}

/// A short brown coat for an animal about a metre long.
#[unsafe(no_mangle)]
pub extern "C" fn ff_groom_settings_default(space: FfSpace) -> FfGroomSettings {
    let settings = GroomSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_comb(space.turn(settings.comb)))
}

/// Grows fur. The same surface and settings give the same groom.
#[unsafe(no_mangle)]
pub extern "C" fn ff_groom_grow(
    surface: Option<&FfGroomSurface>,
    settings: Option<&FfGroomSettings>,
    result: Option<&mut MaybeUninit<*mut FfGroom>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(surface, settings);
            check_reserved("surface", &surface.reserved)?;
            let positions = surface.positions.to_vec("positions")?;
            let normals = surface.normals.to_exact_vec("normals", positions.len())?;
            let triangles = surface.triangles.to_vec("triangles")?;
            let capsules = surface.capsules.to_vec("capsules")?;
            let mut skin =
                GroomSkin::new(&positions, &normals, &triangles).with_capsules(&capsules);
            macro_rules! read_masks {
                ($($mask:ident),+) => {$(
                    let values = surface.$mask.to_optional_vec(stringify!($mask), positions.len())?;
                    skin.$mask = &values;
                )+};
            }
            read_masks!(comb, density, length, width, lift, clump, curl, kink, frizz);
            read_masks!(root_colour, tip_colour);
            Ok(FfGroom { groom: Arc::new(Groom::grow(&skin, &settings.to_rust("settings")?)?) })
        })
    })
}

/// Checks and copies the bytes of a baked groom, which need no alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_groom_load(
    bytes: *const c_void,
    byte_count: usize,
    result: Option<&mut MaybeUninit<*mut FfGroom>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many bytes.
            let bytes = unsafe { list("bytes", bytes.cast(), byte_count) }?;
            Ok(FfGroom { groom: Arc::new(Groom::from_bytes(bytes)?) })
        })
    })
}

/// Gives the same fur on the same surface as another importer has it: with vertices split, welded or in
/// another order. Every strand keeps its number, place and look. It reads only the `positions`,
/// `normals`, `triangles` and `capsules` of `surface`, which is in the pose of the groom's
/// `rest_positions`. Those capsules take the place of the ones that it was grown with.
#[unsafe(no_mangle)]
pub extern "C" fn ff_groom_rebind(
    groom: Option<&FfGroom>,
    surface: Option<&FfGroomSurface>,
    result: Option<&mut MaybeUninit<*mut FfGroom>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(groom, surface);
            check_reserved("surface", &surface.reserved)?;
            let positions = surface.positions.to_vec("positions")?;
            let normals = surface.normals.to_exact_vec("normals", positions.len())?;
            let capsules = surface.capsules.to_vec("capsules")?;
            let rebound =
                groom.groom.rebind(&positions, &surface.triangles.to_vec("triangles")?)?;
            let body = FurInput::new(&positions, &normals).with_capsules(&capsules);
            Ok(FfGroom { groom: Arc::new(rebound.with_capsules(&body)?) })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_groom_info(
    groom: Option<&FfGroom>,
    info: Option<&mut MaybeUninit<FfGroomInfo>>,
) -> FfStatus {
    guard(|| {
        require!(groom, info);
        let (bytes, view) = (groom.groom.as_bytes(), groom.groom.view());
        info.write(FfGroomInfo {
            bytes: bytes.as_ptr().cast(),
            byte_count: bytes.len(),
            rest_positions: view.rest_positions().as_ptr().cast(),
            vertex_count: view.vertex_count(),
            capsule_count: view.capsule_count(),
            guide_count: view.guide_count(),
            strand_count: view.strand_count(),
            points_per_guide: view.points_per_guide(),
            margin: view.margin(),
            reserved: [0; 15],
        });
        Ok(())
    })
}
