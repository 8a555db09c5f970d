//! The tests of `ff-mesh`, one module per topic.
#![cfg(feature = "alloc")]

mod atlas;
mod capsules;
mod common;
mod editing;
mod engine;
mod extremes;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gltf")]
mod images;
mod morphs;
mod sculpt_errors;
mod sculpt_surface;
mod sculpt_weights;
mod skinning;
