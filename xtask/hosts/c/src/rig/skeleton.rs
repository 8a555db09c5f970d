//! Joints, their names and their rest pose.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_rig::{Pose, Skeleton};

use crate::array::{FfInput, FfOutput, list, nth};
use crate::convert::{check_finite, check_reserved};
use crate::object::{Object, create};
use crate::status::{FfStatus, Result, guard, require};
use crate::text;

/// A skeleton at rest. Each array has an element per joint.
#[repr(C)]
pub struct FfSkeletonJoints {
    /// UTF-8. ff_skeleton_find refuses a name that several joints have.
    pub names: *const *const c_char,
    /// An index, or -1 for a root. Parents come before their children.
    pub parents: FfInput,
    /// Relative to the parent: an FfVec3, an FfQuat and an FfVec3. `scales` may be empty.
    pub translations: FfInput,
    pub rotations: FfInput,
    pub scales: FfInput,
    /// Not per joint: each morph target's weight at rest, if its animations move any.
    pub morph_weights: FfInput,
    pub reserved: [u32; 16],
}

pub(crate) struct Rig {
    pub(crate) skeleton: Skeleton,
    pub(crate) morph_weights: Vec<f32>,
    names: Vec<CString>,
    baked: Vec<u8>,
}

/// Names, parents and a rest pose. Characters can share one.
#[derive(Clone)]
pub struct FfSkeleton {
    pub(crate) rig: Arc<Rig>,
}

impl Object for FfSkeleton {}

impl FfSkeleton {
    pub(crate) fn new(skeleton: Skeleton, morph_weights: Vec<f32>) -> Result<Self> {
        check_finite("morph_weights", &morph_weights)?;
        let names = skeleton.names().iter().map(|name| text::for_c(name)).collect();
        Ok(Self {
            rig: Arc::new(Rig { baked: skeleton.to_bytes()?, skeleton, morph_weights, names }),
        })
    }
}

/// What a skeleton holds. The pointers last as long as it does.
#[repr(C)]
pub struct FfSkeletonInfo {
    /// An .ffskel file, for ff_skeleton_load. It leaves out the morph weights.
    pub bytes: *const c_void,
    pub byte_count: usize,
    /// Each joint's parent, or -1.
    pub parents: *const i16,
    pub joint_count: usize,
    pub morph_count: usize,
    pub reserved: [u32; 8],
}

/// Checks and copies a skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_skeleton_create(
    joints: Option<&FfSkeletonJoints>,
    result: Option<&mut MaybeUninit<*mut FfSkeleton>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(joints);
            check_reserved("joints", &joints.reserved)?;
            let parents: Vec<i16> = joints.parents.to_vec("parents")?;
            // SAFETY: C promises a name for each joint.
            let names = unsafe { text::several("names", joints.names, parents.len()) }?;
            let rest = Pose {
                translations: joints.translations.to_exact_vec("translations", parents.len())?,
                rotations: joints.rotations.to_exact_vec("rotations", parents.len())?,
                scales: joints.scales.to_optional_vec("scales", parents.len())?,
            };
            let morph_weights = joints.morph_weights.to_vec("morph_weights")?;
            FfSkeleton::new(Skeleton::new(names, parents, rest)?, morph_weights)
        })
    })
}

/// Checks and copies the bytes of an .ffskel file, which need no alignment. `morph_weights` is as in
/// FfSkeletonJoints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_skeleton_load(
    bytes: *const c_void,
    byte_count: usize,
    morph_weights: FfInput,
    result: Option<&mut MaybeUninit<*mut FfSkeleton>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many bytes.
            let bytes = unsafe { list("bytes", bytes.cast(), byte_count) }?;
            FfSkeleton::new(Skeleton::from_bytes(bytes)?, morph_weights.to_vec("morph_weights")?)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_skeleton_info(
    skeleton: Option<&FfSkeleton>,
    info: Option<&mut MaybeUninit<FfSkeletonInfo>>,
) -> FfStatus {
    guard(|| {
        require!(skeleton, info);
        let Rig { skeleton, morph_weights, baked, .. } = &*skeleton.rig;
        info.write(FfSkeletonInfo {
            bytes: baked.as_ptr().cast(),
            byte_count: baked.len(),
            parents: skeleton.parents().as_ptr(),
            joint_count: skeleton.joint_count(),
            morph_count: morph_weights.len(),
            reserved: [0; 8],
        });
        Ok(())
    })
}

/// Writes the index of the joint with exactly this name. The error suggests the nearest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_skeleton_find(
    skeleton: Option<&FfSkeleton>,
    name: *const c_char,
    joint: Option<&mut MaybeUninit<u32>>,
) -> FfStatus {
    guard(|| {
        require!(skeleton, joint);
        // SAFETY: C promises a string.
        let name = unsafe { text::required("name", name) }?;
        joint.write(skeleton.rig.skeleton.find(&name)? as u32);
        Ok(())
    })
}

/// Writes a joint's name, which lasts as long as the skeleton does.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skeleton_name(
    skeleton: Option<&FfSkeleton>,
    joint: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> FfStatus {
    guard(|| {
        require!(skeleton, name);
        name.write(nth("joint", &skeleton.rig.names, joint)?.as_ptr());
        Ok(())
    })
}

/// Writes a mask for blending, a number per joint: 1 for `joint` and all below it, and 0 elsewhere.
#[unsafe(no_mangle)]
pub extern "C" fn ff_skeleton_mask(
    skeleton: Option<&FfSkeleton>,
    joint: u32,
    mask: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(skeleton);
        let skeleton = skeleton.rig.skeleton.view();
        let mut weights = vec![0.0; skeleton.joint_count()];
        skeleton.set_mask(joint as usize, 1.0, &mut weights)?;
        mask.writer("mask", weights.len())?.copy(&weights);
        Ok(())
    })
}
