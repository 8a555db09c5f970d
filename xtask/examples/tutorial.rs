//! The program of `docs/tutorial.md`: an animal is furred, steered, knocked down, and gets back on its feet.
//!
//! `cargo run --release --example tutorial -- Wolf.glb out`
//!
//! Dependencies: `furfiend-kit`, `png`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use furfiend_kit::ff_raster::{Camera, Ground, RenderSettings, Renderer, Scene};
use furfiend_kit::glam::Vec3;
use furfiend_kit::{Balancer, Character, Controls, Growth, Model};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result {
    let path = std::env::args().nth(1).ok_or("name a skinned .glb file")?;
    let out = PathBuf::from(std::env::args().nth(2).unwrap_or("out".into()));
    fs::create_dir_all(&out)?;

    let mut model = Model::open(path)?;
    model.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    println!("It has {} legs and {} clips.", model.anatomy().legs.len(), model.clips.len());

    let mut controls = Controls::default();
    let mut animal = Character::new(&model, 1)?;
    play(&mut animal, &model, &controls, 1.0)?;
    draw(&animal, &model, &out.join("bare.png"))?;

    model.grow_fur(Growth::FULL)?;
    let mut animal = Character::new(&model, 1)?;
    controls.wind = Vec3::X * 1.5;
    play(&mut animal, &model, &controls, 1.0)?;
    draw(&animal, &model, &out.join("furred.png"))?;

    model.pick_loops()?;
    animal.start_steering(&model)?;
    let fastest = model.speeds().fold(0.0, f32::max);
    controls.velocity = model.anatomy().forward * fastest;
    play(&mut animal, &model, &controls, 3.0)?;
    println!("It has run to {:.1}.", animal.root().unwrap_or_default().position);
    draw(&animal, &model, &out.join("running.png"))?;

    controls.velocity = Vec3::ZERO;
    model.fit_balance()?;
    animal.balancer = Some(Balancer::new(&model)?);
    play(&mut animal, &model, &controls, 2.0)?;
    animal.shove(&model, model.anatomy().left * -4.0)?;
    play(&mut animal, &model, &controls, 1.5)?;
    draw(&animal, &model, &out.join("fallen.png"))?;

    play(&mut animal, &model, &controls, 8.0)?;
    draw(&animal, &model, &out.join("standing.png"))
}

/// Steps for so many seconds, as a game's loop would.
fn play(animal: &mut Character, model: &Model, controls: &Controls, seconds: f32) -> Result {
    for _ in 0..(60.0 * seconds) as u32 {
        animal.step(model, controls, Duration::from_secs(1) / 60)?;
        for event in animal.balance_events() {
            println!("{event:?}");
        }
    }
    Ok(())
}

/// Saves a picture from in front of its left side.
fn draw(animal: &Character, model: &Model, path: &Path) -> Result {
    let (meshes, strands) = (animal.meshes(model)?, Vec::from_iter(animal.strands(model)));
    let body = model.anatomy();
    let camera =
        Camera::look_at(1.15 * body.left + 0.75 * body.forward + 0.55 * Vec3::Y, Vec3::ZERO);
    let camera = camera.framing(animal.surface.positions(), 640.0 / 360.0, 1.35);
    let floor = Ground::new(camera.target.with_y(body.floor), 1.5 * model.size);
    let scene = Scene::new(camera).with_meshes(&meshes).with_strands(&strands);

    let mut renderer = Renderer::new(&RenderSettings::new(640, 360))?;
    let rgba = renderer.render(&scene.with_ground(floor))?;
    let mut encoder = png::Encoder::new(File::create(path)?, 640, 360);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(rgba)?)
}
