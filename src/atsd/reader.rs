//! One read: rows go in by the block, and batches come out.

use std::{
    fmt,
    io::{Empty, Read},
    sync::Arc,
};

use super::{
    Command, Plan,
    run::{NO_TAG, Numbers, Output, Runner},
    script::{Kind, OwnCell},
    settings::in_own_keys,
    table::{History, Table},
};
use crate::{
    Batch, Error, ErrorKind, Result, Summary,
    block::{Block, HeldRows, RowKind, RowRef},
    kernel::{Backend, NumberScratch, Span},
    read::outlet::Outlet,
    record::{Files, Progress},
    source::Input,
};

/// One run of a schema. `'a` is a slice's lifetime and `R` a stream's type.
///
/// As an [`Iterator`] it gives every [`Command`] in file order. [`read_batch`](Self::read_batch) is far faster for a
/// schema that makes only series. Without `ignore_line_errors`, the first error ends the read.
pub struct SchemaReader<'a, R: Read = Empty> {
    engine: Engine<'a, R>,
    outlet: Outlet,
}

impl<'a, R: Read> SchemaReader<'a, R> {
    pub(super) fn new(plan: &Arc<Plan>, input: Input<'a, R>) -> Self {
        let files = Files::new(plan.records.clone(), input, Backend::fastest());
        let engine = Engine {
            files,
            plan: plan.clone(),
            file: None,
            out: Output::new(plan),
            open_rows: Vec::new(),
            has_ended: false,
        };
        Self { engine, outlet: Outlet::default() }
    }

    /// Names the input, for errors and for `fileName`.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.engine.files.input.name = Some(name.into());
        self
    }

    /// As [`Reader::read_batch`](crate::Reader::read_batch). A schema with `addProperty()` or `addMessage()` is
    /// refused, since a batch would lose what they make.
    pub fn read_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        let mut commands = self.engine.plan.program.chains.iter().flat_map(|chain| &chain.commands);
        if commands.any(|command| command.kind != Kind::Series) {
            (self.outlet, self.engine.out) = (Outlet::default(), Output::new(&self.engine.plan));
            if !std::mem::replace(&mut self.engine.has_ended, true) {
                batch.clear();
                let message = "a batch cannot hold the schema's properties and messages; iterate over the reader";
                return Err(Error::fatal(ErrorKind::Spec, message));
            }
        }
        self.outlet.read_batch(batch, |batch| self.engine.next_batch(batch))
    }

    /// The counts so far. `samples` counts the series.
    pub fn summary(&self) -> Summary {
        self.engine.files.summary()
    }
}

impl<R: Read> Iterator for SchemaReader<'_, R> {
    type Item = Result<Command>;

    fn next(&mut self) -> Option<Result<Command>> {
        let sample = match self.outlet.next_sample(|batch| self.engine.next_batch(batch))? {
            Ok(sample) => sample,
            Err(error) => return Some(Err(error)),
        };
        let (NO_TAG, Some(crate::Value::U64(wanted))) = (sample.tag_id(), sample.value()) else {
            return Some(Ok(Command::Series(sample.into())));
        };
        // Those passed over had a time that nothing decided.
        let (_, mut record) = std::iter::from_fn(|| self.engine.out.records.pop_front()).find(|own| own.0 == wanted)?;
        match &mut record {
            Command::Property(property) => property.time = sample.time(),
            Command::Message(message) => message.time = sample.time(),
            Command::Series(_) => {}
        }
        Some(Ok(record))
    }
}

#[cfg(feature = "collect")]
impl<R: Read> crate::collect::Batches for SchemaReader<'_, R> {
    fn read_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        self.read_batch(batch)
    }

    fn summary(&self) -> Summary {
        self.summary()
    }
}

impl<R: Read> fmt::Debug for SchemaReader<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaReader").field("summary", &self.summary()).finish_non_exhaustive()
    }
}

struct Engine<'a, R: Read> {
    files: Files<'a, R>,
    plan: Arc<Plan>,
    file: Option<File>,
    out: Output,
    /// The rows that may still give an error after their block: the line of each, and the counts as far as it.
    open_rows: Vec<(u64, Summary)>,
    has_ended: bool,
}

impl<R: Read> Engine<'_, R> {
    fn next_batch(&mut self, batch: &mut Batch) -> bool {
        if self.has_ended {
            return false;
        }
        loop {
            self.step();
            if self.has_ended || self.out.folds.waiting() == 0 {
                break;
            }
        }
        self.out.folds.reject_undecided(&mut self.out.batch);
        std::mem::swap(batch, &mut self.out.batch);
        self.out.batch.clear();
        (batch.tags, self.out.record_bytes) = (self.out.registry.tags.snapshot(), 0);
        self.settle_errors(batch);
        if self.file.is_none() {
            self.open_rows.clear();
        }
        self.open_rows.drain(..self.open_rows.len().saturating_sub(1));
        true
    }

    fn step(&mut self) {
        let (progress, plan, out) = (self.files.advance(), &*self.plan, &mut self.out);
        match (&progress, &self.files.scanner) {
            (Ok(Progress::Rows), Some(scanner)) => {
                let file = self.file.get_or_insert_with(|| File::new(plan, self.files.name.as_deref()));
                file.block(plan, scanner.block(), out);
                let open = if out.folds.waiting() > 0 { usize::MAX } else { file.waiting.is_some().into() };
                if open > 0 {
                    let numbered = scanner
                        .counts_back()
                        .filter_map(|(row, counts)| Some((row.filter(has_number)?.line(), counts)));
                    let known = self.open_rows.len();
                    self.open_rows.extend(numbered.take(open));
                    self.open_rows[known..].reverse();
                }
                if out.folds.waiting() > 0
                    && out.batch.held_bytes() + out.folds.waiting() * 320 + size_of_val(&self.open_rows[..])
                        > plan.records.bounds.held_bytes
                {
                    out.batch
                        .errors
                        .push((out.batch.len, Error::too_much_held("the rows in the hour that occurs twice")));
                    out.has_failed = true;
                }
            }
            _ => self.file.take().into_iter().for_each(|mut file| file.release(plan, progress.is_ok(), out)),
        }
        self.has_ended = out.has_failed || matches!(progress, Ok(Progress::End) | Err(_));
        if self.has_ended || self.file.is_none() {
            out.folds.finish(&mut out.batch);
            out.folds.reject_undecided(&mut out.batch);
            out.folds = Default::default();
        }
        out.batch.errors.extend(progress.err().map(|error| (out.batch.len, error)));
    }

    /// Cuts the batch at an error that ends the read, and counts what is left.
    fn settle_errors(&mut self, batch: &mut Batch) {
        let is_time = |error: &Error| error.kind() == ErrorKind::Time && !error.ends_read();
        batch
            .errors
            .dedup_by(|(_, later), (_, first)| is_time(later) && is_time(first) && later.line() == first.line());
        let (counts, mut counted) = (&mut self.files.counts, 0);
        let mut count_to = |end: usize, ids: &[_], counts: &mut Summary| {
            counts.samples += ids[counted..end].iter().filter(|&&id| id != NO_TAG).count() as u64;
            counted = end;
        };
        for (place, error) in std::mem::take(&mut batch.errors) {
            count_to(place, &batch.tag_ids, counts);
            let mut error =
                in_own_keys(if self.plan.settings.ignore_line_errors { error } else { error.ending_read() });
            error.locate(self.files.name.as_ref(), counts.samples);
            let (ends_read, line) = (error.ends_read(), error.line());
            batch.errors.push((place, error));
            counts.errors += 1;
            if ends_read {
                (batch.len, self.has_ended) = (place, true);
                if let Some((scanner, line)) = self.files.scanner.as_mut().zip(line) {
                    match self.open_rows.iter().find(|&&(open, _)| open == line) {
                        Some(&(_, counts)) => scanner.end_with_counts(counts),
                        None => scanner.uncount_after(line),
                    }
                }
                break;
            }
        }
        count_to(batch.len, &batch.tag_ids, counts);
    }
}

/// The state of one file.
struct File {
    rows: Rows,
    /// The row that may be the last, if a selector asks for that.
    waiting: Option<HeldRows>,
    /// The first and last column whose numbers are read ahead.
    numeric: (usize, usize),
    cells: Vec<Span>,
    payloads: Vec<u64>,
    scratch: NumberScratch,
}

struct Rows {
    name: Option<String>,
    runner: Runner,
    history: History,
    count: u64,
    last_selected: u64,
}

fn has_number(row: &RowRef<'_>) -> bool {
    row.kind() == RowKind::Fault || (row.kind() == RowKind::Data && (row.len() > 1 || !row.raw().trim().is_empty()))
}

impl File {
    fn new(plan: &Plan, path: Option<&str>) -> Self {
        let (mut numeric, mut last_selected, mut waits) = ((usize::MAX, 0), 0, false);
        for chain in &plan.program.chains {
            let bounds = chain.selectors.iter().map(|selector| selector.column_bounds());
            let (first, last) = bounds.fold((1, u32::MAX.into()), |all, own| (own.0.max(all.0), own.1.min(all.1)));
            for command in chain.commands.iter().filter(|command| command.kind == Kind::Series) {
                let value = command.setters.iter().rfind(|setter| setter.field == super::script::Field::Value);
                if let Some(cell) = value.map_or(Some(OwnCell::Beside(0)), |setter| setter.first.own_cell) {
                    numeric =
                        (numeric.0.min(cell.column(first as usize).max(1)), numeric.1.max(cell.column(last as usize)));
                }
            }
            last_selected = last_selected.max(chain.selectors.iter().map(|own| own.last_row()).min().unwrap_or(0));
            waits |= chain.selectors.iter().any(|selector| selector.names_last_row());
        }
        let name = plan.settings.file_name.as_deref().or(path.and_then(|path| path.rsplit(['/', '\\']).next()));
        let (history, cells, payloads, scratch) = Default::default();
        let rows = Rows { name: name.map(Into::into), runner: Runner::new(plan), history, count: 0, last_selected };
        let numeric = if plan.settings.padding_symbol.is_some() { (1, 0) } else { numeric };
        Self { rows, waiting: waits.then(HeldRows::default), numeric, cells, payloads, scratch }
    }

    fn block(&mut self, plan: &Plan, mut block: Block<'_>, out: &mut Output) {
        if self.waiting.is_some() {
            let Some(last) = block.rows().rposition(|row| has_number(&row)) else { return };
            self.release(plan, false, out);
            self.waiting.iter_mut().for_each(|waiting| waiting.push(block.row(last)));
            block = block.part(0..last);
        }
        let (first, last) = self.numeric;
        let numeric = |row: &RowRef<'_>| (first - 1).min(last).min(row.len())..last.min(row.len());
        self.cells.clear();
        block.rows().filter(has_number).for_each(|row| self.cells.extend_from_slice(&row.cells[numeric(&row)]));
        self.payloads.resize(self.cells.len(), 0);
        self.scratch.read(
            Backend::fastest(),
            block.text.as_bytes(),
            &self.cells,
            plan.marks.decimal,
            &mut self.payloads,
        );
        let mut rest = &self.payloads[..];
        for row in block.rows().filter(has_number) {
            let payloads;
            (payloads, rest) = rest.split_at(numeric(&row).len());
            self.rows.take(plan, row, false, Numbers { first, payloads }, out);
        }
    }

    fn release(&mut self, plan: &Plan, is_last: bool, out: &mut Output) {
        if let Some(waiting) = &mut self.waiting {
            waiting.block().rows().for_each(|row| self.rows.take(plan, row, is_last, Numbers::default(), out));
            waiting.clear();
        }
    }
}

impl Rows {
    fn take(&mut self, plan: &Plan, row: RowRef<'_>, is_last: bool, numbers: Numbers<'_>, out: &mut Output) {
        let (number, settings) = (self.count + 1, &plan.settings);
        self.count = number;
        if out.has_failed {
            return;
        } else if row.kind() == RowKind::Fault {
            out.report(row.fault(), row.line(), plan);
        } else {
            let table =
                Table { row, number, is_last, file_name: self.name.as_deref(), history: &self.history, settings };
            self.runner.row(plan, &table, numbers, out);
        }
        if number < self.last_selected {
            let added = self.history.add(row, number, &plan.program.reach, settings, plan.records.bounds.held_bytes);
            added.unwrap_or_else(|error| out.report(error, row.line(), plan));
        }
    }
}
