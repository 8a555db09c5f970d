//! Debug lines.

use std::ffi::c_void;

use ff_kinematics::skeleton_lines;
use glam::Vec3;

use super::pose::FfPose;
use crate::status::{FfStatus, Result, guard, require};
use crate::values::FfVec3;

/// Draws one debug line, in a linear RGB colour.
pub type FfDrawLine =
    Option<unsafe extern "C" fn(from: FfVec3, to: FfVec3, colour: FfVec3, user: *mut c_void)>;

/// `draw` must be null, or a function that can take `user`.
pub(super) unsafe fn pen(
    draw: FfDrawLine,
    user: *mut c_void,
) -> Result<impl FnMut(Vec3, Vec3, Vec3)> {
    require!(draw);
    // SAFETY: the caller vouches for the function.
    Ok(move |from: Vec3, to: Vec3, colour: Vec3| unsafe {
        draw(from.into(), to.into(), colour.into(), user)
    })
}

/// Draws each bone, from a parent to its child.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_pose_draw(
    pose: Option<&FfPose>,
    colour: FfVec3,
    draw: FfDrawLine,
    user: *mut c_void,
) -> FfStatus {
    guard(|| {
        require!(pose);
        // SAFETY: C promises a function for its own `user`.
        let pen = unsafe { pen(draw, user) }?;
        Ok(skeleton_lines(&pose.parents, &pose.now.model, colour.into(), pen)?)
    })
}
