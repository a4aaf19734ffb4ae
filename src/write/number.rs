//! Numbers as the shortest text that reads back the same.

use super::buffer::put_start;

/// Every character that a number's text can hold.
pub(super) const NUMBER_LETTERS: &str = "0123456789+-.einfNa";

pub(super) trait Number: Copy {
    fn put(self, out: &mut Vec<u8>);
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Number for $integer {
            #[inline]
            fn put(self, out: &mut Vec<u8>) {
                match u32::try_from(self) {
                    Ok(small @ ..100_000_000) => put_digits(out, small),
                    _ => out.extend_from_slice(itoa::Buffer::new().format(self).as_bytes()),
                }
            }
        }
    )*};
}

integers!(i64 u64 i128 u128);

impl Number for f32 {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        out.extend_from_slice(zmij::Buffer::new().format(self).as_bytes());
    }
}

impl Number for f64 {
    /// Most readings have few decimals. No two decimals of up to 15 digits are the same float, so one that gives this
    /// float back is its shortest text, and the general search is not needed.
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        const SCALE: u64 = 10_000_000;
        /// Adding this rounds to an integer, which is then the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let size = self.abs();
        let rounded = size * SCALE as f64 + ROUNDER;
        if (rounded - ROUNDER) / SCALE as f64 != size || !((1e-4..1e8).contains(&size) || size == 0.0) {
            return put_any(out, self);
        }
        let scaled = rounded.to_bits() - ROUNDER.to_bits();
        put_start(out, b"-", usize::from(self.is_sign_negative()));
        put_digits(out, (scaled / SCALE) as u32);
        // The first of the eight digits is always zero, and becomes the point.
        let fraction = digits((scaled % SCALE) as u32);
        let len = 8 - (fraction | 0x100).leading_zeros() as usize / 8;
        put_start(out, &(fraction | u64::from_le_bytes(*b".0000000")).to_le_bytes(), len);
    }
}

#[inline(never)]
fn put_any(out: &mut Vec<u8>, number: f64) {
    out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
}

/// `number` is below 10^8.
#[inline(always)]
fn put_digits(out: &mut Vec<u8>, number: u32) {
    let digits = digits(number);
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let text = (digits >> (8 * zeros)) | u64::from_le_bytes(*b"00000000");
    put_start(out, &text.to_le_bytes(), 8 - zeros as usize);
}

/// The eight digits of a number below 10^8, one to a byte, the first in the lowest.
#[inline(always)]
fn digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    tens | (twos - tens * 10) << 8
}

#[cfg(test)]
mod tests {
    use super::Number;

    fn text(number: impl Number) -> String {
        let mut out = Vec::new();
        number.put(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_quick_paths_agree_with_the_general_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [0.0, -0.0, 1e-4, 9.99e-5, 1e8, 99_999_999.999_999_9, f64::MAX, f64::NAN, f64::NEG_INFINITY];
        for float in edges {
            assert_eq!(text(float), zmij::Buffer::new().format(float));
        }
        for round in 0..200_000 {
            let integer = if round < 20_000 { round } else { random.i64(..) >> random.u32(..64) };
            assert_eq!(text(integer), integer.to_string());
            let decimal = integer as f64 / 10f64.powi(random.i32(0..12));
            for float in [decimal, decimal.next_up(), f64::from_bits(random.u64(..))] {
                assert_eq!(text(float), zmij::Buffer::new().format(float));
            }
        }
    }
}
