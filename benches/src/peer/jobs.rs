//! A job for each layout of file.

use foldhash::HashMap;

use super::{
    Job, Row,
    cells::{self, Cell, SECOND},
};
use crate::sums::Sums;

const GOOD: u16 = 192;

#[inline]
fn add(sums: &mut Sums, name_length: usize, time: i64, cell: Cell, quality: u16) {
    match cell {
        Cell::Value(value) => sums.add_sample(name_length, time, value, quality),
        Cell::Nothing => {}
        Cell::Bad => sums.errors += 1,
    }
}

fn names(row: &impl Row) -> Vec<Vec<u8>> {
    row.unquoted().map(|name| name.trim_ascii().to_vec()).collect()
}

/// Every field's length and first byte.
#[derive(Default)]
pub struct Fields<const QUOTED: bool>;

impl<const QUOTED: bool> Job for Fields<QUOTED> {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        if QUOTED {
            row.unquoted().for_each(|field| sums.add_field(field));
        } else {
            row.cells().for_each(|field| sums.add_field(field));
        }
    }
}

/// A time, and then a tag per column. `value` is given the position among the values.
pub struct Columns<T, V, const QUOTED: bool> {
    names: Vec<Vec<u8>>,
    time: T,
    value: V,
}

pub fn columns(time: impl FnMut(&[u8]) -> i64, value: impl Fn(usize, &[u8]) -> Cell) -> impl Job {
    Columns::<_, _, false> { names: Vec::new(), time, value }
}

pub fn quoted_columns(time: impl FnMut(&[u8]) -> i64, value: impl Fn(usize, &[u8]) -> Cell) -> impl Job {
    Columns::<_, _, true> { names: Vec::new(), time, value }
}

/// The most common job: ISO times and floats.
pub fn floats() -> impl Job {
    columns(cells::iso, |_, cell| cells::float(cell))
}

impl<T: FnMut(&[u8]) -> i64, V: Fn(usize, &[u8]) -> Cell, const QUOTED: bool> Columns<T, V, QUOTED> {
    #[inline]
    fn add<'r>(&mut self, mut cells: impl Iterator<Item = &'r [u8]>, sums: &mut Sums) {
        let time = (self.time)(cells.next().unwrap());
        for (position, (name, cell)) in self.names[1..].iter().zip(cells).enumerate() {
            add(sums, name.len(), time, (self.value)(position, cell), GOOD);
        }
    }
}

impl<T: FnMut(&[u8]) -> i64, V: Fn(usize, &[u8]) -> Cell, const QUOTED: bool> Job for Columns<T, V, QUOTED> {
    fn header(&mut self, row: &impl Row) {
        self.names = names(row);
    }

    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        if QUOTED { self.add(row.unquoted(), sums) } else { self.add(row.cells(), sums) }
    }
}

/// A date, a clock, and then a float per column.
#[derive(Default)]
pub struct SplitTime(Vec<Vec<u8>>);

impl Job for SplitTime {
    fn header(&mut self, row: &impl Row) {
        self.0 = names(row);
    }

    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        let time = cells::date_and_clock(row.cell(0), row.cell(1));
        for (name, cell) in self.0.iter().zip(row.cells()).skip(2) {
            add(sums, name.len(), time, cells::float(cell), GOOD);
        }
    }
}

/// The floats of three columns, counted from 0.
pub struct Selected(pub [usize; 3], pub Vec<Vec<u8>>);

impl Job for Selected {
    fn header(&mut self, row: &impl Row) {
        self.1 = names(row);
    }

    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        let time = cells::iso(row.cell(0));
        for column in self.0 {
            add(sums, self.1[column].len(), time, cells::float(row.cell(column)), GOOD);
        }
    }
}

/// `time,flow,note`, where the note is free text.
pub struct Notes;

impl Job for Notes {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        let time = cells::iso(row.cell(0));
        add(sums, "flow".len(), time, cells::float(row.cell(1)), GOOD);
        add(sums, "note".len(), time, cells::text(&row.unescaped(2)), GOOD);
    }
}

/// Gives each tag a number, as any consumer of a reading per row must.
#[derive(Default)]
struct Tags(HashMap<Box<[u8]>, usize>);

impl Tags {
    #[inline]
    fn note(&mut self, name: &[u8]) {
        if !self.0.contains_key(name) {
            self.0.insert(name.into(), self.0.len());
        }
    }
}

/// `tag,time,value,quality`.
#[derive(Default)]
pub struct Readings(Tags);

impl Job for Readings {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        self.0.note(row.cell(0));
        let quality = cells::digits(row.cell(3)) as u16;
        add(sums, row.cell(0).len(), cells::iso(row.cell(1)), cells::float(row.cell(2)), quality);
    }
}

#[inline]
fn add_half_hours<'r>(sums: &mut Sums, meter: usize, mut cells: impl Iterator<Item = &'r [u8]>) {
    let midnight = cells::date_and_clock(cells.next().unwrap(), b"00:00:00");
    for (step, cell) in (0..).zip(cells) {
        add(sums, meter, midnight + step * 1800 * SECOND, cells::float(cell), GOOD);
    }
}

/// A meter, a date, and the day's half hours.
#[derive(Default)]
pub struct Across(Tags);

impl Job for Across {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        self.0.note(row.cell(0));
        add_half_hours(sums, row.cell(0).len(), row.cells().skip(1));
    }
}

/// `200,meter` and, below it, `300,date` and the day's half hours.
#[derive(Default)]
pub struct Ordered(Tags, usize);

impl Job for Ordered {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        if row.cell(0) == b"200" {
            self.0.note(row.cell(1));
            self.1 = row.cell(1).len();
        } else {
            add_half_hours(sums, self.1, row.cells().skip(1));
        }
    }
}

/// `M,key,name` and, anywhere in the file, `R,key,time,value`. The sums count the key's length as the name's.
pub struct Keyed;

impl Job for Keyed {
    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        if row.cell(0) == b"R" {
            add(sums, row.cell(1).len(), cells::iso(row.cell(2)), cells::float(row.cell(3)), GOOD);
        }
    }
}

/// `time,site`, and then a float per column, whose tag is `site.column`.
#[derive(Default)]
pub struct Sites(Tags, Vec<Vec<u8>>);

impl Job for Sites {
    fn header(&mut self, row: &impl Row) {
        self.1 = names(row);
    }

    #[inline]
    fn row(&mut self, row: &impl Row, sums: &mut Sums) {
        let (time, site) = (cells::iso(row.cell(0)), row.cell(1));
        self.0.note(site);
        for (name, cell) in self.1.iter().zip(row.cells()).skip(2) {
            add(sums, site.len() + 1 + name.len(), time, cells::float(cell), GOOD);
        }
    }
}
