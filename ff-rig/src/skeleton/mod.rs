//! Skeletons: names, parents and a rest pose.

mod baked;

#[cfg(feature = "alloc")]
use alloc::{string::String, vec, vec::Vec};
#[cfg(feature = "alloc")]
use core::ops::Deref;

use glam::Affine3A;

#[cfg(feature = "alloc")]
use crate::Pose;
use crate::{Error, PoseMut, PoseView, check, name};

/// A skeleton in the caller's own slices, checked once.
#[derive(Clone, Copy, Debug)]
pub struct SkeletonView<'a> {
    names: Names<'a>,
    parents: &'a [i16],
    rest: PoseView<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Names<'a> {
    Borrowed(&'a [&'a str]),
    /// All in one text, and where each ends.
    Baked(&'a str, &'a [u32]),
    #[cfg(feature = "alloc")]
    Owned(&'a [String]),
}

impl<'a> SkeletonView<'a> {
    /// Checks a skeleton. `parents` has −1 for a root, and parents come before their children.
    ///
    /// # Errors
    ///
    /// If the lengths differ, a parent follows its child, or the rest pose is not finite.
    pub fn new(
        names: &'a [&'a str],
        parents: &'a [i16],
        rest: PoseView<'a>,
    ) -> Result<Self, Error> {
        check_skeleton(names.len(), parents, rest)?;
        Ok(Self { names: Names::Borrowed(names), parents, rest })
    }

    /// How many joints there are, and so how long each slice of a pose or mask must be.
    pub fn joint_count(&self) -> usize {
        self.parents.len()
    }

    /// Each joint's parent, or −1 for a root.
    pub fn parents(&self) -> &'a [i16] {
        self.parents
    }

    /// The pose of joints that nothing animates.
    pub fn rest(&self) -> PoseView<'a> {
        self.rest
    }

    /// Each joint's name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let skeleton = *self;
        (0..self.joint_count()).map(move |joint| skeleton.name(joint))
    }

    pub(crate) fn name(&self, joint: usize) -> &'a str {
        match self.names {
            Names::Borrowed(names) => names[joint],
            Names::Baked(text, ends) => {
                &text[joint.checked_sub(1).map_or(0, |it| ends[it] as usize)..ends[joint] as usize]
            }
            #[cfg(feature = "alloc")]
            Names::Owned(names) => &names[joint],
        }
    }

    pub(crate) fn parent(&self, joint: usize) -> Option<usize> {
        usize::try_from(self.parents[joint]).ok()
    }

    /// The index of the joint with exactly this name.
    ///
    /// # Errors
    ///
    /// If no joint has it, with the nearest name as a suggestion, or if several do.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let mut matches = self.names().enumerate().filter(|&(_, other)| other == name);
        match (matches.next(), matches.next()) {
            (Some((joint, _)), None) => Ok(joint),
            (Some((first, _)), Some((second, _))) => {
                Err(Error::AmbiguousJoint { name: name.into(), joints: [first, second] })
            }
            (None, _) => Err(Error::UnknownJoint {
                name: name.into(),
                nearest: name::nearest(name, self.names()),
            }),
        }
    }

    /// Writes each joint's transform in model space: plain forward kinematics.
    ///
    /// # Errors
    ///
    /// If `pose` or `model` does not fit, or a value in `pose` or in the result is not finite.
    pub fn to_model<'p>(
        &self,
        pose: impl Into<PoseView<'p>>,
        model: &mut [Affine3A],
    ) -> Result<(), Error> {
        crate::forward::write(self.parents, pose.into(), model)
    }

    /// Carries a whole pose through model space by the rotation and translation of `transform`.
    /// It moves the root joints, so it is for placing a finished pose. For one that will still be
    /// blended or inertialized, use [`carry_body`](Self::carry_body).
    ///
    /// # Errors
    ///
    /// If `pose` does not fit, a value is not finite, or `transform` scales or mirrors.
    pub fn carry<'p>(
        &self,
        transform: Affine3A,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        crate::model::carry(self.parents, transform, pose.into())
    }

    /// Carries a pose as [`carry`](Self::carry) does, but moves the `hips` themselves, and puts the
    /// joints above them at rest. Anything else that hangs from those joints goes along too.
    ///
    /// Many rigs have an armature node or a root bone above the hips. If that node undid the hips'
    /// travel, each of the two would blend on its own, and their sum would swing by metres.
    ///
    /// # Errors
    ///
    /// As for [`carry`](Self::carry), or if `hips` is out of range, or a joint above it has no size.
    pub fn carry_body<'p>(
        &self,
        hips: usize,
        transform: Affine3A,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        crate::model::carry_body(*self, hips, transform, pose.into())
    }

    /// Sets a mask to `weight` for `joint` and all below it, and leaves the rest as it is.
    ///
    /// # Errors
    ///
    /// If `joint` is out of range, `weight` is not finite, or `mask` is not one per joint.
    pub fn set_mask(&self, joint: usize, weight: f32, mask: &mut [f32]) -> Result<(), Error> {
        let joint_count = self.joint_count();
        check::length("mask weights", mask.len(), joint_count)?;
        check::weight(weight, None)?;
        check::joint(joint, joint_count)?;
        for (other, entry) in mask.iter_mut().enumerate().skip(joint) {
            let mut lineage = core::iter::successors(Some(other), |&child| self.parent(child));
            if lineage.find(|&ancestor| ancestor <= joint) == Some(joint) {
                *entry = weight;
            }
        }
        Ok(())
    }
}

fn check_skeleton(name_count: usize, parents: &[i16], rest: PoseView<'_>) -> Result<(), Error> {
    check::length("names", name_count, parents.len())?;
    for (joint, &parent) in parents.iter().enumerate() {
        if parent < -1 || usize::try_from(parent).is_ok_and(|parent| parent >= joint) {
            return Err(Error::InvalidParent { joint, parent });
        }
    }
    rest.check(parents.len())
}

/// Names, parents and a rest pose: checked once, and shared by any number of characters.
///
/// ```
/// # use ff_rig::{glam::*, *};
/// let mut rest = Pose::identity(2);
/// rest.translations = vec![Vec3::Y, Vec3::Y * 0.5];
/// let skeleton = Skeleton::new(["hips", "chest"], [-1, 0], rest)?;
/// assert_eq!(skeleton.model_rest()?[skeleton.find("chest")?].translation.y, 1.5);
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    names: Vec<String>,
    parents: Vec<i16>,
    rest: Pose,
}

#[cfg(feature = "alloc")]
impl Skeleton {
    /// Checks a skeleton. `parents` has −1 for a root, and parents come before their children.
    /// If `rest` has no scales it gains them, so that a clone of it can take any clip.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::new`].
    pub fn new(
        names: impl IntoIterator<Item = impl Into<String>>,
        parents: impl Into<Vec<i16>>,
        mut rest: Pose,
    ) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let parents = parents.into();
        check_skeleton(names.len(), &parents, rest.view())?;
        rest.scales.resize(parents.len(), glam::Vec3::ONE);
        Ok(Self { names, parents, rest })
    }

    /// Borrows the skeleton. Calls that take a skeleton also accept `&skeleton`.
    #[inline]
    pub fn view(&self) -> SkeletonView<'_> {
        let names = Names::Owned(&self.names);
        SkeletonView { names, parents: &self.parents, rest: self.rest.view() }
    }

    /// How many joints there are.
    pub fn joint_count(&self) -> usize {
        self.parents.len()
    }

    /// Each joint's parent, or −1 for a root.
    pub fn parents(&self) -> &[i16] {
        &self.parents
    }

    /// The pose of joints that nothing animates. Clone it to start a character's own pose.
    pub fn rest(&self) -> &Pose {
        &self.rest
    }

    /// Each joint's name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The index of the joint with exactly this name.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::find`].
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        self.view().find(name)
    }

    /// The rest pose in model space, which is what most assets are built from.
    ///
    /// # Errors
    ///
    /// If its scales multiply to more than an `f32` holds.
    pub fn model_rest(&self) -> Result<Vec<Affine3A>, Error> {
        let mut model = vec![Affine3A::IDENTITY; self.joint_count()];
        self.to_model(&self.rest, &mut model)?;
        Ok(model)
    }

    /// Writes each joint's transform in model space: plain forward kinematics.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::to_model`].
    pub fn to_model<'p>(
        &self,
        pose: impl Into<PoseView<'p>>,
        model: &mut [Affine3A],
    ) -> Result<(), Error> {
        self.view().to_model(pose, model)
    }

    /// Carries a whole pose through model space by the rotation and translation of `transform`.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::carry`].
    pub fn carry<'p>(
        &self,
        transform: Affine3A,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        self.view().carry(transform, pose)
    }

    /// Carries a pose by moving its `hips`, with the joints above them at rest, so that it can
    /// still be blended. See [`SkeletonView::carry_body`].
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::carry_body`].
    pub fn carry_body<'p>(
        &self,
        hips: usize,
        transform: Affine3A,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        self.view().carry_body(hips, transform, pose)
    }

    /// A mask that is 1 for the named joint and all below it, and 0 elsewhere.
    /// [`SkeletonView::set_mask`] refines it.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonView::find`].
    pub fn mask(&self, name: &str) -> Result<Vec<f32>, Error> {
        let mut mask = vec![0.0; self.joint_count()];
        self.view().set_mask(self.find(name)?, 1.0, &mut mask)?;
        Ok(mask)
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a Skeleton> for SkeletonView<'a> {
    #[inline]
    fn from(skeleton: &'a Skeleton) -> Self {
        skeleton.view()
    }
}

/// For a shared skeleton, such as an `Arc` of one.
#[cfg(feature = "alloc")]
impl<'a, P: Deref<Target = Skeleton>> From<&'a P> for SkeletonView<'a> {
    fn from(skeleton: &'a P) -> Self {
        skeleton.view()
    }
}
