//! The Bevy plugin's tests, and the exported cat and reference pictures that they start from.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ff_raster::{Background, RenderSettings, Renderer, Scene};
use furfiend_kit::{Character, Controls, Growth, Model};
use glam::Vec3;
use serde_json::json;

use super::running::cargo_in;
use crate::demo::cat;
use crate::demo::export::{self, Source};
use crate::demo::stage::{Picture, Shot, Stage, write_png};
use crate::support::workspace;

const SIZE: [u32; 2] = [800, 450];

pub(super) fn test() -> Result<()> {
    let folder = workspace::target().join("hosts/bevy-pictures");
    fs::create_dir_all(&folder)?;
    let cat = cat::build(Some(Growth::FULL))?;
    export::write(&cat, Source::Cat { seed: 1 }, &folder)?;
    write_references(&cat, &folder)?;
    workspace::run(cargo("test --test plugin").env("FF_EXPORT", &folder))?;
    workspace::run(&mut cargo("test --doc"))?;
    println!("The screenshots are in {}.", folder.display());
    Ok(())
}

/// Runs clippy as part of a build. `cargo clippy` would spend minutes checking Bevy, which is built already.
pub(super) fn lint() -> Result<()> {
    workspace::run(&mut cargo_in("hosts/bevy", "fmt --check"))?;
    let mut build = cargo("build --all-targets");
    workspace::run(
        build.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings"),
    )
}

/// A cargo command for the plugin. Bevy asks for a newer Rust than ours, and builds on ours.
fn cargo(arguments: &str) -> Command {
    cargo_in("hosts/bevy", &format!("{arguments} --ignore-rust-version"))
}

/// Draws the cat at rest on black and on white, in light that Bevy can give too, and says how.
fn write_references(cat: &Model, folder: &Path) -> Result<()> {
    let (mut character, still) = (Character::new(cat, 1)?, Controls::default().with_idle(false));
    character.settle(cat, &still)?;
    // Bevy has one ambient colour and whole shadows, and its tone mapping is turned off.
    let studio = ff_raster::Lighting::default();
    let ambient = studio.sky.midpoint(studio.bounce);
    let mut renderer = Renderer::new(
        &RenderSettings::new(SIZE[0], SIZE[1]).with_highlight_roll_off(0.0).with_dither(false),
    )?;
    let mut shots = json!({ "size": SIZE, "ambient": ambient.to_array() });
    for shot in [Shot::Full, Shot::Face] {
        let picture =
            Picture::new(Stage::around(cat, None, shot, SIZE)?).with_character(cat, &character)?;
        let Stage { camera, lighting, shadow_bounds, .. } = picture.stage;
        let lighting = lighting
            .with_sky(ambient)
            .with_bounce(ambient)
            .with_fill(lighting.fill.with_shadow(1.0));
        let mut scene = Scene::new(camera)
            .with_lighting(lighting)
            .with_meshes(&picture.meshes)
            .with_strands(&picture.strands);
        scene.shadow_bounds = shadow_bounds;
        for (ending, colour) in [("", Vec3::ZERO), ("-on-white", Vec3::ONE)] {
            scene.background = Background::solid(colour);
            write_png(
                &folder.join(format!("render-{}{ending}.png", shot.name())),
                SIZE,
                renderer.render(&scene)?,
            )?;
        }
        let lights = [lighting.key, lighting.fill, lighting.rim]
            .map(|it| [it.direction.to_array(), it.colour.to_array()]);
        shots[shot.name()] = json!({
            "eye": camera.eye.to_array(), "target": camera.target.to_array(), "fov": camera.vertical_fov, "lights": lights,
        });
    }
    Ok(fs::write(folder.join("shots.json"), shots.to_string())?)
}
