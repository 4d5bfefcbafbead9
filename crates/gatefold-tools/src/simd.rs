//! Selects wider SIMD instructions at run time, where the processor has them.

#![allow(unsafe_code)]

/// Runs `work` with AVX2 enabled if the processor has it, and as baseline code otherwise. Only
/// inlined code is compiled for AVX2, so mark the closure and everything that it calls
/// `#[inline(always)]`.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the processor has the features that the function enables.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}
