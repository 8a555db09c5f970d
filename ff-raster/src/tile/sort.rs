//! Orders a tile's ribbons by depth.

/// Bits in each of the two digits of a key, which leaves room beside it for an index.
const DIGIT: u32 = 8;
const INDEX_BITS: u32 = 32 - 2 * DIGIT;

/// Replaces each distance with an index, so that they list the nearest first. Distances are
/// compared to 16 bits of their spread, and equal ones keep their order.
pub(super) fn nearest_first<'a>(distances: &'a mut [u32], spare: &mut [u32]) -> &'a [u32] {
    // Lines on top come first whatever happens, and must not coarsen the keys of the rest.
    let on_top = !1e18_f32.to_bits();
    let (least, most) = distances.iter().fold((u32::MAX, 0), |(least, most), &each| {
        (least.min(if each > on_top { each } else { u32::MAX }), most.max(each))
    });
    let shift = (32 - (most.saturating_sub(least) + 1).leading_zeros()).saturating_sub(2 * DIGIT);
    let mut starts = [[0_u16; 1 << DIGIT]; 2];
    for (index, entry) in distances.iter_mut().enumerate() {
        let key = (*entry + 1).saturating_sub(least) >> shift;
        starts[0][key as u8 as usize] += 1;
        starts[1][(key >> DIGIT) as u8 as usize] += 1;
        *entry = key << INDEX_BITS | index as u32;
    }
    for counts in &mut starts {
        let mut total = 0;
        for count in counts {
            total += core::mem::replace(count, total);
        }
    }
    let [low, high] = &mut starts;
    for &entry in distances.iter() {
        let start = &mut low[(entry >> INDEX_BITS) as u8 as usize];
        spare[usize::from(*start)] = entry;
        *start += 1;
    }
    for &entry in &spare[..distances.len()] {
        let start = &mut high[(entry >> (INDEX_BITS + DIGIT)) as usize];
        distances[usize::from(*start)] = entry & ((1 << INDEX_BITS) - 1);
        *start += 1;
    }
    distances
}
