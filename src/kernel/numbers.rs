//! Reads decimal numbers four at a time, with no branch that depends on their text.
//!
//! Each number is loaded as one to three eight-byte words that end where it ends, one number to a vector lane. The
//! result is either correctly rounded or [`REJECTED`], which leaves the cell to the general reader.

use fearless_simd::{Simd, f64x4, i8x32, i16x16, prelude::*, u8x32, u16x16, u64x4};

use super::{Backend, Span};

/// The payload of a cell that the kernel did not read: a NaN.
pub(crate) const REJECTED: u64 = u64::MAX;

/// The largest power of ten that an `f64` holds exactly.
const EXACT: i64 = 22;

/// For a power `p` from -22 to 22, at `p + 22`: what to divide and multiply by to get a factor of 10^-p.
static SCALES: [[f64; 64]; 2] = {
    let (mut scales, mut power, mut step) = ([[1.0; 64]; 2], 1.0, 0);
    while step <= EXACT as usize {
        scales[0][EXACT as usize + step] = power;
        scales[1][EXACT as usize - step] = power;
        power *= 10.0;
        step += 1;
    }
    scales
};

#[derive(Default)]
pub(crate) struct NumberScratch {
    bare: Vec<Span>,
    exponents: Vec<i64>,
    /// The positions of the cells that the last call rejected, rising.
    pub rejected: Vec<u32>,
}

impl NumberScratch {
    /// Writes the bits of each cell's `f64` to `out`, which is as long as `cells`.
    /// An integer that `f64` cannot hold exactly is rejected.
    pub fn read(&mut self, backend: Backend, text: &[u8], cells: &[Span], decimal: u8, out: &mut [u64]) {
        self.rejected.clear();
        dispatch!(backend, simd => self.read_with(simd, text, cells, decimal, out), {
            out.fill(REJECTED);
            self.rejected.extend(0..cells.len() as u32);
        });
    }

    /// Takes the cheapest kernel that suits a sample of the cells. The choice changes no result, only the speed.
    #[inline(always)]
    fn read_with<S: Simd>(&mut self, simd: S, text: &[u8], cells: &[Span], decimal: u8, out: &mut [u64]) {
        let Sampled { words, dressed } = Sampled::from(text, cells);
        let Self { bare, exponents, rejected } = self;
        macro_rules! run {
            ($words:literal, $dressed:literal, $cells:expr) => {
                simd.vectorize(
                    #[inline(always)]
                    || read_all::<S, $words, $dressed>(simd, text, $cells, exponents, decimal, out, rejected),
                )
            };
        }
        if dressed {
            bare.clear();
            bare.extend_from_slice(cells);
            exponents.resize(cells.len(), 0);
            for (cell, exponent) in bare.iter_mut().zip(exponents.iter_mut()) {
                (*cell, *exponent) = undress(text, *cell);
            }
        }
        match (words, dressed) {
            (1, false) => run!(1, false, cells),
            (2, false) => run!(2, false, cells),
            (_, false) => run!(3, false, cells),
            (1 | 2, true) => run!(2, true, bare),
            (_, true) => run!(3, true, bare),
        }
    }
}

struct Sampled {
    words: usize,
    /// Whether many cells have padding, a plus sign or an exponent.
    dressed: bool,
}

impl Sampled {
    #[inline]
    fn from(text: &[u8], cells: &[Span]) -> Self {
        const PROBES: usize = 24;
        let (mut long, mut dressed) = (0, 0);
        // The golden ratio scatters the probes over the columns, whatever their number.
        let probes = (0..PROBES.min(cells.len()) as u32).map(|probe| u64::from(probe.wrapping_mul(0x9E37_79B9)));
        for cell in probes.map(|fraction| cells[((fraction * cells.len() as u64) >> 32) as usize]) {
            let (bare, _) = undress(text, cell);
            if text.get(bare.end().wrapping_sub(1)).is_some_and(u8::is_ascii_digit) {
                long += usize::from((16..=24).contains(&bare.len()));
                dressed += usize::from(bare != cell);
            }
        }
        let over_a_word = cells.iter().map(|cell| u32::from(cell.len() as u32 > 8)).sum::<u32>() as usize;
        let words = if long >= 2 { 3 } else { 1 + usize::from(over_a_word > cells.len() / 64) };
        Self { words, dressed: dressed >= 3 }
    }
}

/// Takes spaces, a plus sign and a short exponent off a cell.
#[inline(always)]
fn undress(text: &[u8], cell: Span) -> (Span, i64) {
    const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
    let (mut start, mut end) = (cell.start(), cell.end());
    let word = |at: usize| text.get(at..)?.first_chunk().copied().map(u64::from_le_bytes);
    let (Some(first), Some(last)) = (word(start), word(end.wrapping_sub(8))) else { return (cell, 0) };
    start = end.min(start + (first ^ SPACES).trailing_zeros() as usize / 8);
    end = start.max(end - (last ^ SPACES).leading_zeros() as usize / 8);
    let digits = &text[start..end];
    start += usize::from(matches!(digits, [b'+', b'0'..=b'9', ..]));
    let signed = |sign: u8, size: u8| if sign == b'-' { -i64::from(size) } else { i64::from(size) };
    let (cut, exponent) = match *digits {
        [.., _, b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            (4, signed(sign, (tens - b'0') * 10 + (ones - b'0')))
        }
        [.., _, b'e' | b'E', sign @ (b'+' | b'-'), ones @ b'0'..=b'9'] => (3, signed(sign, ones - b'0')),
        [.., _, b'e' | b'E', ones @ b'0'..=b'9'] => (2, i64::from(ones - b'0')),
        _ => (0, 0),
    };
    (Span::new(start, end - cut), exponent)
}

#[inline(always)]
fn read_all<S: Simd, const WORDS: usize, const EXPONENTS: bool>(
    simd: S,
    text: &[u8],
    cells: &[Span],
    exponents: &[i64],
    decimal: u8,
    out: &mut [u64],
    rejected: &mut Vec<u32>,
) {
    let Some(last_four) = cells.len().checked_sub(4) else {
        out.fill(REJECTED);
        return rejected.extend(0..cells.len() as u32);
    };
    let out = &mut out[..cells.len()];
    let mut next = 0;
    while next < cells.len() {
        // The last group overlaps the one before it instead of being short.
        let at = next.min(last_four);
        let exponents = u64x4::from_fn(simd, |lane| if EXPONENTS { exponents[at + lane] as u64 } else { 0 });
        let four = std::array::from_fn(|lane| cells[at..at + 4][lane]);
        let (bits, mut failed) = read_four::<S, WORDS, EXPONENTS>(simd, text, four, exponents, decimal);
        bits.store_slice(&mut out[at..at + 4]);
        if failed != 0 {
            failed >>= next - at;
            note_rejected(rejected, next, failed);
        }
        next += 4;
    }
}

#[cold]
#[inline(never)]
fn note_rejected(rejected: &mut Vec<u32>, first: usize, mut lanes: u64) {
    while lanes != 0 {
        rejected.push(first as u32 + lanes.trailing_zeros());
        lanes &= lanes - 1;
    }
}

/// Returns the bits of four numbers, and a bit for each one that is rejected.
#[inline(always)]
fn read_four<S: Simd, const WORDS: usize, const EXPONENTS: bool>(
    simd: S,
    text: &[u8],
    cells: [Span; 4],
    exponents: u64x4<S>,
    decimal: u8,
) -> (u64x4<S>, u64) {
    let zero = u64x4::splat(simd, 0);
    let spans = u64x4::load_array(simd, cells.map(|cell| cell.0));
    let lengths = (spans >> 32) - (spans & 0xFFFF_FFFF);
    let length_bytes: i8x32<S> =
        lengths.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |byte| byte as u8 & 8)).bitcast();
    // Fifteen digits are exact in an `f64`; the third word has its own arithmetic.
    let longest = if WORDS == 2 { 15 } else { 8 * WORDS as u64 };
    let mut faults = excess(lengths - 1, u64x4::splat(simd, longest - 1));

    // A cell that starts too early in the text, or lies outside it, reads as no number.
    let mut windows = [&[0xFF; 24][..8 * WORDS]; 4];
    for (window, cell) in windows.iter_mut().zip(cells) {
        if let Some(bytes) = text.get(cell.end().wrapping_sub(8 * WORDS)..cell.end()) {
            *window = bytes;
        }
    }

    let (mut digits, mut marks, mut negative) = ([zero; WORDS], [zero; WORDS], zero);
    for word in 0..WORDS {
        let load = |lane: usize| u64::from_le_bytes(std::array::from_fn(|byte| windows[lane][8 * word + byte]));
        let bytes: u8x32<S> = u64x4::load_array(simd, [load(0), load(1), load(2), load(3)]).bitcast();
        let from_end = i8x32::from_fn(simd, |byte| (8 * (WORDS - word) - byte % 8) as i8);
        let minus = bytes.simd_eq(b'-') & length_bytes.simd_eq(from_end);
        let kept = length_bytes.simd_gt(from_end - 1) & !minus;
        let values: u64x4<S> = (bytes - b'0').bitcast();
        digits[word] = values & kept.to_vector().bitcast::<u64x4<S>>();
        marks[word] = digits[word].bitcast::<u8x32<S>>().simd_eq(decimal.wrapping_sub(b'0')).to_vector().bitcast();
        negative |= minus.to_vector().bitcast::<u64x4<S>>();
        if word == WORDS - 1 {
            // A last byte that is a digit rules out a lone sign or mark.
            faults |= excess(values, u64x4::splat(simd, 0x09FF_FFFF_FFFF_FFFF));
        }
    }

    // The digits before the mark move up one byte, over it. A second mark stays and is caught as no digit.
    let (mut mark_later, mut moved_count, mut largest) = (zero, u8x32::splat(simd, 0), u8x32::splat(simd, 0));
    for word in (0..WORDS).rev() {
        let mark = marks[word] & 0x8080_8080_8080_8080;
        let has_mark: u64x4<S> = (!mark.simd_eq(zero)).to_vector().bitcast();
        let moved = (mark ^ (mark - 1)) & has_mark | mark_later;
        let carried = if word == 0 { zero } else { digits[word - 1] >> 56 };
        digits[word] ^= (digits[word] ^ (digits[word] << 8 | carried)) & moved;
        largest = largest.max(digits[word].bitcast::<u8x32<S>>());
        moved_count -= moved.bitcast::<u8x32<S>>();
        mark_later |= has_mark;
    }
    faults |= largest.saturating_sub(9).bitcast::<u64x4<S>>();
    let decimals = (u64x4::splat(simd, 8 * WORDS as u64) - weigh(moved_count.bitcast(), 1)) & mark_later;
    let scale = decimals + EXACT as u64 - exponents;
    if EXPONENTS || WORDS == 3 {
        faults |= excess(scale, u64x4::splat(simd, 2 * EXACT as u64));
    }
    let scale = scale.to_array();
    let divisor = f64x4::from_fn(simd, |lane| SCALES[0][scale[lane] as usize & 63]);

    let mut leading = to_float(weigh(digits[0], 10));
    if WORDS >= 2 {
        leading = leading * 1e8 + to_float(weigh(digits[1 % WORDS], 10));
    }
    let mut number = leading / divisor;
    if WORDS == 3 {
        let (quotient, unsure) = divide_long(leading, to_float(weigh(digits[2 % WORDS], 10)), divisor);
        number = quotient;
        faults |= unsure;
    }
    if EXPONENTS {
        number *= f64x4::from_fn(simd, |lane| SCALES[1][scale[lane] as usize & 63]);
    }
    let sign = !negative.simd_eq(zero).to_vector().bitcast::<u64x4<S>>() & (1 << 63);
    let failed = !faults.simd_eq(zero);
    (number.bitcast::<u64x4<S>>() | sign | failed.to_vector().bitcast::<u64x4<S>>(), failed.to_bitmask())
}

/// Non-zero where some byte of `lanes` is above the same byte of `most`.
#[inline(always)]
fn excess<S: Simd>(lanes: u64x4<S>, most: u64x4<S>) -> u64x4<S> {
    lanes.bitcast::<u8x32<S>>().saturating_sub(most.bitcast::<u8x32<S>>()).bitcast()
}

/// Reads each lane's eight bytes as digits in `base`, the first in memory being the highest. Base 1 sums them.
#[inline(always)]
fn weigh<S: Simd>(digits: u64x4<S>, base: u16) -> u64x4<S> {
    let weights = |high: u16, period: usize| {
        i16x16::from_fn(digits.simd, |at| if at % period == 0 { high as i16 } else { i16::from(at % period == 1) })
    };
    let pairs = (digits.bitcast::<u16x16<S>>() * (base << 8 | 1)) >> 8;
    let fours: u64x4<S> = pairs.bitcast::<i16x16<S>>().pairwise_dot_product(weights(base.pow(2), 2)).bitcast();
    (fours | fours >> 16).bitcast::<i16x16<S>>().pairwise_dot_product(weights(base.pow(4), 4)).bitcast()
}

/// For integers below 2^52.
#[inline(always)]
fn to_float<S: Simd>(integers: u64x4<S>) -> f64x4<S> {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    (integers | TWO_TO_52.to_bits()).bitcast::<f64x4<S>>() - TWO_TO_52
}

/// Rounds `(leading * 10^8 + last) / divisor`, and is non-zero in its second result where that may be wrong.
///
/// The dividend and the division's remainder are carried exactly, each as a rounded number and its error. Only the
/// small correction is inexact, so the result is right if it does not change when the correction is nudged both ways.
#[inline(always)]
fn divide_long<S: Simd>(leading: f64x4<S>, last: f64x4<S>, divisor: f64x4<S>) -> (f64x4<S>, u64x4<S>) {
    const NUDGE: f64 = 1.0 / (1_u64 << 48) as f64;
    let dividend = leading.mul_add_precise(1e8, last);
    let dividend_error = leading.mul_add_precise(1e8, -dividend) + last;
    let quotient = dividend / divisor;
    let correction = ((-quotient).mul_add_precise(divisor, dividend) + dividend_error) / divisor;
    let (low, high) = (quotient + correction * (1.0 - NUDGE), quotient + correction * (1.0 + NUDGE));
    let inexact_integer = divisor.simd_eq(1.0) & !dividend_error.simd_eq(0.0);
    let unsure = !low.simd_eq(high) | leading.simd_ge((1_u64 << 53) as f64) | inexact_integer;
    (low, unsure.to_vector().bitcast())
}
