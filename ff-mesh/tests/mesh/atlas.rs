//! Unwrapping: every point of the surface gets a UV of its own.

use ff_mesh::glam::{Vec2, Vec3, vec3};
use ff_mesh::{Error, Knot, Mesh, Sculpt, Shape};
use proptest::prelude::*;

use crate::common::{coarse, corners, seeded, vector};

fn uv_corners(mesh: &Mesh) -> impl Iterator<Item = [Vec2; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.uvs[vertex as usize]))
}

/// Paints the triangles into a picture, and gives the shares of it that are painted once, and more.
fn coverage(mesh: &Mesh) -> (f32, f32) {
    const SIDE: usize = 512;
    let mut layers = vec![0u32; SIDE * SIDE];
    for [a, b, c] in uv_corners(mesh).map(|uvs| uvs.map(|uv| uv * SIDE as f32)) {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        for y in low.y as usize..high.y.ceil() as usize {
            for x in low.x as usize..high.x.ceil() as usize {
                let at = Vec2::new(x as f32, y as f32) + 0.5;
                let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| (q - p).perp_dot(at - p));
                let inside = sides.iter().all(|&s| s > 0.0) || sides.iter().all(|&s| s < 0.0);
                layers[y * SIDE + x] += u32::from(inside);
            }
        }
    }
    let share = |count: usize| count as f32 / layers.len() as f32;
    let count = |wanted: fn(u32) -> bool| share(layers.iter().filter(|&&n| wanted(n)).count());
    (count(|layers| layers == 1), count(|layers| layers > 1))
}

/// Unwraps a mesh, and checks what must hold for any.
fn unwrapped(before: &Mesh) -> Mesh {
    let mut mesh = before.clone();
    let sources = mesh.unwrap_uvs().unwrap();
    mesh.validate().unwrap();
    assert!(corners(&mesh).eq(corners(before)));
    assert!(
        mesh.triangles.iter().map(|t| t.map(|v| sources[v as usize])).eq(before.triangles.clone())
    );
    for (vertex, source) in sources.iter().map(|&source| source as usize).enumerate() {
        assert!(source == vertex || vertex >= before.positions.len());
        assert_eq!(mesh.normals.get(vertex), before.normals.get(source));
        assert_eq!(mesh.joints.get(vertex), before.joints.get(source));
        assert_eq!(mesh.weights.get(vertex), before.weights.get(source));
    }
    assert!(mesh.uvs.iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0));
    assert_eq!(coverage(&mesh).1, 0.0, "triangles overlap");
    mesh
}

#[test]
fn a_body_with_legs_is_unwrapped_evenly_and_with_few_cuts() {
    let mut sculpt = Sculpt::new();
    sculpt.add(Shape::lump(Vec3::ZERO, vec3(0.2, 0.15, 0.4), 0));
    for (joint, [x, z]) in (1..).zip([[0.1, 0.2], [-0.1, 0.2], [0.1, -0.2], [-0.1, -0.2]]) {
        sculpt.add(Shape::tube(&[0.0, -0.5].map(|y| Knot::new(vec3(x, y, z), 0.05, joint))));
    }
    let body = sculpt.fuse(&coarse()).unwrap();
    assert!(coverage(&body).1 > 0.1, "the seamless UVs should overlap");

    let mesh = unwrapped(&body);
    assert!(coverage(&mesh).0 > 0.35, "{:?}", coverage(&mesh));
    assert!(mesh.positions.len() < 2 * body.positions.len());
    let density = |([a, b, c], [p, q, r]): ([Vec3; 3], [Vec2; 3])| {
        // With V downward, a triangle that is not mirrored runs the other way round.
        (r - p).perp_dot(q - p) / (b - a).cross(c - a).length()
    };
    let densities: Vec<_> = corners(&mesh).zip(uv_corners(&mesh)).map(density).collect();
    let highest = densities.iter().copied().fold(0.0, f32::max);
    assert!(densities.iter().all(|&density| density * 2.51 > highest));
}

#[test]
fn a_spiral_ramp_is_cut_where_it_passes_over_itself() {
    let mut ramp = Mesh::default();
    for step in 0..100u32 {
        let (sin, cos) = (0.2 * step as f32).sin_cos();
        ramp.positions.extend([0.02, 2.0].map(|r| vec3(r * cos, 0.001 * step as f32, r * sin)));
    }
    ramp.triangles =
        (0..198).step_by(2).flat_map(|v| [[v, v + 2, v + 1], [v + 2, v + 3, v + 1]]).collect();
    assert!(coverage(&unwrapped(&ramp)).0 > 0.1);
}

#[test]
fn an_empty_mesh_passes_and_a_broken_one_is_left_alone() {
    assert_eq!(Mesh::default().unwrap_uvs(), Ok(Vec::new()));
    let mut point = Mesh { positions: vec![Vec3::ONE], triangles: vec![[0; 3]], ..Mesh::default() };
    unwrapped(&point);
    point.triangles.push([0, 0, 1]);
    let before = point.clone();
    assert!(matches!(point.unwrap_uvs(), Err(Error::VertexOutOfRange { triangle: 1, .. })));
    assert_eq!(point, before);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_tangle_of_triangles_is_unwrapped(
        positions in prop::collection::vec(vector(-1.0..1.0), 9),
        triangles in prop::collection::vec(prop::array::uniform3(0..9u32), 1..80),
        scale in prop::sample::select(vec![1e-20f32, 1.0, 1e11]),
    ) {
        let positions = positions.iter().map(|&position| position * scale).collect();
        unwrapped(&Mesh { positions, triangles, ..Mesh::default() });
    }
}
