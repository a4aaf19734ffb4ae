//! One record, borrowed from its reader.

use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize, Serializer};

use super::floats::Floats;
use crate::{
    Error, ErrorKind, Result,
    block::{NULL, RowRef},
    kernel::Backend,
    layout::Position,
    spec::Column,
    table::{Columns, Heading, TablePlan},
    texts::Texts,
    value::Marks,
};

/// What all records of a file have in common.
pub(super) struct Shared {
    /// Empty where the spec states no header and no names.
    pub columns: Arc<Columns>,
    pub marks: Marks,
    pub floats: Floats,
    file: Option<Arc<str>>,
    /// Two columns of one name, once that has been asked.
    twins: OnceLock<Option<(usize, usize)>>,
    /// The names as the first struct that was read spells them, with the address of its list of fields.
    keys: OnceLock<(usize, Texts)>,
}

impl Shared {
    pub fn new(marks: Marks, backend: Backend) -> Self {
        let floats = Floats::new(backend, marks.decimal);
        Self { columns: Arc::default(), marks, floats, file: None, twins: OnceLock::new(), keys: OnceLock::new() }
    }

    pub fn follow(&mut self, heading: Option<&Heading>, table: &TablePlan, file: Option<&Arc<str>>) {
        self.file = file.cloned();
        if let Some(heading) =
            heading.filter(|heading| table.has_names() && !Arc::ptr_eq(&heading.columns, &self.columns))
        {
            (self.columns, self.twins, self.keys) = (heading.columns.clone(), OnceLock::new(), OnceLock::new());
        }
    }

    #[inline]
    pub fn names(&self) -> &Texts {
        &self.columns.names
    }

    /// The names for a struct with these fields.
    #[inline]
    pub fn keys(&self, fields: &'static [&'static str]) -> Cow<'_, Texts> {
        let respell = || super::de::respell(self.names(), fields);
        match self.keys.get_or_init(|| (fields.as_ptr().addr(), respell())) {
            (address, keys) if *address == fields.as_ptr().addr() => Cow::Borrowed(keys),
            _ => Cow::Owned(respell()),
        }
    }
}

/// One record. A field is text, or `None` where the dialect has nulls. Positions count from 0.
///
/// It serializes as a list.
#[derive(Clone, Copy)]
pub struct Record<'r> {
    pub(super) row: RowRef<'r>,
    pub(super) shared: &'r Shared,
}

impl<'r> Record<'r> {
    #[inline]
    pub(super) fn new(row: RowRef<'r>, shared: &'r Shared) -> Self {
        Self { row, shared }
    }

    /// The number of fields. Under a header, it is that of the header.
    #[inline]
    #[allow(clippy::len_without_is_empty, reason = "a record has at least one field")]
    pub fn len(&self) -> usize {
        self.row.len().max(self.shared.names().len())
    }

    /// The line on which the record starts, from 1.
    #[inline]
    pub fn line(&self) -> u64 {
        self.row.line()
    }

    /// The record's text as the file has it, without its end.
    #[inline]
    pub fn raw(&self) -> &'r str {
        self.row.raw()
    }

    /// The field at this position. `None` if it is null, or if there is none.
    #[inline]
    pub fn get(&self, position: usize) -> Option<&'r str> {
        match self.row.cells.get(position) {
            Some(&cell) => (cell != NULL).then(|| self.row.text_of(cell)),
            None => (position < self.len()).then_some(""),
        }
    }

    /// The field under this name, matched exactly or else whatever its letter case.
    /// `None` if it is null, or if not exactly one column has the name.
    pub fn by_name(&self, name: &str) -> Option<&'r str> {
        self.get(self.shared.columns.only(name)?)
    }

    pub(super) fn column(&self, key: &str, column: &Column) -> Result<&'r str> {
        Position::new(key, column, &self.shared.columns).map(|position| position.cell(self.row))
    }

    /// The fields in order.
    #[inline]
    pub fn fields(self) -> impl ExactSizeIterator<Item = Option<&'r str>> + Clone {
        (0..self.len()).map(move |position| self.get(position))
    }

    /// The fields that the row has, as bytes, which is the fastest way to them. A null is empty.
    #[inline]
    pub fn bytes(self) -> impl ExactSizeIterator<Item = &'r [u8]> + Clone {
        self.row.all_bytes()
    }

    /// Each field with its name. With no header and no names, a field is named by its position.
    pub fn pairs(self) -> impl ExactSizeIterator<Item = (Cow<'r, str>, Option<&'r str>)> + Clone {
        let name = move |position: usize| {
            self.shared.names().get(position).map_or_else(|| position.to_string().into(), Cow::from)
        };
        self.fields().enumerate().map(move |(position, field)| (name(position), field))
    }

    /// The record as an ordered map. Two columns of one name are an error, for every record of the file.
    pub fn to_map(self) -> Result<Map<'r>> {
        let columns = &self.shared.columns;
        let twin = |(column, name): (usize, &str)| {
            columns.named(name).first().filter(|&&first| first != column).map(|&first| (first, column))
        };
        match *self.shared.twins.get_or_init(|| columns.names.iter().enumerate().find_map(twin)) {
            Some((first, second)) => {
                let message = format!("column {} has this name too; rename one with `table.names`", first + 1);
                Err(columns.blame(Error::fatal(ErrorKind::Header, message), second).in_file(self.shared.file.as_ref()))
            }
            None => Ok(Map(self)),
        }
    }

    /// Reads the record into a struct or map by the header's names, or into a struct, tuple or sequence by position.
    ///
    /// Text can be borrowed. An empty or null field is `None`. Numbers take the marks that the spec's `values` state,
    /// and spaces around them do not matter. A sequence as the last field takes the rest of the record.
    #[inline]
    pub fn deserialize<T: Deserialize<'r>>(&self) -> Result<T> {
        super::de::deserialize(*self).map_err(|error| error.at_line(self.line()).in_file(self.shared.file.as_ref()))
    }
}

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.fields())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.fields()).finish()
    }
}

/// A record whose names all differ, as a map in column order. It serializes as one.
#[derive(Clone, Copy, Debug)]
pub struct Map<'r>(Record<'r>);

impl<'r> Map<'r> {
    /// The field under this key. `None` if it is null, or if there is none.
    pub fn get(&self, key: &str) -> Option<&'r str> {
        if self.0.shared.names().is_empty() { self.0.get(key.parse().ok()?) } else { self.0.by_name(key) }
    }

    /// The entries in column order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Cow<'r, str>, Option<&'r str>)> + Clone + use<'r> {
        self.0.pairs()
    }
}

impl Serialize for Map<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
