//! Feet on uneven ground.

use std::mem::MaybeUninit;

use ff_kinematics::{Feet, FeetInput, FeetSettings, FeetState};
use glam::Vec3;

use super::FfSolveReport;
use super::limb::{FfLimb, limbs};
use super::pose::FfPose;
use crate::array::{FfInput, FfOutput};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, put, require};
use crate::values::{FfMatrix, FfSpace, FfVec3, motion_from};

/// How feet meet the ground. Distances are in leg lengths, so that the defaults suit any character.
#[repr(C)]
pub struct FfFeetSettings {
    pub up: FfVec3,
    pub forward: FfVec3,
    /// The height of the flat floor that the clips were made on: a length.
    pub floor: f32,
    /// The most leg lengths that a foot follows the ground above or below the floor.
    pub max_step: f32,
    /// The most leg lengths that the pelvis drops or rises.
    pub max_pelvis_shift: f32,
    /// The share of the slope from hind to front feet that the body takes.
    pub pelvis_pitch: f32,
    /// The share of the slope from side to side that the body takes.
    pub pelvis_roll: f32,
    /// The most radians that the body pitches or rolls.
    pub max_pelvis_tilt: f32,
    /// The steepest slope that a sole lies flat on, in radians.
    pub max_slope: f32,
    /// The leg lengths from its animated place at which a locked foot is dragged.
    pub max_lock_distance: f32,
    /// The radians from its animated heading at which a locked foot swivels.
    pub max_lock_twist: f32,
    /// Seconds for a released foot to get halfway back to the animation.
    pub release_half_life: f32,
    /// Seconds for a foot to take up half of a step in the ground.
    pub ground_half_life: f32,
    /// The last share of a leg's length, kept in hand so that knees do not snap straight.
    pub softness: f32,
    pub reserved: [u32; 8],
}

mirror!(FfFeetSettings, FeetSettings:
    up, forward, floor, max_step, max_pelvis_shift, pelvis_pitch, pelvis_roll, max_pelvis_tilt,
    max_slope, max_lock_distance, max_lock_twist, release_half_life, ground_half_life, softness);

/// What the world says about the feet in one step.
#[repr(C)]
pub struct FfFeetInput<'a> {
    /// An FfGroundHit per leg. If empty, the feet stay on the clip's floor.
    pub hits: FfInput,
    /// A whole number per leg: not 0 if it is planted, and so locked. If empty, none is.
    pub contacts: FfInput,
    /// From this frame's model space to the last frame's. Null if the character has not moved.
    pub motion: Option<&'a FfMatrix>,
    pub reserved: [u32; 16],
}

/// One character's legs, and where they are locked.
#[derive(Clone)]
pub struct FfFeet {
    feet: Feet,
    state: FeetState,
    leg_count: usize,
    hits: Vec<Option<(Vec3, Vec3)>>,
    contacts: Vec<bool>,
}

impl Object for FfFeet {
    fn reset(&mut self) {
        self.state.reset();
    }

    fn teleport(&mut self) {
        self.state.teleport();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_feet_settings_default(space: FfSpace) -> FfFeetSettings {
    let settings = FeetSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// Makes feet from 1 to 8 legs below the joint `pelvis`. `rest` stands on the floor. `toes` is
/// empty, or has a joint index per leg at which to lock it, so that the heel can lift.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_feet_create(
    rest: Option<&FfPose>,
    pelvis: u32,
    legs: *const Option<&FfLimb>,
    leg_count: usize,
    toes: FfInput,
    settings: Option<&FfFeetSettings>,
    result: Option<&mut MaybeUninit<*mut FfFeet>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, settings);
            // SAFETY: C promises this many pointers, each null or valid.
            let legs = unsafe { limbs("legs", legs, leg_count) }?;
            let settings = settings.to_rust("settings")?;
            let mut feet =
                Feet::new(&rest.parents, &rest.now.model, pelvis as usize, &legs, &settings)?;
            let toes = toes.to_optional_vec("toes", leg_count)?;
            if !toes.is_empty() {
                feet = feet.with_toes(&rest.parents, &rest.now.model, &toes)?;
            }
            let (hits, contacts) = (vec![None; leg_count], vec![false; leg_count]);
            Ok(FfFeet { feet, state: FeetState::default(), leg_count, hits, contacts })
        })
    })
}

/// Writes an FfVec3 per leg, through which to cast a vertical ray for this step's `hits`. `motion`
/// is as in FfFeetInput, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ff_feet_probes(
    feet: Option<&FfFeet>,
    motion: Option<&FfMatrix>,
    pose: Option<&mut FfPose>,
    probes: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(feet, pose);
        let probes = probes.writer("probes", feet.leg_count)?;
        probes.write(feet.state.probes(&feet.feet, motion_from(motion), &pose.solvable()?)?);
        Ok(())
    })
}

/// Moves the pelvis and puts each foot on its ground, in a pose that is fresh from the animation.
/// `weight` is from 0, which leaves the pose alone, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ff_feet_step(
    feet: Option<&mut FfFeet>,
    input: Option<&FfFeetInput<'_>>,
    weight: f32,
    seconds: f64,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(feet, input, pose);
        check_reserved("input", &input.reserved)?;
        let FfFeet { feet, state, leg_count, hits, contacts } = feet;
        input.hits.read_optional("hits", *leg_count, hits)?;
        input.contacts.read_optional("contacts", *leg_count, contacts)?;
        let world = FeetInput::default().with_hits(hits).with_contacts(contacts);
        let world = world.with_motion(motion_from(input.motion));
        let time_step = duration("seconds", seconds)?;
        put(report, state.step(feet, &world, weight, time_step, &mut pose.solvable()?)?.into());
        Ok(())
    })
}
