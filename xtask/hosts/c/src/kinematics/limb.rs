//! Arms and legs.

use std::mem::MaybeUninit;

use ff_kinematics::{Limb, LimbGoal, two_bone_elbow};

use super::FfSolveReport;
use super::pose::FfPose;
use crate::array::{FfInput, objects};
use crate::convert::check_reserved;
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfQuat, FfVec3};

/// An arm or a leg. Characters can share one.
#[derive(Clone)]
pub struct FfLimb {
    pub(super) limb: Limb,
}

impl Object for FfLimb {}

/// A C array of limbs, which must be as for [`objects`].
pub(super) unsafe fn limbs(
    name: &str,
    limbs: *const Option<&FfLimb>,
    count: usize,
) -> Result<Vec<Limb>> {
    // SAFETY: the caller's promise is the same.
    Ok(unsafe { objects(name, limbs, count) }?.into_iter().map(|it| it.limb).collect())
}

/// What a limb is asked to do in one frame.
#[repr(C)]
pub struct FfLimbGoal<'a> {
    /// Where the tip should be. If null, the bones are left alone.
    pub target: Option<&'a FfVec3>,
    /// A point that the elbow or knee faces. If null, the incoming pose's bend is carried along.
    pub pole: Option<&'a FfVec3>,
    /// The tip's rotation. If null, it keeps its local one.
    pub rotation: Option<&'a FfQuat>,
    /// Further radians about the line from root to target.
    pub twist: f32,
    /// The share of the limb's length over which it eases into full stretch. About 0.03 stops a
    /// knee from snapping straight.
    pub softness: f32,
    pub reserved: [u32; 8],
}

/// The elbow of two bones that start at `root`, reach for `target` and bend toward the point
/// `pole`. It needs no skeleton.
#[unsafe(no_mangle)]
pub extern "C" fn ff_two_bone_elbow(
    root: FfVec3,
    upper_length: f32,
    lower_length: f32,
    target: FfVec3,
    pole: FfVec3,
    elbow: Option<&mut MaybeUninit<FfVec3>>,
) -> FfStatus {
    guard(|| {
        require!(elbow);
        let (root, target, pole) = (root.into(), target.into(), pole.into());
        elbow.write(two_bone_elbow(root, upper_length, lower_length, target, pole)?.into());
        Ok(())
    })
}

/// Makes a limb from three joint indices (hip, knee, ankle), or a digitigrade one from four (hip,
/// knee, hock, paw). `bend` is the way that the knee points in `rest`, in case the limb is straight
/// there.
#[unsafe(no_mangle)]
pub extern "C" fn ff_limb_create(
    rest: Option<&FfPose>,
    joints: FfInput,
    bend: FfVec3,
    result: Option<&mut MaybeUninit<*mut FfLimb>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest);
            let (parents, model, bend) = (&rest.parents, &rest.now.model, bend.into());
            let limb = match joints.to_vec("joints")?[..] {
                [root, middle, tip] => Limb::two_bone(parents, model, [root, middle, tip], bend)?,
                [hip, knee, hock, paw] => {
                    Limb::digitigrade(parents, model, [hip, knee, hock, paw], bend)?
                }
                _ => return Err(Failure::new(FF_ERROR_LENGTH, "`joints` needs 3 or 4 elements")),
            };
            Ok(FfLimb { limb })
        })
    })
}

/// Turns the limb toward its goal. `weight` is from 0, which changes nothing, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ff_limb_solve(
    limb: Option<&FfLimb>,
    goal: Option<&FfLimbGoal<'_>>,
    weight: f32,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(limb, goal, pose);
        check_reserved("goal", &goal.reserved)?;
        let mut wanted = LimbGoal::default().with_twist(goal.twist).with_softness(goal.softness);
        wanted.target = goal.target.map(|&target| target.into());
        wanted.pole = goal.pole.map(|&pole| pole.into());
        wanted.rotation = goal.rotation.map(|&rotation| rotation.into());
        put(report, limb.limb.solve(&wanted, weight, &mut pose.solvable()?)?.into());
        Ok(())
    })
}
