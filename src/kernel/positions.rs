//! From bit masks to the positions of their bits, with no branch per bit.

#![allow(unsafe_code)]

use fearless_simd::{Simd, prelude::*, u16x8};

use super::masks::ROUND;

/// For each byte of a mask, the positions of its set bits.
#[repr(align(16))]
struct SetBits([[u16; 8]; 256]);

static SET_BITS: SetBits = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u16;
            rest &= rest - 1;
            count += 1;
        }
        byte += 1;
    }
    SetBits(table)
};

/// The positions of 64 bits, and the surplus of the last vector stored.
const CHUNK_ROOM: usize = 64 + 8;

pub(super) const POSITIONS_ROOM: usize = 64 * ROUND + CHUNK_ROOM;

/// Writes the positions of the set bits of up to a round of masks, and returns their number.
/// Every chunk is written as if it were the fullest, so that no branch depends on one chunk.
/// Meanwhile as much text is fetched into the cache, from `upcoming` on.
#[inline(always)]
pub(super) fn write_positions<S: Simd>(simd: S, masks: &[u64], positions: &mut [u16], upcoming: *const u8) -> usize {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if simd.level().as_avx512().is_some() {
        return write_by_compressing(simd, masks, positions, upcoming);
    }
    let (mut count, mut most) = (0, 0);
    for mask in masks {
        (count, most) = (count + mask.count_ones(), most.max(mask.count_ones()));
    }
    match most {
        0 => {}
        1..=2 => write_by_counting::<2>(masks, positions, upcoming),
        3..=4 => write_by_counting::<4>(masks, positions, upcoming),
        5..=6 => write_by_counting::<6>(masks, positions, upcoming),
        7..=8 => write_by_counting::<8>(masks, positions, upcoming),
        _ => write_by_table(simd, masks, positions, upcoming),
    }
    count as usize
}

/// Where one instruction gathers the positions of a chunk.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[inline(always)]
fn write_by_compressing<S: Simd>(simd: S, masks: &[u64], positions: &mut [u16], upcoming: *const u8) -> usize {
    use fearless_simd::{mask8x64, u8x64, u16x32};
    let (all, mut base, mut filled) = (u8x64::from_fn(simd, |at| at as u8), u16x32::splat(simd, 0), 0);
    for (chunk, &mask) in masks.iter().enumerate() {
        prefetch(upcoming.wrapping_add(64 * chunk));
        let room = &mut positions[filled % (64 * ROUND)..][..64];
        let (low, high) = simd.widen_u8x64(all.compress(mask8x64::from_bitmask(simd, mask)));
        (low + base).store_slice(&mut room[..32]);
        if mask.count_ones() > 32 {
            (high + base).store_slice(&mut room[32..]);
        }
        (filled, base) = (filled + mask.count_ones() as usize, base + 64);
    }
    filled
}

/// For chunks of at most `MOST` bits.
#[inline(always)]
fn write_by_counting<const MOST: usize>(masks: &[u64], positions: &mut [u16], upcoming: *const u8) {
    let (mut filled, mut at) = (0, 0);
    for &mask in masks {
        prefetch(upcoming.wrapping_add(at as usize));
        let mut rest = mask;
        for position in &mut positions[filled % (64 * ROUND)..][..MOST] {
            // SAFETY: `position` is a reference. Being volatile only keeps the compiler from gathering the positions in a
            // vector, which costs twice as much as storing each.
            unsafe { std::ptr::write_volatile(position, (at + rest.trailing_zeros()) as u16) };
            rest &= rest.wrapping_sub(1);
        }
        (filled, at) = (filled + mask.count_ones() as usize, at + 64);
    }
}

#[inline(always)]
fn write_by_table<S: Simd>(simd: S, masks: &[u64], positions: &mut [u16], upcoming: *const u8) {
    // Hidden, so that the compiler keeps the steps in registers.
    let (mut base, step) = (u16x8::splat(simd, 0), u16x8::splat(simd, std::hint::black_box(8)));
    let mut before = 0;
    for (chunk, &mask) in masks.iter().enumerate() {
        prefetch(upcoming.wrapping_add(64 * chunk));
        let (room, mut filled) = (&mut positions[before % (64 * ROUND)..][..CHUNK_ROOM], 0);
        for byte in mask.to_le_bytes() {
            (u16x8::load_array_ref(simd, &SET_BITS.0[usize::from(byte)]) + base).store_slice(&mut room[filled..][..8]);
            (filled, base) = (filled + u64::from(byte).count_ones() as usize, base + step);
        }
        before += mask.count_ones() as usize;
    }
}

#[inline(always)]
#[allow(unused_unsafe, unused_variables, reason = "both depend on the compiler and the target")]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this hint, which reads nothing and takes any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
