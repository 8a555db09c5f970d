//! The version, status codes and messages, and the guard that keeps panics on this side.

use std::any::{Any, type_name};
use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// This header's version. It rises whenever the interface gains something; nothing is taken away.
pub const FF_VERSION: u32 = 2;

/// FF_OK, or an FF_ERROR_*. Later versions may add errors.
pub type FfStatus = i32;

/// The call succeeded.
pub const FF_OK: FfStatus = 0;
/// A pointer that is needed is null.
pub const FF_ERROR_NULL: FfStatus = 1;
/// An output array is too short, or an input array does not have the count that the call needs.
pub const FF_ERROR_LENGTH: FfStatus = 2;
/// A value, setting or file cannot be used.
pub const FF_ERROR_INVALID: FfStatus = 3;
/// Your callback returned a failure.
pub const FF_ERROR_CALLBACK: FfStatus = 4;
/// A bug in Furfiend. Destroy the objects that the call could change.
pub const FF_ERROR_PANIC: FfStatus = 5;

const MESSAGE_ROOM: usize = 512;

thread_local! {
    // An array needs no destructor, so the library can be unloaded while threads live on.
    static MESSAGE: Cell<[u8; MESSAGE_ROOM]> = const { Cell::new([0; MESSAGE_ROOM]) };
}

/// The library's FF_VERSION. It serves any program whose header has that version or a lower one.
#[unsafe(no_mangle)]
pub extern "C" fn ff_version() -> u32 {
    FF_VERSION
}

/// Why this thread's last failed call failed, in UTF-8. Never null. The next failure overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn ff_error_message() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

pub(crate) struct Failure {
    status: FfStatus,
    message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    #[cold]
    pub(crate) fn new(status: FfStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn null(name: &str) -> Self {
        Self::new(FF_ERROR_NULL, format_args!("`{name}` is null"))
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(FF_ERROR_INVALID, message)
    }

    /// For a number that should be one of a family of constants.
    pub(crate) fn unknown(name: &str, value: u32, family: &str) -> Self {
        Self::invalid(format_args!("`{name}` is {value}, which is no {family} constant"))
    }

    /// Says what was being done, or to which of several things.
    pub(crate) fn within(self, what: impl Display) -> Self {
        Self::new(self.status, format_args!("{what}: {}", self.message))
    }

    pub(crate) fn panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        Self::new(FF_ERROR_PANIC, format_args!("a bug in Furfiend: {text}"))
    }

    fn record(self, closure: &str) -> FfStatus {
        let function = closure.split("::").find(|part| part.starts_with("ff_"));
        let text = format!("{}: {}", function.unwrap_or("furfiend"), self.message);
        let fits = |&end: &usize| text.is_char_boundary(end);
        let end = (0..MESSAGE_ROOM).rev().find(fits).unwrap_or(0);
        let mut bytes = [0; MESSAGE_ROOM];
        bytes[..end].copy_from_slice(&text.as_bytes()[..end]);
        MESSAGE.set(bytes);
        self.status
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::invalid(error)
    }
}

/// Runs an exported function's body. The closure's type name gives the message that function's
/// name.
pub(crate) fn guard<F: FnOnce() -> Result>(body: F) -> FfStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return FF_OK,
        Ok(Err(failure)) => failure,
        Err(payload) => Failure::panic(&*payload),
    };
    failure.record(type_name::<F>())
}

/// Where C wants a result. It may be null, and what it points to may be uninitialised.
pub(crate) fn put<T>(place: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(place) = place {
        place.write(value);
    }
}

/// Unwraps each named pointer argument, or fails with its name.
macro_rules! require {
    ($($name:ident),+) => {
        $(let $name = $name.ok_or_else(|| $crate::status::Failure::null(stringify!($name)))?;)+
    };
}
pub(crate) use require;

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn message() -> String {
        CStr::from_bytes_until_nul(&MESSAGE.get()).unwrap().to_str().unwrap().into()
    }

    #[test]
    fn a_panic_becomes_a_status_that_names_the_function() {
        extern "C" fn ff_broken(joint: usize) -> FfStatus {
            guard(|| panic!("joint {joint} is missing"))
        }
        assert_eq!(ff_broken(3), FF_ERROR_PANIC);
        assert_eq!(message(), "ff_broken: a bug in Furfiend: joint 3 is missing");
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        for padding in ["", "a"] {
            guard(|| Err(Failure::invalid(padding.to_owned() + &"π".repeat(600))));
            assert!((510..MESSAGE_ROOM).contains(&message().len()));
        }
    }
}
