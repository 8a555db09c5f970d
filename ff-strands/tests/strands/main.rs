//! Tests through the public interface, on meshes made here.
#![cfg(feature = "std")]

mod bad_input;
mod collision;
mod grooming;
mod render_strands;
mod rules;
mod scene;
mod shapes;
mod solver;
