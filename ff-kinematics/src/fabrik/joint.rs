//! Bones and joints, as a caller describes them.

use core::ops::RangeInclusive;

use glam::Vec3;

/// One bone of a chain, as it lies in the rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Bone {
    /// From the bone's start to its end, in world space. Any length but zero.
    pub direction: Vec3,
    /// In the caller's units. It may be zero.
    pub length: f32,
    /// The joint at the bone's start.
    pub joint: Joint,
}

impl Bone {
    /// A bone on `joint`. It is checked when its chain is built.
    pub const fn new(direction: Vec3, length: f32, joint: Joint) -> Self {
        Self { direction, length, joint }
    }
}

/// How a bone may turn about its start.
///
/// Angles are in radians. Vectors are given in world space, as they lie in the rest pose, and need
/// not be unit length. They then turn with the parent bone, unless the joint is
/// [`in_world`](Self::in_world) or [`levelled`](Self::levelled). The parent of a chain's first bone
/// is its host bone, or else its base.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joint {
    pub(super) shape: Shape,
    pub(super) space: Space,
    pub(super) twist: Option<(f32, f32)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Shape {
    #[default]
    Free,
    Cone {
        axis: Option<Vec3>,
        angle: f32,
    },
    Hinge {
        axis: Vec3,
        reference: Vec3,
        range: (f32, f32),
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Space {
    #[default]
    Parent,
    World,
    Level {
        up: Vec3,
    },
}

impl Joint {
    /// A ball joint with no limits.
    pub const FREE: Self = Self::of(Shape::Free);

    const fn of(shape: Shape) -> Self {
        Self { shape, space: Space::Parent, twist: None }
    }

    /// A ball joint that keeps the bone within `angle` (0 to π) of the parent bone's direction, or
    /// of its own rest direction if it has no parent bone.
    pub const fn cone(angle: f32) -> Self {
        Self::of(Shape::Cone { axis: None, angle })
    }

    /// A ball joint that keeps the bone within `angle` (0 to π) of `axis`.
    pub const fn cone_about(axis: Vec3, angle: f32) -> Self {
        Self::of(Shape::Cone { axis: Some(axis), angle })
    }

    /// A hinge about `axis`. At angle zero the bone points along `reference`, and positive angles
    /// turn it towards `axis × reference`.
    ///
    /// `range` lies within ±2π. It need not hold zero and may cross π; a full turn has no stops. A
    /// bone that is not square to the axis keeps its slant, and one that lies along it rolls.
    pub const fn hinge(axis: Vec3, reference: Vec3, range: RangeInclusive<f32>) -> Self {
        Self::of(Shape::Hinge { axis, reference, range: (*range.start(), *range.end()) })
    }

    /// Limits the bone's twist about its own length, measured from the rest pose. `0.0..=0.0`
    /// locks it.
    ///
    /// The solver twists a bone only where that helps, as an upper arm's twist aims the elbow.
    /// Without a range, it may twist a ball joint by any amount, and a hinge not at all.
    #[must_use]
    pub const fn with_twist(self, range: RangeInclusive<f32>) -> Self {
        Self { twist: Some((*range.start(), *range.end())), ..self }
    }

    /// Fixes the joint's vectors in the world, so that the parent bone plays no part.
    #[must_use]
    pub const fn in_world(self) -> Self {
        Self { space: Space::World, ..self }
    }

    /// Turns the joint's vectors with the parent bone's heading and pitch, but not its roll, as a
    /// camera stays level. They then depend on the parent's direction alone, which suits rigs
    /// whose bones have no twist.
    ///
    /// Any such frame spins quickly where the parent passes near `up` or its opposite.
    #[must_use]
    pub const fn levelled(self, up: Vec3) -> Self {
        Self { space: Space::Level { up }, ..self }
    }
}
