//! Local poses: owned, borrowed, and borrowed for writing.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Affine3A, Quat, Vec3};

use crate::arc::dot;
use crate::lanes::{self, LANES, Largest, block, blocks};
use crate::{Error, check};

/// Each joint's transform relative to its parent.
///
/// A pose changes every frame, so its fields are public and each call checks what it reads.
///
/// ```
/// # use ff_rig::{glam::*, *};
/// let (mut pose, mut raised) = (Pose::identity(1), Pose::identity(1));
/// raised.translations[0] = Vec3::Y;
/// blend(&mut pose, &raised, 0.25, &[])?;
/// assert_eq!(pose.translations[0].y, 0.25);
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// One per joint, in the caller's units.
    pub translations: Vec<Vec3>,
    /// One per joint.
    pub rotations: Vec<Quat>,
    /// One per joint, or none for all ones.
    pub scales: Vec<Vec3>,
}

#[cfg(feature = "alloc")]
impl Pose {
    /// A pose in which no joint is moved, turned or scaled. As an additive layer it does nothing.
    pub fn identity(joint_count: usize) -> Self {
        Self {
            translations: vec![Vec3::ZERO; joint_count],
            rotations: vec![Quat::IDENTITY; joint_count],
            scales: vec![Vec3::ONE; joint_count],
        }
    }

    /// Borrows the pose. Calls that take a pose also accept `&pose`.
    #[inline]
    pub fn view(&self) -> PoseView<'_> {
        PoseView {
            translations: &self.translations,
            rotations: &self.rotations,
            scales: &self.scales,
        }
    }

    /// Borrows the pose for writing. Calls that write a pose also accept `&mut pose`.
    #[inline]
    pub fn view_mut(&mut self) -> PoseMut<'_> {
        let Self { translations, rotations, scales } = self;
        PoseMut { translations, rotations, scales }
    }
}

/// A local pose in the caller's own slices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoseView<'a> {
    /// One per joint, in the caller's units.
    pub translations: &'a [Vec3],
    /// One per joint.
    pub rotations: &'a [Quat],
    /// One per joint, or none for all ones.
    pub scales: &'a [Vec3],
}

impl PoseView<'_> {
    pub(crate) fn scale(&self, joint: usize) -> Vec3 {
        self.scales.get(joint).copied().unwrap_or(Vec3::ONE)
    }

    /// From the joint's space to its parent's.
    pub(crate) fn local(&self, joint: usize) -> Affine3A {
        let (rotation, translation) = (self.rotations[joint].normalize(), self.translations[joint]);
        Affine3A::from_scale_rotation_translation(self.scale(joint), rotation, translation)
    }

    pub(crate) fn first_scaled(&self) -> Option<usize> {
        self.scales.iter().position(check::is_scaled)
    }

    #[inline]
    pub(crate) fn check_lengths(&self, joint_count: usize) -> Result<(), Error> {
        check::length("translations", self.translations.len(), joint_count)?;
        check::length("rotations", self.rotations.len(), joint_count)?;
        if !self.scales.is_empty() {
            check::length("scales", self.scales.len(), joint_count)?;
        }
        Ok(())
    }

    pub(crate) fn check(&self, joint_count: usize) -> Result<(), Error> {
        self.check_lengths(joint_count)?;
        if dispatch!(lanes::level(), simd => self.is_plainly_valid(simd)) {
            Ok(())
        } else {
            self.find_fault()
        }
    }

    /// Whether a pose of one length has a block of joints or more, and all are well within their ranges.
    #[inline(always)]
    pub(crate) fn is_plainly_valid<S: Simd>(&self, simd: S) -> bool {
        if simd.level().is_fallback() || self.rotations.len() < LANES {
            return false;
        }
        let (mut vectors, mut longest, mut shortest) =
            (Largest::new(simd), Largest::new(simd), f32x8::splat(simd, 1.0));
        for first in blocks(self.rotations.len()) {
            let rotations = lanes::load_rotations(simd, block(self.rotations, first));
            let squared = dot(rotations, rotations);
            longest.include(squared);
            shortest = shortest.min(squared);
            vectors.include_vectors(block(self.translations, first));
            if !self.scales.is_empty() {
                vectors.include_vectors(block(self.scales, first));
            }
        }
        vectors.is_up_to(check::MAX_MAGNITUDE)
            & longest.is_up_to(1e11)
            & shortest.simd_ge(1e-11).all_true()
    }

    fn find_fault(&self) -> Result<(), Error> {
        if let Some(joint) = self.translations.iter().position(|&t| !check::in_range(t)) {
            return Err(Error::InvalidTranslation { joint });
        }
        if let Some(joint) = self.rotations.iter().position(|&q| !check::normalisable(q)) {
            return Err(Error::InvalidRotation { joint });
        }
        match self.scales.iter().position(|&scale| !check::in_range(scale)) {
            Some(joint) => Err(Error::InvalidScale { joint }),
            None => Ok(()),
        }
    }
}

/// A local pose in the caller's own slices, to be written. Pass `&mut pose` to use it again.
#[derive(Debug, PartialEq)]
pub struct PoseMut<'a> {
    /// One per joint, in the caller's units.
    pub translations: &'a mut [Vec3],
    /// One per joint.
    pub rotations: &'a mut [Quat],
    /// One per joint, or none if nothing will be scaled.
    pub scales: &'a mut [Vec3],
}

impl PoseMut<'_> {
    /// Borrows the pose for reading.
    #[inline]
    pub fn view(&self) -> PoseView<'_> {
        PoseView { translations: self.translations, rotations: self.rotations, scales: self.scales }
    }

    /// Refuses to lose the scale of the joint that `first_scaled` finds.
    #[inline]
    pub(crate) fn check_room_for_scale(
        &self,
        first_scaled: impl FnOnce() -> Option<usize>,
    ) -> Result<(), Error> {
        match self.scales.is_empty().then(first_scaled).flatten() {
            Some(joint) => Err(Error::ScalesNeeded { joint }),
            None => Ok(()),
        }
    }

    /// Copies a pose whose lengths have been checked against this one's.
    #[inline]
    pub(crate) fn copy_from(&mut self, source: PoseView<'_>) {
        self.translations.copy_from_slice(source.translations);
        self.rotations.copy_from_slice(source.rotations);
        if self.scales.len() == source.scales.len() {
            self.scales.copy_from_slice(source.scales);
        } else {
            self.scales.fill(Vec3::ONE);
        }
    }
}

impl<'a> From<&'a mut PoseMut<'_>> for PoseMut<'a> {
    #[inline]
    fn from(PoseMut { translations, rotations, scales }: &'a mut PoseMut<'_>) -> Self {
        Self { translations, rotations, scales }
    }
}

impl<'a> From<&'a PoseMut<'_>> for PoseView<'a> {
    #[inline]
    fn from(pose: &'a PoseMut<'_>) -> Self {
        pose.view()
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a Pose> for PoseView<'a> {
    #[inline]
    fn from(pose: &'a Pose) -> Self {
        pose.view()
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a mut Pose> for PoseMut<'a> {
    #[inline]
    fn from(pose: &'a mut Pose) -> Self {
        pose.view_mut()
    }
}
