//! The fused surface: its topology, shape, triangles and UVs.

use std::f32::consts::PI;

use ff_mesh::glam::{Quat, Vec3};
use ff_mesh::{Error, FuseSettings, Knot, Mesh, Sculpt, Shape, Winding};
use proptest::prelude::*;

use crate::common::{TO_CENTIMETRES, coarse, corners, edges, genus, limb, seeded, vector, volume};

fn ball(centre: Vec3, radius: f32) -> Shape {
    Shape::lump(centre, Vec3::splat(radius), 0)
}

/// Many are thinner than a cell, which is where grids are ambiguous.
fn shape() -> impl Strategy<Value = Shape> {
    let knot = (vector(-0.4..0.4), 0.01f32..0.12, 0..9usize)
        .prop_map(|(position, radius, joint)| Knot::new(position, radius, joint));
    let tube = prop::collection::vec(knot, 1..5).prop_map(|knots| Shape::tube(&knots));
    let lump = (vector(-0.25..0.25), vector(0.005..0.25), 0..9usize)
        .prop_map(|(centre, radii, joint)| Shape::lump(centre, radii, joint));
    (prop_oneof![tube, lump], vector(-2.0..2.0), -0.1f32..0.15, 0.5f32..3.0).prop_map(
        |(shape, turn, blend, detail)| {
            let shape = shape.with_rotation(Quat::from_scaled_axis(turn));
            shape.with_blend(blend.max(0.0)).with_detail(detail)
        },
    )
}

/// The share of triangles that face against their corners' normals.
fn folded(mesh: &Mesh) -> f32 {
    let is_folded = |(triangle, [a, b, c]): &(&[u32; 3], [Vec3; 3])| {
        (b - a).cross(c - a).dot(triangle.iter().map(|&v| mesh.normals[v as usize]).sum()) <= 0.0
    };
    mesh.triangles.iter().zip(corners(mesh)).filter(is_folded).count() as f32
        / mesh.triangles.len() as f32
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn random_sculpts_are_closed_and_manifold(
        steps in prop::collection::vec((shape(), prop::bool::weighted(0.3)), 1..9),
        budget in 400..1200usize,
    ) {
        let mut sculpt = Sculpt::new();
        sculpt.add(Shape::lump(Vec3::ZERO, Vec3::new(0.3, 0.25, 0.2), 0));
        for (shape, carve) in steps {
            if carve { sculpt.carve(shape) } else { sculpt.add(shape) };
        }
        let fused = sculpt.fuse(&coarse().with_triangles(budget).with_cell_size(0.03));
        prop_assume!(!matches!(fused, Err(Error::LoosePiece { .. })));
        let mesh = fused.unwrap();
        mesh.validate().unwrap();
        genus(&mesh);
        prop_assert!(volume(&mesh) > 0.0);
        prop_assert!(mesh.triangles.len().abs_diff(budget) <= 1, "{}", mesh.triangles.len());
        prop_assert!(folded(&mesh) < 0.02, "{} folded", folded(&mesh));
        prop_assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        prop_assert!(mesh.weights.iter().all(|w| (w.iter().sum::<f32>() - 1.0).abs() < 1e-5));
    }
}

#[test]
fn a_lump_is_its_ellipsoid() {
    let (centre, radii) = (Vec3::new(5.0, -2.0, 1.0), Vec3::new(0.4, 0.1, 0.25));
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, 1.0, -0.5));
    let lump = Shape::lump(centre, radii, 3).with_rotation(turn);
    let mesh = Sculpt::new().add(lump).fuse(&coarse()).unwrap();
    for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
        let unit = turn.inverse() * (position - centre) / radii;
        assert!((unit.length() - 1.0).abs() < 1e-3);
        assert!(normal.abs_diff_eq(turn * (unit / radii).normalize(), 1e-3));
    }
    assert!((volume(&mesh) / (4.0 / 3.0 * PI * radii.element_product()) - 1.0).abs() < 0.015);
    assert!(mesh.joints.iter().all(|&joints| joints == [3; 4]));
}

#[test]
fn a_tube_is_its_swept_sphere() {
    let knots = [(Vec3::ZERO, 0.25), (Vec3::X * 0.5, 0.08), (Vec3::new(0.7, 0.4, 0.0), 0.12)];
    let tube = Shape::tube(&knots.map(|(position, radius)| Knot::new(position, radius, 0)));
    let mesh = Sculpt::new().add(tube).fuse(&coarse()).unwrap();
    for point in &mesh.positions {
        let spheres =
            knots.windows(2).flat_map(|pair| (0..=200).map(move |n| (pair, n as f32 / 200.0)));
        let gaps = spheres.map(|(pair, t)| {
            point.distance(pair[0].0.lerp(pair[1].0, t)) - (pair[0].1 + (pair[1].1 - pair[0].1) * t)
        });
        assert!(gaps.fold(f32::MAX, f32::min).abs() < 5e-4);
    }
}

#[test]
fn a_blend_lifts_the_crease_by_a_quarter_of_its_width() {
    let pair = [-0.15, 0.15].map(|x| ball(Vec3::X * x, 0.2).with_blend(0.2));
    let mesh = Sculpt::new().add(pair[0].clone()).add(pair[1].clone()).fuse(&coarse()).unwrap();
    let waist = mesh.positions.iter().filter(|point| point.x.abs() < 0.02);
    let radii: Vec<_> = waist.map(|point| point.with_x(0.0).length()).collect();
    // At 0.25 from both centres.
    assert!(radii.len() > 10 && radii.iter().all(|radius| (radius - 0.2).abs() < 2e-3));
}

#[test]
fn carving_acts_in_order() {
    let drill = Shape::tube(&[-1.0, 1.0].map(|y| Knot::new(Vec3::Y * y, 0.1, 0))).with_blend(0.0);
    let drilled = Sculpt::new().add(ball(Vec3::ZERO, 0.3)).carve(drill.clone()).fuse(&coarse());
    let drilled = drilled.unwrap();
    assert_eq!(genus(&drilled), 1);
    let ring = PI / 6.0 * (2.0 * (0.09f32 - 0.01).sqrt()).powi(3);
    assert!((volume(&drilled) / ring - 1.0).abs() < 0.02);
    let whole = Sculpt::new().carve(drill).add(ball(Vec3::ZERO, 0.3)).fuse(&coarse());
    assert_eq!(genus(&whole.unwrap()), 0);
}

#[test]
fn hollows_are_filled_and_crumbs_dropped() {
    let mut sculpt = Sculpt::new();
    sculpt.add(ball(Vec3::ZERO, 0.3)).carve(ball(Vec3::ZERO, 0.2)).add(ball(Vec3::X * 0.4, 0.02));
    let mesh = sculpt.fuse(&coarse()).unwrap();
    assert_eq!(genus(&mesh), 0);
    assert!(mesh.positions.iter().all(|point| (point.length() - 0.3).abs() < 1e-3));
}

#[test]
fn a_thin_ear_keeps_its_outline() {
    let ear = Shape::lump(Vec3::Y * 0.3, Vec3::new(0.08, 0.15, 0.01), 1);
    let ear = ear.with_rotation(Quat::from_rotation_y(0.6));
    let settings = coarse().with_cell_size(0.01);
    let mesh = Sculpt::new().add(ball(Vec3::ZERO, 0.2)).add(ear).fuse(&settings).unwrap();
    assert_eq!((genus(&mesh), folded(&mesh)), (0, 0.0));
    assert!(mesh.bounds().unwrap().1.y > 0.44);
}

#[test]
fn detail_shortens_edges_in_proportion() {
    let mut sculpt = Sculpt::new();
    sculpt.add(ball(Vec3::X * -0.18, 0.2)).add(ball(Vec3::X * 0.18, 0.2).with_detail(2.0));
    let mesh = sculpt.fuse(&coarse().with_cell_size(0.01)).unwrap();
    let count = |side: f32| mesh.positions.iter().filter(|p| p.x * side > 0.18).count() as f32;
    let ratio = (count(1.0) / count(-1.0)).sqrt();
    assert!((ratio - 2.0).abs() < 0.3, "{ratio}");
}

#[test]
fn triangles_are_well_shaped() {
    for [a, b, c] in corners(&limb()) {
        let angles =
            [(a, b, c), (b, c, a), (c, a, b)].map(|(o, p, q)| (p - o).angle_between(q - o));
        assert!(angles.iter().all(|angle| angle.to_degrees() > 20.0), "{angles:?}");
    }
}

#[test]
fn uvs_have_no_seam_and_an_even_density() {
    let mesh = limb();
    assert!(mesh.uvs.iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0));
    let stretch = |(a, b): (usize, usize)| {
        mesh.uvs[a].distance(mesh.uvs[b]) / mesh.positions[a].distance(mesh.positions[b])
    };
    let mut stretches: Vec<_> = edges(&mesh).map(stretch).collect();
    stretches.sort_by(f32::total_cmp);
    let at = |share: f32| stretches[(share * (stretches.len() - 1) as f32) as usize];
    assert!(at(1.0) < 1.5 * at(0.5) && at(0.01) > 0.5 * at(0.5), "{:?}", [0.01, 0.5, 1.0].map(at));
}

#[test]
fn any_budget_is_met_at_any_size() {
    for (radius, budget) in [(1e-4, 20), (0.01, 4000), (0.3, 101)] {
        let settings = FuseSettings::default().with_triangles(budget);
        let mesh = Sculpt::new().add(ball(Vec3::ZERO, radius)).fuse(&settings).unwrap();
        assert!(mesh.triangles.len().abs_diff(budget) <= 1);
        assert_eq!((genus(&mesh), folded(&mesh)), (0, 0.0));
    }
}

#[test]
fn the_same_sculpt_gives_the_same_mesh() {
    assert_eq!(limb(), limb());
}

#[test]
fn centimetres_z_up_left_handed_match() {
    let knot = |(y, joint)| Knot::new(TO_CENTIMETRES * Vec3::Y * y, 10.0, joint);
    let tube = Shape::tube(&[(0.0, 0), (0.5, 1), (1.0, 1)].map(knot));
    let settings = coarse().scaled(100.0).with_winding(Winding::Clockwise);
    let mesh = Sculpt::new().add(tube).fuse(&settings).unwrap();
    assert_eq!(mesh.triangles.len(), limb().triangles.len());
    assert!((volume(&mesh) / volume(&limb()) / -1e6 - 1.0).abs() < 2e-3);
    for (point, normal) in mesh.positions.iter().zip(&mesh.normals) {
        let from_axis = point - Vec3::Z * point.z.clamp(0.0, 100.0);
        assert!(from_axis.abs_diff_eq(normal * 10.0, 0.02));
    }
}
