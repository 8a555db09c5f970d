//! Tests through the public interface, on meshes made here.
#![cfg(feature = "std")]

mod abuse;
mod bad_input;
mod baked;
mod collision;
mod curves;
mod detail;
mod engines;
mod fit;
mod games;
mod gpu;
mod grooming;
mod masks;
mod rebinding;
mod render_strands;
mod rules;
mod scene;
mod shapes;
mod solver;
