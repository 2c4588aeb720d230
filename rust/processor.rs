//! What the core does about particular processors. None of it changes a result.

/// Returns the value, and keeps the compiler from putting off its computation. In a loop that is
/// short of registers, that would spill the operands.
#[inline(always)]
pub fn computed_here(#[allow(unused_mut)] mut value: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: the assembly is only a comment.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

/// Runs `work` with AVX2 if the processor has it, unless `EVOMATA_PORTABLE=1` is set.
///
/// The work is written once and compiled twice, so it and all that it calls must be
/// `#[inline(always)]`. Fused multiply-add stays off, so that both versions give the same bits.
#[inline(always)]
pub fn at_its_best<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if *x86::IS_MODERN {
        // SAFETY: the processor was found to have every feature that the function enables.
        return unsafe { x86::modern(work) };
    }
    portable(work)
}

#[inline(never)]
fn portable<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::sync::LazyLock;

    pub static IS_MODERN: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("EVOMATA_PORTABLE").is_none_or(|value| value != "1")
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    });

    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn modern<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}
