//! Between C's settings and the libraries', field by field.

use std::time::Duration;

use glam::Vec3;

use crate::status::{Failure, Result};
use crate::values::FfVec3;

/// A C value that stands for the Rust value `R`.
pub(crate) trait Mirror<R> {
    fn from_rust(value: R) -> Self;
    fn to_rust(&self, name: &str) -> Result<R>;
}

macro_rules! simple_mirrors {
    ($($c:ty, $rust:ty, $from_rust:expr, $to_rust:expr;)+) => {$(
        impl Mirror<$rust> for $c {
            fn from_rust(value: $rust) -> Self {
                $from_rust(value)
            }

            fn to_rust(&self, _: &str) -> Result<$rust> {
                Ok($to_rust(*self))
            }
        }
    )+};
}

simple_mirrors! {
    f32, f32, f32::from, f32::from;
    u32, u32, u32::from, u32::from;
    u64, u64, u64::from, u64::from;
    u32, usize, |count| count as u32, |count| count as usize;
    u32, bool, u32::from, |flag| flag != 0;
    FfVec3, Vec3, FfVec3::from, Vec3::from;
}

impl Mirror<Duration> for f64 {
    fn from_rust(value: Duration) -> Self {
        value.as_secs_f64()
    }

    fn to_rust(&self, name: &str) -> Result<Duration> {
        duration(name, *self)
    }
}

/// Zero is `None`.
impl Mirror<Option<Duration>> for f64 {
    fn from_rust(value: Option<Duration>) -> Self {
        value.unwrap_or_default().as_secs_f64()
    }

    fn to_rust(&self, name: &str) -> Result<Option<Duration>> {
        Ok(Some(duration(name, *self)?).filter(|time| !time.is_zero()))
    }
}

pub(crate) fn duration(name: &str, seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| {
        Failure::invalid(format!("`{name}` is {seconds:?} seconds: negative, huge or not a number"))
    })
}

pub(crate) fn check_finite(name: &str, numbers: &[f32]) -> Result {
    match numbers.iter().position(|number| !number.is_finite()) {
        Some(at) => Err(Failure::invalid(format!("`{name}[{at}]` is not finite"))),
        None => Ok(()),
    }
}

/// Later versions turn reserved room into fields, for which zero means what happens now. Refusing
/// anything else keeps that open, and stops a new program from being half obeyed by an old library.
pub(crate) fn check_reserved(name: &str, reserved: &[u32]) -> Result {
    if reserved.iter().all(|&word| word == 0) {
        return Ok(());
    }
    Err(Failure::invalid(format!(
        "`{name}.reserved` is not zero: the struct is uninitialised, or this library is too old"
    )))
}

/// Implements [`Mirror`] for a struct whose fields have the same names as the library's.
macro_rules! mirror {
    ($c:ty, $rust:ty: $($field:ident),+ $(,)?) => {
        impl $crate::convert::Mirror<$rust> for $c {
            fn from_rust(value: $rust) -> Self {
                Self {
                    $($field: $crate::convert::Mirror::from_rust(value.$field),)+
                    reserved: Default::default(),
                }
            }

            fn to_rust(&self, name: &str) -> $crate::status::Result<$rust> {
                $crate::convert::check_reserved(name, &self.reserved)?;
                let mut value = <$rust>::default();
                $(value.$field = self.$field.to_rust(stringify!($field))?;)+
                Ok(value)
            }
        }
    };
}
pub(crate) use mirror;
