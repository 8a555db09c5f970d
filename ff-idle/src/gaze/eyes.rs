//! Turns a head's eyes to where its gaze is.

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, vec2};

use super::GazeFrame;
use crate::Error;
use crate::table::check_length;

/// The furthest that an eye turns to the side, and up or down, in radians.
const RANGE: Vec2 = vec2(0.6, 0.4);

/// The eyes of a rig. Any number of characters can share them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eyes {
    joint_count: usize,
    head: usize,
    /// Left, up and forward, in the head's axes.
    axes: Mat3,
    /// Each eye's joint, and its own axes for a turn to the left and for one upward.
    joints: [Option<(usize, Vec3, Vec3)>; 2],
}

impl Eyes {
    /// For a `head` that faces `forward` in the rest pose. With no `joints`, the eyes only give their
    /// angles, for [morph targets](crate::MorphBinding).
    ///
    /// # Errors
    ///
    /// If a joint is out of range or has an unusable rest transform, or the directions are parallel.
    pub fn new(
        rest_model_pose: &[Affine3A],
        head: usize,
        joints: [Option<usize>; 2],
        up: Vec3,
        forward: Vec3,
    ) -> Result<Self, Error> {
        let (joint_count, up) = (rest_model_pose.len(), up.normalize_or_zero());
        let left = up
            .cross(forward.normalize_or_zero())
            .try_normalize()
            .ok_or(Error::InvalidDirections)?;
        let axes_in = |joint: usize| {
            let rest =
                rest_model_pose.get(joint).ok_or(Error::JointOutOfRange { joint, joint_count })?;
            let to_joint = inverse(rest).ok_or(Error::InvalidRestPose { joint })?;
            Ok([left, up, left.cross(up)].map(|axis| (to_joint * axis).normalize_or_zero()))
        };
        let mut eyes = [None; 2];
        for (eye, joint) in eyes.iter_mut().zip(joints) {
            let Some(joint) = joint else { continue };
            let [left, up, forward] = axes_in(joint)?;
            let [yaw, pitch] = [left, up].map(|toward| forward.cross(toward).normalize_or(Vec3::Y));
            *eye = Some((joint, yaw, pitch));
        }
        let [left, up, forward] = axes_in(head)?;
        Ok(Self { joint_count, head, axes: Mat3::from_cols(left, up, forward), joints: eyes })
    }

    /// The same eyes in a left-handed space, where the head's left is `forward × up`.
    #[must_use]
    pub fn left_handed(mut self) -> Self {
        self.axes.x_axis = -self.axes.x_axis;
        self.joints.iter_mut().flatten().for_each(|(_, yaw, _)| *yaw = -*yaw);
        self
    }

    /// Whether it turns any joint.
    pub fn has_joints(&self) -> bool {
        self.joints != [None; 2]
    }

    /// Adds the gaze to the eyes' local rotations. `model_pose` is this frame's, with the head already
    /// turned. Gives the radians that they look to the left and upward.
    ///
    /// # Errors
    ///
    /// If a slice does not have one entry per joint.
    pub fn aim(
        &self,
        frame: &GazeFrame,
        model_pose: &[Affine3A],
        rotations: &mut [Quat],
    ) -> Result<Vec2, Error> {
        check_length("model_pose", model_pose.len(), self.joint_count)?;
        check_length("rotations", rotations.len(), self.joint_count)?;
        let to_head = inverse(&model_pose[self.head]).unwrap_or(Mat3::ZERO);
        let angles_from = |joint: usize| {
            let offset = to_head * (frame.eyes.point - Vec3::from(model_pose[joint].translation));
            let Vec3 { x: left, y: up, z: ahead } =
                (self.axes.transpose() * offset).normalize_or(Vec3::Z);
            let angles =
                vec2(vec2(ahead, left).to_angle(), vec2(vec2(ahead, left).length(), up).to_angle());
            // They let go of what is behind the head, where they would flick from side to side.
            let interest = frame.eyes.weight * (1.0 + 2.0 * ahead).clamp(0.0, 1.0);
            (angles.clamp(-RANGE, RANGE) * interest + frame.saccade).clamp(-RANGE, RANGE)
        };
        for &(joint, yaw, pitch) in self.joints.iter().flatten() {
            let angles = angles_from(joint);
            rotations[joint] *=
                Quat::from_axis_angle(yaw, angles.x) * Quat::from_axis_angle(pitch, angles.y);
        }
        Ok(angles_from(self.head))
    }
}

fn inverse(joint: &Affine3A) -> Option<Mat3> {
    let is_usable = joint.is_finite() && joint.matrix3.determinant().is_normal();
    is_usable.then(|| joint.matrix3.inverse().into())
}
