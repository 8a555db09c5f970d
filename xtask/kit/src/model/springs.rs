//! Sets up a model's springs, from its anatomy or from what its VRM says.

use ff_kinematics::springs::{
    LooseKind, MAX_COLLIDERS, Spring, SpringCollider, SpringJoint, Springs,
};
use ff_rig::Vrm;
use glam::Vec3;

use super::{Model, bind};
use crate::Result;

impl Model {
    /// Fits [`springs`](Self::springs) to its tail, ears and hair, as when it was made.
    ///
    /// # Errors
    ///
    /// If its capsules do not fit its skeleton.
    pub fn fit_springs(&mut self) -> Result<()> {
        let loose =
            self.anatomy().loose_joints(&self.skeleton).into_iter().map(
                |(joint, kind)| match kind {
                    ff_rig::LooseKind::Tail => (joint, LooseKind::Tail),
                    ff_rig::LooseKind::Ear => (joint, LooseKind::Ear),
                    _ => (joint, LooseKind::Hair),
                },
            );
        let capsules =
            Vec::from_iter(self.capsules.iter().map(|it| it.joint).zip(self.resting_capsules()?));
        let rest = bind::unhidden_rest(&self.skeleton)?;
        let springs = Springs::fit(self.skeleton.parents(), &rest, loose, &capsules, Vec3::Y)?;
        self.springs = None;
        self.use_springs(springs)
    }

    /// Keeps them from tearing the skin, and takes them if there are any.
    fn use_springs(&mut self, springs: Springs) -> Result<()> {
        if !springs.view().joints().is_empty() {
            self.springs = Some(
                springs.narrowed_for(&self.rest, &self.solver_skin(&self.resting_surface()?))?,
            );
        }
        Ok(())
    }

    /// Takes a VRM's spring bones in their place, if it has any that can be used.
    pub(super) fn use_vrm_springs(&mut self, vrm: &Vrm) -> Result<()> {
        let (rest, indices) = (bind::unhidden_rest(&self.skeleton)?, self.rig.indices());
        let joints = vrm.springs.iter().map(|own| {
            let joint = indices[own.joint];
            let (gravity, length) =
                (self.rig.turn() * own.gravity, rest[joint].transform_vector3(own.tip).length());
            let spring = Spring::from_vrm(own.stiffness, own.drag_force, gravity, length)
                .with_radius(own.radius)
                .with_inertia(f32::from(!own.has_centre));
            let mask =
                own.colliders.iter().fold(0, |mask, &it| mask | 1u128.unbounded_shl(it as u32));
            SpringJoint::new(joint, rest[joint].transform_point3(own.tip), spring)
                .with_colliders(mask)
        });
        let colliders = vrm.colliders.iter().take(MAX_COLLIDERS).map(|own| {
            let (joint, (start, end, radius)) = (indices[own.joint], own.capsule);
            SpringCollider::new(
                joint,
                (rest[joint].transform_point3(start), rest[joint].transform_point3(end), radius),
            )
        });
        if vrm.colliders.len() > MAX_COLLIDERS {
            self.warnings
                .push(format!("the VRM's colliders past the first {MAX_COLLIDERS} are left out"));
        }
        match Springs::new(self.skeleton.parents(), &rest, joints.collect(), colliders.collect()) {
            Ok(springs) => self.use_springs(springs)?,
            Err(error) => {
                self.warnings.push(format!("the VRM's spring bones are left out: {error}"))
            }
        }
        Ok(())
    }
}
