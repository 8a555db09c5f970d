//! Ordering guides into families and tiers, so that a few of them can stand for all.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;

use super::guides::GrownGuide;
use super::order::{sort_along_widest_axis, sort_spatially};
use crate::families::{Families, TIER_ENDS, TIERS};
use crate::lanes::LANES;

/// Puts the guides in order, and gives the index in its family of each one's leader.
pub(super) fn arrange(guides: Vec<GrownGuide>) -> (Vec<GrownGuide>, Vec<u8>) {
    let mut tiers: [Vec<(GrownGuide, u8)>; TIERS] = Default::default();
    let families = Families::of(guides.len());
    divide(guides, families, 0..families.count(), &mut tiers);
    tiers.into_iter().flatten().unzip()
}

/// Shares guides among some families, as the leaves of a k-d tree, and adds them to their tiers.
fn divide(
    mut guides: Vec<GrownGuide>,
    families: Families,
    among: Range<usize>,
    tiers: &mut [Vec<(GrownGuide, u8)>; TIERS],
) {
    if among.len() == 1 {
        let leaders = arrange_family(&mut guides);
        let mut members = guides.into_iter().zip(leaders);
        for (index, tier) in tiers.iter_mut().enumerate() {
            tier.extend(members.by_ref().take(families.blocks(index, among.start).len() * LANES));
        }
        return;
    }
    let middle = among.start + among.len() / 2;
    let blocks =
        |tier| families.blocks(tier, middle).start - families.blocks(tier, among.start).start;
    sort_along_widest_axis(&mut guides, &place);
    let far = guides.split_off((0..TIERS).map(blocks).sum::<usize>() * LANES);
    guides.shrink_to_fit();
    divide(guides, families, among.start..middle, tiers);
    divide(far, families, middle..among.end, tiers);
}

/// Sorts a family into tiers, and gives each guide's leader.
fn arrange_family(family: &mut [GrownGuide]) -> Vec<u8> {
    spread_leaders(family);
    let ends = TIER_ENDS.map(|end| end.min(family.len()));
    for tier in ends.windows(2) {
        // A compact block is near few capsules.
        sort_spatially(&mut family[tier[0]..tier[1]], LANES, &place);
    }
    let leader = |(index, guide)| {
        let Some(&earlier) = ends.iter().rfind(|&&end| end <= index) else { return index as u8 };
        let distances = family[..earlier].iter().map(|other| unlikeness(guide, other));
        (0..).zip(distances).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
    };
    family.iter().enumerate().map(leader).collect()
}

fn place(guide: &GrownGuide) -> Vec3 {
    guide.site.position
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
