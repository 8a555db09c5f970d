//! Chooses the SIMD level, and compiles kernels for it.

use fearless_simd::Simd;

/// Runs `kernel` as a function of its own, with the level's instructions.
#[inline(always)]
pub(crate) fn apart<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn call<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
        simd.vectorize(kernel)
    }
    call(simd, kernel)
}

/// Compiles an expression, and all that it inlines, as one function with the level's instructions.
/// Several small kernels compile much faster than one large one.
macro_rules! kernel {
    ($simd:expr, $body:expr) => {
        $crate::lanes::apart(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use kernel;

/// Like `fearless_simd::dispatch`, but over only the levels that kernels are compiled for.
macro_rules! at_level {
    ($level:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($level, simd => {
            #[allow(unused_imports, reason = "each level uses one of the two")]
            use $crate::lanes::levels::{Borrowing as _, Own as _};
            let $simd = simd.kernels();
            $body
        })
    };
}
pub(crate) use at_level;

/// A level that has kernels of its own.
pub(crate) trait Own<S: Simd> {
    fn kernels(self) -> S;
}

// On a reference, so that a method call finds `Borrowing` first where there is one.
impl<S: Simd> Own<S> for &S {
    fn kernels(self) -> S {
        *self
    }
}

/// A level that runs a lower level's kernels. With eight lanes it would gain little from its own,
/// and leaving these out halves the time that the crate takes to compile.
#[allow(dead_code, reason = "only x86 has such levels")]
pub(crate) trait Borrowing {
    type Lower: Simd;
    fn kernels(self) -> Self::Lower;
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    use fearless_simd::{Avx2, Avx512, Simd, Sse2, Sse4_2};

    impl super::Borrowing for Avx512 {
        type Lower = Avx2;
        fn kernels(self) -> Avx2 {
            self.level().as_avx2().expect("AVX-512 includes AVX2")
        }
    }

    impl super::Borrowing for Sse4_2 {
        type Lower = Sse2;
        fn kernels(self) -> Sse2 {
            self.level().as_sse2().expect("SSE4.2 includes SSE2")
        }
    }
}
