//! Swapping a pose's left and right.

use std::mem::MaybeUninit;

use ff_rig::{Mirror, MirrorSettings};

use super::local_pose::FfLocalPose;
use super::skeleton::FfSkeleton;
use crate::array::FfInput;
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, require};
use crate::values::FfVec3;

/// Swaps the sides of one skeleton's poses, whatever its joints' own axes. Characters can share one.
#[derive(Clone)]
pub struct FfMirror {
    mirror: Mirror,
}

impl Object for FfMirror {}

/// Pairs the joints by name. `side` is the character's left or right. `pairs` is empty, or has two
/// indices for each pair of limbs' tips that names do not reveal. `reference` is a pose that is about
/// symmetric, or null for the rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn ff_mirror_create(
    skeleton: Option<&FfSkeleton>,
    side: FfVec3,
    pairs: FfInput,
    reference: Option<&FfLocalPose>,
    result: Option<&mut MaybeUninit<*mut FfMirror>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(skeleton);
            let pairs = pairs.to_vec("pairs")?;
            let mut settings = MirrorSettings::default().with_side(side.into()).with_pairs(&pairs);
            settings.reference = reference.map(|pose| pose.joints.view());
            Ok(FfMirror { mirror: Mirror::new(&skeleton.rig.skeleton, &settings)? })
        })
    })
}

/// Turns the joints of `pose` into their mirror image, as an FfPlayhead that is `mirrored` asks.
#[unsafe(no_mangle)]
pub extern "C" fn ff_mirror_apply(
    mirror: Option<&FfMirror>,
    pose: Option<&mut FfLocalPose>,
) -> FfStatus {
    guard(|| {
        require!(mirror, pose);
        Ok(mirror.mirror.apply(&mut pose.joints)?)
    })
}
