//! Tests of the public API.

#[cfg(feature = "alloc")]
mod anatomy;
mod blend;
#[cfg(feature = "bvh")]
mod bvh;
mod clip;
mod common;
#[cfg(feature = "alloc")]
mod creature;
mod extremes;
#[cfg(feature = "gltf")]
mod gltf;
mod inertia;
mod mirror;
mod packed;
mod resample;
#[cfg(feature = "alloc")]
mod retarget;
mod root_motion;
mod rules;
mod skeleton;
mod travel;
mod wide;
