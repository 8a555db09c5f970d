//! A head that follows a point.

use std::mem::MaybeUninit;

use ff_kinematics::{LookAt, LookAtSettings, rotate_toward};

use super::FfSolveReport;
use super::pose::FfPose;
use crate::array::FfInput;
use crate::convert::{Mirror, mirror};
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, put, require};
use crate::values::{FfSpace, FfVec3};

/// The directions and limits of a look-at. Vectors are as they lie in the rest pose.
#[repr(C)]
pub struct FfLookAtSettings {
    /// The way that the head faces.
    pub forward: FfVec3,
    pub up: FfVec3,
    /// From the last joint to between the eyes.
    pub eye_offset: FfVec3,
    /// The most radians to either side.
    pub max_yaw: f32,
    /// The most radians upward.
    pub max_pitch_up: f32,
    /// The most radians downward.
    pub max_pitch_down: f32,
    pub reserved: [u32; 8],
}

mirror!(FfLookAtSettings, LookAtSettings:
    forward, up, eye_offset, max_yaw, max_pitch_up, max_pitch_down);

/// Joints that share the turn toward a point. Characters can share one.
#[derive(Clone)]
pub struct FfLookAt {
    look_at: LookAt,
}

impl Object for FfLookAt {}

#[unsafe(no_mangle)]
pub extern "C" fn ff_look_at_settings_default(space: FfSpace) -> FfLookAtSettings {
    let settings = LookAtSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// Makes a look-at from up to 16 joint indices, ending with the head. `shares` is empty, or has two
/// numbers for each: its part of the turn relative to the others', and the most radians that it
/// adds.
#[unsafe(no_mangle)]
pub extern "C" fn ff_look_at_create(
    rest: Option<&FfPose>,
    joints: FfInput,
    shares: FfInput,
    settings: Option<&FfLookAtSettings>,
    result: Option<&mut MaybeUninit<*mut FfLookAt>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, settings);
            let (joints, settings) =
                (joints.to_vec::<usize>("joints")?, settings.to_rust("settings")?);
            let shares: Vec<[f32; 2]> = shares.to_optional_vec("shares", joints.len())?;
            let mut look_at = LookAt::new(&rest.parents, &rest.now.model, &joints, &settings)?;
            for (joint, [share, max_angle]) in joints.into_iter().zip(shares) {
                look_at = look_at.with_joint(joint, share, max_angle)?;
            }
            Ok(FfLookAt { look_at })
        })
    })
}

/// Turns the head toward the point `target`. `weight` is from 0, which changes nothing, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ff_look_at_solve(
    look_at: Option<&FfLookAt>,
    target: FfVec3,
    weight: f32,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(look_at, pose);
        let solved = look_at.look_at.solve(Some(target.into()), weight, &mut pose.solvable()?)?;
        put(report, solved.into());
        Ok(())
    })
}

/// Turns `from` toward the direction of `to` by at most `max_angle` radians, and keeps its length. It
/// never overshoots, and repeated calls arrive even from the opposite direction.
#[unsafe(no_mangle)]
pub extern "C" fn ff_rotate_toward(
    from: FfVec3,
    to: FfVec3,
    max_angle: f32,
    turned: Option<&mut MaybeUninit<FfVec3>>,
) -> FfStatus {
    guard(|| {
        require!(turned);
        turned.write(rotate_toward(from.into(), to.into(), max_angle)?.into());
        Ok(())
    })
}
