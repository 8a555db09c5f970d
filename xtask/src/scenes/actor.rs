//! The character that the flags of `cargo xtask render` describe.

use anyhow::Result;
use glam::{Vec3, vec3};

use crate::character::{Character, Controls};
use crate::model::{self, Growth, Model};
use crate::render::Args;

/// A model, one character of it, and what drives that.
#[derive(Debug)]
pub struct Actor {
    /// The cat, or the file given with `--model`, in its own fur or that of `--groom`.
    pub model: Model,
    /// At rest, and not yet stepped.
    pub character: Character,
    /// From `--clip`, `--no-idle` and `--wind`.
    pub controls: Controls,
}

impl Actor {
    /// Across the body and a little along the lie of the coat, which ruffles it without parting it.
    pub const WIND_DIRECTION: Vec3 = vec3(-0.8, 0.0, -0.6);

    /// Builds or reads the model, and grows its fur.
    pub fn new(args: &Args) -> Result<Self> {
        let furred = !args.no_fur && args.strands > 0.0;
        let fur = furred.then_some(Growth { strands: args.strands as f32, seed: args.seed });
        let model = model::load(args.model.as_deref(), args.groom.as_deref(), fur)?;
        let controls = Controls {
            clip: args.clip.as_deref().map(|name| model.find_clip(name)).transpose()?,
            idle: !args.no_idle,
            wind: Self::WIND_DIRECTION * args.wind as f32,
            ..Controls::default()
        };
        Ok(Self { character: Character::new(&model, args.seed)?, model, controls })
    }
}
