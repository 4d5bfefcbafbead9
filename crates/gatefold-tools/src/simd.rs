//! Selects wider SIMD instructions at run time, where the processor has them.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
#[derive(PartialEq, PartialOrd)]
enum Level {
    Baseline,
    Avx2,
    Avx512,
}

#[cfg(target_arch = "x86_64")]
static LEVEL: std::sync::LazyLock<Level> = std::sync::LazyLock::new(|| {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    match () {
        () if !has!("avx2" "bmi1" "bmi2" "popcnt") => Level::Baseline,
        () if !has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") => Level::Avx2,
        () => Level::Avx512,
    }
});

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
        if *LEVEL >= Level::Avx2 {
            // SAFETY: the processor has the features that the function enables.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// The same with AVX-512 too, for a loop that fills `output`. As that is a parameter of the function
/// that the loop ends up in, LLVM knows that it overlaps nothing which the loop reads.
#[inline(always)]
pub fn with_widest_vectors<T>(output: &mut [T], work: impl FnOnce(&mut [T])) {
    #[inline(never)]
    fn with_baseline<T>(output: &mut [T], work: impl FnOnce(&mut [T])) {
        work(output);
    }
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(output: &mut [T], work: impl FnOnce(&mut [T])) {
            work(output);
        }
        #[target_feature(enable = "bmi1,bmi2,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
        fn with_avx512<T>(output: &mut [T], work: impl FnOnce(&mut [T])) {
            work(output);
        }
        match *LEVEL {
            // SAFETY: the processor has the features that each function enables.
            Level::Avx512 => return unsafe { with_avx512(output, work) },
            // SAFETY: as above.
            Level::Avx2 => return unsafe { with_avx2(output, work) },
            Level::Baseline => {}
        }
    }
    with_baseline(output, work);
}
