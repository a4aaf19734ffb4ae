//! The quick way through the rows below the header whose kind is plain to see.

use std::ops::Range;

use super::{Body, Table, count_of, repeats::Repeats};
use crate::block::{ANY_WIDTH, Block, Index, RowKind, RowRef, Tally};

/// What a usual row is measured by.
struct Rules<'r> {
    width: Option<usize>,
    ragged: bool,
    blank_is_record: bool,
    repeats: Option<&'r Repeats>,
}

impl Table {
    /// Classifies and counts the usual rows at the start of `positions`. Returns the position of the first other.
    #[inline(never)]
    pub(super) fn take_usual(&mut self, text: &str, index: &mut Index, mut positions: Range<usize>) -> usize {
        let plan = &*self.plan;
        let is_unfiltered = plan.keep.is_none() && plan.drop.is_none() && self.sheet_row.is_none();
        let Some(Body { heading, repeats, .. }) = self.body.as_ref().filter(|_| is_unfiltered) else {
            return positions.start;
        };
        let width = plan.checks_width.then_some(heading.columns.len());
        let rules =
            Rules { width, ragged: plan.ragged, blank_is_record: self.blank_is_record(), repeats: repeats.as_deref() };
        let mut glances = 0_u32;
        loop {
            // Where row after row needs a glance, the quicker test is seldom tried.
            let rest = Block::new(text, index).part(positions.clone());
            let count = if glances < 2 || glances.is_multiple_of(32) { rules.count_plain(rest) } else { 0 };
            glances = if count > 1 { 1 } else { glances + 1 };
            self.counts.rows += count as u64;
            let position = positions.start + count;
            let row = (position < positions.end).then(|| Block::new(text, index).row(position));
            let Some((kind, width)) = row.and_then(|row| rules.glance(text, row)) else { return position };
            (index.rows[position].kind, index.rows[position].cell_count) = (kind, width as u32);
            *count_of(&mut self.counts, kind) += 1;
            positions.start = position + 1;
        }
    }
}

impl Rules<'_> {
    /// The number of rows from the first on that are data just as they are.
    #[inline(never)]
    fn count_plain(&self, rows: Block<'_>) -> usize {
        let (text, widths) = (rows.text.as_bytes(), self.width.map_or(ANY_WIDTH, |width| width..=width));
        match self.repeats {
            Some(repeats) => {
                rows.count_data(widths, |first| first.is_some_and(|&first| !repeats.suspects(text, first)))
            }
            None => rows.count_data(widths, |_| true),
        }
    }

    /// The kind and width of a row that is blank, empty, padded, short where that is allowed, or ends in delimiters.
    #[inline(always)]
    fn glance(&self, text: &str, row: RowRef<'_>) -> Option<(RowKind, usize)> {
        match row.kind() {
            RowKind::Blank if !self.blank_is_record => return Some((RowKind::Passed(Tally::Blank), row.len())),
            RowKind::Data => {}
            _ => return None,
        }
        if let Some(repeats) = self.repeats {
            let mut cells = row.cells.iter().map(|cell| cell.unspaced(text.as_bytes()));
            match cells.find(|cell| !cell.is_empty()) {
                None => return (row.len() > 1).then_some((RowKind::Empty, row.len())),
                Some(filled) if repeats.suspects(text.as_bytes(), filled) => return None,
                Some(_) => {}
            }
        }
        let width = self.width.unwrap_or(row.len());
        let fits = row.cells.get(width..).map_or(self.ragged, |surplus| surplus.iter().all(|cell| cell.is_empty()));
        fits.then_some((RowKind::Data, width.min(row.len())))
    }
}
