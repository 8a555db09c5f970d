//! The character goes limp and falls. The rest of this file serves the `hit` scene too.

use std::time::Duration;

use anyhow::Result;
use ff_kinematics::physical::Profile;
use glam::{Vec3, vec3};

use super::performance::Act;
use super::physics::Physics;
use super::{Actor, Performance};
use crate::character::{Character, Controls};
use crate::model::Model;
use crate::render::{Args, Picture, Shot, Stage};

const START: Duration = Duration::from_millis(500);
/// The speed of the nudge that tips it over, in the cat's metres per second.
const NUDGE: Vec3 = vec3(-0.6, 0.0, 0.0);
/// The camera is placed by a rehearsal of this many steps.
const REHEARSAL: (u32, Duration) = (30, Duration::from_millis(100));

pub(super) fn build(actor: Actor, args: &Args) -> Result<Performance> {
    stage(actor, args, START, |physics, _| {
        let ragdoll = physics.ragdoll.view();
        physics.state.set_profile(ragdoll, Profile::Ragdoll)?;
        // At the top and not at the feet, so that it keels over instead of doing the splits.
        let places: Vec<_> = physics.state.motions(ragdoll).map(|body| body.position).collect();
        for (body, place) in ragdoll.bodies().iter().zip(places) {
            let height = (place.y - physics.floor.unwrap_or(0.0)) / (ragdoll.size() / 3.0);
            let velocity = NUDGE * physics.metre * 2.0 * height.min(1.0);
            physics.state.apply_impulse(ragdoll, body.joint, place, velocity * body.mass)?;
        }
        Ok(())
    })
}

/// What is done to the character, once.
type Event = fn(&mut Physics, &Model) -> Result<()>;

#[derive(Clone)]
struct Script {
    physics: Physics,
    /// The event and its time, until it has happened.
    pending: Option<(Duration, Event)>,
}

impl Script {
    /// Animates and simulates. A step that spans the event is cut in two there.
    fn pose(
        &mut self,
        model: &Model,
        character: &mut Character,
        controls: &Controls,
        mut time_step: Duration,
    ) -> Result<()> {
        let now = character.time;
        if let Some((time, event)) = self.pending.take_if(|(time, _)| *time < now + time_step) {
            self.pose(model, character, controls, time - now)?;
            event(&mut self.physics, model)?;
            time_step -= time - now;
        }
        character.animate(model, controls, time_step)?;
        self.physics.step(&mut character.model_pose, controls.motion, time_step)
    }
}

/// A character that is animated until something happens to it.
struct Staged {
    stage: Stage,
    script: Script,
    /// Points of the skin all through the action.
    swept: Vec<Vec3>,
}

pub(super) fn stage(
    actor: Actor,
    args: &Args,
    time: Duration,
    event: Event,
) -> Result<Performance> {
    let Actor { model, controls, .. } = &actor;
    let stage = Stage::around(model, controls.clip, args.shot, args.size)?;
    let floor = stage.ground.map(|ground| ground.centre.y);
    let script = Script { physics: Physics::new(model, floor)?, pending: Some((time, event)) };
    let swept = rehearse(model, script.clone(), controls, args.seed)?;
    let mut staged = Staged { stage, script, swept };
    staged.frame(&actor, args.shot, args.size)?;
    Performance::new(actor, staged)
}

fn rehearse(
    model: &Model,
    mut script: Script,
    controls: &Controls,
    seed: u64,
) -> Result<Vec<Vec3>> {
    let (mut character, mut swept) = (Character::bare(model, seed)?, Vec::new());
    for _ in 0..REHEARSAL.0 {
        script.pose(model, &mut character, controls, REHEARSAL.1)?;
        character.skin(model)?;
        let positions = character.surface.positions();
        swept.extend(positions.iter().step_by(positions.len().div_ceil(2000)));
    }
    Ok(swept)
}

impl Act for Staged {
    fn pose(&mut self, actor: &mut Actor, time_step: Duration) -> Result<()> {
        self.script.pose(&actor.model, &mut actor.character, &actor.controls, time_step)
    }

    fn frame(&mut self, actor: &Actor, shot: Shot, size: [u32; 2]) -> Result<()> {
        let mut stage = Stage::around(&actor.model, actor.controls.clip, shot, size)?;
        stage.shadow_bounds = Stage::with_floor_under(&self.swept, stage.camera).shadow_bounds;
        if shot == Shot::Full {
            stage.camera = Stage::camera_on(&self.swept, vec3(0.8, 0.3, 0.95), 1.15, size);
        }
        self.stage = stage;
        Ok(())
    }

    fn set(&self, _: &Actor) -> Picture<'_> {
        Picture::new(self.stage)
    }

    fn physics(&mut self) -> Option<&mut Physics> {
        Some(&mut self.script.physics)
    }
}
