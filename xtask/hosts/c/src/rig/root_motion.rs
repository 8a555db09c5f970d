//! Taking an animation's travel out of its pose.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_rig::RootMotion;
use glam::Affine3A;

use super::animation::{FfAnimation, playback};
use super::local_pose::FfLocalPose;
use super::skeleton::{FfSkeleton, Rig};
use crate::convert::duration;
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, put, require};
use crate::values::{FfBool, FfRoot, FfVec3};

/// Splits one joint's motion into the character's travel over the ground, and what is left.
/// Characters can share one.
#[derive(Clone)]
pub struct FfRootMotion {
    root_motion: RootMotion,
    rig: Arc<Rig>,
}

impl Object for FfRootMotion {}

/// Follows `joint`, usually the hips or a root bone. Unless it `turns`, turning stays in the pose, as
/// a straight walk whose hips swing needs.
#[unsafe(no_mangle)]
pub extern "C" fn ff_root_motion_create(
    skeleton: Option<&FfSkeleton>,
    joint: u32,
    up: FfVec3,
    turns: FfBool,
    result: Option<&mut MaybeUninit<*mut FfRootMotion>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(skeleton);
            let whole = RootMotion::new(&skeleton.rig.skeleton, joint as usize, up.into())?;
            let root_motion = if turns == 0 { whole.without_turning() } else { whole };
            Ok(FfRootMotion { root_motion, rig: skeleton.rig.clone() })
        })
    })
}

/// Writes how the character moves, in its own space, while a plain `animation` plays on from `time`
/// for `seconds`, over any number of loops.
#[unsafe(no_mangle)]
pub extern "C" fn ff_root_motion_travel(
    root_motion: Option<&FfRootMotion>,
    animation: Option<&FfAnimation>,
    time: f64,
    looping: FfBool,
    seconds: f64,
    motion: Option<&mut MaybeUninit<FfRoot>>,
) -> FfStatus {
    guard(|| {
        require!(root_motion, animation, motion);
        let FfRootMotion { root_motion, rig } = root_motion;
        let (time, time_step) = (duration("time", time)?, duration("seconds", seconds)?);
        let clip = animation.plain()?;
        motion.write(
            root_motion.motion(&rig.skeleton, clip, time, playback(looping), time_step)?.into(),
        );
        Ok(())
    })
}

/// Takes the travel out of a sampled `pose`, which then plays on the spot. `clip_root`, which may be
/// null, gets where the character was in the animation's space.
#[unsafe(no_mangle)]
pub extern "C" fn ff_root_motion_extract(
    root_motion: Option<&FfRootMotion>,
    pose: Option<&mut FfLocalPose>,
    clip_root: Option<&mut MaybeUninit<FfRoot>>,
) -> FfStatus {
    guard(|| {
        require!(root_motion, pose);
        let FfRootMotion { root_motion, rig } = root_motion;
        put(clip_root, root_motion.extract(&rig.skeleton, &mut pose.joints)?.into());
        Ok(())
    })
}

/// Takes a known `clip_root`, such as an FfMatch's, out of a sampled `pose`. It moves the `hips`, and
/// puts any joints above them at rest, so that the pose can still be blended.
#[unsafe(no_mangle)]
pub extern "C" fn ff_local_pose_remove_root(
    pose: Option<&mut FfLocalPose>,
    hips: u32,
    clip_root: FfRoot,
) -> FfStatus {
    guard(|| {
        require!(pose);
        let inward = Affine3A::from(clip_root).inverse();
        Ok(pose.rig.skeleton.carry_body(hips as usize, inward, &mut pose.joints)?)
    })
}
