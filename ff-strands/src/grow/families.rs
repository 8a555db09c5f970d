//! Ordering guides into families and tiers, so that a few of them can stand for all.

use alloc::vec;
use alloc::vec::Vec;

use super::guides::GrownGuide;
use super::order::sort_spatially;
use crate::detail::{FAMILY, TIER_ENDS, tier_of};
use crate::lanes::LANES;

/// Puts the guides in order, and gives the index in its family of each one's leader.
pub(super) fn arrange(guides: &mut [GrownGuide]) -> Vec<u8> {
    let place = |guide: &GrownGuide| guide.site.position;
    sort_spatially(guides, FAMILY, &place);
    let mut leaders = Vec::with_capacity(guides.len());
    for family in guides.chunks_mut(FAMILY) {
        spread_leaders(family);
        let ends = TIER_ENDS.map(|end| end.min(family.len()));
        for tier in ends.windows(2) {
            // A compact block is near few capsules.
            sort_spatially(&mut family[tier[0]..tier[1]], LANES, &place);
        }
        leaders.extend(family.iter().enumerate().map(|(index, guide)| {
            let Some(earlier) = tier_of(index).checked_sub(1) else { return index as u8 };
            let distances = family[..ends[earlier]].iter().map(|other| unlikeness(guide, other));
            (0..).zip(distances).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
        }));
    }
    leaders
}

/// Moves to the front, one after another, the guide that is least like any already there.
fn spread_leaders(family: &mut [GrownGuide]) {
    let mut gaps = vec![f32::INFINITY; family.len()];
    for chosen in 1..family.len().min(TIER_ENDS[1]) {
        let mut widest = chosen;
        for index in chosen..family.len() {
            gaps[index] = gaps[index].min(unlikeness(&family[index], &family[chosen - 1]));
            if gaps[index] > gaps[widest] {
                widest = index;
            }
        }
        family.swap(chosen, widest);
        gaps.swap(chosen, widest);
    }
}

/// The squared distance between two roots, which counts for more if they face or lie differently.
fn unlikeness(a: &GrownGuide, b: &GrownGuide) -> f32 {
    let turned = 2.0 - a.site.normal.dot(b.site.normal) - a.axes[0].dot(b.axes[0]);
    a.site.position.distance_squared(b.site.position) * (1.0 + 4.0 * turned.max(0.0))
}
