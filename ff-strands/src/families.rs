//! The order of the guides: tier by tier, so that a level of detail needs only the first of them.

use core::ops::Range;

use crate::lanes::LANES;

/// Each tier of guides is spread over the gaps that the earlier ones leave.
pub(crate) const TIERS: usize = 3;
/// A family is up to this many neighbours, which follow one another at low detail.
pub(crate) const FAMILY: usize = 256;
/// How many of a whole family's guides are in the first tier, the first two, and all three.
pub(crate) const TIER_ENDS: [usize; TIERS] = [16, 64, FAMILY];

/// Where a groom's tiers and families are. Within a tier, the families come in order.
#[derive(Clone, Copy)]
pub(crate) struct Families {
    guides: usize,
}

impl Families {
    pub(crate) fn of(guides: usize) -> Self {
        Self { guides }
    }

    pub(crate) fn count(self) -> usize {
        self.guides.div_ceil(FAMILY)
    }

    /// How many guides the first so many tiers have.
    pub(crate) fn guides_in(self, tiers: usize) -> usize {
        let per_family = tiers.checked_sub(1).map_or(0, |last| TIER_ENDS[last]);
        per_family.saturating_mul(self.count()).min(self.guides)
    }

    /// How many blocks the first so many tiers have.
    pub(crate) fn blocks_in(self, tiers: usize) -> usize {
        self.guides_in(tiers).div_ceil(LANES)
    }

    pub(crate) fn tier_of(self, guide: usize) -> usize {
        (1..TIERS).filter(|&tiers| guide >= self.guides_in(tiers)).count()
    }

    /// A family's blocks in one tier. The families share each tier evenly.
    pub(crate) fn blocks(self, tier: usize, family: usize) -> Range<usize> {
        let (start, end) = (self.blocks_in(tier), self.blocks_in(tier + 1));
        let before = |family: usize| ((end - start) * family).div_ceil(self.count());
        start + before(family)..start + before(family + 1)
    }
}
