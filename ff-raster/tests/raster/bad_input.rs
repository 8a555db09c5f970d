//! Errors that name their cause, and odd input that must simply draw.

use crate::common::*;
use ff_raster::glam::{Vec2, Vec3, vec3};
use ff_raster::*;
use proptest::prelude::*;

/// Checks that `scene` is refused with `message`, and that the renderer is none the worse.
#[track_caller]
fn refused(scene: &Scene<'_>, message: &str) {
    let mut renderer = Renderer::new(&plain()).unwrap();
    let good = Scene::default().with_ground(Ground::new(Vec3::NEG_Y, 9.0));
    let before = renderer.render(&good).unwrap().to_vec();
    let error = renderer.render(scene).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
    assert!(renderer.pixels() == before && renderer.render(&good).unwrap() == before);
}

#[test]
fn bad_numbers_are_named() {
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        type Spoil = fn(&mut Ball, f32);
        let cases: [(Spoil, &str); 5] = [
            (|ball, bad| ball.positions[77].y = bad, "`positions[77]` of mesh 0"),
            (|ball, bad| ball.normals[5].x = bad, "`normals[5]` of mesh 0"),
            (|ball, bad| ball.hair.points[401].z = bad, "`points[401]` of strand batch 0"),
            (|ball, bad| ball.hair.widths[0] = bad, "`widths[0]` of strand batch 0"),
            (|ball, bad| ball.hair.colours[300].x = bad, "`colours[300]` of strand batch 0"),
        ];
        for (spoil, message) in cases {
            let mut ball = Ball::new(100);
            spoil(&mut ball, bad);
            ball.staged(|scene| refused(&scene, message));
        }
        let (scene, vector) = (Scene::default(), vec3(0.0, bad, 0.0));
        let lines = [Line::new(Vec3::X, Vec3::Y, Vec3::ONE), Line::new(Vec3::X, vector, Vec3::ONE)];
        refused(&scene.with_lines(&lines), "`to` of line 1");
        refused(&scene.with_camera(scene.camera.with_eye(vector)), "`eye` of the camera");
        refused(
            &scene.with_lighting(Lighting::OFF.with_rim(Light::from_world(vector, Vec3::ONE))),
            "lighting.rim.direction",
        );
        refused(&scene.with_ground(Ground::new(Vec3::ZERO, bad)), "ground.radius");
        refused(&scene.with_shadow_bounds(vector, Vec3::ONE), "shadow_bounds");
        let (corners, uvs) = ([Vec3::X; 4], [Vec2::splat(bad); 4]);
        let mesh = MeshView::new(&corners, &[], &QUAD);
        refused(
            &scene.with_meshes(&[mesh.with_texture(Texture::new(1, 1, &[0; 4]).unwrap(), &uvs)]),
            "`uvs[0]`",
        );
        refused(
            &scene
                .with_meshes(&[mesh, mesh.with_material(Material::default().with_roughness(bad))]),
            "`material.roughness` of mesh 1",
        );
    }
}

#[test]
fn mismatched_slices_are_named() {
    let (scene, points) = (Scene::default(), [Vec3::X; 4]);
    refused(
        &scene.with_meshes(&[MeshView::new(&points, &[], &[[0, 1, 2], [0, 4, 1]])]),
        "triangle 1 of mesh 0 names vertex 4",
    );
    refused(
        &scene.with_meshes(&[MeshView::new(&points, &points[..3], &QUAD)]),
        "`normals` of mesh 0 has 3 elements, but needs 4",
    );
    refused(
        &scene.with_strands(&[Strands::new(&points, &[u32::MAX, 5], &[0.1; 4], &points)]),
        "`points` of strand batch 0 has 4",
    );
    refused(
        &scene.with_strands(&[Strands::new(&points, &[4], &[0.1], &points)]),
        "`widths` of strand batch 0 has 1",
    );
    refused(&scene.with_strands(&[Strands::new(&points, &[4], &[-0.1; 4], &points)]), "negative");
    refused(&scene.with_camera(Camera::look_at(Vec3::X, Vec3::X)), "away from the eye");
    assert!(Texture::new(0, 0, &[]).is_err() && Texture::new(1, 1, &[0; 5]).is_err());
    assert!(Texture::new(u32::MAX, u32::MAX, &[0; 4]).is_err());
}

#[test]
fn bad_sizes_are_refused_before_anything_is_allocated() {
    for (width, height) in [(0, 10), (10, 0), (16_385, 1), (u32::MAX, u32::MAX)] {
        let settings = RenderSettings::new(width, height);
        let counted = allocation_counter::measure(|| {
            assert_eq!(
                Renderer::new(&settings).unwrap_err(),
                Error::InvalidImageSize { width, height }
            );
            assert_eq!(
                render(&Scene::default(), &settings, &mut [], &mut []),
                Err(Error::InvalidImageSize { width, height })
            );
        });
        assert_eq!(counted.count_total, 0);
    }
    for settings in [
        plain().with_supersample(0),
        plain().with_shadow_size(1 << 20),
        plain().with_tile_size(0),
        plain().with_exposure(f32::NAN),
    ] {
        assert!(matches!(
            Renderer::new(&settings),
            Err(Error::InvalidInput { object: Object::Settings, .. })
        ));
    }
    let (scene, tiny) = (Scene::default(), RenderSettings::new(1, 1));
    assert_eq!(
        render(&scene, &tiny, &mut [0; 3], &mut []),
        Err(Error::PixelsLength { expected: 4, found: 3 })
    );
    assert!(matches!(
        render(&scene, &tiny, &mut [0; 4], &mut []),
        Err(Error::ScratchTooShort { found: 0, .. })
    ));
}

#[test]
fn degenerate_shapes_draw_nothing() {
    let points = [Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X * 2.0];
    let meshes = [
        MeshView::new(&points, &[], &[[0, 0, 0], [0, 1, 2], [0, 2, 3]]),
        MeshView::new(&[], &[], &[]),
    ];
    let strands = [
        Strands::new(&points, &[0, 2, 1, 0, 1], &[0.1; 4], &points),
        Strands::new(&[], &[], &[], &[]),
    ];
    let lines = [
        Line::new(Vec3::Y, Vec3::Y, Vec3::ONE),
        Line::new(Vec3::X, Vec3::Y, Vec3::ONE).with_width(0.0),
    ];
    let scene = Scene::default().with_meshes(&meshes).with_strands(&strands).with_lines(&lines);
    assert!(Picture::of(&scene, plain()) == Picture::of(&Scene::default(), plain()));
}

#[test]
fn the_widest_and_tallest_images_draw() {
    Ball::new(20).staged(|scene| {
        let scene = scene.with_camera(scene.camera.with_vertical_fov(0.1));
        for (width, height) in [(RenderSettings::MAX_SIDE, 1), (1, RenderSettings::MAX_SIDE)] {
            let picture =
                Picture::of(&scene.with_lines(&[]), plain().with_width(width).with_height(height));
            let middle = picture.at(width as usize / 2, height as usize / 2);
            assert!(middle.x > 1.5 * middle.z, "the ball is in the middle: {middle}");
        }
    });
}

fn extreme() -> impl Strategy<Value = f32> {
    let edges = [0.0, -0.0, 1e-40, 1e-20, 1e-9, -1e-9, 1.0, -1.0, 1e5, -1e5, 1e9, -1e9];
    prop_oneof![-2.0..2.0_f32, proptest::sample::select(edges.to_vec())]
}

fn extreme_vector() -> impl Strategy<Value = Vec3> {
    [extreme(), extreme(), extreme()].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn extreme_scenes_draw_alike_at_any_simd_level_or_are_refused(
        points in proptest::collection::vec(extreme_vector(), 4),
        widths in proptest::collection::vec(extreme().prop_map(f32::abs), 4),
        (eye, target, light) in (extreme_vector(), extreme_vector(), extreme_vector()),
        near in prop_oneof![Just(1e-9_f32), Just(0.01)],
        (fov, pinned) in (prop_oneof![Just(0.001_f32), Just(1.0), Just(3.1)], any::<bool>()),
        (width, height, supersample, tile) in (1..20_u32, 1..20_u32, 1..=8_u32, 8..40_u32),
    ) {
        let meshes = [MeshView::new(&points, &points, &QUAD).with_colours(&points)];
        let strands = [Strands::new(&points, &[4], &widths, &points)];
        let lines = [Line::new(points[0], points[2], points[1]).with_width(widths[0])];
        let mut scene = Scene::new(Camera::look_at(eye, target).with_near(near).with_vertical_fov(fov))
            .with_meshes(&meshes)
            .with_strands(&strands)
            .with_lines(&lines)
            .with_lighting(Lighting::default().with_key(Light::from_world(light, light.abs())))
            .with_ground(Ground::new(points[3], 1e9));
        scene.shadow_bounds = pinned.then_some((eye.min(light), eye.max(light)));
        let settings = RenderSettings::new(width, height).with_supersample(supersample).with_tile_size(tile);
        let mut renderer = Renderer::new(&settings.with_shadow_size(32)).unwrap();
        let best = renderer.render(&scene).map(<[u8]>::to_vec);
        prop_assert!(best.iter().flat_map(|pixels| pixels.chunks(4)).all(|pixel| pixel[3] == 255));
        let fallback = renderer.render_with(&scene, |job| job.run_at(SimdLevel::fallback()));
        prop_assert!(best == fallback.map(<[u8]>::to_vec));
    }
}
