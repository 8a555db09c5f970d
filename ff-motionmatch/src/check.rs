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

pub(crate) fn require(ok: bool, what: &'static str, expected: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::Invalid { what, expected }) }
}

pub(crate) fn vector(what: &'static str, vector: Vec3) -> Result<(), Error> {
    require(is_usable_vector(vector), what, USABLE)
}

/// Lets infinity through, which switches a limit off.
pub(crate) fn not_negative(what: &'static str, value: f32) -> Result<(), Error> {
    require(value >= 0.0, what, "zero or more")
}

pub(crate) fn amount(what: &'static str, value: f32) -> Result<(), Error> {
    require((0.0..=LARGEST).contains(&value), what, "from 0 to 1e12")
}

pub(crate) fn each<T>(
    what: &'static str,
    items: impl IntoIterator<Item = T>,
    expected: &'static str,
    ok: impl Fn(T) -> bool,
) -> Result<(), Error> {
    match items.into_iter().position(|item| !ok(item)) {
        Some(index) => Err(Error::InvalidItem { what, index, expected }),
        None => Ok(()),
    }
}

pub(crate) fn length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { what, index, count }) }
}

pub(crate) fn at_most(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, limit }) }
}

/// For what baked bytes must satisfy.
pub(crate) fn intact(ok: bool, reason: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::Damaged { reason }) }
}
