//! Furfiend's C interface. The header is generated from these files, comments included.
//!
//! Only C calls this crate, and it promises what the top of the header says: pointers are null or
//! valid, and do not overlap. So a nullable pointer to one value arrives as an `Option<&T>`, and
//! every type that C fills in is valid for any bits: there is no `bool` or `enum` among them.

// Each subset of the libraries leaves different shared helpers unused.
#![cfg_attr(not(feature = "kit"), allow(dead_code, unused_imports, unused_macros))]
// The header states the callers' obligations once, for every function.
#![allow(clippy::missing_safety_doc)]

#[cfg(not(panic = "unwind"))]
compile_error!("panics are caught at the boundary, which needs `panic = \"unwind\"`");

mod status;

mod array;
mod bone;
mod convert;
mod jobs;
mod object;
mod resting_skin;
mod text;
mod values;

#[cfg(feature = "idle")]
mod idle;
#[cfg(feature = "kinematics")]
mod kinematics;
#[cfg(feature = "mesh")]
mod mesh;
#[cfg(feature = "motionmatch")]
mod motionmatch;
#[cfg(feature = "rig")]
mod rig;
#[cfg(feature = "strands")]
mod strands;

#[cfg(feature = "kit")]
mod kit;
