//! What a faulty row costs: one error, after which reading goes on at the next line.

use super::{
    Tokenizer,
    machine::{Machine, Problem, RowEnd},
};
use crate::{Error, ErrorKind, block::RowKind, kernel::Span};

impl Tokenizer {
    /// Makes a faulty row of the text from `start` to the end of the line that holds `place`.
    /// Gives nothing if more text is needed to be sure of the fault, or to find that end.
    #[cold]
    pub(super) fn recover(
        &mut self,
        machine: &mut Machine<'_>,
        start: usize,
        first_cell: usize,
        (problem, place, seen): (Problem, usize, usize),
    ) -> Option<RowEnd> {
        // A delimiter or an escape that has only half arrived looks like a fault.
        machine.line_end(seen).ok()?;
        let mut line = machine.line_end(place).ok()?;
        if let (Problem::WrongEnding, Some((_, last_byte))) = (problem, self.carry.ending) {
            line = match memchr::memchr(last_byte, &machine.text.as_bytes()[place..]) {
                Some(found) if last_byte == b'\r' => machine.line_end(place + found).ok()?,
                Some(found) => RowEnd { end: place + found, next: place + found + 1 },
                None => machine.line_end(machine.text.len()).ok()?,
            };
        }
        if line.next == machine.text.len() && machine.text.ends_with('\r') && !machine.ended {
            // The LF of a CRLF may lie just past a long row's reach.
            return None;
        }
        let first_line = self.line;
        self.line += machine.grammar.count_terminators(&machine.text.as_bytes()[start..place]);
        let shown = &machine.text[if problem == Problem::WrongEnding { start } else { place }..line.end];
        let mut error = self.explain(problem).showing(shown).at_line(self.line);
        if matches!(problem, Problem::OpenQuote | Problem::TextAfterQuote) {
            error = error.at_column(machine.index.cells.len() - first_cell, None);
        }
        self.push_fault(machine, first_line, Span::new(start, line.end), first_cell, error);
        self.count_reread(seen, line.next);
        Some(line)
    }

    /// Refuses a row that has not ended within `reach` bytes. Returns where reading goes on.
    #[cold]
    pub(super) fn refuse_long_row(
        &mut self,
        machine: &mut Machine<'_>,
        start: usize,
        first_cell: usize,
        reach: usize,
    ) -> usize {
        let text = machine.text;
        let seen = text.floor_char_boundary(start + reach);
        let found = machine.grammar.find_terminator(&text.as_bytes()[start..]);
        let line = found.map(|(found, len)| RowEnd { end: start + found, next: start + found + len });
        let line = line.filter(|line| line.next < seen);
        let end = line.map_or(text.floor_char_boundary(start + self.bounds.record_bytes), |line| line.end);
        let error = self.explain(Problem::RecordTooLong).showing(&text[start..end]);
        self.push_fault(machine, self.line, Span::new(start, end), first_cell, error);
        match line {
            Some(line) => {
                self.count_reread(seen, line.next);
                self.end_line(text.as_bytes(), line);
                line.next
            }
            None => {
                self.carry.skipping = true;
                end
            }
        }
    }

    fn push_fault(&self, machine: &mut Machine<'_>, line: u64, raw: Span, first_cell: usize, error: Error) {
        let index = &mut *machine.index;
        let within =
            index.cells[first_cell..].iter().take(self.bounds.columns).take_while(|cell| cell.end() <= raw.end());
        let end = first_cell + within.count();
        index.cells.truncate(end);
        index.push_row(RowKind::Data, line, raw, first_cell);
        index.fail_row(index.rows.len() - 1, error);
    }

    fn count_reread(&mut self, seen: usize, next: usize) {
        self.reread += seen.saturating_sub(next) as u64;
        if self.reread > self.consumed + (seen + self.bounds.record_bytes) as u64 {
            let message =
                "so many quotes are left open that recovery keeps reading the file again; check `dialect.quote`";
            self.failure = Some(Error::fatal(ErrorKind::Limit, message).at_line(self.line));
        }
    }

    fn explain(&self, problem: Problem) -> Error {
        let syntax = |message: &'static str| Error::new(ErrorKind::Syntax, message);
        let limit = |what: &str, most: usize, unit: &str, key: &str, hint: &str| {
            Error::new(ErrorKind::Limit, format!("{what} more than {most} {unit}; raise `limits.{key}`{hint}"))
        };
        match problem {
            Problem::OpenQuote => syntax("this quote is never closed; close it, or set `dialect.quote` to null"),
            Problem::TextAfterQuote => syntax(
                "text follows the quote that closes this one; double a quote inside quotes, or set `dialect.quote` to null",
            ),
            Problem::Nul => syntax("PostgreSQL allows no NUL character; remove it, or set `dialect.strip_control`"),
            Problem::MisplacedEndMarker => syntax("the end marker `\\.` must be a whole line; write a backslash twice"),
            Problem::EscapedNonText => syntax("the escaped bytes are not UTF-8; export the file as UTF-8"),
            Problem::WrongEnding => {
                syntax("the line ends otherwise than the first; use one ending, and escape or quote others")
            }
            Problem::TooManyColumns => limit("the row has", self.bounds.columns, "cells", "columns", ""),
            Problem::FieldTooLong => limit("a cell has", self.bounds.field_bytes, "bytes", "field_bytes", ""),
            Problem::RecordTooLong => limit(
                "the row has",
                self.bounds.record_bytes,
                "bytes",
                "record_bytes",
                ", or look for a quote left open",
            ),
        }
    }
}
