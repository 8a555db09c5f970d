//! The plain code that a good programmer would write first. Benchmarks time the crates against it,
//! and tests use it as an oracle.

pub mod clips;
pub mod kinematics;
pub mod mesh;
pub mod search;
pub mod strands;
