//! The second pass over a block, which reads the values of the picked cells.

use super::{NO_VALUE, Output};
use crate::{
    Quality, Result, ValueKind,
    block::{Block, CellKind, RowRef},
    kernel::{REJECTED, Span},
    layout::series::{Shortcut, Slots},
    sample::{stored, stored_text},
    spec::ValueType,
    value::{Content, Marks, is_plain_word, is_surely_word, parse_bool, parse_bool_or_bit},
};

/// Finds the row and column of picked cells that are asked for in rising order.
#[derive(Default)]
struct Whereabouts {
    row: usize,
    column: usize,
}

impl Whereabouts {
    #[inline]
    fn row<'b>(&mut self, rows: &[(usize, usize)], block: Block<'b>, sample: usize) -> RowRef<'b> {
        while rows.get(self.row + 1).is_some_and(|&(first, _)| first <= sample) {
            (self.row, self.column) = (self.row + 1, 0);
        }
        block.row(rows[self.row].1)
    }

    fn column(&mut self, row: RowRef<'_>, cell: Span) -> Option<usize> {
        self.column = (self.column..row.len()).chain(0..self.column).find(|&column| row.cells[column] == cell)?;
        Some(self.column)
    }
}

impl Output {
    #[inline]
    pub fn content<'c>(&'c self, slot: u32, row: RowRef<'c>, cell: Span) -> Content<'c> {
        content(&self.slots, slot as usize, row, cell)
    }

    pub(in crate::layout) fn gives_sample(&self, slot: u32, row: RowRef<'_>, column: usize) -> bool {
        !matches!(self.content(slot, row, row.span(column)), Content::Empty | Content::Skipped)
    }

    /// Each picked cell with its slot, for those that are not read but surveyed.
    pub fn picks<'b>(&self, block: Block<'b>) -> impl Iterator<Item = (u32, RowRef<'b>, Span)> {
        let mut whereabouts = Whereabouts::default();
        let picks = (self.settled..self.batch.len).zip(&self.cells).filter(|&(_, &cell)| cell != NO_VALUE);
        picks.map(move |(sample, &cell)| {
            (self.batch.tag_ids[sample].0, whereabouts.row(&self.rows, block, sample), cell)
        })
    }

    /// Gives the picked cells their values and tags, and takes out those that give no sample.
    pub(in crate::layout) fn settle(&mut self, block: Block<'_>) {
        let (first, end, mut whereabouts) = (self.settled, self.batch.len, Whereabouts::default());
        self.removed.clear();
        self.read_numbers(block);
        if self.slots.are_all_floats() {
            for position in 0..self.numbers.rejected.len() {
                self.settle_cell(first + self.numbers.rejected[position] as usize, block, &mut whereabouts);
            }
        } else {
            let (mut sample, mut text_shift) = (first, None);
            loop {
                sample = self.take_shortcuts(sample, block, &mut text_shift);
                if sample == end {
                    break;
                }
                self.settle_cell(sample, block, &mut whereabouts);
                sample += 1;
            }
        }
        if self.slots.renumbered {
            self.batch.tag_ids[first..end].iter_mut().for_each(|id| *id = self.slots.tags[id.index()]);
        }
        if self.keeps_lines {
            let mut whereabouts = Whereabouts::default();
            self.batch.lines.extend((first..end).map(|sample| whereabouts.row(&self.rows, block, sample).line()));
        }
        self.batch.sort_errors(self.settled_errors);
        self.batch.remove(&self.removed);
        self.folds.follow(&self.removed);
        self.folds.reject_undecided(&mut self.batch);
    }

    /// Makes each picked cell an `f64`, or rejects it.
    fn read_numbers(&mut self, block: Block<'_>) {
        let picked = self.settled..self.batch.len;
        let (cells, payloads) = (&self.cells[..picked.len()], &mut self.batch.payloads[picked.clone()]);
        self.batch.kinds[picked].fill(ValueKind::F64);
        if self.slots.are_all_words() && !cells.is_empty() {
            return payloads.fill(REJECTED);
        }
        self.numbers.read(self.backend, block.text.as_bytes(), cells, self.slots.decimal, payloads);
        if !self.slots.markers.is_empty() {
            self.numbers.reject(self.backend, &self.slots.markers, payloads);
        }
    }

    /// Gives values to the samples from `from` on, and returns the first that its slot's shortcut does not serve.
    ///
    /// Texts are not copied one by one: the batch gets all the rows at once, and `text_shift` leads there.
    #[inline(never)]
    fn take_shortcuts(&mut self, from: usize, block: Block<'_>, text_shift: &mut Option<usize>) -> usize {
        let (batch, shortcuts, text) = (&mut self.batch, &self.slots.shortcuts[..], block.text.as_bytes());
        let len = batch.len - from;
        let (kinds, payloads) = (&mut batch.kinds[from..][..len], &mut batch.payloads[from..][..len]);
        let (slots, cells) = (&batch.tag_ids[from..][..len], &self.cells[from - self.settled..][..len]);
        for at in 0..len {
            let (cell, float) = (cells[at], f64::from_bits(payloads[at]));
            let shortcut = shortcuts[slots[at].index()];
            let value = if shortcut == Shortcut::Float {
                if payloads[at] != REJECTED {
                    continue;
                }
                None
            } else if let Shortcut::Integer(integer) = shortcut {
                let kind = if integer.is_signed() { ValueKind::I64 } else { ValueKind::U64 };
                integer.integer_of_float(float, cell.len()).map(|number| (kind, number as u64))
            } else if shortcut == Shortcut::Text {
                match cell.bytes(text) {
                    Some(word) if is_surely_word(word) || is_plain_word(block.text_of(cell)) => {
                        let shift = *text_shift.get_or_insert_with(|| keep_rows(block, &self.rows, &mut batch.text));
                        Some(stored_text(cell.start().wrapping_add(shift)..cell.end().wrapping_add(shift)))
                    }
                    _ => keep_word(block.text_of(cell), &mut batch.text),
                }
            } else if let Shortcut::Bool(takes_bits) = shortcut {
                let parse = |word| if takes_bits { parse_bool_or_bit(word) } else { parse_bool(word) };
                cell.bytes(text).and_then(parse).map(|flag| (ValueKind::Bool, flag.into()))
            } else {
                let single = ValueType::F32.of_float(float, cell.len()).filter(|_| shortcut == Shortcut::Single);
                single.map(|single| stored(Some(single), |_| 0..0))
            };
            let Some(value) = value else { return from + at };
            (kinds[at], payloads[at]) = value;
        }
        from + len
    }

    fn settle_type(&mut self, position: usize, shown: ValueType) {
        self.slots.settle_type(position, self.registry.settle_type(self.slots.tags[position], shown));
    }

    #[inline(never)]
    fn settle_cell(&mut self, sample: usize, block: Block<'_>, whereabouts: &mut Whereabouts) {
        let (position, cell, bits) =
            (self.batch.tag_ids[sample].index(), self.cells[sample - self.settled], self.batch.payloads[sample]);
        let slot = &self.slots.slots[position];
        let is_read = bits != REJECTED && slot.style.rule.marks.decimal == self.slots.decimal && slot.revision.is_ok();
        if is_read && slot.value_type == ValueType::Auto && !slot.style.rule.is_marker(f64::from_bits(bits)) {
            self.settle_type(position, ValueType::AutoNumber);
        }
        let slot = &self.slots.slots[position];
        if let Ok(Some(tag)) = &slot.revision {
            self.batch.revise(sample, tag.clone());
        }
        if is_read
            && let Some(value) = slot.style.rule.value_of_float(f64::from_bits(bits), cell.len(), slot.value_type)
        {
            return self.batch.set_value(sample, Some(value));
        }
        let row = whereabouts.row(&self.rows, block, sample);
        if let Err(mut error) = self.read_text(sample, position, row, cell) {
            if let (None, Some(column)) = (error.column(), whereabouts.column(row, cell)) {
                error = self.slots.slots[position].style.columns.blame(error, column);
            }
            self.batch.errors.push((sample, error.at_line(row.line())));
            self.removed.push(sample);
        }
    }

    #[inline(never)]
    fn read_text(&mut self, sample: usize, position: usize, row: RowRef<'_>, cell: Span) -> Result<()> {
        let slot = &self.slots.slots[position];
        let content = if cell == NO_VALUE {
            Content::Missing(Quality::NO_DATA)
        } else {
            content(&self.slots, position, row, cell)
        };
        match (content, &slot.revision) {
            (content @ (Content::Empty | Content::Skipped), _) => {
                self.counts.marker += u64::from(matches!(content, Content::Skipped));
                self.removed.push(sample);
            }
            (_, Err(error)) => return Err(error.clone()),
            (Content::Missing(quality), _) => {
                self.batch.qualities[sample] = quality;
                self.batch.set_value(sample, None);
            }
            (Content::Text(text, _), _) if slot.value_type == ValueType::Auto => {
                self.settle_type(position, ValueType::shown_by(text));
                return self.read_text(sample, position, row, cell);
            }
            (Content::Text(text, marks), _) => {
                self.batch.set_value(sample, Some(slot.style.rule.value(text, marks, slot.value_type)?))
            }
        }
        Ok(())
    }
}

/// Appends the text of the rows that have samples, and returns how far that moves it.
#[cold]
fn keep_rows(block: Block<'_>, rows: &[(usize, usize)], kept: &mut String) -> usize {
    let positions = rows.first().zip(rows.last()).map_or(0..0, |(first, last)| first.1..last.1 + 1);
    let (start, text) = block.part(positions).raw();
    kept.push_str(text);
    (kept.len() - text.len()).wrapping_sub(start)
}

/// For a cell that is not as the file has it.
#[inline(never)]
fn keep_word(word: &str, kept: &mut String) -> Option<(ValueKind, u64)> {
    (is_surely_word(word.as_bytes()) || is_plain_word(word)).then(|| {
        kept.push_str(word);
        stored_text(kept.len() - word.len()..kept.len())
    })
}

#[inline]
fn content<'c>(slots: &'c Slots, position: usize, row: RowRef<'c>, cell: Span) -> Content<'c> {
    let slot = &slots.slots[position];
    let marks = if row.kind_of(cell) == CellKind::Number { Marks::PLAIN } else { slot.style.rule.marks };
    match slot.style.rule.content(row.text_of(cell), marks, slot.value_type) {
        Content::Empty if slot.style.empty_is_missing => Content::Missing(Quality::NO_DATA),
        content => content,
    }
}
