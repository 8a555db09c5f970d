//! The character goes limp and falls. The rest of this file serves the `hit` scene too.

use std::time::Duration;

use anyhow::{Context, Result};
use ff_kinematics::physical::{
    BodyScratch, PhysicalInput, PhysicalSettings, PhysicalState, Profile, Ragdoll, RagdollSettings,
};
use ff_mesh::CapsuleSettings;
use glam::{Affine3A, Vec3, vec3};

use super::{Actor, Scene};
use crate::character::{Character, Controls};
use crate::model::Model;
use crate::render::{Args, Picture, Shot, Stage};

const START: Duration = Duration::from_millis(500);
/// The speed of the nudge that tips it over, in the cat's metres per second.
const NUDGE: Vec3 = vec3(-0.55, 0.0, 0.0);
/// The camera is placed by a rehearsal of this many steps.
const REHEARSAL: (u32, Duration) = (30, Duration::from_millis(100));

pub(super) fn build(args: &Args) -> Result<Staged> {
    Staged::new(args, START, |physics, _| {
        let ragdoll = physics.ragdoll.view();
        physics.state.set_profile(ragdoll, Profile::Ragdoll)?;
        // More at the top than at the feet, so that it keels over instead of doing the splits.
        let places: Vec<_> = physics.state.motions(ragdoll).map(|body| body.position).collect();
        for (body, place) in ragdoll.bodies().iter().zip(places) {
            let height = (place.y - physics.floor) / (ragdoll.size() / 3.0);
            let velocity = NUDGE * physics.metre * (2.0 * height.min(1.0) - 0.7);
            physics.state.apply_impulse(ragdoll, body.joint, place, velocity * body.mass)?;
        }
        Ok(())
    })
}

/// One character's ragdoll and its state, on a level floor.
#[derive(Clone)]
pub(super) struct Physics {
    pub(super) ragdoll: Ragdoll,
    pub(super) state: PhysicalState,
    /// The model's units in one of the cat's metres.
    pub(super) metre: f32,
    floor: f32,
    animated: Vec<Affine3A>,
    scratch: Vec<BodyScratch>,
}

impl Physics {
    fn new(model: &Model, floor: f32) -> Result<Self> {
        // The fur's capsules lie well inside the skin, and would let it sink into the floor.
        let snug = CapsuleSettings::default().with_coverage(0.4);
        let fitted = ff_mesh::fit_capsules(&model.skin, &snug)?;
        let mut resting = vec![Default::default(); fitted.len()];
        ff_mesh::pose_capsules(&fitted, &model.rest, &mut resting)?;
        let capsules = fitted.iter().map(|capsule| capsule.joint).zip(resting);
        let parents = model.skeleton.parents();
        let ragdoll = Ragdoll::new(parents, &model.rest, capsules, &RagdollSettings::default())
            .context("cannot make a ragdoll of the model")?;
        Ok(Self {
            state: PhysicalState::new(ragdoll.view()),
            metre: model.units_per_metre(),
            floor,
            animated: model.rest.clone(),
            scratch: ragdoll.scratch(),
            ragdoll,
        })
    }

    /// Replaces an animated model pose with the physical one.
    fn step(&mut self, pose: &mut [Affine3A], time_step: Duration) -> Result<()> {
        self.animated.copy_from_slice(pose);
        let ground = Some((Vec3::Y * self.floor, Vec3::Y));
        let input = PhysicalInput::new(&self.animated).with_ground(ground);
        // A low frame rate is no hitch here.
        let settings = PhysicalSettings::default().scaled(self.metre).with_max_step(10.0);
        let ragdoll = self.ragdoll.view();
        Ok(self.state.step(ragdoll, &settings, &input, time_step, pose, &mut self.scratch)?)
    }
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
        self.physics.step(&mut character.model_pose, time_step)
    }
}

/// A character that is animated until something happens to it.
pub(super) struct Staged {
    actor: Actor,
    stage: Stage,
    script: Script,
}

impl Staged {
    pub(super) fn new(args: &Args, time: Duration, event: Event) -> Result<Self> {
        let mut actor = Actor::new(args)?;
        let Actor { model, controls, .. } = &mut actor;
        let mut stage = Stage::around(model, controls.clip, args.shot, args.size)?;
        let floor = stage.ground.map_or(0.0, |ground| ground.centre.y);
        let script = Script { physics: Physics::new(model, floor)?, pending: Some((time, event)) };

        let swept = rehearse(model, script.clone(), controls, args.seed)?;
        stage.shadow_bounds = Stage::with_floor_under(&swept, stage.camera).shadow_bounds;
        if args.shot == Shot::Full {
            stage.camera = Stage::camera_on(&swept, vec3(0.8, 0.3, 0.95), 1.15, args.size);
        }
        let mut staged = Self { actor, stage, script };
        let Actor { model, character, controls } = &mut staged.actor;
        staged.script.pose(model, character, controls, Duration::ZERO)?;
        character.settle(model, controls)?;
        Ok(staged)
    }
}

/// Points of the skin all through the action.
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

impl Scene for Staged {
    fn step(&mut self, time_step: Duration) -> Result<()> {
        let Actor { model, character, controls } = &mut self.actor;
        self.script.pose(model, character, controls, time_step)?;
        character.deform(model, controls, time_step)
    }

    fn picture(&self) -> Result<Picture<'_>> {
        Picture::new(self.stage).with_character(&self.actor.model, &self.actor.character)
    }
}
