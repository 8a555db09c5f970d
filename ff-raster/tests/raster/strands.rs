//! Coverage and blending of hair.

use crate::common::*;
use ff_raster::glam::{Vec2, Vec3, vec2, vec3};
use ff_raster::*;
use proptest::prelude::*;

fn draw(hair: &Hair, settings: RenderSettings) -> Picture {
    Picture::of(&stage().with_strands(&[hair.batch()]), settings)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn coverage_adds_up_to_the_area(
        (x, y) in (28.0..36.0_f32, 28.0..36.0_f32),
        angle in prop_oneof![0.0..6.3_f32, (0..8).prop_map(|i| i as f32 * std::f32::consts::FRAC_PI_4)],
        length in 12.0..50.0_f32,
        width in prop_oneof![0.05..1.0_f32, 1.0..6.0_f32],
        taper in 0.0..1.0_f32,
        points in 2..=8_u32,
        supersample in 1..=3_u32,
    ) {
        let half = Vec2::from_angle(angle) * length / 2.0;
        let ends = [vec2(x, y) - half, vec2(x, y) + half].map(|end| behind(end, 32.0));
        let mut hair = Hair::default();
        hair.add(ends, [width, width * taper], Vec3::ONE, points);
        let found = draw(&hair, unlit().with_supersample(supersample)).total().x;
        let area = length * width * (1.0 + taper) / 2.0;
        prop_assert!((found / area - 1.0).abs() < 0.015, "{found} for an area of {area}");
    }
}

#[test]
fn a_strand_shorter_than_a_pixel_does_not_twinkle() {
    for step in 0..40 {
        let root = vec2(23.0, 23.3) + vec2(0.05, 0.031) * step as f32;
        let mut hair = Hair::default();
        hair.add(
            [root, root + vec2(0.36, 0.48)].map(|end| behind(end, 32.0)),
            [0.05; 2],
            Vec3::ONE,
            8,
        );
        let found = draw(&hair, unlit()).total().x;
        assert!((found / 0.03 - 1.0).abs() < 0.05, "{found} at step {step}");
    }
}

#[test]
fn a_wide_strand_has_no_beads_at_its_joints() {
    let mut hair = Hair::default();
    hair.add(
        [vec2(2.3, 30.0), vec2(61.1, 32.0)].map(|end| behind(end, 32.0)),
        [6.0; 2],
        Vec3::ONE,
        23,
    );
    let picture = draw(&hair, unlit());
    assert!((3..61).all(|x| picture.levels(x, 31) == [255; 3]));
}

#[test]
fn nearer_strands_blend_over_farther_in_any_order() {
    let layers = [(8.0, Vec3::X), (16.0, Vec3::Y), (32.0, Vec3::Z)];
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut hair = Hair::default();
        for (depth, colour) in order.map(|layer| layers[layer]) {
            let ends = [vec2(0.0, 20.5), vec2(64.0, 20.5)].map(|end| behind(end, depth));
            hair.add(ends, [0.5 * depth / 32.0; 2], colour, 5);
        }
        let found = draw(&hair, unlit()).at(30, 20);
        assert!(found.abs_diff_eq(vec3(0.5, 0.25, 0.125), 0.004), "{found}");
    }
}

#[test]
fn more_strands_than_a_tile_can_sort_keep_their_order() {
    const COUNT: usize = 70_000;
    // Half cover the pixel in red before the rest, in green, can. They are given shuffled.
    for depths in [[8.0, 9.0, 16.0, 17.0], [8.0, 8.0, 16.0, 16.0]] {
        let (mut hair, mut random) = (Hair::default(), Random(3));
        for strand in 0..COUNT {
            let (colour, range) =
                if strand % 2 == 0 { (Vec3::Y, &depths[2..]) } else { (Vec3::X, &depths[..2]) };
            let depth = range[0] + (range[1] - range[0]) * random.unit();
            let ends = [vec2(0.0, 0.5), vec2(3.0, 0.5)].map(|end| behind(end, depth));
            hair.add(ends, [2.0 / COUNT as f32 * depth / 32.0; 2], colour, 2);
        }
        let (found, clear) = (draw(&hair, unlit()).at(1, 0), (-1.0_f32).exp());
        assert!(found.abs_diff_eq(vec3(1.0 - clear, clear * (1.0 - clear), 0.0), 0.01), "{found}");
    }
}

#[test]
fn a_strand_is_hidden_from_where_it_enters_a_surface() {
    let wall = quad(Vec3::NEG_Z * 32.0, Vec3::X * 40.0, Vec3::Y * 40.0);
    let meshes = [MeshView::new(&wall, &[], &QUAD).with_material(matt(Vec3::Z))];
    let mut hair = Hair::default();
    hair.add([vec3(-10.0, 0.0, -22.0), vec3(20.0, 0.0, -42.0)], [3.0; 2], Vec3::X, 4);
    let picture = Picture::of(&stage().with_meshes(&meshes).with_strands(&[hair.batch()]), unlit());
    // It enters at x = 5, which is pixel 37.
    assert!((19..37).all(|x| picture.at(x, 32) == Vec3::X));
    assert!((37..64).all(|x| picture.at(x, 32) == Vec3::Z));
}

#[test]
fn a_strand_is_cut_at_the_near_plane() {
    for flip in [1.0, -1.0] {
        let mut hair = Hair::default();
        hair.add(
            [vec3(1.0, 0.0, -8.0 * flip), vec3(1.0, 0.0, 8.0 * flip)],
            [0.05; 2],
            Vec3::ONE,
            4,
        );
        let camera = stage().camera.with_near(2.0);
        let picture =
            Picture::of(&stage().with_camera(camera).with_strands(&[hair.batch()]), unlit());
        // From depth 8 to depth 2 it runs from pixel 36 to 48, widening from 0.2 to 0.8.
        assert!(picture.pixels().all(|(x, _, found)| found.x < 0.002 || (36..48).contains(&x)));
        assert!((picture.total().x - 6.0).abs() < 0.06, "{}", picture.total());
    }
}

#[test]
fn tiles_leave_no_seams() {
    Ball::new(1500).staged(|scene| {
        let whole = Picture::of(&scene, plain().with_tile_size(256));
        let (mean, most) = Picture::of(&scene, plain().with_tile_size(9)).difference(&whole);
        assert!(mean < 0.01 && most <= 4, "{mean} on average, {most} at most");
    });
}

#[test]
fn a_surfaces_outline_hides_its_share_of_the_fur_behind_and_none_of_the_fur_in_front() {
    let mut hair = Hair::default();
    for (depth, width, colour) in [(16.0, 0.5, Vec3::X), (64.0, 1.0, Vec3::Y)] {
        let ends = [vec2(0.0, 20.5), vec2(64.0, 20.5)].map(|end| behind(end, depth));
        hair.add(ends, [width * depth / 32.0; 2], colour, 5);
    }
    let strands = [hair.batch()];
    for side in 2..=8 {
        let share = 1.0 / side as f32;
        let wall =
            quad(behind(vec2(10.0 + share - 50.0, 32.0), 32.0), Vec3::X * 50.0, Vec3::Y * 50.0);
        let meshes = [MeshView::new(&wall, &[], &QUAD).with_material(matt(Vec3::Z))];
        let scene = stage()
            .with_background(Background::solid(Vec3::ONE))
            .with_meshes(&meshes)
            .with_strands(&strands);
        let picture = Picture::of(&scene, unlit().with_supersample(side));
        for (x, share) in [(9, 1.0), (10, share), (11, 0.0)] {
            let (found, expected) = (picture.at(x, 20), 0.5 * vec3(1.0, 1.0 - share, share));
            assert!(found.abs_diff_eq(expected, 0.005), "{found} for {expected} at {side}x");
        }
    }
}

#[test]
fn a_thin_diagonal_strand_is_about_as_smooth_as_its_true_footprint() {
    // A band at 45° crosses a column's pixels in a triangle, so no pixel has all of it for long.
    let brightest = (0..20).map(|step| {
        let ends = [vec2(8.0, 8.0), vec2(56.0, 56.0)]
            .map(|end| behind(end + Vec2::Y * (step as f32 / 20.0), 32.0));
        let picture = draw(Hair::default().add(ends, [0.1; 2], Vec3::ONE, 2), unlit());
        (0..64).map(|y| picture.at(30, y).x).fold(0.0, f32::max) / (0.1 * 2_f32.sqrt())
    });
    // The brightest pixel's exact share runs from a half to nearly all, and is 0.75 on average.
    let mean = brightest.sum::<f32>() / 20.0;
    assert!((mean - 0.75).abs() < 0.02, "{mean}");
}
