//! The field index: where the fields and rows of plain text end, found 64 bytes at a time with no branch per field.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{Backend, Span, load_64};

/// For each byte of a mask, the positions of its set bits.
static SET_BITS: [[u32; 8]; 256] = {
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
    table
};

/// The ends of 64 fields, and the surplus of the last vector stored.
const CHUNK_ROOM: usize = 64 + 8;

#[derive(Default)]
pub(crate) struct FieldEnds {
    /// The position before the first field, then each field's end. Entries past the last row's are stale.
    ends: Vec<u32>,
    /// For each whole row, the number of fields up to its end. Entries past `row_count` are stale.
    rows: Vec<u32>,
    row_count: usize,
    /// Whether some field is in quotes.
    pub quoted: bool,
}

impl FieldEnds {
    /// Indexes the whole rows from `from` to the first row end past `goal`, and appends their fields to `cells`,
    /// still with their quotes, and with the LF of a CRLF before them. It stops before a row that has a quote which
    /// neither opens nor closes a field, or a line break in quotes.
    ///
    /// Returns, for each row, the number of fields appended up to its end.
    pub fn index(
        &mut self,
        backend: Backend,
        text: &[u8],
        (from, goal): (usize, usize),
        marks: (u8, Option<u8>),
        cells: &mut Vec<Span>,
    ) -> &[u32] {
        (self.row_count, self.quoted) = (0, false);
        dispatch!(backend, simd => self.scan(simd, text, (from, goal), marks, cells), ());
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
        let quote = quote.unwrap_or(0xFE);
        let (mut count, mut row_count, mut any_quotes) = (0, 0, 0);
        // What the previous 64 bytes end with.
        let (mut after_cr, mut after_separator, mut after_close, mut in_quotes) = (0, 1, 0, 0_u64);
        let (mut at, mut done) = (from, false);
        while !done && at < text.len() {
            self.make_room(count, row_count, text.len() - at);
            let (ends, rows) = (&mut self.ends[1..], &mut self.rows[..]);
            while at < text.len()
                && let Some(room) = ends.get_mut(count..count + CHUNK_ROOM)
                && let Some(row_room) = rows.get_mut(row_count..row_count + CHUNK_ROOM)
            {
                let bytes = load_64(simd, text, at);
                let (cr, lf) = (bytes.simd_eq(b'\r').to_bitmask(), bytes.simd_eq(b'\n').to_bitmask());
                let quotes = bytes.simd_eq(quote).to_bitmask();
                let mut separators = bytes.simd_eq(delimiter).to_bitmask() | cr | lf;
                let mut breaks = cr | lf & !(cr << 1 | after_cr);
                let mut trouble = 0;
                let last_is_separator = separators >> 63;
                if quotes | in_quotes | after_close != 0 {
                    let inside = prefix_xor(quotes) ^ in_quotes;
                    let closing = quotes & !inside;
                    trouble = (quotes & inside) & !(separators << 1 | after_separator)
                        | (closing << 1 | after_close) & !separators
                        | breaks & inside;
                    separators &= !inside;
                    (after_close, in_quotes) = (closing >> 63, ((inside as i64) >> 63) as u64);
                    any_quotes |= quotes;
                }
                separators &= breaks | !lf;
                breaks &= trouble.wrapping_sub(1) & !trouble;
                (after_cr, after_separator) = (cr >> 63, last_is_separator);

                let mut filled = 0;
                for (eighth, byte) in separators.to_le_bytes().into_iter().enumerate() {
                    let positions =
                        u32x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + (at + 8 * eighth) as u32;
                    positions.store_slice(&mut room[filled & 63..][..8]);
                    filled += byte.count_ones() as usize;
                }
                let break_count = breaks.count_ones() as usize;
                // Two rows are written whether or not they exist, which spares most branches.
                let mut put_row = |slot: usize| {
                    let fields = (separators & (breaks ^ breaks.wrapping_sub(1))).count_ones();
                    row_room[slot & 63] = count as u32 + fields;
                    breaks &= breaks.wrapping_sub(1);
                };
                put_row(0);
                put_row(1);
                for slot in 2..break_count {
                    put_row(slot);
                }
                (count, row_count, at) = (count + filled, row_count + break_count, at + 64);
                done = trouble != 0 || (at >= goal && break_count != 0);
                if done {
                    break;
                }
            }
        }
        (self.row_count, self.quoted) = (row_count, any_quotes != 0);
        if let Some(&fields) = self.rows[..row_count].last() {
            self.ends[0] = (from as u32).wrapping_sub(1);
            let ends = &self.ends[..=fields as usize];
            let spans = ends.iter().zip(&ends[1..]);
            cells.extend(spans.map(|(&before, &end)| Span::new(before.wrapping_add(1) as usize, end as usize)));
        }
    }

    /// Grows by doubling, from a size that suits the text.
    #[inline(never)]
    fn make_room(&mut self, count: usize, row_count: usize, text_left: usize) {
        let first = text_left.min(16 << 10);
        for (list, used, first) in [(&mut self.ends, count, first / 4), (&mut self.rows, row_count, first / 32)] {
            if list.len() <= used + CHUNK_ROOM {
                list.resize((2 * used).max(first) + 2 * CHUNK_ROOM, 0);
            }
        }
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
