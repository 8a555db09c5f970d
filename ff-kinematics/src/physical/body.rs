//! One bone's rigid body, and how it may turn against its parent.

use core::f32::consts::PI;

use glam::{Quat, Vec3, Vec3A};

use super::check::{self, LARGEST};
use super::hull::Hull;
use super::maths::Segment;
use crate::Error;

/// How far a body may turn against its parent body. Axes are in model space at rest, and angles
/// are radians from the rest pose. A limit gives way wherever the animation itself goes beyond it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Limit {
    /// Any rotation.
    #[default]
    Free,
    /// A shoulder or a vertebra.
    Ball {
        /// The direction of the bone.
        axis: Vec3,
        /// How far the axis may lean, from 0 to 2.8.
        swing: f32,
        /// The least and the greatest turn about the axis, within ±π.
        twist: [f32; 2],
    },
    /// A knee or an elbow.
    Hinge {
        /// The direction of the pin.
        axis: Vec3,
        /// The least and the greatest turn about the axis, within ±π.
        range: [f32; 2],
    },
}

/// A solid capsule that stands for one bone.
///
/// A body's *position* is the middle of its capsule, and its *rotation* is counted from the rest
/// pose, so every body has the identity at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// The joint that it moves, and about which it turns.
    pub joint: usize,
    /// Two ends and a radius, in model space at rest.
    pub capsule: (Vec3, Vec3, f32),
    /// In any unit, which forces and impulses then share. From 10⁻⁹ to 10⁹.
    pub mass: f32,
    /// How it may turn against its parent body. A body with no parent is free.
    pub limit: Limit,
    /// How firmly its joint, even when limp, springs back from a bend of more than 0.3 radians from the
    /// rest pose, as flesh does. At 1 the spring is as strong as gravity is on a pendulum of the
    /// ragdoll's size. From 0, the default, to 1,000.
    pub tone: f32,
    pub(super) hull: Hull,
    pub(super) derived: Derived,
}

/// What a ragdoll works out about a body when it is built. Vectors are in model space at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Derived {
    pub(super) parent: Option<usize>,
    /// The body at the top of its tree.
    pub(super) root: usize,
    /// How many bodies are above it.
    pub(super) depth: usize,
    /// The body that takes this one's place when they are listed by depth.
    pub(super) by_depth: usize,
    /// Undoes the joint's rest orientation.
    pub(super) from_rest: Quat,
    /// From the joint to the centre.
    pub(super) arm: Vec3A,
    /// The capsule's direction.
    pub(super) axis: Vec3A,
    pub(super) half_length: f32,
    /// From the centre to the furthest point of the capsule or the hull.
    pub(super) reach: f32,
    pub(super) inertia_along: f32,
    pub(super) inertia_across: f32,
    /// Of this body and all below it, about the joint.
    pub(super) branch_inertia: f32,
    /// The inertia with which a limit resists, and the mass with which a contact does.
    pub(super) limit_stiffness: f32,
    pub(super) contact_stiffness: f32,
    pub(super) limit_axis: Vec3A,
    pub(super) range: Range,
    /// A bit for each earlier body that it collides with.
    pub(super) collides_with: u128,
}

/// A limit's angles, each as tan(angle / 4).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Range {
    pub(super) swing: f32,
    pub(super) twist: [f32; 2],
}

impl Body {
    /// A body with no tone and no hull.
    pub fn new(joint: usize, capsule: (Vec3, Vec3, f32), mass: f32, limit: Limit) -> Self {
        Self {
            joint,
            capsule,
            mass,
            limit,
            tone: 0.0,
            hull: Hull::default(),
            derived: Derived::default(),
        }
    }

    /// Gives it the shape of these points, in model space at rest, for lying on the ground and on
    /// colliders. Up to 40 of the outermost are kept. The capsule still gives it its inertia, and
    /// meets the other bodies and the colliders' edges.
    #[must_use]
    pub fn with_hull(self, points: &[Vec3]) -> Self {
        Self { hull: Hull::around(points), ..self }
    }

    /// The points that [`with_hull`](Self::with_hull) kept, if any.
    pub fn hull(&self) -> impl Iterator<Item = Vec3> {
        self.hull.offsets(Vec3::ZERO).map(Vec3::from)
    }

    /// The index of the body that this one hangs from, once it is part of a ragdoll.
    pub fn parent(&self) -> Option<usize> {
        self.derived.parent
    }

    /// The middle of the capsule, in model space at rest.
    pub fn centre(&self) -> Vec3 {
        self.capsule.0.midpoint(self.capsule.1)
    }

    /// The moments of inertia about the centre: along the capsule's axis, and across it.
    pub fn inertia(&self) -> (f32, f32) {
        let (length, radius) = (self.capsule.0.distance(self.capsule.1), self.capsule.2);
        let tube = self.mass * length / (length + 4.0 / 3.0 * radius);
        let (caps, squared) = (self.mass - tube, radius * radius);
        let tube_across = length * length / 12.0 + squared / 4.0;
        let caps_across = 0.4 * squared + length * length / 4.0 + 0.375 * length * radius;
        ((0.5 * tube + 0.4 * caps) * squared, tube * tube_across + caps * caps_across)
    }

    pub(super) fn volume(&self) -> f32 {
        let (start, end, radius) = self.capsule;
        PI * radius * radius * (start.distance(end) + 4.0 / 3.0 * radius)
    }

    /// From the centre to the furthest point of the capsule.
    pub(super) fn extent(&self) -> f32 {
        self.derived.half_length + self.capsule.2
    }

    pub(super) fn segment(&self, position: Vec3A, rotation: Quat) -> Segment {
        Segment { centre: position, half: rotation * self.derived.axis * self.derived.half_length }
    }

    pub(super) fn resting_segment(&self) -> Segment {
        Segment::between(self.capsule.0.into(), self.capsule.1.into())
    }

    /// The angular momentum at a rotation and an angular velocity.
    pub(super) fn momentum(&self, rotation: Quat, spin: Vec3A) -> Vec3A {
        self.momentum_about(rotation * self.derived.axis, spin)
    }

    /// The same, given the capsule's present direction.
    #[inline]
    pub(super) fn momentum_about(&self, axis: Vec3A, spin: Vec3A) -> Vec3A {
        let Derived { inertia_along, inertia_across, .. } = self.derived;
        spin * inertia_across + axis * ((inertia_along - inertia_across) * axis.dot(spin))
    }

    pub(super) fn check(&self, joint_count: usize) -> Result<(), Error> {
        let (joint, (start, end, radius)) = (self.joint, self.capsule);
        if joint >= joint_count {
            return Err(Error::JointOutOfRange { joint, joint_count });
        }
        let is_range = |[low, high]: [f32; 2]| -PI <= low && low <= high && high <= PI;
        let limit_is_valid = match self.limit {
            Limit::Free => true,
            Limit::Ball { axis, swing, twist } => {
                check::is_direction(axis) && (0.0..=2.8).contains(&swing) && is_range(twist)
            }
            Limit::Hinge { axis, range } => check::is_direction(axis) && is_range(range),
        };
        let expected = if !(check::is_vector(start) && check::is_vector(end)) {
            "a capsule whose ends are finite and within 1e9"
        } else if !self.hull().all(check::is_vector) {
            "a hull whose points are finite and within 1e9"
        } else if !(1.0 / LARGEST..=LARGEST).contains(&radius) {
            "a radius from 1e-9 to 1e9"
        } else if !(1.0 / LARGEST..=LARGEST).contains(&self.mass) {
            "a mass from 1e-9 to 1e9"
        } else if !(0.0..=1e3).contains(&self.tone) {
            "a tone from 0 to 1,000"
        } else if !limit_is_valid {
            "a limit with an axis, a swing from 0 to 2.8 and a range in order within ±π"
        } else {
            return Ok(());
        };
        Err(Error::InvalidBody { joint, expected })
    }
}

impl Limit {
    pub(super) fn axis_and_range(self) -> (Vec3A, Range) {
        let (axis, swing, twist) = match self {
            Self::Free => (Vec3::X, PI, [-PI, PI]),
            Self::Ball { axis, swing, twist } => (axis, swing, twist),
            Self::Hinge { axis, range } => (axis, 0.0, range),
        };
        let quarter = |angle: f32| libm::tanf(angle / 4.0);
        (axis.normalize().into(), Range { swing: quarter(swing), twist: twist.map(quarter) })
    }
}
