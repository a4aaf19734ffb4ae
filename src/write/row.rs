//! Puts fields together into a row, in the order of the header.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    field::{BYTE_ORDER_MARK, FieldRules, Place},
    number::{NUMBER_ROOM, Number},
    refusal,
};
use crate::{Error, ErrorKind, Result, source::Format, token::Separator};

/// The columns' names, from a header or from the first record that has names.
#[derive(Default)]
pub(super) struct Names {
    pub list: Vec<String>,
    columns: HashMap<String, usize>,
    /// By column, the last struct field that was found to have its name. Addresses compare faster than text.
    fields: Vec<Option<&'static str>>,
    /// Fields that came before their turn, as written, and by column where each is.
    early: Vec<u8>,
    early_at: Vec<Option<Range<usize>>>,
}

impl Names {
    /// False if the name was there already.
    pub fn push(&mut self, name: &str) -> bool {
        let column = self.list.len();
        self.list.push(name.into());
        self.fields.push(None);
        *self.columns.entry(name.into()).or_insert(column) == column
    }
}

/// A row on its way into `out`. Each field is followed by the delimiter, and the last one is taken back.
pub(super) struct Row<'w> {
    rules: &'w FieldRules,
    out: &'w mut Vec<u8>,
    pub names: &'w mut Names,
    start: usize,
    /// That of the next field.
    place: Place,
    /// Whether this row's names become those of the columns.
    gives_names: bool,
}

impl<'w> Row<'w> {
    #[inline]
    pub fn new(rules: &'w FieldRules, out: &'w mut Vec<u8>, names: &'w mut Names, in_first_row: bool) -> Self {
        let (start, gives_names) = (out.len(), names.list.is_empty());
        names.early_at.clear();
        Self { rules, out, names, start, place: Place { column: 0, in_first_row }, gives_names }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> Result<()> {
        let written = self.rules.put_text(self.out, text, self.place);
        self.end_field(written)
    }

    #[inline]
    pub fn null(&mut self) -> Result<()> {
        let written = self.rules.put_null(self.out, self.place);
        self.end_field(written)
    }

    #[inline(always)]
    pub fn number(&mut self, number: impl Number) -> Result<()> {
        let start = self.out.len();
        number.put(self.out);
        let written = if self.rules.numbers_are_bare { Ok(()) } else { self.rewrite(start) };
        self.end_field(written)
    }

    #[inline(never)]
    fn rewrite(&mut self, start: usize) -> Result<()> {
        let mut copy = [0; NUMBER_ROOM];
        let copy = &mut copy[..self.out.len() - start];
        copy.copy_from_slice(&self.out[start..]);
        self.out.truncate(start);
        self.rules.put_unguarded(self.out, &String::from_utf8_lossy(copy), self.place)
    }

    #[inline(always)]
    fn end_field(&mut self, written: Result<()>) -> Result<()> {
        written.map_err(|error| self.blame(error))?;
        match self.rules.delimiter.as_bytes() {
            &[byte] => self.out.push(byte),
            bytes => self.out.extend_from_slice(bytes),
        }
        self.place.column += 1;
        Ok(())
    }

    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        let name = self.names.list.get(self.place.column).map(String::as_str);
        error.at_column(self.place.column, name)
    }

    /// Whether this struct field is known to be the next column.
    #[inline(always)]
    pub fn expects(&self, field: &'static str) -> bool {
        matches!(self.names.fields.get(self.place.column), Some(Some(known)) if std::ptr::eq(*known, field))
            && self.names.early_at.is_empty()
    }

    /// The column of the field with this name.
    pub fn column_of(&mut self, name: &str, field: Option<&'static str>) -> Result<usize> {
        let (names, next) = (&mut *self.names, self.place.column);
        let twice = || refusal("the record has two fields of this name; rename one").showing(name);
        if self.gives_names && !names.push(name) {
            return Err(twice());
        }
        let in_turn = names.list.get(next).filter(|known| *known == name).map(|_| next);
        let column = in_turn.or_else(|| names.columns.get(name).copied()).ok_or_else(|| {
            refusal("no column has this name; give all the names to `write_header` first").showing(name)
        })?;
        if column < next || names.early_at.get(column).is_some_and(Option::is_some) {
            return Err(twice());
        }
        names.fields[column] = field;
        Ok(column)
    }

    /// Readies the row for one field of this column. What it returns is for [`Self::leave`].
    pub fn enter(&mut self, column: usize) -> (usize, usize) {
        (std::mem::replace(&mut self.place.column, column), self.out.len())
    }

    /// Sets the field aside if it came before its turn.
    pub fn leave(&mut self, column: usize, (next, start): (usize, usize)) {
        let Names { list, early, early_at, .. } = &mut *self.names;
        if column == next && early_at.is_empty() {
            return;
        }
        if early_at.is_empty() {
            early.clear();
            early_at.resize(list.len(), None);
        }
        early_at[column] = Some(early.len()..early.len() + self.out.len() - start);
        early.extend(self.out.drain(start..));
        self.place.column = next;
    }

    /// Writes the fields that were set aside, and a null for each that never came.
    #[inline]
    pub fn fill_up(&mut self) -> Result<()> {
        while self.place.column < self.names.list.len() {
            if let Some(Some(range)) = self.names.early_at.get(self.place.column) {
                self.out.extend_from_slice(&self.names.early[range.clone()]);
                self.place.column += 1;
            } else {
                self.null()?;
            }
        }
        Ok(())
    }

    /// `width` is that of the header, if there is one.
    #[inline]
    pub fn end(mut self, width: Option<usize>) -> Result<()> {
        let (rules, count) = (self.rules, self.place.column);
        if count == 0 || width.is_some_and(|width| width != count) {
            return Err(wrong_width(count, width));
        }
        self.out.truncate(self.out.len() - rules.delimiter.len());
        let len = self.out.len() - self.start;
        match rules.terminator.as_bytes() {
            &[byte] => self.out.push(byte),
            b"\r\n" => self.out.extend_from_slice(b"\r\n"),
            bytes => self.out.extend_from_slice(bytes),
        }
        let is_usual = len > 2 && !self.place.in_first_row && rules.grammar.comment.is_none();
        if is_usual && !rules.delimiter.is_empty() { Ok(()) } else { self.check_whole(len) }
    }

    /// Mends or refuses a row of `len` bytes whose fields are sound, but which as a whole means something else.
    fn check_whole(&mut self, len: usize) -> Result<()> {
        let (rules, grammar) = (self.rules, &self.rules.grammar);
        let has_widths = matches!(grammar.separator, Separator::Widths(_));
        let quote = grammar.quotes.first().filter(|_| self.place.column == 1 && !has_widths);
        let needs_quotes = match &self.out[self.start..][..len] {
            b"" if grammar.null.as_deref() == Some("") || quote.is_none() => match grammar.skip_empty_lines {
                true => return Err(refusal("the record would be an empty line; turn off `dialect.skip_empty_lines`")),
                false => None,
            },
            b"" => Some(""),
            b"\\." if grammar.is_postgres() => Some("\\."),
            _ => None,
        };
        if let Some(text) = needs_quotes {
            let quote =
                quote.ok_or_else(|| refusal("the record would be PostgreSQL's end marker; change the dialect"))?;
            self.out.truncate(self.start);
            rules.put_quoted(self.out, text, quote)?;
            self.out.extend_from_slice(rules.terminator.as_bytes());
        }
        let line = &self.out[self.start..];
        let problem = if grammar.comment.as_ref().is_some_and(|mark| line.starts_with(mark.as_bytes())) {
            "the record would read as a comment; change `dialect.comment`"
        } else if has_widths && grammar.find_terminator(line).is_some_and(|(at, _)| at < len) {
            "fixed widths cannot hold the terminator; remove it, or use a delimiter"
        } else if self.place.in_first_row
            && (line.starts_with(BYTE_ORDER_MARK.as_bytes()) || Format::of(line, true) != Some(Format::Text))
        {
            "at the start of a file this would read as a byte-order mark or a signature; write a header first"
        } else {
            return Ok(());
        };
        Err(refusal(problem).showing(&String::from_utf8_lossy(&line[..len])))
    }
}

#[cold]
fn wrong_width(count: usize, width: Option<usize>) -> Error {
    match width {
        Some(width) => Error::new(ErrorKind::Write, format!("the record has {count} fields, and the header {width}")),
        None => refusal("a record needs at least one field"),
    }
}
