//! Debug lines.

use crate::common::*;
use ff_raster::glam::{Vec3, vec2, vec3};
use ff_raster::*;

#[test]
fn a_line_alone_covers_its_length_times_its_width_at_any_depth() {
    for (depth, supersample) in [(0.5, 1), (900.0, 2)] {
        let lines = [Line::new(
            behind(vec2(10.2, 9.7), depth),
            behind(vec2(40.2, 49.7), 2.0 * depth),
            Vec3::Y,
        )];
        let picture =
            Picture::of(&stage().with_lines(&lines), plain().with_supersample(supersample));
        assert!(picture.total().abs_diff_eq(Vec3::Y * 50.0 * 1.5, 0.4), "{}", picture.total());
        assert!(picture.pixels().any(|pixel| (0.2..0.8).contains(&pixel.2.y)), "edges are smooth");
    }
}

#[test]
fn a_wall_hides_a_line_unless_it_is_on_top_or_on_the_wall() {
    let wall = quad(Vec3::NEG_Z * 4.0, Vec3::X * 9.0, Vec3::Y * 9.0);
    let meshes = [MeshView::new(&wall, &[], &QUAD)];
    for (depth, on_top, shows) in
        [(5.0, false, false), (5.0, true, true), (4.0, false, true), (3.0, false, true)]
    {
        let line = Line::new(vec3(-9.0, 0.0, -depth), vec3(9.0, 0.0, -depth), Vec3::X);
        let lines = [line.with_width(2.0).with_on_top(on_top)];
        let found =
            Picture::of(&stage().with_meshes(&meshes).with_lines(&lines), plain()).at(20, 32);
        assert_eq!(found, if shows { Vec3::X } else { Vec3::ZERO });
    }
}

#[test]
fn a_line_on_top_covers_nearer_fur() {
    let mut hair = Hair::default();
    hair.add([vec3(0.0, -1.0, -1.0), vec3(0.0, 1.0, -1.0)], [0.2; 2], Vec3::Y, 3);
    for (on_top, expected) in [(true, Vec3::X), (false, Vec3::Y)] {
        let line = Line::new(vec3(-9.0, 0.0, -5.0), vec3(9.0, 0.0, -5.0), Vec3::X);
        let lines = [line.with_width(2.0).with_on_top(on_top)];
        assert_eq!(
            Picture::of(&stage().with_strands(&[hair.batch()]).with_lines(&lines), unlit())
                .at(32, 32),
            expected
        );
    }
}

#[test]
fn a_line_through_the_camera_plane_runs_off_the_image() {
    let lines =
        [Line::new(vec3(0.0, -1.0, -4.0), vec3(0.0, -1.0, 50.0), Vec3::ONE).with_width(2.0)];
    let picture = Picture::of(&stage().with_lines(&lines), plain());
    for (x, y, found) in picture.pixels() {
        let expected = f32::from((31..33).contains(&x) && y >= 40);
        assert!((found.x - expected).abs() < 0.01, "{found} at {x}, {y}");
    }
}
