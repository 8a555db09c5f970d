#![doc = include_str!("README.md")]

mod archive;
mod curves;
mod error;
mod hash;
mod ogawa;
mod schema;
mod settings;

pub use curves::Curves;
pub use error::AlembicError;
pub use settings::AlembicSettings;
