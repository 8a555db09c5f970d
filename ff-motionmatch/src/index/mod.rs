//! An exact nearest-row search.
//!
//! Rows are weighted, turned onto their principal axes and rounded to 16-bit *codes*. A tree of
//! boxes over the codes rules out nearly every row with integer arithmetic, allowing for the
//! rounding, and the few rows left are costed from their original floats.

#[cfg(feature = "alloc")]
mod axes;
#[cfg(feature = "alloc")]
mod build;
#[cfg(feature = "alloc")]
mod cluster;
mod codes;
mod lanes;
mod query;
mod search;
mod view;

#[cfg(feature = "alloc")]
pub(crate) use build::Sections;
#[cfg(feature = "alloc")]
pub use build::{Index, Rows};
pub use query::{Found, Query, TagFilter};
pub use view::IndexView;

pub(crate) const MAX_COLUMNS: usize = 256;
pub(crate) const MAX_ROWS: usize = 1 << 24;
/// How many sections of a baked asset the index takes.
pub(crate) const SECTIONS: usize = 12;
const MAGIC: [u8; 8] = *b"FFMMINDX";
