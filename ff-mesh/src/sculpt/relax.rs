//! Tidying the reduced surface: better diagonals, even spacing, and every vertex on the field.

use alloc::vec::Vec;

use glam::Vec3;

use super::grid::Grid;
use super::quadric::Quadric;
use super::surface::{Soundness, Surface};
use super::{area_vector, smoothstep};

const PASSES: usize = 4;
/// The pull toward a vertex's neighbours, against a stiffness of 1 across the surface. On a rim,
/// that stiffness also resists sliding off.
const SPACING: f32 = 0.03;
/// How much triangle shape is worth giving up per unit of an edge's sag over its length.
const SAG_COST: f32 = 5.0;
/// Lower than for a move, since the triangles along a sharp rim are thin and steep.
const FLIP_FLOOR: Soundness = Soundness { shape: 0.25, facing: 0.3 };
/// A move may not take a triangle below this, unless it was below already.
const FLOOR: Soundness = Soundness { shape: 0.5, facing: 0.7 };

pub(super) fn relax(surface: &mut Surface, grid: &mut Grid, quadrics: &[Quadric]) {
    for vertex in 0..quadrics.len() {
        (surface.positions[vertex], surface.normals[vertex]) =
            grid.project(surface.positions[vertex]);
    }
    for _ in 0..PASSES {
        flip_edges(surface, grid);
        for (vertex, quadric) in quadrics.iter().enumerate() {
            space_out(surface, grid, vertex, quadric);
        }
    }
    flip_edges(surface, grid);
}

fn flip_edges(surface: &mut Surface, grid: &mut Grid) {
    for edge in surface.edges().collect::<Vec<_>>() {
        let ([a, b, c], d) = (surface.triangle(edge), surface.apex(surface.twin(edge)));
        let before = surface.soundness([a, b, c]).min(surface.soundness([b, a, d]));
        let after = surface.soundness([a, d, c]).min(surface.soundness([b, c, d]));
        let unfolds = before.facing < 0.3 && after.facing > before.facing && after.shape > 0.1;
        let mut improves = || {
            // An edge sags by about an eighth of its length per radian that the normal turns, so
            // most flips are hopeless without asking the field.
            let turn = surface.normals[a].distance(surface.normals[b]);
            if before.shape - after.shape > SAG_COST * (0.25 * turn + 0.02) {
                return false;
            }
            let [a, b, c, d] = [a, b, c, d].map(|vertex| surface.positions[vertex]);
            let sag = grid.distance(c.midpoint(d)).abs() - grid.distance(a.midpoint(b)).abs();
            after.shape - before.shape > SAG_COST * sag / a.distance(b).min(c.distance(d))
        };
        let sound = after.is_at_least(FLIP_FLOOR.min(before));
        if (unfolds || sound && improves()) && surface.can_flip(edge) {
            surface.flip(edge);
        }
    }
}

fn space_out(surface: &mut Surface, grid: &mut Grid, vertex: usize, quadric: &Quadric) {
    let (sum, count) = surface.neighbours(vertex).fold((Vec3::ZERO, 0.0), |(sum, count), other| {
        (sum + surface.positions[other], count + 1.0)
    });
    let before = surface.fan_soundness(vertex, surface.vertex(vertex), None);
    // A folded or thin triangle matters more than the exact line of a rim.
    let spacing = if before.is_at_least(FLIP_FLOOR) { SPACING } else { 1.0 };
    let neighbours = Quadric::new(sum / count, Vec3::ZERO, 0.0, spacing);
    let target = quadric.normalised_at(surface.positions[vertex]).merge(&neighbours).centre;
    let moved = grid.project(target);
    let after = surface.fan_soundness(vertex, moved, None);
    if after.is_at_least(FLOOR.min(before)) || before.facing < after.facing.min(0.0) {
        (surface.positions[vertex], surface.normals[vertex]) = moved;
    }
}

/// The field's normals, giving way to the triangles' where the field has detail that they lack.
pub(super) fn shading_normals(surface: &Surface) -> Vec<Vec3> {
    let normal = |(vertex, &exact): (usize, &Vec3)| {
        let face = |edge| area_vector(surface.corners(surface.triangle(edge))).normalize_or_zero();
        let coarse = surface.fan(vertex).map(face).sum::<Vec3>().normalize_or(exact);
        coarse.lerp(exact, smoothstep((coarse.dot(exact) - 0.8) / 0.15)).normalize_or(Vec3::Y)
    };
    surface.normals.iter().enumerate().map(normal).collect()
}
