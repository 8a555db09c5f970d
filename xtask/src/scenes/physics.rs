//! A ragdoll fitted to any model.

use std::time::Duration;

use anyhow::{Context, Result};
use ff_kinematics::physical::{
    BodyScratch, PhysicalInput, PhysicalSettings, PhysicalState, Ragdoll, RagdollSettings,
};
use ff_mesh::CapsuleSettings;
use glam::{Affine3A, Vec3};

use crate::model::Model;

/// One character's ragdoll and its state.
#[derive(Clone)]
pub(super) struct Physics {
    pub(super) ragdoll: Ragdoll,
    pub(super) state: PhysicalState,
    /// The model's units in one of the cat's metres.
    pub(super) metre: f32,
    /// The height of the floor, if there is one.
    pub(super) floor: Option<f32>,
    animated: Vec<Affine3A>,
    scratch: Vec<BodyScratch>,
}

impl Physics {
    pub(super) fn new(model: &Model, floor: Option<f32>) -> Result<Self> {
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
    pub(super) fn step(
        &mut self,
        pose: &mut [Affine3A],
        motion: Affine3A,
        time_step: Duration,
    ) -> Result<()> {
        self.animated.copy_from_slice(pose);
        let ground = self.floor.map(|floor| (Vec3::Y * floor, Vec3::Y));
        let input = PhysicalInput::new(&self.animated).with_ground(ground).with_motion(motion);
        // A low frame rate is no hitch here.
        let settings = PhysicalSettings::default().scaled(self.metre).with_max_step(10.0);
        let ragdoll = self.ragdoll.view();
        Ok(self.state.step(ragdoll, &settings, &input, time_step, pose, &mut self.scratch)?)
    }
}
