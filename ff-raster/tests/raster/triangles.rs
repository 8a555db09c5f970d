//! The fill rule, depth, clipping and interpolation.

use crate::common::*;
use ff_raster::glam::{Vec2, Vec3, vec2, vec3};
use ff_raster::*;
use proptest::prelude::*;

/// Draws each triangle alone, and counts how many cover each pixel.
fn coverage(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut renderer = Renderer::new(&unlit()).unwrap();
    let mut counts = vec![0; (SIDE * SIDE) as usize];
    for triangle in triangles.chunks(1) {
        let meshes = [MeshView::new(positions, &[], triangle)];
        let pixels = renderer.render(&stage().with_meshes(&meshes)).unwrap();
        counts
            .iter_mut()
            .zip(pixels.chunks(4))
            .for_each(|(count, pixel)| *count += u32::from(pixel[0] > 0));
    }
    counts
}

fn fan(corners: u32) -> Vec<[u32; 3]> {
    // Alternate windings, since the rule must not depend on them.
    (1..=corners)
        .map(|i| if i % 2 == 0 { [0, i, i % corners + 1] } else { [i, 0, i % corners + 1] })
        .collect()
}

/// Where the ray through a pixel meets a triangle: the depth and the corners' weights.
fn trace(x: usize, y: usize, [a, b, c]: [Vec3; 3]) -> (f32, Vec3) {
    let ray = behind(vec2(x as f32, y as f32) + 0.5, 1.0);
    let weights = vec3(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
    (a.dot(b.cross(c)) / weights.element_sum(), weights / weights.element_sum())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_fan_covers_each_pixel_once(seed: u64, corners in 6..14_u32, reach in 2.5..7.0_f32) {
        let mut random = Random(seed);
        // The hub is on a pixel's centre, and the rim may be far beyond the guard band.
        let hub = (random.vector().truncate() * 30.0 + 32.0).floor() + 0.5;
        let mut positions = vec![behind(hub, 4.0)];
        positions.extend((0..corners).map(|i| {
            let angle = (i as f32 + random.unit() * 0.9) * std::f32::consts::TAU / corners as f32;
            behind(hub + Vec2::from_angle(angle) * 10_f32.powf(reach), 1.0 + 7.0 * random.unit())
        }));
        prop_assert!(coverage(&positions, &fan(corners)).iter().all(|&count| count == 1));
    }

    #[test]
    fn a_grid_covers_each_pixel_once(seed: u64, through_centres: bool, fine: bool) {
        let mut random = Random(seed);
        let positions: Vec<_> = (0..25).map(|i| {
            let pixel = vec2((i % 5) as f32, (i / 5) as f32) * 20.0 - 8.0 + random.vector().truncate() * 3.0;
            let pixel = if through_centres { (pixel / 4.0).round() * 4.0 } else { pixel };
            // Small triangles are filled another way, and must meet the large ones around them.
            let inner = fine && (1..4).contains(&(i % 5)) && (5..20).contains(&i);
            behind(if inner { pixel / 4.0 + 24.0 } else { pixel } + 0.5, 32.0)
        }).collect();
        let cells = (0..19).filter(|i| i % 5 < 4);
        let triangles: Vec<_> = cells.flat_map(|i| [[i, i + 1, i + 6], [i, i + 5, i + 6]]).collect();
        prop_assert!(coverage(&positions, &triangles).iter().all(|&count| count == 1));
    }

    #[test]
    fn a_cone_around_the_camera_is_watertight_after_clipping(seed: u64, corners in 6..12_u32) {
        let mut random = Random(seed);
        let mut positions = vec![random.vector() + vec3(0.0, 0.0, -5.0)];
        positions.extend((0..corners).map(|i| {
            let angle = (i as f32 + random.unit() * 0.5) * std::f32::consts::TAU / corners as f32;
            (Vec2::from_angle(angle) * 6.0).extend(1.0 + random.unit())
        }));
        prop_assert!(coverage(&positions, &fan(corners)).iter().all(|&count| count == 1));
    }

    #[test]
    fn depth_clipping_and_colours_match_a_ray_tracer(seed: u64) {
        const NEAR: f32 = 0.7;
        let mut random = Random(seed);
        let positions: Vec<_> = (0..18).map(|_| random.vector() * 2.5 - Vec3::Z * 1.5).collect();
        let colours: Vec<_> = (0..18).map(|_| random.vector() * 0.4 + 0.5).collect();
        let triangles: Vec<_> = (0..6).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let meshes = [MeshView::new(&positions, &[], &triangles).with_colours(&colours)];
        let scene = stage().with_camera(stage().camera.with_near(NEAR)).with_meshes(&meshes);
        let wrong = Picture::of(&scene, unlit()).pixels().filter(|&(x, y, found)| {
            let hits = positions.chunks(3).zip(colours.chunks(3)).filter_map(|(corners, colours)| {
                let (depth, weights) = trace(x, y, corners.try_into().unwrap());
                let colour = colours[0] * weights.x + colours[1] * weights.y + colours[2] * weights.z;
                (depth >= NEAR && weights.min_element() >= 0.0).then_some((depth, colour))
            });
            let expected = hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::ZERO, |hit| hit.1);
            !found.abs_diff_eq(expected, 0.006)
        }).count();
        // Snapping may flip a pixel whose centre is within 1/256 of an edge.
        prop_assert!(wrong <= 5, "{wrong} pixels differ");
    }
}

#[test]
fn top_and_left_edges_own_their_pixels() {
    let corners = quad(behind(vec2(12.5, 22.5), 32.0), Vec3::X * 2.0, Vec3::Y * 2.0);
    for (index, count) in coverage(&corners, &QUAD).into_iter().enumerate() {
        let inside = (10..14).contains(&(index % 64)) && (20..24).contains(&(index / 64));
        assert_eq!(count, u32::from(inside));
    }
}

#[test]
fn supersampling_gives_an_edge_its_share_in_linear_light() {
    for side in 2..=8 {
        let edge = 10.0 + 1.0 / side as f32;
        let corners = quad(behind(vec2(edge - 50.0, 32.0), 32.0), Vec3::X * 50.0, Vec3::Y * 50.0);
        let meshes = [MeshView::new(&corners, &[], &QUAD)];
        let picture = Picture::of(&stage().with_meshes(&meshes), unlit().with_supersample(side));
        for (x, _, found) in picture.pixels() {
            assert!((found.x - (edge - x as f32).clamp(0.0, 1.0)).abs() < 0.004, "{side}x at {x}");
        }
    }
}

#[test]
fn only_the_chosen_face_is_drawn() {
    let corners = quad(Vec3::NEG_Z * 2.0, Vec3::X, Vec3::Y);
    for (front, drawn) in
        [(None, true), (Some(Winding::CounterClockwise), true), (Some(Winding::Clockwise), false)]
    {
        let meshes = [MeshView::new(&corners, &[], &QUAD)
            .with_material(Material::default().with_front_face(front))];
        assert_eq!(Picture::of(&stage().with_meshes(&meshes), unlit()).at(32, 32).x > 0.5, drawn);
    }
}
