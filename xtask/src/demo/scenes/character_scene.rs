//! What the scenes with one character share: a behaviour poses it, and the skin and fur follow.

use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use super::scene::timed;
use super::{Scene, StageTimes, Strike, Subject};
use crate::demo::stage::{Picture, Shot, Stage};

/// What a character does, and what surrounds it.
pub(super) trait Behaviour {
    /// Writes the character's model pose, with its physics if it has any.
    fn pose(&mut self, subject: &mut Subject, time_step: Duration) -> Result<()> {
        subject.animate(time_step)?;
        subject.look(time_step)?;
        subject.simulate_physics(time_step)
    }

    /// Places the camera, for a picture of `size` pixels.
    fn frame(&mut self, subject: &Subject, shot: Shot, size: [u32; 2]) -> Result<()>;

    /// Everything but the character, in the character's model space.
    fn surroundings(&self, subject: &Subject) -> Result<Picture<'_>>;

    /// The height of the floor, or of the lowest ground under the character.
    fn floor(&self, subject: &Subject) -> Result<f32> {
        let ground = self.surroundings(subject)?.stage.ground;
        Ok(ground.map_or(subject.model.anatomy().floor, |ground| ground.centre.y))
    }

    /// A longer step is cut up.
    fn longest_step(&self) -> Duration {
        Duration::MAX
    }

    /// Holds a way in the world, at a walk or in a hurry, in place of the behaviour's own steering if it has any.
    fn steer(&mut self, _way: Vec3, _hurries: bool) {}
}

/// A character in a scene, which can be steered and struck as it plays.
pub struct CharacterScene {
    /// The character.
    pub subject: Subject,
    /// Where the time has gone.
    pub times: StageTimes,
    pub(super) behaviour: Box<dyn Behaviour>,
    /// The time until a shove, and its velocity in model space.
    shove: Option<(Duration, Vec3)>,
}

impl CharacterScene {
    /// Takes the behaviour's first pose, and lets the fur settle on it.
    pub(super) fn new(
        mut subject: Subject,
        mut behaviour: impl Behaviour + 'static,
    ) -> Result<Self> {
        behaviour.pose(&mut subject, Duration::ZERO)?;
        subject.swing(Duration::ZERO)?;
        subject.character.settle(&subject.model, &subject.controls)?;
        Ok(Self {
            subject,
            times: StageTimes::default(),
            behaviour: Box::new(behaviour),
            shove: None,
        })
    }

    /// The camera, the lights and the floor, in model space.
    pub fn stage(&self) -> Result<Stage> {
        Ok(self.behaviour.surroundings(&self.subject)?.stage)
    }

    /// The height of the floor, or of the lowest ground under the character.
    pub fn floor(&self) -> Result<f32> {
        self.behaviour.floor(&self.subject)
    }

    /// Takes over the walk scene's stick: a way in model space, at a walk or in a hurry, held until the next call.
    pub fn steer(&mut self, way: Vec3, hurries: bool) {
        self.behaviour.steer(self.subject.heading().unwrap_or_default() * way, hurries);
    }

    /// Strikes the character, which flinches, or staggers if it has been shoved before.
    pub fn strike(&mut self, strike: Strike) -> Result<()> {
        if self.subject.character.physics.is_none() && self.subject.character.balancer.is_none() {
            self.subject.add_physics(self.stage()?.ground.map(|ground| ground.centre.y))?;
            self.subject.simulate_physics(Duration::ZERO)?;
        }
        strike.apply(&self.subject.model, &mut self.subject.character)
    }

    /// Shoves the character after a `delay`, with a velocity that is forward along +Z.
    pub fn shove_after(&mut self, delay: Duration, velocity: Vec3) -> Result<()> {
        if self.subject.character.balancer.is_none() {
            self.subject.add_balance(self.floor()?)?;
        }
        self.shove = Some((delay, self.subject.model.anatomy().facing() * velocity));
        Ok(())
    }

    /// Moves the skin and the fur to the pose as it is, as after a change of detail.
    pub fn refresh(&mut self) -> Result<()> {
        self.move_guides(Duration::ZERO)?;
        self.build_strands()
    }

    /// A step that leaves out the render strands, which keep no state.
    pub(super) fn simulate(&mut self, mut time_step: Duration) -> Result<()> {
        // A step that spans the shove is cut in two there.
        if let Some((delay, velocity)) = self.shove.take_if(|(delay, _)| *delay < time_step) {
            if !delay.is_zero() {
                self.simulate(delay)?;
            }
            self.subject.character.shove(&self.subject.model, velocity)?;
            time_step -= delay;
        }
        self.shove.iter_mut().for_each(|(delay, _)| *delay -= time_step);
        let longest = self.behaviour.longest_step();
        let steps = time_step.as_nanos().div_ceil(longest.as_nanos()).max(1) as u32;
        for _ in 0..steps {
            self.behaviour.pose(&mut self.subject, time_step / steps)?;
            self.subject.swing(time_step / steps)?;
            self.move_guides(time_step / steps)?;
        }
        Ok(())
    }

    pub(super) fn build_strands(&mut self) -> Result<()> {
        let Subject { model, character, .. } = &mut self.subject;
        timed(&mut self.times.strands, || character.interpolate_fur(model))
    }

    fn move_guides(&mut self, time_step: Duration) -> Result<()> {
        let (controls, Subject { model, character, .. }) =
            (self.subject.turned_controls(), &mut self.subject);
        timed(&mut self.times.skinning, || character.skin(model))?;
        timed(&mut self.times.guides, || character.simulate_fur(model, &controls, time_step))
    }
}

impl Scene for CharacterScene {
    fn step(&mut self, time_step: Duration) -> Result<()> {
        self.simulate(time_step)?;
        self.build_strands()
    }

    fn picture(&self) -> Result<Picture<'_>> {
        let Subject { model, character, .. } = &self.subject;
        self.behaviour.surroundings(&self.subject)?.with_character(model, character)
    }

    fn frame(&mut self, shot: Shot, size: [u32; 2]) -> Result<()> {
        self.behaviour.frame(&self.subject, shot, size)
    }
}

impl std::fmt::Debug for CharacterScene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CharacterScene").field("subject", &self.subject).finish_non_exhaustive()
    }
}
