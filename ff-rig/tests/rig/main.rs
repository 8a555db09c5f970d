//! Tests of the public API.

mod blend;
mod clip;
mod common;
#[cfg(feature = "gltf")]
mod gltf;
mod rules;
mod skeleton;
