//! The field index: where the fields and rows of plain text end, found 64 bytes at a time with no branch per field.

#![allow(unsafe_code)]

use fearless_simd::{Simd, prelude::*, u8x64, u32x8};

use super::{Backend, Span};

/// For each byte of a mask, the positions of its set bits.
#[repr(align(32))]
struct SetBits([[u32; 8]; 256]);

static SET_BITS: SetBits = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros();
            rest &= rest - 1;
            count += 1;
        }
        byte += 1;
    }
    SetBits(table)
};

/// The ends of 64 fields, and the surplus of the last vector stored.
const CHUNK_ROOM: usize = 64 + 8;

/// The chunks of 64 bytes that are classified before their positions are written. Each stage's chain of steps is
/// short enough for the processor to overlap several chunks, which the whole chain is not.
const ROUND: usize = 32;

#[derive(Default)]
pub(crate) struct FieldEnds {
    /// The position before the first field, then each field's end. Entries past the last row's are stale.
    ends: Vec<u32>,
    /// For each whole row, the number of fields up to its end. Entries past `row_count` are stale.
    rows: Vec<u32>,
    row_count: usize,
    /// Whether some field is in quotes, and whether some may not be.
    pub quoted: bool,
    pub bare: bool,
    /// Whether some row may end in a CR.
    pub has_cr: bool,
}

/// A bit for each byte of a chunk that ends a field, and for each that ends a row.
#[derive(Clone, Copy, Default)]
struct Masks {
    separators: u64,
    breaks: u64,
}

/// What the previous chunk ends with. Each is 0 or 1, but for `in_quotes`, which is no bit or all.
#[derive(Default)]
struct Carry {
    after_cr: u64,
    after_separator: u64,
    after_close: u64,
    in_quotes: u64,
    /// Non-zero once there has been a quote, a field that starts with none, or a CR.
    any_quotes: u64,
    any_bare: u64,
    any_cr: u64,
}

impl Carry {
    /// Whether this text needs to be searched only for delimiters and LFs.
    #[inline(always)]
    fn is_plain(&self, text: &[u8], quote: Option<u8>) -> bool {
        self.after_cr | self.after_close | self.in_quotes == 0
            && memchr::memchr2(b'\r', quote.unwrap_or(b'\r'), text).is_none()
    }
}

impl FieldEnds {
    /// Indexes the whole rows from `from` to the first row end past `goal`, and appends their fields to `cells`,
    /// still with their quotes, and with the LF of a CRLF before them. It stops before a row that has a quote which
    /// neither opens nor closes a field, or a line break in quotes.
    pub fn index(
        &mut self,
        backend: Backend,
        text: &[u8],
        (from, goal): (usize, usize),
        marks: (u8, Option<u8>),
        cells: &mut Vec<Span>,
    ) {
        (self.row_count, self.quoted) = (0, false);
        dispatch!(backend, simd => self.scan(simd, text, (from, goal), marks, cells), ());
    }

    /// For each row just indexed, the number of fields appended up to its end.
    pub fn row_ends(&self) -> &[u32] {
        &self.rows[..self.row_count]
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        (from, goal): (usize, usize),
        (delimiter, quote): (u8, Option<u8>),
        cells: &mut Vec<Span>,
    ) {
        // 0xFE is in no text.
        let marks = [u8x64::splat(simd, delimiter), u8x64::splat(simd, quote.unwrap_or(0xFE))];
        let mut carry = Carry { after_separator: 1, ..Carry::default() };
        let (mut round, mut at, mut count, mut done) = ([Masks::default(); ROUND], from, 0, false);
        while !done && at < text.len() {
            let (chunks, rest) = text[at..].as_chunks::<64>();
            let mut padded = [[0xFF; 64]];
            if chunks.is_empty() {
                padded[0][..rest.len()].copy_from_slice(rest);
            }
            let chunks = if chunks.is_empty() { &padded } else { chunks };
            let (chunks, mut len) = (&chunks[..chunks.len().min(ROUND)], 0);
            if carry.is_plain(chunks.as_flattened(), quote) {
                for (masks, chunk) in round.iter_mut().zip(chunks) {
                    let bytes = u8x64::load_array_ref(simd, chunk);
                    let breaks = bytes.simd_eq(b'\n').to_bitmask();
                    *masks = Masks { separators: bytes.simd_eq(marks[0]).to_bitmask() | breaks, breaks };
                }
                (len, carry.after_separator, carry.any_bare) =
                    (chunks.len(), round[chunks.len() - 1].separators >> 63, 1);
            }
            for (masks, chunk) in round.iter_mut().zip(chunks).skip(len) {
                let is_clean;
                (*masks, is_clean) = classify(u8x64::load_array_ref(simd, chunk), marks, &mut carry);
                len += 1;
                if !is_clean {
                    done = true;
                    break;
                }
            }
            let past_goal = (goal.saturating_sub(at) / 64).min(len);
            if let Some(last) = round[past_goal..len].iter().position(|masks| masks.breaks != 0) {
                (len, done) = (past_goal + last + 1, true);
            }
            count = self.write(simd, &round[..len], at, count);
            at += 64 * len;
        }
        (self.quoted, self.bare, self.has_cr) = (carry.any_quotes != 0, carry.any_bare != 0, carry.any_cr != 0);
        if let Some(&fields) = self.rows[..self.row_count].last() {
            self.ends[0] = (from as u32).wrapping_sub(1);
            let ends = &self.ends[..=fields as usize];
            let spans = ends.iter().zip(&ends[1..]);
            cells.extend(spans.map(|(&before, &end)| Span::new(before.wrapping_add(1) as usize, end as usize)));
        }
    }

    /// Writes the ends of the fields and rows in chunks from `at` on, after `count` fields. Returns the new count.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, round: &[Masks], at: usize, count: usize) -> usize {
        let (mut fields, mut rows, mut most_fields, mut most_rows) = (0, 0, 0, 0);
        for masks in round {
            let (in_fields, in_rows) = (masks.separators.count_ones(), masks.breaks.count_ones());
            (fields, rows, most_fields, most_rows) =
                (fields + in_fields, rows + in_rows, most_fields.max(in_fields), most_rows.max(in_rows));
        }
        // Every chunk is written as if it were the fullest, so that no branch depends on one chunk.
        let ends = room(&mut self.ends, 1 + count, fields);
        match most_fields {
            0..=4 => write_by_counting::<4>(round, at as u32, ends),
            5..=6 => write_by_counting::<6>(round, at as u32, ends),
            7..=8 => write_by_counting::<8>(round, at as u32, ends),
            _ => write_by_table(simd, round, at as u32, ends),
        }
        let row_ends = room(&mut self.rows, self.row_count, rows);
        match most_rows {
            0 => {}
            1 => write_rows::<1>(round, count as u32, row_ends),
            2 => write_rows::<2>(round, count as u32, row_ends),
            _ => write_rows::<4>(round, count as u32, row_ends),
        }
        self.row_count += rows as usize;
        count + fields as usize
    }
}

/// The part of `list` from `used` on, with room for `more` entries and a chunk's surplus.
#[inline(always)]
fn room(list: &mut Vec<u32>, used: usize, more: u32) -> &mut [u32] {
    let needed = used + more as usize + CHUNK_ROOM;
    if list.len() < needed {
        list.resize(2 * needed, 0);
    }
    &mut list[used..]
}

/// Also returns false if the chunk has something that the index cannot take. Then its rows end before that.
#[inline(always)]
fn classify<S: Simd>(bytes: u8x64<S>, [delimiter, quote]: [u8x64<S>; 2], carry: &mut Carry) -> (Masks, bool) {
    let (cr, lf, quotes) =
        (bytes.simd_eq(b'\r').to_bitmask(), bytes.simd_eq(b'\n').to_bitmask(), bytes.simd_eq(quote).to_bitmask());
    let (mut separators, mut trouble) = (bytes.simd_eq(delimiter).to_bitmask() | cr | lf, 0);
    let after_separator = std::mem::replace(&mut carry.after_separator, separators >> 63);
    let ends_crlf = lf & (cr << 1 | std::mem::replace(&mut carry.after_cr, cr >> 63));
    let mut breaks = (cr | lf) & !ends_crlf;
    if quotes | carry.in_quotes | carry.after_close != 0 {
        let inside = prefix_xor(quotes) ^ carry.in_quotes;
        let closing = quotes & !inside;
        trouble = (quotes & inside) & !(separators << 1 | after_separator)
            | (closing << 1 | carry.after_close) & !separators
            | breaks & inside;
        separators &= !inside;
        breaks &= trouble.wrapping_sub(1) & !trouble;
        (carry.after_close, carry.in_quotes, carry.any_quotes) = (closing >> 63, ((inside as i64) >> 63) as u64, 1);
    }
    carry.any_bare |= (separators << 1 | after_separator) & !(ends_crlf | quotes);
    carry.any_cr |= cr;
    (Masks { separators: separators & !ends_crlf, breaks }, trouble == 0)
}

/// For chunks of at most `MOST` fields.
#[inline(always)]
fn write_by_counting<const MOST: usize>(round: &[Masks], mut at: u32, mut ends: &mut [u32]) {
    for masks in round {
        let mut rest = masks.separators;
        for end in &mut ends[..MOST] {
            // SAFETY: `end` is a reference. Being volatile only keeps the compiler from gathering the positions in a
            // vector, which costs twice as much as storing each.
            unsafe { std::ptr::write_volatile(end, at + rest.trailing_zeros()) };
            rest &= rest.wrapping_sub(1);
        }
        (ends, at) = (&mut ends[masks.separators.count_ones() as usize..], at + 64);
    }
}

#[inline(always)]
fn write_by_table<S: Simd>(simd: S, round: &[Masks], at: u32, mut ends: &mut [u32]) {
    let mut base = u32x8::splat(simd, at);
    for masks in round {
        let (room, mut filled) = (&mut ends[..CHUNK_ROOM], 0);
        for byte in masks.separators.to_le_bytes() {
            (u32x8::load_array_ref(simd, &SET_BITS.0[usize::from(byte)]) + base).store_slice(&mut room[filled..][..8]);
            (filled, base) = (filled + byte.count_ones() as usize, base + 8);
        }
        ends = &mut ends[filled..];
    }
}

/// Takes each chunk's rows `AT_ONCE` at a time.
#[inline(always)]
fn write_rows<const AT_ONCE: usize>(round: &[Masks], mut fields: u32, mut rows: &mut [u32]) {
    for &Masks { separators, mut breaks } in round {
        loop {
            let count = (breaks.count_ones() as usize).min(AT_ONCE);
            for row in &mut rows[..AT_ONCE] {
                *row = fields + (separators & (breaks ^ breaks.wrapping_sub(1))).count_ones();
                breaks &= breaks.wrapping_sub(1);
            }
            rows = &mut rows[count..];
            if AT_ONCE < 4 || breaks == 0 {
                break;
            }
        }
        fields += separators.count_ones();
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
