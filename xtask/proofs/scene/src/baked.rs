//! What the build script baked. On a microcontroller, all of it stays in flash.

#![allow(clippy::approx_constant, reason = "a baked number may come near one")]

use ff_mesh::JointCapsule;
use ff_mesh::glam::{Vec3, vec3};
use ff_motionmatch::include_baked;

include!(concat!(env!("OUT_DIR"), "/baked.rs"));

pub static DATABASE: &[u8] = include_baked!(concat!(env!("OUT_DIR"), "/database.bin"));
pub static GROOM: &[u8] = include_baked!(concat!(env!("OUT_DIR"), "/groom.bin"));
pub static WAVE: &[u8] = include_baked!(concat!(env!("OUT_DIR"), "/wave.bin"));
