//! The joints that swing freely, for springs.

use alloc::{vec, vec::Vec};

use super::words::{Word, Words};
use super::{Anatomy, JointKind};
use crate::SkeletonView;

/// What a joint that swings is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LooseKind {
    /// The tail.
    Tail,
    /// An ear.
    Ear,
    /// Hair or cloth, as far as its name or that of a joint above it tells.
    Hair,
}

impl Anatomy {
    /// The joints of its tail, its ears, and any hair or cloth of two joints or more, in order. A joint
    /// that carries a limb or the head is never one. `skeleton` is the one that it was found for.
    pub fn loose_joints<'s>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
    ) -> Vec<(usize, LooseKind)> {
        let skeleton = skeleton.into();
        let count = skeleton.joint_count().min(self.kinds.len());
        let (mut kinds, mut carries) = (vec![None; count], vec![false; count]);
        for end in self
            .limbs()
            .map(|limb| limb.top)
            .chain(self.head)
            .chain([self.hips])
            .filter(|&it| it < count)
        {
            core::iter::successors(Some(end), |&it| skeleton.parent(it))
                .for_each(|it| carries[it] = true);
        }
        for joint in (0..count).filter(|&joint| !carries[joint]) {
            let inherited = skeleton.parent(joint).and_then(|parent| kinds[parent]);
            let hangs = || Words::of(skeleton.name(joint)).has(Word::Hanging);
            kinds[joint] = match self.kinds[joint] {
                JointKind::Deforming | JointKind::Worn if inherited.is_some() => inherited,
                JointKind::Deforming | JointKind::Worn if self.tail.contains(&joint) => {
                    Some(LooseKind::Tail)
                }
                JointKind::Deforming if self.ears.contains(&Some(joint)) => Some(LooseKind::Ear),
                JointKind::Worn if hangs() => Some(LooseKind::Hair),
                _ => None,
            };
        }
        // A lone joint of hair is a whole wig, and one with several below it is where they hang from.
        let mut children = vec![0; count];
        (0..count)
            .filter(|&it| kinds[it].is_some())
            .filter_map(|it| skeleton.parent(it))
            .for_each(|it| children[it] += 1);
        let swings = |&(joint, kind): &(usize, LooseKind)| {
            let is_top = skeleton.parent(joint).is_none_or(|parent| kinds[parent].is_none());
            kind != LooseKind::Hair || !is_top || children[joint] == 1
        };
        (0..count).filter_map(|joint| Some((joint, kinds[joint]?))).filter(swings).collect()
    }
}
