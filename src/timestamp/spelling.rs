//! Reads the usual spellings of a time with no pattern. Roles follow from the text's shape, never from its digits.

use super::{
    cursor::Cursor,
    shape::{Field, Place, Shape, ZoneMark},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    /// Day first, where the order is open.
    pub shape: Shape,
    pub has_date: bool,
    pub has_clock: bool,
    /// The mark between the day and the month, where both are small numbers and come first.
    pub open_order: Option<u8>,
}

impl Spelling {
    pub fn of(text: &str) -> Option<Self> {
        let (cursor, mut spelling) = (&mut Cursor::new(text), Self::default());
        if let Some(weekday) = cursor.weekday_name(3) {
            spelling.shape.weekday = Some(weekday);
            cursor.one_of(b",.");
            cursor.spaces();
        }
        if spelling.attempt(cursor, Self::date) {
            spelling.attempt(cursor, |this, cursor| {
                let after_t = cursor.one_of(b"Tt").is_some();
                (after_t || gap(cursor)).then_some(())?;
                this.clock(cursor, after_t)
            });
        } else {
            spelling.clock(cursor, false)?;
            spelling.attempt(cursor, |this, cursor| gap(cursor).then(|| this.date(cursor))?);
        }
        if spelling.has_clock {
            spelling.attempt(cursor, Self::zone);
        }
        // C's `asctime` and Unix `date` put the year last.
        if spelling.has_date && spelling.shape[Field::Year].len() == 0 {
            cursor.spaces();
            spelling.shape[Field::Year] = cursor.run(&[4])?;
        }
        cursor.is_done().then_some(spelling)
    }

    pub fn month_first(mut self) -> Shape {
        self.shape.digits.swap(Field::Day as usize, Field::Month as usize);
        self.shape
    }

    fn attempt(
        &mut self,
        cursor: &mut Cursor<'_>,
        read: impl FnOnce(&mut Self, &mut Cursor<'_>) -> Option<()>,
    ) -> bool {
        let mut tried = *self;
        cursor.attempt(|cursor| read(&mut tried, cursor)).map(|()| *self = tried).is_some()
    }

    fn date(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        self.has_date = true;
        if let Some(month) = cursor.month_name() {
            self.shape.month_name = Some(month);
            return self.after_leading_month(cursor);
        }
        let first = cursor.run(&[1, 2, 4, 8, 12, 14])?;
        match first.len() {
            1 | 2 => self.after_small_number(cursor, first),
            4 => self.after_year(cursor, first),
            _ => {
                self.shape[Field::Year] = Place { start: first.start, end: first.start + 4 };
                self.pairs(
                    Place { start: first.start + 4, end: first.end },
                    &[Field::Month, Field::Day, Field::Hour, Field::Minute, Field::Second],
                );
                self.has_clock |= first.len() > 8;
                Some(())
            }
        }
    }

    fn pairs(&mut self, digits: Place, fields: &[Field]) {
        for (start, &field) in (digits.start..digits.end).step_by(2).zip(fields) {
            self.shape[field] = Place { start, end: start + 2 };
        }
    }

    fn after_year(&mut self, cursor: &mut Cursor<'_>, year: Place) -> Option<()> {
        self.shape[Field::Year] = year;
        if cursor.eat("年") {
            self.shape[Field::Month] = cursor.run(&[1, 2]).filter(|_| cursor.eat("月"))?;
            self.shape[Field::Day] = cursor.run(&[1, 2]).filter(|_| cursor.eat("日"))?;
            return Some(());
        }
        let mark = cursor.one_of(b"-/. ")?;
        cursor.spaces();
        match cursor.month_name() {
            Some(month) => self.shape.month_name = Some(month),
            None => self.shape[Field::Month] = cursor.run(&[1, 2])?,
        }
        if cursor.is_done() && mark == b'-' {
            return Some(());
        }
        cursor.one_of(&[mark])?;
        cursor.spaces();
        self.shape[Field::Day] = cursor.run(&[1, 2])?;
        if mark == b'.' {
            cursor.eat(".");
        }
        Some(())
    }

    fn after_small_number(&mut self, cursor: &mut Cursor<'_>, first: Place) -> Option<()> {
        self.shape[Field::Day] = first;
        cursor.ordinal_ending();
        let mark = cursor.one_of(b"-/.");
        cursor.spaces();
        if let Some(month) = cursor.month_name() {
            self.shape.month_name = Some(month);
            cursor.one_of(b"-/.,");
        } else {
            self.shape[Field::Month] = cursor.run(&[1, 2])?;
            self.open_order = Some(cursor.one_of(&[mark?])?);
        }
        self.trailing_year(cursor)
    }

    fn after_leading_month(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.one_of(b"-/.");
        cursor.spaces();
        if let Some(year) = cursor.run(&[4]) {
            self.shape[Field::Year] = year;
            return Some(());
        }
        self.shape[Field::Day] = cursor.run(&[1, 2])?;
        cursor.ordinal_ending();
        self.attempt(cursor, |this, cursor| {
            cursor.one_of(b"-/,");
            this.trailing_year(cursor).filter(|()| !cursor.rest().starts_with(b":") || this.shape.first_year.is_none())
        });
        Some(())
    }

    fn trailing_year(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.spaces();
        let year = cursor.run(&[2, 4])?;
        (self.shape[Field::Year], self.shape.first_year) = (year, (year.len() == 2).then_some(1969));
        Some(())
    }

    fn clock(&mut self, cursor: &mut Cursor<'_>, after_t: bool) -> Option<()> {
        (!self.has_clock).then_some(())?;
        self.has_clock = true;
        let first = cursor.run(if self.has_date { &[1, 2, 4, 6] } else { &[1, 2] })?;
        let mut is_whole = after_t || first.len() > 2;
        if first.len() > 2 {
            // After a month's name, four digits are the year.
            (self.shape[Field::Year].len() > 0).then_some(())?;
            self.pairs(first, &[Field::Hour, Field::Minute, Field::Second]);
        } else {
            self.shape[Field::Hour] = first;
            // Alone, or after ISO's `T`, `12.30` is a number or a fraction of an hour.
            if let Some(mark) = cursor.one_of(if self.has_date && !after_t { b":.-" } else { b":" }) {
                self.shape[Field::Minute] = cursor.run(if mark == b':' { &[1, 2] } else { &[2] })?;
                self.shape[Field::Second] = cursor
                    .attempt(|cursor| cursor.one_of(&[mark]).and_then(|_| cursor.run(&[1, 2])))
                    .unwrap_or_default();
                is_whole = true;
            }
        }
        if self.shape[Field::Second].len() > 0 {
            // After a colon, only three digits are surely milliseconds.
            let millis =
                |cursor: &mut Cursor<'_>| cursor.attempt(|cursor| cursor.eat(":").then(|| cursor.run(&[3]))?);
            self.shape[Field::Fraction] = cursor.fraction().or_else(|| millis(cursor)).unwrap_or_default();
        }
        self.shape.afternoon = cursor.attempt(|cursor| {
            cursor.spaces();
            cursor.meridiem(false).filter(|_| !cursor.rest().first().is_some_and(u8::is_ascii_alphabetic))
        });
        (is_whole || self.shape.afternoon.is_some()).then_some(())
    }

    fn zone(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.spaces();
        self.shape.zone = cursor.zone()?;
        if let ZoneMark::Offset(_) = self.shape.zone {
            // A name after an offset adds nothing: `+01:00[Europe/Paris]`, `+0100 (CET)`, `+0100 CET`.
            cursor.attempt(|cursor| {
                cursor.spaces();
                let close = match cursor.one_of(b"[(") {
                    Some(open) => {
                        if open == b'[' {
                            b']'
                        } else {
                            b')'
                        }
                    }
                    None => {
                        return cursor
                            .rest()
                            .first()
                            .filter(|first| first.is_ascii_uppercase())
                            .and_then(|_| cursor.zone())
                            .map(drop);
                    }
                };
                cursor.at += memchr::memchr(close, cursor.rest())? + 1;
                Some(())
            });
        }
        Some(())
    }
}

/// What people put between a date and a time of day.
fn gap(cursor: &mut Cursor<'_>) -> bool {
    let (before, mark) = (cursor.spaces(), cursor.one_of(b",_-:").is_some() || cursor.eat("at "));
    cursor.spaces() | before | mark
}
