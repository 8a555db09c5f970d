//! Spatial orders.

use alloc::vec;

use glam::Vec3;

use crate::view::bounds;

/// The numbers below `count`, in an order of which every prefix is spread evenly over them.
pub(super) fn spread_out(count: usize) -> impl Iterator<Item = usize> {
    let (bits, mut is_taken) = (count.next_power_of_two().ilog2(), vec![false; count]);
    // Counting with the bits reversed always lands in the middle of a widest gap.
    let fractions = (0..1_u32 << bits).map(|index| u64::from(index.reverse_bits()));
    let numbers = fractions.map(move |fraction| ((fraction * count as u64) >> 32) as usize);
    numbers.filter(move |&number| count > 0 && !core::mem::replace(&mut is_taken[number], true))
}

/// Orders items as the leaves of a k-d tree, each leaf holding `leaf` of them. Unlike a Morton
/// curve, it never jumps across the model in the middle of a leaf.
pub(super) fn sort_spatially<T>(items: &mut [T], leaf: usize, place: &impl Fn(&T) -> Vec3) {
    if items.len() <= leaf {
        return;
    }
    sort_along_widest_axis(items, place);
    let (near, far) = items.split_at_mut(items.len().div_ceil(leaf) / 2 * leaf);
    sort_spatially(near, leaf, place);
    sort_spatially(far, leaf, place);
}

pub(super) fn sort_along_widest_axis<T>(items: &mut [T], place: &impl Fn(&T) -> Vec3) {
    let (low, high) = bounds(items.iter().map(place));
    let axis = (high - low).max_position();
    // A stable sort, because an unstable one may break ties differently on another target.
    items.sort_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]));
}
