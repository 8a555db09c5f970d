//! The benchmarks of `ff-kinematics`.

use super::Contest;

pub(super) const CONTESTS: &[Contest] = &[];
