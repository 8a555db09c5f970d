//! Blends, averages and additive layers.

use ff_rig::{add_layer, blend, blend_many, make_additive};

use super::local_pose::{FfLocalPose, two_poses};
use crate::array::{FfInput, list};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, guard};

const MAX_POSES: usize = 32;

/// Moves `pose` toward `target`, by a `weight` from 0 to 1. `mask` is empty, or has a number per joint
/// that multiplies the weight. Morph weights are blended too, unless there is a mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_local_pose_blend(
    pose: *mut FfLocalPose,
    target: *const FfLocalPose,
    weight: f32,
    mask: FfInput,
) -> FfStatus {
    guard(|| {
        // SAFETY: C promises that each is null or valid.
        let (pose, target) = unsafe { two_poses(("pose", pose), ("target", target)) }?;
        target.check_fits("target", &pose.rig)?;
        mask.read_optional("mask", pose.rig.skeleton.joint_count(), &mut pose.mask)?;
        blend(&mut pose.joints, &target.joints, weight, &pose.mask)?;
        if pose.mask.is_empty() {
            let pairs = pose.weights.iter_mut().zip(&target.weights);
            pairs.for_each(|(own, other)| *own += weight.clamp(0.0, 1.0) * (other - *own));
        }
        Ok(())
    })
}

/// Sets `pose` to the average of 1 to 32 other `poses`, as a blend space needs. `weights` has a number
/// for each, and they need not sum to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_local_pose_average(
    pose: *mut FfLocalPose,
    poses: *const *const FfLocalPose,
    weights: FfInput,
) -> FfStatus {
    guard(|| {
        if pose.is_null() {
            return Err(Failure::null("pose"));
        }
        let count = weights.len();
        if !(1..=MAX_POSES).contains(&count) {
            let message = format!("`weights` has {count} elements, but needs 1 to {MAX_POSES}");
            return Err(Failure::new(FF_ERROR_LENGTH, message));
        }
        let mut shares = [0.0; MAX_POSES];
        weights.copy_to("weights", &mut shares[..count])?;
        // SAFETY: C promises a pointer for each weight.
        let pointers = unsafe { list("poses", poses, count) }?;
        if pointers.contains(&pose.cast_const()) {
            return Err(Failure::invalid("`pose` is among `poses`"));
        }
        // SAFETY: C promises that each is null or valid, and `pose` is none of the others.
        let (pose, first) = unsafe { two_poses(("pose", pose), ("poses[0]", pointers[0])) }?;
        let mut sources = [first; MAX_POSES];
        for (at, (source, pointer)) in sources.iter_mut().zip(pointers).enumerate() {
            // SAFETY: as above.
            *source = unsafe { pointer.as_ref() }
                .ok_or_else(|| Failure::null(&format!("poses[{at}]")))?;
            source.check_fits("poses", &pose.rig)?;
        }
        let terms: [_; MAX_POSES] =
            std::array::from_fn(|at| (sources[at].joints.view(), shares[at]));
        blend_many(&terms[..count], &mut pose.joints)?;

        let total: f32 = shares.iter().map(|share| share.max(0.0)).sum();
        for (morph, weight) in pose.weights.iter_mut().enumerate() {
            let terms = sources[..count].iter().zip(shares);
            *weight =
                terms.map(|(source, share)| share.max(0.0) / total * source.weights[morph]).sum();
        }
        Ok(())
    })
}

/// Turns `pose` into its difference from `reference`: a layer for ff_local_pose_add.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_local_pose_subtract(
    pose: *mut FfLocalPose,
    reference: *const FfLocalPose,
) -> FfStatus {
    guard(|| {
        // SAFETY: C promises that each is null or valid.
        let (pose, reference) = unsafe { two_poses(("pose", pose), ("reference", reference)) }?;
        reference.check_fits("reference", &pose.rig)?;
        make_additive(&mut pose.joints, &reference.joints)?;
        pose.weights.iter_mut().zip(&reference.weights).for_each(|(own, other)| *own -= other);
        Ok(())
    })
}

/// Adds a `layer` to `pose`. A `weight` above 1 exaggerates it, and one below 0 reverses it. `mask` is
/// as for ff_local_pose_blend.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_local_pose_add(
    pose: *mut FfLocalPose,
    layer: *const FfLocalPose,
    weight: f32,
    mask: FfInput,
) -> FfStatus {
    guard(|| {
        // SAFETY: C promises that each is null or valid.
        let (pose, layer) = unsafe { two_poses(("pose", pose), ("layer", layer)) }?;
        layer.check_fits("layer", &pose.rig)?;
        mask.read_optional("mask", pose.rig.skeleton.joint_count(), &mut pose.mask)?;
        add_layer(&mut pose.joints, &layer.joints, weight, &pose.mask)?;
        if pose.mask.is_empty() {
            pose.weights
                .iter_mut()
                .zip(&layer.weights)
                .for_each(|(own, other)| *own += weight * other);
        }
        Ok(())
    })
}
