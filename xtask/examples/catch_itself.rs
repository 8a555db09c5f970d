//! Your own model is shoved twice. It staggers and recovers, and then falls and gets up.
//!
//! `cargo run --release --example catch_itself -- Fox.glb`
//!
//! Dependencies: `furfiend-kit`.

use std::error::Error;
use std::time::Duration;

use furfiend_kit::glam::{Affine3A, Vec3};
use furfiend_kit::{Balancer, Character, Controls, Model};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a skinned .glb or .gltf file")?;

    // Assets, made once and shared by every character.
    let mut model = Model::open(path)?;
    model.fit_balance()?;

    // One character, and where your game has it.
    let mut character = Character::new(&model, 1)?;
    character.balancer = Some(Balancer::new(&model)?);
    let mut to_world = Affine3A::IDENTITY;

    for frame in 0..900 {
        match frame {
            60 => character.shove(&model, Vec3::X * 1.2)?,
            240 => character.shove(&model, Vec3::NEG_X * 4.0)?,
            _ => {}
        }
        // With no `ground` in the controls, it is on a level floor.
        character.step(&model, &Controls::default(), Duration::from_secs(1) / 60)?;

        let step = character.balancer.as_ref().ok_or("it has no balancer")?.last_step();
        to_world *= step.motion;
        for event in step.events() {
            let travel = to_world.translation.x / model.metre;
            println!("frame {frame:3}, at {travel:5.2} m: {event:?}");
        }
    }
    Ok(())
}
