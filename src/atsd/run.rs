//! Runs the chains over one row.

use std::{collections::VecDeque, hash::BuildHasher};

use foldhash::{HashMap, fast::FixedState};

use super::{
    Command, Plan,
    arguments::{Arguments, At},
    clock::Clock,
    draft::{Draft, each_repeated, reading},
    script::{Argument, Chain, CommandPlan, Field, Kind, OwnCell, Uses},
    table::Table,
};
use crate::{
    Batch, Error, ErrorKind, Quality, Result, TagId, Timestamp, Value, ValueKind,
    kernel::REJECTED,
    layout::folds::{Doubt, Folds},
    tag::{Claim, Registry},
    timestamp::{Moment, occurs_twice},
};

/// No tag. In a batch it keeps the place of a property or a message, whose number is the payload.
pub(super) const NO_TAG: TagId = TagId(u32::MAX);

/// What the rows have given.
pub(super) struct Output {
    pub batch: Batch,
    pub folds: Folds,
    pub registry: Registry,
    pub records: VecDeque<(u64, Command)>,
    record_count: u64,
    /// The size of the records that `batch` refers to.
    pub record_bytes: usize,
    pub has_failed: bool,
}

impl Output {
    pub fn new(plan: &Plan) -> Self {
        let (batch, folds, records) = Default::default();
        let registry = Registry::new(plan.records.bounds);
        Self { batch, folds, registry, records, record_count: 0, record_bytes: 0, has_failed: false }
    }

    /// A line has one error for its time, and no error twice in a row.
    #[cold]
    pub fn report(&mut self, error: Error, line: u64, plan: &Plan) {
        let error = if plan.settings.ignore_line_errors { error } else { error.ending_read() }.at_line(line);
        let mut of_line = self.batch.errors.iter().rev().take(64).take_while(|(_, other)| other.line() == Some(line));
        let is_known = of_line.any(|(_, other)| {
            (other.kind(), error.kind()) == (ErrorKind::Time, ErrorKind::Time)
                || (other.column() == error.column() && other.to_string() == error.to_string())
        });
        self.has_failed |= error.ends_read();
        if !is_known || error.ends_read() {
            self.batch.errors.push((self.batch.len, error));
        }
    }

    fn push(&mut self, id: TagId, value: Value<&str>, (moment, lane): (Moment, usize), series: TagId, line: u64) {
        let (index, batch) = (self.batch.len, &mut self.batch);
        batch.make_room(index + 1);
        let value = Some(value).filter(|value| !value.as_f64().is_some_and(f64::is_nan));
        batch.set_value(index, value);
        (batch.tag_ids[index], batch.times[index]) = (id, Timestamp::from_unix_nanos(moment.bounds()[0]));
        (batch.qualities[index], batch.len) =
            (if value.is_some() { Quality::GOOD } else { Quality::NO_DATA }, index + 1);
        match moment {
            Moment::At(instant) => self.folds.see(lane, instant, batch),
            Moment::Twice { earlier, later } => {
                let (samples, error) = (index..index + 1, occurs_twice().at_line(line));
                self.folds.doubt(lane, Doubt { earlier, later, series, samples, error }, batch);
            }
        }
    }
}

/// A row's cells as the number kernel has read them, from column `first` on.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbers<'n> {
    pub first: usize,
    pub payloads: &'n [u64],
}

impl Numbers<'_> {
    #[inline(always)]
    fn get(self, column: usize) -> Option<u64> {
        self.payloads.get(column.wrapping_sub(self.first)).copied().filter(|&payload| payload != REJECTED)
    }
}

/// What is known of one command while a file is read.
#[derive(Default)]
struct CommandState {
    number: usize,
    /// Whether it is a series whose parts can be worked out apart and remembered.
    is_simple: bool,
    time: Option<Argument>,
    value: Option<Argument>,
    /// The arguments that name the series and change with the row, and what all that name it use.
    naming: Vec<Argument>,
    names_by_cell: bool,
    names_by_column: bool,
    /// The last time, with its row and its lane among the folds.
    moment: Option<(u64, Moment)>,
    lane: Option<usize>,
    /// By the texts of `naming`, a list in `ids`, which gives each column's tag.
    lists: HashMap<Box<[u8]>, usize>,
    ids: Vec<Vec<TagId>>,
    list: Option<(u64, usize)>,
    key: Vec<u8>,
    held_bytes: usize,
}

impl CommandState {
    fn new(number: usize, command: &CommandPlan) -> Self {
        let last =
            |field| command.all_setters().filter(|setter| setter.field == field).last().map(|setter| setter.first);
        let names = |field| !matches!(field, Field::Time | Field::Value);
        let naming =
            || command.setters.iter().filter(|setter| names(setter.field)).flat_map(|setter| setter.arguments());
        let has_state =
            command.all_setters().flat_map(|setter| setter.arguments()).any(|own| own.uses.has(Uses::STATE));
        Self {
            number,
            is_simple: command.kind == Kind::Series
                && !has_state
                && command.repeated_setters().all(|setter| names(setter.field)),
            time: last(Field::Time),
            value: last(Field::Value),
            naming: naming().filter(|argument| argument.uses.has(Uses::ROW)).copied().collect(),
            names_by_cell: naming().any(|argument| argument.uses.has(Uses::CELL)),
            names_by_column: naming().any(|argument| argument.uses.has(Uses::COLUMN)),
            ..Self::default()
        }
    }

    fn time_uses(&self, uses: Uses) -> bool {
        self.time.as_ref().is_some_and(|time| time.uses.has(uses))
    }

    fn lane(&mut self, column: usize, folds: &mut Folds) -> usize {
        if self.time_uses(Uses::COLUMN | Uses::MOVING_CELL) {
            return folds.lane((Some(self.number), Some(column)));
        }
        *self.lane.get_or_insert_with(|| folds.lane((Some(self.number), None)))
    }

    /// The list in `ids` for the active cell.
    fn list(&mut self, command: &CommandPlan, at: At<'_>, arguments: &mut Arguments) -> Result<usize> {
        const MOST_BYTES: usize = 256 << 20;
        if let Some((row, list)) = self.list.as_mut().filter(|_| !self.names_by_cell)
            && (*row == at.table.number || (self.naming.is_empty() && command.loops.is_empty()))
        {
            *row = at.table.number;
            return Ok(*list);
        }
        self.key.clear();
        self.key.extend(self.names_by_cell.then_some(at.column.to_le_bytes()).into_iter().flatten());
        let mut add = |argument: &Argument, at| {
            self.key.extend_from_slice(arguments.text(argument, at)?.as_bytes());
            // This byte is in no text.
            self.key.push(0xFF);
            if self.key.len() > MOST_BYTES { Err(Error::too_much_held("a series' name")) } else { Ok(()) }
        };
        self.naming.iter().try_for_each(|argument| add(argument, at))?;
        each_repeated(command, at, |setter, at| setter.arguments().try_for_each(|argument| add(argument, at)))?;
        if !command.loops.is_empty() {
            self.key.extend(at.table.row.len().to_le_bytes());
        }
        let list = self.lists.get(&self.key[..]).copied().unwrap_or_else(|| {
            if self.held_bytes > MOST_BYTES.min(at.plan.records.bounds.held_bytes / 4) {
                (self.lists, self.ids, self.held_bytes) = Default::default();
            }
            self.held_bytes += self.key.len() + 128;
            self.lists.insert(self.key[..].into(), self.ids.len());
            self.ids.push(Vec::new());
            self.ids.len() - 1
        });
        self.list = Some((at.table.number, list));
        Ok(list)
    }

    #[inline(always)]
    fn slot(&self, column: usize) -> usize {
        if self.names_by_column && !self.names_by_cell { column } else { 0 }
    }

    /// Takes the cells from the front that need only their number and a known tag, and returns how many they are.
    fn take_alike(&self, columns: &[usize], numbers: Numbers<'_>, row: u64, batch: &mut Batch) -> usize {
        let (Some((time_row, Moment::At(instant))), Some((list_row, list))) = (self.moment, self.list) else {
            return 0;
        };
        let is_alike = (time_row, list_row) == (row, row) && !self.names_by_cell && !self.time_uses(Uses::COLUMN);
        if !is_alike || self.value.is_some() {
            return 0;
        }
        let (start, ids, mut end) = (batch.len, &self.ids[list][..], batch.len);
        batch.make_room(start + columns.len());
        for ((&column, id), payload) in
            columns.iter().zip(&mut batch.tag_ids[start..]).zip(&mut batch.payloads[start..])
        {
            match (ids.get(self.slot(column)), numbers.get(column)) {
                (Some(&known), Some(number)) if known != NO_TAG => (*id, *payload, end) = (known, number, end + 1),
                _ => break,
            }
        }
        batch.times[start..end].fill(Timestamp::from_unix_nanos(instant));
        batch.qualities[start..end].fill(Quality::GOOD);
        batch.kinds[start..end].fill(ValueKind::F64);
        batch.len = end;
        end - start
    }
}

struct ChainState {
    commands: Vec<CommandState>,
    /// The selected columns of rows of this width.
    columns: Vec<usize>,
    width: Option<usize>,
    is_regular: bool,
    /// Whether all the cells of a row pass the filters together, and make one simple series each.
    is_uniform: bool,
}

/// The state of a program within one file.
pub(super) struct Runner {
    chains: Vec<ChainState>,
    worker: Worker,
}

struct Worker {
    arguments: Arguments,
    clock: Clock,
}

impl Runner {
    pub fn new(plan: &Plan) -> Self {
        let mut numbers = 0..;
        let state = |chain: &Chain| {
            let commands: Vec<_> =
                chain.commands.iter().zip(&mut numbers).map(|(plan, number)| CommandState::new(number, plan)).collect();
            let is_uniform = matches!(&commands[..], [only] if only.is_simple)
                && !chain.filters.iter().any(|filter| filter.uses.has(Uses::COLUMN));
            let is_regular = chain.selectors.iter().all(|selector| selector.is_regular());
            ChainState { commands, columns: Vec::new(), width: None, is_regular, is_uniform }
        };
        let worker = Worker { arguments: Arguments::new(plan), clock: Clock::new(&plan.clock) };
        Self { chains: plan.program.chains.iter().map(state).collect(), worker }
    }

    pub fn row(&mut self, plan: &Plan, table: &Table<'_>, numbers: Numbers<'_>, out: &mut Output) {
        let (width, row, line) = (table.row.len(), (table.number, table.is_last), table.row.line());
        for (chain, state) in plan.program.chains.iter().zip(&mut self.chains) {
            if !chain.selectors.iter().all(|selector| selector.has_row(row.0, row.1)) {
                continue;
            }
            if state.width.replace(width) != Some(width) || !state.is_regular {
                let is_selected =
                    |&column: &usize| chain.selectors.iter().all(|selector| selector.has_cell(row, column, width));
                state.columns.clear();
                state.columns.extend((1..=width).filter(is_selected));
            }
            let mut columns = &state.columns[..];
            while let Some((&column, rest)) = columns.split_first().filter(|_| !out.has_failed) {
                let at = At { plan, table, column };
                columns = rest;
                match self.worker.admits(chain, at) {
                    Ok(true) => {}
                    Ok(false) => continue,
                    Err(error) => {
                        out.report(error, line, plan);
                        continue;
                    }
                }
                for (command, known) in chain.commands.iter().zip(&mut state.commands) {
                    let made = match known.is_simple {
                        true => self.worker.simple_series(command, known, at, numbers, out),
                        false => self.worker.any_command(command, known, at, out),
                    };
                    made.unwrap_or_else(|error| out.report(error, line, plan));
                }
                if state.is_uniform {
                    columns = &rest[state.commands[0].take_alike(rest, numbers, row.0, &mut out.batch)..];
                }
            }
        }
    }
}

impl Worker {
    fn admits(&mut self, chain: &Chain, at: At<'_>) -> Result<bool> {
        if chain.top_level > 0 {
            self.arguments.machine.prepare(&at.plan.program, chain.top_level, at.table, at.column)?;
        }
        for filter in &chain.filters {
            if !self.arguments.outcome(filter, at)?.is_true {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn simple_series(
        &mut self,
        command: &CommandPlan,
        known: &mut CommandState,
        at: At<'_>,
        numbers: Numbers<'_>,
        out: &mut Output,
    ) -> Result<()> {
        let own_cell = known.value.as_ref().map_or(Some(OwnCell::Beside(0)), |value| value.own_cell);
        let column = own_cell.map_or(at.column, |cell| cell.column(at.column));
        let value = match (&known.value, own_cell, numbers.get(column)) {
            (Some(value), None, _) => {
                let outcome = self.arguments.outcome(value, at)?;
                reading(outcome.number, &outcome.text, at)
            }
            (.., Some(payload)) => Ok(Some(Value::F64(f64::from_bits(payload)))),
            _ => reading(None, at.table.own(column), at),
        };
        let Some(value) = value.transpose() else { return Ok(()) };
        let moment = match (known.moment, &known.time) {
            (Some((row, moment)), _) if row == at.table.number && !known.time_uses(Uses::COLUMN) => moment,
            (_, Some(time)) => self
                .clock
                .read(&at.plan.clock, self.arguments.text(time, at)?)
                .map_err(|error| at.blame(time, error))?,
            (_, None) => default_moment(at)?,
        };
        let value = value.map_err(|error| error.at_column(column.saturating_sub(1), None))?;
        let (list, slot) = (known.list(command, at, &mut self.arguments)?, known.slot(at.column));
        let ids = &mut known.ids[list];
        if slot >= ids.len() {
            known.held_bytes += (slot + 1 - ids.len()) * size_of::<TagId>();
            ids.resize(slot + 1, NO_TAG);
        }
        if ids[slot] == NO_TAG {
            ids[slot] = claim(Draft::new(command, at, &mut self.arguments)?, at, out)?;
        }
        let (id, lane) = (ids[slot], known.lane(at.column, &mut out.folds));
        known.moment = Some((at.table.number, moment));
        out.push(id, value, (moment, lane), id, at.table.row.line());
        Ok(())
    }

    /// Runs every setter in its order.
    fn any_command(
        &mut self,
        command: &CommandPlan,
        known: &mut CommandState,
        at: At<'_>,
        out: &mut Output,
    ) -> Result<()> {
        let draft = Draft::new(command, at, &mut self.arguments)?;
        let value = match (command.kind, &draft.value) {
            (Kind::Series, Some(outcome)) => reading(outcome.number, &outcome.text, at),
            (Kind::Series, None) => reading(None, at.table.own(at.column), at),
            _ => Ok((!draft.is_empty()).then_some(Value::U64(out.record_count))),
        };
        let Some(value) = value.transpose() else { return Ok(()) };
        let moment =
            draft.time.as_ref().map_or_else(|| default_moment(at), |time| self.clock.read(&at.plan.clock, time))?;
        let value = value.map_err(|error| error.at_column(at.column - 1, None))?;
        let (id, series) = if command.kind == Kind::Series {
            claim(draft, at, out).map(|id| (id, id))?
        } else {
            let (record, bytes) = draft.into_record(command.kind, &at.plan.settings)?;
            (out.record_count, out.record_bytes) = (out.record_count + 1, out.record_bytes + bytes);
            if out.record_bytes > at.plan.records.bounds.held_bytes {
                return Err(Error::too_much_held("the properties and messages that wait to be read"));
            }
            // Two messages may share an instant, so a repeat does not show that the clocks went back.
            let series = match &record {
                Command::Property(own) => FixedState::default().hash_one((&own.entity, &own.type_name, &own.keys)),
                _ => out.record_count,
            };
            out.records.push_back((out.record_count - 1, record));
            (NO_TAG, TagId(series as u32))
        };
        let lane = known.lane(at.column, &mut out.folds);
        out.push(id, value, (moment, lane), series, at.table.row.line());
        Ok(())
    }
}

fn default_moment(at: At<'_>) -> Result<Moment> {
    at.plan
        .clock
        .default
        .map(Moment::At)
        .ok_or_else(|| Error::new(ErrorKind::Time, "`forEach` visits no cell for the time"))
}

fn claim(draft: Draft, at: At<'_>, out: &mut Output) -> Result<TagId> {
    out.registry.claim(Claim { tag: draft.into_tag(at)?, matched: None }).map(|(id, _)| id)
}
