//! Selects wider SIMD instructions at run time, where the processor has them.

#![allow(unsafe_code)]

use std::env;
use std::sync::LazyLock;

/// The sets of vector instructions that code is compiled for. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorLevel {
    /// What every processor of the architecture has, such as SSE2 or NEON.
    Baseline,
    /// AVX2, with fused multiplication and addition.
    Avx2,
    /// The parts of AVX-512 that all its processors have.
    Avx512,
    /// Also its later instructions for bytes and bits, and its multipliers of 52 bits.
    Avx512Bytes,
}

impl VectorLevel {
    /// The level to use, which is the processor's unless there is a [limit](VectorLevel::limit).
    #[inline]
    pub fn get() -> VectorLevel {
        static LEVEL: LazyLock<VectorLevel> =
            LazyLock::new(|| VectorLevel::limit().unwrap_or_else(VectorLevel::of_processor));
        *LEVEL
    }

    /// The level that `GATEFOLD_VECTORS` names, if that is below the processor's. It lets one machine
    /// test and time the code for lesser ones.
    pub fn limit() -> Option<VectorLevel> {
        let named = match env::var("GATEFOLD_VECTORS").ok()?.as_str() {
            "baseline" => VectorLevel::Baseline,
            "avx2" => VectorLevel::Avx2,
            _ => return None,
        };
        (named < VectorLevel::of_processor()).then_some(named)
    }

    fn of_processor() -> VectorLevel {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "popcnt") {
                let has_avx512 = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                let has_later = has!("avx512ifma" "avx512vbmi" "avx512vbmi2" "avx512vpopcntdq");
                return match (has_avx512, has_later) {
                    (true, true) => VectorLevel::Avx512Bytes,
                    (true, false) => VectorLevel::Avx512,
                    (false, _) => VectorLevel::Avx2,
                };
            }
        }
        VectorLevel::Baseline
    }
}

/// Runs `work` with AVX2 enabled if the processor has it, and as baseline code otherwise. Only
/// inlined code is compiled for AVX2, so mark the closure and everything that it calls
/// `#[inline(always)]`.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if VectorLevel::get() >= VectorLevel::Avx2 {
            // SAFETY: the processor has the features that the function enables.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// The same with AVX-512 too, for a loop that fills `output`. As that is a parameter of the function
/// that the loop ends up in, LLVM knows that it overlaps nothing which the loop reads.
#[inline(always)]
pub fn with_widest_vectors<T: ?Sized>(output: &mut T, work: impl FnOnce(&mut T)) {
    #[inline(never)]
    fn with_baseline<T: ?Sized>(output: &mut T, work: impl FnOnce(&mut T)) {
        work(output);
    }
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
        fn with_avx2<T: ?Sized>(output: &mut T, work: impl FnOnce(&mut T)) {
            work(output);
        }
        #[target_feature(enable = "bmi1,bmi2,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
        fn with_avx512<T: ?Sized>(output: &mut T, work: impl FnOnce(&mut T)) {
            work(output);
        }
        match VectorLevel::get() {
            VectorLevel::Avx512 | VectorLevel::Avx512Bytes => {
                // SAFETY: the processor has the features that each function enables.
                return unsafe { with_avx512(output, work) };
            }
            // SAFETY: as above.
            VectorLevel::Avx2 => return unsafe { with_avx2(output, work) },
            VectorLevel::Baseline => {}
        }
    }
    with_baseline(output, work);
}
