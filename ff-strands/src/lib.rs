#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "alembic")]
pub mod alembic;
mod appearance;
mod baked;
#[cfg(feature = "alloc")]
mod buffers;
mod check;
mod detail;
mod error;
mod families;
#[cfg(feature = "alloc")]
mod fur;
pub mod gpu;
#[cfg(feature = "alloc")]
mod groom;
#[cfg(feature = "alloc")]
mod grow;
mod interpolate;
mod lanes;
mod setters;
mod simulate;
mod split;
mod tables;
mod view;
mod winding;

pub use fearless_simd::Level as SimdLevel;
pub use glam;

#[doc(hidden)]
pub use baked::Aligned;
pub use detail::{Detail, WidthFade};
pub use error::Error;
pub use interpolate::{
    InterpolationJob, VertexLayout, interpolate, prepare_interpolation, prepare_vertices,
};
pub use simulate::{
    FurInput, GuideState, SimulationJob, SimulationSettings, prepare_simulation, simulate,
};
pub use tables::{Guide, Strand, StrandLook, StrandRoot, Wander};
pub use view::GroomView;
#[cfg(feature = "alloc")]
pub use {
    fur::Fur,
    groom::Groom,
    grow::{
        BodyRegions, CoatFit, GroomSettings, GroomSkin, GuideCurves, Paint, Region, RegionKind,
        bare_parts, is_furless,
    },
};

/// The most guides that a groom can have.
pub const MAX_GUIDES: usize = 1_000_000;
/// The most render strands that a groom can have.
pub const MAX_STRANDS: usize = 10_000_000;
/// The most points that a guide, and so a render strand, can have.
pub const MAX_POINTS: usize = 32;
/// The most capsules that one step can take.
pub const MAX_CAPSULES: usize = 128;
