//! Smooth cuts from one animation to another.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_rig::{Inertializer, Pose};
use glam::Affine3A;

use super::local_pose::{FfLocalPose, copy_pose};
use super::skeleton::{FfSkeleton, Rig};
use crate::convert::{check_reserved, duration};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, guard, require};
use crate::values::FfRoot;

/// A half-life that suits walking and running, in seconds.
pub const FF_TRANSITION_HALF_LIFE: f32 = 0.1;
/// Seconds that are short against a stride, and long against rounding.
pub const FF_TRANSITION_SPAN: f64 = 0.01;

const _: () = assert!(FF_TRANSITION_HALF_LIFE == ff_rig::TRANSITION_HALF_LIFE);
const _: () = assert!(FF_TRANSITION_SPAN == ff_rig::TRANSITION_SPAN.as_secs_f64());

/// Both sides of a cut.
#[repr(C)]
pub struct FfTransition<'a> {
    /// As sampled: the old animation `span` ago and now, then the new one now and `span` later.
    pub poses: [Option<&'a FfLocalPose>; 4],
    /// Seconds.
    pub span: f64,
    /// Null, or for animations whose travel has been taken out, two root motions: from the first pose
    /// to the second, and from the third to the fourth. The change of speed is then smoothed too.
    pub motions: *const FfRoot,
    /// With `motions`, the joint that takes up that change.
    pub hips: u32,
    pub reserved: [u32; 7],
}

/// One character's transitions. Only the new animation is sampled while one fades, and another may
/// begin at any time.
#[derive(Clone)]
pub struct FfInertializer {
    inertializer: Inertializer,
    rig: Arc<Rig>,
    samples: [Pose; 4],
}

impl Object for FfInertializer {
    fn reset(&mut self) {
        self.inertializer.reset();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_inertializer_create(
    skeleton: Option<&FfSkeleton>,
    result: Option<&mut MaybeUninit<*mut FfInertializer>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(skeleton);
            let rig = skeleton.rig.clone();
            let samples = std::array::from_fn(|_| rig.skeleton.rest().clone());
            Ok(FfInertializer {
                inertializer: Inertializer::new(rig.skeleton.joint_count()),
                rig,
                samples,
            })
        })
    })
}

/// Begins a transition at the instant of the last step, which was still on the old animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_inertializer_transition(
    inertializer: Option<&mut FfInertializer>,
    transition: Option<&FfTransition<'_>>,
) -> FfStatus {
    guard(|| {
        require!(inertializer, transition);
        check_reserved("transition", &transition.reserved)?;
        let FfInertializer { inertializer, rig, samples } = inertializer;
        for (at, (pose, sample)) in transition.poses.iter().zip(&mut *samples).enumerate() {
            let pose = pose.ok_or_else(|| Failure::null(&format!("poses[{at}]")))?;
            pose.check_fits("poses", rig)?;
            copy_pose(&pose.joints, sample);
        }
        let span = duration("span", transition.span)?;
        // SAFETY: C promises null or two roots.
        let Some(motions) = (unsafe { transition.motions.cast::<[FfRoot; 2]>().as_ref() }) else {
            return Ok(inertializer.transition(samples.each_ref(), span)?);
        };
        let (hips, motions) = (transition.hips as usize, motions.map(Affine3A::from));
        Ok(inertializer.transition_moving(
            &rig.skeleton,
            hips,
            samples.each_mut(),
            motions,
            span,
        )?)
    })
}

/// Adds what is left of the transitions to the joints of a freshly sampled `pose`. A jump between two
/// still poses is halved after `half_life` seconds.
#[unsafe(no_mangle)]
pub extern "C" fn ff_inertializer_step(
    inertializer: Option<&mut FfInertializer>,
    half_life: f32,
    seconds: f64,
    pose: Option<&mut FfLocalPose>,
) -> FfStatus {
    guard(|| {
        require!(inertializer, pose);
        Ok(inertializer.inertializer.step(
            half_life,
            duration("seconds", seconds)?,
            &mut pose.joints,
        )?)
    })
}
