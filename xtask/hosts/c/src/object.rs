//! Opaque objects, and the calls that every kind shares.
//!
//! C holds a pointer to the Rust value itself. Just before the value lies a header that remembers
//! its type, as `malloc` remembers a size.

use std::ffi::c_void;
use std::mem::{MaybeUninit, offset_of};
use std::ptr;

use crate::status::{Failure, FfStatus, Result, guard};

/// Any thread may use or destroy an object, and many may read one.
pub(crate) trait Object: Clone + Send + Sync + 'static {
    fn reset(&mut self) {}
    fn teleport(&mut self) {}
}

trait AnyObject {
    fn duplicate(&self) -> *mut c_void;
    fn reset(&mut self);
    fn teleport(&mut self);
}

#[repr(C, align(64))]
struct Header(Option<ptr::NonNull<dyn AnyObject>>);

#[repr(C)]
struct Allocation<T> {
    header: Header,
    value: T,
}

impl<T: Object> AnyObject for Allocation<T> {
    fn duplicate(&self) -> *mut c_void {
        allocate(self.value.clone()).cast()
    }

    fn reset(&mut self) {
        self.value.reset();
    }

    fn teleport(&mut self) {
        self.value.teleport();
    }
}

fn allocate<T: Object>(value: T) -> *mut T {
    const { assert!(offset_of!(Allocation<T>, value) == size_of::<Header>()) };
    let whole = Box::into_raw(Box::new(Allocation { header: Header(None), value }));
    // SAFETY: `whole` is a live allocation that nothing else refers to yet. The pointer to its
    // value is taken without a reference, so it may still reach the header.
    unsafe {
        (*whole).header = Header(ptr::NonNull::new(whole as *mut dyn AnyObject));
        &raw mut (*whole).value
    }
}

/// `object` must be null, or have come from `allocate` and not have been destroyed.
unsafe fn allocation_of(object: *const c_void) -> Result<*mut dyn AnyObject> {
    // SAFETY: `allocate` asserts that the header lies just before the value.
    let header = (!object.is_null()).then(|| unsafe { object.cast::<Header>().sub(1).read() });
    Ok(header.and_then(|header| header.0).ok_or_else(|| Failure::null("object"))?.as_ptr())
}

/// Gives C a new object, or null if `make` fails.
pub(crate) fn create<T: Object>(
    result: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result {
    let result = result.ok_or_else(|| Failure::null("result"))?.write(ptr::null_mut());
    *result = allocate(make()?);
    Ok(())
}

/// Frees any object that this library made. Null is ignored. Objects may go in any order, since
/// each keeps what it needs of those that it was made from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_destroy(object: *mut c_void) {
    if !object.is_null() {
        guard(|| {
            // SAFETY: C passes an object of ours, which came from a `Box`, and gives it up.
            drop(unsafe { Box::from_raw(allocation_of(object)?) });
            Ok(())
        });
    }
}

/// A copy of any object, of the same type: a snapshot, or another character. Meshes, grooms and
/// databases are shared rather than copied. Null if `object` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_clone(object: *const c_void) -> *mut c_void {
    let mut copy = ptr::null_mut();
    guard(|| {
        // SAFETY: C passes an object of ours, which nothing changes during the call.
        copy = unsafe { &*allocation_of(object)? }.duplicate();
        Ok(())
    });
    copy
}

/// Makes any object forget its motion so far. Its settings are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_reset(object: *mut c_void) -> FfStatus {
    guard(|| {
        // SAFETY: C passes an object of ours, which nothing else uses during the call.
        unsafe { &mut *allocation_of(object)? }.reset();
        Ok(())
    })
}

/// Tells feet, legs, springs, a ragdoll, a balance, fur or a whole character that it has been put
/// somewhere else. Leave the jump out of the next `motion`. Other objects take no notice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_teleport(object: *mut c_void) -> FfStatus {
    guard(|| {
        // SAFETY: C passes an object of ours, which nothing else uses during the call.
        unsafe { &mut *allocation_of(object)? }.teleport();
        Ok(())
    })
}
