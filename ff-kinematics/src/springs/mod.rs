#![doc = include_str!("README.md")]

#[cfg(feature = "alloc")]
extern crate alloc;

mod asset;
#[cfg(feature = "alloc")]
mod fit;
mod path;
mod spring;
mod state;
#[cfg(feature = "alloc")]
mod stretch;
mod tick;

#[cfg(feature = "alloc")]
pub use asset::Springs;
pub use asset::{MAX_COLLIDERS, SpringCollider, SpringJoint, SpringsView};
#[cfg(feature = "alloc")]
pub use fit::LooseKind;
pub use spring::Spring;
pub use state::{Particle, SpringInput, SpringState};
