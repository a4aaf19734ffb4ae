//! Times and values, read by position from cells whose form is known.

use jiff::{
    civil::DateTime,
    tz::{AmbiguousOffset, Offset, TimeZone},
};

pub const SECOND: i64 = 1_000_000_000;
const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// What a value's cell holds.
pub enum Cell {
    /// As in [`Sums::values`](crate::sums::Sums::values).
    Value(u64),
    Nothing,
    Bad,
}

#[inline]
pub fn digits(text: &[u8]) -> i64 {
    text.iter().fold(0, |number, digit| number * 10 + i64::from(digit & 15))
}

#[inline]
fn pair(text: &[u8], at: usize) -> i8 {
    digits(&text[at..at + 2]) as i8
}

/// A date, and a clock such as `08:15:00`.
#[inline]
fn civil(year: &[u8], month: i8, day: i8, hour: i8, clock: &[u8]) -> DateTime {
    DateTime::new(digits(year) as i16, month, day, hour, pair(clock, 3), pair(clock, 6), 0).unwrap()
}

#[inline]
fn nanos(time: DateTime, offset: Offset) -> i64 {
    offset.to_timestamp(time).unwrap().as_second() * SECOND
}

/// `2025-02-03` and `08:15:00`, in UTC.
#[inline]
pub fn date_and_clock(date: &[u8], clock: &[u8]) -> i64 {
    nanos(civil(&date[..4], pair(date, 5), pair(date, 8), pair(clock, 0), clock), Offset::UTC)
}

/// `2025-02-03T08:15:00`, in UTC, with milliseconds or without.
#[inline]
pub fn iso(text: &[u8]) -> i64 {
    date_and_clock(text, &text[11..]) + text.get(20..23).map_or(0, digits) * 1_000_000
}

/// `03-Feb-2025 08:15:00 PM`, in UTC.
#[inline]
pub fn month_name(text: &[u8]) -> i64 {
    let month = MONTHS.iter().position(|&name| name == &text[3..6]).unwrap() as i8 + 1;
    let hour = pair(text, 12) % 12 + if text[21] == b'P' { 12 } else { 0 };
    nanos(civil(&text[7..11], month, pair(text, 0), hour, &text[12..]), Offset::UTC)
}

/// A reader of rising times such as `03.02.2025 08:15:00` in Berlin.
pub fn berlin() -> impl FnMut(&[u8]) -> i64 {
    let (zone, mut latest) = (TimeZone::get("Europe/Berlin").unwrap(), 0);
    move |text| {
        let time = civil(&text[6..10], pair(text, 3), pair(text, 0), pair(text, 11), &text[11..]);
        latest = match zone.to_ambiguous_timestamp(time).offset() {
            AmbiguousOffset::Unambiguous { offset } => nanos(time, offset),
            AmbiguousOffset::Fold { before, .. } if nanos(time, before) > latest => nanos(time, before),
            AmbiguousOffset::Fold { after, .. } | AmbiguousOffset::Gap { after, .. } => nanos(time, after),
        };
        latest
    }
}

#[inline]
pub fn float(text: &[u8]) -> Cell {
    if text.is_empty() || text == b"NAN" {
        return Cell::Nothing;
    }
    fast_float2::parse(text).map_or(Cell::Bad, |number: f64| Cell::Value(number.to_bits()))
}

#[inline]
pub fn comma_float(text: &[u8]) -> Cell {
    let mut buffer = [0; 24];
    buffer.iter_mut().zip(text).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
    float(&buffer[..text.len()])
}

#[inline]
pub fn grouped_float(text: &[u8]) -> Cell {
    let (mut buffer, mut len) = ([0; 32], 0);
    for &byte in text {
        buffer[len % 32] = byte;
        len += usize::from(byte != b'\'');
    }
    float(&buffer[..len])
}

#[inline]
pub fn integer(text: &[u8]) -> Cell {
    let (sign, magnitude) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    if magnitude.iter().all(u8::is_ascii_digit) { Cell::Value((sign * digits(magnitude)) as u64) } else { Cell::Bad }
}

#[inline]
pub fn text(text: &[u8]) -> Cell {
    str::from_utf8(text).map_or(Cell::Bad, |text| Cell::Value(text.len() as u64))
}

#[inline]
pub fn boolean(text: &[u8]) -> Cell {
    match text {
        b"true" => Cell::Value(1),
        b"false" => Cell::Value(0),
        _ => Cell::Bad,
    }
}
