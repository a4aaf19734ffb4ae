//! The field index's first stage: a bit for each byte that ends a field or a row, by the cheapest way that fits.

use fearless_simd::{Simd, prelude::*, u8x64};

/// The chunks of 64 bytes that are classified before their positions are written. Each stage's chain of steps is
/// short enough for the processor to overlap several chunks, which the whole chain is not.
pub(super) const ROUND: usize = 32;

/// What the field index knows of a dialect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Punctuation {
    pub delimiter: u8,
    pub quote: Option<u8>,
    /// Whether a quote within a bare field is always text.
    pub has_literal_quotes: bool,
    /// Whether a line break in quotes is always text.
    pub has_quoted_breaks: bool,
}

/// A mask for each chunk of a round.
#[derive(Default)]
pub(super) struct Masks {
    pub separators: [u64; ROUND],
    pub breaks: [u64; ROUND],
    /// These two are written only where [`Classifier::has_rarities`] says so.
    pub doubled_quotes: [u64; ROUND],
    pub quoted_breaks: [u64; ROUND],
}

/// What some text has been seen to hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seen {
    pub cr: bool,
    pub quotes: bool,
    /// A field that may start with no quote.
    pub bare: bool,
}

pub(super) struct Classifier {
    punctuation: Punctuation,
    /// What the previous chunk ends with. Each is 0 or 1, but for `in_quotes`, which is no bit or all.
    after_cr: u64,
    after_separator: u64,
    after_close: u64,
    in_quotes: u64,
    /// What the latest round had, and so the next is likely to have.
    pub latest: Seen,
    pub seen: Seen,
    /// Whether the latest round has doubled quotes or quoted line breaks.
    pub has_rarities: bool,
}

impl Classifier {
    /// For text that starts with a row.
    pub fn new(punctuation: Punctuation, latest: Seen) -> Self {
        let seen = Seen::default();
        Self {
            punctuation,
            after_cr: 0,
            after_separator: 1,
            after_close: 0,
            in_quotes: 0,
            latest,
            seen,
            has_rarities: false,
        }
    }

    /// Takes from one chunk to a round of them. If one has something that the index cannot take, its rows end before
    /// that, and this gives the number of chunks up to and with it.
    #[inline(always)]
    pub fn classify<S: Simd>(&mut self, simd: S, chunks: &[[u8; 64]], masks: &mut Masks) -> Option<usize> {
        let is_unquoted = !self.latest.quotes
            && self.in_quotes | self.after_close == 0
            && (!self.latest.cr && self.after_cr == 0 && self.unquoted::<S, false>(simd, chunks, masks)
                || self.unquoted::<S, true>(simd, chunks, masks));
        let stop = if is_unquoted { None } else { self.quoted(simd, chunks, masks) };
        let (seen, latest) = (self.seen, self.latest);
        self.seen =
            Seen { cr: seen.cr | latest.cr, quotes: seen.quotes | latest.quotes, bare: seen.bare | latest.bare };
        stop
    }

    #[inline(always)]
    fn marks<S: Simd>(&self, simd: S) -> [u8x64<S>; 2] {
        // 0xFE is in no text.
        [u8x64::splat(simd, self.punctuation.delimiter), u8x64::splat(simd, self.punctuation.quote.unwrap_or(0xFE))]
    }

    /// False, with nothing learnt, if the chunks have a quote or, without `CR`, a CR.
    #[inline(always)]
    fn unquoted<S: Simd, const CR: bool>(&mut self, simd: S, chunks: &[[u8; 64]], masks: &mut Masks) -> bool {
        let [delimiter, quote] = self.marks(simd);
        let (mut others, mut after_cr, mut any_cr, mut last) = (delimiter.simd_eq(quote), self.after_cr, 0, 0);
        for ((separators, breaks), chunk) in masks.separators.iter_mut().zip(&mut masks.breaks).zip(chunks) {
            let bytes = u8x64::load_array_ref(simd, chunk);
            let (lf, delimiters) = (bytes.simd_eq(b'\n').to_bitmask(), bytes.simd_eq(delimiter).to_bitmask());
            others |= bytes.simd_eq(quote);
            if CR {
                let cr = bytes.simd_eq(b'\r').to_bitmask();
                *breaks = cr | lf & !(cr << 1 | after_cr);
                (after_cr, any_cr) = (cr >> 63, any_cr | cr);
            } else {
                others |= bytes.simd_eq(b'\r');
                *breaks = lf;
            }
            *separators = delimiters | *breaks;
            last = *separators | lf;
        }
        if others.any_true() {
            return false;
        }
        (self.after_cr, self.after_separator, self.has_rarities) = (after_cr, last >> 63, false);
        self.latest = Seen { cr: any_cr != 0, quotes: false, bare: true };
        true
    }

    #[inline(always)]
    fn quoted<S: Simd>(&mut self, simd: S, chunks: &[[u8; 64]], masks: &mut Masks) -> Option<usize> {
        let [delimiter, quote] = self.marks(simd);
        let Self { mut after_cr, mut after_separator, mut after_close, mut in_quotes, punctuation, .. } = *self;
        let (mut any_cr, mut any_quotes, mut any_bare, mut stop) = (0, 0, 0, None);
        self.has_rarities = false;
        for (position, chunk) in (0..ROUND).zip(chunks) {
            let bytes = u8x64::load_array_ref(simd, chunk);
            let (cr, lf) = (bytes.simd_eq(b'\r').to_bitmask(), bytes.simd_eq(b'\n').to_bitmask());
            let (mut quotes, marks) =
                (bytes.simd_eq(quote).to_bitmask(), bytes.simd_eq(delimiter).to_bitmask() | cr | lf);
            let (starts, ends_crlf) = (marks << 1 | after_separator, lf & (cr << 1 | after_cr));
            let mut breaks = (cr | lf) & !ends_crlf;
            let mut inside = prefix_xor(quotes) ^ in_quotes;
            let behind_close = |quotes: u64, inside: u64| (quotes & !inside) << 1 | after_close;
            let is_usual = (quotes & inside & !starts) | behind_close(quotes, inside) & !marks | breaks & inside == 0;
            if !is_usual {
                let misplaced = loop {
                    let stray = quotes & inside & !starts & !behind_close(quotes, inside);
                    let first = stray & stray.wrapping_neg();
                    if first == 0 || !punctuation.has_literal_quotes {
                        break stray | behind_close(quotes, inside) & !(marks | quotes);
                    }
                    (quotes, inside) = (quotes ^ first, inside ^ first.wrapping_neg());
                };
                let trouble = misplaced | if punctuation.has_quoted_breaks { 0 } else { breaks & inside };
                if !std::mem::replace(&mut self.has_rarities, true) {
                    (masks.doubled_quotes, masks.quoted_breaks) = Default::default();
                }
                masks.doubled_quotes[position] = quotes & behind_close(quotes, inside);
                masks.quoted_breaks[position] = breaks & inside;
                breaks &= !inside & trouble.wrapping_sub(1) & !trouble;
                stop = (trouble != 0).then_some(position + 1);
            }
            (masks.separators[position], masks.breaks[position]) = (marks & !(inside | ends_crlf), breaks);
            (any_cr, any_quotes) = (any_cr | cr, any_quotes | quotes);
            any_bare |= starts & !(inside | ends_crlf | quotes);
            (after_cr, after_separator) = (cr >> 63, marks >> 63);
            (after_close, in_quotes) = ((quotes & !inside) >> 63, ((inside as i64) >> 63) as u64);
            if stop.is_some() {
                break;
            }
        }
        (self.after_cr, self.after_separator) = (after_cr, after_separator);
        (self.after_close, self.in_quotes) = (after_close, in_quotes);
        self.latest = Seen { cr: any_cr != 0, quotes: any_quotes != 0, bare: any_bare != 0 };
        stop
    }
}

/// Each bit becomes the parity of itself and all lower bits.
#[inline(always)]
fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
