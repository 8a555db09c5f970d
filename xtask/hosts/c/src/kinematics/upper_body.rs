//! An upper body from a head and two hands.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ff_kinematics::{
    Arm, Tracking, UpperBody, UpperBodyJoints, UpperBodyRig, UpperBodySettings, UpperBodyState,
};

use super::FfSolveReport;
use super::lines::{FfDrawLine, pen};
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

/// One of the player's arms, as it was solved.
#[repr(C)]
pub struct FfArmInfo {
    pub shoulder: FfVec3,
    pub elbow: FfVec3,
    /// At the tracked hand, unless that is out of reach.
    pub wrist: FfVec3,
    /// The unit direction in which the elbow points. A straight arm has one too.
    pub elbow_direction: FfVec3,
    /// Radians by which the elbow is bent: 0 for a straight arm.
    pub elbow_bend: f32,
    /// Radians about the line from shoulder to wrist: 0 with the elbow down, and positive outward.
    pub elbow_swivel: f32,
    /// Radians by which the clavicle has followed the hand.
    pub clavicle_angle: f32,
    pub reserved: [u32; 5],
}

impl From<&Arm> for FfArmInfo {
    fn from(arm: &Arm) -> Self {
        let Arm { elbow_bend, elbow_swivel, clavicle_angle, .. } = *arm;
        let [shoulder, elbow, wrist, elbow_direction] =
            [arm.shoulder, arm.elbow, arm.wrist, arm.elbow_direction].map(FfVec3::from);
        let reserved = [0; 5];
        Self {
            shoulder,
            elbow,
            wrist,
            elbow_direction,
            elbow_bend,
            elbow_swivel,
            clavicle_angle,
            reserved,
        }
    }
}

/// The player's upper body, as it was solved.
#[repr(C)]
pub struct FfUpperBodyInfo {
    /// Midway between the shoulders.
    pub chest: FfVec3,
    /// The torso's yaw and lean, from upright and facing forward.
    pub chest_rotation: FfQuat,
    /// The height of `chest` along up.
    pub shoulder_height: f32,
    /// Radians by which the shoulders have turned to the left.
    pub shoulder_yaw: f32,
    pub left: FfArmInfo,
    pub right: FfArmInfo,
    pub reserved: [u32; 7],
}

/// One character's torso, head and arms, following three trackers.
#[derive(Clone)]
pub struct FfUpperBody {
    rig: UpperBodyRig,
    settings: UpperBodySettings,
    state: UpperBodyState,
    solved: Option<UpperBody>,
}

impl Object for FfUpperBody {
    fn reset(&mut self) {
        self.state.reset();
        self.solved = None;
    }
}

impl FfUpperBody {
    fn solved(&self) -> Result<&UpperBody> {
        self.solved
            .as_ref()
            .ok_or_else(|| Failure::invalid("the upper body has not been stepped yet"))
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
            Ok(FfUpperBody { rig, settings, state: UpperBodyState::default(), solved: None })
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
        (body.state, body.solved) = (state, Some(solved));
        Ok(())
    })
}

/// Describes what the last step solved.
#[unsafe(no_mangle)]
pub extern "C" fn ff_upper_body_info(
    body: Option<&FfUpperBody>,
    info: Option<&mut MaybeUninit<FfUpperBodyInfo>>,
) -> FfStatus {
    guard(|| {
        require!(body, info);
        let UpperBody { chest, chest_rotation, shoulder_height, shoulder_yaw, left, right, .. } =
            body.solved()?;
        info.write(FfUpperBodyInfo {
            chest: (*chest).into(),
            chest_rotation: (*chest_rotation).into(),
            shoulder_height: *shoulder_height,
            shoulder_yaw: *shoulder_yaw,
            left: left.into(),
            right: right.into(),
            reserved: [0; 7],
        });
        Ok(())
    })
}

/// Draws what the last step solved: the neck and shoulders in white, clavicles in yellow, the left arm
/// in blue, the right in red, and hands in green.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_upper_body_draw(
    body: Option<&FfUpperBody>,
    draw: FfDrawLine,
    user: *mut c_void,
) -> FfStatus {
    guard(|| {
        require!(body);
        // SAFETY: C promises a function for its own `user`.
        let pen = unsafe { pen(draw, user) }?;
        body.solved()?.debug_lines(pen);
        Ok(())
    })
}
