//! One problem for the solver: a tree of bones, and where some of its points should be.
//!
//! Positions count from the tree's base, so that precision does not depend on where that is.

use glam::{Quat, Vec3A};

use super::link::Link;
use super::room::Room;

/// Where one bone is. Rotations count from the rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Placed {
    /// In the joint's frame. The other fields follow from this and the first bone's `start`.
    pub(super) local: Quat,
    pub(super) rotation: Quat,
    pub(super) start: Vec3A,
}

/// A point on a bone, and where it should be.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Goal {
    pub(super) bone: usize,
    /// From the bone's start to the point, at rest.
    pub(super) offset: Vec3A,
    pub(super) position: Vec3A,
}

impl Goal {
    /// From the point to where it should be.
    #[inline]
    pub(super) fn error(&self, pose: &[Placed]) -> Vec3A {
        let bone = &pose[self.bone];
        self.position - (bone.start + bone.rotation * self.offset)
    }
}

/// How far a pose is from its goals.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Miss {
    /// The root of the summed squares, which the solver lowers.
    pub(super) total: f32,
    /// The furthest goal's distance, which decides whether it has arrived.
    pub(super) worst: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tree<'a> {
    pub(super) links: &'a [Link],
    pub(super) goals: &'a [Goal],
    /// The rotation of the base or host.
    pub(super) anchor: Quat,
    /// The longest way from the base to a tip, as [`size`] gives it.
    pub(super) size: f32,
    pub(super) free_base: bool,
    /// Whether this is one unbranched chain with no limits, as [`is_rope`] says.
    pub(super) is_rope: bool,
    pub(super) room: &'static Room,
}

impl Tree<'_> {
    #[inline]
    pub(super) fn parent_rotation(&self, pose: &[Placed], bone: usize) -> Quat {
        self.links[bone].parent.map_or(self.anchor, |parent| pose[parent].rotation)
    }

    /// Places the bones from the base outwards. `turn` gives each one's local rotation, from its
    /// index, its frame, and its old rotations with its new start.
    #[inline]
    pub(super) fn place_with(
        &self,
        pose: &mut [Placed],
        mut turn: impl FnMut(usize, Quat, &Placed) -> Quat,
    ) {
        for (bone, link) in self.links.iter().enumerate() {
            let parent_rotation = self.parent_rotation(pose, bone);
            if let Some(parent) = link.parent {
                pose[bone].start = pose[parent].start + parent_rotation * link.offset;
            }
            let frame = link.frame.rotation(parent_rotation);
            let local = turn(bone, frame, &pose[bone]);
            pose[bone].local = local;
            pose[bone].rotation = (frame * local).normalize();
        }
    }

    /// Places the bones as their local rotations say.
    pub(super) fn place(&self, pose: &mut [Placed]) {
        self.place_with(pose, |_, _, placed| placed.local);
    }

    #[inline(always)]
    pub(super) fn miss(&self, pose: &[Placed]) -> Miss {
        let squares = self.goals.iter().map(|goal| goal.error(pose).length_squared());
        let (sum, most) =
            squares.fold((0.0, 0.0_f32), |(sum, most), square| (sum + square, most.max(square)));
        Miss { total: crate::float::sqrt(sum), worst: crate::float::sqrt(most) }
    }

    /// `bone` and those between it and the base.
    pub(super) fn path_from(&self, bone: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(bone), |&bone| self.links[bone].parent)
    }

    /// Gives `work` room for one more pose.
    #[inline(always)]
    pub(super) fn with_blank<R: Default>(&self, work: impl FnOnce(&mut [Placed]) -> R) -> R {
        self.room.poses.lend(self.links.iter().map(|_| Placed::default()), work)
    }

    /// Tells `work` which bones have a goal on them or beyond them.
    pub(super) fn with_pulled(&self, work: impl FnOnce(&[bool])) {
        self.room.marks.lend(self.links.iter().map(|_| false), |pulled| {
            for bone in self.goals.iter().flat_map(|goal| self.path_from(goal.bone)) {
                pulled[bone] = true;
            }
            work(pulled);
        });
    }
}

/// The longest way from the base to a bone's end, or 1 if that is too small to divide by.
pub(super) fn size(links: &[Link], room: &Room) -> f32 {
    room.lengths.lend(links.iter().map(|_| 0.0), |to_start| {
        let mut longest = 0.0_f32;
        for (bone, link) in links.iter().enumerate() {
            to_start[bone] =
                link.parent.map_or(0.0, |parent| to_start[parent] + link.offset.length());
            longest = longest.max(to_start[bone] + link.length);
        }
        if longest > 1e-15 { longest } else { 1.0 }
    })
}

/// Whether the bones lie end to end, on joints that have no limits and turn with their parents.
pub(super) fn is_rope(links: &[Link]) -> bool {
    links.iter().all(|link| link.limit.is_free() && link.frame == super::link::Frame::Parent)
        && links.windows(2).enumerate().all(|(bone, pair)| {
            pair[1].parent == Some(bone)
                && pair[1].offset.distance(pair[0].vector()) <= 1e-6 * pair[0].length
        })
}
