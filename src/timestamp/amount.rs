//! Times that are numbers: epochs and durations. All of it is exact.

use super::Written;
use crate::{
    Error, ErrorKind, Result, Timestamp,
    decimal::{Decimal, Rounding, divide, plain_product},
    sample::{NANOS_PER_DAY, NANOS_PER_SECOND},
    spec::{Epoch, TimeUnit},
};

impl TimeUnit {
    pub(crate) fn nanos(self) -> i64 {
        match self {
            Self::Ns => 1,
            Self::Us => 1_000,
            Self::Ms => 1_000_000,
            Self::S => NANOS_PER_SECOND,
            Self::Min => 60 * NANOS_PER_SECOND,
            Self::H => 3600 * NANOS_PER_SECOND,
            Self::D => NANOS_PER_DAY,
        }
    }
}

/// A number of `unit`s, in steps of 10^`exponent` nanoseconds, rounded half up.
pub(crate) fn amount(text: &str, decimal: u8, unit: TimeUnit, exponent: i32) -> Result<i128> {
    let unreadable = || Error::new(ErrorKind::Time, "this is no amount of time; check `values.decimal`").showing(text);
    let number = Decimal::parse(text, decimal).ok_or_else(unreadable)?;
    let scaled =
        number.times(Decimal::new(unit.nanos().into(), -exponent)).and_then(|scaled| scaled.integer(Rounding::HalfUp));
    scaled.ok_or_else(|| Timestamp::out_of_range().showing(text))
}

/// The same in nanoseconds, for most texts.
#[inline(always)]
pub(crate) fn plain_amount(text: &[u8], decimal: u8, unit: TimeUnit) -> Option<i64> {
    plain_product(text, decimal, |_| Some(unit.nanos()), Rounding::HalfUp)
}

/// Nanoseconds as a fraction, so that no error builds up over many steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Duration {
    numerator: i128,
    denominator: i128,
}

impl Duration {
    /// A number and a unit, or a rate.
    pub fn parse(key: &str, text: &str, decimal: u8) -> Result<Self> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let per_second = |rate: Decimal, exponent| {
            let (cycles, seconds) =
                rate.times(Decimal::new(1, exponent)).filter(|rate| rate.is_positive())?.fraction()?;
            Some((seconds.checked_mul(NANOS_PER_SECOND.into())?, cycles))
        };
        let fraction = Decimal::parse(number.trim(), decimal).and_then(|amount| {
            let unit = match text[number.len()..].to_lowercase().as_str() {
                "hz" => return per_second(amount, 0),
                "khz" => return per_second(amount, 3),
                "ns" => TimeUnit::Ns,
                "us" | "µs" | "μs" => TimeUnit::Us,
                "ms" => TimeUnit::Ms,
                "s" => TimeUnit::S,
                "min" => TimeUnit::Min,
                "h" => TimeUnit::H,
                "d" => TimeUnit::D,
                _ => return None,
            };
            amount.times(Decimal::new(unit.nanos().into(), 0))?.fraction()
        });
        let (numerator, denominator) = fraction.ok_or_else(|| {
            let message =
                format!("`{key}` must give a number and one of ns, us, ms, s, min, h, d or Hz, such as \"15min\"");
            Error::new(ErrorKind::Time, message).showing(text)
        })?;
        let (mut common, mut rest) = (denominator, numerator.abs());
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        Ok(Self { numerator: numerator / common, denominator: denominator / common })
    }

    /// As [`Self::parse`], for the time between samples.
    pub fn parse_step(key: &str, text: &str, decimal: u8) -> Result<Self> {
        let zero = || Error::new(ErrorKind::Time, format!("`{key}` must not be zero")).showing(text);
        Some(Self::parse(key, text, decimal)?).filter(|step| step.numerator != 0).ok_or_else(zero)
    }

    /// This many steps in nanoseconds, rounded half up.
    #[inline]
    pub fn times(self, count: i64) -> Result<i64> {
        let nanos = self
            .numerator
            .checked_mul(count.into())
            .and_then(|product| divide(product, self.denominator, Rounding::HalfUp));
        nanos.and_then(|nanos| nanos.try_into().ok()).ok_or_else(Timestamp::out_of_range)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct EpochRule {
    pub epoch: Epoch,
    pub scale: Decimal,
    pub decimal: u8,
}

/// The unit, in nanoseconds, of an epoch time with this many digits.
pub(crate) fn unit_by_length(digits: usize) -> Option<i64> {
    matches!(digits, 10 | 13 | 16 | 19).then(|| 10_i64.pow(19 - digits as u32))
}

const DAY_MILLIS: i64 = 86_400_000;

/// Spreadsheets count a 29 February 1900, so earlier days are one off; they are no real readings.
const FIRST_MILLIS: i64 = 61 * DAY_MILLIS;

#[inline(always)]
fn spreadsheet_nanos(millis: i64) -> Option<i64> {
    (millis - 25_569 * DAY_MILLIS).checked_mul(1_000_000).filter(|_| millis >= FIRST_MILLIS)
}

impl EpochRule {
    #[inline(always)]
    fn unit(&self, digits: usize) -> Option<i64> {
        match self.epoch {
            Epoch::S => Some(NANOS_PER_SECOND),
            Epoch::Ms => Some(1_000_000),
            Epoch::Us => Some(1_000),
            Epoch::Ns => Some(1),
            Epoch::Auto | Epoch::Digits => unit_by_length(digits),
            Epoch::Excel => None,
        }
    }

    #[inline(always)]
    fn cut(&self, nanos: i64) -> i64 {
        if self.epoch == Epoch::Digits { nanos - nanos % 1000 } else { nanos }
    }

    /// What [`Self::read`] gives for most texts, as [`Self::written`] takes it.
    #[inline(always)]
    pub fn read_plain(&self, text: &[u8]) -> Option<i64> {
        match self.epoch {
            _ if self.scale != Decimal::ONE => None,
            Epoch::Excel => {
                spreadsheet_nanos(plain_product(text, self.decimal, |_| Some(DAY_MILLIS), Rounding::HalfUp)?)
            }
            _ => Some(self.cut(plain_product(text, self.decimal, |digits| self.unit(digits), Rounding::Down)?)),
        }
    }

    #[inline(always)]
    pub fn written(&self, nanos: i64) -> Written {
        if self.epoch == Epoch::Excel { Written::Wall(nanos) } else { Written::Instant(nanos) }
    }

    pub fn read(&self, text: &str) -> Result<Written> {
        let number = Decimal::parse(text, self.decimal)
            .ok_or_else(|| Error::new(ErrorKind::Time, "this is no number, as `time.epoch` expects"))?;
        let scaled =
            |unit: i64, rounding| number.times(self.scale)?.times(Decimal::new(unit.into(), 0))?.integer(rounding);
        let in_range =
            |nanos: Option<i128>| nanos.and_then(|nanos| i64::try_from(nanos).ok()).ok_or_else(Timestamp::out_of_range);
        if self.epoch == Epoch::Excel {
            let millis = scaled(DAY_MILLIS, Rounding::HalfUp).filter(|&millis| millis >= FIRST_MILLIS.into());
            let too_early =
                || Error::new(ErrorKind::Time, "this is no day number from March 1900 on; check `time.epoch`");
            let nanos = spreadsheet_nanos(in_range(Some(millis.ok_or_else(too_early)?))?);
            return nanos.map(Written::Wall).ok_or_else(Timestamp::out_of_range);
        }
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let unit = self
            .unit(digits)
            .filter(|_| !matches!(self.epoch, Epoch::Auto | Epoch::Digits) || !text.contains(['e', 'E']));
        let unit = unit.ok_or_else(|| {
            Error::new(ErrorKind::Time, "it has not 10, 13, 16 or 19 digits; state its unit in `time.epoch`")
        })?;
        in_range(scaled(unit, Rounding::Down)).map(|nanos| Written::Instant(self.cut(nanos)))
    }
}
