//! Neighbouring rows mostly differ only in the digits of their clocks. A memo of one row's time reads the next from
//! those digits alone, and from all its digits where the date differs too.

use super::shape::{Field, Place, Shape, fraction_unit};
use crate::{
    decimal::eight_digits,
    kernel::keeping_first,
    sample::{NANOS_PER_DAY, NANOS_PER_SECOND},
};

/// The longest text that is remembered.
const LONGEST: usize = 40;

/// A text and whatever follows it, so that reading it needs no test of its length.
pub(crate) type Window = [u8; LONGEST + 8];

#[inline]
pub(super) fn window(text: &[u8]) -> Option<Window> {
    let mut window = [0; LONGEST + 8];
    window[..LONGEST].get_mut(..text.len())?.copy_from_slice(text);
    Some(window)
}

/// Accepts the texts that equal one text but for some of its digits.
#[derive(Clone)]
struct Stencil {
    /// The text, with `0` for each free digit.
    bytes: Window,
    /// How far each byte may differ: not at all, by 9 for a free digit, and at will after the text.
    slack: Window,
}

impl Stencil {
    fn new(window: &Window, len: usize, free: impl Iterator<Item = Place>) -> Self {
        let mut stencil = Self { bytes: *window, slack: [u8::MAX; LONGEST + 8] };
        stencil.slack[..len].fill(0);
        free.for_each(|place| stencil.slack[place.start..place.end].fill(9));
        stencil.take(window);
        stencil
    }

    /// Takes the fixed bytes from another text.
    #[inline]
    fn take(&mut self, window: &Window) {
        self.bytes = std::array::from_fn(|at| if self.slack[at] == 9 { b'0' } else { window[at] });
    }

    /// This compiles to a few vector steps.
    #[inline(always)]
    fn accepts(&self, window: &Window) -> bool {
        let mut misfits = [0; 16];
        for ((text, bytes), slack) in
            window.as_chunks::<16>().0.iter().zip(self.bytes.as_chunks::<16>().0).zip(self.slack.as_chunks::<16>().0)
        {
            for at in 0..16 {
                misfits[at] |= (text[at] ^ bytes[at]).saturating_sub(slack[at]);
            }
        }
        u128::from_ne_bytes(misfits) == 0
    }
}

/// Whether the first `len` bytes are the same, for a text of 1 to 32 bytes. This compiles to a few vector steps.
#[inline(always)]
pub(super) fn repeats(window: &Window, earlier: &Window, len: usize) -> bool {
    let Some(kept) = keeping_first(len).filter(|_| len > 0) else { return false };
    let mut differences = [0; 16];
    for at in 0..16 {
        differences[at] = (window[at] ^ earlier[at]) & kept[at] | (window[at + 16] ^ earlier[at + 16]) & kept[at + 16];
    }
    u128::from_ne_bytes(differences) == 0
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
        let window = window(text)?;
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
            same_day: Stencil::new(&window, text.len(), pairs.into_iter().chain([fraction]).flatten()),
            same_shape: Stencil::new(&window, text.len(), shape.digits.into_iter()),
            base: 0,
            pair_starts: pairs.map(|place| place.map_or(0, |place| place.end - 2)),
            pair_bits,
            fraction_start: fraction.map_or(0, |place| place.start + leading - 8),
            fraction_bits: 0x0F0F_0F0F_0F0F_0F0F_u64.checked_shl(64 - 8 * leading as u32).unwrap_or(0),
            fraction_unit: fraction_unit(leading),
            ninth_digit: fraction.filter(|place| place.len() > 8).map(|place| place.start + 8),
        };
        memo.rebase(&window, wall).then_some(memo)
    }

    /// A reader of the wall time of a text of some length that differs only in its clock.
    #[inline(always)]
    pub fn same_day(&self) -> impl Fn(&Window, usize) -> Option<i64> {
        let free_part = self.free_part();
        #[inline(always)]
        move |window, len| {
            if len == self.len && self.same_day.accepts(window) { Some(self.base + free_part(window)?) } else { None }
        }
    }

    /// The wall time of a text of some length that differs only in its digits.
    #[inline(always)]
    pub fn any_day(&self, window: &Window, len: usize) -> Option<i64> {
        if len == self.len && self.same_shape.accepts(window) { self.shape.wall(&window[..len]).ok() } else { None }
    }

    /// The same, after which that text's day is the memo's.
    pub fn same_shape(&mut self, text: &[u8]) -> Option<i64> {
        let window = (text.len() == self.len).then(|| window(text))??;
        let wall = self.any_day(&window, text.len())?;
        if self.rebase(&window, wall) {
            self.same_day.take(&window);
        }
        Some(wall)
    }

    /// False for hour 24 and for the last day in range, which are read in full each time.
    fn rebase(&mut self, window: &Window, wall: i64) -> bool {
        let base = self.free_part()(window).and_then(|free| wall.checked_sub(free));
        let base = base.filter(|base| {
            base.checked_add(NANOS_PER_DAY).is_some() && self.shape.number(window, Field::Hour) != Some(24)
        });
        base.map(|base| self.base = base).is_some()
    }

    /// A reader of the nanoseconds that the free digits stand for. Its places are bounded here, outside any loop.
    #[inline(always)]
    fn free_part(&self) -> impl Fn(&Window) -> Option<i64> + use<> {
        let Self { pair_bits, fraction_bits, fraction_unit, .. } = *self;
        let [hour, minute, second] = self.pair_starts.map(|start| start.min(LONGEST));
        let (fraction, ninth_digit) = (self.fraction_start.min(LONGEST), self.ninth_digit.map(|at| at.min(LONGEST)));
        #[inline(always)]
        move |window| {
            let pair = |at: usize| window[at..].first_chunk().map_or(0, |&pair| u64::from(u16::from_le_bytes(pair)));
            let digits = (pair(hour) | pair(minute) << 16 | pair(second) << 32) & pair_bits;
            let numbers = ((digits * (10 << 8 | 1)) >> 8) & 0x00FF_00FF_00FF;
            // Each sum reaches its high bit from 24 hours, 60 minutes and 60 seconds on.
            if (numbers + 0x0044_0044_0068) & 0x0080_0080_0080 != 0 {
                return None;
            }
            let minutes = u64::from((numbers as u32).wrapping_mul(60 << 16 | 1) >> 16);
            let mut nanos = (minutes * 60 + (numbers >> 32)) as i64 * NANOS_PER_SECOND;
            if fraction_bits != 0 {
                let digits = window[fraction..].first_chunk().map_or(0, |&digits| u64::from_le_bytes(digits));
                nanos += eight_digits(digits & fraction_bits) as i64 * fraction_unit
                    + ninth_digit.map_or(0, |at| i64::from(window[at] & 15));
            }
            Some(nanos)
        }
    }
}
