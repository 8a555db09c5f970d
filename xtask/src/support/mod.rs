//! What every layer may use.

pub mod data;
pub(crate) mod npm;
pub mod output;
pub(crate) mod random;
pub(crate) mod tools;
pub mod workspace;
