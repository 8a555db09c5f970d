//! Shoulders and elbows from a tracked head and two tracked hands.

mod arm;
mod rig;
mod settings;
mod torso;

use core::time::Duration;

use glam::{Mat3, Quat, Vec3};

use arm::{Hand, Plane};
pub use rig::{UpperBodyJoints, UpperBodyRig};
pub use settings::UpperBodySettings;
use torso::Torso;

use crate::turn::arc;
use crate::{Error, SolveReport, check};

/// A wrist has arrived within this share of the arm's length.
const TOLERANCE: f32 = 1e-3;

/// The position and rotation of a head and two wrists, in model space.
///
/// With no rotation, the head faces forward, and a hand's fingers point forward, palm down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tracking {
    /// Between the eyes.
    pub head: (Vec3, Quat),
    /// `None` while it is not tracked.
    pub left_hand: Option<(Vec3, Quat)>,
    /// `None` while it is not tracked.
    pub right_hand: Option<(Vec3, Quat)>,
}

/// One solved arm, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arm {
    /// The inner end of the clavicle.
    pub clavicle: Vec3,
    /// The shoulder joint.
    pub shoulder: Vec3,
    /// The elbow joint.
    pub elbow: Vec3,
    /// Where the forearm ends: at the hand, unless that is out of reach.
    pub wrist: Vec3,
    /// The unit direction in which the elbow points. It is defined for a straight arm too.
    pub elbow_direction: Vec3,
    /// Radians by which the elbow is bent: 0 for a straight arm.
    pub elbow_bend: f32,
    /// Radians about the line from shoulder to wrist: 0 with the elbow down, positive outward.
    pub elbow_swivel: f32,
    /// Radians by which the clavicle has followed the hand.
    pub clavicle_angle: f32,
    /// The tracked hand. Without one, the arm hangs.
    pub hand: Option<(Vec3, Quat)>,
    /// The wrist's distance from the tracked hand.
    pub report: SolveReport,
}

/// A solved upper body, in model space. [`UpperBodyRig`] puts it on a skeleton.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UpperBody {
    /// The tracked head.
    pub head: (Vec3, Quat),
    /// Midway between the shoulders, before the clavicles move them.
    pub chest: Vec3,
    /// The torso's yaw and lean, from upright and facing forward.
    pub chest_rotation: Quat,
    /// The height of `chest` along up.
    pub shoulder_height: f32,
    /// Radians by which the shoulders have turned to the left, within a turn of zero.
    pub shoulder_yaw: f32,
    /// The left arm.
    pub left: Arm,
    /// The right arm.
    pub right: Arm,
    /// Left, up and forward.
    axes: Mat3,
    hand_length: f32,
}

impl UpperBody {
    /// Calls `line(from, to, colour)` for the neck and shoulders (white), clavicles (yellow), arms
    /// (left blue, right red) and hands with their thumbs (green).
    pub fn debug_lines(&self, mut line: impl FnMut(Vec3, Vec3, Vec3)) {
        let (yellow, green) = (Vec3::new(1.0, 0.8, 0.1), Vec3::new(0.1, 0.9, 0.2));
        let (blue, red) = (Vec3::new(0.1, 0.4, 1.0), Vec3::new(1.0, 0.15, 0.1));
        let (left, forward) = (self.axes.x_axis, self.axes.z_axis);
        let (head, facing) = self.head;
        line(self.chest, head, Vec3::ONE);
        line(head, head + facing * forward * (0.5 * self.hand_length), Vec3::ONE);
        line(self.left.clavicle, self.right.clavicle, Vec3::ONE);
        for (arm, colour, inward) in [(&self.left, blue, -left), (&self.right, red, left)] {
            line(arm.clavicle, arm.shoulder, yellow);
            line(arm.shoulder, arm.elbow, colour);
            line(arm.elbow, arm.wrist, colour);
            if let Some((wrist, rotation)) = arm.hand {
                line(wrist, wrist + rotation * forward * self.hand_length, green);
                line(
                    wrist,
                    wrist + rotation * (forward + inward) * (0.35 * self.hand_length),
                    green,
                );
            }
        }
    }

    /// The rotation of one arm's clavicle, on top of the torso's.
    fn clavicle_rotation(&self, arm: &Arm) -> Quat {
        arc(arm.clavicle - self.chest, arm.shoulder - arm.clavicle)
    }
}

/// What the upper-body solver remembers: where each elbow pointed. A copy is a snapshot.
///
/// ```
/// # use core::time::Duration;
/// # use ff_kinematics::{glam::*, *};
/// let head = (vec3(0.0, 1.68, 0.0), Quat::IDENTITY);
/// let hand = (vec3(0.2, 1.2, 0.25), Quat::IDENTITY);
/// let tracking = Tracking { head, left_hand: Some(hand), right_hand: None };
/// let settings = UpperBodySettings::default().with_height(1.8);
/// let body = UpperBodyState::default().step(&settings, &tracking, Duration::from_millis(11))?;
/// assert!(body.left.elbow.y < body.shoulder_height);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UpperBodyState {
    planes: [Option<Plane>; 2],
}

impl UpperBodyState {
    /// Finds the shoulders, clavicles and elbows for one frame of tracking.
    ///
    /// # Errors
    ///
    /// If a setting, position or rotation is invalid. The state is then untouched.
    pub fn step(
        &mut self,
        settings: &UpperBodySettings,
        tracking: &Tracking,
        time_step: Duration,
    ) -> Result<UpperBody, Error> {
        let axes = settings.checked_axes()?;
        let head = checked("head", tracking.head)?;
        let hands = [
            tracking.left_hand.map(|hand| checked("left_hand", hand)).transpose()?,
            tracking.right_hand.map(|hand| checked("right_hand", hand)).transpose()?,
        ];

        let from_model = axes.transpose();
        let head_axes = from_model * Mat3::from_quat(head.1) * axes;
        let wrists = hands.map(|hand| hand.map(|(wrist, _)| from_model * wrist));
        let torso = Torso::new(settings, from_model * head.0, head_axes, wrists);
        let (chest, torso_axes) = (axes * torso.centre, axes * torso.axes);

        let [left, right] = [(0, 1.0), (1, -1.0)].map(|(index, side)| {
            let to_model = Mat3 { x_axis: torso_axes.x_axis * side, ..torso_axes };
            let to_arm = to_model.transpose();
            let hand = hands[index].map(|(wrist, rotation)| Hand {
                wrist: to_arm * (wrist - chest),
                fingers: to_arm * (rotation * axes.z_axis),
                thumb: to_arm * (rotation * (axes.x_axis * -side)),
            });
            let solved = arm::solve(settings, hand, self.planes[index], time_step.as_secs_f32());
            self.planes[index] = Some(solved.plane);

            let [clavicle, shoulder, elbow, wrist] = solved.points.map(|at| chest + to_model * at);
            let report = hand.map_or(SolveReport::NOTHING_TO_DO, |hand| {
                let residual = hand.wrist.distance(solved.points[3]);
                let arrived = residual <= TOLERANCE * settings.arm_length();
                SolveReport { arrived, residual, iterations: 1 }
            });
            Arm {
                clavicle,
                shoulder,
                elbow,
                wrist,
                elbow_direction: to_model * solved.plane.elbow_side,
                elbow_bend: solved.elbow_bend,
                elbow_swivel: solved.elbow_swivel,
                clavicle_angle: solved.clavicle_angle,
                hand: hands[index],
                report,
            }
        });
        Ok(UpperBody {
            head,
            chest,
            chest_rotation: Quat::from_mat3(&(torso_axes * from_model)).normalize(),
            shoulder_height: torso.centre.y,
            shoulder_yaw: torso.yaw,
            left,
            right,
            axes,
            hand_length: 0.1 * settings.height,
        })
    }

    /// Forgets the elbows, so that the next step does not ease in from them. The state is relative
    /// to the torso, so a teleport or a snap turn needs no call.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}

fn checked(name: &'static str, (position, rotation): (Vec3, Quat)) -> Result<(Vec3, Quat), Error> {
    check::point(name, position)?;
    Ok((position, check::rotation(name, rotation)?))
}
