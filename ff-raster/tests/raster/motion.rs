//! Nothing shimmers: what moves slowly changes the picture smoothly.

use crate::common::*;
use ff_raster::glam::{Vec3, vec3};
use ff_raster::*;

#[test]
fn a_triangles_shadow_glides_over_the_ground_and_over_a_mesh() {
    const STEP: f32 = 0.02;
    let floor = quad(Vec3::ZERO, Vec3::X * 1e3, Vec3::Z * 1e3);
    let floor =
        MeshView::new(&floor, &[], &QUAD).with_material(matt(Vec3::ONE)).with_casts_shadows(false);
    let camera =
        Camera::look_at(Vec3::Y * 10.0, Vec3::ZERO).with_vertical_fov(2.0 * 0.4_f32.atan());
    let light = Light::from_world(vec3(-1.0, 1.0, 0.0), Vec3::splat(2_f32.sqrt()));
    let scene = stage().with_camera(camera).with_lighting(Lighting::OFF.with_key(light));
    // A texel is a fifth of a unit, and the edges run along rows of texels, which is the worst case.
    let scene = scene.with_shadow_bounds(vec3(-5.0, 3.0, -2.5), vec3(-1.0, 5.0, 2.5));
    for on_mesh in [false, true] {
        for step in 0..12 {
            let moved = STEP * step as f32;
            let roof = quad(vec3(-3.0, 4.0, moved), Vec3::X, Vec3::Z);
            let meshes = [MeshView::new(&roof, &[], &QUAD), floor];
            let ground = Ground::new(Vec3::ZERO, 1e4).with_colour(Vec3::ONE);
            let scene = if on_mesh {
                scene.with_meshes(&meshes)
            } else {
                scene.with_meshes(&meshes[..1]).with_ground(ground)
            };
            let picture = Picture::of(&scene, plain().with_shadow_size(32));
            // A unit is 8 pixels. Each half of a column is as dark as the shadow is long in it.
            let dark = |rows: std::ops::Range<usize>| {
                rows.map(|y| 1.0 - picture.at(40, y).x).sum::<f32>() / 8.0
            };
            let (upper, lower) = (dark(0..32), dark(32..64));
            assert!(
                (upper - (1.0 - moved)).abs() < STEP / 2.0
                    && (lower - (1.0 + moved)).abs() < STEP / 2.0,
                "{upper} and {lower} after {moved}, on a mesh: {on_mesh}"
            );
        }
    }
}

#[test]
fn a_slowly_moving_coat_changes_smoothly() {
    let ball = Ball::new(6000);
    let draw = |step: u8| {
        // A twentieth of a pixel a frame, and twenty frames cross a texel of the key's map.
        let offset = vec3(0.0006, 0.0004, 0.0002) * f32::from(step);
        let mut ball = ball.clone();
        ball.positions.iter_mut().chain(&mut ball.hair.points).for_each(|point| *point += offset);
        ball.staged(|scene| {
            let scene =
                scene.with_lines(&[]).with_shadow_bounds(Ball::CENTRE - 0.7, Ball::CENTRE + 0.7);
            Picture::of(&scene, RenderSettings::new(128, 128).with_shadow_size(128))
        })
    };
    let frames: Vec<_> = (0..=20).map(draw).collect();
    for frames in frames.windows(3) {
        // Steady motion leaves each frame halfway between its neighbours; shimmer does not.
        let levels = frames[0].bytes.iter().zip(&frames[1].bytes).zip(&frames[2].bytes);
        let jerks: Vec<_> = levels
            .map(|((&before, &now), &after)| {
                (f32::from(now) - f32::from(before).midpoint(after.into())).abs()
            })
            .collect();
        let mean = jerks.iter().sum::<f32>() / jerks.len() as f32;
        let jumps = jerks.iter().filter(|&&jerk| jerk > 12.0).count();
        assert!(mean < 0.15 && jumps < 20, "{mean} on average, and {jumps} jumps");
    }
}
