#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "gltf", all(feature = "bvh", feature = "std")))]
extern crate std;

#[cfg(feature = "alloc")]
mod anatomy;
mod arc;
mod baked;
mod blend;
#[cfg(feature = "bvh")]
mod bvh;
mod check;
mod clip;
mod error;
#[cfg(feature = "fbx")]
mod fbx;
mod forward;
#[cfg(feature = "alloc")]
mod gaits;
#[cfg(feature = "gltf")]
mod gltf;
mod heading;
mod inertia;
mod lanes;
mod mirror;
mod model;
mod name;
#[cfg(feature = "alloc")]
mod order;
mod packed;
mod pose;
#[cfg(feature = "alloc")]
mod retarget;
mod root_motion;
mod rotation;
mod skeleton;
#[cfg(any(feature = "bvh", feature = "gltf"))]
mod text;

pub use glam;

#[cfg(feature = "alloc")]
pub use anatomy::{
    Anatomy, Bend, Corrections, Doubt, Evidence, JointKind, Limb, LimbCorrection, LooseKind,
    Segment, SegmentKind, Side, SkinSummary, SolverRig,
};
#[doc(hidden)]
pub use baked::Aligned;
pub use blend::{add_layer, blend, blend_many, make_additive};
#[cfg(feature = "bvh")]
pub use bvh::{Bvh, BvhError, BvhSettings, write_bvh};
#[cfg(feature = "alloc")]
pub use clip::{Clip, Track, WeightTrack, find_clip};
pub use clip::{ClipView, Interpolation, Playback, TrackView, WeightTrackView};
pub use error::Error;
#[cfg(feature = "fbx")]
pub use fbx::{FbxError, is_fbx};
#[cfg(feature = "alloc")]
pub use gaits::{Footfall, Gait, Gaits, Stride};
#[cfg(feature = "gltf")]
pub use gltf::{GltfError, GltfRig};
#[cfg(feature = "vrm")]
pub use gltf::{Vrm, VrmCollider, VrmSpring};
pub use inertia::{Inertializer, JointOffset, TRANSITION_HALF_LIFE, TRANSITION_SPAN};
#[cfg(feature = "alloc")]
pub use mirror::Mirror;
pub use mirror::{MirrorJoint, MirrorSettings, MirrorView};
pub use name::ShortName;
pub use packed::PackedClipView;
#[cfg(feature = "alloc")]
pub use packed::{PackSettings, PackedClip};
#[cfg(feature = "alloc")]
pub use pose::Pose;
pub use pose::{PoseMut, PoseView};
#[cfg(feature = "alloc")]
pub use retarget::Retarget;
pub use root_motion::RootMotion;
#[cfg(feature = "alloc")]
pub use skeleton::Skeleton;
pub use skeleton::SkeletonView;
