//! Ordering render strands so that any prefix covers the skin, and a short one needs few guides.

use alloc::vec;
use alloc::vec::Vec;

use super::guides::GrownGuide;
use super::nearest::{Finder, Neighbour};
use super::order::spread_out;
use super::scatter::Site;
use crate::WidthFade;
use crate::detail::{TIER_ENDS, TIERS, tier_of};
use crate::tables::{LAYERS, column_count};

/// Up to these fractions of the strands follow only the first tier of guides, and the first two.
const COARSE_FRACTIONS: [f32; TIERS - 1] = [1.0 / 32.0, 1.0 / 8.0];
/// A coarse guide may be this many times further, in squared distance, than the third of all guides.
const COARSE_REACH: f32 = 3.0;

/// A render strand's root, and the guides that it follows.
#[derive(Clone, Copy)]
pub(super) struct Rooted {
    pub(super) site: Site,
    pub(super) neighbours: [Neighbour; 3],
    /// The squared distance to the nearest guide of all, which it need not follow.
    gap: f32,
}

impl Rooted {
    pub(super) fn new(site: Site, finder: &mut Finder<'_>) -> Self {
        let neighbours = finder.nearest(&site);
        Self { site, neighbours, gap: neighbours[0].1 }
    }

    /// The distance to the nearest guide of all, over that to the one that it follows most.
    pub(super) fn closeness(&self) -> f32 {
        let followed = self.neighbours[0].1;
        if self.gap < followed { libm::sqrtf(self.gap / followed) } else { 1.0 }
    }
}

/// The columns in the order in which the curve passes them.
fn along_curve(columns: usize) -> Vec<usize> {
    let mut order = vec![0; columns];
    spread_out(columns).enumerate().for_each(|(column, place)| order[place] = column);
    order
}

/// Deals items, which are in the order of a space-filling curve, into layers.
pub(super) fn deal<T: Copy>(items: &[T]) -> Vec<T> {
    let columns = column_count(items.len());
    let (mut dealt, mut rest) = (items.to_vec(), items);
    for column in along_curve(columns) {
        let height = items.len().saturating_sub(column).div_ceil(columns).min(LAYERS);
        for (layer, index) in spread_out(height).enumerate() {
            dealt[layer * columns + column] = rest[index];
        }
        rest = &rest[height..];
    }
    dealt
}

/// Rebinds the first strands to the first tiers of guides, and says how many follow only the first
/// tier, and only the first two. A strand that no such guide suits changes places with a later one.
pub(super) fn bind_coarsely(
    finder: &mut Finder<'_>,
    guides: &[GrownGuide],
    roots: &mut [Rooted],
) -> [u32; TIERS - 1] {
    let (count, columns) = (roots.len(), column_count(roots.len()));
    let (order, places) = (along_curve(columns), spread_out(columns).collect::<Vec<_>>());
    let mut bound = 0;
    core::array::from_fn(|tier| {
        if guides.len() <= TIER_ENDS[tier] {
            return count as u32;
        }
        // Where strands are few, as in whiskers, each matters too much to follow a far guide.
        if count < 2 * guides.len() {
            return 0;
        }
        let wanted = WidthFade::new(count, COARSE_FRACTIONS[tier]).drawn(count);
        let mut spares = (wanted..count).rev();
        while bound < wanted {
            // Nearby columns keep the spread even. Their deepest layers are missed least.
            let near_columns = [0, 1, -1, 2, -2, 3, -3]
                .into_iter()
                .filter_map(|step| order.get(places[bound % columns].checked_add_signed(step)?));
            let nearby = near_columns
                .flat_map(|&column| (column..count).step_by(columns).rev().take(LAYERS / 2))
                .filter(|&slot| slot >= wanted);
            let found = [bound].into_iter().chain(nearby).chain(&mut spares).find_map(|slot| {
                Some((slot, coarse_guides(finder, guides, &roots[slot].site, tier)?))
            });
            let Some((slot, neighbours)) = found else { break };
            roots.swap(bound, slot);
            roots[bound].neighbours = neighbours;
            bound += 1;
        }
        bound as u32
    })
}

/// The guides up to a tier that are near a root and like its nearest guide of all, if there are any.
fn coarse_guides(
    finder: &mut Finder<'_>,
    guides: &[GrownGuide],
    site: &Site,
    tier: usize,
) -> Option<[Neighbour; 3]> {
    let near: [Neighbour; 12] = finder.nearest(site);
    let (own, reach) = (&guides[near[0].0 as usize], (COARSE_REACH * near[2].1).min(f32::MAX));
    let facing = |guide: &GrownGuide| guide.site.normal.dot(site.normal);
    let mut suitable = near.into_iter().filter(|&(index, squared)| {
        let guide = &guides[index as usize];
        squared <= reach
            && tier_of(index as usize) <= tier
            && facing(guide) > facing(own) - 0.15
            && guide.heading().dot(own.heading()) > 0.5
            && (0.4..=2.5).contains(&(guide.length() / own.length()))
    });
    let first = suitable.next()?;
    let mut next = || suitable.next().unwrap_or((first.0, f32::INFINITY));
    Some([first, next(), next()])
}
