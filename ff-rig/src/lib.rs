#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "gltf")]
extern crate std;

mod blend;
mod check;
mod clip;
mod error;
#[cfg(feature = "gltf")]
mod gltf;
mod name;
mod pose;
mod rotation;
mod skeleton;

pub use glam;

pub use blend::{add_layer, blend, blend_many, make_additive};
#[cfg(feature = "alloc")]
pub use clip::{Clip, Track};
pub use clip::{ClipView, Interpolation, Playback, TrackView};
pub use error::Error;
#[cfg(feature = "gltf")]
pub use gltf::{GltfError, GltfRig};
pub use name::ShortName;
#[cfg(feature = "alloc")]
pub use pose::Pose;
pub use pose::{PoseMut, PoseView};
#[cfg(feature = "alloc")]
pub use skeleton::Skeleton;
pub use skeleton::SkeletonView;
