//! Turns a spine, neck and head so that the eyes face a point.

use core::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::ik_pose::{Space, vector_in_joint};
use crate::setters::setters;
use crate::turn::{about, angle_between, direction, perpendicular, ramp};
use crate::{Error, IkPose, SolveReport, check};

const MAX_JOINTS: usize = 16;
/// The gaze has arrived within this many radians.
const TOLERANCE: f32 = 1e-3;
/// Turning moves the eye, so the aim is found again from there, at most this often.
const MAX_PASSES: u32 = 32;
/// Radians from straight behind, above or below, over which an unreachable yaw is given up.
const BLIND_SPOT: f32 = 0.6;
/// The least radians that a target moves for each radian of yaw that is given up.
const LETTING_GO: f32 = 0.17;

/// The directions and overall limits of a [`LookAt`].
///
/// Limits count from `forward`, as carried by the joint that the chain hangs from. They never
/// undo the incoming pose: a clip that already looks further keeps that angle.
///
/// A head with a limit to its yaw lets go of a target that is nearly behind it or overhead. With
/// none, it follows all the way round while the joints under it unwind. With no limit to its pitch
/// either, it turns about as a target passes straight overhead, since it stays level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct LookAtSettings {
    /// The way that the head faces in the rest pose, in model space. Default +Z.
    pub forward: Vec3,
    /// The axis of yaw in the rest pose, in model space. Default +Y.
    pub up: Vec3,
    /// From the last joint to between the eyes, in the rest pose's model space. Default zero.
    pub eye_offset: Vec3,
    /// The largest turn to either side, in radians. From π on there is no limit. Default 1.4.
    pub max_yaw: f32,
    /// The largest angle upward, in radians. Default 0.9.
    pub max_pitch_up: f32,
    /// The largest angle downward, in radians. Default 1.
    pub max_pitch_down: f32,
}

impl Default for LookAtSettings {
    fn default() -> Self {
        Self {
            forward: Vec3::Z,
            up: Vec3::Y,
            eye_offset: Vec3::ZERO,
            max_yaw: 1.4,
            max_pitch_up: 0.9,
            max_pitch_down: 1.0,
        }
    }
}

impl LookAtSettings {
    setters!(
        with_forward => forward: Vec3,
        with_up => up: Vec3,
        with_eye_offset => eye_offset: Vec3,
        with_max_yaw => max_yaw: f32,
        with_max_pitch_up => max_pitch_up: f32,
        with_max_pitch_down => max_pitch_down: f32,
    );

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { eye_offset: self.eye_offset * factor, ..self }
    }

    /// The yaw and pitch to take for a `wanted` pair, starting from a `posed` one.
    fn limit(&self, wanted: Vec2, posed: Vec2, turns_freely: bool) -> Vec2 {
        let low = Vec2::new(-self.max_yaw, -self.max_pitch_down).min(posed);
        let high = Vec2::new(self.max_yaw, self.max_pitch_up).max(posed);
        let allowed = wanted.clamp(low, high);
        // Yaw jumps as a target crosses behind or overhead. Letting go first avoids the snap.
        let narrowest = LETTING_GO * self.max_yaw.clamp(1e-3, PI);
        let interest = |angle: f32, limit: f32, end: f32| {
            ramp(end, limit.max(end - BLIND_SPOT).min(end - narrowest), angle.abs())
        };
        let pitch_limit = if wanted.y > 0.0 { self.max_pitch_up } else { self.max_pitch_down };
        let overhead = interest(wanted.y, pitch_limit, FRAC_PI_2);
        let kept = match (turns_freely, pitch_limit < FRAC_PI_2) {
            (false, _) => overhead * interest(wanted.x, self.max_yaw, PI),
            (true, true) => share_of_yaw(overhead, wanted.x),
            (true, false) => 1.0,
        };
        Vec2::new(posed.x + (allowed.x - posed.x) * kept, allowed.y)
    }
}

/// Straight behind, a `share` of the turn to the left is not that share of the turn to the right,
/// unless it is none or all. So it becomes one of those as `yaw` nears π.
fn share_of_yaw(share: f32, yaw: f32) -> f32 {
    share + (ramp(0.8, 0.9, share) - share) * ramp(PI - BLIND_SPOT, PI, yaw.abs())
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    share: f32,
    max_angle: f32,
}

/// A chain of up to 16 joints, such as chest, neck and head, that shares the turn toward a point.
///
/// The turn is a yaw and a pitch, so the head keeps the roll that it has in the incoming pose.
///
/// ```
/// # use ff_kinematics::{glam::*, *};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut IkPose<'_>) -> Result<(), Error> {
/// let (neck, head) = (3, 4);
/// let look_at = LookAt::new(parents, rest, &[neck, head], &LookAtSettings::default())?;
///
/// // Each frame:
/// look_at.solve(Some(vec3(1.0, 1.5, 2.0)), 1.0, pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LookAt {
    joints: heapless::Vec<usize, MAX_JOINTS>,
    links: [Link; MAX_JOINTS],
    settings: LookAtSettings,
    /// In the space that the chain hangs in.
    body: Bearings,
    /// In the last joint's space.
    gaze: Vec3,
    /// In the last joint's space.
    eye: Vec3,
}

impl LookAt {
    /// A chain from `joints`, listed from the top of the hierarchy down to the head. They share
    /// the turn equally. `rest` is a model pose in which the head faces `settings.forward`.
    ///
    /// # Errors
    ///
    /// If the hierarchy, `rest` or a setting is invalid, there are no joints or more than 16, or a
    /// joint does not descend from the one before it or has zero scale.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        joints: &[usize],
        settings: &LookAtSettings,
    ) -> Result<Self, Error> {
        let settings = *settings;
        check::rest_pose(parents, rest)?;
        let (Ok(joints), Some(&head)) = (heapless::Vec::from_slice(joints), joints.last()) else {
            return Err(Error::InvalidInput { name: "joints", expected: "1 to 16 joints" });
        };
        check::chain(parents, rest, &joints)?;
        let (up, forward) = check::up_and_forward(settings.up, settings.forward)?;
        check::point("eye_offset", settings.eye_offset)?;
        check_limit("max_yaw", settings.max_yaw)?;
        check_limit("max_pitch_up", settings.max_pitch_up)?;
        check_limit("max_pitch_down", settings.max_pitch_down)?;

        let space = Space::above(parents, rest, joints[0])?;
        let up = direction(space.vector(up)).unwrap_or(up);
        let gaze = vector_in_joint(rest, head, settings.forward.normalize())?;
        Ok(Self {
            joints,
            links: [Link { share: 1.0, max_angle: f32::INFINITY }; MAX_JOINTS],
            settings,
            body: Bearings { up, forward: perpendicular(up, space.vector(forward)) },
            gaze,
            eye: vector_in_joint(rest, head, settings.eye_offset)?,
        })
    }

    /// Sets one joint's `share` of the turn, relative to the others' (1 by default), and the most
    /// radians that it may add to the incoming pose. The others take up what it cannot.
    ///
    /// # Errors
    ///
    /// If `joint` is not in the chain, or a value is negative or NaN.
    pub fn with_joint(mut self, joint: usize, share: f32, max_angle: f32) -> Result<Self, Error> {
        check::size("share", share)?;
        check_limit("max_angle", max_angle)?;
        let missing = Error::InvalidInput { name: "joint", expected: "one of the chain's joints" };
        let link = self.joints.iter().position(|&listed| listed == joint).ok_or(missing)?;
        self.links[link] = Link { share, max_angle };
        Ok(self)
    }

    /// Turns the chain toward `target`, a point in model space. `None` leaves the pose alone.
    ///
    /// `weight`, from 0 to 1, scales the turn. The report gives the angle left between the gaze
    /// and the target; it has arrived within a thousandth of a radian.
    ///
    /// # Errors
    ///
    /// If the target or weight is invalid, the joints are not a chain in this pose, or the chain
    /// hangs from a joint of zero scale. The pose is then untouched.
    pub fn solve(
        &self,
        target: Option<Vec3>,
        weight: f32,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        check::share("weight", weight)?;
        let space = pose.space_of(&self.joints)?;
        let Some(target) = target else { return Ok(SolveReport::NOTHING_TO_DO) };
        check::point("target", target)?;

        let mut iterations = 0;
        if weight > 0.0 {
            let posed = self.body.angles(space.vector(self.sight(pose).1)).unwrap_or_default();
            let change;
            (change, iterations) = self.find_change(&space, space.point(target), posed, pose);
            let mut inherited = Quat::IDENTITY;
            for (&joint, turn) in self.joints.iter().zip(self.turns(posed, change, weight)) {
                if turn != inherited {
                    pose.turn(&space, joint, inherited.conjugate() * turn);
                }
                inherited = turn;
            }
            pose.refresh(self.joints[0]);
        }
        let (eye, gaze) = self.sight(pose);
        let residual = angle_between(gaze, target - eye);
        Ok(SolveReport { arrived: residual <= TOLERANCE, residual, iterations })
    }

    /// Whether the head can follow a target all the way round.
    fn turns_freely(&self) -> bool {
        self.settings.max_yaw >= PI && self.links.iter().all(|link| link.max_angle >= PI)
    }

    /// The eye's position and direction in model space.
    fn sight(&self, pose: &IkPose<'_>) -> (Vec3, Vec3) {
        let head = &pose.model[self.joints[self.joints.len() - 1]];
        (head.transform_point3(self.eye), head.transform_vector3(self.gaze))
    }

    /// The change of yaw and pitch that faces `target`, and the passes that it took to find.
    fn find_change(
        &self,
        space: &Space,
        target: Vec3,
        posed: Vec2,
        pose: &IkPose<'_>,
    ) -> (Vec2, u32) {
        let mut bones = [Vec3::ZERO; MAX_JOINTS];
        let mut end = self.sight(pose).0;
        for (bone, &joint) in bones.iter_mut().zip(&self.joints).rev() {
            *bone = space.vector(end - pose.position(joint));
            end = pose.position(joint);
        }
        let length: f32 = bones.iter().map(|bone| bone.length()).sum();

        let mut change = Vec2::ZERO;
        for pass in 1..=MAX_PASSES {
            let turns = self.turns(posed, change, 1.0);
            let eye: Vec3 = turns.zip(bones).map(|(turn, bone)| turn * bone).sum();
            let (sight, distance) = (target - eye, target.distance(eye));
            let Some(wanted) = self.body.angles(sight).filter(|_| distance > 1e-5 * length) else {
                return (change, pass);
            };
            let goal = self.settings.limit(wanted, posed, self.turns_freely()) - posed;
            if self.turns_freely() {
                change.x += TAU * libm::roundf((goal.x - change.x) / TAU);
            }
            let step = goal - change;
            // An eye that sticks out toward a near target would overshoot with a whole step.
            let lever = (eye.dot(sight) / distance).abs();
            change += step * (distance / (distance + lever)).min(1.0);
            if step.length() < 0.02 * TOLERANCE {
                return (change, pass);
            }
        }
        (change, MAX_PASSES)
    }

    /// Each joint's whole turn, with what it inherits, for a `change` of yaw and pitch.
    fn turns(&self, posed: Vec2, change: Vec2, weight: f32) -> impl Iterator<Item = Quat> {
        let undo = self.body.rotation(posed).conjugate();
        let (parts, free) = (self.parts(change.length()), self.turns_freely());
        parts.into_iter().take(self.joints.len()).scan(0.0, move |done, part| {
            *done += part * weight;
            let turned = *done > 0.0 && change != Vec2::ZERO;
            let yaw = if free { share_of_yaw(*done, posed.x + change.x) } else { *done };
            let turn = || self.body.rotation(posed + change * Vec2::new(yaw, *done)) * undo;
            Some(if turned { turn() } else { Quat::IDENTITY })
        })
    }

    /// The part of a turn of `angle` that each joint makes: by its share, up to its limit.
    fn parts(&self, angle: f32) -> [f32; MAX_JOINTS] {
        let links = &self.links[..self.joints.len()];
        let mut parts = [0.0; MAX_JOINTS];
        let mut left = 1.0;
        // Each round either finishes or takes one more joint to its limit.
        for _ in links {
            let most = |link: &Link| (link.max_angle / angle).min(1.0);
            let free = links.iter().zip(&parts).filter(|(link, part)| **part < most(link));
            let shares: f32 = free.map(|(link, _)| link.share).sum();
            if shares <= 0.0 || left <= 1e-6 {
                break;
            }
            for (link, part) in links.iter().zip(&mut parts) {
                *part = (*part + left * (link.share / shares)).min(most(link));
            }
            left = 1.0 - parts.iter().sum::<f32>();
        }
        parts
    }
}

fn check_limit(name: &'static str, limit: f32) -> Result<(), Error> {
    check::input(limit >= 0.0, name, "zero or more")
}

/// The unit axes from which yaw and pitch are measured.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bearings {
    up: Vec3,
    forward: Vec3,
}

impl Bearings {
    fn angles(&self, vector: Vec3) -> Option<Vec2> {
        let unit = direction(vector)?;
        let level = Vec2::new(unit.dot(self.forward), unit.dot(self.up.cross(self.forward)));
        let pitch = libm::atan2f(unit.dot(self.up), level.length());
        Some(Vec2::new(libm::atan2f(level.y, level.x), pitch))
    }

    fn rotation(&self, angles: Vec2) -> Quat {
        about(self.up, angles.x) * about(self.forward.cross(self.up), angles.y)
    }
}
