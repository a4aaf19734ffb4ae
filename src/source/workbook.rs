//! A sheet of an xlsx or xls workbook, as rows of cells.

use std::{
    fmt::Write,
    io::{self, Read},
};

use calamine::{Data, ExcelDateTime, Reader, Xls, Xlsx};
use self_cell::{MutBorrow, self_cell};

use super::{
    Format, SourcePlan,
    zip::{SharedBytes, Zip},
};
use crate::{
    Error, ErrorKind, Result,
    block::{CellKind, HeldRows, RowKind},
    kernel::Span,
    spec::{Bounds, Sheet},
};

/// The most bytes that one byte of deflate unpacks to.
const DEFLATE_RATIO: usize = 1032;

/// The text of the rows that one call adds. The first call must cover the head.
const FILL: usize = 256 << 10;

/// A row and a column from 0, and what is there.
type Cell = ((u32, u32), Data);

type Cells<'w> = Box<dyn Iterator<Item = Result<Cell>> + Send + 'w>;

self_cell!(
    struct Streaming<'a> {
        owner: MutBorrow<Xlsx<SharedBytes<'a>>>,
        #[not_covariant]
        dependent: Cells,
    }
);

pub(super) struct SheetReader<'a> {
    cells: Cells<'a>,
    /// The first cell of the next row.
    waiting: Option<Cell>,
    last_line: u64,
    bounds: Bounds,
}

fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Format::Xls.damaged(error)
}

impl<'a> SheetReader<'a> {
    fn new(cells: Cells<'a>, plan: &SourcePlan) -> Self {
        Self { cells: Box::new(cells.fuse()), waiting: None, last_line: 0, bounds: plan.bounds }
    }

    pub fn xlsx(mut zip: Zip<'a>, plan: &SourcePlan) -> Result<Self> {
        check_shared_parts(&mut zip, plan.bounds.held_bytes)?;
        let bytes = zip.archive.into_inner();
        let workbook = Xlsx::new(bytes.clone()).map_err(damaged)?;
        let name = sheet_name(workbook.sheet_names(), plan)?;
        // A cell is unpacked whole, so only so many packed bytes may pass between two.
        let allowance = (plan.bounds.held_bytes / DEFLATE_RATIO / 4).max(128 << 10);
        let explain = {
            let bytes = bytes.clone();
            move |error| {
                if bytes.is_exhausted() { Error::too_much_held("a cell of the workbook") } else { damaged(error) }
            }
        };
        bytes.allow(allowance);
        let mut streaming = Streaming::try_new(MutBorrow::new(workbook), |workbook| {
            let mut reader = workbook.borrow_mut().worksheet_cells_reader(&name).map_err(&explain)?;
            let cells = std::iter::from_fn(move || {
                bytes.allow(allowance);
                let cell = reader.next_cell().map_err(&explain).transpose()?;
                Some(cell.map(|cell| (cell.get_position(), cell.get_value().clone().into())))
            });
            Ok::<Cells<'_>, Error>(Box::new(cells))
        })?;
        Ok(Self::new(Box::new(std::iter::from_fn(move || streaming.with_dependent_mut(|_, cells| cells.next()))), plan))
    }

    pub fn xls(bytes: SharedBytes<'a>, plan: &SourcePlan) -> Result<Self> {
        let mut workbook = Xls::new(bytes).map_err(damaged)?;
        let range = workbook.worksheet_range(&sheet_name(workbook.sheet_names(), plan)?).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        let cells =
            range.used_cells().map(|(row, column, data)| Ok(((top + row as u32, left + column as u32), data.clone())));
        Ok(Self::new(Box::new(cells.collect::<Vec<_>>().into_iter()), plan))
    }

    /// Appends whole rows. Returns how the sheet ended, once it has.
    pub fn fill(&mut self, rows: &mut HeldRows) -> Option<Result<()>> {
        while rows.text.len() < FILL {
            match self.read_row(rows) {
                Ok(true) => {}
                end => return Some(end.map(drop)),
            }
        }
        None
    }

    fn next_cell(&mut self) -> Result<Option<Cell>> {
        let filled = |cell: &Result<Cell>| !matches!(cell, Ok((_, Data::Empty)));
        self.waiting.take().map(Ok).or_else(|| self.cells.find(filled)).transpose()
    }

    fn read_row(&mut self, rows: &mut HeldRows) -> Result<bool> {
        let Some(first) = self.next_cell()? else { return Ok(false) };
        let (row, start, first_cell) = (first.0.0, rows.text.len(), rows.index.cells.len());
        let (line, mut past_limit, mut next) = (u64::from(row) + 1, None, Some(first));
        let out_of_order = || damaged(io::Error::other("its cells are out of order")).at_line(line);
        if std::mem::replace(&mut self.last_line, line) >= line {
            return Err(out_of_order());
        }
        while let Some(((_, column), data)) = next.take_if(|((next_row, _), _)| *next_row == row) {
            let (column, filled) = (column as usize, rows.index.cells.len() - first_cell);
            if column >= self.bounds.columns {
                past_limit = Some("limits.columns");
            } else if past_limit.is_none() {
                let commas = column.checked_sub(filled).ok_or_else(out_of_order)? + usize::from(filled > 0);
                rows.text.extend(std::iter::repeat_n(',', commas));
                rows.index.cells.resize(first_cell + column, Span::EMPTY);
                if push_cell(rows, &data) > self.bounds.field_bytes {
                    past_limit = Some("limits.field_bytes");
                } else if rows.text.len() - start > self.bounds.record_bytes {
                    past_limit = Some("limits.record_bytes");
                }
            }
            next = self.next_cell()?;
        }
        self.waiting = next;
        // The line break lets a sheet of empty or refused rows fill the text too.
        rows.text.push('\n');
        rows.index.push_row(RowKind::Data, line, Span::new(start, rows.text.len() - 1), first_cell);
        if let Some(limit) = past_limit {
            rows.index.fail_row(rows.len() - 1, Error::new(ErrorKind::Limit, format!("the row is past `{limit}`")));
        }
        Ok(true)
    }
}

/// Refuses a workbook whose strings and styles, which load whole, unpack to too much. Stated sizes can lie.
fn check_shared_parts(zip: &mut Zip<'_>, held_bytes: usize) -> Result<()> {
    // Each short string takes several times its XML in memory.
    let mut room = held_bytes as u64 / 4;
    for index in 0..zip.archive.len() {
        let part = zip.archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        if ["sharedstrings", "styles", "workbook", "theme", ".rels"].iter().any(|loaded| name.contains(loaded)) {
            let most = part.compressed_size().saturating_mul(DEFLATE_RATIO as u64);
            let size = if most <= room / 64 {
                most
            } else {
                io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(damaged)?
            };
            room = room.checked_sub(size).ok_or_else(|| Error::too_much_held("the workbook's strings and styles"))?;
        }
    }
    Ok(())
}

fn sheet_name(names: Vec<String>, plan: &SourcePlan) -> Result<String> {
    let found = match &plan.sheet {
        None => names.first(),
        Some(Sheet::Number(number)) => names.get(number - 1),
        // Excel allows no two sheets whose names differ only in case.
        Some(Sheet::Name(wanted)) => {
            names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase())
        }
    };
    let missing =
        || Error::fatal(ErrorKind::Source, format!("the workbook has no such sheet; set `sheet` to one of {names:?}"));
    found.cloned().ok_or_else(missing)
}

/// Returns the length of the cell's text.
fn push_cell(rows: &mut HeldRows, data: &Data) -> usize {
    let start = rows.text.len();
    let text = &mut rows.text;
    let (kind, _) = match data {
        Data::Float(number) if (1e-7..1e21).contains(&number.abs()) || *number == 0.0 => {
            (CellKind::Number, write!(text, "{number}"))
        }
        Data::Float(number) => (CellKind::Number, write!(text, "{number:e}")),
        Data::Int(number) => (CellKind::Number, write!(text, "{number}")),
        Data::DateTime(date) => (CellKind::Date, write_date(text, date)),
        Data::DateTimeIso(date) => (CellKind::Date, text.write_str(date)),
        other => (CellKind::Text, write!(text, "{other}")),
    };
    let cell = match kind {
        CellKind::Text => Span::new(start, rows.text.len()),
        _ => rows.index.store(kind, &rows.text[start..]),
    };
    rows.index.cells.push(cell);
    cell.len()
}

fn write_date(text: &mut String, date: &ExcelDateTime) -> std::fmt::Result {
    const DAY: i64 = 86_400_000;
    let serial = date.as_f64();
    let millis = (serial * DAY as f64).round() as i64;
    if !(0.0..3e6).contains(&serial) {
        return write!(text, "{serial}");
    }
    let mut clock = millis;
    if date.is_datetime() && millis > DAY {
        let (year, month, day, hour, ..) = date.to_ymd_hms_milli();
        let day =
            time::Month::try_from(month).and_then(|month| time::Date::from_calendar_date(year.into(), month, day));
        clock = millis % DAY;
        // Rounding to the millisecond can reach the next day.
        match day.ok().and_then(|day| if clock == 0 && hour >= 23 { day.next_day() } else { Some(day) }) {
            Some(day) => write!(text, "{:04}-{:02}-{:02}", day.year(), u8::from(day.month()), day.day())?,
            None => return write!(text, "{serial}"),
        }
        if clock == 0 {
            return Ok(());
        }
        text.push('T');
    }
    write!(text, "{:02}:{:02}:{:02}", clock / 3_600_000, clock / 60_000 % 60, clock / 1000 % 60)?;
    if clock % 1000 == 0 { Ok(()) } else { write!(text, ".{:03}", clock % 1000) }
}
