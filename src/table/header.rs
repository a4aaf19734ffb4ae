//! The columns of a table: their names and units, and how a spec's references find them.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{
    Error, ErrorKind, Result,
    error::nearest,
    spec::{Column, ColumnRange, HeaderRole, Names, Selection},
};

/// A name as it is compared where letter case and Unicode form do not matter.
pub(crate) fn loose(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfkc().flat_map(char::to_lowercase).collect() }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    /// A column with no name is named by its number.
    pub names: Vec<Arc<str>>,
    units: Vec<String>,
    /// The columns of each loose name.
    lookup: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Columns {
    /// These columns for a row of another width.
    pub fn resized(&self, width: usize) -> Self {
        let mut columns = Self { units: self.units.clone(), ..Self::compose(&[], None, width) };
        columns.names.iter_mut().zip(&self.names).for_each(|(number, name)| number.clone_from(name));
        columns
    }

    /// Joins the header's rows, whose cells are trimmed. The table is as wide as its last name, or `least_width`.
    pub fn compose(rows: &[(HeaderRole, Vec<String>)], stated: Option<&Names>, least_width: usize) -> Self {
        let of_role = |roles: &'static [HeaderRole]| rows.iter().filter(move |(role, _)| roles.contains(role));
        let naming = || of_role(&[HeaderRole::Name, HeaderRole::Group]).chain(of_role(&[HeaderRole::Suffix]));
        let filled = naming().filter_map(|(_, cells)| cells.iter().rposition(|cell| !cell.is_empty()));
        let stated = stated.map(Names::entries).unwrap_or_default();
        let width =
            filled.chain(stated.iter().map(|&(column, _)| column)).map(|last| last + 1).fold(least_width, usize::max);

        let mut names = vec![String::new(); width];
        for (role, cells) in naming() {
            let mut group = "";
            for (column, name) in names.iter_mut().enumerate() {
                let cell = cells.get(column).map_or("", String::as_str);
                if !cell.is_empty() || *role != HeaderRole::Group {
                    group = cell;
                }
                if !name.is_empty() && !group.is_empty() {
                    name.push(' ');
                }
                name.push_str(group);
            }
        }
        for (column, name) in stated {
            name.clone_into(&mut names[column]);
        }
        let named =
            |(column, name): (usize, String)| if name.is_empty() { (column + 1).to_string() } else { name }.into();
        let units = of_role(&[HeaderRole::Unit])
            .next()
            .map(|(_, cells)| cells.iter().map(|cell| bare_unit(cell).into()).collect());
        Self {
            names: names.into_iter().enumerate().map(named).collect(),
            units: units.unwrap_or_default(),
            lookup: OnceLock::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn unit(&self, column: usize) -> &str {
        self.units.get(column).map_or("", String::as_str)
    }

    /// The one column that has this name.
    pub fn only(&self, name: &str) -> Option<usize> {
        const WORTH_A_TABLE: usize = 32;
        let mut exact =
            (0..self.len()).take_while(|_| self.len() < WORTH_A_TABLE).filter(|&column| *self.names[column] == *name);
        match (exact.next(), exact.next()) {
            (Some(column), None) => Some(column),
            _ => <[_; 1]>::try_from(self.named(name)).ok().map(|[column]| column),
        }
    }

    /// The columns that have this name exactly or, if none has, loosely.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let name = name.trim();
        let exact = |column: &usize| *self.names[*column] == *name;
        let lookup = self.lookup.get_or_init(|| {
            let mut lookup = HashMap::<_, Vec<_>>::default();
            self.names
                .iter()
                .enumerate()
                .for_each(|(column, name)| lookup.entry(loose(name)).or_default().push(column));
            lookup
        });
        let mut found = lookup.get(&loose(name)).cloned().unwrap_or_default();
        if found.iter().any(exact) {
            found.retain(exact);
        }
        found
    }

    /// The position, from 0, of the column that the spec's `key` refers to.
    pub fn find(&self, key: &str, column: &Column) -> Result<usize> {
        let refuse = |problem: String| Err(Error::fatal(ErrorKind::Header, format!("`{key}`: {problem}")));
        let width = self.len();
        match *column {
            Column::Number(0) => Err(Error::spec(key, "columns count from 1")),
            // A selection's larger numbers are cut down to this one.
            Column::Number(i32::MAX) => {
                refuse(format!("there is no such column: the table has {width}; `*` is the last"))
            }
            Column::Number(number) if number.unsigned_abs() as usize > width => {
                refuse(format!("there is no column {number}: the table has {width}; check `dialect.delimiter`"))
            }
            Column::Number(number) if number > 0 => Ok(number as usize - 1),
            Column::Number(number) => Ok(width - number.unsigned_abs() as usize),
            Column::Name(ref name) => match self.only(name).map_or_else(|| self.named(name), |only| vec![only])[..] {
                [only] => Ok(only),
                [] => {
                    let nearest = nearest(name, self.names.iter().map(|name| &**name)).unwrap_or_default();
                    let nearest: String = nearest.chars().take(60).collect();
                    refuse(format!("no column is named {name:?}; the nearest name in the header is {nearest:?}"))
                }
                [first, second, ..] => refuse(format!(
                    "columns {} and {} are both named {name:?}; give a number, or rename one with `table.names`",
                    first + 1,
                    second + 1
                )),
            },
        }
    }

    /// The selected columns, in the order given and each once.
    pub fn select(&self, key: &str, selection: &Selection) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        let mut taken = vec![false; self.len()];
        for ColumnRange { from, to, step } in ranges(key, selection)? {
            let first = match (&from, &to) {
                // A range that is open to the right may be empty.
                (Some(Column::Number(number)), None) if *number > 0 => *number as usize - 1,
                _ => from.as_ref().map_or(Ok(0), |from| self.find(key, from))?,
            };
            let end = to.as_ref().map_or(Ok(self.len()), |to| self.find(key, to).map(|last| last + 1))?;
            if to.is_some() && end <= first {
                return Err(Error::fatal(ErrorKind::Header, format!("`{key}`: the range ends before it starts")));
            }
            columns
                .extend((first..end).step_by(step.unwrap_or(1)).filter(|&at| !std::mem::replace(&mut taken[at], true)));
        }
        Ok(columns)
    }

    /// Marks the error with a column, counted from 0.
    pub fn blame(&self, error: Error, column: usize) -> Error {
        error.at_column(column, self.names.get(column))
    }
}

fn bare_unit(cell: &str) -> &str {
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close).filter(|unit: &&str| !unit.contains(close));
    inside('[', ']').or_else(|| inside('(', ')')).unwrap_or(cell).trim()
}

/// A selection as ranges, checked as far as it can be without a file.
pub(crate) fn ranges(key: &str, selection: &Selection) -> Result<Vec<ColumnRange>> {
    let range = |from: Column, to: Option<Column>, step| ColumnRange { from: Some(from), to, step };
    let parse = |part: &str| {
        let number = |text: &str| text.trim().parse::<u64>().ok().map(|number| number.min(i32::MAX as u64) as i32);
        let (span, step) = match part.split_once('!') {
            Some((span, step)) => (span, Some(number(step)? as usize)),
            None => (part, None),
        };
        let (from, to) = span.split_once('-').unwrap_or((span, span));
        let to = if to.trim() == "*" { None } else { Some(number(to)?.into()) };
        Some(range(number(from)?.into(), to, step))
    };
    let ranges = match selection {
        Selection::List(columns) => {
            columns.iter().map(|column| range(column.clone(), Some(column.clone()), None)).collect()
        }
        Selection::Range(range) => vec![range.clone()],
        Selection::Ranges(text) => text.split(',').map(parse).collect::<Option<_>>().ok_or_else(|| {
            Error::spec(key, format_args!("{text:?} is not like \"2, 4, 7-9, 12-*!2\"; names go in a list"))
        })?,
    };
    if ranges.iter().any(|range| range.step == Some(0) || [&range.from, &range.to].contains(&&Some(Column::Number(0))))
    {
        return Err(Error::spec(key, "columns and steps count from 1"));
    }
    Ok(ranges)
}
