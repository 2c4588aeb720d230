//! What the core does about particular processors. None of it changes a result.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// Returns the value, and keeps the compiler from putting off its computation. In a loop that is
/// short of registers, that would spill the operands, or gather the values into a vector.
#[inline(always)]
pub fn computed_here(#[allow(unused_mut)] mut value: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: the assembly is only a comment. Without it the main study is 8% slower.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

/// The best instructions that the processor has, unless `EVOMATA_PORTABLE=1` is set.
pub static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var_os("EVOMATA_PORTABLE") {
    Some(value) if value == "1" => Level::baseline(),
    _ => Level::new(),
});

/// Compiles an expression for each instruction set, and runs the best that [`LEVEL`] allows.
///
/// All that it calls must be `#[inline(always)]` to take part. Rust never fuses a multiplication
/// and an addition unasked, so every version gives the same bits.
macro_rules! dispatch_simd {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(*$crate::processor::LEVEL, $simd => $work)
    };
}
pub(crate) use dispatch_simd;

/// Does the work in a function of its own, where it has the registers to itself.
#[inline(never)]
pub fn apart<R>(simd: impl Simd, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Asks for memory to be brought into the cache, as it will be needed soon.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    const LINE: usize = 64;
    /// Further on, the processor has seen the pattern for itself.
    const MOST_LINES: usize = 8;
    for _offset in (0..size_of_val(items).min(MOST_LINES * LINE)).step_by(LINE) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: SSE is part of x86-64, and a prefetch reads nothing. It gains 2% in a pool of
        // 65,536 parents, and nothing in one that fits the cache.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().cast::<i8>().wrapping_add(_offset));
        }
    }
}
