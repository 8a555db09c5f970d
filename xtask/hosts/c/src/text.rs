//! C's strings, which are UTF-8 and end in a zero byte.

use std::ffi::{CStr, CString, c_char};

use crate::array::list;
use crate::status::{Failure, Result};

/// `text` must be null, or end in a zero byte.
pub(crate) unsafe fn optional(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for the end.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// As [`optional`].
pub(crate) unsafe fn required(name: &str, text: *const c_char) -> Result<String> {
    // SAFETY: the caller's promise is the same.
    unsafe { optional(text) }.ok_or_else(|| Failure::null(name))
}

/// `texts` must be as for [`list`], and each as for [`optional`].
pub(crate) unsafe fn several(
    name: &str,
    texts: *const *const c_char,
    count: usize,
) -> Result<Vec<String>> {
    // SAFETY: the caller vouches for the list, and for each of its texts.
    unsafe {
        let texts = list(name, texts, count)?.iter().enumerate();
        texts.map(|(at, &text)| required(&format!("{name}[{at}]"), text)).collect()
    }
}

/// A name from a file may hold a zero byte, at which C would take it to end.
pub(crate) fn for_c(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
