//! Orders a tile's ribbons by depth.

use super::{queue::NOT_QUEUED, ribbon::distance};
use crate::lanes::LANES;

/// Bits in each of the two digits of a key, which leaves room beside it for an index.
const DIGIT: u32 = 8;
const INDEX_BITS: u32 = 32 - 2 * DIGIT;

/// Rewrites the front of `distances` as the indices of those that are queued, nearest first, and
/// counts them. They are compared to 16 bits of their spread, and equal ones keep their order.
#[inline(always)]
pub(super) fn nearest_first(distances: &mut [u32], spare: &mut [u32]) -> usize {
    // Lines on top come first whatever happens, and must not coarsen the keys of the rest.
    let (mut least, mut most) = (NOT_QUEUED, 0);
    for &each in distances.iter() {
        least = least.min(if each > distance(1e18) { each } else { NOT_QUEUED });
        most = most.max(if each < NOT_QUEUED { each } else { 0 });
    }
    let shift = (32 - (most.saturating_sub(least) + 1).leading_zeros()).saturating_sub(2 * DIGIT);
    for (index, entry) in distances.iter_mut().enumerate() {
        let key = (*entry + 1).saturating_sub(least) >> shift;
        *entry = if *entry < NOT_QUEUED { key << INDEX_BITS | index as u32 } else { u32::MAX };
    }
    sort_entries(distances, spare)
}

fn sort_entries(entries: &mut [u32], spare: &mut [u32]) -> usize {
    let mut len = 0;
    for run in (0..entries.len()).step_by(LANES) {
        let run: [u32; LANES] = entries[run..].as_chunks().0[0];
        let (kept, mut count) = (&mut entries[len..len + LANES], 0);
        // The last point of a run starts no ribbon.
        for &entry in &run[..LANES - 1] {
            kept[count % LANES] = entry;
            count += usize::from(entry != u32::MAX);
        }
        len += count;
    }
    let entries = &mut entries[..len];
    let mut starts = [[0_u32; 1 << DIGIT]; 2];
    for &entry in entries.iter() {
        starts[0][(entry >> INDEX_BITS) as u8 as usize] += 1;
        starts[1][(entry >> (INDEX_BITS + DIGIT)) as usize] += 1;
    }
    for counts in &mut starts {
        let mut total = 0;
        for count in counts {
            total += core::mem::replace(count, total);
        }
    }
    let [low, high] = &mut starts;
    for &entry in entries.iter() {
        let start = &mut low[(entry >> INDEX_BITS) as u8 as usize];
        spare[*start as usize] = entry;
        *start += 1;
    }
    for &entry in &spare[..len] {
        let start = &mut high[(entry >> (INDEX_BITS + DIGIT)) as usize];
        entries[*start as usize] = entry & ((1 << INDEX_BITS) - 1);
        *start += 1;
    }
    len
}
