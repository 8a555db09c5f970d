//! What every crate promises: the same bits, no allocation, and any axes.

use crate::common::*;
use ff_raster::glam::{Vec3, vec3};
use ff_raster::*;

fn settings() -> RenderSettings {
    RenderSettings::new(83, 61).with_shadow_size(100).with_tile_size(20)
}

fn draw_with(
    scene: &Scene<'_>,
    settings: RenderSettings,
    run: impl FnMut(RenderJob<'_>),
) -> Vec<u8> {
    Renderer::new(&settings).unwrap().render_with(scene, run).unwrap().to_vec()
}

#[test]
fn any_split_order_and_thread_count_gives_the_same_bytes() {
    // The tall image has more rows of tiles than there are workspaces.
    for settings in [settings(), settings().with_height(301).with_width(9).with_tile_size(8)] {
        Ball::new(1500).staged(|scene| {
            let expected = Picture::of(&scene, settings).bytes;
            for parts in [0, 2, 3, 7, usize::MAX] {
                let backwards = draw_with(&scene, settings, |job| {
                    job.split(parts)
                        .flat_map(|part| part.split(2))
                        .collect::<Vec<_>>()
                        .into_iter()
                        .rev()
                        .for_each(RenderJob::run);
                });
                assert!(backwards == expected, "{parts} parts");
            }
            let threaded = draw_with(&scene, settings, |job| {
                std::thread::scope(|scope| {
                    job.split(5).for_each(|part| drop(scope.spawn(|| part.run())))
                });
            });
            assert!(threaded == expected);
        });
    }
}

#[test]
fn any_simd_level_gives_the_same_bytes() {
    let best = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    let mut levels = vec![best, SimdLevel::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_sse4_2().map(SimdLevel::Sse4_2), best.as_avx2().map(SimdLevel::Avx2)]
            .into_iter()
            .flatten(),
    );
    Ball::new(1500).staged(|outside| {
        let in_the_coat = outside.with_camera(Camera::look_at(vec3(0.0, 0.5, 0.53), Vec3::X));
        for scene in [outside, in_the_coat] {
            let expected = draw_with(&scene, settings(), |job| job.run_at(SimdLevel::fallback()));
            for &level in &levels {
                assert!(
                    draw_with(&scene, settings(), |job| job.run_at(level)) == expected,
                    "{level:?}"
                );
            }
        }
    });
}

#[test]
fn drawing_never_allocates_and_needs_nothing_of_its_scratch() {
    Ball::new(500).staged(|scene| {
        let settings = settings();
        let mut renderer = Renderer::new(&settings).unwrap();
        let expected = renderer.render(&scene).unwrap().to_vec();
        let len = scratch_len(&scene, &settings).unwrap();
        for (offset, junk) in [(0, u32::MAX), (1, 0x7f80_0000), (7, 0xc2c8_1234)] {
            let (mut pixels, mut scratch) = (vec![9; expected.len()], vec![junk; len + offset]);
            let counted = allocation_counter::measure(|| {
                render(&scene, &settings, &mut pixels, &mut scratch[offset..]).unwrap();
                renderer.render_with(&scene, |job| job.split(5).for_each(RenderJob::run)).unwrap();
            });
            assert_eq!(counted.count_total, 0);
            assert!(pixels == expected && renderer.pixels() == expected);
        }
    });
}

#[test]
fn a_tiny_scene_fits_a_microcontroller() {
    let corners = quad(Vec3::NEG_Z * 2.0, Vec3::X, Vec3::Y);
    let mut hair = Hair::default();
    for _ in 0..8 {
        hair.add([Vec3::NEG_Z, Vec3::NEG_ONE], [0.1; 2], Vec3::ONE, 4);
    }
    let (meshes, strands) = ([MeshView::new(&corners, &[], &QUAD)], [hair.batch()]);
    let scene = stage().with_meshes(&meshes).with_strands(&strands);
    let settings = RenderSettings::new(64, 64).with_supersample(1).with_tile_size(16);
    let small = settings.with_shadow_size(0).with_max_strips(1).with_shading(Shading::Unlit);
    let (mut pixels, mut scratch) = ([0; 64 * 64 * 4], [0; (20 << 10) / 4]);
    render(&scene, &small, &mut pixels, &mut scratch).unwrap();
    assert!(
        pixels.contains(&0) && pixels[..] == Picture::of(&scene, small.with_max_strips(32)).bytes
    );
}

#[test]
fn centimetres_z_up_and_left_handed_give_the_same_picture() {
    let turn = |v: Vec3| vec3(v.x, v.z, v.y);
    let ball = Ball::new(1500);
    let mut other = ball.clone();
    other
        .positions
        .iter_mut()
        .chain(&mut other.hair.points)
        .for_each(|point| *point = turn(*point) * 100.0);
    other.normals.iter_mut().for_each(|normal| *normal = turn(*normal));
    other.hair.widths.iter_mut().for_each(|width| *width *= 100.0);
    ball.staged(|scene| {
        let camera =
            scene.camera.with_eye(turn(scene.camera.eye)).with_target(turn(scene.camera.target));
        let camera = camera.scaled(100.0).with_up(Vec3::Z).with_handedness(Handedness::Left);
        let line = scene.lines[0];
        let lines = [Line::new(turn(line.from) * 100.0, turn(line.to) * 100.0, line.colour)];
        let (meshes, strands) = ([other.mesh()], [other.hair.batch()]);
        let converted =
            Scene::new(camera).with_meshes(&meshes).with_strands(&strands).with_lines(&lines);
        let converted =
            Picture::of(&converted.with_ground(Ground::default().scaled(100.0)), settings());
        let (mean, most) = converted.difference(&Picture::of(&scene, settings()));
        assert!(mean < 0.02 && most <= 4, "{mean} on average, {most} at most");
    });
}

#[cfg(feature = "serde")]
#[test]
fn saved_settings_replay_the_picture() {
    Ball::new(100).staged(|scene| {
        let saved =
            serde_json::to_string(&(settings(), scene.camera, scene.lighting, scene.ground))
                .unwrap();
        let (loaded, camera, lighting, ground) = serde_json::from_str(&saved).unwrap();
        let replayed = scene.with_camera(camera).with_lighting(lighting).with_ground(ground);
        assert!(Picture::of(&replayed, loaded) == Picture::of(&scene, settings()));
    });
    assert!(serde_json::from_str::<HairMaterial>(r#"{"roughnes": 1}"#).is_err());
}
