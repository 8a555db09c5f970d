//! Where a character stands and which way it faces.

use core::f32::consts::{PI, TAU};
use core::ops::Mul;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::{Error, check};

/// Where a character stands and which way it faces: the transform from character space to the
/// space around it. It also serves as the motion from one such place to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Root {
    /// The point on the ground under the character.
    pub position: Vec3,
    /// Turns the forward axis to the character's facing.
    pub rotation: Quat,
}

impl Root {
    /// At the origin, facing forward.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A root from its parts.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The transform back into character space.
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// Takes a point out of character space.
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    pub(crate) const USABLE: &str = "finite and at most 1e12, with a rotation of unit length";

    pub(crate) fn is_usable(self) -> bool {
        check::is_usable_vector(self.position)
            && (self.rotation.length_squared() - 1.0).abs() < 0.01
    }

    pub(crate) fn check(self, name: &'static str) -> Result<(), Error> {
        check::require(self.is_usable(), name, Self::USABLE)
    }
}

impl Mul for Root {
    type Output = Self;

    /// Follows `self` by a motion given in its character space. The rotation is normalised, so
    /// that any number of steps can be chained.
    fn mul(self, motion: Self) -> Self {
        let rotation = (self.rotation * motion.rotation).normalize();
        Self::new(self.transform_point(motion.position), rotation)
    }
}

/// The ground plane. Its x is `forward` and its y is `up × forward`, so a positive turn about `up`
/// takes x to y in either handedness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ground {
    pub(crate) up: Vec3,
    pub(crate) forward: Vec3,
    pub(crate) side: Vec3,
}

impl Ground {
    pub(crate) fn new(up: Vec3, forward: Vec3) -> Result<Self, Error> {
        let [up, forward] = [up, forward].map(Vec3::normalize_or_zero);
        check::require(up != Vec3::ZERO, "`up`", "a finite direction")?;
        let square = forward != Vec3::ZERO && forward.dot(up).abs() < 1e-3;
        check::require(square, "`forward`", "a direction at right angles to `up`")?;
        Ok(Self::from_unit(up, forward.reject_from_normalized(up).normalize()))
    }

    pub(crate) fn from_unit(up: Vec3, forward: Vec3) -> Self {
        Self { up, forward, side: up.cross(forward) }
    }

    pub(crate) fn flatten(self, vector: Vec3) -> Vec2 {
        Vec2::new(vector.dot(self.forward), vector.dot(self.side))
    }

    pub(crate) fn lift(self, flat: Vec2) -> Vec3 {
        self.forward * flat.x + self.side * flat.y
    }

    /// The angle from `forward` to a direction, unless that is vertical or zero.
    pub(crate) fn heading(self, direction: Vec3) -> Option<f32> {
        let flat = self.flatten(direction.try_normalize()?);
        (flat.length_squared() > 1e-6).then(|| libm::atan2f(flat.y, flat.x))
    }

    pub(crate) fn root(self, place: Place) -> Root {
        Root::new(self.lift(place.position), rotation_about(self.up, place.heading))
    }
}

/// A root within the ground plane. The heading counts whole turns, so it can be interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) position: Vec2,
    pub(crate) heading: f32,
}

impl Place {
    /// Follows `self` by a motion given in its own axes.
    pub(crate) fn then(self, motion: Self) -> Self {
        Self {
            position: self.position + direction(self.heading).rotate(motion.position),
            heading: self.heading + motion.heading,
        }
    }

    /// The motion that leads from `self` to `other`.
    pub(crate) fn until(self, other: Self) -> Self {
        Self {
            position: direction(-self.heading).rotate(other.position - self.position),
            heading: other.heading - self.heading,
        }
    }

    /// This motion made `times` times, or undone if that is negative.
    pub(crate) fn repeated(self, times: i64) -> Self {
        let mut power = if times < 0 { self.until(Self::default()) } else { self };
        let (mut total, mut left) = (Self::default(), times.unsigned_abs());
        while left > 0 {
            if left & 1 == 1 {
                total = total.then(power);
            }
            power = power.then(power);
            left >>= 1;
        }
        total
    }

    pub(crate) fn lerp(self, other: Self, fraction: f32) -> Self {
        Self {
            position: self.position + (other.position - self.position) * fraction,
            heading: self.heading + (other.heading - self.heading) * fraction,
        }
    }
}

pub(crate) fn direction(heading: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(heading);
    Vec2::new(cos, sin)
}

pub(crate) fn rotation_about(axis: Vec3, angle: f32) -> Quat {
    let (sin, cos) = libm::sincosf(0.5 * angle);
    Quat::from_vec4((axis * sin).extend(cos))
}

/// The same angle, from −π to π.
pub(crate) fn shortest(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { libm::remainderf(angle, TAU) }
}
