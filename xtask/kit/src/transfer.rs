//! Shows motion matching on a body other than the actor's, frame by frame.

use std::time::Duration;

use ff_kinematics::{Holds, IkPose, Legs};
use ff_motionmatch::{Root, Step};
use ff_rig::{Anatomy, Clip, Corrections, Evidence, Pose, Retarget, Skeleton, SolverRig};
use glam::{Affine3A, Quat, Vec3};

use crate::Result;
use crate::person::lineage;

/// From the clips' skeleton and world to a model's.
#[derive(Debug)]
pub(crate) struct Transfer {
    actor: SolverRig,
    retarget: Retarget,
    /// Turns the actor, who is matched facing the database's forward, to face as its anatomy does.
    yaw: Quat,
    /// From the actor's world to the model's.
    turn: Quat,
    target: Skeleton,
    legs: Option<Box<Legs>>,
    /// For each of those, its place among the schema's contacts.
    contacts: Vec<usize>,
}

/// What one character's transfer works in.
#[derive(Clone, Debug)]
pub(crate) struct Buffers {
    /// The actor's poses, on the clips' skeleton.
    pub(crate) pose: Pose,
    pub(crate) model_pose: Vec<Affine3A>,
    upright: Pose,
    upright_model: Vec<Affine3A>,
    scratch: Vec<Quat>,
    goals: Vec<Vec3>,
    holds: Holds,
}

impl Transfer {
    pub(crate) fn new(
        skeleton: &Skeleton,
        clips: &[Clip],
        forward: Vec3,
        toes: &[usize],
        corrections: &Corrections,
        target: &SolverRig,
        legs: Option<Box<Legs>>,
    ) -> Result<Self> {
        let anatomy = Anatomy::find(
            skeleton,
            &Evidence::default().with_clips(clips).with_corrections(corrections),
        )?;
        let actor = SolverRig::new(skeleton.clone(), anatomy)?;
        let retarget = Retarget::new(&actor, target)?;
        let (from, to) = (actor.turn() * forward, actor.anatomy().forward);
        let yaw = Quat::from_rotation_y(libm::atan2f(from.cross(to).y, from.dot(to)));
        let turn = retarget.turn() * yaw * actor.turn();
        let contact = |ankle: usize| {
            let is_own =
                |&toe: &usize| lineage(skeleton, toe).any(|above| actor.indices()[above] == ankle);
            toes.iter().position(is_own).unwrap_or(usize::MAX)
        };
        let contacts = retarget.ankles().map(contact).collect();
        Ok(Self { contacts, actor, retarget, yaw, turn, target: target.skeleton().clone(), legs })
    }

    pub(crate) fn buffers(&self) -> Buffers {
        let [own, upright] = [self.actor.own_skeleton(), self.actor.skeleton()];
        Buffers {
            pose: own.rest().clone(),
            model_pose: vec![Affine3A::IDENTITY; own.joint_count()],
            upright: upright.rest().clone(),
            upright_model: vec![Affine3A::IDENTITY; upright.joint_count()],
            holds: Holds::default(),
            scratch: self.retarget.scratch(),
            goals: vec![Vec3::ZERO; self.actor.anatomy().legs.len()],
        }
    }

    /// How many of the model's units each of the actor's becomes.
    pub(crate) fn scale(&self) -> f32 {
        self.retarget.scale()
    }

    /// A vector of the model's world, in the actor's.
    pub(crate) fn for_actor(&self, vector: Vec3) -> Vec3 {
        self.turn.conjugate() * vector / self.scale()
    }

    /// A place or a motion of the actor's, as the model's.
    pub(crate) fn for_model(&self, root: Root) -> Root {
        Root::new(
            self.turn * root.position * self.scale(),
            (self.turn * root.rotation * self.turn.conjugate()).normalize(),
        )
    }

    /// Writes the model's local pose for the actor's.
    pub(crate) fn pose(&self, buffers: &mut Buffers, pose: &mut Pose) -> Result<()> {
        let (skeleton, upright) = (self.actor.skeleton(), &mut buffers.upright);
        self.actor.pose(&buffers.pose, &mut *upright)?;
        skeleton.carry_body(
            self.actor.anatomy().root,
            Affine3A::from_quat(self.yaw),
            &mut *upright,
        )?;
        skeleton.to_model(&*upright, &mut buffers.upright_model)?;
        self.retarget.goals(&buffers.upright_model, &mut buffers.goals)?;
        Ok(self.retarget.pose(&*upright, pose, &mut buffers.scratch)?)
    }

    /// Solves the model's legs, and writes its model pose.
    pub(crate) fn reach(
        &self,
        buffers: &mut Buffers,
        step: &Step,
        time_step: Duration,
        pose: &mut Pose,
        model_pose: &mut [Affine3A],
    ) -> Result<()> {
        let Pose { translations, rotations, scales } = pose;
        let mut pose =
            IkPose::new(self.target.parents(), translations, rotations, scales, model_pose)?;
        let Some(legs) = &self.legs else { return Ok(()) };
        let contacts: [bool; u16::BITS as usize] = std::array::from_fn(|leg| {
            step.contacts.is_planted(self.contacts.get(leg).copied().unwrap_or(leg))
        });
        let (goals, motion) = (&buffers.goals, self.for_model(step.motion).to_affine());
        buffers.holds.step(legs, goals, &contacts[..goals.len()], motion, time_step, &mut pose)?;
        Ok(())
    }
}
