//! The `unsafe` that speed needs: AVX2 where the CPU has it, and prefetching.
//!
//! The default build must run on any CPU of its architecture, so the compiler emits neither by
//! itself. Nothing here writes memory, or reads any that it does not hold a reference to.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64 as x86;

/// Which instructions may be used. Only `fastest` makes one that allows AVX2.
#[derive(Debug, Clone, Copy)]
pub struct Cpu {
    avx2: bool,
}

impl Cpu {
    pub const PORTABLE: Cpu = Cpu { avx2: false };

    /// A bit for each byte of `block` that is one of `needles`.
    #[inline(always)]
    pub fn matches<const N: usize>(self, needles: [u8; N], block: &[u8; 64]) -> u64 {
        if self.avx2 {
            // SAFETY: `fastest` found AVX2, and each load is of one half of `block`.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                let mut all = 0;
                for (at, half) in block.as_chunks::<32>().0.iter().enumerate() {
                    let bytes = x86::_mm256_loadu_si256(half.as_ptr().cast());
                    let mut any = x86::_mm256_setzero_si256();
                    for needle in needles {
                        let needle = x86::_mm256_set1_epi8(needle as i8);
                        any = x86::_mm256_or_si256(any, x86::_mm256_cmpeq_epi8(bytes, needle));
                    }
                    all |= u64::from(x86::_mm256_movemask_epi8(any) as u32) << (32 * at);
                }
                return all;
            }
        }
        let parts = block.as_chunks().0.iter().enumerate();
        parts.fold(0, |all, (at, part)| all | u64::from(super::matches(needles, part)) << (16 * at))
    }
}

/// Runs `work`, compiled for the best that this CPU has. Only what is inlined into it gains, so
/// mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn fastest<T>(work: impl FnOnce(Cpu) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce(Cpu) -> T) -> T {
            work(Cpu { avx2: true })
        }

        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            // SAFETY: the CPU has each feature that the function enables.
            return unsafe { with_avx2(work) };
        }
    }
    work(Cpu::PORTABLE)
}

/// Starts to bring `value` into the cache, and does not wait for it.
#[inline(always)]
pub fn prefetch<T: Copy>(value: &T) {
    // SAFETY: every x86-64 CPU has SSE, and a prefetch has no effect that a program can see.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        x86::_mm_prefetch::<{ x86::_MM_HINT_T0 }>(std::ptr::from_ref(value).cast());
    }
    // A load that nothing needs is the nearest thing.
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(*value);
}
