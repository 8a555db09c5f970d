//! An upper body from a head and two hands.

use std::mem::MaybeUninit;

use ff_kinematics::{Tracking, UpperBodyJoints, UpperBodyRig, UpperBodySettings, UpperBodyState};

use super::FfSolveReport;
use super::pose::FfPose;
use crate::array::FfInput;
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfQuat, FfSpace, FfVec3};

/// The player's build, and the axes of the space in which head and hands are tracked.
#[repr(C)]
pub struct FfUpperBodySettings {
    /// The player's standing height: a length.
    pub height: f32,
    /// The length from one shoulder joint to the other.
    pub shoulder_width: f32,
    /// The length by which the shoulders sit behind the head's tracked point.
    pub shoulders_behind: f32,
    /// The length by which they sit below it.
    pub shoulders_below: f32,
    /// The hands' share of the shoulders' yaw. The rest is the head's.
    pub hands_share: f32,
    /// The most radians that a clavicle follows a long reach.
    pub max_clavicle_angle: f32,
    /// The most radians that the torso leans as the head sinks. Use 0 for a seated player.
    pub max_lean: f32,
    /// Seconds for an elbow to swivel halfway to where it should point.
    pub swivel_half_life: f32,
    /// The fastest that an elbow swivels, in radians per second.
    pub max_swivel_speed: f32,
    pub up: FfVec3,
    pub forward: FfVec3,
    pub left: FfVec3,
    pub reserved: [u32; 8],
}

mirror!(FfUpperBodySettings, UpperBodySettings:
    height, shoulder_width, shoulders_behind, shoulders_below, hands_share, max_clavicle_angle,
    max_lean, swivel_half_life, max_swivel_speed, up, forward, left);

/// The indices of the joints that an upper body drives.
#[repr(C)]
pub struct FfUpperBodyJoints {
    /// None or one. It is moved and turned to carry the shoulders to the player's.
    pub pelvis: FfInput,
    /// Up to eight, ending with the one that carries the arms.
    pub spine: FfInput,
    /// None or one.
    pub head: FfInput,
    /// The clavicle, if there is one, then the shoulder, elbow and wrist.
    pub left_arm: FfInput,
    pub right_arm: FfInput,
    /// No joints, but none or two FfQuat: each wrist's rotation, left first, when its fingers point
    /// forward with the palm down. If empty, the rest pose has straight wrists and thumbs forward.
    pub neutral_hands: FfInput,
    pub reserved: [u32; 16],
}

/// A tracked head or wrist. With no rotation, a head faces forward, and a hand's fingers point
/// forward with the palm down.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfTracker {
    pub position: FfVec3,
    pub rotation: FfQuat,
}

/// One character's torso, head and arms, following three trackers.
#[derive(Clone)]
pub struct FfUpperBody {
    rig: UpperBodyRig,
    settings: UpperBodySettings,
    state: UpperBodyState,
}

impl Object for FfUpperBody {
    fn reset(&mut self) {
        self.state.reset();
    }
}

fn at_most_one(name: &str, joints: &FfInput) -> Result<Option<usize>> {
    match joints.to_vec(name)?[..] {
        [] => Ok(None),
        [joint] => Ok(Some(joint)),
        _ => Err(Failure::new(FF_ERROR_LENGTH, format!("`{name}` needs at most one element"))),
    }
}

/// A player 1.75 m tall.
#[unsafe(no_mangle)]
pub extern "C" fn ff_upper_body_settings_default(space: FfSpace) -> FfUpperBodySettings {
    let mut settings = UpperBodySettings::default().scaled(space.units_per_metre);
    settings.left = space.left.into();
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// `rest` is upright and faces forward, such as a T or A pose.
#[unsafe(no_mangle)]
pub extern "C" fn ff_upper_body_create(
    rest: Option<&FfPose>,
    joints: Option<&FfUpperBodyJoints>,
    settings: Option<&FfUpperBodySettings>,
    result: Option<&mut MaybeUninit<*mut FfUpperBody>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, joints, settings);
            check_reserved("joints", &joints.reserved)?;
            let settings = settings.to_rust("settings")?;
            let driven = UpperBodyJoints {
                pelvis: at_most_one("pelvis", &joints.pelvis)?,
                spine: &joints.spine.to_vec("spine")?,
                head: at_most_one("head", &joints.head)?,
                left_arm: &joints.left_arm.to_vec("left_arm")?,
                right_arm: &joints.right_arm.to_vec("right_arm")?,
            };
            let mut rig = UpperBodyRig::new(&rest.parents, &rest.now.model, &driven, &settings)?;
            if let [left, right] = joints.neutral_hands.to_optional_vec("neutral_hands", 2)?[..] {
                rig = rig.with_neutral_hands(left, right)?;
            }
            Ok(FfUpperBody { rig, settings, state: UpperBodyState::default() })
        })
    })
}

/// Turns a pose that is fresh from the animation to follow the trackers. `head` is between the
/// eyes. A hand that is not tracked is null. `weight` is from 0, which leaves the pose alone, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ff_upper_body_step(
    body: Option<&mut FfUpperBody>,
    head: Option<&FfTracker>,
    left_hand: Option<&FfTracker>,
    right_hand: Option<&FfTracker>,
    weight: f32,
    seconds: f64,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(body, head, pose);
        let place = |tracker: &FfTracker| (tracker.position.into(), tracker.rotation.into());
        let tracking = Tracking {
            head: place(head),
            left_hand: left_hand.map(place),
            right_hand: right_hand.map(place),
        };
        let mut state = body.state.clone();
        let solved = state.step(&body.settings, &tracking, duration("seconds", seconds)?)?;
        put(report, body.rig.solve(&solved, weight, &mut pose.solvable()?)?.into());
        body.state = state;
        Ok(())
    })
}
