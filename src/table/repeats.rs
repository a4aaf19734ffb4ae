//! Finds, among rows of data, those that are empty or repeat the header, at almost no cost to the others.

use std::sync::OnceLock;

use super::Heading;
use crate::{
    Error, ErrorKind, Result,
    block::{RowKind, RowRef, Tally, may_end_space},
    kernel::Span,
    spec::HeaderRole,
    texts::Texts,
};

#[derive(Debug)]
pub(super) struct Repeats {
    /// By the first byte of a cell, a bit for each length of cell that needs a closer look.
    suspects: [u64; 256],
    /// The header row that stands for the whole header.
    names_row: Option<usize>,
    /// Made when a row first needs a closer look.
    sorted_names: OnceLock<Vec<String>>,
}

/// Joined files bring their byte-order marks along, and the quote after one opens nothing.
fn bare(cell: &str) -> &str {
    cell.strip_prefix('\u{feff}').map_or(cell, |rest| rest.trim_matches('"').trim())
}

impl Repeats {
    pub fn new(heading: &Heading) -> Self {
        let rows = &heading.header_rows;
        let names_row = rows.iter().rposition(|(role, _)| *role == HeaderRole::Name);
        let names_row = names_row
            .or_else(|| rows.iter().position(|(role, _)| matches!(role, HeaderRole::Group | HeaderRole::Suffix)));
        let mut suspects = [0; 256];
        // White space of any kind, or a byte-order mark.
        for first in (0..=b' ').chain([0xC2, 0xE1, 0xE2, 0xE3, 0xEF]) {
            suspects[usize::from(first)] = u64::MAX;
        }
        for cell in rows.iter().flat_map(|(_, cells)| cells.iter()).filter(|cell| !cell.is_empty()) {
            suspects[usize::from(cell.as_bytes()[0])] |= 1 << (cell.len() % 64);
        }
        Self { suspects, names_row, sorted_names: OnceLock::new() }
    }

    /// False if the cell shows its row to be neither empty nor a header. One that is not in `text` shows nothing.
    #[inline(always)]
    pub fn suspects(&self, text: &[u8], cell: Span) -> bool {
        /// By last byte, all the lengths if the cell may be shorter once it is trimmed.
        static PADDED: [u64; 256] = {
            let (mut lengths, mut last) = ([0; 256], 0);
            while last < 256 {
                lengths[last] = if may_end_space(last as u8) { u64::MAX } else { 0 };
                last += 1;
            }
            lengths
        };
        let Some(cell @ &[first, ..]) = cell.bytes(text) else { return true };
        self.suspects[usize::from(first)] & (1 << (cell.len() % 64) | PADDED[usize::from(cell[cell.len() - 1])]) != 0
    }

    /// What the row is if it is not ordinary data: `Empty`, the `Header`, or another header row to be `Passed`.
    pub fn classify(&self, heading: &Heading, row: RowRef<'_>) -> Result<Option<RowKind>> {
        if row.is_empty() {
            return Ok(Some(RowKind::Empty));
        }
        let cells = || row.trimmed().map(bare);
        let repeats = |header: &Texts| {
            let blanks = || std::iter::repeat("");
            let pairs = cells().chain(blanks()).zip(header.iter().chain(blanks()));
            pairs.take(row.len().max(header.len())).all(|(cell, name)| cell == name)
        };
        let mut rows = self.names_row.into_iter().chain(0..heading.header_rows.len());
        if let Some(repeated) = rows.find(|&position| repeats(&heading.header_rows[position].1)) {
            return Ok(Some(if Some(repeated) == self.names_row {
                RowKind::Header
            } else {
                RowKind::Passed(Tally::Header)
            }));
        }
        let sorted_names = self.sorted_names.get_or_init(|| {
            let names = self.names_row.into_iter().flat_map(|row| heading.header_rows[row].1.iter());
            let mut names: Vec<_> = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
            names.sort_unstable();
            names
        });
        let filled = || cells().filter(|cell| !cell.is_empty());
        if filled().all(|cell| sorted_names.binary_search_by(|name| name.as_str().cmp(cell)).is_ok()) {
            let mut sorted: Vec<_> = filled().collect();
            sorted.sort_unstable();
            if sorted == *sorted_names {
                let message = "the header comes again with its names in another order; split the file here";
                return Err(Error::fatal(ErrorKind::Header, message).showing(row.raw()));
            }
        }
        Ok(None)
    }
}
