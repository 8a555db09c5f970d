//! Puts a solved upper body on a skeleton.

use glam::{Affine3A, Quat, Vec3};

use super::{Arm, UpperBody, UpperBodySettings};
use crate::decompose::orientation;
use crate::ik_pose::Space;
use crate::turn::{about, direction, frame};
use crate::{Error, IkPose, Limb, LimbGoal, SolveReport, check};

const MAX_SPINE: usize = 8;
/// The spine, pelvis and head, and four joints of each arm.
const MAX_JOINTS: usize = MAX_SPINE + 10;

/// The joints of a skeleton that an [`UpperBodyRig`] drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpperBodyJoints<'a> {
    /// If given, it is moved and yawed to carry the avatar's shoulders to the player's.
    pub pelvis: Option<usize>,
    /// Up to eight joints that share the torso's turn, from the lowest to the one that carries
    /// the arms. With none, the torso is left alone.
    pub spine: &'a [usize],
    /// If given, it takes the tracked head's rotation.
    pub head: Option<usize>,
    /// Clavicle, shoulder, elbow and wrist. Leave out the clavicle if there is none.
    pub left_arm: &'a [usize],
    /// Clavicle, shoulder, elbow and wrist. Leave out the clavicle if there is none.
    pub right_arm: &'a [usize],
}

/// A joint, and its model-space orientation when what drives it has no rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Driven {
    joint: usize,
    neutral: Quat,
}

impl Driven {
    fn new(joint: usize, rest: &[Affine3A]) -> Self {
        Self { joint, neutral: orientation(&rest[joint]) }
    }

    fn drive(&self, rotation: Quat, pose: &mut IkPose<'_>) {
        pose.orient(self.joint, rotation * self.neutral);
        pose.refresh(self.joint);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct ArmRig {
    clavicle: Option<usize>,
    limb: Limb,
    /// The wrist's orientation with the fingers forward and the palm down.
    neutral_hand: Quat,
}

impl ArmRig {
    fn new(
        parents: &[i16],
        rest: &[Affine3A],
        (name, joints): (&'static str, &[usize]),
        forward: Vec3,
        inward: Vec3,
    ) -> Result<Self, Error> {
        check::chain(parents, rest, joints)?;
        let (clavicle, [shoulder, elbow, wrist]) = match *joints {
            [clavicle, a, b, c] => (Some(clavicle), [a, b, c]),
            [a, b, c] => (None, [a, b, c]),
            _ => return Err(Error::InvalidInput { name, expected: "three or four joints" }),
        };
        let limb = Limb::two_bone(parents, rest, [shoulder, elbow, wrist], -forward)?;
        let forearm = Vec3::from(rest[wrist].translation - rest[elbow].translation);
        let fingers = direction(forearm).unwrap_or(-inward);
        // The thumb is forward, or inward to the extent that the forearm itself points forward.
        let thumb = forward + inward * fingers.dot(forward);
        let to_neutral = frame(forward, inward) * frame(fingers, thumb).conjugate();
        Ok(Self { clavicle, limb, neutral_hand: to_neutral * orientation(&rest[wrist]) })
    }

    fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        self.clavicle.into_iter().chain(self.limb.joints().iter().copied())
    }

    fn drive(&self, body: &UpperBody, arm: &Arm, pose: &mut IkPose<'_>) {
        let Some((wrist, rotation)) = arm.hand else { return };
        if let Some(clavicle) = self.clavicle {
            // The clavicle turns from wherever the skeleton's own torso holds it.
            pose.turn(&Space::MODEL, clavicle, body.clavicle_rotation(arm));
            pose.refresh(clavicle);
        }
        let shoulder = pose.position(self.limb.root());
        let pole = shoulder + arm.elbow_direction * self.limb.length(pose.model);
        let goal = LimbGoal::at(wrist).with_pole(pole).with_rotation(rotation * self.neutral_hand);
        self.limb.reach(&goal, pose);
    }
}

/// The upper body of a skeleton, which follows an [`UpperBody`].
///
/// The avatar keeps its own proportions, and its wrists go to the tracked hands.
#[derive(Clone, Debug, PartialEq)]
pub struct UpperBodyRig {
    pelvis: Option<Driven>,
    spine: heapless::Vec<Driven, MAX_SPINE>,
    head: Option<Driven>,
    arms: [ArmRig; 2],
}

impl UpperBodyRig {
    /// `rest` is an upright model pose that faces `settings.forward`, such as a T or A pose, with
    /// straight wrists and the thumbs forward. For other hands, see [`Self::with_neutral_hands`].
    ///
    /// # Errors
    ///
    /// If the hierarchy, `rest` or a setting is invalid, a list has too few or too many joints, or
    /// the joints do not descend from one another as a body's do.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        joints: &UpperBodyJoints<'_>,
        settings: &UpperBodySettings,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        let axes = settings.checked_axes()?;
        check::input(joints.spine.len() <= MAX_SPINE, "spine", "at most eight joints")?;
        check::chain(parents, rest, joints.spine)?;
        check::chain(parents, rest, joints.pelvis.as_slice())?;
        check::chain(parents, rest, joints.head.as_slice())?;
        let (left, forward) = (axes.x_axis, axes.z_axis);
        let rig = Self {
            pelvis: joints.pelvis.map(|joint| Driven::new(joint, rest)),
            spine: joints.spine.iter().map(|&joint| Driven::new(joint, rest)).collect(),
            head: joints.head.map(|joint| Driven::new(joint, rest)),
            arms: [
                ArmRig::new(parents, rest, ("left_arm", joints.left_arm), forward, -left)?,
                ArmRig::new(parents, rest, ("right_arm", joints.right_arm), forward, left)?,
            ],
        };
        rig.check(parents, rest)?;
        let tops = [joints.left_arm[0], joints.right_arm[0]];
        check::apart(parents, tops.into_iter().chain(joints.head))?;
        Ok(rig)
    }

    /// Sets each wrist joint's model-space rotation for fingers that point forward, palm down.
    ///
    /// # Errors
    ///
    /// If a rotation is invalid.
    pub fn with_neutral_hands(mut self, left: Quat, right: Quat) -> Result<Self, Error> {
        self.arms[0].neutral_hand = check::rotation("left", left)?;
        self.arms[1].neutral_hand = check::rotation("right", right)?;
        Ok(self)
    }

    fn torso(&self) -> impl Iterator<Item = usize> {
        self.pelvis.iter().chain(&self.spine).map(|driven| driven.joint)
    }

    fn joints(&self) -> impl Iterator<Item = usize> {
        let arms = self.arms.iter().flat_map(ArmRig::joints);
        self.torso().chain(self.head.map(|head| head.joint)).chain(arms)
    }

    fn check(&self, parents: &[i16], model: &[Affine3A]) -> Result<(), Error> {
        type Chain = heapless::Vec<usize, MAX_JOINTS>;
        let to_head: Chain = self.torso().chain(self.head.map(|head| head.joint)).collect();
        check::chain(parents, model, &to_head)?;
        for arm in &self.arms {
            check::chain(parents, model, &self.torso().chain(arm.joints()).collect::<Chain>())?;
        }
        Ok(())
    }

    /// Turns the torso, head, clavicles, arms and hands to follow `body`. An arm whose hand is not
    /// tracked keeps the incoming pose, which must be fresh from the animation or the rest pose.
    ///
    /// `weight`, from 0 to 1, blends from the incoming pose to the solved one. The report is for
    /// the wrist that ends furthest from its hand.
    ///
    /// # Errors
    ///
    /// If `body` or the weight is invalid, or the joints do not fit this pose. The pose is then
    /// untouched.
    pub fn solve(
        &self,
        body: &UpperBody,
        weight: f32,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        check::share("weight", weight)?;
        check_body(body)?;
        self.check(pose.parents, pose.model)?;
        let pelvis_space = self.pelvis.map(|pelvis| pose.space_of(&[pelvis.joint])).transpose()?;
        for arm in &self.arms {
            pose.space_of(&[arm.limb.root()])?;
        }

        if weight > 0.0 {
            let before: heapless::Vec<_, MAX_JOINTS> =
                self.joints().map(|joint| (joint, pose.rotations[joint])).collect();
            let pelvis_before = self.pelvis.map(|at| (at.joint, pose.translations[at.joint]));
            self.drive(body, pelvis_space, pose);
            if weight < 1.0 {
                if let Some((joint, before)) = pelvis_before {
                    pose.translations[joint] = before.lerp(pose.translations[joint], weight);
                }
                before.iter().for_each(|&(joint, before)| pose.weigh(joint, before, weight));
                before.iter().for_each(|&(joint, _)| pose.refresh(joint));
            }
        }
        let reports = self.arms.iter().zip([body.left, body.right]).filter_map(|(rig, arm)| {
            Some(rig.limb.report(arm.hand?.0, u32::from(weight > 0.0), pose))
        });
        Ok(reports.fold(SolveReport::NOTHING_TO_DO, SolveReport::worst))
    }

    fn drive(&self, body: &UpperBody, pelvis_space: Option<Space>, pose: &mut IkPose<'_>) {
        if let Some(pelvis) = self.pelvis {
            let leftward_axis = body.axes.z_axis.cross(body.axes.x_axis);
            pelvis.drive(about(leftward_axis, body.shoulder_yaw), pose);
        }
        if let Some((chest, lower)) = self.spine.split_last() {
            let wanted = body.chest_rotation * chest.neutral;
            let turn = wanted * pose.orientation(chest.joint).conjugate();
            let part = Quat::IDENTITY.slerp(turn, 1.0 / self.spine.len() as f32);
            lower.iter().for_each(|driven| pose.turn(&Space::MODEL, driven.joint, part));
            pose.refresh(self.spine[0].joint);
            chest.drive(body.chest_rotation, pose);
        }
        if let Some((pelvis, space)) = self.pelvis.zip(pelvis_space) {
            let [left, right] = self.arms.map(|arm| pose.position(arm.limb.root()));
            pose.shift(&space, pelvis.joint, body.chest - left.midpoint(right));
            pose.refresh(pelvis.joint);
        }
        if let Some(head) = self.head {
            head.drive(body.head.1, pose);
        }
        self.arms[0].drive(body, &body.left, pose);
        self.arms[1].drive(body, &body.right, pose);
    }
}

/// The fields are public, so a caller may have changed them since the step.
fn check_body(body: &UpperBody) -> Result<(), Error> {
    let arm_is_finite = |arm: &Arm| {
        let (wrist, rotation) = arm.hand.unwrap_or_default();
        let points = [arm.clavicle, arm.shoulder, arm.elbow_direction, wrist];
        points.into_iter().all(check::in_range) && rotation.is_finite()
    };
    let finite = arm_is_finite(&body.left)
        && arm_is_finite(&body.right)
        && check::in_range(body.chest)
        && body.shoulder_yaw.is_finite()
        && (body.head.1 * body.chest_rotation).is_finite();
    check::input(finite, "body", check::POINT)
}
