//! Squared distances from one coded query to a whole group of rows or boxes at once.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32 as Codes, i32x16 as Ints};

/// Rows in a leaf, and children of a node.
pub(super) const FAN: usize = 16;

/// The codes on two axes of each member of a group, side by side, which is the order in which
/// CPUs multiply and add 16-bit numbers.
pub(super) type Pairs = [i16; 2 * FAN];

/// One squared distance per member of a group.
pub(super) type Distances<S> = Ints<S>;

/// Puts one pair of the query's codes beside every member's.
#[inline(always)]
fn spread<S: Simd>(simd: S, pair: [i16; 2]) -> Codes<S> {
    Ints::splat(simd, bytemuck::cast(pair)).bitcast()
}

#[inline(always)]
pub(super) fn to_rows<S: Simd>(simd: S, query: &[[i16; 2]], rows: &[Pairs]) -> Distances<S> {
    let mut sum = Ints::splat(simd, 0);
    for (&pair, codes) in query.iter().zip(rows) {
        let gap = spread(simd, pair) - Codes::load_array_ref(simd, codes);
        sum += gap.pairwise_dot_product(gap);
    }
    sum
}

#[inline(always)]
pub(super) fn to_boxes<S: Simd>(simd: S, query: &[[i16; 2]], boxes: &[[Pairs; 2]]) -> Distances<S> {
    let mut sum = Ints::splat(simd, 0);
    for (&pair, [low, high]) in query.iter().zip(boxes) {
        let point = spread(simd, pair);
        let (low, high) = (Codes::load_array_ref(simd, low), Codes::load_array_ref(simd, high));
        let gap = point - point.max(low).min(high);
        sum += gap.pairwise_dot_product(gap);
    }
    sum
}

/// The members of a group that are still to be visited, nearest first.
#[derive(Clone, Copy)]
pub(super) struct Queue<S: Simd>(Ints<S>);

impl<S: Simd> Queue<S> {
    /// The low bits of each distance are swapped for the member's number.
    const MEMBER: i32 = FAN as i32 - 1;

    #[inline(always)]
    pub(super) fn empty(simd: S) -> Self {
        Self(Ints::splat(simd, i32::MAX))
    }

    /// Queues the members whose bits are set.
    #[inline(always)]
    pub(super) fn new(distances: Distances<S>, members: u64) -> Self {
        let simd = distances.simd;
        let keys = (distances & !Self::MEMBER) | Ints::from_fn(simd, |member| member as i32);
        let queued = <Ints<S> as SimdBase<S>>::Mask::from_bitmask(simd, members);
        Self(queued.select(keys, Self::empty(simd).0))
    }

    /// Takes the nearest member, if it may be within `reach`.
    #[inline(always)]
    pub(super) fn pop(&mut self, reach: i32) -> Option<usize> {
        let key = self.0.reduce_min();
        if key & !Self::MEMBER > reach {
            return None;
        }
        self.0 = self.0.simd_eq(key).select(Self::empty(self.0.simd).0, self.0);
        Some((key & Self::MEMBER) as usize)
    }
}

/// A bit for each member that is within `reach`.
#[inline(always)]
pub(super) fn within<S: Simd>(distances: Distances<S>, reach: i32) -> u64 {
    distances.simd_le(reach).to_bitmask()
}
