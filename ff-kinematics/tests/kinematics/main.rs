//! Tests of the public API.

mod forward;
mod pin;
mod reverse;
mod rig;
