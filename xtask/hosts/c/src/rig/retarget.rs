//! One body's poses on another.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_rig::{Anatomy, Pose, Retarget};
use glam::{Affine3A, Quat, Vec3};

use super::anatomy::{Body, FfAnatomy};
use super::local_pose::{FfLocalPose, two_poses};
use super::solver_pose::to_own;
use crate::array::FfOutput;
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, guard, require};
use crate::values::FfRoot;

/// One of the two bodies, with room for its poses on the solvers' skeleton.
#[derive(Clone)]
struct Side {
    body: Arc<Body>,
    pose: Pose,
    model: Vec<Affine3A>,
}

impl Side {
    fn new(anatomy: &FfAnatomy) -> Self {
        let pose = anatomy.body.solver_rig.skeleton().rest().clone();
        Self {
            body: anatomy.body.clone(),
            model: vec![Affine3A::IDENTITY; pose.rotations.len()],
            pose,
        }
    }
}

/// From one body's poses to another's, with room to work. Clone it for each thread.
#[derive(Clone)]
pub struct FfRetarget {
    retarget: Arc<Retarget>,
    source: Side,
    target: Side,
    scratch: Vec<Quat>,
    goals: Vec<Vec3>,
}

impl Object for FfRetarget {}

/// Pairs the parts of two bodies with as many legs. Their axes and units may differ, but not their
/// handedness.
#[unsafe(no_mangle)]
pub extern "C" fn ff_retarget_create(
    source: Option<&FfAnatomy>,
    target: Option<&FfAnatomy>,
    result: Option<&mut MaybeUninit<*mut FfRetarget>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(source, target);
            let is_left_handed = |it: &Anatomy| it.up.cross(it.forward).dot(it.left) < 0.0;
            if is_left_handed(&source.body.anatomy) != is_left_handed(&target.body.anatomy) {
                return Err(Failure::invalid("one space is left-handed and the other is not"));
            }
            let retarget = Retarget::new(&source.body.solver_rig, &target.body.solver_rig)?;
            Ok(FfRetarget {
                scratch: retarget.scratch(),
                goals: vec![Vec3::ZERO; target.body.anatomy.legs.len()],
                retarget: Arc::new(retarget),
                source: Side::new(source),
                target: Side::new(target),
            })
        })
    })
}

/// Writes the joints of the `target` pose for a `source` pose. `goals` is empty, or gets an FfVec3 for
/// each of the target's legs: where its ankle must be for the foot to stay planted. Where the two
/// bodies' proportions differ, give those to ff_legs_reach or ff_legs_hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_retarget_pose(
    retarget: Option<&mut FfRetarget>,
    source: *const FfLocalPose,
    target: *mut FfLocalPose,
    goals: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(retarget);
        // SAFETY: C promises that each is null or valid.
        let (target, source) = unsafe { two_poses(("target", target), ("source", source)) }?;
        let FfRetarget { retarget, source: from, target: to, scratch, goals: ankles } = retarget;
        let (rig, goals) = (&from.body.solver_rig, goals.optional("goals", ankles.len())?);
        rig.pose(&source.joints, &mut from.pose)?;
        rig.skeleton().to_model(&from.pose, &mut from.model)?;
        retarget.goals(&from.model, ankles)?;
        retarget.pose(&from.pose, &mut to.pose, scratch)?;
        to_own(&to.body.solver_rig, &to.pose, &mut to.model, &mut target.joints)?;
        goals.write(ankles.iter().map(|&ankle| to.body.solver_rig.turn().conjugate() * ankle));
        Ok(())
    })
}

/// Turns a `motion` or a place of the source's root into the target's, whose legs may be longer.
#[unsafe(no_mangle)]
pub extern "C" fn ff_retarget_root(
    retarget: Option<&FfRetarget>,
    motion: Option<&mut FfRoot>,
) -> FfStatus {
    guard(|| {
        require!(retarget, motion);
        let FfRetarget { retarget, source, target, .. } = retarget;
        let turn = target.body.solver_rig.turn().conjugate()
            * retarget.turn()
            * source.body.solver_rig.turn();
        motion.position = (turn * Vec3::from(motion.position) * retarget.scale()).into();
        motion.rotation = (turn * Quat::from(motion.rotation) * turn.conjugate()).into();
        Ok(())
    })
}
