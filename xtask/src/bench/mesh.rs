//! The benchmarks of `ff-mesh`.

use super::Contest;

pub(super) const CONTESTS: &[Contest] = &[];
