//! Tests that need two crates or real data.

mod bvh;
mod cat;
mod fabrik;
mod foot_locking;
mod frame;
mod gaits;
mod gltf;
mod idle;
mod limbs;
mod matching;
mod mesh;
mod physical;
mod render_command;
mod rig;
mod search;
mod strands;
mod upper_body;
