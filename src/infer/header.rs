//! Where the header is, and whether units stand under it.

use super::{
    head::Head,
    words::{is_plainly_unit, may_be_unit, speaks_of_time},
};
use crate::{
    Error, ErrorKind, Result,
    block::{RowKind, RowRef},
    layout::FilePlan,
    spec::{Column, Header, HeaderRole, Names, Spec},
    table::{Columns, cells_of, loose},
    texts::Texts,
    timestamp::{Look, Notation},
    value::{is_default_marker, is_number, parse_bool},
};

/// A row that has text.
struct Line<'h> {
    number: u64,
    row: RowRef<'h>,
    /// Whether `keep` and `drop` would let it be data.
    admitted: bool,
}

/// What the rows of data have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Signature {
    /// A time in this column.
    Timed(usize),
    Numeric,
}

struct Finder<'f> {
    spec: &'f Spec,
    plan: &'f FilePlan,
    lines: Vec<Line<'f>>,
    notation: Option<Notation>,
}

/// Sets `table.header` and, unless it is stated, `table.header_rows`.
pub(super) fn find(spec: &mut Spec, plan: &FilePlan, head: Head<'_>) -> Result<()> {
    // Nearly every header is among the first rows, and the rest of the head is looked at only if it is not.
    const FIRST_LOOK: usize = 128;
    let look = |wanted| {
        let (rows, numbers) = head.rows(&plan.grammar, plan.layout.bounds, wanted);
        let is_partial = numbers.len() >= wanted;
        let lines = numbers.into_iter().zip(rows.block().rows()).filter(|(number, _)| *number > spec.table.skip_rows);
        let lines = lines.map(|(number, row)| {
            Ok(Line { number, row, admitted: row.kind() == RowKind::Data && plan.table.admits(row.raw())? })
        });
        let notation = spec.time.format.as_ref().map(|format| Notation::new("time.format", format)).transpose()?;
        Finder { spec, plan, lines: lines.take(wanted).collect::<Result<_>>()?, notation }.find(is_partial)
    };
    let (header, roles) = look(FIRST_LOOK).or_else(|_| look(usize::MAX))?;
    spec.table.header = Some(header);
    spec.table.header_rows = spec.table.header_rows.take().or(roles);
    Ok(())
}

impl Finder<'_> {
    /// With `partial`, the lines may be only the first of the head, and a weak guess is an error.
    fn find(&self, partial: bool) -> Result<(Header, Option<Vec<HeaderRole>>)> {
        if self.lines.iter().all(|line| line.row.kind() == RowKind::Comment) && !partial {
            return Ok((Header::Present(true), None));
        }
        let stated: Vec<_> =
            self.spec.table.names.iter().flat_map(Names::entries).map(|(_, name)| loose(name)).collect();
        let mut named: Vec<_> = self.plan.layout.sections.iter().flat_map(|section| section.named_columns()).collect();
        named.retain(|(_, column)| matches!(column, Column::Name(name) if !stated.contains(&loose(name.trim()))));
        let position = if named.is_empty() { self.above_data(partial)? } else { Some(self.with_columns(&named)?) };
        Ok(match position {
            Some(position) => (Header::Row(self.lines[position].number), self.roles_below(position)),
            None => (Header::Present(false), None),
        })
    }

    fn cells(&self, line: &Line<'_>) -> Texts {
        cells_of(line.row, &self.plan.grammar, self.plan.layout.bounds)
    }

    /// The first line from which on the header has all these columns.
    fn with_columns(&self, named: &[(String, Column)]) -> Result<usize> {
        let roles = self.spec.table.header_rows.as_deref().unwrap_or(&[HeaderRole::Name]);
        let mut closest: Option<(usize, Columns)> = None;
        for (position, first) in self.lines.iter().enumerate() {
            let cells_at = |number| {
                self.lines[position..]
                    .iter()
                    .take(roles.len())
                    .find(|line| line.number == number)
                    .map(|line| self.cells(line))
            };
            let rows: Vec<_> = (first.number..)
                .zip(roles)
                .map(|(number, &role)| (role, cells_at(number).unwrap_or_default()))
                .collect();
            let columns = Columns::compose(&rows, self.spec.table.names.as_ref(), 0);
            let found = named
                .iter()
                .filter(|(_, column)| matches!(column, Column::Name(name) if !columns.named(name).is_empty()))
                .count();
            if found == named.len() {
                return Ok(position);
            } else if closest.as_ref().is_none_or(|(most, _)| found > *most) {
                closest = Some((found, columns));
            }
        }
        let columns = closest.map(|(_, columns)| columns).unwrap_or_default();
        let missing = named.iter().find_map(|(key, column)| columns.find(key, column).err());
        let fault = self
            .lines
            .first()
            .filter(|line| line.row.kind() == RowKind::Fault)
            .map(|line| line.row.fault().ending_read());
        Err(fault.or(missing).unwrap_or_else(no_data))
    }

    fn signature(&self, line: &Line<'_>) -> Option<Signature> {
        let cells = || line.row.trimmed().filter(|_| line.admitted);
        let is_stated = |cell| self.notation.as_ref().is_some_and(|notation| notation.date(cell).is_ok());
        let timed = || {
            // A time in digits alone counts only where there is no other.
            let mut in_digits = None;
            let is_text_time = |&(column, cell): &(usize, _)| match Look::of(cell) {
                Some(Look::DateTime | Look::Date | Look::Clock) => true,
                look => {
                    in_digits = in_digits.or(look.map(|_| column));
                    is_stated(cell)
                }
            };
            cells().enumerate().find(is_text_time).map(|(column, _)| column).or(in_digits).map(Signature::Timed)
        };
        let numeric = || cells().find(|cell| !cell.is_empty()).is_some_and(is_number).then_some(Signature::Numeric);
        let time = &self.spec.time;
        match (&time.start, time.column.is_some() || time.text.is_some() || time.epoch.is_some()) {
            (Some(_), _) => numeric(),
            (None, true) => timed().or_else(numeric),
            (None, false) => timed(),
        }
    }

    /// The row of names above the first row of data, if there is one.
    fn above_data(&self, partial: bool) -> Result<Option<usize>> {
        const SURE_RUN: usize = 24;
        const MOST_STRAY_TIMES: usize = 3;
        let mut signatures = Vec::new();
        let mut longest = 0..0;
        let mut run = 0..0;
        for (position, line) in self.lines.iter().enumerate() {
            signatures.push(self.signature(line));
            run = if position > 0 && signatures[position] == signatures[position - 1] { run.start } else { position }
                ..position + 1;
            if signatures[position].is_some() && run.len() >= longest.len() {
                longest = run.clone();
            }
            if longest.len() == SURE_RUN {
                break;
            }
        }
        if partial && longest.len() < SURE_RUN {
            return Err(no_data());
        }
        let Some(signature) = signatures.get(longest.start).copied().flatten() else { return self.without_data() };
        let anchor = if let Signature::Timed(column) = signature { column } else { 0 };
        let width = self.lines[longest].iter().map(|line| line.row.filled_len()).min().unwrap_or(0);
        let data: Vec<_> = (0..signatures.len())
            .filter(|&position| signatures[position] == Some(signature))
            .take(MOST_STRAY_TIMES + 1)
            .collect();

        if let Some(roles) = &self.spec.table.header_rows {
            let last = data[0].checked_sub(1).map(|last| self.lines[last].number);
            let start =
                last.and_then(|last| self.lines.iter().position(|line| line.number + roles.len() as u64 == last + 1));
            return start.map(Some).ok_or_else(|| {
                Error::fatal(
                    ErrorKind::Undecided,
                    "the rows above the data do not fit `table.header_rows`; set `table.header`",
                )
            });
        }
        // A preamble can have a time where the data has it. Then the names come later, and speak of time.
        let mut from = 0;
        for (strays, &first) in data.iter().enumerate() {
            let found = self.names_row(from..first, anchor, width);
            if let Some(found) = found
                .filter(|&found| strays == 0 || self.cells(&self.lines[found]).get(anchor).is_some_and(speaks_of_time))
            {
                return Ok(Some(found));
            }
            from = first + 1;
        }
        // Too narrow a header is still one: without it, its file would read as something else with no error.
        let is_names = |line: &Line<'_>| {
            line.row.kind() != RowKind::Comment
                && !line.row.cell(anchor).contains(|letter: char| letter.is_ascii_digit())
        };
        match self.lines[..data[0]].iter().rposition(is_names) {
            Some(found) if self.lines[found].row.kind() == RowKind::Fault => {
                Err(self.lines[found].row.fault().ending_read())
            }
            Some(found) if self.lines[found].row.filled_len() < width.min(2) => {
                let message = "the row above the data does not name its columns; set `table.header`, or set it to false and set `table.skip_rows`";
                Err(Error::fatal(ErrorKind::Undecided, message)
                    .at_line(self.lines[found].row.line())
                    .showing(self.lines[found].row.raw()))
            }
            found => Ok(found),
        }
    }

    /// Among these lines, the one that names `width` columns. Units and bad rows of data may stand below it.
    fn names_row(&self, above: std::ops::Range<usize>, anchor: usize, width: usize) -> Option<usize> {
        const MOST_BETWEEN: usize = 8;
        struct Candidate {
            position: usize,
            speaks: bool,
            like_units: bool,
            has_numbers: bool,
            like_data: bool,
        }
        let candidate = |position: usize| {
            let cells = self.cells(&self.lines[position]);
            let own = cells.or_empty(anchor);
            let others = || {
                cells
                    .iter()
                    .enumerate()
                    .filter(|&(column, cell)| column != anchor && !cell.is_empty())
                    .map(|(_, cell)| cell)
            };
            let mostly = |test: fn(&str) -> bool| 2 * others().filter(|cell| test(cell)).count() > others().count();
            let is_full =
                cells.iter().skip(width.max(1) - 1).any(|cell| !cell.is_empty()) && 2 * (others().count() + 1) > width;
            let speaks = speaks_of_time(own);
            let is_under_names = || {
                self.lines[..position].last().is_some_and(|above| {
                    above.row.filled_len() >= width && speaks_of_time(above.row.cell(anchor)) && !self.holds_data(above)
                })
            };
            let is_rule = others().all(is_rule_line) && is_rule_line(own);
            (is_full && !is_rule && self.lines[position].row.kind() != RowKind::Fault).then(|| Candidate {
                position,
                speaks,
                like_units: own.is_empty()
                    || mostly(is_plainly_unit)
                    || (mostly(may_be_unit)
                        && (!speaks || may_be_unit(own) || is_plainly_unit(own) || is_under_names())),
                has_numbers: others().any(is_number),
                like_data: !speaks && own.contains(|letter: char| letter.is_ascii_digit()) && others().any(is_number),
            })
        };
        let candidates: Vec<_> =
            above.rev().take(MOST_BETWEEN).filter_map(candidate).filter(|row| !row.like_data).collect();
        let best = (candidates.iter().find(|row| row.speaks && !row.like_units))
            .or_else(|| candidates.iter().find(|row| !row.like_units && !row.has_numbers))
            .or_else(|| candidates.iter().find(|row| !row.has_numbers))
            .or(candidates.first())?;
        Some(best.position)
    }

    /// A file may be only its header, and perhaps its units.
    fn without_data(&self) -> Result<Option<usize>> {
        let mut records = (0..self.lines.len()).filter(|&position| self.lines[position].row.kind() != RowKind::Comment);
        let first = records.next();
        let is_units = |position: usize| {
            self.lines[position].row.trimmed().any(may_be_unit) && !self.holds_data(&self.lines[position])
        };
        let is_alone = records.clone().count() <= 1 && records.all(is_units);
        // The spec may state a time that has no look of its own. Then the usual place is the only one to try.
        let is_usual =
            self.spec.time.column.is_some() || self.spec.time.text.is_some() || self.spec.time.start.is_some();
        // A limit that refuses the first row says more than the lack of a time does.
        let refusal = first.map(|first| self.lines[first].row).filter(|row| row.kind() == RowKind::Fault);
        let refusal = refusal.map(|row| row.fault().ending_read()).filter(|fault| fault.kind() == ErrorKind::Limit);
        first
            .filter(|&first| (is_alone || is_usual) && !self.holds_data(&self.lines[first]))
            .map(Some)
            .ok_or_else(|| refusal.unwrap_or_else(no_data))
    }

    fn holds_data(&self, line: &Line<'_>) -> bool {
        let values = &self.spec.values;
        let markers = || [&values.no_data, &values.bad, &values.skip].into_iter().flatten().flatten();
        let is_marker = |cell: &str| {
            is_default_marker(cell) || markers().any(|marker| !cell.is_empty() && marker.eq_ignore_ascii_case(cell))
        };
        let may_be_time = |cell: &str| cell.bytes().filter(u8::is_ascii_digit).count() >= 4;
        line.row.kind() == RowKind::Fault
            || line
                .row
                .trimmed()
                .any(|cell| is_number(cell) || parse_bool(cell).is_some() || is_marker(cell) || may_be_time(cell))
    }

    /// The roles from the header on, where rows with no numbers stand between it and the data.
    fn roles_below(&self, header: usize) -> Option<Vec<HeaderRole>> {
        const MOST_BETWEEN: usize = 4;
        let below =
            || self.lines[header + 1..].iter().filter(|line| line.admitted || line.row.kind() == RowKind::Fault);
        let count = below().take(MOST_BETWEEN + 1).position(|line| self.holds_data(line));
        let count = count.or_else(|| {
            (below().count() == 1 && below().all(|line| line.row.trimmed().any(may_be_unit))).then_some(1)
        })?;
        let mut roles = vec![HeaderRole::Name];
        for line in below().take(count) {
            let (cells, names) = (self.cells(line), self.cells(&self.lines[header]));
            if cells == names {
                break;
            }
            let is_unit = !roles.contains(&HeaderRole::Unit) && !cells.iter().all(is_rule_line);
            roles.resize((line.number - self.lines[header].number) as usize, HeaderRole::Skip);
            roles.push(if is_unit { HeaderRole::Unit } else { HeaderRole::Skip });
        }
        (roles.len() > 1).then_some(roles)
    }
}

fn is_rule_line(cell: &str) -> bool {
    cell.bytes().all(|byte| b"-=_".contains(&byte))
}

#[cold]
pub(super) fn no_data() -> Error {
    let message = "no row near the top has a time in a usual spelling; set `time.column` and `time.format` or `time.epoch`, and check `dialect.delimiter`";
    Error::fatal(ErrorKind::Undecided, message)
}
