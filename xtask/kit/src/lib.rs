#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

extern crate alloc;

mod balancer;
mod blows;
mod character;
mod clip_file;
mod controls;
mod draw;
mod error;
pub mod export;
mod groom_file;
mod hosted;
#[doc(hidden)]
pub mod input;
mod jobs;
mod locomotion;
mod loops;
pub mod mocap;
mod model;
mod packed_clips;
pub mod person;
mod physics;
mod rig_file;
mod strider;
mod text;
mod transfer;
mod walker;

pub use {ff_idle, ff_kinematics, ff_mesh, ff_motionmatch, ff_raster, ff_rig, ff_strands, glam};

pub use balancer::Balancer;
pub use character::Character;
pub use clip_file::ClipFile;
pub use controls::Controls;
pub use error::{Error, Result};
pub use groom_file::GroomFile;
pub use hosted::{
    GroundRay, Hosted, HostedEvent, HostedFur, HostedInput, OwnClip, PlaySettings, Player,
};
pub use locomotion::Locomotion;
pub use loops::Loops;
pub use model::{Balancing, Coat, Footing, Format, Growth, Model, OpenSettings, Part};
pub use physics::Physics;
pub use rig_file::RigFile;
pub use strider::Strider;
pub use walker::Walker;

// `xtask` shares these, and they are no API.
#[doc(hidden)]
pub use {
    clip_file::read_bvh,
    jobs::run_jobs,
    model::{find_anatomy, read_mesh, read_rig},
};
