//! The samples being made: first as picked cells, and then with their values.

mod runs;
mod values;

use super::{binding::Binding, folds::Folds, series::Slots};
use crate::{
    Batch, Error, Quality, Result, Summary, Tag, TagId, Timestamp,
    block::{RowRef, trim},
    kernel::{Backend, GroupedNumbers, NumberScratch, Span},
    spec::Bounds,
    tag::Registry,
};

/// In place of a cell whose flag says that it has no value.
pub(super) const NO_VALUE: Span = Span::new(u32::MAX as usize - 1, u32::MAX as usize);

pub(crate) struct Output {
    /// From `settled` on, its samples have no values yet, and have slots in place of their tags' ids.
    pub batch: Batch,
    settled: usize,
    settled_errors: usize,
    /// The cell of each of those samples, at its distance from `settled`. It never shrinks.
    cells: Vec<Span>,
    /// For each of their rows, its first sample and its position in the block.
    rows: Vec<(usize, usize)>,
    pub slots: Slots,
    pub registry: Registry,
    pub folds: Folds,
    pub counts: Summary,
    /// Whether the batch notes each sample's line.
    pub keeps_lines: bool,
    pub(super) backend: Backend,
    numbers: NumberScratch,
    grouped: GroupedNumbers,
    removed: Vec<usize>,
    /// In a fork: what each of its tags is in the main output, and whether any has another id or other properties there.
    main_ids: Vec<(TagId, Option<Box<Tag>>)>,
    is_renumbered: bool,
    has_revised: bool,
}

impl Output {
    pub fn new(bounds: Bounds, backend: Backend) -> Self {
        let (batch, cells, rows, slots, folds, counts, numbers, grouped, removed, main_ids) = Default::default();
        let registry = Registry::new(bounds);
        Self {
            batch,
            settled: 0,
            settled_errors: 0,
            cells,
            rows,
            slots,
            registry,
            folds,
            counts,
            keeps_lines: false,
            backend,
            numbers,
            grouped,
            removed,
            main_ids,
            is_renumbered: false,
            has_revised: false,
        }
    }

    pub fn begin_file(&mut self) {
        (self.slots, self.folds) = Default::default();
        self.registry.begin_file();
    }

    pub(super) fn begin_block(&mut self) {
        (self.settled, self.settled_errors) = (self.batch.len, self.batch.errors.len());
        self.rows.clear();
    }

    #[inline]
    pub(super) fn begin_row(&mut self, position: usize, values: usize) {
        self.rows.push((self.batch.len, position));
        self.make_room(values);
    }

    #[inline]
    fn make_room(&mut self, values: usize) {
        self.batch.make_room(self.batch.len + values);
        if self.cells.len() < self.batch.payloads.len() {
            self.cells.resize(self.batch.payloads.len(), Span::EMPTY);
        }
    }

    /// Counts the values of the columns that `tags.map` drops.
    #[inline]
    pub(super) fn count_unmapped(&mut self, row: RowRef<'_>, binding: &Binding) {
        for &column in &binding.unmapped {
            self.counts.unmapped += u64::from(!trim(row.cell(column)).is_empty());
        }
    }

    /// Counts all the values of a row that it drops.
    #[inline]
    pub(super) fn count_dropped(&mut self, row: RowRef<'_>, binding: &Binding) {
        self.count_unmapped(row, binding);
        for &column in &binding.values {
            self.counts.unmapped += u64::from(!trim(row.cell(column as usize)).is_empty());
        }
    }

    #[inline(always)]
    pub(super) fn see(&mut self, lane: usize, instant: i64) {
        self.folds.see(lane, instant, &mut self.batch);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, cell: Span, slot: u32, quality: Quality, instant: i64) {
        let at = self.batch.len;
        self.cells[at - self.settled] = cell;
        self.batch.tag_ids[at] = TagId(slot);
        self.batch.qualities[at] = quality;
        self.batch.times[at] = Timestamp::from_unix_nanos(instant);
        self.batch.len += 1;
    }

    /// Picks all the values of an `across` row, at their offsets from `instant`.
    pub(super) fn push_steps(
        &mut self,
        row: RowRef<'_>,
        binding: &Binding,
        slot: u32,
        quality: Quality,
        (instant, offsets): (i64, &[i64]),
    ) {
        let (first, width) = (self.batch.len, binding.values.len());
        let (cells, times) =
            (&mut self.cells[first - self.settled..][..width], &mut self.batch.times[first..][..width]);
        let (mut count, least_len) = (0, usize::from(!binding.keeps_empty));
        for (&column, offset) in binding.values.iter().zip(offsets) {
            let cell = row.span(column as usize);
            (cells[count], times[count]) = (cell, Timestamp::from_unix_nanos(instant.wrapping_add(*offset)));
            count += usize::from(cell.len() >= least_len);
        }
        self.batch.tag_ids[first..][..width].fill(TagId(slot));
        self.batch.qualities[first..][..width].fill(quality);
        self.batch.len += count;
    }

    /// Puts an error after the samples so far, or returns it if it ends the read.
    #[cold]
    pub fn fail(&mut self, error: Error, line: u64) -> Result<()> {
        if error.ends_read() {
            return Err(error.at_line(line));
        }
        self.batch.errors.push((self.batch.len, error.at_line(line)));
        Ok(())
    }

    /// Takes back the picks of the row that ended the read.
    pub(super) fn drop_row(&mut self, position: usize) {
        if let Some((first, _)) = self.rows.pop_if(|&mut (_, last)| last == position) {
            self.batch.len = first;
            self.batch.errors.iter_mut().for_each(|(place, _)| *place = first.min(*place));
        }
    }

    /// Decides the repeated hours that the file ends in.
    pub(super) fn finish_folds(&mut self) {
        self.folds.finish(&mut self.batch);
        self.folds.reject_undecided(&mut self.batch);
    }

    /// An output for later rows of the same file, with tag ids of its own.
    pub fn fork(&self, bounds: Bounds) -> Self {
        Self { registry: self.registry.fork(), keeps_lines: self.keeps_lines, ..Self::new(bounds, self.backend) }
    }

    /// Takes over what a fork has learnt, and gives the fork's samples this output's tag ids.
    /// False if this output would have read the fork's rows otherwise.
    pub fn adopt(&mut self, fork: &mut Self) -> bool {
        let (heard, known) = (fork.main_ids.len(), &mut fork.main_ids);
        if self.folds.waiting() > 0 || fork.folds.touched || !self.registry.adopt(&mut fork.registry, known) {
            return false;
        }
        self.folds.adopt(&mut fork.folds);
        self.counts += std::mem::take(&mut fork.counts);
        fork.is_renumbered |= known.iter().enumerate().skip(heard).any(|(own, (id, _))| own != id.index());
        fork.has_revised |= known[heard..].iter().any(|(_, revision)| revision.is_some());
        for sample in (0..fork.batch.len).take_while(|_| fork.has_revised) {
            let (_, revision) = &known[fork.batch.tag_ids[sample].index()];
            if let Some(tag) = revision.as_deref().filter(|_| fork.batch.revision(sample).is_none()) {
                fork.batch.revise(sample, tag.clone());
            }
        }
        if fork.is_renumbered {
            fork.batch.tag_ids[..fork.batch.len].iter_mut().for_each(|id| *id = known[id.index()].0);
        }
        true
    }
}
