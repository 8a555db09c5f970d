//! Sorting for the code that builds assets.

use alloc::vec::Vec;

/// A stable sort by rising key. The standard library's would be compiled again for each caller, at
/// several kilobytes a time.
pub(crate) fn sort_by<T>(items: &mut Vec<T>, key: impl Fn(&T) -> f32) {
    let order = order_of(items.iter().map(key).zip(0..).collect());
    let mut unsorted = Vec::from_iter(items.drain(..).map(Some));
    items.extend(order.into_iter().filter_map(|(_, index)| unsorted[index].take()));
}

#[inline(never)]
fn order_of(mut keys: Vec<(f32, usize)>) -> Vec<(f32, usize)> {
    keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    keys
}
