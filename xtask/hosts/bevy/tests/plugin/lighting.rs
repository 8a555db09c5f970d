//! Fur in each of Bevy's lights and shadows, and at a distance.

use std::time::Duration;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy_furfiend::prelude::*;

use crate::game::{Game, cat, exported};
use crate::picture::{ambient, cut_out, plain_camera, sun};
use crate::pixels::{count, only};

const MIDDLE: Vec3 = vec3(0.0, 0.55, 0.0);

/// A shaggy cat from its side in the dark, its camera, and the pixels in which there is fur but no skin.
pub(crate) fn shaggy_cat(
    camera: impl Bundle,
    set_up: impl FnOnce(&mut App),
) -> (Game, [Entity; 2], Vec<bool>) {
    let mut game = Game::drawn(&exported(), [240, 135], set_up);
    let place = Transform::from_translation(MIDDLE + Vec3::X * 4.0).looking_at(MIDDLE, Vec3::Y);
    let camera = game.world_mut().spawn((plain_camera(place, 0.45), camera)).id();
    let cat = game.spawn(&cat(), Character::default());
    game.insert_resource(GlobalAmbientLight::NONE);
    game.set_time_step(Duration::ZERO);
    game.wait_until_ready();
    let (_, skin) = cut_out(&mut game, "skin");
    let fur = game.shaggy_fur();
    game.entity(cat).insert(fur);
    game.wait_until_ready();
    let fur = only(&cut_out(&mut game, "shaggy").1, &skin);
    assert!(count(&fur) > 1000.0);
    (game, [cat, camera], fur)
}

#[test]
fn fur_takes_every_kind_of_light_and_casts_and_receives_shadows() {
    let (mut game, [cat, camera], fur) = shaggy_cat((), |_| {});
    let lit_by = |game: &mut Game, name: &str, light: &dyn Fn(&mut EntityWorldMut<'_>)| {
        let mut entity = game.world_mut().spawn_empty();
        light(&mut entity);
        let entity = entity.id();
        let brightness = game.screenshot(name).mean(&fur).y;
        game.entity(entity).despawn();
        brightness
    };
    assert_eq!(lit_by(&mut game, "dark", &|_| {}), 0.0);

    // Each gives the same light at the cat, from behind and above the camera.
    let (toward, distance) = (vec3(0.8, 0.6, 0.0), 6.0);
    let place = Transform::from_translation(MIDDLE + toward * distance).looking_at(MIDDLE, Vec3::Y);
    let (intensity, range, shadow_maps_enabled) =
        ((2.0 * std::f32::consts::PI * distance).powi(2), 20.0, true);
    let spot = SpotLight { intensity, range, shadow_maps_enabled, ..default() };
    type Light<'a> = &'a dyn Fn(&mut EntityWorldMut<'_>);
    let lights: [(&str, Light<'_>); 3] = [
        ("sun", &|it| _ = it.insert(sun(toward, Vec3::ONE, true))),
        ("point", &|it| {
            _ = it
                .insert((PointLight { intensity, range, shadow_maps_enabled, ..default() }, place))
        }),
        ("spot", &|it| _ = it.insert((spot, place))),
    ];
    let open = lights.map(|(name, light)| lit_by(&mut game, name, light));
    assert!(
        open[0] > 0.03 && open.iter().all(|it| (0.7..1.4).contains(&(it / open[0]))),
        "{open:?}"
    );
    assert_eq!(
        lit_by(&mut game, "spot-away", &|it| _ =
            it.insert((spot, place.looking_to(Vec3::Z, Vec3::Y)))),
        0.0
    );

    let board = Mesh3d(game.world_mut().add_asset(Cuboid::new(2.2, 1.4, 0.1)));
    let matt = MeshMaterial3d::<StandardMaterial>(
        game.world_mut().add_asset(StandardMaterial { perceptual_roughness: 1.0, ..default() }),
    );
    let between = place.with_translation(MIDDLE + toward * 3.0).with_scale(Vec3::splat(1.3));
    let board = game.world_mut().spawn((board, matt, between)).id();
    let shaded = lights.map(|(name, light)| lit_by(&mut game, &format!("{name}-shaded"), light));
    assert!(shaded.iter().all(|it| *it < 0.05 * open[0]), "{shaded:?} against {open:?}");

    // The board becomes a wall behind the cat, on which a level sun throws its shadow to one side.
    let wall = Transform::from_translation(MIDDLE - Vec3::X * 2.0)
        .looking_to(Vec3::X, Vec3::Y)
        .with_scale(Vec3::splat(5.0));
    game.entity(board).insert(wall);
    let light = game.world_mut().spawn(sun(vec3(1.0, -0.2, 0.0), Vec3::ONE, true)).id();
    let with_fur = game.screenshot("wall");
    let skin = game.all::<bevy::mesh::skinning::SkinnedMesh>();
    skin.iter().for_each(|&mesh| _ = game.entity(mesh).insert(bevy::light::NotShadowCaster));
    let with_none = game.capture();
    let worn = game.entity(cat).take::<Fur>().unwrap();
    skin.iter().for_each(|&mesh| _ = game.entity(mesh).remove::<bevy::light::NotShadowCaster>());
    let with_skin = game.capture();
    let is_dark =
        |it: &crate::pixels::Pixels| Vec::from_iter(it.colours.iter().map(|colour| colour.y < 0.4));
    let (cat_itself, of_skin) = (is_dark(&with_none), is_dark(&with_skin));
    let [furred, bare] = [is_dark(&with_fur), of_skin].map(|dark| count(&only(&dark, &cat_itself)));
    assert!(
        furred > 1.2 * bare && bare > 200.0,
        "the shadow has {furred} pixels, and {bare} with no fur"
    );
    game.entity(cat).insert(worn);
    game.wait_until_ready();
    [board, light].into_iter().for_each(|entity| game.entity(entity).despawn());

    game.insert_resource(ambient(Vec3::ONE));
    let in_ambient = lit_by(&mut game, "ambient", &|_| {});
    game.insert_resource(GlobalAmbientLight::NONE);
    let map = EnvironmentMapLight::solid_color(
        &mut game.world_mut().resource_mut::<Assets<Image>>(),
        Color::WHITE,
    );
    game.entity(camera).insert(EnvironmentMapLight { intensity: 1.0, ..map });
    let in_map = lit_by(&mut game, "environment", &|_| {});
    assert!(
        in_ambient > 0.1 && (0.8..1.2).contains(&(in_map / in_ambient)),
        "{in_map} against {in_ambient}"
    );
}

/// The mask without its edge.
fn inside(mask: &[bool], width: usize) -> Vec<bool> {
    let is_set = |at: usize, step: isize| {
        at.checked_add_signed(step).is_some_and(|at| mask.get(at) == Some(&true))
    };
    let steps = [0, -1, 1, -(width as isize), width as isize];
    (0..mask.len()).map(|at| steps.iter().all(|&step| is_set(at, step))).collect()
}

#[test]
fn a_distant_cat_draws_few_strands_and_is_steady_and_a_hidden_one_is_culled() {
    let mut game = Game::drawn(&exported(), [320, 180], |_| {});
    let place = Transform::from_translation(MIDDLE + Vec3::X * 8.0).looking_at(MIDDLE, Vec3::Y);
    let camera = game.world_mut().spawn(Transform::IDENTITY).id();
    game.world_mut().spawn(sun(vec3(1.0, 1.0, 0.3), Vec3::splat(2.0), false));
    // A coat and a skin of one colour, in which any change from frame to frame is noise.
    let plain = "version = 1\n[[groom]]\nname = 'plain'\nguide_count = 3000\nstrand_count = 30000\npoints_per_guide = 4\n\
        root_width = 0.002\ntip_width = 0.0004\nskin_colour = false\nroot_colour = 0.15\ntip_colour = 0.3";
    let groom =
        Groom::from(bevy_furfiend::kit::GroomFile::parse(plain.as_bytes(), "".as_ref()).unwrap());
    let fur = Fur::new([game.world_mut().add_asset(groom)]);
    let cat = game.spawn(&cat(), fur);
    game.insert_resource(ambient(Vec3::splat(0.2)));
    game.set_time_step(Duration::ZERO);
    game.wait_until_ready();
    for skin in game.all::<bevy::mesh::skinning::SkinnedMesh>() {
        let mesh = game.get::<Mesh3d>(skin).id();
        game.world_mut()
            .resource_mut::<Assets<Mesh>>()
            .get_mut(mesh)
            .unwrap()
            .remove_attribute(Mesh::ATTRIBUTE_COLOR);
    }
    for (_, skin) in game.world_mut().resource_mut::<Assets<StandardMaterial>>().iter_mut() {
        *skin = StandardMaterial {
            perceptual_roughness: 1.0,
            ..Color::linear_rgb(0.15, 0.15, 0.15).into()
        };
    }

    // How much the inside of the cat changes as the camera slides by a tenth of a pixel, its colour, and its
    // area in square metres.
    let mut look = |name: &str, fov: f32, detail: f32| {
        let pixel = 16.0 * (fov / 2.0).tan() / 180.0;
        game.entity(cat).get_mut::<Fur>().unwrap().detail = detail;
        game.entity(camera).insert(plain_camera(place, fov));
        let (before, outline) = cut_out(&mut game, name);
        game.entity(camera).get_mut::<Transform>().unwrap().translation +=
            vec3(0.0, 0.07, 0.07) * pixel;
        let (after, inside) = (game.capture(), inside(&outline, 320));
        let (colour, pairs) = (before.mean(&inside).y, before.colours.iter().zip(&after.colours));
        let change: f32 =
            pairs.zip(&inside).filter(|it| *it.1).map(|((a, b), _)| (a.y - b.y).abs()).sum();
        [change / count(&inside) / colour, colour, count(&outline) * pixel * pixel]
    };
    let [near, far, unthinned] =
        [look("near", 0.17, 1.0), look("far", 0.7, 1.0), look("far-unthinned", 0.7, f32::INFINITY)];
    println!(
        "flicker, colour and area: {near:?} near, {far:?} far, and {unthinned:?} far with every strand"
    );
    assert!(far[0] < 0.06 && far[0] < 0.6 * unthinned[0]);
    assert!((0.8..1.25).contains(&(far[1] / near[1])) && (0.9..1.15).contains(&(far[2] / near[2])));

    // The bounds follow the joints, wherever the character's own origin is.
    game.entity(cat).get_mut::<Fur>().unwrap().detail = 1.0;
    let (scene, coat) = (game.get::<Children>(cat)[0], game.strands(cat)[0]);
    for (origin, is_seen) in [(50.0, true), (0.0, false)] {
        game.entity(cat).insert(Transform::from_xyz(0.0, 0.0, origin));
        game.entity(scene).insert(Transform::from_xyz(0.0, 0.0, -50.0));
        game.set_drawing(true);
        game.update();
        assert_eq!(game.get::<ViewVisibility>(coat).get(), is_seen);
        let Aabb { center, half_extents } = *game.get(coat);
        assert!(
            (center.z + 50.0).abs() < 0.3 && (1.0..1.5).contains(&half_extents.z),
            "{center} {half_extents}"
        );
    }
}
