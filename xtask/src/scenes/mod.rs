//! The scenes that `cargo xtask render` can draw.

mod actor;
mod crowd;
mod hit;
mod idle;
mod idle_loop;
mod ik;
mod legs;
mod performance;
mod physics;
mod ragdoll;
mod slope;
mod walk;

use std::time::Duration;

use anyhow::Result;
use ff_raster::RenderSettings;

pub use actor::Actor;
pub use crowd::{Crowd, Member, Sight};
pub use hit::Blow;
pub use idle_loop::idle_loop;
pub use legs::Legs;
pub use performance::Performance;

use crate::render::{Args, Picture, Shot};

/// The values of `--scene`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SceneName {
    /// The character stands, or loops its clip, with the idle on top
    Idle,
    /// The cat walks, turns, trots and stops, steered by motion matching
    Walk,
    /// The character is struck, staggers and recovers
    Hit,
    /// The character goes limp and falls
    Ragdoll,
    /// The character stands on uneven ground, and its head follows a moving point
    Slope,
    /// A gallery of chains, trees and an upper body that follow moving targets, in a lap of 6 s
    Ik,
    /// Many cats roam in lanes, each with its own seed, and with less fur the further it is
    Crowd,
}

/// Something that moves and can be drawn. A new one is ready to draw, at time zero.
pub trait Scene {
    /// Moves on in time.
    fn step(&mut self, time_step: Duration) -> Result<()>;

    /// What it looks like now.
    fn picture(&self) -> Result<Picture<'_>>;

    /// Moves the camera to another shot, if it has shots, for a picture of `size` pixels.
    fn frame(&mut self, _shot: Shot, _size: [u32; 2]) -> Result<()> {
        Ok(())
    }

    /// How to draw it, given how one character would be drawn.
    fn settings(&self, usual: RenderSettings) -> RenderSettings {
        usual
    }

    /// Its character, if it has just one.
    fn performance(&mut self) -> Option<&mut Performance> {
        None
    }

    /// Its crowd, if it is one.
    fn crowd(&mut self) -> Option<&mut Crowd> {
        None
    }
}

/// Sets up the scene that `args` names.
pub fn build(args: &Args) -> Result<Box<dyn Scene>> {
    args.check_count()?;
    let build = match args.scene {
        SceneName::Idle => idle::build,
        SceneName::Walk => walk::check(args).map(|()| walk::build)?,
        SceneName::Hit => hit::build,
        SceneName::Ragdoll => ragdoll::build,
        SceneName::Slope => slope::build,
        SceneName::Ik => return Ok(Box::new(ik::Gallery::new(args)?)),
        SceneName::Crowd => return Ok(Box::new(Crowd::new(args)?)),
    };
    Ok(Box::new(build(Actor::new(args)?, args)?))
}
