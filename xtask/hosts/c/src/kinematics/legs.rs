//! Warping a gait, and feet that stay where they were planted.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_kinematics::{Footfalls, Holds, Leg, Legs, LegsSettings, StepInput, Steps};
use glam::Vec3;

use super::FfSolveReport;
use super::limb::FfLimb;
use super::pose::FfPose;
use crate::array::{FfInput, list};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::resting_skin::{FfRestingSkin, RestingSkin};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfBool, FfMatrix, FfSpace, FfVec3, motion_from};

/// The space of some legs, and how they step.
#[repr(C)]
pub struct FfLegsSettings {
    pub up: FfVec3,
    pub forward: FfVec3,
    /// The floor's height: a length.
    pub floor: f32,
    /// The fewest leg lengths that a swinging foot is lifted.
    pub lift: f32,
    /// The share of a turn's curve that the spine bends by.
    pub bend: f32,
    pub reserved: [u32; 8],
}

mirror!(FfLegsSettings, LegsSettings: up, forward, floor, lift, bend);

/// A limb, and the foot at its end. An FfLimbInfo has these.
#[repr(C)]
pub struct FfLeg<'a> {
    pub limb: Option<&'a FfLimb>,
    /// The back and the front of the sole, at rest.
    pub sole: [FfVec3; 2],
    /// The joint at the ball of the foot, or -1.
    pub toe: i32,
    pub reserved: [u32; 5],
}

impl FfLeg<'_> {
    fn to_leg(&self) -> Result<Leg> {
        check_reserved("legs", &self.reserved)?;
        let limb = self.limb.ok_or_else(|| Failure::null("legs.limb"))?.limb;
        Ok(Leg::new(limb, self.sole.map(Vec3::from), self.toe.try_into().ok()))
    }
}

/// The joints that walk.
#[repr(C)]
pub struct FfLegsRig<'a> {
    /// From 1 to 8, which descend from `pelvis`.
    pub legs: *const FfLeg<'a>,
    pub leg_count: usize,
    /// The indices of the joints above the pelvis, up to the head, which bend into turns. It may be
    /// empty.
    pub spine: FfInput,
    /// With a skin, the feet stand on that. It may be null.
    pub skin: Option<&'a FfRestingSkin>,
    pub pelvis: u32,
    pub reserved: [u32; 15],
}

/// One foot in a gait.
#[repr(C)]
pub struct FfFootstep {
    /// The middle of its stance, on the floor.
    pub centre: FfVec3,
    pub is_planted: FfBool,
    /// If not, how far through its swing it is, from 0 to 1.
    pub swing: f32,
    /// The seconds until it is halfway through its next stance.
    pub lead: f32,
}

/// One frame of a gait.
#[repr(C)]
pub struct FfGaitInput<'a> {
    /// One per leg.
    pub feet: *const FfFootstep,
    /// From this frame's model space to the last frame's. Null if the character has not moved.
    pub motion: Option<&'a FfMatrix>,
    /// The body's, in lengths per second.
    pub velocity: FfVec3,
    /// The radians per second at which it turns about up.
    pub turn_rate: f32,
    /// The radians by which its hips turn toward the way that it strafes.
    pub twist: f32,
    /// Multiplies the pose's strides. Use 1 for none.
    pub stride: f32,
    pub reserved: [u32; 8],
}

/// One character's legs on a level floor, and where their feet are planted. Each call takes a pose
/// that is fresh from the animation. For uneven ground, follow it with ff_feet_step.
#[derive(Clone)]
pub struct FfLegs {
    legs: Arc<Legs>,
    steps: Steps,
    holds: Holds,
    footfalls: Footfalls,
    goals: Vec<Vec3>,
    contacts: Vec<bool>,
    feet: Vec<(Vec3, Option<f32>, f32)>,
}

impl Object for FfLegs {
    fn reset(&mut self) {
        (self.steps, self.holds, self.footfalls) = Default::default();
    }

    fn teleport(&mut self) {
        (self.steps, self.holds) = Default::default();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_legs_settings_default(space: FfSpace) -> FfLegsSettings {
    let settings = LegsSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// `rest` stands on the floor, with its soles flat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_legs_create(
    rest: Option<&FfPose>,
    rig: Option<&FfLegsRig<'_>>,
    settings: Option<&FfLegsSettings>,
    result: Option<&mut MaybeUninit<*mut FfLegs>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, rig, settings);
            check_reserved("rig", &rig.reserved)?;
            // SAFETY: C promises this many legs.
            let given = unsafe { list("legs", rig.legs, rig.leg_count) }?;
            let given = given.iter().map(FfLeg::to_leg).collect::<Result<Vec<_>>>()?;
            let (parents, model, spine) =
                (&rest.parents, &rest.now.model, rig.spine.to_vec("spine")?);
            let settings = settings.to_rust("settings")?;
            let mut legs =
                Legs::new(parents, model, rig.pelvis as usize, &given, &spine, &settings)?;
            if let Some(skin) = rig.skin {
                let RestingSkin { positions, joints, weights, pose_indices, .. } =
                    skin.read(parents.len())?;
                legs =
                    legs.with_skin(parents, model, &positions, &joints, &weights, &pose_indices)?;
            }
            Ok(FfLegs {
                legs: Arc::new(legs),
                steps: Steps::default(),
                holds: Holds::default(),
                footfalls: Footfalls::default(),
                goals: vec![Vec3::ZERO; given.len()],
                contacts: vec![false; given.len()],
                feet: vec![Default::default(); given.len()],
            })
        })
    })
}

/// Stride warping, for a character that you move `stride` times as far as its animation does. It
/// scales each foot's distance ahead of its hip, along `direction`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_legs_scale_strides(
    legs: Option<&FfLegs>,
    stride: f32,
    direction: FfVec3,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(legs, pose);
        put(
            report,
            legs.legs.scale_strides(stride, direction.into(), &mut pose.solvable()?)?.into(),
        );
        Ok(())
    })
}

/// Warps a gait to any speed, turn and strafe. It bends the spine, turns the hips, and puts each foot
/// on its print or on its way to the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_legs_step(
    legs: Option<&mut FfLegs>,
    input: Option<&FfGaitInput<'_>>,
    seconds: f64,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(legs, input, pose);
        check_reserved("input", &input.reserved)?;
        let FfLegs { legs, steps, feet, .. } = legs;
        // SAFETY: C promises one for each leg.
        let given = unsafe { list("feet", input.feet, feet.len()) }?;
        for (foot, given) in feet.iter_mut().zip(given) {
            *foot =
                (given.centre.into(), (given.is_planted == 0).then_some(given.swing), given.lead);
        }
        let gait = StepInput::new(feet)
            .with_motion(motion_from(input.motion))
            .with_velocity(input.velocity.into());
        let gait =
            gait.with_turn_rate(input.turn_rate).with_twist(input.twist).with_stride(input.stride);
        put(
            report,
            steps.step(legs, &gait, duration("seconds", seconds)?, &mut pose.solvable()?)?.into(),
        );
        Ok(())
    })
}

/// Puts each ankle at its FfVec3 in `goals`, as ff_retarget_pose gives them. No sole goes under the
/// floor. It remembers nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ff_legs_reach(
    legs: Option<&mut FfLegs>,
    goals: FfInput,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(legs, pose);
        goals.copy_to("goals", &mut legs.goals)?;
        put(report, legs.legs.reach(&legs.goals, &mut pose.solvable()?)?.into());
        Ok(())
    })
}

/// As ff_legs_reach, but a foot whose whole number in `contacts` is not 0 is brought to the floor, and
/// rolls on it with no slip. `motion` is as in FfGaitInput, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ff_legs_hold(
    legs: Option<&mut FfLegs>,
    goals: FfInput,
    contacts: FfInput,
    motion: Option<&FfMatrix>,
    seconds: f64,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(legs, pose);
        goals.copy_to("goals", &mut legs.goals)?;
        contacts.copy_to("contacts", &mut legs.contacts)?;
        let FfLegs { legs, holds, goals, contacts, .. } = legs;
        let (motion, time_step) = (motion_from(motion), duration("seconds", seconds)?);
        put(
            report,
            holds.step(legs, goals, contacts, motion, time_step, &mut pose.solvable()?)?.into(),
        );
        Ok(())
    })
}

/// Writes which feet have come down since the last call, for their sounds: bit 0 of `landed` for the
/// first leg, and so on.
#[unsafe(no_mangle)]
pub extern "C" fn ff_legs_footfalls(
    legs: Option<&mut FfLegs>,
    pose: Option<&FfPose>,
    landed: Option<&mut MaybeUninit<u32>>,
) -> FfStatus {
    guard(|| {
        require!(legs, pose, landed);
        let down = legs.footfalls.step(&legs.legs, &pose.parents, &pose.now.model)?;
        landed.write(down.map(|leg| 1 << leg).sum());
        Ok(())
    })
}
