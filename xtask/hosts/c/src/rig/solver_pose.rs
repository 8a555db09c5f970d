//! To the skeleton that solvers need, and back.

use std::mem::MaybeUninit;

use ff_rig::{Pose, SolverRig};
use glam::Affine3A;

use super::anatomy::FfAnatomy;
use super::local_pose::{FfLocalPose, two_poses};
use super::skeleton::FfSkeleton;
use crate::object::create;
use crate::status::{FfStatus, Result, guard, require};

/// Writes the `own` pose for one of the solvers' skeleton, whose model pose is left in `model` in the own axes.
pub(super) fn to_own(
    rig: &SolverRig,
    solved: &Pose,
    model: &mut [Affine3A],
    own: &mut Pose,
) -> Result {
    rig.skeleton().to_model(solved, model)?;
    let back = Affine3A::from_quat(rig.turn().conjugate());
    model.iter_mut().for_each(|joint| *joint = back * *joint);
    Ok(rig.own_pose(model, own)?)
}

/// Gives the anatomy of the same body, on a skeleton that suits IK and ragdolls: detached feet hang
/// from their shins, every leg ends in a joint, and Y is up. Most rigs do not need it.
#[unsafe(no_mangle)]
pub extern "C" fn ff_anatomy_for_solvers(
    anatomy: Option<&FfAnatomy>,
    result: Option<&mut MaybeUninit<*mut FfAnatomy>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(anatomy);
            let (rig, weights) =
                (&anatomy.body.solver_rig, &anatomy.body.skeleton.rig.morph_weights);
            FfAnatomy::new(
                FfSkeleton::new(rig.skeleton().clone(), weights.clone())?,
                rig.anatomy().clone(),
            )
        })
    })
}

/// Writes the joints of `solved`, a pose of that skeleton, for a pose of the anatomy's `own`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_anatomy_to_solvers(
    anatomy: Option<&FfAnatomy>,
    own: *const FfLocalPose,
    solved: *mut FfLocalPose,
) -> FfStatus {
    guard(|| {
        require!(anatomy);
        // SAFETY: C promises that each is null or valid.
        let (solved, own) = unsafe { two_poses(("solved", solved), ("own", own)) }?;
        Ok(anatomy.body.solver_rig.pose(&own.joints, &mut solved.joints)?)
    })
}

/// The way back: writes the joints of `own`. `solved` lends its scratch, and keeps its pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_anatomy_from_solvers(
    anatomy: Option<&FfAnatomy>,
    solved: *mut FfLocalPose,
    own: *mut FfLocalPose,
) -> FfStatus {
    guard(|| {
        require!(anatomy);
        // SAFETY: C promises that each is null or valid.
        let (own, _) = unsafe { two_poses(("own", own), ("solved", solved)) }?;
        // SAFETY: that showed it to be another object, and the reference to it has been dropped.
        let solved = unsafe { &mut *solved };
        to_own(&anatomy.body.solver_rig, &solved.joints, &mut solved.model, &mut own.joints)
    })
}
