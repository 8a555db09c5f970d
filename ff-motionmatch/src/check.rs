//! The checks that inputs share.

use glam::Vec3;

use crate::Error;

/// The largest magnitude of any input, so that sums of squares stay finite.
pub(crate) const LARGEST: f32 = 1e12;
/// What [`is_usable`] asks for, as errors put it.
pub(crate) const USABLE: &str = "finite and at most 1e12";

pub(crate) fn is_usable(value: f32) -> bool {
    value.abs() <= LARGEST
}

pub(crate) fn is_usable_vector(vector: Vec3) -> bool {
    vector.to_array().into_iter().all(is_usable)
}

pub(crate) fn require(ok: bool, name: &'static str, expected: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::InvalidInput { name, expected }) }
}

pub(crate) fn vector(name: &'static str, vector: Vec3) -> Result<(), Error> {
    require(is_usable_vector(vector), name, USABLE)
}

/// Far enough under [`LARGEST`] that the slowest spring cannot coast out of range.
pub(crate) fn velocity(velocity: Vec3) -> Result<(), Error> {
    require(velocity.abs().cmple(Vec3::splat(1e6)).all(), "the velocity", "finite and at most 1e6")
}

/// Lets infinity through, which switches a limit off.
pub(crate) fn not_negative(name: &'static str, value: f32) -> Result<(), Error> {
    require(value >= 0.0, name, "zero or more")
}

pub(crate) fn amount(name: &'static str, value: f32) -> Result<(), Error> {
    require((0.0..=LARGEST).contains(&value), name, "from 0 to 1e12")
}

pub(crate) fn each<T>(
    name: &'static str,
    items: impl IntoIterator<Item = T>,
    expected: &'static str,
    ok: impl Fn(T) -> bool,
) -> Result<(), Error> {
    match items.into_iter().position(|item| !ok(item)) {
        Some(index) => Err(Error::InvalidEntry { name, index, expected }),
        None => Ok(()),
    }
}

pub(crate) fn length(name: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { name, expected, found }) }
}

pub(crate) fn index(name: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::IndexOutOfRange { name, index, count }) }
}

pub(crate) fn at_most(name: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { name, limit }) }
}

/// For what baked bytes must satisfy.
pub(crate) fn intact(ok: bool, reason: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::Damaged { reason }) }
}
