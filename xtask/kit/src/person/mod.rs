//! A person in motion capture: the joints that locomotion needs, and the space that the takes are in.

mod body;
mod space;

#[doc(hidden)]
pub use body::lineage;
pub(crate) use body::middle;
pub use body::{Body, JointNames};
pub(crate) use space::quantile;
pub use space::{Axis, Space};
