//! The exported cat in Bevy, against the cat that `render` draws.

use std::f32::consts::PI;
use std::time::Duration;

use bevy::camera::Exposure;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy_furfiend::prelude::*;

use crate::game::{Game, cat, exported};
use crate::pixels::{Pixels, both, overlap};

/// A camera that shows light as it is: 1 is white.
pub(crate) fn plain_camera(place: Transform, fov: f32) -> impl Bundle {
    let lens = Projection::Perspective(PerspectiveProjection { fov, ..default() });
    (
        Camera3d::default(),
        place,
        lens,
        Exposure { ev100: -1.2_f32.log2() },
        Tonemapping::None,
        DebandDither::Disabled,
    )
}

/// A sun in which a matt white surface shows this colour.
pub(crate) fn sun(toward: Vec3, colour: Vec3, shadow_maps_enabled: bool) -> impl Bundle {
    let light = DirectionalLight {
        color: LinearRgba::from_vec3(colour).into(),
        illuminance: PI,
        shadow_maps_enabled,
        ..default()
    };
    // The first of the usual four cascades, since a software GPU takes seconds for each.
    let cascades =
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 10.0, ..default() };
    (light, cascades.build(), Transform::default().looking_to(-toward, Vec3::Y))
}

/// Ambient light in which Bevy's matt white shows this colour.
pub(crate) fn ambient(colour: Vec3) -> GlobalAmbientLight {
    GlobalAmbientLight {
        color: LinearRgba::from_vec3(colour).into(),
        brightness: 1.0 / 0.45,
        ..default()
    }
}

/// A picture on a clear background, and its outline.
pub(crate) fn cut_out(game: &mut Game, name: &str) -> (Pixels, Vec<bool>) {
    game.insert_resource(ClearColor(Color::NONE));
    let pixels = game.screenshot(name);
    let outline = pixels.opaque();
    (pixels, outline)
}

#[test]
fn the_cat_has_the_outline_and_the_colours_that_render_gives_it() {
    let shots: serde_json::Value =
        serde_json::from_slice(&std::fs::read(exported().join("shots.json")).unwrap()).unwrap();
    let vector = |value: &serde_json::Value| {
        Vec3::from(serde_json::from_value::<[f32; 3]>(value.clone()).unwrap())
    };
    let mut game =
        Game::drawn(&exported(), serde_json::from_value(shots["size"].clone()).unwrap(), |_| {});
    let cat = game.spawn(&cat(), game.cat_fur());
    game.insert_resource(ambient(vector(&shots["ambient"])));
    game.wait_until_ready();
    for name in ["full", "face"] {
        let shot = &shots[name];
        let place = Transform::from_translation(vector(&shot["eye"]))
            .looking_at(vector(&shot["target"]), Vec3::Y);
        let mut stage = vec![
            game.world_mut().spawn(plain_camera(place, shot["fov"].as_f64().unwrap() as f32)).id(),
        ];
        for light in shot["lights"].as_array().unwrap() {
            stage.push(
                game.world_mut()
                    .spawn(sun(place.rotation * vector(&light[0]), vector(&light[1]), true))
                    .id(),
            );
        }
        // A long step lets the coat sag.
        game.set_time_step(Duration::from_millis(150));
        let (ours, outline) = cut_out(&mut game, name);
        let theirs = Pixels::open(&format!("render-{name}"));
        let wanted = theirs.outline(&Pixels::open(&format!("render-{name}-on-white")));
        let inside = both(&outline, &wanted);
        let (shared, colours) =
            (overlap(&outline, &wanted), ours.mean(&inside) / theirs.mean(&inside));
        println!(
            "{name}: the outlines overlap by {shared:.3}, and the mean colour is {colours:.3} of the reference's"
        );
        assert!(shared > 0.95 && colours.abs_diff_eq(Vec3::ONE, 0.15));

        if name == "full" {
            game.entity(cat).remove::<Fur>();
            let bare = overlap(&cut_out(&mut game, "bare").1, &wanted);
            assert!(bare < 0.93, "the check cannot fail: a bare cat overlaps by {bare}");
            let fur = game.cat_fur();
            game.entity(cat).insert(fur);
            game.wait_until_ready();
        }
        stage.into_iter().for_each(|entity| game.entity(entity).despawn());
    }
}
