//! Arms and legs of two or three segments, solved in closed form on a skeleton's pose.

mod goal;
mod in_model;
mod shape;

use glam::{Affine3A, Quat, Vec3};

pub use goal::LimbGoal;
use shape::{CLEAR_BEND, Shape, soften};

use crate::ik_pose::{Space, vector_in_joint};
use crate::turn::{arc, direction, distance, try_perpendicular};
use crate::{Error, IkPose, SolveReport, check};

/// A tip has arrived within this share of the limb's length.
const TOLERANCE: f32 = 1e-3;
/// Halvings in the search for the bend of an unevenly scaled limb.
const SEARCH_STEPS: u32 = 20;

/// An arm or leg of a skeleton: its joints, and the way that it bends.
///
/// The joints' local axes do not matter. Other joints, such as twist joints, may lie between the
/// named ones, and are carried along. Lengths are read from each pose that is solved.
///
/// ```
/// # use ff_kinematics::{glam::*, *};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut IkPose<'_>) -> Result<(), Error> {
/// let (shoulder, elbow, wrist) = (4, 5, 6);
/// let arm = Limb::two_bone(parents, rest, [shoulder, elbow, wrist], Vec3::NEG_Z)?;
///
/// // Each frame:
/// let report = arm.solve(&LimbGoal::at(vec3(0.3, 1.2, 0.4)), 1.0, pose)?;
/// println!("The hand is {} short of the handle.", report.residual);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// A two-bone limb repeats its tip.
    joints: [usize; 4],
    /// The joint whose space holds `knee`: the parent of the second joint.
    knee_space: usize,
    /// Where the knee or elbow points.
    knee: Vec3,
}

impl Limb {
    /// An arm or a human leg, from its shoulder, elbow and wrist, or its hip, knee and ankle.
    ///
    /// `rest` is any model pose of the skeleton. `bend` is the way that the elbow or knee points
    /// in it, such as forward for a knee; it is used only if the limb is within 11° of straight.
    /// A pose that is solved may lie up to 20° past straight, and the limb still bends that way.
    ///
    /// # Errors
    ///
    /// If the hierarchy or `rest` is invalid, a joint does not descend from the one before it or
    /// has zero scale, or `bend` is not finite.
    pub fn two_bone(
        parents: &[i16],
        rest: &[Affine3A],
        [root, middle, tip]: [usize; 3],
        bend: Vec3,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::chain(parents, rest, &[root, middle, tip])?;
        Self::new(parents, rest, [root, middle, tip, tip], bend)
    }

    /// A leg of three segments in a zigzag, from its hip, knee, hock and paw.
    ///
    /// Knee and hock fold together, so the last segment keeps the angle to the thigh that it has
    /// in the incoming pose. They straighten together toward full stretch.
    ///
    /// # Errors
    ///
    /// As for [`Limb::two_bone`], whose other arguments it shares.
    pub fn digitigrade(
        parents: &[i16],
        rest: &[Affine3A],
        joints: [usize; 4],
        bend: Vec3,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::chain(parents, rest, &joints)?;
        Self::new(parents, rest, joints, bend)
    }

    fn new(
        parents: &[i16],
        rest: &[Affine3A],
        joints: [usize; 4],
        bend: Vec3,
    ) -> Result<Self, Error> {
        check::point("bend", bend)?;
        let mut knee = bend;
        if let Some((shape, _)) = Shape::of(joints.map(|joint| rest[joint].translation.into())) {
            let first = shape.first_direction();
            let posed = first.cross(shape.bend());
            let hinted = try_perpendicular(first, bend).filter(|_| posed.length() < CLEAR_BEND);
            knee = hinted.unwrap_or(if posed.length() > 1e-4 { posed } else { Vec3::ZERO });
        }
        let knee_space = check::parent_index(parents[joints[1]]).unwrap_or(joints[0]);
        let knee = direction(vector_in_joint(rest, knee_space, knee)?).unwrap_or_default();
        Ok(Self { joints, knee_space, knee })
    }

    /// The three or four joints, root first.
    pub fn joints(&self) -> &[usize] {
        &self.joints[..if self.joints[2] == self.joints[3] { 3 } else { 4 }]
    }

    pub(crate) fn root(&self) -> usize {
        self.joints[0]
    }

    pub(crate) fn tip(&self) -> usize {
        self.joints[3]
    }

    /// The summed length of the segments in a model pose.
    pub(crate) fn length(&self, model: &[Affine3A]) -> f32 {
        let [a, b, c, d] = self.joints.map(|joint| Vec3::from(model[joint].translation));
        distance(a, b) + distance(b, c) + distance(c, d)
    }

    /// Turns the limb's joints toward `goal`, keeping each bone's twist.
    ///
    /// `weight`, from 0 to 1, blends the local rotations from the incoming pose to the solved one.
    /// The report gives the tip's distance from the target after blending; it has arrived within
    /// a thousandth of the limb's length.
    ///
    /// # Errors
    ///
    /// If the goal or weight is invalid, the joints are not a chain in this pose, or the limb
    /// hangs from a joint of zero scale. The pose is then untouched.
    pub fn solve(
        &self,
        goal: &LimbGoal,
        weight: f32,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        check::share("weight", weight)?;
        let (goal, space) = (goal.checked()?, pose.space_of(self.joints())?);
        Ok(self.solve_checked(&space, &goal, weight, pose))
    }

    /// [`Self::solve`], for a solver that has checked the limb and has since moved what it hangs
    /// from.
    pub(crate) fn reach(&self, goal: &LimbGoal, pose: &mut IkPose<'_>) -> SolveReport {
        let space = Space::above(pose.parents, pose.model, self.root());
        let weight = if space.is_ok() { 1.0 } else { 0.0 };
        self.solve_checked(&space.unwrap_or(Space::MODEL), goal, weight, pose)
    }

    fn solve_checked(
        &self,
        space: &Space,
        goal: &LimbGoal,
        weight: f32,
        pose: &mut IkPose<'_>,
    ) -> SolveReport {
        let mut iterations = 0;
        if weight > 0.0 {
            let before = self.joints.map(|joint| pose.rotations[joint]);
            if let Some(target) = goal.target {
                iterations = self.place_tip(space, target, goal, pose);
            }
            if let Some(rotation) = goal.rotation {
                pose.orient(self.tip(), rotation);
                pose.refresh(self.tip());
            }
            if weight < 1.0 {
                for (&joint, before) in self.joints().iter().zip(before) {
                    pose.weigh(joint, before, weight);
                }
                pose.refresh(self.root());
            }
        }
        goal.target.map_or(SolveReport::NOTHING_TO_DO, |at| self.report(at, iterations, pose))
    }

    pub(crate) fn report(&self, target: Vec3, iterations: u32, pose: &IkPose<'_>) -> SolveReport {
        let residual = distance(pose.position(self.tip()), target);
        let arrived = residual <= TOLERANCE * self.length(pose.model);
        SolveReport { arrived, residual, iterations }
    }

    /// Gives the number of passes.
    fn place_tip(
        &self,
        space: &Space,
        target: Vec3,
        goal: &LimbGoal,
        pose: &mut IkPose<'_>,
    ) -> u32 {
        let points = self.joints.map(|joint| space.point(pose.position(joint)));
        let Some((shape, length)) = Shape::of(points) else { return 0 };
        let knee_space = pose.model.get(self.knee_space).unwrap_or(&pose.model[self.root()]);
        let hinge = shape.hinge(space.vector(knee_space.transform_vector3(self.knee)));
        let target = space.point(target) / length;
        let target = if target.length() > 1e-6 { target } else { Vec3::ZERO };
        let pole = goal.pole.map(|pole| space.point(pole));
        let aim = shape.aim(hinge, target, pole, goal.twist * space.handedness());
        let distance = soften(target.length(), goal.softness);

        let before = self.joints.map(|joint| pose.rotations[joint]);
        let bend_to = |distance: f32, pose: &mut IkPose<'_>| {
            self.turn_segments(space, shape.turns(hinge, aim, distance), pose);
            space.point(pose.position(self.tip())) / length
        };
        let mut tip = bend_to(distance, pose);
        if self.is_evenly_scaled(pose) {
            return 1;
        }

        // A stretched bone changes the length of those below it as they turn. So search for the
        // distance to ask for, and then aim at the root, which is exact.
        let wanted = if goal.softness > 0.0 { distance } else { target.length() };
        let (mut near, mut far) = (0.0, 1.0);
        for _ in 0..SEARCH_STEPS {
            for (joint, rotation) in self.joints.into_iter().zip(before) {
                pose.rotations[joint] = rotation;
            }
            pose.refresh(self.root());
            let middle = 0.5 * (near + far);
            tip = bend_to(middle, pose);
            (near, far) = if tip.length() < wanted { (middle, far) } else { (near, middle) };
        }
        pose.turn(space, self.root(), arc(tip, aim.axis));
        pose.refresh(self.root());
        1 + SEARCH_STEPS
    }

    fn turn_segments(&self, space: &Space, turns: [Quat; 3], pose: &mut IkPose<'_>) {
        let mut inherited = Quat::IDENTITY;
        for (segment, turn) in self.joints().windows(2).zip(turns) {
            pose.turn(space, segment[0], inherited.conjugate() * turn);
            inherited = turn;
        }
        pose.refresh(self.root());
    }

    /// Whether every joint of the limb above its last segment is scaled alike on all axes.
    fn is_evenly_scaled(&self, pose: &IkPose<'_>) -> bool {
        let above = |&joint: &usize| check::parent_index(pose.parents[joint]);
        let last_turned = self.joints[self.joints().len() - 2];
        core::iter::successors(above(&last_turned), above)
            .take_while(|&joint| joint >= self.root())
            .filter_map(|joint| pose.scales.get(joint))
            .all(|scale| scale.abs().min_element() >= 0.9999 * scale.abs().max_element())
    }
}
