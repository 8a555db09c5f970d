//! Chains picked out of a skeleton, and solved on its pose.
//!
//! They are solved in the axes of the root's parent, where no scale above them matters. Below that,
//! a joint's axes are a rotation times one number, which is negative in a mirror.

mod problem;
mod state;

use glam::{Affine3A, Mat3, Quat, Vec3};
use heapless::{Vec, VecView};

use problem::{Lists, Problem};
pub use state::SkeletonState;

use super::joint::{Shape, Space};
use super::link::Link;
use super::room::Room;
use super::rotation::unit;
use super::{Bone, Error, FabrikSettings, Joint, MAX_TREE_CHAINS, debug};
use crate::check::{self, parent_index};
use crate::decompose::{inverse, orientation};
use crate::{IkPose, SolveReport};

/// A joint of the skeleton that the solver turns.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Member {
    joint: usize,
    /// The member above it.
    parent: Option<usize>,
    /// The child joint at which its bone ends.
    child: usize,
    /// Its axes at rest, with any mirror taken out.
    axes: Quat,
    /// Its bone's direction at rest, for when the bone has no length.
    direction: Vec3,
    limits: Joint,
}

/// The joints of a skeleton from one root to one or more tips, with up to `N` bones between them.
///
/// The joints' local axes do not matter, and lengths are read from each pose that is solved. Joints
/// above the root may have any scale. The root and those below it may be scaled evenly, and mirrored
/// as they are in the rest pose.
///
/// ```
/// # use ff_kinematics::{glam::*, *, fabrik::*};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut IkPose<'_>) -> Result<(), Error> {
/// let (base, tip) = (10, 16);
/// let tail = SkeletonChains::<6>::new(parents, rest, base, &[tip])?;
/// let mut state = SkeletonState::default();
///
/// // Each frame:
/// state.solve(&tail, &[Some(vec3(0.3, 1.0, -0.6))], 1.0, &FabrikSettings::default(), pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SkeletonChains<const N: usize> {
    /// Parents come before children, so the root is first.
    members: Vec<Member, N>,
    /// Each tip's joint, and the member above it.
    tips: Vec<(usize, usize), MAX_TREE_CHAINS>,
    /// From model space to the axes of the root's parent, at rest.
    from_rest: Mat3,
}

/// [`SkeletonChains`], with its size hidden.
#[derive(Clone, Copy)]
struct Chains<'a> {
    members: &'a VecView<Member>,
    tips: &'a VecView<(usize, usize)>,
    from_rest: &'a Mat3,
    room: &'static Room,
}

impl<const N: usize> SkeletonChains<N> {
    /// Chains from `root` to each of `tips`, with free joints. Chain `i` brings the origin of joint
    /// `tips[i]` to its target, and chains pull the joints that they share together.
    ///
    /// `rest` is the model pose in which limits are described.
    ///
    /// # Errors
    ///
    /// If the hierarchy or `rest` is invalid, a tip does not descend from the root, or there are no
    /// tips, or too many tips or bones.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        root: usize,
        tips: &[usize],
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        if tips.is_empty() {
            return Err(Error::EmptyChain { chain: 0 });
        } else if tips.len() > MAX_TREE_CHAINS {
            return Err(Error::TooManyBranches { chain: MAX_TREE_CHAINS });
        }
        // The first chain that `joint` moves.
        let chain_of = |joint| tips.iter().position(|&tip| check::is_below(parents, tip, joint));
        tips.iter().try_for_each(|&tip| check::chain(parents, rest, &[root, tip]))?;
        let is_member = |&joint: &usize| joint == root || check::is_below(parents, joint, root);
        let joints = (root..parents.len()).filter(is_member);
        let joints = joints.filter_map(|joint| Some((joint, chain_of(joint)?)));

        let above = parent_index(parents[root]);
        let from_rest = inverse(above.map_or(Mat3::IDENTITY, |above| rest[above].matrix3.into()))
            .ok_or(crate::Error::CollapsedJoint { joint: above.unwrap_or(root) })?;
        let mut chains = Self { members: Vec::new(), tips: Vec::new(), from_rest };
        for (joint, chain) in joints.clone() {
            check::model_transform(joint, &rest[joint])?;
            let mut path =
                core::iter::successors(Some(tips[chain]), |&at| parent_index(parents[at]));
            let child = path.find(|&at| parent_index(parents[at]) == Some(joint)).unwrap_or(joint);
            let parent = chains.member(parent_index(parents[joint]));
            let towards = |end: usize| {
                unit(from_rest * Vec3::from(rest[end].translation - rest[joint].translation))
            };
            let direction = (towards(child).map(Vec3::from))
                .or(parent.map(|parent| chains.members[parent].direction))
                .unwrap_or(towards(tips[chain]).map_or(Vec3::Y, Vec3::from));
            let axes = unmirrored(from_rest * Mat3::from(rest[joint].matrix3));
            let member = Member { joint, parent, child, axes, direction, limits: Joint::FREE };
            if chains.members.push(member).is_err() {
                return Err(Error::TooManyBones { chain, needed: joints.count(), capacity: N });
            }
        }
        let tip = |&tip: &usize| Some((tip, chains.member(parent_index(parents[tip]))?));
        chains.tips = tips.iter().filter_map(tip).collect();
        Ok(chains)
    }

    /// Limits one joint of the skeleton. The limit's vectors are in model space, in the rest pose.
    ///
    /// # Errors
    ///
    /// If the limit makes no sense, or the chains do not turn that joint.
    pub fn with_limits(mut self, joint: usize, limits: Joint) -> Result<Self, Error> {
        let member = self.member(Some(joint)).ok_or(Error::NotInChain { joint })?;
        let limits = limits.mapped(self.from_rest);
        Link::new(
            &Bone::new(self.members[member].direction, 1.0, limits),
            None,
            Default::default(),
            None,
        )
        .map_err(|fault| Error::InvalidJoint { joint, fault })?;
        self.members[member].limits = limits;
        Ok(self)
    }

    /// The joints that the solver turns, root first. A tip is not turned by its own chain.
    pub fn joints(&self) -> impl Iterator<Item = usize> + '_ {
        self.members.iter().map(|member| member.joint)
    }

    /// Turns the joints so that each tip meets its target, keeping each bone's twist unless
    /// twisting helps. `targets` has one point in model space, or `None`, for each tip.
    ///
    /// `weight`, from 0 to 1, blends the local rotations from the incoming pose to the solved one.
    /// The report gives the tips' distance from their targets after blending.
    ///
    /// This remembers nothing, so where limits allow several answers, one frame's may be far from
    /// the last one's. For moving targets, use [`SkeletonState::solve`].
    ///
    /// # Errors
    ///
    /// If a target, the weight or a setting is invalid, the pose is of another skeleton, or a joint
    /// is unevenly scaled. The pose is then untouched.
    pub fn solve(
        &self,
        targets: &[Option<Vec3>],
        weight: f32,
        settings: &FabrikSettings,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        SkeletonState::default().solve(self, targets, weight, settings, pose)
    }

    /// Calls `line(from, to, colour)` to draw the bones and limits in model space, in the colours of
    /// [`Posture::debug_lines`](super::Posture::debug_lines).
    ///
    /// # Errors
    ///
    /// If the pose is of another skeleton, or a joint is unevenly scaled.
    pub fn debug_lines(
        &self,
        pose: &IkPose<'_>,
        mut line: impl FnMut(Vec3, Vec3, Vec3),
    ) -> Result<(), Error> {
        let (links, incoming, axes) =
            (&mut Vec::<_, N>::new(), &mut Vec::<_, N>::new(), &mut Vec::<_, N>::new());
        let problem = Problem::new(self.view(), pose, Lists { links, incoming, axes })?;
        debug::draw(&problem.tree(&[]), problem.incoming, |from, to, colour| {
            line(problem.to_model(from), problem.to_model(to), colour);
        });
        Ok(())
    }

    #[inline(always)]
    fn view(&self) -> Chains<'_> {
        Chains {
            members: &self.members,
            tips: &self.tips,
            from_rest: &self.from_rest,
            room: Room::of::<N>(),
        }
    }

    fn member(&self, joint: Option<usize>) -> Option<usize> {
        self.members.iter().position(|member| Some(member.joint) == joint)
    }
}

impl Joint {
    /// The same limits, in a space that may be a mirror image.
    fn mapped(self, map: Mat3) -> Self {
        let vector = |vector| unit(vector).map_or(vector, |unit| map * Vec3::from(unit));
        let hand = map.determinant().signum();
        let shape = match self.shape {
            Shape::Free => Shape::Free,
            Shape::Cone { axis, angle } => Shape::Cone { axis: axis.map(vector), angle },
            Shape::Hinge { axis, reference, range } => {
                Shape::Hinge { axis: vector(axis) * hand, reference: vector(reference), range }
            }
        };
        let space = match self.space {
            Space::Level { up } => Space::Level { up: vector(up) },
            space => space,
        };
        let twist = self.twist.map(|(min, max)| if hand < 0.0 { (-max, -min) } else { (min, max) });
        Self { shape, space, twist }
    }
}

/// The rotation of some axes, after reversing all three if they are a mirror image.
fn unmirrored(axes: Mat3) -> Quat {
    orientation(&Affine3A::from_mat3(axes * axes.determinant().signum()))
}
