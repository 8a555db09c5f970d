//! One character that catches itself when it is hit, and gets up when it has fallen.

use std::time::Duration;

use ff_kinematics::physical::{
    BalanceInput, BalanceSettings, BalanceState, BalanceStep, BodyScratch, PhysicalInput,
    PhysicalState,
};
use ff_motionmatch::Root;
use ff_rig::{Playback, Pose};
use glam::{Affine3A, Quat, Vec3};

use crate::error::unsuitable;
use crate::{Model, Result};

/// One character's balance, with its scratch. A clone is a snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Balancer {
    /// Read its phase, or hit it with the model's [`ragdoll`](Model::ragdoll).
    pub state: BalanceState,
    /// In the model's units.
    pub settings: BalanceSettings,
    last_step: BalanceStep,
    displacement: Root,
    clip_pose: Pose,
    /// The animated model pose, the clip's, and a spare one.
    poses: [Vec<Affine3A>; 3],
    scratch: Vec<BodyScratch>,
}

impl Balancer {
    /// A steady character of a model that has had [`fit_balance`](Model::fit_balance).
    ///
    /// # Errors
    ///
    /// If it has not.
    pub fn new(model: &Model) -> Result<Self> {
        let ragdoll = model.balancing().and(model.ragdoll())?;
        Ok(Self {
            state: BalanceState::new(PhysicalState::new(ragdoll)),
            settings: BalanceSettings::default().scaled(model.metre),
            last_step: BalanceStep::default(),
            displacement: Root::IDENTITY,
            clip_pose: model.skeleton.rest().clone(),
            poses: std::array::from_fn(|_| model.rest.clone()),
            scratch: ragdoll.scratch(),
        })
    }

    /// The last step's events and root motion.
    pub fn last_step(&self) -> &BalanceStep {
        &self.last_step
    }

    /// What its staggers and falls add up to: from the world that its walker or strider knows to the real one.
    pub fn displacement(&self) -> Root {
        self.displacement
    }

    /// Replaces an animated model pose with the balanced one. `steered` is where locomotion has the root.
    /// `ground` and `motion` are as in [`Controls`](crate::Controls).
    pub(crate) fn step(
        &mut self,
        model: &Model,
        steered: Root,
        ground: Option<(Vec3, Vec3)>,
        motion: Affine3A,
        time_step: Duration,
        pose: &mut [Affine3A],
    ) -> Result<()> {
        let (balancing, [animated, clip_pose, spare]) = (model.balancing()?, &mut self.poses);
        if let Some((get_up, time)) = self.state.wanted_clip(&self.settings, time_step) {
            let clip = balancing.clips.get(get_up).and_then(|&clip| model.clips.get(clip));
            let clip = clip.ok_or_else(|| {
                unsuitable!("the model has lost the clip that it was getting up by")
            })?;
            clip.sample(&model.skeleton, time, Playback::Clamp, &mut self.clip_pose)?;
            model.skeleton.to_model(&self.clip_pose, clip_pose)?;
        }
        pose.clone_into(animated);
        let input =
            BalanceInput::new(PhysicalInput::new(animated).with_ground(ground).with_motion(motion))
                .with_get_ups(&balancing.get_ups)
                .with_clip_pose(clip_pose);
        let (assets, scratch) =
            ((model.ragdoll()?, &balancing.balance), (&mut spare[..], &mut self.scratch[..]));
        self.last_step =
            self.state.step(assets, &self.settings, &input, time_step, pose, scratch)?;
        let motion = self.last_step.motion;
        if motion != Affine3A::IDENTITY {
            let motion =
                Root::new(motion.translation.into(), Quat::from_mat3a(&motion.matrix3).normalize());
            self.displacement = self.displacement * steered * motion * steered.inverse();
        }
        Ok(())
    }
}
