//! Pictures checked against analytic answers and plain references.
#![cfg(feature = "alloc")]

mod bad_input;
mod colour;
mod common;
mod crowds;
mod framing;
mod lighting;
mod lines;
mod motion;
mod rules;
mod strands;
mod triangles;
mod wild_input;
