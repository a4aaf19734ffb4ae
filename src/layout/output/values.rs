//! The second pass over a block, which reads the values of the picked cells.

use super::{NO_VALUE, Output};
use crate::{
    Quality, Result, Value, ValueKind,
    block::{Block, CellKind, Moved, RowRef},
    kernel::{REJECTED, Span},
    layout::series::{Shortcut, Slots},
    sample::stored_text,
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
    pub fn content<'c>(&'c self, slot: u32, block: Block<'c>, cell: Span) -> Content<'c> {
        content(&self.slots, slot as usize, block, cell)
    }

    pub(in crate::layout) fn gives_sample(&self, slot: u32, row: RowRef<'_>, column: usize) -> bool {
        !matches!(self.content(slot, row.alone(), row.span(column)), Content::Empty | Content::Skipped)
    }

    /// Each picked cell with its slot, for those that are not read but surveyed.
    pub fn picks(&self) -> impl Iterator<Item = (u32, Span)> {
        let picks = self.batch.tag_ids[self.settled..self.batch.len].iter().zip(&self.cells);
        picks.map(|(slot, &cell)| (slot.0, cell)).filter(|&(_, cell)| cell != NO_VALUE)
    }

    /// Gives the picked cells their values and tags, and takes out those that give no sample.
    pub(in crate::layout) fn settle(&mut self, block: Block<'_>) {
        let (first, end, mut whereabouts) = (self.settled, self.batch.len, Whereabouts::default());
        self.removed.clear();
        self.read_numbers(block);
        if self.backend.is_reference() {
            for sample in first..end {
                self.slots.missing = Default::default();
                self.settle_cell(sample, block, &mut whereabouts);
            }
        } else if self.slots.are_all_floats() {
            for position in 0..self.numbers.rejected.len() {
                self.settle_cell(first + self.numbers.rejected[position] as usize, block, &mut whereabouts);
            }
        } else {
            let (mut sample, mut moved) = (first, None);
            while sample < end {
                if self.slots.has_texts && moved.is_none() {
                    // Texts are not copied one by one: the batch gets all the rows that have samples.
                    let rows =
                        self.rows.first().zip(self.rows.last()).map_or(0..0, |(first, last)| first.1..last.1 + 1);
                    moved = Some(block.part(rows).copy_text(&mut self.batch.text));
                }
                sample = self.take_shortcuts(sample, block, moved);
                if sample < end && !self.keep_word(sample, block) {
                    self.settle_cell(sample, block, &mut whereabouts);
                }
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
        let (text, decimal) = (block.text.as_bytes(), self.slots.decimal);
        self.numbers.read(self.backend, text, cells, decimal, payloads);
        if let Some(thousands) = self.slots.thousands {
            self.grouped.read(self.backend, (text, cells), (decimal, thousands), payloads, &mut self.numbers.rejected);
        }
        if !self.slots.markers.is_empty() {
            self.numbers.reject(self.backend, &self.slots.markers, payloads);
        }
    }

    /// Gives values to the samples from `from` on, and returns the first that its slot's shortcut does not serve.
    #[inline(never)]
    fn take_shortcuts(&mut self, from: usize, block: Block<'_>, moved: Option<Moved>) -> usize {
        let (batch, shortcuts) = (&mut self.batch, &self.slots.shortcuts[..]);
        let (text, len) = (if moved.is_some() { &batch.text } else { block.text }.as_bytes(), batch.len - from);
        let moved = moved.unwrap_or_default();
        let (kinds, payloads) = (&mut batch.kinds[from..][..len], &mut batch.payloads[from..][..len]);
        let (slots, cells) = (&batch.tag_ids[from..][..len], &self.cells[from - self.settled..][..len]);
        for at in 0..len {
            let (Shortcut { is_word, value_type }, cell) = (shortcuts[slots[at].index()], cells[at]);
            if is_word {
                let Some(word) = text.get(moved.place(cell)) else { return from + at };
                if value_type == ValueType::Text {
                    if !is_surely_word(word) {
                        return from + at;
                    }
                    (kinds[at], payloads[at]) = stored_text(moved.place(cell));
                } else {
                    let flag = if value_type == ValueType::Bool { parse_bool_or_bit(word) } else { parse_bool(word) };
                    let Some(flag) = flag else { return from + at };
                    (kinds[at], payloads[at]) = (ValueKind::Bool, flag.into());
                }
            } else if value_type == ValueType::F64 {
                if payloads[at] == REJECTED {
                    return from + at;
                }
            } else {
                let float = f64::from_bits(payloads[at]);
                let stored = if value_type == Shortcut::SCALED.value_type {
                    self.slots
                        .style(&self.slots.slots[slots[at].index()])
                        .rule
                        .scaled(float)
                        .map(|float| (ValueKind::F64, float.to_bits()))
                } else {
                    value_type.stored_of_float(float, cell.len())
                };
                let Some(stored) = stored else { return from + at };
                (kinds[at], payloads[at]) = stored;
            }
        }
        from + len
    }

    /// Takes a text that needs only a second look. False for any other cell.
    fn keep_word(&mut self, sample: usize, block: Block<'_>) -> bool {
        let is_text = self.slots.shortcuts[self.batch.tag_ids[sample].index()] == Shortcut::TEXT;
        let word = is_text.then(|| block.text_of(self.cells[sample - self.settled]));
        let word = word.filter(|word| is_surely_word(word.as_bytes()) || is_plain_word(word));
        word.map(|word| self.batch.set_value(sample, Some(Value::Text(word)))).is_some()
    }

    fn settle_type(&mut self, position: usize, shown: ValueType) {
        self.slots.settle_type(position, self.registry.settle_type(self.slots.tags[position], shown));
    }

    #[inline(never)]
    fn settle_cell(&mut self, sample: usize, block: Block<'_>, whereabouts: &mut Whereabouts) {
        let (position, cell, bits) =
            (self.batch.tag_ids[sample].index(), self.cells[sample - self.settled], self.batch.payloads[sample]);
        let slot = &self.slots.slots[position];
        let rule = &*self.slots.style(slot).rule;
        let is_read = bits != REJECTED && rule.marks.decimal == self.slots.decimal && slot.fault().is_none();
        if is_read && slot.value_type == ValueType::Auto && !rule.is_marker(f64::from_bits(bits)) {
            self.settle_type(position, ValueType::AutoNumber);
        }
        let slot = &self.slots.slots[position];
        if let Some(Ok(tag)) = slot.revision.as_deref() {
            self.batch.revise(sample, tag.clone());
        }
        if is_read
            && let Some(stored) =
                self.slots.style(slot).rule.stored_of_float(f64::from_bits(bits), cell.len(), slot.value_type)
        {
            (self.batch.kinds[sample], self.batch.payloads[sample]) = stored;
            return;
        }
        let sighting = block.print_of(cell).filter(|_| slot.fault().is_none());
        let sighting = sighting.map(|print| (slot.style, slot.value_type, print));
        let entry = sighting.map_or(0, |(.., print)| (print.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60) as usize);
        if let Some((known, quality)) = self.slots.missing[entry]
            && sighting == Some(known)
        {
            self.batch.qualities[sample] = quality;
            return self.batch.set_value(sample, None);
        }
        let row = whereabouts.row(&self.rows, block, sample);
        if let Err(mut error) = self.read_text(sample, position, row, cell) {
            if let (None, Some(column)) = (error.column(), whereabouts.column(row, cell)) {
                error = self.slots.style(&self.slots.slots[position]).columns.blame(error, column);
            }
            self.batch.errors.push((sample, error.at_line(row.line())));
            self.removed.push(sample);
        } else if let (ValueKind::Missing, Some(sighting)) = (self.batch.kinds[sample], sighting) {
            self.slots.missing[entry] = Some((sighting, self.batch.qualities[sample]));
        }
    }

    #[inline(never)]
    fn read_text(&mut self, sample: usize, position: usize, row: RowRef<'_>, cell: Span) -> Result<()> {
        let slot = &self.slots.slots[position];
        let content = if cell == NO_VALUE {
            Content::Missing(Quality::NO_DATA)
        } else {
            content(&self.slots, position, row.alone(), cell)
        };
        match (content, slot.fault()) {
            (content @ (Content::Empty | Content::Skipped), _) => {
                self.counts.marker += u64::from(matches!(content, Content::Skipped));
                self.removed.push(sample);
            }
            (_, Some(error)) => return Err(error.clone()),
            (Content::Missing(quality), _) => {
                self.batch.qualities[sample] = quality;
                self.batch.set_value(sample, None);
            }
            (Content::Text(text, _), _) if slot.value_type == ValueType::Auto => {
                self.settle_type(position, ValueType::shown_by(text));
                return self.read_text(sample, position, row, cell);
            }
            (Content::Text(text, marks), _) => {
                self.batch.set_value(sample, Some(self.slots.style(slot).rule.value(text, marks, slot.value_type)?))
            }
        }
        Ok(())
    }
}

#[inline]
fn content<'c>(slots: &'c Slots, position: usize, block: Block<'c>, cell: Span) -> Content<'c> {
    let slot = &slots.slots[position];
    let style = slots.style(slot);
    let marks = if block.kind_of(cell) == CellKind::Number { Marks::PLAIN } else { style.rule.marks };
    match style.rule.content(block.text_of(cell), marks, slot.value_type) {
        Content::Empty if style.empty_is_missing => Content::Missing(Quality::NO_DATA),
        content => content,
    }
}
