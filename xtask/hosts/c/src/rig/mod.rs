//! Skeletons, clips, blending, anatomy and retargeting.

pub(crate) mod skeleton;

pub(crate) mod local_pose;

pub(crate) mod animation;
mod blend;
pub(crate) mod corrections;
mod inertializer;
mod mirror;
mod root_motion;

pub(crate) mod anatomy;
mod retarget;
mod solver_pose;
