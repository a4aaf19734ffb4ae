//! Steps on lanes of eight bytes. Where x86 has one instruction for a step that others spell out, it is used.

use fearless_simd::{Simd, prelude::*};

/// Returns what the intrinsic for AVX2 or AVX-512 gives for two byte vectors, if that is the instruction set.
macro_rules! return_on_x86 {
    ($avx2:ident | $avx512:ident, $left:expr, $right:expr) => {
        return_on_x86!(@ Avx2, as_avx2, u8x32, $avx2, $left, $right);
        return_on_x86!(@ Avx512, as_avx512, u8x64, $avx512, $left, $right);
    };
    (@ $set:ident, $as_set:ident, $vector:ident, $intrinsic:ident, $left:expr, $right:expr) => {
        #[cfg(target_arch = "x86_64")]
        if let Some(set) = $left.token().level().$as_set()
            && S::u8s::LEN == fearless_simd::$vector::<S>::LEN
        {
            use fearless_simd::{$set, $vector};
            fearless_simd::kernel!(
                #[inline(always)]
                fn kernel(set: $set, left: $vector<$set>, right: $vector<$set>) -> $vector<$set> {
                    $vector::simd_from(set, std::arch::x86_64::$intrinsic(left.into(), right.into()))
                }
            );
            let (left, right) = ($vector::from_slice(set, $left.as_slice()), $vector::from_slice(set, $right.as_slice()));
            return S::u8s::from_slice($left.token(), kernel(set, left, right).as_slice()).bitcast();
        }
    };
}

/// The number of lanes in a vector: 2, 4 or 8.
pub(super) const fn lanes<S: Simd>() -> usize {
    S::u64s::LEN
}

/// A vector with this word in every lane, as bytes.
#[inline(always)]
pub(super) fn each_lane<S: Simd>(simd: S, word: u64) -> S::u8s {
    S::u64s::splat(simd, word).bitcast()
}

/// From each pair of lanes of both vectors, the first.
#[inline(always)]
pub(super) fn first_lanes<S: Simd>(left: S::u8s, right: S::u8s) -> S::u8s {
    return_on_x86!(_mm256_unpacklo_epi64 | _mm512_unpacklo_epi64, left, right);
    lanes_of_pairs::<S>(left, right, 0)
}

/// From each pair of lanes of both vectors, the second.
#[inline(always)]
pub(super) fn second_lanes<S: Simd>(left: S::u8s, right: S::u8s) -> S::u8s {
    return_on_x86!(_mm256_unpackhi_epi64 | _mm512_unpackhi_epi64, left, right);
    lanes_of_pairs::<S>(left, right, 1)
}

#[inline(always)]
fn lanes_of_pairs<S: Simd>(left: S::u8s, right: S::u8s, place: usize) -> S::u8s {
    let vectors: [S::u64s; 2] = [left.bitcast(), right.bitcast()];
    S::u64s::from_fn(
        left.token(),
        #[inline(always)]
        |lane| vectors[lane % 2][lane / 2 * 2 + place],
    )
    .bitcast()
}

#[inline(always)]
pub(super) fn spread_lowest_byte<S: Simd>(bytes: S::u8s) -> S::u8s {
    bytes.swizzle_dyn_within_blocks(S::u8s::from_fn(bytes.token(), |at| at as u8 & 8))
}

#[inline(always)]
pub(super) fn sum_bytes<S: Simd>(bytes: S::u8s) -> S::u64s {
    return_on_x86!(_mm256_sad_epu8 | _mm512_sad_epu8, bytes, each_lane(bytes.token(), 0));
    bytes.pairwise_widening_add().pairwise_widening_add().pairwise_widening_add()
}

/// The value of each lane's eight digits, the first in memory being the highest.
#[inline(always)]
pub(super) fn eight_digits<S: Simd>(digits: S::u8s) -> S::u64s {
    let hundreds: S::i16s = S::u32s::splat(digits.token(), 1 << 16 | 100).bitcast();
    let myriads: S::i16s = S::u64s::splat(digits.token(), 1 << 16 | 10_000).bitcast();
    let fours: S::u64s = two_digits::<S>(digits).pairwise_dot_product(hundreds).bitcast();
    (fours | fours >> 16).bitcast::<S::i16s>().pairwise_dot_product(myriads).bitcast()
}

#[inline(always)]
fn two_digits<S: Simd>(digits: S::u8s) -> S::i16s {
    return_on_x86!(
        _mm256_maddubs_epi16 | _mm512_maddubs_epi16,
        digits,
        each_lane(digits.token(), 0x010A_010A_010A_010A)
    );
    ((digits.bitcast::<S::u16s>() * (10 << 8 | 1)) >> 8).bitcast()
}

/// For integers below 2^52.
#[inline(always)]
pub(super) fn to_float<S: Simd>(integers: S::u64s) -> S::f64s {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    (integers | TWO_TO_52.to_bits()).bitcast::<S::f64s>() - TWO_TO_52
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Simd, prelude::*};

    use super::{first_lanes, lanes_of_pairs, second_lanes};
    use crate::kernel::Backend;

    /// 32-bit x86 takes the portable way with vectors of every width.
    #[test]
    fn the_portable_way_picks_the_same_lanes_at_every_width() {
        fn check<S: Simd>(simd: S) {
            let [left, right] = [0, 64].map(|first| S::u8s::from_fn(simd, |at| first + at as u8));
            let (firsts, seconds) = (lanes_of_pairs::<S>(left, right, 0), lanes_of_pairs::<S>(left, right, 1));
            assert_eq!([firsts[0], firsts[8], seconds[0], seconds[8]], [0, 64, 8, 72]);
            assert_eq!(firsts.as_slice(), first_lanes::<S>(left, right).as_slice());
            assert_eq!(seconds.as_slice(), second_lanes::<S>(left, right).as_slice());
        }
        for backend in Backend::available() {
            dispatch!(backend, simd => check(simd), ());
        }
    }
}
