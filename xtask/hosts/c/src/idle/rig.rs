//! Putting the idle on a skeleton.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use ff_idle::{BindingSettings, BindingTable, Channel, Roles};

use super::{FfIdle, FfIdleFrame};
use crate::array::{FfInput, FfOutput};
use crate::convert::{Mirror, mirror};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, guard, require};
use crate::text;
use crate::values::{FfSpace, FfVec3};

/// The part that joints play in the idle.
pub const FF_ROLE_PELVIS: u32 = 0;
pub const FF_ROLE_SPINE: u32 = 1;
pub const FF_ROLE_CHEST: u32 = 2;
pub const FF_ROLE_NECK: u32 = 3;
pub const FF_ROLE_HEAD: u32 = 4;
pub const FF_ROLE_LID_LEFT: u32 = 5;
pub const FF_ROLE_LID_RIGHT: u32 = 6;
pub const FF_ROLE_EAR_LEFT: u32 = 7;
pub const FF_ROLE_EAR_RIGHT: u32 = 8;
pub const FF_ROLE_TAIL: u32 = 9;
/// The first joint of each hind leg: those to pin after the idle, on two legs.
pub const FF_ROLE_LEG_ROOTS: u32 = 10;
/// The first joint of every limb: those to pin on four legs.
pub const FF_ROLE_LIMB_ROOTS: u32 = 11;

/// The space and proportions of a skeleton.
#[repr(C)]
pub struct FfIdleRigSettings {
    pub up: FfVec3,
    pub forward: FfVec3,
    /// The character's longest extent: a length.
    pub size: f32,
    /// The radians that an upper lid turns to shut.
    pub lid_angle: f32,
    pub reserved: [u32; 8],
}

mirror!(FfIdleRigSettings, BindingSettings: up, forward, size, lid_angle);

/// Which joints the idle moves, and how. Characters can share one.
#[derive(Clone)]
pub struct FfIdleRig {
    table: BindingTable,
    roles: Roles,
}

impl Object for FfIdleRig {}

/// A character one metre long.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_rig_settings_default(space: FfSpace) -> FfIdleRigSettings {
    let settings = BindingSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// Binds the idle to the joints whose names it knows: those of Mixamo, Unreal, Rigify, Biped, VRM
/// and BVH files, and plain ones such as "Head", "Ear.L" and "Tail2". To correct it, pass other
/// names.
///
/// Per joint: `names` has a UTF-8 string, `parents` an index or -1, with parents before children,
/// and `rest` the FfMatrix of the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_idle_rig_create(
    names: *const *const c_char,
    parents: FfInput,
    rest: FfInput,
    settings: Option<&FfIdleRigSettings>,
    result: Option<&mut MaybeUninit<*mut FfIdleRig>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(settings);
            let parents = parents.to_vec("parents")?;
            let rest = rest.to_exact_vec("rest", parents.len())?;
            // SAFETY: C promises a name for each joint.
            let names = unsafe { text::several("names", names, parents.len()) }?;
            let roles = Roles::guess(names, &parents)?;
            let settings = settings.to_rust("settings")?;
            Ok(FfIdleRig {
                table: BindingTable::for_rig(&parents, &rest, &roles, &settings)?,
                roles,
            })
        })
    })
}

/// Writes the indices of the joints that were found for an FF_ROLE_*, and their `count`, which may
/// be 0. With `joints` empty, it only counts.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_rig_joints(
    rig: Option<&FfIdleRig>,
    role: u32,
    joints: FfOutput,
    count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(rig, count);
        let roles = &rig.roles;
        let limb_roots;
        let found = match role {
            FF_ROLE_PELVIS => roles.pelvis.as_slice(),
            FF_ROLE_SPINE => &roles.spine,
            FF_ROLE_CHEST => roles.chest.as_slice(),
            FF_ROLE_NECK => &roles.neck,
            FF_ROLE_HEAD => roles.head.as_slice(),
            FF_ROLE_LID_LEFT => roles.lid_left.as_slice(),
            FF_ROLE_LID_RIGHT => roles.lid_right.as_slice(),
            FF_ROLE_EAR_LEFT => roles.ear_left.as_slice(),
            FF_ROLE_EAR_RIGHT => roles.ear_right.as_slice(),
            FF_ROLE_TAIL => &roles.tail,
            FF_ROLE_LEG_ROOTS => &roles.leg_roots,
            FF_ROLE_LIMB_ROOTS => {
                limb_roots = roles.limb_roots();
                &limb_roots
            }
            other => return Err(Failure::unknown("role", other, "FF_ROLE_*")),
        };
        joints.optional("joints", found.len())?.copy(found);
        count.write(found.len());
        Ok(())
    })
}

/// Adds a frame's channels, which you may have changed, to a local pose that is fresh from the
/// animation. The arrays are read and then written: an FfVec3, an FfQuat and an FfVec3 per joint.
/// `scales` may be empty, and the chest then rises but does not swell.
#[unsafe(no_mangle)]
pub extern "C" fn ff_idle_apply(
    idle: Option<&mut FfIdle>,
    rig: Option<&FfIdleRig>,
    frame: Option<&FfIdleFrame>,
    translations: FfOutput,
    rotations: FfOutput,
    scales: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(idle, rig, frame);
        let count = rig.table.view().joint_count();
        let translations = translations.writer("translations", count)?;
        let rotations = rotations.writer("rotations", count)?;
        let scales = scales.optional("scales", count)?;
        translations.read("translations", &mut idle.translations)?;
        rotations.read("rotations", &mut idle.rotations)?;
        scales.read("scales", &mut idle.scales)?;

        // The director's own frame has the tail's lag, and more digits than a float.
        let mut exact = idle.director.frame();
        for &channel in Channel::ALL {
            let value = frame.channels[channel as usize];
            if !value.is_finite() {
                return Err(Failure::invalid(format!("channel {} is {value}", channel.name())));
            } else if value != exact.get(channel) {
                exact.set(channel, value);
            }
        }
        rig.table.apply(&exact, &mut idle.translations, &mut idle.rotations, &mut idle.scales)?;
        translations.copy(&idle.translations);
        rotations.copy(&idle.rotations);
        scales.copy(&idle.scales);
        Ok(())
    })
}
