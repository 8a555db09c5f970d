#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod fabrik;

mod check;
mod decompose;
mod error;
mod forward;
mod lanes;
mod pin;
mod report;
mod reverse;

pub use error::Error;
pub use fearless_simd::Level as SimdLevel;
pub use forward::{local_to_model, local_to_model_at};
pub use glam;
pub use pin::pin_joints;
pub use report::SolveReport;
pub use reverse::model_to_local;
