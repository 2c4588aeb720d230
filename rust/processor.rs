//! Running a loop with the processor's newer instructions, if it has them.
//!
//! The loop is written once and compiled twice. Fused multiply-add stays off, so that both give
//! the same bits. `EVOMATA_PORTABLE=1` in the environment forces the plain one.

/// `work`, and all that it calls, must be `#[inline(always)]` to gain from this.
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
