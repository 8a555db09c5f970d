//! The benchmarks of `ff-strands`.

use super::Contest;

pub(super) const CONTESTS: &[Contest] = &[];
