//! What an anatomy tells a ragdoll.

use crate::values::FfVec3;

/// The pelvis, or a piece of the back.
pub const FF_BONE_TRUNK: u32 = 0;
/// A piece of the neck, or the head.
pub const FF_BONE_NECK: u32 = 1;
pub const FF_BONE_TAIL: u32 = 2;
/// A thigh.
pub const FF_BONE_HIP: u32 = 3;
/// The top of an arm or a wing.
pub const FF_BONE_SHOULDER: u32 = 4;
/// What follows a knee, a hock or an elbow.
pub const FF_BONE_HINGE: u32 = 5;
/// A hand or a foot.
pub const FF_BONE_EXTREMITY: u32 = 6;
/// Something that is only carried. It has a shape, but no weight.
pub const FF_BONE_PROP: u32 = 7;

/// A stiff piece of a body: a joint and all that hangs from it, as far as the next such joints.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfBone {
    pub joint: u32,
    /// An FF_BONE_*.
    pub kind: u32,
    /// For a hinge, the way that its knee or elbow points at rest.
    pub bend: FfVec3,
}
