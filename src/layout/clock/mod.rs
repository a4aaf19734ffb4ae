//! The time of each row, by whichever strategy the spec states.

mod alike;

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    context::{Cell, FileContext, Latest, RowContext},
    plan::{Count, TimePlan, TimeSource},
};
use crate::{
    Error, ErrorKind, Result, Timestamp,
    block::{CellKind, trim},
    decimal::{Rounding, divide},
    table::Columns,
    template::Template,
    timestamp::{Duration, Moment, TimeReader, TimeRules, Written, Zone, amount},
};

#[derive(Clone, Debug)]
pub(crate) enum Zoning<H> {
    Fixed(Zone),
    ByRow(Template<H>),
}

impl<H> Zoning<H> {
    pub fn new(template: Option<Template<H>>, rules: &TimeRules) -> Result<Self> {
        Ok(match template {
            None => Self::Fixed(Zone::missing()),
            Some(template) => match template.constant() {
                Some(text) => Self::Fixed(rules.zone(text)?),
                None => Self::ByRow(template),
            },
        })
    }
}

/// Where the times of rows of one width are.
pub(super) struct TimeCells {
    pub source: TimeSource<Cell, usize>,
    /// The column that is the whole time, if one is.
    pub lone_column: Option<usize>,
    /// The first of two neighbouring columns that are the whole time, and the byte that joins them.
    neighbours: Option<(usize, u8)>,
    /// The column to blame for a bad time.
    pub first_column: Option<usize>,
    zone: Option<Template<Cell>>,
}

/// What inference needs to see of the times: their texts, and the numbers in them that have a comma.
#[derive(Default)]
pub(crate) struct Trace {
    pub times: Vec<String>,
    pub numbers: Vec<String>,
}

/// Deltas add up in 10^-9 nanoseconds, so that no rounding builds up.
const DELTA_EXPONENT: i32 = -9;

pub(super) struct Clock {
    reader: TimeReader,
    pub rules: Arc<TimeRules>,
    /// That of the current row.
    pub zone: Zone,
    zone_text: Option<String>,
    /// The zones of earlier rows.
    zones: HashMap<String, Zone>,
    decimal: u8,
    /// Whether the start may come from a workbook's date cells, which have their own spelling.
    from_sheet: bool,
    text: String,
    start: Latest<i64>,
    step: Latest<Duration>,
    /// The parent under which the counting began, the rows since then, and the sum of their deltas.
    parent_line: u64,
    rows: i64,
    deltas: i128,
    /// Where there is one, times are recorded and not read.
    pub trace: Option<Trace>,
}

impl Clock {
    pub fn new(plan: &TimePlan) -> Self {
        let (zone_text, zones, text, start, step) = Default::default();
        let (reader, rules) = (TimeReader::new(plan.rules.clone()), plan.rules.clone());
        Self {
            reader,
            rules,
            zone: Zone::missing(),
            zone_text,
            zones,
            decimal: plan.decimal,
            from_sheet: false,
            text,
            start,
            step,
            parent_line: 0,
            rows: 0,
            deltas: 0,
            trace: None,
        }
    }

    pub fn bind(&mut self, plan: &TimePlan, file: &FileContext<'_>, columns: &Columns) -> Result<TimeCells> {
        self.from_sheet = file.heading.is_sheet;
        let bind = |template| file.bind(template, columns);
        let source = match plan
            .source
            .as_ref()
            .ok_or_else(|| Error::fatal(ErrorKind::Undecided, "the rows' times are not stated; set `time.column`"))?
        {
            TimeSource::Text(text) => TimeSource::Text(bind(text)?),
            TimeSource::Beside(distance) => TimeSource::Beside(*distance),
            TimeSource::Counted { start, count } => {
                let count = match count {
                    Count::Elapsed(column, unit) => Count::Elapsed(columns.find("time.elapsed.column", column)?, *unit),
                    Count::Delta(column, unit) => Count::Delta(columns.find("time.delta.column", column)?, *unit),
                    Count::Step(step) => Count::Step(bind(step)?),
                };
                TimeSource::Counted { start: bind(start)?, count }
            }
        };
        let (lone_column, first_column) = match &source {
            TimeSource::Text(text) => (text.lone_hole().and_then(Cell::own), text.holes().find_map(Cell::own)),
            TimeSource::Counted { count: Count::Elapsed(column, _) | Count::Delta(column, _), .. } => {
                (None, Some(*column))
            }
            _ => (None, None),
        };
        let pair = if let TimeSource::Text(text) = &source { text.joined_pair() } else { None };
        let neighbours =
            pair.and_then(|(left, joint, right)| (left.own()? + 1 == right.own()?).then_some((left.own()?, joint)));
        let zoning = match &plan.zone {
            Zoning::Fixed(zone) => Zoning::Fixed(zone.clone()),
            Zoning::ByRow(zone) => Zoning::new(Some(bind(zone)?), &self.rules)
                .unwrap_or_else(|error| Zoning::Fixed(Zone::unusable(error.ending_read()))),
        };
        let zone = match zoning {
            Zoning::Fixed(zone) => {
                self.zone = zone;
                None
            }
            Zoning::ByRow(zone) => Some(zone),
        };
        Ok(TimeCells { source, lone_column, neighbours, first_column, zone })
    }

    /// The row's time. Where each value has its own, this only sets the zone.
    #[inline(always)]
    pub fn row_time(&mut self, cells: &TimeCells, row: &RowContext<'_>) -> Result<Written> {
        self.take_zone(cells, row)?;
        match cells.lone_column {
            Some(column) => self.cell_time(column, row),
            None => self.composed_time(cells, row),
        }
    }

    #[inline(always)]
    pub fn cell_time(&mut self, column: usize, row: &RowContext<'_>) -> Result<Written> {
        match self.reader.read_alike(row.row.bytes(column)) {
            Some(written) if self.trace.is_none() => Ok(written),
            _ => self.unlike_cell_time(column, row),
        }
    }

    #[inline(never)]
    fn unlike_cell_time(&mut self, column: usize, row: &RowContext<'_>) -> Result<Written> {
        let cell = row.row.span(column);
        read(
            &mut self.reader,
            &self.zone,
            &mut self.trace,
            row.row.text_of(cell),
            row.row.kind_of(cell) == CellKind::Date,
        )
    }

    fn composed_time(&mut self, cells: &TimeCells, row: &RowContext<'_>) -> Result<Written> {
        match &cells.source {
            TimeSource::Text(template) => {
                row.render(template, &mut self.text)?;
                if let Some(written) = self
                    .reader
                    .read_alike(self.text.as_bytes())
                    .filter(|_| self.trace.is_none() && !are_date_cells(template, row))
                {
                    return Ok(written);
                }
                read(&mut self.reader, &self.zone, &mut self.trace, &self.text, are_date_cells(template, row))
            }
            TimeSource::Beside(_) => Ok(Written::Instant(0)),
            TimeSource::Counted { start, count } => self.counted_time(start, count, row).map(Written::Instant),
        }
    }

    fn counted_time(
        &mut self,
        start: &Template<Cell>,
        count: &Count<Cell, usize>,
        row: &RowContext<'_>,
    ) -> Result<i64> {
        let start = self.start_of(start, row);
        let index = self.rows;
        self.rows += 1;
        let mut number = |text: &str| self.trace.as_mut().map(|trace| trace.note_number(text)).is_none();
        let since = match count {
            Count::Elapsed(column, unit) if number(row.row.cell(*column)) => {
                amount(trim(row.row.cell(*column)), self.decimal, *unit, 0)?
            }
            Count::Delta(column, unit) if number(row.row.cell(*column)) => {
                let delta = amount(trim(row.row.cell(*column)), self.decimal, *unit, DELTA_EXPONENT)
                    .map_err(Error::ending_read)?;
                self.deltas = self.deltas.saturating_add(delta);
                divide(self.deltas, 10_i128.pow(DELTA_EXPONENT.unsigned_abs()), Rounding::HalfUp).unwrap_or_default()
            }
            Count::Step(step) => self.step_of(step, row)?.0.times(index)?.into(),
            Count::Elapsed(..) | Count::Delta(..) => 0,
        };
        since.saturating_add(start?.into()).try_into().map_err(|_| Timestamp::out_of_range())
    }

    /// Counting begins again with each new start, and with each parent that gives the start.
    fn start_of(&mut self, template: &Template<Cell>, row: &RowContext<'_>) -> Result<i64> {
        let (start, changed) = self.start.get(template, row, |text| {
            let as_date_cells = |error| self.reader.read_date_cells(text).ok().filter(|_| self.from_sheet).ok_or(error);
            let written = read(&mut TimeReader::new(self.rules.clone()), &self.zone, &mut self.trace, text, false)
                .or_else(as_date_cells)?;
            self.rules.place(written, &mut self.zone)?.settled()
        })?;
        let parent_line = if template.constant().is_some() { 0 } else { row.parent_line() };
        if (std::mem::replace(&mut self.parent_line, parent_line) != parent_line)
            | (changed && template.constant().is_none())
        {
            (self.rows, self.deltas) = (0, 0);
        }
        Ok(*start)
    }

    /// The step for this row, and whether it may differ from the last.
    pub fn step_of(&mut self, template: &Template<Cell>, row: &RowContext<'_>) -> Result<(Duration, bool)> {
        let parse = |text: &str| match &mut self.trace {
            Some(trace) => {
                trace.note_number(text.trim_end_matches(char::is_alphabetic));
                Duration::parse(&template.key, "1s", b'.')
            }
            None => Duration::parse_step(&template.key, text, self.decimal),
        };
        self.step.get(template, row, parse).map(|(step, changed)| (*step, changed))
    }

    /// Lets a row that gives no samples take its step. The deltas cannot go on past a faulty one.
    pub fn pass(
        &mut self,
        plan: &TimePlan,
        cells: Option<&TimeCells>,
        row: &RowContext<'_>,
        is_faulty: bool,
    ) -> Result<()> {
        if is_faulty && matches!(plan.source, Some(TimeSource::Counted { count: Count::Delta(..), .. })) {
            return Err(row.row.fault().ending_read());
        }
        if let Some(TimeSource::Counted { start, .. }) =
            cells.map(|cells| &cells.source).filter(|_| row.parent_line() != 0)
        {
            // A bad start is reported by the rows that need it.
            self.start_of(start, row).ok();
        }
        self.rows += 1;
        Ok(())
    }

    /// Makes the row's zone the current one.
    #[inline(always)]
    pub fn take_zone(&mut self, cells: &TimeCells, row: &RowContext<'_>) -> Result<()> {
        cells.zone.as_ref().map_or(Ok(()), |template| self.change_zone(template, row))
    }

    fn change_zone(&mut self, template: &Template<Cell>, row: &RowContext<'_>) -> Result<()> {
        const MOST_ZONES: usize = 1024;
        row.render(template, &mut self.text)?;
        if self.zone_text.as_ref() != Some(&self.text) {
            if self.zones.len() >= MOST_ZONES {
                self.zones.clear();
            }
            let parse = |text: String| {
                let zone = self.rules.zone(&text).unwrap_or_else(Zone::unusable);
                (text, zone)
            };
            // Zones trade places, so that each keeps what it has worked out.
            let (text, zone) = self.zones.remove_entry(&self.text).unwrap_or_else(|| parse(self.text.clone()));
            let earlier = std::mem::replace(&mut self.zone, zone);
            self.zones.extend(self.zone_text.replace(text).filter(|text| text.len() < 256).map(|text| (text, earlier)));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn place(&mut self, written: Written) -> Result<Moment> {
        self.rules.place(written, &mut self.zone)
    }
}

impl Trace {
    /// After so many times, one that repeats the last adds nothing.
    const ALL_KEPT: usize = 64;

    fn note_number(&mut self, text: &str) {
        // A point is read in any file, so it shows nothing.
        self.numbers.extend(text.contains(',').then(|| text.trim().to_owned()));
    }
}

fn read(
    reader: &mut TimeReader,
    zone: &Zone,
    trace: &mut Option<Trace>,
    text: &str,
    is_date_cell: bool,
) -> Result<Written> {
    match trace {
        Some(trace) => {
            let is_new =
                trace.times.len() < Trace::ALL_KEPT || trace.times.last().is_none_or(|last| last != trim(text));
            trace.times.extend((is_new && !is_date_cell).then(|| trim(text).to_owned()));
            Ok(Written::Instant(0))
        }
        None if is_date_cell => reader.read_date_cells(text),
        None => reader.read(text, zone),
    }
}

/// Whether every cell that the template takes is a workbook's date or time cell.
#[inline]
fn are_date_cells(template: &Template<Cell>, row: &RowContext<'_>) -> bool {
    let is_date =
        |cell: &Cell| matches!(cell, Cell::Own(column) if row.row.kind_of(row.row.span(*column)) == CellKind::Date);
    template.holes().all(is_date) && template.constant().is_none()
}
