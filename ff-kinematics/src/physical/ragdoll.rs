//! The asset: a skeleton's bodies, checked once and shared by any number of characters.

use core::iter::successors;
#[cfg(feature = "alloc")]
use core::ops::Deref;

use glam::{Affine3A, Vec3, Vec3A};

#[cfg(feature = "alloc")]
use super::alloc::{vec, vec::Vec};
use super::body::Derived;
use super::check;
use super::{Body, maths};
#[cfg(feature = "alloc")]
use super::{BodyScratch, RagdollSettings, fit_bodies};
use crate::Error;
use crate::check::parent_index;

/// The most bodies in one ragdoll.
pub const MAX_BODIES: usize = 128;

/// How many times the whole ragdoll's mass a contact or a limit resists with, in one substep.
const FIRMNESS: f32 = 20.0;
/// The most that either may outweigh the body that it acts on, for `f32` to keep the difference.
const MAX_CONTRAST: f32 = 3e3;

/// A ragdoll that borrows its skeleton and its bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RagdollView<'a> {
    pub(super) parents: &'a [i16],
    pub(super) bodies: &'a [Body],
    pub(super) mass: f32,
    pub(super) size: f32,
}

impl<'a> RagdollView<'a> {
    /// Checks `bodies`, which are in the order of their joints, and joins each to the nearest body
    /// above it. `rest` is the rest pose in model space. [`fit_bodies`](super::fit_bodies) makes
    /// bodies from capsules.
    ///
    /// # Errors
    ///
    /// If the skeleton or a body is unusable, as one with no mass is.
    pub fn new(
        parents: &'a [i16],
        rest: &[Affine3A],
        bodies: &'a mut [Body],
    ) -> Result<Self, Error> {
        check_skeleton(parents, rest)?;
        check_bodies(bodies, parents.len())?;
        link(parents, rest, bodies);
        let (mass, size) = (bodies.iter().map(|body| body.mass).sum(), size_of(bodies));
        for index in 0..bodies.len() {
            weigh_branch(bodies, index, mass);
            bodies[index].derived.collides_with = collision_mask(bodies, index);
            let key = |index: usize| (bodies[index].derived.depth, index);
            let place = (0..bodies.len()).filter(|&other| key(other) < key(index)).count();
            bodies[place].derived.by_depth = index;
        }
        Ok(Self { parents, bodies, mass, size })
    }

    /// The bodies, in the order of their joints. State and scratch need one entry for each.
    pub fn bodies(&self) -> &'a [Body] {
        self.bodies
    }

    /// The index of the body that moves a joint: its own, or the nearest above it.
    pub fn body_of(&self, joint: usize) -> Option<usize> {
        self.parents.get(joint)?;
        ancestry(self.parents, joint).find_map(|joint| own_body(self.bodies, joint))
    }

    /// Whether two bodies, by index, collide. Those that are one or two joints apart along a chain
    /// do not, nor do those that touch at rest.
    pub fn collides(&self, first: usize, second: usize) -> bool {
        let later = self.bodies.get(first.max(second));
        later.is_some_and(|body| body.derived.collides_with >> first.min(second) & 1 == 1)
    }

    /// The mass of all the bodies.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// The longest side of the box around the resting capsules. Some settings are in these *sizes*.
    pub fn size(&self) -> f32 {
        self.size
    }

    pub(super) fn check_joint(&self, joint: usize) -> Result<(), Error> {
        let joint_count = self.parents.len();
        if joint < joint_count {
            Ok(())
        } else {
            Err(Error::JointOutOfRange { joint, joint_count })
        }
    }

    /// [`Self::body_of`], with the reason if there is none.
    pub(super) fn mover(&self, joint: usize) -> Result<usize, Error> {
        self.check_joint(joint)?;
        self.body_of(joint).ok_or(Error::NoBody { joint })
    }

    /// The index of a joint's own body.
    pub(super) fn own(&self, joint: usize) -> Result<usize, Error> {
        self.check_joint(joint)?;
        own_body(self.bodies, joint).ok_or(Error::NoBody { joint })
    }
}

/// A ragdoll that owns its skeleton and its bodies.
///
/// ```
/// # use ff_kinematics::{glam::*, Error, physical::*};
/// let rest = [0.1, 0.5].map(|y| Affine3A::from_translation(Vec3::Y * y));
/// let capsules = [(0, (Vec3::Y * 0.1, Vec3::Y * 0.4, 0.1)), (1, (Vec3::Y * 0.5, Vec3::Y * 0.8, 0.1))];
/// let ragdoll = Ragdoll::new(&[-1, 0], &rest, capsules, &RagdollSettings::default().with_mass(30.0))?;
/// assert!((ragdoll.view().mass() - 30.0).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct Ragdoll {
    parents: Vec<i16>,
    bodies: Vec<Body>,
    mass: f32,
    size: f32,
}

#[cfg(feature = "alloc")]
impl Ragdoll {
    /// Builds a ragdoll from joints and their capsules in model space at rest, with the masses and
    /// limits that [`fit_bodies`] chooses.
    ///
    /// # Errors
    ///
    /// As for [`fit_bodies`].
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        capsules: impl IntoIterator<Item = (usize, (Vec3, Vec3, f32))>,
        settings: &RagdollSettings,
    ) -> Result<Self, Error> {
        let mut buffer = vec![Body::default(); MAX_BODIES];
        let bodies = fit_bodies(parents, rest, capsules, settings, &mut buffer)?;
        Self::from_bodies(parents, rest, bodies.to_vec())
    }

    /// Builds a ragdoll from bodies of your own, or from another's after editing them.
    ///
    /// # Errors
    ///
    /// As for [`RagdollView::new`].
    pub fn from_bodies(
        parents: &[i16],
        rest: &[Affine3A],
        mut bodies: Vec<Body>,
    ) -> Result<Self, Error> {
        let RagdollView { mass, size, .. } = RagdollView::new(parents, rest, &mut bodies)?;
        Ok(Self { parents: parents.to_vec(), bodies, mass, size })
    }

    /// Borrows it, at no cost.
    pub fn view(&self) -> RagdollView<'_> {
        let Self { ref parents, ref bodies, mass, size } = *self;
        RagdollView { parents, bodies, mass, size }
    }

    /// Scratch memory for stepping it. One thread's characters can all share the same.
    pub fn scratch(&self) -> Vec<BodyScratch> {
        vec![BodyScratch::default(); self.bodies.len()]
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a Ragdoll> for RagdollView<'a> {
    fn from(ragdoll: &'a Ragdoll) -> Self {
        ragdoll.view()
    }
}

/// For a shared ragdoll, such as an `Arc` of one.
#[cfg(feature = "alloc")]
impl<'a, P: Deref<Target = Ragdoll>> From<&'a P> for RagdollView<'a> {
    fn from(ragdoll: &'a P) -> Self {
        ragdoll.view()
    }
}

pub(super) fn check_skeleton(parents: &[i16], rest: &[Affine3A]) -> Result<(), Error> {
    let misplaced = |(joint, &parent): (usize, &i16)| {
        parent < -1 || parent_index(parent).is_some_and(|parent| parent >= joint)
    };
    match parents.iter().enumerate().position(misplaced) {
        Some(joint) => Err(Error::InvalidParent { joint, parent: parents[joint] }),
        None => check::pose("rest", rest, parents.len()),
    }
}

pub(super) fn check_bodies(bodies: &[Body], joint_count: usize) -> Result<(), Error> {
    if !(1..=MAX_BODIES).contains(&bodies.len()) {
        return Err(Error::BodyCount { found: bodies.len() });
    }
    bodies.iter().try_for_each(|body| body.check(joint_count))?;
    match bodies.windows(2).find(|pair| pair[0].joint >= pair[1].joint) {
        Some(pair) => Err(Error::BodyOrder { joint: pair[1].joint }),
        None => Ok(()),
    }
}

/// A joint, its parent, and so on.
pub(super) fn ancestry(parents: &[i16], joint: usize) -> impl Iterator<Item = usize> + Clone {
    successors(Some(joint), |&joint| parent_index(parents[joint]))
}

/// A body's index and those of all the bodies below it.
pub(super) fn branch(bodies: &[Body], top: usize) -> impl Iterator<Item = usize> + Clone {
    let above = move |index: usize| successors(Some(index), |&index| bodies[index].parent());
    (top..bodies.len()).filter(move |&index| above(index).any(|index| index == top))
}

fn own_body(bodies: &[Body], joint: usize) -> Option<usize> {
    bodies.binary_search_by_key(&joint, |body| body.joint).ok()
}

/// Fills in each body's parent and shape.
pub(super) fn link(parents: &[i16], rest: &[Affine3A], bodies: &mut [Body]) {
    for index in 0..bodies.len() {
        let body = bodies[index];
        let parent =
            ancestry(parents, body.joint).skip(1).find_map(|joint| own_body(bodies, joint));
        let segment = body.resting_segment();
        let (inertia_along, inertia_across) = body.inertia();
        let (limit_axis, range) = body.limit.axis_and_range();
        bodies[index].derived = Derived {
            parent,
            root: parent.map_or(index, |parent| bodies[parent].derived.root),
            depth: parent.map_or(0, |parent| bodies[parent].derived.depth + 1),
            from_rest: maths::orientation(&rest[body.joint]).conjugate(),
            arm: segment.centre - rest[body.joint].translation,
            axis: segment.half.normalize_or(Vec3A::X),
            half_length: segment.half.length(),
            reach: body
                .hull
                .offsets(body.centre())
                .map(Vec3A::length)
                .fold(segment.half.length() + body.capsule.2, f32::max),
            inertia_along,
            inertia_across,
            limit_axis,
            range,
            ..Derived::default()
        };
    }
}

fn size_of(bodies: &[Body]) -> f32 {
    let grow = |(low, high): (Vec3, Vec3), body: &Body| {
        let (start, end, radius) = body.capsule;
        (low.min(start.min(end) - radius), high.max(start.max(end) + radius))
    };
    let (low, high) = bodies.iter().fold((Vec3::MAX, Vec3::MIN), grow);
    bodies.iter().map(Body::extent).fold((high - low).max_element(), f32::max)
}

fn weigh_branch(bodies: &mut [Body], index: usize, total_mass: f32) {
    let pivot = Vec3A::from(bodies[index].centre()) - bodies[index].derived.arm;
    let (mut inertia, mut reach) = (0.0, 0f32);
    for body in branch(bodies, index).map(|index| &bodies[index]) {
        let distance = pivot.distance(body.centre().into());
        inertia += body.derived.inertia_across + body.mass * distance * distance;
        reach = reach.max(distance + body.extent());
    }
    let Body { mass, derived, .. } = &mut bodies[index];
    derived.branch_inertia = inertia;
    derived.limit_stiffness = (FIRMNESS * total_mass * reach * reach).min(MAX_CONTRAST * inertia);
    derived.contact_stiffness = (FIRMNESS * total_mass).min(MAX_CONTRAST * *mass);
}

fn collision_mask(bodies: &[Body], index: usize) -> u128 {
    let body = &bodies[index];
    let neighbours = [body.parent(), body.parent().and_then(|parent| bodies[parent].parent())];
    let collides = |&other: &usize| {
        let apart = body.resting_segment().distance(&bodies[other].resting_segment());
        !neighbours.contains(&Some(other)) && apart > body.capsule.2 + bodies[other].capsule.2
    };
    (0..index).filter(collides).fold(0, |mask, other| mask | 1 << other)
}
