//! Spatial orders.

use glam::Vec3;

use super::scatter::Site;
use super::skin::bounds;
use crate::lanes::LANES;

/// Orders guides so that each block is compact, and so is near few capsules.
pub(super) fn sort_into_blocks(sites: &mut [Site]) {
    sort_spatially(sites, LANES, &|site| site.position);
}

/// Orders items as the leaves of a k-d tree, each leaf holding `leaf` of them. Unlike a Morton
/// curve, it never jumps across the model in the middle of a leaf.
pub(super) fn sort_spatially<T>(items: &mut [T], leaf: usize, place: &impl Fn(&T) -> Vec3) {
    if items.len() <= leaf {
        return;
    }
    let (low, high) = bounds(items.iter().map(place));
    let axis = (high - low).max_position();
    // A stable sort, because an unstable one may break ties differently on another target.
    items.sort_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (near, far) = items.split_at_mut(items.len().div_ceil(leaf) / 2 * leaf);
    sort_spatially(near, leaf, place);
    sort_spatially(far, leaf, place);
}
