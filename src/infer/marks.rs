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
    pub fn add(&mut self, text: &str) -> bool {
        let is_plain = self.add_plain(text.as_bytes());
        if !is_plain {
            self.add_unusual(text);
        }
        is_plain
    }

    /// False, with nothing added, unless the text is digits with at most a sign and one mark.
    #[inline]
    pub fn add_plain(&mut self, text: &[u8]) -> bool {
        let digits = &text[usize::from(text.first() == Some(&b'-'))..];
        // Sums, and no branch, since the mark's place differs from cell to cell.
        let (mut others, mut whole) = (0, 0);
        for (place, byte) in digits.iter().enumerate() {
            let is_other = usize::from(!byte.is_ascii_digit());
            (others, whole) = (others + is_other, whole + is_other * place);
        }
        match (others, digits.get(whole)) {
            (0, first) => first.is_some(),
            (1, Some(&mark @ (b'.' | b','))) if whole > 0 => {
                let is_either = (digits.len() == whole + 4) & (whole <= 3) & (digits[0] != b'0');
                self.note(usize::from(mark == b','), is_either, text);
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn note(&mut self, mark: usize, is_either: bool, text: &[u8]) {
        self.either[mark] += usize::from(is_either);
        self.decimal[mark] += usize::from(!is_either);
        if self.example.is_none() && is_either {
            self.example = Some(String::from_utf8_lossy(text).into());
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
            [Some(0), Some(1)] => return self.note(0, true, text.as_bytes()),
            [Some(1), Some(0)] => return self.note(1, true, text.as_bytes()),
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
