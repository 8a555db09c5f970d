//! The asset: a skeleton's springs and their colliders, checked once and shared by any number of characters.

#[cfg(feature = "alloc")]
use core::ops::Deref;

use glam::{Affine3A, Vec3};

use super::Spring;
#[cfg(feature = "alloc")]
use super::alloc::{vec, vec::Vec};
use super::spring::Gains;
use crate::Error;
use crate::check::{self, parent_index};
use crate::ik_pose::vector_in_joint;

/// The most colliders for one skeleton's springs.
pub const MAX_COLLIDERS: usize = u128::BITS as usize;
/// The mover of a joint that no spring moves.
pub(super) const UNMOVED: u16 = u16::MAX;

/// A joint that swings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringJoint {
    /// The joint that turns. All below it go along.
    pub joint: usize,
    /// Where its bone ends, in model space at rest.
    pub tip: Vec3,
    /// How it swings.
    pub spring: Spring,
    /// A bit for each collider that its tip meets, lowest first.
    pub colliders: u128,
    /// The tip in the joint's space.
    pub(super) bone: Vec3,
    /// The index of the nearest spring above it.
    pub(super) parent: Option<usize>,
    pub(super) gains: Gains,
}

impl SpringJoint {
    /// One that meets every collider.
    pub fn new(joint: usize, tip: Vec3, spring: Spring) -> Self {
        Self { joint, tip, spring, colliders: u128::MAX, ..Self::default() }
    }

    /// Sets [`colliders`](Self::colliders).
    #[must_use]
    pub const fn with_colliders(self, colliders: u128) -> Self {
        Self { colliders, ..self }
    }
}

/// A capsule or a ball on a joint, which keeps springs out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringCollider {
    /// The joint that carries it, as the animation has that.
    pub joint: usize,
    /// Two ends and a radius, in model space at rest. With both ends in one place, it is a ball.
    pub capsule: (Vec3, Vec3, f32),
    /// The ends in the joint's space.
    pub(super) ends: [Vec3; 2],
}

impl SpringCollider {
    /// One from its parts.
    pub fn new(joint: usize, capsule: (Vec3, Vec3, f32)) -> Self {
        Self { joint, capsule, ends: [Vec3::ZERO; 2] }
    }
}

/// Springs that borrow their memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringsView<'a> {
    pub(super) joints: &'a [SpringJoint],
    pub(super) colliders: &'a [SpringCollider],
    /// For each joint of the skeleton, the nearest spring at or above it.
    pub(super) movers: &'a [u16],
}

impl<'a> SpringsView<'a> {
    /// Checks the `joints`, and sorts them. `rest` is the rest pose in model space, and `buffer` has an
    /// entry for each joint of the skeleton.
    ///
    /// # Errors
    ///
    /// If the skeleton, a spring or a collider is unusable, or a joint is given twice.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        joints: &'a mut [SpringJoint],
        colliders: &'a mut [SpringCollider],
        buffer: &'a mut [u16],
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::length("buffer", buffer.len(), parents.len())?;
        check::input(joints.len() < usize::from(UNMOVED), "joints", "fewer than 65,535")?;
        check::input(colliders.len() <= MAX_COLLIDERS, "colliders", "at most 128")?;
        let within = |joint: usize, point: Vec3| {
            check::chain(parents, rest, &[joint])?;
            vector_in_joint(rest, joint, point - Vec3::from(rest[joint].translation))
        };
        for (index, own) in joints.iter_mut().enumerate() {
            own.spring.check(index)?;
            own.bone = within(own.joint, own.tip)?;
            if !check::in_range(own.bone) || own.bone == Vec3::ZERO {
                return Err(Error::InvalidEntry {
                    name: "joints",
                    index,
                    expected: "a finite tip, away from its joint",
                });
            }
            own.gains = own.spring.gains();
            own.colliders &= u128::MAX.unbounded_shr((MAX_COLLIDERS - colliders.len()) as u32);
        }
        for (index, own) in colliders.iter_mut().enumerate() {
            let (start, end, radius) = own.capsule;
            own.ends = [within(own.joint, start)?, within(own.joint, end)?];
            if !own.ends.into_iter().all(check::in_range) || !check::is_size(radius) {
                return Err(Error::InvalidEntry {
                    name: "colliders",
                    index,
                    expected: "a finite capsule, with a radius from 0",
                });
            }
        }
        joints.sort_unstable_by_key(|own| own.joint);
        if let Some(pair) = joints.windows(2).find(|pair| pair[0].joint == pair[1].joint) {
            return Err(Error::Overlap { joint: pair[0].joint });
        }
        let mut next = 0;
        for (joint, &parent) in parents.iter().enumerate() {
            buffer[joint] = parent_index(parent).map_or(UNMOVED, |parent| buffer[parent]);
            if let Some(own) = joints.get_mut(next).filter(|own| own.joint == joint) {
                own.parent = (buffer[joint] != UNMOVED).then_some(buffer[joint].into());
                (buffer[joint], next) = (next as u16, next + 1);
            }
        }
        Ok(Self { joints, colliders, movers: buffer })
    }

    /// The joints that swing, in order.
    pub fn joints(&self) -> &'a [SpringJoint] {
        self.joints
    }

    /// What keeps them out.
    pub fn colliders(&self) -> &'a [SpringCollider] {
        self.colliders
    }

    /// How many [`Particle`](super::Particle)s a state needs: one for each joint and collider.
    pub fn particle_count(&self) -> usize {
        self.joints.len() + self.colliders.len()
    }
}

/// Springs that own their memory.
///
/// ```
/// # use core::time::Duration;
/// # use ff_kinematics::{glam::*, Error, springs::*};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut [Affine3A]) -> Result<(), Error> {
/// let tail = [17, 18, 19].map(|joint| (joint, LooseKind::Tail));
/// let springs = Springs::fit(parents, rest, tail, &[], Vec3::Y)?;
/// let mut state = SpringState::new(&springs);
///
/// // Each frame, on the finished model pose:
/// state.step(&springs, &SpringInput::default(), Duration::from_millis(16), pose)?;
/// # Ok(()) }
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct Springs {
    pub(super) joints: Vec<SpringJoint>,
    colliders: Vec<SpringCollider>,
    pub(super) movers: Vec<u16>,
}

#[cfg(feature = "alloc")]
impl Springs {
    /// Builds them from joints in any order. `rest` is the rest pose in model space.
    ///
    /// # Errors
    ///
    /// As for [`SpringsView::new`].
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        mut joints: Vec<SpringJoint>,
        mut colliders: Vec<SpringCollider>,
    ) -> Result<Self, Error> {
        let mut movers = vec![UNMOVED; parents.len()];
        SpringsView::new(parents, rest, &mut joints, &mut colliders, &mut movers)?;
        Ok(Self { joints, colliders, movers })
    }

    /// Borrows them, at no cost.
    pub fn view(&self) -> SpringsView<'_> {
        SpringsView { joints: &self.joints, colliders: &self.colliders, movers: &self.movers }
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a Springs> for SpringsView<'a> {
    fn from(springs: &'a Springs) -> Self {
        springs.view()
    }
}

/// For shared springs, such as an `Arc` of them.
#[cfg(feature = "alloc")]
impl<'a, P: Deref<Target = Springs>> From<&'a P> for SpringsView<'a> {
    fn from(springs: &'a P) -> Self {
        springs.view()
    }
}
