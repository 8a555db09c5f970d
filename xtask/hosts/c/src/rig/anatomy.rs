//! Working out what a skeleton is, and asking about it.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_rig::{Anatomy, Evidence, LooseKind, Segment, SegmentKind, Side, SkinSummary, SolverRig};
use glam::{Quat, Vec3};

use super::animation::{FfAnimation, plain_clips};
use super::corrections::{FfCorrections, corrections_from};
use super::local_pose::FfLocalPose;
use super::skeleton::FfSkeleton;
use crate::array::{FfOutput, nth};
use crate::bone::*;
use crate::convert::check_reserved;
use crate::object::{Object, create};
use crate::resting_skin::{FfRestingSkin, RestingSkin};
use crate::status::{Failure, FfStatus, Result, guard, require};
use crate::text;
use crate::values::{FfBool, FfSpace, FfVec3, index_or_none};

/// From above the hips to the chest.
pub const FF_BODY_SPINE: u32 = 0;
/// Between the chest and the head.
pub const FF_BODY_NECK: u32 = 1;
/// From base to tip.
pub const FF_BODY_TAIL: u32 = 2;
/// These three are left and then right, as far as it has them.
pub const FF_BODY_EYES: u32 = 3;
pub const FF_BODY_LIDS: u32 = 4;
pub const FF_BODY_EARS: u32 = 5;
/// The joints that can swing, for ff_springs_fit.
pub const FF_BODY_LOOSE_TAIL: u32 = 6;
pub const FF_BODY_LOOSE_EARS: u32 = 7;
pub const FF_BODY_LOOSE_HAIR: u32 = 8;

pub const FF_LIMB_LEG: u32 = 0;
pub const FF_LIMB_ARM: u32 = 1;
pub const FF_LIMB_WING: u32 = 2;

/// What is known of a skeleton beyond its joints. Any of it may be null.
#[repr(C)]
pub struct FfEvidence<'a> {
    /// Without it, controls can be told from bones only by their names.
    pub skin: Option<&'a FfRestingSkin>,
    /// Plain animations. With no skin, they show whether the rest pose is a pose at all.
    pub animations: *const Option<&'a FfAnimation>,
    pub animation_count: usize,
    /// With no skin, a pose in which it stands.
    pub reference: Option<&'a FfLocalPose>,
    pub corrections: Option<&'a FfCorrections<'a>>,
    pub reserved: [u32; 16],
}

pub(super) struct Body {
    pub(super) skeleton: FfSkeleton,
    pub(super) anatomy: Anatomy,
    pub(super) solver_rig: SolverRig,
    description: CString,
    bones: Vec<FfBone>,
}

/// What a skeleton is: its trunk, limbs and face, and the space that it stands in. Characters can
/// share one.
#[derive(Clone)]
pub struct FfAnatomy {
    pub(super) body: Arc<Body>,
}

impl Object for FfAnatomy {}

impl FfAnatomy {
    pub(super) fn new(skeleton: FfSkeleton, anatomy: Anatomy) -> Result<Self> {
        let solver_rig = SolverRig::new(skeleton.rig.skeleton.clone(), anatomy.clone())?;
        let description = text::for_c(&anatomy.describe(&skeleton.rig.skeleton));
        let bones = anatomy.segments().iter().map(bone).collect();
        Ok(Self { body: Arc::new(Body { skeleton, anatomy, solver_rig, description, bones }) })
    }
}

fn bone(segment: &Segment) -> FfBone {
    let (kind, bend) = match segment.kind {
        SegmentKind::Trunk => (FF_BONE_TRUNK, Vec3::ZERO),
        SegmentKind::Neck => (FF_BONE_NECK, Vec3::ZERO),
        SegmentKind::Tail => (FF_BONE_TAIL, Vec3::ZERO),
        SegmentKind::Hip => (FF_BONE_HIP, Vec3::ZERO),
        SegmentKind::Shoulder => (FF_BONE_SHOULDER, Vec3::ZERO),
        SegmentKind::Hinge(points) => (FF_BONE_HINGE, points),
        SegmentKind::Extremity => (FF_BONE_EXTREMITY, Vec3::ZERO),
        _ => (FF_BONE_PROP, Vec3::ZERO),
    };
    FfBone { joint: segment.joint as u32, kind, bend: bend.into() }
}

/// What was found. The pointers last as long as the anatomy does, and a joint that it lacks is -1.
#[repr(C)]
pub struct FfAnatomyInfo {
    /// A few lines for a person to read, with anything that it is unsure of.
    pub description: *const c_char,
    /// For ff_ragdoll_fit.
    pub bones: *const FfBone,
    pub bone_count: usize,
    pub leg_count: usize,
    pub arm_count: usize,
    pub wing_count: usize,
    /// How many things it is unsure of.
    pub doubt_count: usize,
    /// How many joints belong to another without descending from it, as a foot under an IK control
    /// does. If any do, give the solvers ff_anatomy_for_solvers.
    pub detached_count: usize,
    /// For the ff_*_default functions.
    pub space: FfSpace,
    /// The floor's height along up.
    pub floor: f32,
    /// The longest side of the box around it, without its props.
    pub size: f32,
    /// Whether its trunk stands on end, as a person's does.
    pub is_upright: FfBool,
    /// The lowest joint that moves the whole body. It is often the hips.
    pub root: i32,
    pub hips: i32,
    pub chest: i32,
    pub head: i32,
    pub jaw: i32,
    pub reserved: [u32; 16],
}

/// A leg, an arm or a wing. Places are as it stands.
#[repr(C)]
pub struct FfLimbInfo {
    /// The hip or shoulder, the joints that bend, and the ankle or wrist: what ff_limb_create takes,
    /// if there are 3 or 4.
    pub joints: [i32; 4],
    pub joint_count: u32,
    /// The way that its first knee or its elbow points.
    pub bend: FfVec3,
    /// The ball of the foot, or -1.
    pub toe: i32,
    /// Of a leg, the back and the front of what it stands on.
    pub sole: [FfVec3; 2],
    /// Where its last bone ends.
    pub tip: FfVec3,
    pub is_left: FfBool,
    /// Which pair of such limbs it is in, counted from 0 at the back.
    pub pair: u32,
    pub reserved: [u32; 8],
}

pub(crate) fn space_of(anatomy: &Anatomy, turn: Quat) -> FfSpace {
    let [left, up, forward] =
        [anatomy.left, anatomy.up, anatomy.forward].map(|axis| (turn * axis).into());
    FfSpace { left, up, forward, units_per_metre: 1.0 / anatomy.unit }
}

/// Works out a skeleton's anatomy from its shape, in any axes and unit. `evidence` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_anatomy_find(
    skeleton: Option<&FfSkeleton>,
    evidence: Option<&FfEvidence<'_>>,
    result: Option<&mut MaybeUninit<*mut FfAnatomy>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(skeleton);
            let joints = &skeleton.rig.skeleton;
            let Some(given) = evidence else {
                return FfAnatomy::new(
                    skeleton.clone(),
                    Anatomy::find(joints, &Evidence::default())?,
                );
            };
            check_reserved("evidence", &given.reserved)?;
            let summarise = |skin: &FfRestingSkin| -> Result<_> {
                let count = joints.joint_count();
                let RestingSkin { positions, triangles, joints, weights, pose_indices } =
                    skin.read(count)?;
                Ok(SkinSummary::new(
                    count,
                    &positions,
                    &triangles,
                    &joints,
                    &weights,
                    &pose_indices,
                )?)
            };
            let (skin, corrections) =
                (given.skin.map(summarise).transpose()?, corrections_from(given.corrections)?);
            // SAFETY: C promises this many pointers, each null or valid.
            let clips = unsafe { plain_clips(given.animations, given.animation_count) }?;
            let mut evidence =
                Evidence::default().with_clips(&clips).with_corrections(&corrections);
            (evidence.skin, evidence.reference) =
                (skin.as_ref(), given.reference.map(|pose| &pose.joints));
            FfAnatomy::new(skeleton.clone(), Anatomy::find(joints, &evidence)?)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_anatomy_info(
    anatomy: Option<&FfAnatomy>,
    info: Option<&mut MaybeUninit<FfAnatomyInfo>>,
) -> FfStatus {
    guard(|| {
        require!(anatomy, info);
        let Body { anatomy, description, bones, .. } = &*anatomy.body;
        info.write(FfAnatomyInfo {
            description: description.as_ptr(),
            bones: bones.as_ptr(),
            bone_count: bones.len(),
            leg_count: anatomy.legs.len(),
            arm_count: anatomy.arms.len(),
            wing_count: anatomy.wings.len(),
            doubt_count: anatomy.doubts.len(),
            detached_count: anatomy.detached.len(),
            space: space_of(anatomy, Quat::IDENTITY),
            floor: anatomy.floor,
            size: anatomy.size,
            is_upright: anatomy.is_upright.into(),
            root: anatomy.root as i32,
            hips: anatomy.hips as i32,
            chest: index_or_none(anatomy.chest()),
            head: index_or_none(anatomy.head),
            jaw: index_or_none(anatomy.jaw),
            reserved: [0; 16],
        });
        Ok(())
    })
}

/// Writes the indices of the joints of an FF_BODY_*, and their `count`, which may be 0. With `joints`
/// empty, it only counts.
#[unsafe(no_mangle)]
pub extern "C" fn ff_anatomy_joints(
    anatomy: Option<&FfAnatomy>,
    part: u32,
    joints: FfOutput,
    count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(anatomy, count);
        let Body { anatomy, skeleton, .. } = &*anatomy.body;
        let loose = |kind| {
            let all = anatomy.loose_joints(&skeleton.rig.skeleton).into_iter();
            all.filter(|it| it.1 == kind).map(|it| it.0).collect()
        };
        let pair = |pair: [Option<usize>; 2]| pair.into_iter().flatten().collect();
        let found: Vec<usize> = match part {
            FF_BODY_SPINE => anatomy.spine.clone(),
            FF_BODY_NECK => anatomy.neck.clone(),
            FF_BODY_TAIL => anatomy.tail.clone(),
            FF_BODY_EYES => pair(anatomy.eyes),
            FF_BODY_LIDS => pair(anatomy.lids),
            FF_BODY_EARS => pair(anatomy.ears),
            FF_BODY_LOOSE_TAIL => loose(LooseKind::Tail),
            FF_BODY_LOOSE_EARS => loose(LooseKind::Ear),
            FF_BODY_LOOSE_HAIR => loose(LooseKind::Hair),
            other => return Err(Failure::unknown("part", other, "FF_BODY_*")),
        };
        joints.optional("joints", found.len())?.copy(&found);
        count.write(found.len());
        Ok(())
    })
}

/// Describes one of the limbs of a `kind`, an FF_LIMB_*. They come pair by pair from the back, left
/// and then right.
#[unsafe(no_mangle)]
pub extern "C" fn ff_anatomy_limb(
    anatomy: Option<&FfAnatomy>,
    kind: u32,
    index: u32,
    info: Option<&mut MaybeUninit<FfLimbInfo>>,
) -> FfStatus {
    guard(|| {
        require!(anatomy, info);
        let anatomy = &anatomy.body.anatomy;
        let limb = match kind {
            FF_LIMB_LEG => nth("leg", &anatomy.legs, index)?,
            FF_LIMB_ARM => nth("arm", &anatomy.arms, index)?,
            FF_LIMB_WING => nth("wing", &anatomy.wings, index)?,
            other => return Err(Failure::unknown("kind", other, "FF_LIMB_*")),
        };
        info.write(FfLimbInfo {
            joints: std::array::from_fn(|at| index_or_none(limb.articulation().nth(at))),
            joint_count: limb.articulation().count() as u32,
            bend: limb.bends.first().map_or(Vec3::ZERO, |bend| bend.points).into(),
            toe: index_or_none(limb.toe),
            sole: limb.sole.map(FfVec3::from),
            tip: limb.tip.into(),
            is_left: (limb.side == Side::Left).into(),
            pair: limb.pair as u32,
            reserved: [0; 8],
        });
        Ok(())
    })
}

/// Gives the skeleton that an anatomy is of.
#[unsafe(no_mangle)]
pub extern "C" fn ff_anatomy_skeleton(
    anatomy: Option<&FfAnatomy>,
    result: Option<&mut MaybeUninit<*mut FfSkeleton>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(anatomy);
            Ok(anatomy.body.skeleton.clone())
        })
    })
}
