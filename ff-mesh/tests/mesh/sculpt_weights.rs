//! The skin weights of a fused surface.

use ff_mesh::glam::{Affine3A, Vec3};
use ff_mesh::{Knot, Sculpt, Shape, Skin, SkinnedSurface};

use crate::common::{coarse, edges, limb, volume, weight};

#[test]
fn a_joint_owns_its_stretch_and_hands_over_smoothly() {
    let mesh = limb();
    for (vertex, point) in mesh.positions.iter().enumerate() {
        let upper = weight(&mesh, vertex, 1);
        match point.y - 0.5 {
            ..-0.17 => assert_eq!(upper, 0.0),
            0.17.. => assert_eq!(upper, 1.0),
            -0.01..0.01 => assert!((upper - 0.5).abs() < 0.12, "{upper}"),
            beyond => assert_eq!(upper > 0.5, beyond > 0.0),
        }
    }
    for (a, b) in edges(&mesh) {
        let change = weight(&mesh, a, 1) - weight(&mesh, b, 1);
        assert!(change < 8.0 * mesh.positions[a].distance(mesh.positions[b]) + 0.01);
    }
}

#[test]
fn weights_cross_junctions_and_never_gaps() {
    let mut sculpt = Sculpt::new();
    sculpt.add(Shape::lump(Vec3::Y, Vec3::new(0.3, 0.2, 0.2), 0));
    for (x, joint) in [(-0.12, 1), (0.12, 2)] {
        let leg = [0.95, 0.0].map(|y| Knot::new(Vec3::new(x, y, 0.0), 0.1, joint));
        sculpt.add(Shape::tube(&leg).with_blend(0.05));
    }
    let mesh = sculpt.fuse(&coarse().with_cell_size(0.012).with_triangles(3000)).unwrap();
    for (vertex, point) in mesh.positions.iter().enumerate().filter(|(_, point)| point.y < 0.6) {
        assert_eq!(weight(&mesh, vertex, if point.x < 0.0 { 1 } else { 2 }), 1.0, "{point}");
    }
    for (a, b) in edges(&mesh) {
        let change = weight(&mesh, a, 0) - weight(&mesh, b, 0);
        assert!(change < 20.0 * mesh.positions[a].distance(mesh.positions[b]), "{change}");
    }
}

#[test]
fn a_bend_has_more_vertices_and_keeps_its_volume() {
    let mut mesh = limb();
    let near = |y: f32| mesh.positions.iter().filter(|point| (point.y - y).abs() < 0.07).count();
    assert!(near(0.5) as f32 > 1.2 * near(0.2).max(near(0.8)) as f32);

    let elbow = Affine3A::from_translation(Vec3::Y * 0.5);
    let skin = Skin::bind(mesh.clone(), &[Affine3A::IDENTITY, elbow]).unwrap();
    let mut surface = SkinnedSurface::new(&skin);
    surface.update(&skin, &[Affine3A::IDENTITY, elbow * Affine3A::from_rotation_z(1.5)]).unwrap();
    mesh.positions = surface.positions().to_vec();
    assert!(volume(&mesh) > 0.9 * volume(skin.mesh()));
}

#[test]
fn a_carved_face_follows_what_was_cut() {
    let mut sculpt = Sculpt::new();
    sculpt.add(Shape::lump(Vec3::ZERO, Vec3::splat(0.3), 4));
    sculpt.carve(Shape::lump(Vec3::X * 0.3, Vec3::splat(0.15), 7));
    assert!(sculpt.fuse(&coarse()).unwrap().joints.iter().all(|&joints| joints == [4; 4]));
}
