//! Steers the cat through its gaits by motion matching.

use std::time::Duration;

use anyhow::Result;
use ff_kinematics::{Feet, FeetInput, FeetSettings, FeetState, IkPose};
use ff_motionmatch::{
    AdjustSettings, ClipSettings, Controller, ControllerInput, ControllerSettings, Database,
    DatabaseSettings, Playhead, RootSource, Schema, Step, Trajectory,
};
use ff_rig::{Inertializer, Playback, Pose};
use glam::{Affine3A, Vec3};

use super::{Bone, gaits};
use crate::character::{Character, Controls};
use crate::model::Model;

/// Seconds until the jump at a transition has half faded.
const BLEND_HALF_LIFE: f32 = 0.09;
/// The time over which joint velocities are measured at a transition.
const SPAN: Duration = Duration::from_millis(5);

/// What every walking cat shares.
#[derive(Debug)]
pub struct Locomotion {
    pub(super) database: Database,
    settings: ControllerSettings,
    feet: Feet,
}

impl Locomotion {
    /// Samples the cat's clips into a database.
    pub fn new(cat: &Model) -> Result<Self> {
        let (parents, paws) = (cat.skeleton.parents(), gaits::PAWS.map(Bone::joint));
        let schema =
            Schema::quadruped(parents.len(), Bone::Pelvis.joint(), Bone::Chest.joint(), paws)
                .with_root(RootSource::Joint { joint: Bone::Root.joint(), forward: Vec3::Z });
        let describe = |(index, clip): (usize, &ff_rig::Clip)| {
            ClipSettings::new(clip.duration()).with_looping(gaits::loops(index))
        };
        let clips: Vec<_> = cat.clips.iter().enumerate().map(describe).collect();
        // Generated paws are either quite still or well on their way.
        let settings = DatabaseSettings::default()
            .with_contact_speed(0.15)
            .with_contact_speed_share(0.0)
            .with_contact_height(0.012);
        let mut pose = cat.skeleton.rest().clone();
        let database = Database::build(&schema, &clips, &settings, |at, joints| -> Result<()> {
            cat.clips[at.clip].sample(&cat.skeleton, at.time, Playback::Clamp, &mut pose)?;
            Ok(cat.skeleton.to_model(&pose, joints)?)
        })?;
        let feet = Feet::new(
            parents,
            &cat.rest,
            Bone::Pelvis.joint(),
            &gaits::legs(cat)?,
            &FeetSettings::default(),
        )?
        .with_toes(parents, &cat.rest, &paws)?;
        // Planted paws matter more than keeping up with the stick.
        let unleashed = AdjustSettings::default()
            .with_max_distance(f32::INFINITY)
            .with_max_angle(f32::INFINITY);
        Ok(Self { database, settings: ControllerSettings::default().with_adjust(unleashed), feet })
    }
}

/// One cat's way through the world. The cat itself stays at the origin of its model space.
#[derive(Clone, Debug)]
pub struct Walker {
    /// Where it is in the world, and where the stick is taking it.
    pub controller: Controller,
    /// Where it means to be, in the world.
    pub trajectory: Trajectory,
    inertializer: Inertializer,
    feet: FeetState,
    /// Both sides of a transition, at two times each.
    samples: [Pose; 4],
}

impl Walker {
    /// The matcher and the foot locks need steps this short, at any frame rate.
    pub const LONGEST_STEP: Duration = Duration::from_millis(34);

    /// At rest at the world's origin.
    pub fn new(cat: &Model) -> Result<Self> {
        let controller = Controller::default();
        Ok(Self {
            trajectory: controller.predict(&[])?,
            controller,
            inertializer: Inertializer::new(cat.rest.len()),
            feet: FeetState::default(),
            samples: std::array::from_fn(|_| cat.skeleton.rest().clone()),
        })
    }

    /// Poses `character` for a `stick` velocity in the world, and sets the `motion` in `controls`.
    pub fn step(
        &mut self,
        (cat, locomotion): (&Model, &Locomotion),
        stick: Vec3,
        time_step: Duration,
        controls: &mut Controls,
        character: &mut Character,
    ) -> Result<Step> {
        let (database, input) = (&locomotion.database, ControllerInput::new(stick));
        let step = self.controller.step(database, &locomotion.settings, &input, time_step)?;
        self.trajectory = self.controller.predict(database.view().trajectory_times())?;
        controls.motion = step.motion.to_affine();

        sample_in_place(cat, step.jumped_from.unwrap_or(step.playhead), &mut character.pose)?;
        self.inertializer.step(BLEND_HALF_LIFE, time_step, &mut character.pose)?;
        if let Some(playheads) = step.around_jump(database, SPAN)? {
            for (at, sample) in playheads.into_iter().zip(&mut self.samples) {
                sample_in_place(cat, at, sample)?;
            }
            self.inertializer.transition(self.samples.each_ref(), SPAN)?;
        }
        character.time += time_step;
        character.add_idle(cat, controls, time_step)?;

        let contacts = [0, 1, 2, 3].map(|paw| step.contacts.is_planted(paw));
        let input = FeetInput::default().with_contacts(&contacts).with_motion(controls.motion);
        let Pose { translations, rotations, scales } = &mut character.pose;
        let mut pose = IkPose::new(
            cat.skeleton.parents(),
            translations,
            rotations,
            scales,
            &mut character.model_pose,
        )?;
        self.feet.step(&locomotion.feet, &input, 1.0, time_step, &mut pose)?;
        Ok(step)
    }

    /// From the cat's model space to the world.
    pub fn model_to_world(&self) -> Affine3A {
        self.controller.root().to_affine()
    }
}

/// A clip's pose without its travel, which the walker's root carries instead.
fn sample_in_place(cat: &Model, at: Playhead, pose: &mut Pose) -> Result<()> {
    let playback = if gaits::loops(at.clip) { Playback::Loop } else { Playback::Clamp };
    cat.sample_in_place(at.clip, at.time, playback, pose)
}
