#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "gltf")]
extern crate std;

mod capsules;
mod check;
mod error;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "alloc")]
mod mesh;
#[cfg(feature = "alloc")]
mod sculpt;
mod skinning;
#[cfg(feature = "gltf")]
mod text;

pub use fearless_simd::Level as SimdLevel;
pub use glam;

#[cfg(feature = "alloc")]
pub use capsules::{CapsuleSettings, fit_capsules};
pub use capsules::{JointCapsule, pose_capsules};
pub use error::Error;
#[cfg(feature = "fbx")]
pub use fbx::{FbxError, is_fbx};
#[cfg(feature = "gltf")]
pub use gltf::{
    EngineMesh, EnginePrimitive, GltfAlpha, GltfError, GltfImage, GltfMesh, GltfPart, GltfSampler,
    GltfWrap,
};
#[cfg(feature = "alloc")]
pub use mesh::{Mesh, Winding};
#[cfg(feature = "alloc")]
pub use sculpt::{FuseSettings, Knot, Sculpt, Shape};
pub use skinning::{
    MorphDelta, MorphsView, SkinJob, SkinMatrix, SkinSource, SkinView, morph, prepare_skinning,
    skin,
};
#[cfg(feature = "alloc")]
pub use skinning::{Morphs, Skin, SkinnedSurface};
