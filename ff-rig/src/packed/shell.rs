//! The error of a packed pose: how far it moves the skin, taken as a ball about each joint.

use alloc::vec::Vec;

use glam::{Affine3A, Mat3A};

use super::PackSettings;
use crate::{Error, SkeletonView, check};

/// A morph weight may be wrong by this much.
pub(super) const WEIGHT_TOLERANCE: f32 = 1e-3;

/// The radius of each joint's ball, in the joint's own units.
pub(super) struct Shells(pub(super) Vec<f32>);

impl Shells {
    pub(super) fn new(
        skeleton: SkeletonView<'_>,
        settings: &PackSettings<'_>,
    ) -> Result<Self, Error> {
        let mut rest = alloc::vec![Affine3A::IDENTITY; skeleton.joint_count()];
        skeleton.to_model(skeleton.rest(), &mut rest)?;
        if !settings.reaches.is_empty() {
            check::length("reaches", settings.reaches.len(), rest.len())?;
        }
        if !settings
            .reaches
            .iter()
            .chain([&settings.reach])
            .all(|reach| (0.0..=check::MAX_MAGNITUDE).contains(reach))
        {
            return Err(Error::InvalidInput { name: "a reach", expected: "from 0 to 1e15" });
        }
        let mut scales = Vec::with_capacity(rest.len());
        for (joint, Affine3A { matrix3, .. }) in rest.iter().enumerate() {
            // A joint that is hidden at rest by a scale of zero will be shown at its parent's.
            let own =
                matrix3.x_axis.length().max(matrix3.y_axis.length()).max(matrix3.z_axis.length());
            let above = skeleton.parent(joint).map_or(1.0, |parent| scales[parent]);
            scales.push(if own > 1e-3 * above { own } else { above });
        }
        let reach = |joint: usize| settings.reaches.get(joint).copied().unwrap_or(settings.reach);
        Ok(Self(scales.iter().enumerate().map(|(joint, scale)| reach(joint) / scale).collect()))
    }

    /// Whether no point of a joint's ball is further than `limit` from where it should be.
    #[inline]
    pub(super) fn is_within(
        &self,
        joint: usize,
        packed: &Affine3A,
        exact: &Affine3A,
        limit: f32,
    ) -> bool {
        let (shift, spread) = (
            packed.translation - exact.translation,
            (packed.matrix3 - exact.matrix3) * self.0[joint],
        );
        // For a unit u, |shift + spread u|² is at most |shift|² + 2 |spreadᵀ shift| + the largest eigenvalue
        // of spreadᵀ spread. All is in units of the limit, so that the powers below stay in range.
        let (shift, spread) = (shift / limit, spread * limit.recip());
        let room = 1.0 - shift.length_squared() - 2.0 * (spread.transpose() * shift).length();
        if squared_norm(&spread) <= room {
            return true;
        }
        // The root of the trace of a power bounds the eigenvalue, here within 9%.
        let gram = spread.transpose() * spread;
        let (fourth, room_squared) = ((gram * gram) * (gram * gram), room * room);
        room > 0.0
            && squared_norm(&fourth)
                <= (room_squared * room_squared) * (room_squared * room_squared)
    }

    pub(super) fn all_within(&self, packed: &[Affine3A], exact: &[Affine3A], limit: f32) -> bool {
        (0..exact.len()).all(|joint| self.is_within(joint, &packed[joint], &exact[joint], limit))
    }
}

#[inline]
fn squared_norm(matrix: &Mat3A) -> f32 {
    matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared()
}
