//! Shading and shadows.

use crate::common::*;
use ff_raster::glam::{Vec3, vec3};
use ff_raster::*;

fn key(direction: Vec3) -> Lighting {
    Lighting::OFF.with_key(Light::from_world(direction, Vec3::ONE))
}

/// Looks down on the origin from 10 up. On the ground a unit is 8 pixels, and +X is to the right.
fn from_above<'a>(lighting: Lighting) -> Scene<'a> {
    let camera =
        Camera::look_at(Vec3::Y * 10.0, Vec3::ZERO).with_vertical_fov(2.0 * 0.4_f32.atan());
    stage().with_camera(camera).with_lighting(lighting)
}

/// A level sheet of parallel hairs, 2 by 2, whose area is `opacity` times the sheet's.
fn sheet(hair: &mut Hair, centre: Vec3, opacity: f32, colour: Vec3) {
    for strand in 0..400 {
        let middle = centre + Vec3::Z * ((strand as f32 + 0.5) / 200.0 - 1.0);
        hair.add([middle - Vec3::X, middle + Vec3::X], [opacity / 200.0; 2], colour, 30);
    }
}

#[test]
fn a_matt_surface_follows_the_cosine_law_from_either_side_without_shadowing_itself() {
    let floor = quad(Vec3::ZERO, Vec3::X * 5.0, Vec3::Z * 5.0);
    for normals in [&[][..], &[Vec3::Y; 4], &[Vec3::NEG_Y; 4], &[Vec3::ZERO; 4]] {
        let meshes = [MeshView::new(&floor, normals, &QUAD).with_material(matt(Vec3::splat(0.8)))];
        for angle in [0.0_f32, 0.5, 1.0, 1.4, 2.0] {
            let scene = from_above(key(vec3(0.6 * angle.sin(), angle.cos(), 0.8 * angle.sin())));
            let expected = 0.8 * angle.cos().max(0.0);
            for (_, _, found) in Picture::of(&scene.with_meshes(&meshes), plain()).pixels() {
                assert!((found.x - expected).abs() < 0.01, "{found} for {expected} at {angle}");
            }
        }
    }
}

#[test]
fn emission_needs_no_light() {
    let wall = quad(Vec3::NEG_Z, Vec3::X, Vec3::Y);
    let material = Material::default().with_emission(vec3(0.5, 0.0, 1.0));
    let meshes = [MeshView::new(&wall, &[], &QUAD).with_material(material)];
    assert_eq!(Picture::of(&stage().with_meshes(&meshes), plain()).levels(9, 9), [188, 0, 255]);
}

#[test]
fn a_catchlight_sits_where_the_ball_mirrors_the_light() {
    let ball = Ball::new(0);
    let meshes = [ball.mesh().with_material(Material::new(Vec3::ZERO).with_roughness(0.2))];
    let camera =
        Camera::look_at(Ball::CENTRE + Vec3::X * 50.0, Ball::CENTRE).with_vertical_fov(0.02);
    let lighting =
        Lighting::OFF.with_key(Light::from_camera(vec3(-1.0, 1.0, 1.0), Vec3::splat(0.3)));
    let picture = Picture::of(
        &stage().with_camera(camera).with_lighting(lighting).with_meshes(&meshes),
        plain(),
    );
    let (x, y, _) = picture.pixels().max_by(|a, b| a.2.x.total_cmp(&b.2.x)).unwrap();
    let expected = 31.5 - 32.0 * (Vec3::ONE.normalize() + Vec3::Z).normalize().x;
    assert!((x as f32 - expected).abs() < 1.5 && (y as f32 - expected).abs() < 1.5, "{x}, {y}");
}

#[test]
fn a_shadow_falls_where_geometry_says_on_the_ground_and_on_a_mesh() {
    let roof = quad(vec3(-2.0, 2.0, 0.0), Vec3::X, Vec3::Z);
    let floor = quad(Vec3::ZERO, Vec3::X * 1e3, Vec3::Z * 1e3);
    let floor =
        MeshView::new(&floor, &[], &QUAD).with_material(matt(Vec3::ONE)).with_casts_shadows(false);
    let meshes = [MeshView::new(&roof, &[], &QUAD), floor];
    let scene = from_above(key(vec3(-2.0, 1.0, 0.0)));
    let ground = Ground::new(Vec3::ZERO, 1e4).with_colour(Vec3::ONE);
    for scene in [scene.with_meshes(&meshes), scene.with_meshes(&meshes[..1]).with_ground(ground)] {
        // The shadow spans x = 1 to 3 and z = ±1: pixels 40 to 56, and 24 to 40.
        for (x, y, found) in Picture::of(&scene, plain()).pixels().filter(|pixel| pixel.0 > 26) {
            let outside = (x as f32 - 47.5).abs().max((y as f32 - 31.5).abs()) - 8.0;
            if outside.abs() > 2.0 {
                let expected = if outside < 0.0 { 0.0 } else { 0.2_f32.sqrt() };
                assert!((found.x - expected).abs() < 0.01, "{found} at {x}, {y}");
            }
        }
        assert!(Picture::of(&scene, plain().with_shadow_size(0)).at(48, 32).x > 0.44);
    }
}

#[test]
fn fur_dims_the_ground_the_skin_and_other_fur_by_beers_law() {
    let floor = quad(Vec3::ZERO, Vec3::X * 9.0, Vec3::Z * 9.0);
    let meshes = [MeshView::new(&floor, &[], &QUAD)
        .with_material(matt(Vec3::ONE))
        .with_casts_shadows(false)];
    let mut under = Hair::default();
    under.add([vec3(2.0, 0.0, -0.5), vec3(2.0, 0.0, 0.5)], [0.5; 2], Vec3::splat(0.5), 4);
    let under = under.batch().with_material(HairMaterial::default().with_shadow_density(0.0));
    for opacity in [0.3_f32, 1.0, 2.0] {
        let mut hair = Hair::default();
        sheet(&mut hair, vec3(-2.0, 4.0, 0.0), opacity, Vec3::ONE);
        let strands = [hair.batch(), under];
        let scene = from_above(key(vec3(-1.0, 1.0, 0.0))).with_strands(&strands[..1]);
        let ground = Ground::new(Vec3::ZERO, 1e4).with_colour(Vec3::ONE);
        for scene in
            [scene.with_ground(ground), scene.with_meshes(&meshes), scene.with_strands(&strands)]
        {
            let [shaded, open] = [128, 0]
                .map(|size| Picture::of(&scene, plain().with_shadow_size(size)).at(48, 32).x);
            assert!(
                (shaded / open - (-opacity).exp()).abs() < 0.04,
                "{} for {opacity}",
                shaded / open
            );
        }
    }
}

#[test]
fn the_rim_light_reaches_only_the_outline() {
    let ball = Ball::new(3000);
    let (meshes, strands) = ([ball.mesh()], [ball.hair.batch()]);
    let camera =
        Camera::look_at(Ball::CENTRE + Vec3::Z * 50.0, Ball::CENTRE).with_vertical_fov(0.028);
    let lighting = Lighting::OFF.with_rim(Light::from_camera(Vec3::NEG_Z, Vec3::ONE));
    let scene = stage()
        .with_camera(camera)
        .with_lighting(lighting)
        .with_meshes(&meshes)
        .with_strands(&strands);
    let picture = Picture::of(&scene, plain());
    let radius = |x: usize, y: usize| (x as f32 - 31.5).hypot(y as f32 - 31.5);
    // The skin's outline is at 23, and a hair with a lit tip can have its root as far in as 17.
    assert!(picture.pixels().all(|(x, y, found)| radius(x, y) > 16.5 || found.x < 0.002));
    assert!(picture.total().x > 20.0, "{}", picture.total());
}

#[test]
fn hair_has_a_white_and_a_coloured_highlight_on_either_side_of_the_mirror_angle() {
    let mut hair = Hair::default();
    hair.add([vec3(-3.0, 0.0, 0.0), vec3(3.0, 0.0, 0.0)], [0.5; 2], vec3(0.3, 0.0, 0.0), 60);
    let dull =
        HairMaterial::default().with_specular(0.0).with_secondary(0.0).with_transmission(0.0);
    let dull =
        dull.with_variation(0.0).with_root_occlusion(0.0).with_roughness(0.1).with_shift(0.05);
    let draw = |material, direction| {
        let strands = [hair.batch().with_material(material)];
        Picture::of(&from_above(key(direction)).with_strands(&strands), plain().with_shadow_size(0))
    };
    let peak = |material, direction| {
        let (with, without) = (draw(material, direction), draw(dull, direction));
        let gains = (0..64).map(|x| (x, with.at(x, 32) - without.at(x, 32)));
        gains.max_by(|a, b| a.1.x.total_cmp(&b.1.x)).unwrap()
    };
    let (white_at, white) = peak(dull.with_specular(1.0), Vec3::Y);
    let (coloured_at, coloured) = peak(dull.with_secondary(1.0), Vec3::Y);
    assert!(white.z > 0.03 && (white.x - white.z).abs() < 0.01, "{white}");
    assert!(coloured.x > 0.03 && coloured.z == 0.0, "{coloured}");
    assert!(white_at.min(coloured_at) < 28 && white_at.max(coloured_at) > 36);
    assert!(peak(dull.with_transmission(1.0), Vec3::NEG_Y).1.x > 0.1, "it glows from behind");
    assert!(peak(dull.with_transmission(1.0), Vec3::Y).1.x < 0.005, "but not from the front");
}

#[test]
fn the_sky_is_darkest_where_something_touches_the_ground() {
    let ground = Ground::new(Vec3::ZERO, 1e4).with_colour(Vec3::ONE);
    let beside_a_plate = |height: f32| {
        let plate = quad(vec3(-1.0, height, 0.0), Vec3::X, Vec3::Z * 3.0);
        let meshes = [MeshView::new(&plate, &[], &QUAD)];
        let scene =
            from_above(Lighting::OFF.with_sky(Vec3::ONE)).with_meshes(&meshes).with_ground(ground);
        let picture = Picture::of(&scene, plain().with_shadow_size(384));
        assert!(picture.at(60, 32).x > 0.99);
        picture.at(32, 32).x
    };
    let (touching, raised) = (beside_a_plate(0.01), beside_a_plate(2.0));
    assert!(touching < 0.7 * raised && raised < 0.9, "{touching} and {raised}");
}

#[test]
fn the_ground_fades_out_with_no_edge() {
    for radius in [3.0, 1e6] {
        let camera = Camera::look_at(vec3(0.0, 1.0, 4.0), Vec3::ZERO);
        let scene = Scene::new(camera).with_ground(Ground::new(Vec3::ZERO, radius));
        let picture = Picture::of(&scene, plain().with_width(8).with_height(540));
        let column: Vec<_> = (0..540).map(|y| picture.levels(4, y)[0]).collect();
        assert!(column.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 3), "{column:?}");
        assert!(column[270] > column[0] + 20);
    }
}

#[test]
fn pinned_shadows_stay_still_while_something_else_moves() {
    let ball = Ball::new(1000);
    let draw = |x: f32, pinned: bool| {
        // Far below the ground, so that it changes only the casters' bounds.
        let stray = quad(vec3(x, -3.0, -1.0), Vec3::X * 0.001, Vec3::Z * 0.001);
        ball.staged(|scene| {
            let (min, max) = scene.caster_bounds().unwrap();
            let meshes = [ball.mesh(), MeshView::new(&stray, &[], &QUAD)];
            let scene = scene.with_meshes(&meshes);
            Picture::of(&if pinned { scene.with_shadow_bounds(min, max) } else { scene }, plain())
        })
    };
    assert!(draw(9.0, true) == draw(9.3, true));
    assert!(draw(9.0, false) != draw(9.3, false));
}

#[test]
fn self_shadows_do_not_jump_as_fur_slides_across_the_maps() {
    let ball = Ball::new(3000);
    let strands = [ball.hair.batch()];
    let draw = |step: u8| {
        let [min, max] = [-0.7, 0.7].map(|corner| Ball::CENTRE + corner + 0.001 * f32::from(step));
        let scene =
            Scene::new(Camera::look_at(Vec3::splat(1.5), Ball::CENTRE)).with_strands(&strands);
        Picture::of(&scene.with_shadow_bounds(min, max), plain())
    };
    // Sixteen steps cross a whole texel of the key's map, so every hair crosses a boundary.
    let frames: Vec<_> = (0..=16).map(draw).collect();
    for pair in frames.windows(2) {
        let (mean, most) = pair[0].difference(&pair[1]);
        assert!(mean < 0.3 && most < 16, "{mean} on average, {most} at most");
    }
}

#[test]
fn a_large_image_loses_little_by_shading_the_ground_and_furred_skin_at_half_the_rate() {
    Ball::new(8000).staged(|scene| {
        // Both show the same pixels, but only the taller is shaded at half the rate.
        let [full, half] = [716, 720].map(|height| {
            let camera = scene.camera.with_vertical_fov(2.0 * (height as f32 / 2400.0).atan());
            let scene = scene.with_camera(camera).with_background(Background::solid(Vec3::ZERO));
            let settings = RenderSettings::new(101, height).with_dither(false);
            Picture::of(&scene.with_lines(&[]), settings.with_shadow_size(128))
        });
        let half = Picture { bytes: half.bytes[2 * 101 * 4..718 * 101 * 4].to_vec(), ..half };
        let (mean, most) = half.difference(&full);
        assert!(mean > 0.0 && mean < 0.08 && most <= 20, "{mean} on average, {most} at most");
    });
}
