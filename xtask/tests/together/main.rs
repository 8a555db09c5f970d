//! Tests that need two crates or real data.

mod gltf;
mod idle;
mod rig;
