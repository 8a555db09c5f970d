//! The C package: building it, and testing it with the C and C++ tours.

mod cmake;
pub(crate) mod header;
mod package;
mod source;
pub(crate) mod tours;

pub use package::package;
pub use source::Part;
pub(crate) use source::{cargo, host};
