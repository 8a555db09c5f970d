//! Tests of the `fabrik` module.

mod common;
mod degenerate;
mod joints;
mod properties;
mod rules;
mod skeleton;
mod structures;
