//! What a limb is asked to do.

use glam::{Quat, Vec3};

use crate::setters::setters;
use crate::{Error, check};

/// What a [`Limb`](crate::Limb) is asked to do in one frame, in model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct LimbGoal {
    /// Where the tip should be. With `None`, the default, the limb's bones are left alone.
    pub target: Option<Vec3>,
    /// A point that the elbow or knee points toward. With `None`, the default, or a pole on the
    /// limb's axis, it points as in the incoming pose, carried round to the target.
    pub pole: Option<Vec3>,
    /// The tip's rotation, as `to_scale_rotation_translation` reads it from the model pose. With
    /// `None`, the default, the tip keeps its local rotation.
    pub rotation: Option<Quat>,
    /// Radians by which the limb is then turned about the line from root to target. Default 0.
    pub twist: f32,
    /// The share of the limb's length, 0 to 1, over which it eases into full stretch and falls
    /// short of the target. About 0.03 stops a knee from snapping straight. Default 0.
    pub softness: f32,
}

impl LimbGoal {
    /// A goal with only a target.
    pub fn at(target: Vec3) -> Self {
        Self { target: Some(target), ..Self::default() }
    }

    /// Sets [`pole`](Self::pole).
    #[must_use]
    pub const fn with_pole(mut self, pole: Vec3) -> Self {
        self.pole = Some(pole);
        self
    }

    /// Sets [`rotation`](Self::rotation).
    #[must_use]
    pub const fn with_rotation(mut self, rotation: Quat) -> Self {
        self.rotation = Some(rotation);
        self
    }

    setters!(with_twist => twist: f32, with_softness => softness: f32);

    /// This goal with a unit rotation, if it is valid.
    pub(super) fn checked(&self) -> Result<Self, Error> {
        check::point("target", self.target.unwrap_or_default())?;
        check::point("pole", self.pole.unwrap_or_default())?;
        check::input(self.twist.is_finite(), "twist", "finite")?;
        check::share("softness", self.softness)?;
        let rotation = self.rotation.map(|turn| check::rotation("rotation", turn)).transpose()?;
        // It divides, so −0 must become +0.
        Ok(Self { rotation, softness: self.softness.abs(), ..*self })
    }
}
