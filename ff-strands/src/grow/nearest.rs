//! The sites nearest to a root, over the skin and never across a gap.
//!
//! The search floods out from the root's triangle. A site counts as no nearer than the furthest
//! edge that had to be crossed to reach it, so the other leg is as far away as the crotch.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use glam::Vec3;

use super::scatter::Site;
use super::skin::squared_distance_to_segment;
use super::topology::Topology;
use crate::view::bounds;

/// On a mesh much finer than the sites, the flood stops after this many triangles, and the sites'
/// territories finish the search.
const FLOOD_LIMIT: usize = 32;
/// A site that faces away from the root, as on the other side of an ear, counts as this many times
/// further in squared distance.
const OPPOSED_PENALTY: f32 = 1e4;

/// A site's index and its squared distance.
pub(super) type Neighbour = (u32, f32);

/// Triangles by squared distance, nearest first. Non-negative floats sort as their bits do.
type Frontier = BinaryHeap<Reverse<(u32, u32)>>;

pub(super) struct Finder<'a> {
    topology: &'a Topology,
    sites: &'a [Site],
    /// Each triangle's sites, with their coordinate on its longest axis, sorted by that.
    residents: Vec<Vec<(f32, u32)>>,
    longest_axis: Vec<u8>,
    /// The site nearest to each triangle over the skin, if its shell has any.
    owner: Vec<Option<u32>>,
    /// The sites whose territories touch each site's.
    borders: Vec<Vec<u32>>,
    /// The last search to have reached each triangle.
    visited: Vec<u32>,
    search: u32,
    frontier: Frontier,
}

/// The nearest `N` sites so far, nearest first. Unfilled places are infinitely far.
struct Best<const N: usize>([Neighbour; N]);

impl<const N: usize> Best<N> {
    fn limit(&self) -> f32 {
        self.0[N - 1].1
    }

    fn offer(&mut self, sites: &[Site], index: u32, from: &Site, at_least: f32) {
        let site = &sites[index as usize];
        let mut distance = site.position.distance_squared(from.position).max(at_least);
        if distance >= self.limit() {
            return;
        }
        if site.normal.dot(from.normal) < 0.0 {
            distance *= OPPOSED_PENALTY;
        }
        let is_new = self.0.iter().all(|&(other, far)| other != index || far == f32::INFINITY);
        if is_new && let Some(place) = self.0.iter().position(|&(_, other)| distance < other) {
            self.0.copy_within(place..N - 1, place + 1);
            self.0[place] = (index, distance);
        }
    }
}

impl<'a> Finder<'a> {
    pub(super) fn new(topology: &'a Topology, sites: &'a [Site]) -> Self {
        let longest = |corners: &[Vec3; 3]| {
            let (low, high) = bounds(*corners);
            (high - low).max_position() as u8
        };
        let longest_axis: Vec<u8> = topology.corners.iter().map(longest).collect();
        let mut residents = vec![Vec::new(); topology.corners.len()];
        for (index, site) in sites.iter().enumerate() {
            let triangle = site.root.triangle as usize;
            residents[triangle].push((site.position[longest_axis[triangle].into()], index as u32));
        }
        for residents in &mut residents {
            residents.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let owner = territories(topology, sites);
        let mut borders = vec![Vec::new(); sites.len()];
        for (triangle, here) in owner.iter().enumerate() {
            let Some(here) = *here else { continue };
            for there in topology.neighbours(triangle).filter_map(|other| owner[other]) {
                if there != here && !borders[here as usize].contains(&there) {
                    borders[here as usize].push(there);
                }
            }
        }
        let (visited, frontier) = (vec![0; owner.len()], Frontier::new());
        Self {
            topology,
            sites,
            residents,
            longest_axis,
            owner,
            borders,
            visited,
            search: 0,
            frontier,
        }
    }

    /// Whether the triangle's shell has any site.
    pub(super) fn reaches(&self, triangle: usize) -> bool {
        self.owner[triangle].is_some()
    }

    /// The nearest `N` sites, nearest first. Where there are fewer, the rest are infinitely far.
    pub(super) fn nearest<const N: usize>(&mut self, from: &Site) -> [Neighbour; N] {
        let mut best = Best([(0, f32::INFINITY); N]);
        self.search += 1;
        self.frontier.clear();
        self.frontier.push(Reverse((0, from.root.triangle)));
        let mut flooded = 0;
        while let Some(Reverse((bits, triangle))) = self.frontier.pop() {
            let (reached_at, triangle) = (f32::from_bits(bits), triangle as usize);
            if reached_at >= best.limit() {
                break;
            }
            if core::mem::replace(&mut self.visited[triangle], self.search) == self.search {
                continue;
            }
            if flooded == FLOOD_LIMIT {
                self.offer_territories(&mut best, from, reached_at);
                break;
            }
            flooded += 1;
            self.offer_residents(&mut best, from, triangle, reached_at);
            let corners = &self.topology.corners[triangle];
            for side in 0..3 {
                for other in self.topology.across(triangle, side) {
                    if self.visited[other] == self.search {
                        continue;
                    }
                    let (start, end) = (corners[side], corners[(side + 1) % 3]);
                    let edge = squared_distance_to_segment(from.position, start, end);
                    if edge < best.limit() {
                        self.frontier.push(Reverse((edge.max(reached_at).to_bits(), other as u32)));
                    }
                }
            }
        }
        best.0
    }

    fn offer_residents<const N: usize>(
        &self,
        best: &mut Best<N>,
        from: &Site,
        triangle: usize,
        at_least: f32,
    ) {
        let here = from.position[self.longest_axis[triangle].into()];
        let residents = &self.residents[triangle];
        let (below, above) = residents.split_at(residents.partition_point(|site| site.0 < here));
        let mut offer = |&(there, index): &(f32, u32)| {
            let in_reach = (there - here) * (there - here) < best.limit();
            in_reach.then(|| best.offer(self.sites, index, from, at_least))
        };
        above.iter().try_for_each(&mut offer);
        below.iter().rev().try_for_each(&mut offer);
    }

    fn offer_territories<const N: usize>(&self, best: &mut Best<N>, from: &Site, at_least: f32) {
        let Some(owner) = self.owner[from.root.triangle as usize] else { return };
        best.offer(self.sites, owner, from, at_least);
        for &index in &self.borders[owner as usize] {
            best.offer(self.sites, index, from, at_least);
        }
    }
}

/// Gives each triangle to the site with the shortest path to it, from centre to centre.
fn territories(topology: &Topology, sites: &[Site]) -> Vec<Option<u32>> {
    let mut claims = vec![(f32::INFINITY, None); topology.corners.len()];
    let mut frontier = Frontier::new();
    let claim =
        |claims: &mut [(f32, _)], frontier: &mut Frontier, triangle: usize, new: (f32, _)| {
            if new.0 < claims[triangle].0 {
                claims[triangle] = new;
                frontier.push(Reverse((new.0.to_bits(), triangle as u32)));
            }
        };
    for (index, site) in sites.iter().enumerate() {
        let triangle = site.root.triangle as usize;
        let distance = site.position.distance(topology.centre(triangle));
        claim(&mut claims, &mut frontier, triangle, (distance, Some(index as u32)));
    }
    while let Some(Reverse((bits, triangle))) = frontier.pop() {
        let (distance, owner) = claims[triangle as usize];
        if distance.to_bits() == bits {
            let centre = topology.centre(triangle as usize);
            for other in topology.neighbours(triangle as usize) {
                let further = distance + centre.distance(topology.centre(other));
                claim(&mut claims, &mut frontier, other, (further, owner));
            }
        }
    }
    claims.into_iter().map(|(_, owner)| owner).collect()
}
