//! Neighbouring rows mostly differ only in the digits of their clocks. A memo of one row's time reads the next from
//! those digits alone, and from all its digits where the date differs too.

use super::shape::{Field, Place, Shape, fraction_unit};
use crate::{
    decimal::eight_digits,
    sample::{NANOS_PER_DAY, NANOS_PER_SECOND},
};

const WORDS: usize = 5;
const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// Accepts the texts that equal one text but for some of its digits.
#[derive(Clone, Copy, Default)]
struct Stencil {
    /// The text, with `0` for each free digit.
    bytes: [u64; WORDS],
    /// What takes a byte's difference to its high bit: any difference, or for a free digit one above nine.
    slack: [u64; WORDS],
}

/// Overlapping words that cover a text of 8 to 40 bytes.
#[inline(always)]
fn word(text: &[u8], position: usize) -> u64 {
    let at = (8 * position).min(text.len() - 8);
    u64::from_le_bytes(text[at..at + 8].try_into().unwrap_or_default())
}

impl Stencil {
    fn new(text: &[u8], free: impl Iterator<Item = Place>) -> Self {
        let mut slack = [0x7F; 8 * WORDS];
        free.for_each(|place| slack[place.start..place.end].fill(0x76));
        let mut stencil =
            Self { bytes: [0; WORDS], slack: std::array::from_fn(|position| word(&slack[..text.len()], position)) };
        stencil.take(text);
        stencil
    }

    /// Takes the fixed bytes from another text.
    #[inline]
    fn take(&mut self, text: &[u8]) {
        for position in 0..WORDS {
            let digit_bits = (!self.slack[position] & 0x0101_0101_0101_0101) * 0x0F;
            self.bytes[position] = word(text, position) & !digit_bits;
        }
    }

    #[inline(always)]
    fn accepts(&self, text: &[u8]) -> bool {
        let misfit = |position: usize| {
            let difference = word(text, position) ^ self.bytes[position];
            difference | difference.wrapping_add(self.slack[position])
        };
        let mut misfits = misfit(0) | misfit(1) | misfit(2);
        if text.len() > 24 {
            misfits |= misfit(3) | misfit(4);
        }
        misfits & HIGH_BITS == 0
    }
}

#[derive(Clone)]
pub(super) struct Memo {
    len: usize,
    pub shape: Shape,
    same_day: Stencil,
    same_shape: Stencil,
    /// The wall time with the free digits of `same_day` at zero.
    base: i64,
    /// Where the two bytes that end with the hour, the minute and the second start, and which of their bits count.
    pair_starts: [usize; 3],
    pair_bits: u64,
    /// Where the eight bytes that end with the fraction's eighth or last digit start, and which of their bits count.
    fraction_start: usize,
    fraction_bits: u64,
    fraction_unit: i64,
    ninth_digit: Option<usize>,
}

impl Memo {
    pub fn new(text: &[u8], shape: Shape, wall: i64) -> Option<Self> {
        if !(8..=8 * WORDS).contains(&text.len()) {
            return None;
        }
        // A part that the quick reading cannot take stays fixed, and so does an hour that AM or PM changes.
        let mut pairs =
            [Field::Hour, Field::Minute, Field::Second].map(|field| Some(shape[field]).filter(|place| place.end >= 2));
        pairs[0] = pairs[0].filter(|_| shape.afternoon.is_none());
        let fraction =
            Some(shape[Field::Fraction]).filter(|place| place.len() > 0 && place.end.min(place.start + 8) >= 8);
        let leading = fraction.map_or(0, |place| place.len().min(8));
        let pair_bits =
            pairs.iter().rev().fold(0, |bits, place| bits << 16 | [0, 0x0F00, 0x0F0F][place.map_or(0, Place::len)]);
        let mut memo = Self {
            len: text.len(),
            shape,
            same_day: Stencil::new(text, pairs.into_iter().chain([fraction]).flatten()),
            same_shape: Stencil::new(text, shape.digits.into_iter()),
            base: 0,
            pair_starts: pairs.map(|place| place.map_or(0, |place| place.end - 2)),
            pair_bits,
            fraction_start: fraction.map_or(0, |place| place.start + leading - 8),
            fraction_bits: 0x0F0F_0F0F_0F0F_0F0F_u64.checked_shl(64 - 8 * leading as u32).unwrap_or(0),
            fraction_unit: fraction_unit(leading),
            ninth_digit: fraction.filter(|place| place.len() > 8).map(|place| place.start + 8),
        };
        memo.rebase(text, wall).then_some(memo)
    }

    /// The wall time of a text that differs only in its clock.
    #[inline(always)]
    pub fn same_day(&self, text: &[u8]) -> Option<i64> {
        if text.len() != self.len || text.len() < 8 || !self.same_day.accepts(text) {
            return None;
        }
        Some(self.base + self.free_part(text)?)
    }

    /// The wall time of a text that differs only in its digits.
    pub fn same_shape(&mut self, text: &[u8]) -> Option<i64> {
        if text.len() != self.len || !self.same_shape.accepts(text) {
            return None;
        }
        let wall = self.shape.wall(text).ok()?;
        if self.rebase(text, wall) {
            self.same_day.take(text);
        }
        Some(wall)
    }

    /// False for hour 24 and for the last day in range, which are read in full each time.
    fn rebase(&mut self, text: &[u8], wall: i64) -> bool {
        let base = self.free_part(text).and_then(|free| wall.checked_sub(free));
        let base = base.filter(|base| {
            base.checked_add(NANOS_PER_DAY).is_some() && self.shape.number(text, Field::Hour) != Some(24)
        });
        base.map(|base| self.base = base).is_some()
    }

    #[inline(always)]
    fn free_part(&self, text: &[u8]) -> Option<i64> {
        let pair = |part: usize| {
            Some(u64::from(u16::from_le_bytes(*text.get(self.pair_starts[part]..)?.first_chunk()?)) << (16 * part))
        };
        let digits = (pair(0)? | pair(1)? | pair(2)?) & self.pair_bits;
        let numbers = ((digits * (10 << 8 | 1)) >> 8) & 0x00FF_00FF_00FF;
        // Each sum reaches its high bit from 24 hours, 60 minutes and 60 seconds on.
        if (numbers + 0x0044_0044_0068) & HIGH_BITS != 0 {
            return None;
        }
        let mut nanos =
            ((numbers & 0xFF) * 3600 + (numbers >> 16 & 0xFF) * 60 + (numbers >> 32)) as i64 * NANOS_PER_SECOND;
        if self.fraction_bits != 0 {
            let digits = u64::from_le_bytes(*text.get(self.fraction_start..)?.first_chunk()?) & self.fraction_bits;
            nanos += eight_digits(digits) as i64 * self.fraction_unit;
            nanos += self.ninth_digit.map_or(0, |at| i64::from(text[at] & 15));
        }
        Some(nanos)
    }
}
