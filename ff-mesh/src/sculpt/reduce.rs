//! Collapsing edges, cheapest first, down to the triangle budget.
//!
//! A vertex pays for its distance from the tangent planes of the patch that it stands for, which
//! keeps curves and rims, and a little for its distance from the patch's points, which keeps the
//! triangles even.

use alloc::vec;
use alloc::vec::Vec;

use super::area_vector;
use super::grid::Grid;
use super::quadric::Quadric;
use super::surface::{Soundness, Surface};

/// The weight of points against planes, times the budget: finer meshes have flatter patches.
const EVENNESS: f32 = 40.0;
/// How much more evenness costs in the middle of a bend. Edges there are shorter by its fourth root.
const BEND_COST: f32 = 4.0;
/// A collapse may not take a triangle below this, unless it was below already.
const FLOOR: Soundness = Soundness { shape: 0.3, facing: 0.5 };
/// The share of the edges that a round tries: many while the order hardly matters, then fewer.
const EARLY_SHARE: f32 = 0.6;
const LATE_SHARE: f32 = 0.25;

/// Returns each remaining vertex's quadric.
pub(super) fn reduce(surface: &mut Surface, grid: &mut Grid, budget: usize) -> Vec<Quadric> {
    let mut quadrics = measure(surface, grid, (EVENNESS / budget as f32).clamp(1e-3, 0.1));
    // Doubles whenever the cheapest edges are mostly ones that cannot be collapsed.
    let mut breadth = 1;
    while surface.triangle_count() > budget + 1 {
        let wanted = (surface.triangle_count() - budget) / 2;
        let edge_count = surface.triangle_count() * 3 / 2;
        let share = if wanted > budget { EARLY_SHARE } else { LATE_SHARE };
        let usual = ((edge_count as f32 * share) as usize).clamp(1, 2 * wanted + 32);
        let tried = (usual * breadth).min(edge_count);
        let edges = cheapest_edges(surface, &quadrics, tried);
        let collapsed = collapse_some(surface, &mut quadrics, &edges, wanted);
        surface.compact(&mut quadrics);
        if collapsed == 0 && tried == edge_count {
            break;
        }
        if collapsed * 16 < usual && tried < edge_count {
            breadth *= 2;
        }
    }
    quadrics
}

/// Sets the normals, and gives each vertex the quadric of its own small patch.
fn measure(surface: &mut Surface, grid: &mut Grid, evenness: f32) -> Vec<Quadric> {
    let mut areas = vec![0.0; surface.positions.len()];
    for triangle in surface.triangles() {
        let triangle = triangle.map(|vertex| vertex as usize);
        let third = area_vector(surface.corners(triangle)).length() / 6.0;
        triangle.into_iter().for_each(|vertex| areas[vertex] += third);
    }
    let vertices = surface.positions.iter().zip(&mut surface.normals).zip(areas);
    let quadrics = vertices.map(|((&position, normal), area)| {
        *normal = grid.sample(position).gradient.normalize_or_zero();
        let (ownership, detail) = grid.describe(position);
        let [(before, early), (own, _), (after, late)] = ownership.shares;
        let foreign = early * f32::from(before != own) + late * f32::from(after != own);
        let bend = 1.0 + BEND_COST * 4.0 * foreign * (1.0 - foreign).max(0.0);
        // A patch's cost grows as its width to the sixth for planes, and the fourth for points.
        let square = detail * detail;
        let weight = area.max(1e-4) * square * square;
        let to_point = weight * (evenness * bend).max(1e-4 * square);
        Quadric::new(position, *normal, weight * square, to_point)
    });
    quadrics.collect()
}

/// In order of cost, which is in the upper 32 bits. The half-edge is in the lower.
fn cheapest_edges(surface: &Surface, quadrics: &[Quadric], count: usize) -> Vec<u64> {
    let priced = |edge: usize| {
        let cost = quadrics[surface.start(edge)].merge(&quadrics[surface.end(edge)]).error;
        u64::from(cost.to_bits()) << 32 | edge as u64
    };
    let mut edges: Vec<_> = surface.edges().map(priced).collect();
    edges.select_nth_unstable(count - 1);
    edges.truncate(count);
    edges.sort_unstable();
    edges
}

/// Collapses up to `wanted` of `edges`, no two at one vertex, since the first changes the cost of
/// the second. Returns how many.
fn collapse_some(
    surface: &mut Surface,
    quadrics: &mut [Quadric],
    edges: &[u64],
    wanted: usize,
) -> usize {
    let (mut touched, mut ring, mut count) = (vec![false; quadrics.len()], Vec::new(), 0);
    for edge in edges.iter().map(|&priced| priced as u32 as usize) {
        if count == wanted || !surface.exists(edge) {
            continue;
        }
        let (a, b) = (surface.start(edge), surface.end(edge));
        if touched[a] || touched[b] || !surface.can_collapse(edge, &mut ring) {
            continue;
        }
        let quadric = quadrics[a].merge(&quadrics[b]);
        let [from_a, from_b] = [a, b].map(|end| quadric.centre.distance(surface.positions[end]));
        let normal = surface.normals[a] * from_b + surface.normals[b] * from_a;
        let merged = (quadric.centre, normal.normalize_or(surface.normals[a]));
        let after = surface.fan_soundness(a, merged, Some(b));
        let after = after.min(surface.fan_soundness(b, merged, Some(a)));
        if !after.is_at_least(FLOOR) {
            let [at_a, at_b] = [a, b].map(|v| surface.fan_soundness(v, surface.vertex(v), None));
            if !after.is_at_least(FLOOR.min(at_a).min(at_b)) {
                continue;
            }
        }
        surface.collapse(edge);
        (surface.positions[a], surface.normals[a]) = merged;
        (quadrics[a], touched[a]) = (quadric, true);
        count += 1;
    }
    count
}
