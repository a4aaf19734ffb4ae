//! Where the parts of a time are in its text, and the wall-clock time that they make.

use time::{Date, Month};

use crate::{
    Error, ErrorKind, Result, Timestamp,
    sample::{NANOS_PER_DAY, NANOS_PER_SECOND},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Year,
    Month,
    Day,
    DayOfYear,
    Hour,
    Minute,
    Second,
    /// A count of milliseconds.
    Millis,
    Fraction,
    /// Digits that say nothing new, such as a weekday's number.
    Ignored,
}

/// A range of the text. An empty one stands for a part that is absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn len(self) -> usize {
        self.end - self.start
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ZoneMark {
    #[default]
    Absent,
    /// In seconds.
    Offset(i32),
    Name(Place),
}

/// Texts that differ only in their digits, those of an offset aside, have the same shape.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub digits: [Place; Field::Ignored as usize + 1],
    /// For a year of two digits, the first year that it can stand for.
    pub first_year: Option<u32>,
    pub month_name: Option<u32>,
    /// From 0 for Monday.
    pub weekday: Option<u8>,
    pub afternoon: Option<bool>,
    pub zone: ZoneMark,
}

impl std::ops::Index<Field> for Shape {
    type Output = Place;

    fn index(&self, field: Field) -> &Place {
        &self.digits[field as usize]
    }
}

impl std::ops::IndexMut<Field> for Shape {
    fn index_mut(&mut self, field: Field) -> &mut Place {
        &mut self.digits[field as usize]
    }
}

const UNIX_EPOCH_JULIAN_DAY: i32 = 2_440_588;

#[cold]
fn impossible(what: &'static str) -> Error {
    Error::new(ErrorKind::Time, what)
}

impl Shape {
    #[inline]
    pub fn number(&self, text: &[u8], field: Field) -> Option<u32> {
        let Place { start, end } = self[field];
        (start < end)
            .then(|| text[start..end].iter().take(9).fold(0, |number, digit| number * 10 + u32::from(digit & 15)))
    }

    pub fn date(&self, text: &[u8]) -> Result<Date> {
        let number = |field| self.number(text, field);
        let year = match (number(Field::Year), self.first_year) {
            (Some(short), Some(first)) => first + (short + 100 - first % 100) % 100,
            (year, _) => year.unwrap_or(1970),
        };
        let (month, day) = (self.month_name.or(number(Field::Month)), number(Field::Day));
        let date = match number(Field::DayOfYear) {
            Some(ordinal) => Date::from_ordinal_date(year as i32, ordinal as u16).ok().filter(|date| {
                month.is_none_or(|month| month == date.month() as u32)
                    && day.is_none_or(|day| day == u32::from(date.day()))
            }),
            None => Month::try_from(month.unwrap_or(1) as u8)
                .and_then(|month| Date::from_calendar_date(year as i32, month, day.unwrap_or(1) as u8))
                .ok(),
        };
        let date =
            date.ok_or_else(|| impossible("there is no such date; check the order of day and month in `time.format`"))?;
        if self.weekday.is_some_and(|weekday| weekday != date.weekday().number_days_from_monday()) {
            return Err(impossible("the date is not on that weekday; check `time.format`"));
        }
        Ok(date)
    }

    /// Nanoseconds since midnight.
    pub fn clock(&self, text: &[u8]) -> Result<i64> {
        let number = |field| i64::from(self.number(text, field).unwrap_or(0));
        let (minute, second) = (number(Field::Minute), number(Field::Second));
        let hour = match (number(Field::Hour), self.afternoon) {
            (hour, None) | (hour @ 13..=23, Some(true)) => hour,
            (hour @ 0..=12, Some(false)) => hour % 12,
            (hour @ 1..=12, Some(true)) => hour % 12 + 12,
            _ => return Err(impossible("the hour does not fit its AM or PM")),
        };
        let nanos =
            number(Field::Millis) * 1_000_000 + number(Field::Fraction) * fraction_unit(self[Field::Fraction].len());
        let clock = (hour * 3600 + minute * 60 + second) * NANOS_PER_SECOND + nanos;
        if minute > 59 || second > 59 || clock > NANOS_PER_DAY {
            return Err(impossible("there is no such time of day"));
        }
        Ok(clock)
    }

    /// Nanoseconds from 1970 to the date and time that the text shows, as if they were UTC.
    pub fn wall(&self, text: &[u8]) -> Result<i64> {
        let days = i128::from(self.date(text)?.to_julian_day() - UNIX_EPOCH_JULIAN_DAY);
        (days * i128::from(NANOS_PER_DAY) + i128::from(self.clock(text)?))
            .try_into()
            .map_err(|_| Timestamp::out_of_range())
    }
}

/// The nanoseconds that the last of this many fraction digits stands for, the first nine counting.
pub(super) fn fraction_unit(digits: usize) -> i64 {
    const UNITS: [i64; 10] = [0, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
    UNITS[digits.min(9)]
}
