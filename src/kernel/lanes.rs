//! Steps on lanes of eight bytes. Where AVX2 has one instruction for a step that others spell out, it is used.

use fearless_simd::{Simd, f64x4, i16x16, prelude::*, u8x32, u16x16, u32x8, u64x4};

/// Returns what the AVX2 intrinsic gives for these two byte vectors, if that is the instruction set.
macro_rules! return_on_avx2 {
    ($simd:expr, $intrinsic:ident, $left:expr, $right:expr) => {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = $simd.level().as_avx2() {
            fearless_simd::kernel!(
                #[inline(always)]
                fn kernel(avx2: Avx2, left: [u8; 32], right: [u8; 32]) -> [u8; 32] {
                    let (left, right) = (u8x32::load_array(avx2, left), u8x32::load_array(avx2, right));
                    u8x32::simd_from(avx2, std::arch::x86_64::$intrinsic(left.into(), right.into())).to_array()
                }
            );
            return u8x32::load_array($simd, kernel(avx2, $left.to_array(), $right.to_array())).bitcast();
        }
    };
}

/// From each half of both vectors, the first lane.
#[inline(always)]
pub(super) fn first_lanes<S: Simd>(left: u8x32<S>, right: u8x32<S>) -> u8x32<S> {
    return_on_avx2!(left.simd, _mm256_unpacklo_epi64, left, right);
    let (lefts, rights) = (left.bitcast::<u64x4<S>>(), right.bitcast::<u64x4<S>>());
    u64x4::load_array(left.simd, [lefts[0], rights[0], lefts[2], rights[2]]).bitcast()
}

/// From each half of both vectors, the second lane.
#[inline(always)]
pub(super) fn second_lanes<S: Simd>(left: u8x32<S>, right: u8x32<S>) -> u8x32<S> {
    return_on_avx2!(left.simd, _mm256_unpackhi_epi64, left, right);
    let (lefts, rights) = (left.bitcast::<u64x4<S>>(), right.bitcast::<u64x4<S>>());
    u64x4::load_array(left.simd, [lefts[1], rights[1], lefts[3], rights[3]]).bitcast()
}

#[inline(always)]
pub(super) fn spread_lowest_byte<S: Simd>(bytes: u8x32<S>) -> u8x32<S> {
    let second_lane = 0x0808_0808_0808_0808;
    bytes.swizzle_dyn_within_blocks(
        u64x4::load_array(bytes.simd, [0, second_lane, 0, second_lane]).bitcast::<u8x32<S>>(),
    )
}

#[inline(always)]
pub(super) fn sum_bytes<S: Simd>(bytes: u8x32<S>) -> u64x4<S> {
    return_on_avx2!(bytes.simd, _mm256_sad_epu8, bytes, u8x32::splat(bytes.simd, 0));
    bytes.pairwise_widening_add().pairwise_widening_add().pairwise_widening_add()
}

/// The value of each lane's eight digits, the first in memory being the highest.
#[inline(always)]
pub(super) fn eight_digits<S: Simd>(digits: u8x32<S>) -> u64x4<S> {
    let (hundreds, myriads) = (u32x8::splat(digits.simd, 1 << 16 | 100), u64x4::splat(digits.simd, 1 << 16 | 10_000));
    let fours: u64x4<S> = two_digits(digits).pairwise_dot_product(hundreds.bitcast::<i16x16<S>>()).bitcast();
    (fours | fours >> 16).bitcast::<i16x16<S>>().pairwise_dot_product(myriads.bitcast::<i16x16<S>>()).bitcast()
}

#[inline(always)]
fn two_digits<S: Simd>(digits: u8x32<S>) -> i16x16<S> {
    return_on_avx2!(
        digits.simd,
        _mm256_maddubs_epi16,
        digits,
        u16x16::splat(digits.simd, 1 << 8 | 10).bitcast::<u8x32<S>>()
    );
    ((digits.bitcast::<u16x16<S>>() * (10 << 8 | 1)) >> 8).bitcast()
}

/// For integers below 2^52.
#[inline(always)]
pub(super) fn to_float<S: Simd>(integers: u64x4<S>) -> f64x4<S> {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    (integers | TWO_TO_52.to_bits()).bitcast::<f64x4<S>>() - TWO_TO_52
}
