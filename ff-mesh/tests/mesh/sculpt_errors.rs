//! Sculpts that are malformed or extreme.

use ff_mesh::glam::{Quat, Vec3};
use ff_mesh::{Error, Knot, Sculpt, Shape};
use proptest::prelude::*;

use crate::common::{coarse, genus, seeded};

fn ball() -> Shape {
    Shape::lump(Vec3::ZERO, Vec3::splat(0.2), 0)
}

#[test]
fn a_bad_shape_is_named() {
    for (shape, cause) in [
        (Shape::tube(&[]), "no knots"),
        (Shape::tube(&[Knot::new(Vec3::NAN, 0.1, 0)]), "a position"),
        (Shape::tube(&[Knot::new(Vec3::ZERO, f32::NAN, 0)]), "a radius"),
        (Shape::lump(Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), 0), "a radius"),
        (Shape::lump(Vec3::ZERO, Vec3::ONE, 70_000), "a joint"),
        (ball().with_rotation(Quat::from_array([0.0; 4])), "a rotation"),
        (ball().with_blend(-1.0), "a blend"),
        (ball().with_detail(f32::INFINITY), "a detail"),
    ] {
        let error = Sculpt::new().add(ball()).carve(shape).fuse(&coarse()).unwrap_err();
        assert!(error.to_string().starts_with(&format!("shape 1 has {cause}")), "{error}");
    }
}

#[test]
fn nothing_to_fuse_is_an_error() {
    let all_over = Shape::lump(Vec3::ZERO, Vec3::ONE, 0);
    assert_eq!(Sculpt::new().fuse(&coarse()), Err(Error::EmptySculpt));
    assert_eq!(Sculpt::new().carve(ball()).fuse(&coarse()), Err(Error::EmptySculpt));
    assert_eq!(Sculpt::new().add(ball()).carve(all_over).fuse(&coarse()), Err(Error::EmptySculpt));
}

#[test]
fn a_loose_piece_is_named() {
    let stray = Shape::lump(Vec3::X, Vec3::splat(0.1), 0);
    let fused = Sculpt::new().add(ball()).add(stray).add(ball()).fuse(&coarse());
    assert_eq!(fused, Err(Error::LoosePiece { shape: 1 }));
}

#[test]
fn impossible_settings_are_refused_before_the_work() {
    let fuse = |settings| Sculpt::new().add(ball()).fuse(&settings).unwrap_err().to_string();
    for cell_size in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-30, 3e-4] {
        assert!(fuse(coarse().with_cell_size(cell_size)).contains("`cell_size`"));
    }
    for triangles in [0, usize::MAX] {
        assert!(fuse(coarse().with_triangles(triangles)).contains("`triangles`"));
    }
}

#[test]
fn repeated_and_swallowed_knots_make_a_ball() {
    let knots = [(0.0, 0.05), (0.0, 0.2), (0.0, 0.2), (0.05, 0.02)];
    let tube = Shape::tube(&knots.map(|(x, radius)| Knot::new(Vec3::X * x, radius, 0)));
    let mesh = Sculpt::new().add(tube).fuse(&coarse()).unwrap();
    assert!(mesh.positions.iter().all(|point| (point.length() - 0.2).abs() < 1e-3));
}

fn extreme() -> impl Strategy<Value = f32> {
    prop::sample::select(vec![1e-11, 1e-5, 0.05, 0.1, 0.1, 0.2, 0.3, 1e4, 1e11])
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn extreme_sizes_give_an_error_or_a_sound_mesh(
        [x, y, z, offset, blend, radius] in prop::array::uniform6(extreme()),
        tube: bool,
        carve: bool,
        cell_size in prop::sample::select(vec![0.03f32, 1e30]),
    ) {
        let shape = if tube {
            Shape::tube(&[Knot::new(Vec3::X * offset, radius, 0), Knot::new(Vec3::new(x, y, 0.0), z, 1)])
        } else {
            Shape::lump(Vec3::X * offset, Vec3::new(x, y, z), 1)
        };
        let (mut sculpt, shape) = (Sculpt::new(), shape.with_blend(blend));
        sculpt.add(ball());
        if carve { sculpt.carve(shape) } else { sculpt.add(shape) };
        if let Ok(mesh) = sculpt.fuse(&coarse().with_triangles(100).with_cell_size(cell_size)) {
            mesh.validate().unwrap();
            genus(&mesh);
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn settings_load_with_defaults_and_refuse_typos() {
    use ff_mesh::FuseSettings;
    let loaded: FuseSettings = serde_json::from_str(r#"{"triangles": 50}"#).unwrap();
    assert_eq!(loaded, FuseSettings::default().with_triangles(50));
    assert!(serde_json::from_str::<FuseSettings>(r#"{"triangels": 50}"#).is_err());
}
