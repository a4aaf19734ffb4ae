//! The general state machine: reads one row in any dialect. It is the reference for the field index.

use memchr::memchr2;

use super::{
    Grammar, Separator,
    escape::unescape,
    grammar::Token,
    is_space,
    space::{trim_all, trimmed},
};
use crate::{
    block::{CellKind, Index, NULL},
    kernel::{Backend, Span, Stops},
    spec::Base,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    OpenQuote,
    TextAfterQuote,
    Nul,
    MisplacedEndMarker,
    EscapedNonText,
    WrongEnding,
    TooManyColumns,
    FieldTooLong,
    RecordTooLong,
}

pub(super) enum Halt {
    /// The text ends before the row does.
    Starved,
    /// The fault belongs to the line that holds `at`, and `seen` is how far the machine had read.
    Fault { problem: Problem, at: usize, seen: usize },
}

/// Where a row's text ends, and where the next row starts.
#[derive(Clone, Copy)]
pub(super) struct RowEnd {
    pub end: usize,
    pub next: usize,
}

/// What follows a field.
enum After {
    Field(usize),
    Row(RowEnd),
}

pub(super) struct Machine<'m> {
    pub grammar: &'m Grammar,
    /// As far as the row may reach.
    pub text: &'m str,
    /// Whether the file ends where `text` does.
    pub ended: bool,
    pub backend: Backend,
    pub stops: Stops<'m>,
    pub index: &'m mut Index,
    /// The current field so far, where it differs from the raw text.
    pub copy: &'m mut Vec<u8>,
    /// Whether the row has a quote or an escape, and so may span lines.
    pub may_span: bool,
}

impl Machine<'_> {
    /// Appends the cells of the row at `start`.
    #[inline]
    pub fn row(&mut self, start: usize, most_cells: usize) -> Result<RowEnd, Halt> {
        let grammar = self.grammar;
        self.may_span = false;
        let mut at = match &grammar.separator {
            Separator::Marks(_) => start,
            Separator::Whitespace => skip_blanks(self.text.as_bytes(), start),
            Separator::Widths(widths) => return self.fixed_row(start, widths),
        };
        let room = self.index.cells.len().saturating_add(most_cells);
        let quote_starts = [0, 1].map(|which| grammar.quotes.get(which).map_or(0xFF, |quote| quote.as_bytes()[0]));
        loop {
            at = match (grammar.trim, matches!(grammar.separator, Separator::Whitespace)) {
                (false, false) => self.plain_fields::<false, false>(at, quote_starts, room),
                (true, false) => self.plain_fields::<true, false>(at, quote_starts, room),
                (false, true) => self.plain_fields::<false, true>(at, quote_starts, room),
                (true, true) => self.plain_fields::<true, true>(at, quote_starts, room),
            };
            if self.index.cells.len() >= room {
                return Err(Halt::Fault { problem: Problem::TooManyColumns, at: start, seen: at });
            }
            match self.field(at, quote_starts)? {
                After::Field(next) => at = next,
                After::Row(end) => return Ok(end),
            }
        }
    }

    /// Takes the usual fields, in which nothing has a meaning, until there are `room` cells. Returns
    /// where the first that it leaves starts, which is the row's last at the latest.
    #[inline(always)]
    fn plain_fields<const TRIM: bool, const BLANKS: bool>(
        &mut self,
        mut at: usize,
        quote_starts: [u8; 2],
        room: usize,
    ) -> usize {
        let (grammar, whole, cells) = (self.grammar, self.text, &mut *self.index.cells);
        let (text, null) = (whole.as_bytes(), grammar.null.as_deref());
        while cells.len() < room {
            let ((base, stops), mut passed) = (self.stops.some_from(at), 0);
            let stops = &stops[..stops.len().min(room - cells.len())];
            while let Some(stop) = stops.get(passed).map(|&stop| base + usize::from(stop)) {
                if stop < at {
                    passed += 1;
                    continue;
                }
                let token = Span::new(stop, stop).window(text).and_then(|bytes| grammar.plain_token(bytes));
                let Some(delimiter) = token.filter(|spelt| spelt.token == Token::Delimiter) else { break };
                let cell = if TRIM { trimmed(whole, Span::new(at, stop)) } else { Span::new(at, stop) };
                let next = if BLANKS { skip_blanks(text, stop) } else { stop + delimiter.text.len() };
                // Blanks before the row's end part no fields.
                let may_end_row = BLANKS && text.get(next).is_none_or(|&byte| grammar.may_start_token(byte));
                if may_end_row || quote_starts.contains(&text[cell.start()]) {
                    break;
                }
                cells.push(unless_null(cell, text, null));
                (at, passed) = (next, if BLANKS { stops.len().min(passed + next - stop) } else { passed + 1 });
            }
            let goes_on = passed > 0 && passed == stops.len();
            self.stops.pass(passed, at);
            if !goes_on {
                break;
            }
        }
        at
    }

    #[inline(always)]
    fn token_at(&self, at: usize) -> Option<(Token, usize)> {
        let rest = &self.text.as_bytes()[at..];
        let quick = rest.first_chunk().and_then(|bytes| self.grammar.plain_token(bytes));
        let spelt = quick.or_else(|| self.grammar.tokens.iter().find(|spelt| begins(rest, &spelt.text)))?;
        Some((spelt.token, spelt.text.len()))
    }

    /// What follows the field, if it ends at `at`.
    #[inline(always)]
    fn boundary(&self, at: usize, token: Option<(Token, usize)>) -> Result<Option<After>, Halt> {
        Ok(match token {
            Some((Token::Delimiter, _)) if matches!(self.grammar.separator, Separator::Whitespace) => {
                let next = skip_blanks(self.text.as_bytes(), at);
                Some(self.row_end(next, self.token_at(next))?.map_or(After::Field(next), After::Row))
            }
            Some((Token::Delimiter, len)) => Some(After::Field(at + len)),
            _ => self.row_end(at, token)?.map(After::Row),
        })
    }

    #[inline(always)]
    fn row_end(&self, at: usize, token: Option<(Token, usize)>) -> Result<Option<RowEnd>, Halt> {
        match token {
            Some((Token::Terminator, len)) => Ok(Some(RowEnd { end: at, next: at + len })),
            _ if at < self.text.len() => Ok(None),
            _ if self.ended => Ok(Some(RowEnd { end: at, next: at })),
            _ => Err(Halt::Starved),
        }
    }

    /// Skips white space that is no delimiter or terminator.
    #[inline]
    fn skip_spaces(&self, mut at: usize) -> usize {
        while let Some(space) = self.text[at..].chars().next().filter(|&next| is_space(next))
            && self.token_at(at).is_none()
        {
            at += space.len_utf8();
        }
        at
    }

    #[inline(always)]
    fn field(&mut self, mut start: usize, quote_starts: [u8; 2]) -> Result<After, Halt> {
        let grammar = self.grammar;
        if grammar.trim {
            start = self.skip_spaces(start);
        }
        let rest = &self.text.as_bytes()[start..];
        if rest.first().is_some_and(|first| quote_starts.contains(first))
            && let Some(quote) = grammar.quotes.iter().find(|quote| begins(rest, quote.as_bytes()))
        {
            return self.quoted_field(start, quote.as_bytes());
        }
        self.copy.clear();
        self.unquoted_part(start, start, false)
    }

    /// Reads on to the field's end. The text from `from` on is still to be added to `self.copy`.
    #[inline(always)]
    fn unquoted_part(&mut self, start: usize, mut from: usize, mut quoted: bool) -> Result<After, Halt> {
        let (bytes, mut at) = (self.text.as_bytes(), from);
        let after = loop {
            at = self.stops.next(at).min(bytes.len());
            let token = self.token_at(at);
            if let Some(after) = self.boundary(at, token)? {
                break after;
            }
            let Some((token, len)) = token else {
                at += 1;
                continue;
            };
            self.copy.extend_from_slice(&bytes[from..at]);
            from = match token {
                Token::Escape => self.escaped(at)?,
                Token::Quote => {
                    quoted = true;
                    let (rest, close) = self.quoted_part(at, &bytes[at..at + len])?;
                    self.copy.extend_from_slice(&bytes[rest..close]);
                    close + len
                }
                _ => return Err(Halt::Fault { problem: Problem::Nul, at, seen: at }),
            };
            at = from;
        };
        if self.grammar.trim {
            at = from + self.text.get(from..at).map_or(at - from, |rest| rest.trim_end_matches(is_space).len());
        }
        if from == start || (!quoted && self.grammar.null.as_deref().map(str::as_bytes) == Some(&bytes[start..at])) {
            self.index.cells.push(unless_null(Span::new(start, at), bytes, self.grammar.null.as_deref()));
        } else {
            self.push_copied(start, from, at)?;
        }
        Ok(after)
    }

    #[inline]
    fn quoted_field(&mut self, open: usize, quote: &[u8]) -> Result<After, Halt> {
        self.copy.clear();
        let (rest, close) = self.quoted_part(open, quote)?;
        let (base, behind) = (self.grammar.base, close + quote.len());
        let lenient = matches!(base, Base::Excel | Base::PostgresCsv);
        let mut at = behind;
        let mut after = self.boundary(at, self.token_at(at))?;
        if after.is_none() && !lenient {
            at = self.skip_spaces(behind);
            after = self.boundary(at, self.token_at(at))?;
        }
        if let Some(after) = after {
            if rest == open + quote.len() {
                self.index.cells.push(Span::new(rest, close));
            } else {
                self.push_copied(open, rest, close)?;
            }
            return Ok(after);
        }
        // Text after a quote that closes on a later line is how a stray quote swallows rows.
        let spans_lines = || self.grammar.find_terminator(&self.text.as_bytes()[open..close]).is_some();
        if !lenient || (base == Base::Excel && spans_lines()) {
            return Err(Halt::Fault { problem: Problem::TextAfterQuote, at: open, seen: at });
        }
        self.copy.extend_from_slice(&self.text.as_bytes()[rest..close]);
        self.unquoted_part(open, behind, true)
    }

    /// Finds the closing quote. Returns where the text that is not yet in `self.copy` starts, and where it ends.
    #[inline]
    fn quoted_part(&mut self, open: usize, quote: &[u8]) -> Result<(usize, usize), Halt> {
        self.may_span = true;
        let bytes = self.text.as_bytes();
        let escape = self.grammar.escape.as_deref().map(str::as_bytes);
        let other = escape.map_or(if self.grammar.is_postgres() { 0 } else { quote[0] }, |escape| escape[0]);
        let (mut from, mut at) = (open + quote.len(), open + quote.len());
        while let Some(found) = memchr2(quote[0], other, &bytes[at..]) {
            at += found;
            if begins(&bytes[at..], quote) {
                if !begins(&bytes[at + quote.len()..], quote) {
                    return Ok((from, at));
                }
                self.copy.extend_from_slice(&bytes[from..at + quote.len()]);
                from = at + 2 * quote.len();
            } else if escape.is_some_and(|escape| begins(&bytes[at..], escape)) {
                self.copy.extend_from_slice(&bytes[from..at]);
                from = self.escaped(at)?;
            } else if bytes[at] == 0 {
                return Err(Halt::Fault { problem: Problem::Nul, at: open, seen: at });
            }
            at = from.max(at + 1);
        }
        Err(if self.ended {
            Halt::Fault { problem: Problem::OpenQuote, at: open, seen: bytes.len() }
        } else {
            Halt::Starved
        })
    }

    /// Copies what the escape at `at` stands for, and returns where the text goes on.
    fn escaped(&mut self, at: usize) -> Result<usize, Halt> {
        self.may_span = true;
        let escape = self.grammar.escape.as_deref().unwrap_or_default();
        let rest = &self.text.as_bytes()[at + escape.len()..];
        match unescape(self.grammar, escape, rest, self.copy) {
            Ok(len) => Ok(at + escape.len() + len),
            Err(problem) => Err(Halt::Fault { problem, at, seen: at }),
        }
    }

    fn push_copied(&mut self, start: usize, from: usize, end: usize) -> Result<(), Halt> {
        self.copy.extend_from_slice(&self.text.as_bytes()[from..end]);
        let fault = |_| Halt::Fault { problem: Problem::EscapedNonText, at: start, seen: end };
        let cell = self.index.store(CellKind::Text, std::str::from_utf8(self.copy).map_err(fault)?);
        self.index.cells.push(cell);
        Ok(())
    }

    /// The end of the line that holds `at`.
    pub fn line_end(&self, at: usize) -> Result<RowEnd, Halt> {
        match self.grammar.find_terminator(&self.text.as_bytes()[at..]) {
            Some((found, len)) => Ok(RowEnd { end: at + found, next: at + found + len }),
            None if self.ended => Ok(RowEnd { end: self.text.len(), next: self.text.len() }),
            None => Err(Halt::Starved),
        }
    }

    /// A short line has fewer cells. Text past the last width is one more cell, so that it is not lost unseen.
    fn fixed_row(&mut self, start: usize, widths: &[usize]) -> Result<RowEnd, Halt> {
        let line = self.line_end(start)?;
        let (text, first_cell, mut at) = (self.text, self.index.cells.len(), start);
        let is_ascii = text[start..line.end].is_ascii();
        for (column, &width) in widths.iter().chain([&usize::MAX]).enumerate() {
            let rest = &text[at..line.end];
            let len = if is_ascii {
                width.min(rest.len())
            } else {
                rest.char_indices().nth(width).map_or(rest.len(), |(len, _)| len)
            };
            if (column > 0 && rest.is_empty()) || (column == widths.len() && rest.trim().is_empty()) {
                break;
            }
            self.index.cells.push(Span::new(at, at + len));
            at += len;
        }
        let cells = &mut self.index.cells[first_cell..];
        if self.grammar.trim {
            trim_all(self.backend, text, cells);
        }
        if let null @ Some(_) = self.grammar.null.as_deref() {
            cells.iter_mut().for_each(|cell| *cell = unless_null(*cell, text.as_bytes(), null));
        }
        Ok(line)
    }
}

#[inline(always)]
fn unless_null(cell: Span, text: &[u8], null: Option<&str>) -> Span {
    let is_null = |null: &str| null.len() == cell.len() && begins(&text[cell.start()..], null.as_bytes());
    if null.is_some_and(is_null) { NULL } else { cell }
}

/// Most runs of blanks are a few spaces, which this counts with no branch.
#[inline(always)]
fn skip_blanks(text: &[u8], at: usize) -> usize {
    let spaces = |word: &[u8; 16]| (u128::from_le_bytes(*word) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() / 8;
    let at = at + text[at..].first_chunk().map_or(0, spaces) as usize;
    at + text[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// `starts_with` without a call, for marks of a byte or two.
#[inline(always)]
fn begins(text: &[u8], mark: &[u8]) -> bool {
    text.len() >= mark.len() && text.iter().zip(mark).all(|(a, b)| a == b)
}
