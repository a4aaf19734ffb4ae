//! Which decimal and thousands marks a file's numbers have.

use crate::{
    Error, ErrorKind, Result,
    value::{Marks, may_be_number},
};

/// For the point and for the comma, in that order, what the numbers show of it.
#[derive(Default)]
pub(super) struct MarkEvidence {
    /// Numbers in which it must be the decimal mark.
    decimal: [usize; 2],
    /// Numbers such as `1,234`, in which it may be either mark.
    either: [usize; 2],
    example: Option<String>,
    /// With it as the decimal mark, the numbers that need each thousands mark.
    thousands: [[usize; THOUSANDS]; 2],
    closely_read: usize,
}

/// The ways to write numbers with one decimal mark, in the order of [`Marks::all`].
const THOUSANDS: usize = 4;

impl MarkEvidence {
    /// Returns true if the text is plainly a number. Otherwise it may still be one.
    #[inline]
    pub fn add(&mut self, text: &str) -> bool {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match &digits[whole..] {
            [] => whole > 0,
            [mark @ (b'.' | b','), fraction @ ..] if whole > 0 && fraction.iter().all(u8::is_ascii_digit) => {
                let mark = usize::from(*mark == b',');
                if fraction.len() == 3 && whole <= 3 && digits[0] != b'0' {
                    self.note_either(mark, text);
                } else {
                    self.decimal[mark] += 1;
                }
                true
            }
            _ => {
                self.add_unusual(text);
                false
            }
        }
    }

    fn note_either(&mut self, mark: usize, text: &str) {
        self.either[mark] += 1;
        if self.example.is_none() {
            self.example = Some(text.into());
        }
    }

    fn add_unusual(&mut self, text: &str) {
        // Each takes eight readings, and so many are plenty.
        const MOST: usize = 500;
        if self.closely_read >= MOST || !may_be_number(text) {
            return;
        }
        let fits: Vec<_> = Marks::all().map(|marks| marks.number(text).is_some()).collect();
        let ways = [&fits[..THOUSANDS], &fits[THOUSANDS..]].map(|fits| fits.iter().position(|&fit| fit));
        self.closely_read += 1;
        match ways {
            [Some(0), Some(1)] => return self.note_either(0, text),
            [Some(1), Some(0)] => return self.note_either(1, text),
            [Some(_), None] => self.decimal[0] += 1,
            [None, Some(_)] => self.decimal[1] += 1,
            _ => {}
        }
        for (counts, way) in self.thousands.iter_mut().zip(ways) {
            way.into_iter().for_each(|way| counts[way] += 1);
        }
    }

    pub fn decide(&self, key: &str, is_semicolon_file: bool) -> Result<Marks> {
        let undecided = || {
            let message = format!(
                "the mark in numbers such as this may be the decimal mark or group thousands; set `{key}.decimal` or `{key}.thousands`"
            );
            Error::fatal(ErrorKind::Undecided, message).showing(self.example.as_deref().unwrap_or_default())
        };
        let decimal = match (self.decimal, self.either) {
            ([0, 0], [_, 0]) => 0,
            ([0, 0], [0, _]) if is_semicolon_file => 1,
            ([0, 0], _) => return Err(undecided()),
            ([points, commas], _) => usize::from(commas > points),
        };
        let (other, shown) = (1 - decimal, &self.thousands[decimal]);
        let mut way = (1..THOUSANDS).filter(|&way| shown[way] > 0).max_by_key(|&way| shown[way]).unwrap_or(0);
        if way == 0 && self.either[other] > 0 && self.decimal[other] == 0 {
            // One slip of the pen must not make all other numbers a thousand times larger.
            if 10 * (self.decimal[decimal] + self.either[decimal]) < self.either[other] {
                return Err(undecided());
            }
            way = 1;
        }
        Ok(Marks::all().nth(decimal * THOUSANDS + way).unwrap_or(Marks::PLAIN))
    }
}
