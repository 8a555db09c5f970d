//! Ordering render strands so that any prefix covers the skin, and a short one needs few guides.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use super::guides::GrownGuide;
use super::nearest::{Finder, Neighbour};
use super::order::spread_out;
use super::scatter::Site;
use super::sparse;
use crate::WidthFade;
use crate::families::{Families, TIER_ENDS, TIERS};
use crate::tables::{LAYERS, SHALLOW_LAYERS, column_count};

/// Up to these fractions of the strands follow only the first tier of guides, and the first two.
const COARSE_FRACTIONS: [f32; TIERS - 1] = [1.0 / 32.0, 1.0 / 8.0];
/// A coarse guide may be this many times further, in squared distance, than the third of all guides.
const COARSE_REACH: f32 = 3.0;
/// A deep layer has at least this many runs, if it has that many strands.
const LEAST_RUNS: usize = 100;
const LONGEST_RUN: usize = 64;

/// A render strand's root, and the guides that it follows.
#[derive(Clone, Copy)]
pub(super) struct Rooted {
    pub(super) site: Site,
    pub(super) neighbours: [Neighbour; 3],
    /// The squared distance to the nearest guide of all, which it need not follow.
    gap: f32,
    /// Where guides are sparse, the normal of its own triangle, which it must stay above.
    pub(super) face: Option<Vec3>,
}

impl Rooted {
    pub(super) fn new(site: Site, finder: &mut Finder<'_>) -> Self {
        let neighbours = finder.nearest(&site);
        Self { site, neighbours, gap: neighbours[0].1, face: None }
    }

    pub(super) fn among_few(
        site: Site,
        face: Vec3,
        finder: &mut Finder<'_>,
        guides: &[GrownGuide],
    ) -> Self {
        let neighbours = sparse::neighbours(finder, guides, &site, face);
        Self { site, neighbours, gap: neighbours[0].1, face: Some(face) }
    }

    /// The distance to the nearest guide of all, over that to the one that it follows most.
    pub(super) fn closeness(&self) -> f32 {
        let followed = self.neighbours[0].1;
        if self.gap < followed { libm::sqrtf(self.gap / followed) } else { 1.0 }
    }
}

/// The order in which the strands' roots, numbered along a space-filling curve, are drawn.
///
/// The curve is cut into stretches, and each gives a strand to every layer. A shallow layer takes
/// the stretches in an order that is always spread evenly. A deep one adds little to what is
/// already there, so it takes them in runs of neighbours, whose guides then stay in the cache.
pub(super) struct Layers {
    count: usize,
    /// Where along the curve each column is, in the shallow layers and in the deep ones.
    stretches: [Vec<usize>; 2],
    /// The other way round.
    columns: [Vec<usize>; 2],
}

impl Layers {
    pub(super) fn new(count: usize) -> Self {
        let total = column_count(count);
        let run = (total / LEAST_RUNS).clamp(1, LONGEST_RUN);
        let runs = spread_out(total.div_ceil(run));
        let deep = runs.flat_map(|index| index * run..total.min((index + 1) * run));
        let stretches: [Vec<usize>; 2] = [spread_out(total).collect(), deep.collect()];
        let columns = stretches.each_ref().map(|stretches| {
            let mut columns = vec![0; total];
            stretches.iter().enumerate().for_each(|(column, &stretch)| columns[stretch] = column);
            columns
        });
        Self { count, stretches, columns }
    }

    /// The strands of one stretch of the curve, layer by layer.
    fn strands_in(&self, stretch: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let strand = move |layer: usize| {
            let columns = &self.columns[usize::from(layer >= SHALLOW_LAYERS)];
            Some(layer * columns.len() + columns.get(stretch)?)
        };
        (0..LAYERS).filter_map(strand).filter(|&strand| strand < self.count)
    }

    fn stretch_of(&self, strand: usize) -> usize {
        let total = self.columns[0].len();
        self.stretches[usize::from(strand / total >= SHALLOW_LAYERS)][strand % total]
    }

    /// Reorders items from the curve's order into the strands', in which any prefix is spread evenly.
    pub(super) fn in_strand_order<T: Copy>(&self, items: &[T]) -> Vec<T> {
        let (mut ordered, mut rest) = (items.to_vec(), items);
        for strands in (0..self.columns[0].len()).map(|stretch| self.strands_in(stretch)) {
            let height = strands.clone().count();
            strands
                .zip(spread_out(height))
                .for_each(|(strand, index)| ordered[strand] = rest[index]);
            rest = &rest[height..];
        }
        ordered
    }
}

/// Rebinds the first strands to the first tiers of guides, and says how many follow only the first
/// tier, and only the first two. A strand that no such guide suits changes places with a later one.
pub(super) fn bind_coarsely(
    layers: &Layers,
    finder: &mut Finder<'_>,
    guides: &[GrownGuide],
    roots: &mut [Rooted],
) -> [u32; TIERS - 1] {
    let (count, mut bound) = (roots.len(), 0);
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
            // Nearby stretches keep the spread even. Their deepest layers are missed least.
            let nearby = [0, 1, -1, 2, -2, 3, -3]
                .into_iter()
                .filter_map(|step| layers.stretch_of(bound).checked_add_signed(step))
                .flat_map(|stretch| layers.strands_in(stretch).rev().take(LAYERS / 2))
                .filter(|&slot| slot >= wanted);
            let found =
                [bound].into_iter().chain(nearby).chain(&mut spares).find_map(|slot| {
                    Some((slot, coarse_guides(finder, guides, &roots[slot], tier)?))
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
    Rooted { site, neighbours, face, .. }: &Rooted,
    tier: usize,
) -> Option<[Neighbour; 3]> {
    let near: [Neighbour; 12] = finder.nearest(site);
    let (own, _) = face.map_or(near[0], |_| neighbours[0]);
    let (own, reach) = (&guides[own as usize], (COARSE_REACH * near[2].1).min(f32::MAX));
    let facing = |guide: &GrownGuide| guide.site.normal.dot(site.normal);
    let mut suitable = near.into_iter().filter(|&(index, squared)| {
        let guide = &guides[index as usize];
        squared <= reach
            && Families::of(guides.len()).tier_of(index as usize) <= tier
            && facing(guide) > facing(own) - 0.15
            && guide.heading().dot(own.heading()) > 0.5
            && (0.4..=2.5).contains(&(guide.length() / own.length()))
    });
    let first = suitable.next()?;
    let mut next = || suitable.next().unwrap_or((first.0, f32::INFINITY));
    Some([first, next(), next()])
}
