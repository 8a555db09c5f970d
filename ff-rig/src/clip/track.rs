//! One animated property of one joint.

use glam::{Quat, Vec3};

use super::curve::{Curve, Interpolation, Span};
use crate::{Error, PoseMut, check};

/// The keys of one property of one joint, in the caller's own slices. The clip checks them.
///
/// `times` are in seconds and in order; two keys at one time make a jump. There is one value for
/// each, or three with [`Interpolation::Cubic`].
#[derive(Clone, Copy, Debug)]
pub struct TrackView<'a> {
    joint: usize,
    property: Property<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Property<'a> {
    Translation(Curve<'a, Vec3>),
    Rotation(Curve<'a, Quat>),
    Scale(Curve<'a, Vec3>),
}

impl<'a> TrackView<'a> {
    /// Keys that replace a joint's translation.
    pub const fn translation(
        joint: usize,
        interpolation: Interpolation,
        times: &'a [f32],
        values: &'a [Vec3],
    ) -> Self {
        Self { joint, property: Property::Translation(Curve { interpolation, times, values }) }
    }

    /// Keys that replace a joint's rotation. They need not be of unit length.
    pub const fn rotation(
        joint: usize,
        interpolation: Interpolation,
        times: &'a [f32],
        values: &'a [Quat],
    ) -> Self {
        Self { joint, property: Property::Rotation(Curve { interpolation, times, values }) }
    }

    /// Keys that replace a joint's scale.
    pub const fn scale(
        joint: usize,
        interpolation: Interpolation,
        times: &'a [f32],
        values: &'a [Vec3],
    ) -> Self {
        Self { joint, property: Property::Scale(Curve { interpolation, times, values }) }
    }

    /// The joint that the track animates.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// The time of each key, in seconds.
    pub fn times(&self) -> &'a [f32] {
        match self.property {
            Property::Translation(curve) | Property::Scale(curve) => curve.times,
            Property::Rotation(curve) => curve.times,
        }
    }

    /// How the values between keys are found.
    pub fn interpolation(&self) -> Interpolation {
        match self.property {
            Property::Translation(curve) | Property::Scale(curve) => curve.interpolation,
            Property::Rotation(curve) => curve.interpolation,
        }
    }

    /// The values, if the track animates a translation.
    pub fn translations(&self) -> Option<&'a [Vec3]> {
        if let Property::Translation(curve) = self.property { Some(curve.values) } else { None }
    }

    /// The values, if the track animates a rotation.
    pub fn rotations(&self) -> Option<&'a [Quat]> {
        if let Property::Rotation(curve) = self.property { Some(curve.values) } else { None }
    }

    /// The values, if the track animates a scale.
    pub fn scales(&self) -> Option<&'a [Vec3]> {
        if let Property::Scale(curve) = self.property { Some(curve.values) } else { None }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.property {
            Property::Translation(curve) | Property::Scale(curve) => curve.check(self.joint),
            Property::Rotation(curve) => curve.check(self.joint),
        }
    }

    /// Whether a checked track has a scale key other than one.
    pub(super) fn is_scaled(&self) -> bool {
        let Property::Scale(curve) = self.property else { return false };
        (0..curve.times.len()).any(|key| check::is_scaled(&curve.key(key)))
    }

    /// Writes a checked track's value into entry `joint` of a pose.
    pub(super) fn sample(&self, seconds: f32, joint: usize, pose: &mut PoseMut<'_>) {
        self.sample_in(Span::find(self.times(), seconds), joint, pose);
    }

    /// The same, at a time that has been looked up in its times.
    #[inline]
    pub(super) fn sample_in(&self, span: Span, joint: usize, pose: &mut PoseMut<'_>) {
        match self.property {
            Property::Translation(curve) => pose.translations[joint] = curve.sample_in(span),
            Property::Rotation(curve) => pose.rotations[joint] = curve.sample_in(span),
            Property::Scale(curve) => {
                if let Some(scale) = pose.scales.get_mut(joint) {
                    *scale = curve.sample_in(span);
                }
            }
        }
    }
}
