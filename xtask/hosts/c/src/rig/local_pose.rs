//! A pose that clips are sampled into, so that the host's arrays are copied once a frame.

use std::mem::{MaybeUninit, swap};
use std::sync::Arc;

use ff_rig::Pose;
use glam::{Affine3A, Vec3};

use super::skeleton::{FfSkeleton, Rig};
use crate::array::{FfInput, FfOutput};
use crate::convert::check_finite;
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, Result, guard, require};

/// Each joint's transform relative to its parent, and each morph target's weight. ff_reset puts it
/// at rest.
#[derive(Clone)]
pub struct FfLocalPose {
    pub(crate) rig: Arc<Rig>,
    pub(crate) joints: Pose,
    pub(crate) weights: Vec<f32>,
    /// A change is made in these two and then swapped in, so that a failure loses nothing.
    next_joints: Pose,
    pub(super) next_weights: Vec<f32>,
    pub(super) mask: Vec<f32>,
    pub(super) model: Vec<Affine3A>,
}

impl Object for FfLocalPose {
    fn reset(&mut self) {
        copy_pose(self.rig.skeleton.rest(), &mut self.joints);
        self.weights.clone_from(&self.rig.morph_weights);
    }
}

/// With no allocation, which a derived `clone_from` would make.
pub(crate) fn copy_pose(from: &Pose, to: &mut Pose) {
    to.translations.clone_from(&from.translations);
    to.rotations.clone_from(&from.rotations);
    to.scales.clone_from(&from.scales);
}

impl FfLocalPose {
    /// Fails unless it has as many joints and morph weights as the poses of `rig`.
    pub(crate) fn check_fits(&self, name: &str, rig: &Rig) -> Result {
        let counts = |rig: &Rig| (rig.skeleton.joint_count(), rig.morph_weights.len());
        let (found, needed) = (counts(&self.rig), counts(rig));
        if found != needed {
            let message =
                format!("`{name}` has {found:?} joints and morph weights, but needs {needed:?}");
            return Err(Failure::new(FF_ERROR_LENGTH, message));
        }
        Ok(())
    }
}

/// A pose that a call changes, and another that it reads. Each must be null or valid.
pub(super) unsafe fn two_poses<'a>(
    (name, changed): (&str, *mut FfLocalPose),
    (other_name, other): (&str, *const FfLocalPose),
) -> Result<(&'a mut FfLocalPose, &'a FfLocalPose)> {
    if !changed.is_null() && changed.cast_const() == other {
        return Err(Failure::invalid(format!("`{name}` and `{other_name}` are the same object")));
    }
    // SAFETY: the caller promises that each is null or valid, and they are two objects.
    let (changed, other) = unsafe { (changed.as_mut(), other.as_ref()) };
    Ok((
        changed.ok_or_else(|| Failure::null(name))?,
        other.ok_or_else(|| Failure::null(other_name))?,
    ))
}

/// Makes a pose that is at rest.
#[unsafe(no_mangle)]
pub extern "C" fn ff_local_pose_create(
    skeleton: Option<&FfSkeleton>,
    result: Option<&mut MaybeUninit<*mut FfLocalPose>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(skeleton);
            let (rest, weights) = (skeleton.rig.skeleton.rest(), &skeleton.rig.morph_weights);
            Ok(FfLocalPose {
                rig: skeleton.rig.clone(),
                joints: rest.clone(),
                weights: weights.clone(),
                next_joints: rest.clone(),
                next_weights: weights.clone(),
                mask: vec![1.0; rest.rotations.len()],
                model: skeleton.rig.skeleton.model_rest()?,
            })
        })
    })
}

/// Sets it from an FfVec3, an FfQuat and an FfVec3 per joint, and a number per morph target. `scales`
/// may be empty for all ones, and `morph_weights` for those at rest.
#[unsafe(no_mangle)]
pub extern "C" fn ff_local_pose_set(
    pose: Option<&mut FfLocalPose>,
    translations: FfInput,
    rotations: FfInput,
    scales: FfInput,
    morph_weights: FfInput,
) -> FfStatus {
    guard(|| {
        require!(pose);
        let FfLocalPose { rig, joints, weights, next_joints: next, next_weights, model, .. } = pose;
        let count = rig.skeleton.joint_count();
        translations.read_exactly("translations", count, &mut next.translations)?;
        rotations.read_exactly("rotations", count, &mut next.rotations)?;
        scales.read_optional("scales", count, &mut next.scales)?;
        next.scales.resize(count, Vec3::ONE);
        morph_weights.read_optional("morph_weights", weights.len(), next_weights)?;
        if next_weights.is_empty() {
            next_weights.clone_from(&rig.morph_weights);
        }
        check_finite("morph_weights", next_weights)?;
        // This checks every number, so that a fault is named where it comes in.
        rig.skeleton.to_model(&*next, model)?;
        swap(joints, next);
        swap(weights, next_weights);
        Ok(())
    })
}

/// Writes it as ff_local_pose_set takes it. Any of the arrays may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn ff_local_pose_get(
    pose: Option<&FfLocalPose>,
    translations: FfOutput,
    rotations: FfOutput,
    scales: FfOutput,
    morph_weights: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(pose);
        let count = pose.rig.skeleton.joint_count();
        let translations = translations.optional("translations", count)?;
        let rotations = rotations.optional("rotations", count)?;
        let scales = scales.optional("scales", count)?;
        morph_weights.optional("morph_weights", pose.weights.len())?.copy(&pose.weights);
        translations.copy(&pose.joints.translations);
        rotations.copy(&pose.joints.rotations);
        scales.copy(&pose.joints.scales);
        Ok(())
    })
}

/// Runs forward kinematics, and writes an FfMatrix per joint, from the joint's space to model space.
#[unsafe(no_mangle)]
pub extern "C" fn ff_local_pose_get_model(
    pose: Option<&mut FfLocalPose>,
    model: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(pose);
        let model = model.writer("model", pose.model.len())?;
        pose.rig.skeleton.to_model(&pose.joints, &mut pose.model)?;
        model.copy(&pose.model);
        Ok(())
    })
}
