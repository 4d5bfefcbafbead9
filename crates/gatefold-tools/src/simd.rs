//! Wider vector instructions, where the processor has them.

#![allow(unsafe_code)]

/// Runs `work`, compiled for wider vectors than every processor of this kind has, if this one has
/// them. Only what is inlined gains, so mark the closure and what it calls `#[inline(always)]`.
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
