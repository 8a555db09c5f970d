//! A checked bone, as the solver sees it.

use glam::{Quat, Vec3A};

use super::joint::Space;
use super::limit::Limit;
use super::rotation::{is_upright, level, level_axes, unit};
use super::{Bone, Fault};
use crate::check::MAX_MAGNITUDE;

/// What a joint's limits turn with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Frame {
    Parent,
    World,
    /// `forward` is the parent's rest direction, and `from_rest` undoes its level orientation.
    Level {
        up: Vec3A,
        forward: Vec3A,
        from_rest: Quat,
    },
}

impl Frame {
    /// The frame's rotation from rest, given the parent's.
    #[inline]
    pub(super) fn rotation(&self, parent: Quat) -> Quat {
        match *self {
            Self::Parent => parent,
            Self::World => Quat::IDENTITY,
            Self::Level { up, forward, from_rest } => level(parent * forward, up) * from_rest,
        }
    }

    /// The moment on the parent that does the same work as `moment` does on this frame.
    #[inline]
    pub(super) fn pass_moment(&self, parent: Quat, moment: Vec3A) -> Vec3A {
        match *self {
            Self::Parent => moment,
            Self::World => Vec3A::ZERO,
            Self::Level { up, forward, .. } if is_upright(parent * forward, up) => moment,
            Self::Level { up, forward, .. } => {
                let (across, above) = level_axes(parent * forward, up);
                across * moment.dot(across) + above * (moment.dot(up) / up.dot(above))
            }
        }
    }
}

/// One bone of a tree. Vectors are as they lie in the rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link {
    /// An earlier bone of the same tree. The first bone has none.
    pub(super) parent: Option<usize>,
    /// From the parent's start to this bone's.
    pub(super) offset: Vec3A,
    pub(super) length: f32,
    pub(super) frame: Frame,
    pub(super) limit: Limit,
}

impl Link {
    /// Checks a bone. `before` is the unit direction of its parent or host, if it has one.
    pub(super) fn new(
        bone: &Bone,
        parent: Option<usize>,
        offset: Vec3A,
        before: Option<Vec3A>,
    ) -> Result<Self, Fault> {
        if !(0.0..=MAX_MAGNITUDE).contains(&bone.length) {
            return Err(Fault::Length);
        }
        let direction = unit(bone.direction).ok_or(Fault::Direction)?;
        let forward = before.unwrap_or(direction);
        let frame = match bone.joint.space {
            Space::Parent => Frame::Parent,
            Space::World => Frame::World,
            Space::Level { up } => {
                let up = unit(up).ok_or(Fault::Axis)?;
                Frame::Level { up, forward, from_rest: level(forward, up).conjugate() }
            }
        };
        let limit = Limit::new(&bone.joint, direction, forward)?;
        Ok(Self { parent, offset, length: bone.length, frame, limit })
    }

    /// From the bone's start to its end.
    #[inline]
    pub(super) fn vector(&self) -> Vec3A {
        self.limit.direction * self.length
    }
}

/// Marks the bones of one tree whose twist changes where their children can go.
pub(super) fn mark_steering(links: &mut [Link]) {
    for child in (0..links.len()).rev() {
        let Link { parent: Some(parent), offset, frame, limit, .. } = links[child] else {
            continue;
        };
        let line = links[parent].limit.direction;
        let off_line = offset.normalize_or_zero().cross(line).length_squared() > 1e-6;
        links[parent].limit.steers |=
            off_line || (frame == Frame::Parent && !limit.is_symmetric_about(line));
    }
}
