//! Strided arrays of any number type, and the only code that touches their memory.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use crate::status::{FF_ERROR_LENGTH, Failure, Result};

/// The type of the numbers in an array: FF_F32 and so on. Indices need a whole type.
pub type FfType = u32;

pub const FF_F32: FfType = 0;
pub const FF_F64: FfType = 1;
pub const FF_U8: FfType = 2;
pub const FF_I16: FfType = 3;
pub const FF_U16: FfType = 4;
pub const FF_I32: FfType = 5;
pub const FF_U32: FfType = 6;

/// An array that a call reads. Each element is a run of numbers, in the order of the fields of the
/// type that the call names: three for an FfVec3. It needs no alignment. All zero, it is empty.
#[repr(C)]
pub struct FfInput {
    /// The first element. Null only if `count` is 0.
    data: *const c_void,
    /// How many elements there are.
    count: usize,
    /// Bytes from one element to the next, or 0 if they are packed.
    stride: usize,
    number_type: FfType,
}

/// An array that a call writes, laid out as an FfInput. It may be longer than is needed, and bytes
/// between elements are left alone. Indices need FF_I32 or FF_U32, and the rest FF_F32 or FF_F64.
#[repr(C)]
pub struct FfOutput {
    data: *mut c_void,
    count: usize,
    stride: usize,
    number_type: FfType,
}

/// A value that is a run of numbers. An `f64` holds any number of any `FfType` exactly.
pub(crate) trait Element: Sized {
    const LEN: usize;
    const IS_WHOLE: bool = false;
    /// `None` if a number does not fit.
    fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self>;
    fn number(&self, index: usize) -> f64;
}

/// Checks an array's description, and gives its stride.
fn stride_of(array: &FfInput, name: &str, numbers: usize) -> Result<usize> {
    let size = match array.number_type {
        FF_U8 => numbers,
        FF_I16 | FF_U16 => 2 * numbers,
        FF_F32 | FF_I32 | FF_U32 => 4 * numbers,
        FF_F64 => 8 * numbers,
        other => return Err(Failure::unknown(&format!("{name}.number_type"), other, "FfType")),
    };
    let stride = if array.stride == 0 { size } else { array.stride };
    if array.data.is_null() {
        Err(Failure::null(name))
    } else if stride < size {
        Err(Failure::invalid(format!(
            "`{name}` has a stride of {stride}, but {size}-byte elements"
        )))
    } else if array.count > isize::MAX as usize / stride {
        Err(Failure::invalid(format!("`{name}` is larger than memory")))
    } else {
        Ok(stride)
    }
}

fn wrong_length(name: &str, found: usize, needed: usize) -> Failure {
    Failure::new(FF_ERROR_LENGTH, format!("`{name}` has {found} elements, but needs {needed}"))
}

impl FfInput {
    pub(crate) const EMPTY: Self =
        Self { data: std::ptr::null(), count: 0, stride: 0, number_type: FF_F32 };

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// Checks the description, and gives the stride.
    fn check<T: Element>(&self, name: &str) -> Result<usize> {
        if self.count == 0 {
            return Ok(0);
        }
        let stride = stride_of(self, name, T::LEN)?;
        if T::IS_WHOLE && matches!(self.number_type, FF_F32 | FF_F64) {
            return Err(Failure::invalid(format!("`{name}` needs a whole `number_type`")));
        }
        Ok(stride)
    }

    fn for_each<T: Element>(&self, name: &str, mut take: impl FnMut(usize, T)) -> Result {
        let stride = self.check::<T>(name)?;
        for index in 0..self.count {
            let element = self.data.wrapping_byte_add(index * stride);
            let value = match self.number_type {
                // SAFETY: only C makes an `FfInput`, and it promises `count` readable elements of
                // this type, `stride` apart. `from_numbers` asks only for numbers below `T::LEN`.
                FF_F32 => T::from_numbers(|at| unsafe { load::<f32>(element, at) }),
                // SAFETY: as above.
                other => T::from_numbers(|at| unsafe { load_any(other, element, at) }),
            };
            let misfit = || Failure::invalid(format!("`{name}[{index}]` is out of range"));
            take(index, value.ok_or_else(misfit)?);
        }
        Ok(())
    }

    pub(crate) fn copy_to<T: Element>(&self, name: &str, values: &mut [T]) -> Result {
        if self.count != values.len() {
            return Err(wrong_length(name, self.count, values.len()));
        }
        self.for_each(name, |index, value| values[index] = value)
    }

    /// Replaces the contents of `values`, and allocates only if it has never been this long.
    pub(crate) fn read<T: Element>(&self, name: &str, values: &mut Vec<T>) -> Result {
        self.check::<T>(name)?;
        values.clear();
        values.try_reserve(self.count)?;
        self.for_each(name, |_, value| values.push(value))
    }

    pub(crate) fn read_exactly<T: Element>(
        &self,
        name: &str,
        count: usize,
        values: &mut Vec<T>,
    ) -> Result {
        if self.count != count {
            return Err(wrong_length(name, self.count, count));
        }
        self.read(name, values)
    }

    /// As `read_exactly`, but the array may also be empty.
    pub(crate) fn read_optional<T: Element>(
        &self,
        name: &str,
        count: usize,
        values: &mut Vec<T>,
    ) -> Result {
        self.read_exactly(name, if self.count == 0 { 0 } else { count }, values)
    }

    pub(crate) fn to_vec<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.to_exact_vec(name, self.count)
    }

    pub(crate) fn to_exact_vec<T: Element>(&self, name: &str, count: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.read_exactly(name, count, &mut values).map(|()| values)
    }

    pub(crate) fn to_optional_vec<T: Element>(&self, name: &str, count: usize) -> Result<Vec<T>> {
        self.to_exact_vec(name, if self.count == 0 { 0 } else { count })
    }
}

/// `element` must hold more than `at` numbers of type `N`.
unsafe fn load<N: Into<f64>>(element: *const c_void, at: usize) -> f64 {
    // SAFETY: the caller keeps this in bounds, and any bits are a valid number.
    unsafe { element.cast::<N>().add(at).read_unaligned() }.into()
}

/// As `load`, for a checked `FfType` other than `FF_F32`.
unsafe fn load_any(number_type: FfType, element: *const c_void, at: usize) -> f64 {
    // SAFETY: each arm reads the type that the caller says is there.
    unsafe {
        match number_type {
            FF_F64 => load::<f64>(element, at),
            FF_U8 => load::<u8>(element, at),
            FF_I16 => load::<i16>(element, at),
            FF_U16 => load::<u16>(element, at),
            FF_I32 => load::<i32>(element, at),
            _ => load::<u32>(element, at),
        }
    }
}

/// An output that has been checked, so that a call can refuse before it changes anything.
pub(crate) struct Writer<T> {
    data: *mut c_void,
    count: usize,
    stride: usize,
    number_type: FfType,
    element: PhantomData<T>,
}

impl FfOutput {
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn writer<T: Element>(&self, name: &str, needed: usize) -> Result<Writer<T>> {
        let Self { data, count, stride, number_type } = *self;
        let mut writer = Writer { data, count: needed, stride, number_type, element: PhantomData };
        if count < needed {
            return Err(wrong_length(name, count, needed));
        }
        if needed > 0 {
            let described = FfInput { data, count, stride, number_type };
            writer.stride = stride_of(&described, name, T::LEN)?;
            let (types, names) = match T::IS_WHOLE {
                true => ([FF_I32, FF_U32], "FF_I32 or FF_U32"),
                false => ([FF_F32, FF_F64], "FF_F32 or FF_F64"),
            };
            if !types.contains(&number_type) {
                return Err(Failure::invalid(format!("`{name}` needs {names}")));
            }
        }
        Ok(writer)
    }

    /// As `writer`, but an empty array is not written.
    pub(crate) fn optional<T: Element>(&self, name: &str, needed: usize) -> Result<Writer<T>> {
        self.writer(name, if self.count == 0 { 0 } else { needed })
    }
}

impl<T: Element + Copy> Writer<T> {
    /// For an array that is changed in place, and which C has therefore filled.
    pub(crate) fn read(&self, name: &str, values: &mut Vec<T>) -> Result {
        let Self { data, count, stride, number_type, .. } = *self;
        FfInput { data, count, stride, number_type }.read(name, values)
    }

    pub(crate) fn copy(self, values: &[T]) {
        self.write(values.iter().copied());
    }

    pub(crate) fn write(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in (0..self.count).zip(values) {
            let element = self.data.wrapping_byte_add(index * self.stride);
            let numbers = (0..T::LEN).map(|at| value.number(at));
            // SAFETY: only C makes an `FfOutput`, and it promises writable elements of this type,
            // `stride` apart. `writer` checked that there are `count`, and that the type is one of
            // these or `FF_I32`, which has the same bits as `FF_U32` for any index.
            unsafe {
                match self.number_type {
                    FF_F32 => store(element, numbers.map(|number| number as f32)),
                    FF_F64 => store(element, numbers),
                    _ => store(element, numbers.map(|number| number as u32)),
                }
            }
        }
    }
}

/// `element` must have room for all of `numbers`.
unsafe fn store<N>(element: *mut c_void, numbers: impl Iterator<Item = N>) {
    for (at, number) in numbers.enumerate() {
        // SAFETY: the caller keeps this in bounds.
        unsafe { element.cast::<N>().add(at).write_unaligned(number) };
    }
}

/// A plain C array. `data` must be null, or point to `count` values that last for `'a`.
pub(crate) unsafe fn list<'a, T>(name: &str, data: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else if data.is_null() {
        Err(Failure::null(name))
    } else if !data.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        Err(Failure::invalid(format!("`{name}` is misaligned, or larger than memory")))
    } else {
        // SAFETY: the caller vouches for the memory, and the rest was checked just above.
        Ok(unsafe { slice::from_raw_parts(data, count) })
    }
}

/// A C array of pointers to objects, as for [`list`]. Each must be null or valid.
pub(crate) unsafe fn objects<'a, T>(
    name: &str,
    data: *const Option<&'a T>,
    count: usize,
) -> Result<Vec<&'a T>> {
    // SAFETY: the caller vouches for the memory.
    let pointers = unsafe { list(name, data, count) }?.iter().enumerate();
    pointers
        .map(|(at, object)| object.ok_or_else(|| Failure::null(&format!("{name}[{at}]"))))
        .collect()
}

/// Room that C lends for `needed` values to be written, of which it has `count`. `data` must be null, or
/// point to that many which nothing else uses for `'a`. They may be uninitialised, so never read them.
pub(crate) unsafe fn room<'a, T>(
    name: &str,
    data: *mut T,
    [count, needed]: [usize; 2],
    unit: &str,
) -> Result<&'a mut [T]> {
    if needed == 0 {
        Ok(&mut [])
    } else if data.is_null() {
        Err(Failure::null(name))
    } else if count < needed || needed > isize::MAX as usize / size_of::<T>() {
        Err(Failure::new(
            FF_ERROR_LENGTH,
            format!("`{name}` has {count} {unit}, but needs {needed}"),
        ))
    } else if !data.is_aligned() {
        Err(Failure::invalid(format!("`{name}` is misaligned")))
    } else {
        // SAFETY: the caller vouches for the memory, and the rest was checked just above.
        Ok(unsafe { slice::from_raw_parts_mut(data, needed) })
    }
}

/// One of an object's own things, by an index from C.
pub(crate) fn nth<'a, T>(what: &str, items: &'a [T], index: u32) -> Result<&'a T> {
    let missing =
        || Failure::invalid(format!("there is no {what} {index}: there are {}", items.len()));
    items.get(index as usize).ok_or_else(missing)
}
