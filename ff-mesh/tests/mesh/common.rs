//! Fixtures and independent measurements.

use std::collections::{BTreeMap, BTreeSet};

use ff_mesh::glam::{Mat3, Vec3};
use ff_mesh::{FuseSettings, Knot, Mesh, Sculpt, Shape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(range).prop_map(Vec3::from)
}

/// From metres, Y up, right-handed to centimetres, Z up, left-handed.
pub(crate) const TO_CENTIMETRES: Mat3 =
    Mat3::from_cols_array(&[100.0, 0.0, 0.0, 0.0, 0.0, 100.0, 0.0, 100.0, 0.0]);

pub(crate) fn coarse() -> FuseSettings {
    FuseSettings::default().with_triangles(1500).with_cell_size(0.02)
}

/// A limb from y = 0 to 1 of radius 0.1. Joint 0 owns the lower half and joint 1 the upper.
pub(crate) fn limb() -> Mesh {
    let knots = [(0.0, 0), (0.5, 1), (1.0, 1)].map(|(y, joint)| Knot::new(Vec3::Y * y, 0.1, joint));
    Sculpt::new().add(Shape::tube(&knots)).fuse(&coarse()).unwrap()
}

pub(crate) fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
}

/// Directed: each edge of a closed mesh appears once each way.
pub(crate) fn edges(mesh: &Mesh) -> impl Iterator<Item = (usize, usize)> {
    let pairs = mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    pairs.map(|(a, b)| (a as usize, b as usize))
}

pub(crate) fn volume(mesh: &Mesh) -> f32 {
    let origin = mesh.positions[0];
    corners(mesh).map(|[a, b, c]| (a - origin).dot((b - a).cross(c - a)) / 6.0).sum()
}

pub(crate) fn weight(mesh: &Mesh, vertex: usize, joint: u16) -> f32 {
    let slots = mesh.joints[vertex].into_iter().zip(mesh.weights[vertex]);
    slots.filter(|slot| slot.0 == joint).map(|slot| slot.1).sum()
}

pub(crate) fn distance_to_segment(point: Vec3, start: Vec3, end: Vec3) -> f32 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-20);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

/// Asserts one closed, manifold, consistently wound piece, and returns its number of handles.
pub(crate) fn genus(mesh: &Mesh) -> usize {
    // Around each vertex, from each neighbour to the next.
    let mut links = vec![BTreeMap::new(); mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        assert!(a != b && b != c && c != a, "a triangle repeats a vertex");
        for [vertex, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert!(links[vertex as usize].insert(from, to).is_none(), "an edge is used twice");
        }
    }
    for (vertex, link) in links.iter().enumerate() {
        assert!(link.len() >= 3, "vertex {vertex} has {} triangles", link.len());
        let first = *link.keys().next().unwrap();
        let walk = std::iter::successors(Some(first), |from| link.get(from).copied());
        let steps = walk.skip(1).take(link.len()).position(|neighbour| neighbour == first);
        assert_eq!(steps, Some(link.len() - 1), "vertex {vertex} is not inside one closed fan");
    }
    let (mut reached, mut frontier) = (BTreeSet::from([0]), vec![0]);
    while let Some(vertex) = frontier.pop() {
        frontier.extend(links[vertex as usize].keys().filter(|&&other| reached.insert(other)));
    }
    assert_eq!(reached.len(), links.len(), "there is more than one piece");
    (2 + mesh.triangles.len() / 2 - links.len()) / 2
}
