//! The general reader of numbers: any marks, any length, every type.

use std::borrow::Cow;

use crate::{
    Error, Result, Value,
    decimal::{Decimal, Rounding, split_sign},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marks {
    pub decimal: u8,
    pub thousands: Option<u8>,
}

impl Marks {
    pub const PLAIN: Self = Self { decimal: b'.', thousands: None };

    /// Every way to write numbers, the point's first.
    pub fn all() -> impl Iterator<Item = Self> {
        let of =
            |decimal, other| [None, Some(other), Some(b' '), Some(b'\'')].map(|thousands| Self { decimal, thousands });
        of(b'.', b',').into_iter().chain(of(b',', b'.'))
    }

    /// With one mark stated, there is no thousands mark unless it is that one.
    pub fn new(key: &str, decimal: Option<char>, thousands: Option<char>) -> Result<Self> {
        let group = |mark: char| {
            thousands_mark(mark).ok_or_else(|| {
                Error::spec(&format!("{key}.thousands"), "use a point, a comma, an apostrophe or a space")
            })
        };
        let thousands = thousands.map(group).transpose()?;
        match decimal.unwrap_or(if thousands == Some(b'.') { ',' } else { '.' }) {
            mark @ ('.' | ',') if thousands != Some(mark as u8) => Ok(Self { decimal: mark as u8, thousands }),
            _ => Err(Error::spec(&format!("{key}.decimal"), "use a point or a comma, and not the thousands mark")),
        }
    }

    /// The number's text as Rust writes numbers, if its marks are in their places. Its other syntax is not checked.
    #[inline]
    pub fn plain(self, text: &str) -> Option<Cow<'_, str>> {
        // Rules out most words at once, `NaN` among them.
        let (negative, digits) = split_sign(text);
        match digits.as_bytes().first()? {
            b'0'..=b'9' | b'.' | b',' | b'i' | b'I' => {}
            _ => return (digits == "∞").then_some(if negative { "-inf" } else { "inf" }.into()),
        }
        if self == Self::PLAIN && !text.starts_with('−') {
            return Some(text.into());
        }
        let (mut plain, mut group, mut grouped) = (String::from(if negative { "-" } else { "" }), 0, false);
        let mut letters = digits.chars().peekable();
        while let Some(letter) = letters.next_if(|&next| {
            next.is_ascii_digit() || (self.thousands.is_some() && thousands_mark(next) == self.thousands)
        }) {
            if letter.is_ascii_digit() {
                plain.push(letter);
                group += 1;
            } else if group == 3 && grouped || (1..=3).contains(&group) && !grouped && !digits.starts_with('0') {
                (group, grouped) = (0, true);
            } else {
                return None;
            }
        }
        for letter in letters {
            plain.push(match letter {
                _ if letter == char::from(self.decimal) => '.',
                '.' => return None,
                '−' => '-',
                _ => letter,
            });
        }
        (!grouped || group == 3).then_some(plain.into())
    }

    /// The number that the text is, as `f64` unless it is an integer that only `i64` or `u64` holds exactly.
    /// One too large for `f64` is infinite.
    #[inline]
    pub fn number(self, text: &str) -> Option<Value<&'static str>> {
        const EXACT: f64 = (1_u64 << 53) as f64;
        let plain = self.plain(text)?;
        let float: f64 = fast_float2::parse(plain.as_bytes()).ok()?;
        let inexact = (float.abs() >= EXACT)
            .then(|| plain.parse::<i128>().ok())
            .flatten()
            .filter(|&integer| integer != float as i128);
        let integer = inexact
            .and_then(|integer| i64::try_from(integer).map(Value::I64).or(u64::try_from(integer).map(Value::U64)).ok());
        Some(integer.unwrap_or(Value::F64(float)))
    }

    pub fn single(self, text: &str) -> Option<f32> {
        fast_float2::parse(self.plain(text)?.as_bytes()).ok()
    }

    /// `None` for a number with a fraction other than zero, or of more than 38 digits.
    pub fn integer(self, text: &str) -> Option<i128> {
        Decimal::parse(&self.plain(text)?, b'.')?.integer(Rounding::Exact)
    }
}

/// Whether the text is a number under any marks.
pub(crate) fn is_number(text: &str) -> bool {
    Marks::PLAIN.plain(text).is_some() && Marks::all().any(|marks| marks.number(text).is_some())
}

fn thousands_mark(mark: char) -> Option<u8> {
    match mark {
        '.' | ',' => Some(mark as u8),
        '\'' | '’' => Some(b'\''),
        ' ' | '\u{A0}' | '\u{202F}' | '\u{2009}' => Some(b' '),
        _ => None,
    }
}
