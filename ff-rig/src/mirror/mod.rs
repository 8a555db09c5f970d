//! Swapping a pose's left and right.

mod axes;
mod pairs;

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::{Error, PoseMut, PoseView, SkeletonView, check, rotation};

/// What a mirror needs to know beyond the skeleton.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MirrorSettings<'a> {
    /// The character's left or right in model space: the normal of the mirror, which passes
    /// through the origin. Default +X.
    pub side: Vec3,
    /// A pose that is about symmetric, such as a T-pose or plain standing. Default: the rest pose.
    pub reference: Option<PoseView<'a>>,
    /// Pairs of joints that names do not reveal. Their ancestors pair up too. Default: none.
    pub pairs: &'a [[usize; 2]],
}

impl Default for MirrorSettings<'_> {
    fn default() -> Self {
        Self { side: Vec3::X, reference: None, pairs: &[] }
    }
}

impl<'a> MirrorSettings<'a> {
    /// Sets [`side`](Self::side).
    #[must_use]
    pub fn with_side(self, side: Vec3) -> Self {
        Self { side, ..self }
    }

    /// Sets [`reference`](Self::reference).
    #[must_use]
    pub fn with_reference(self, reference: impl Into<PoseView<'a>>) -> Self {
        Self { reference: Some(reference.into()), ..self }
    }

    /// Sets [`pairs`](Self::pairs).
    #[must_use]
    pub fn with_pairs(self, pairs: &'a [[usize; 2]]) -> Self {
        Self { pairs, ..self }
    }
}

/// Room for what a [`MirrorView`] knows about one joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MirrorJoint {
    partner: usize,
    /// False for what hangs on one side only, such as a sword in one hand.
    has_image: bool,
    /// From the partner's own space to this joint's.
    axes: Mat3,
    parent_axes: Mat3,
    shift: Vec3,
    /// Negative on the axes along which the rig itself reflects this joint.
    signs: Vec3,
    before: Quat,
    after: Quat,
}

/// A `Mirror` in the caller's own slice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MirrorView<'a> {
    joints: &'a [MirrorJoint],
    reflection: Mat3,
}

impl<'a> MirrorView<'a> {
    /// Pairs the joints and relates their axes, in `joints`, which has one entry for each.
    ///
    /// # Errors
    ///
    /// If a length is wrong, `side` is not a direction, the reference pose is not finite, or a
    /// given pair does not fit the hierarchy.
    pub fn new<'s>(
        skeleton: impl Into<SkeletonView<'s>>,
        settings: &MirrorSettings<'_>,
        joints: &'a mut [MirrorJoint],
    ) -> Result<Self, Error> {
        let skeleton = skeleton.into();
        check::length("mirror joints", joints.len(), skeleton.joint_count())?;
        let side = check::direction("side", settings.side)?;
        let reference = settings.reference.unwrap_or(skeleton.rest());
        reference.check(joints.len())?;
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(side));
        let reflection = Mat3::from_cols(x, y, z);
        pairs::find(skeleton, settings.pairs, joints)?;
        axes::fit(skeleton, reference, reflection, joints);
        Ok(Self { joints, reflection })
    }

    /// Each joint's partner on the other side, or the joint itself if it has none.
    pub fn partners(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'a> {
        self.joints.iter().map(|joint| joint.partner)
    }

    /// Turns a pose into its mirror image. Doing so twice restores it.
    ///
    /// # Errors
    ///
    /// If `pose` does not fit the skeleton or is not finite.
    pub fn apply<'p>(&self, pose: impl Into<PoseMut<'p>>) -> Result<(), Error> {
        self.apply_view(pose.into())
    }

    fn apply_view(&self, pose: PoseMut<'_>) -> Result<(), Error> {
        pose.view().check(self.joints.len())?;
        for (joint, map) in self.joints.iter().enumerate().filter(|(_, map)| map.has_image) {
            if map.partner > joint {
                pose.translations.swap(joint, map.partner);
                pose.rotations.swap(joint, map.partner);
                if !pose.scales.is_empty() {
                    pose.scales.swap(joint, map.partner);
                }
            }
            pose.translations[joint] = map.parent_axes * pose.translations[joint] + map.shift;
            pose.rotations[joint] = map.before * pose.rotations[joint] * map.after;
            if let Some(scale) = pose.scales.get_mut(joint) {
                *scale = rotation::scale_along(map.axes, scale.abs()) * map.signs;
            }
        }
        Ok(())
    }

    /// The mirror image of a step of root motion.
    pub fn motion(&self, motion: Affine3A) -> Affine3A {
        let reflection = Affine3A::from_mat3(self.reflection);
        reflection * motion * reflection
    }
}

/// Swaps the left and right of one skeleton's poses, whatever its joints' local axes.
///
/// ```
/// # use ff_rig::{glam::*, *};
/// let mut rest = Pose::identity(3);
/// rest.translations = vec![Vec3::Y, Vec3::X, Vec3::NEG_X];
/// let skeleton = Skeleton::new(["hips", "hand.L", "hand.R"], [-1, 0, 0], rest)?;
/// let mut pose = skeleton.rest().clone();
/// pose.rotations[1] = Quat::from_rotation_z(1.0);
/// Mirror::new(&skeleton, &MirrorSettings::default())?.apply(&mut pose)?;
/// assert!(pose.rotations[2].angle_between(Quat::from_rotation_z(-1.0)) < 1e-2);
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct Mirror {
    joints: Vec<MirrorJoint>,
    reflection: Mat3,
}

#[cfg(feature = "alloc")]
impl Mirror {
    /// Pairs the joints by name, and relates their axes.
    ///
    /// # Errors
    ///
    /// As for [`MirrorView::new`].
    pub fn new<'s>(
        skeleton: impl Into<SkeletonView<'s>>,
        settings: &MirrorSettings<'_>,
    ) -> Result<Self, Error> {
        let skeleton = skeleton.into();
        let mut joints = vec![MirrorJoint::default(); skeleton.joint_count()];
        let reflection = MirrorView::new(skeleton, settings, &mut joints)?.reflection;
        Ok(Self { joints, reflection })
    }

    /// Borrows the mirror.
    pub fn view(&self) -> MirrorView<'_> {
        MirrorView { joints: &self.joints, reflection: self.reflection }
    }

    /// Each joint's partner on the other side, or the joint itself if it has none.
    pub fn partners(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.view().partners()
    }

    /// Turns a pose into its mirror image. Doing so twice restores it.
    ///
    /// # Errors
    ///
    /// As for [`MirrorView::apply`].
    pub fn apply<'p>(&self, pose: impl Into<PoseMut<'p>>) -> Result<(), Error> {
        self.view().apply(pose)
    }

    /// The mirror image of a step of root motion.
    pub fn motion(&self, motion: Affine3A) -> Affine3A {
        self.view().motion(motion)
    }
}
