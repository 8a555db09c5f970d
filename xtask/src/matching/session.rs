//! Steers a character with a simulated stick, and saves what it does.

use std::f32::consts::TAU;
use std::time::Duration;

use anyhow::Result;
use ff_rig::write_bvh;
use glam::{Quat, Vec3};
use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::{Library, Moment, Space, Walker};

/// What the stick asks for, in metres a second: standing, walking and running.
pub const SPEEDS: [f32; 3] = [0.0, 1.3, 3.5];
/// The time between frames: a sixtieth of a second.
pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// Asks for a new speed and any new direction every one to three seconds.
struct Stick {
    random: Pcg32,
    velocity: Vec3,
    held_for: Duration,
    /// The speeds still to come in this round. Each round has all three, so even a short run does.
    round: Vec<f32>,
}

impl Stick {
    fn new(seed: u64) -> Self {
        let (velocity, held_for, round) = Default::default();
        Self { random: Pcg32::seed_from_u64(seed), velocity, held_for, round }
    }

    fn step(&mut self, space: &Space) -> Vec3 {
        if self.held_for.is_zero() {
            let mut fraction = || crate::random::fraction(&mut self.random);
            if self.round.is_empty() {
                self.round.extend(SPEEDS);
            }
            let speed = self.round.swap_remove((fraction() * self.round.len() as f32) as usize);
            let direction = Quat::from_axis_angle(space.up, fraction() * TAU) * space.forward;
            self.velocity = direction * speed * space.metre;
            self.held_for = Duration::from_secs_f32(1.0 + 2.0 * fraction());
        }
        self.held_for = self.held_for.saturating_sub(FRAME);
        self.velocity
    }
}

/// A run of a steered character.
#[derive(Debug)]
pub struct Session {
    /// The motion as a BVH file, on the skeleton and in the units and axes of the takes.
    pub bvh: String,
    /// What was asked for and played in each frame.
    pub moments: Vec<Moment>,
}

impl Session {
    /// Plays for `duration`, and for at least two frames. The seed chooses the stick's moves.
    pub fn play(library: &Library, duration: Duration, seed: u64) -> Result<Self> {
        let (mut walker, mut stick) = (Walker::new(library), Stick::new(seed));
        let frames = (duration.div_duration_f64(FRAME).round() as usize).max(2);
        let mut poses = vec![library.actor.skeleton.rest().clone(); frames];
        let step = |pose| walker.step(library, stick.step(&library.space), FRAME, pose);
        let moments = poses.iter_mut().map(step).collect::<Result<_>>()?;
        let bvh = write_bvh(&library.actor.skeleton, &library.actor.end_sites, &poses, FRAME)?;
        Ok(Self { bvh, moments })
    }
}
