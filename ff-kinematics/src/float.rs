//! Scalar maths that `core` lacks.

/// Exact either way. On WebAssembly only the standard library's is one instruction.
#[inline(always)]
pub(crate) fn sqrt(value: f32) -> f32 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    libm::sqrtf(value)
}
