//! Tests of the public API.

mod blend;
mod clip;
mod common;
mod rules;
mod skeleton;
