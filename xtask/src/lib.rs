//! The only place where the Furfiend crates meet: one module per command, and what they share.

pub mod baseline;
pub mod bench;
pub mod data;
pub mod idle;
pub mod ik;
pub mod lint;
pub mod output;
pub mod test;
pub mod workspace;
