//! Against `rebirth-ik`.

use xtask::bench::Contest;

pub(crate) const CONTESTS: &[Contest] = &[];
