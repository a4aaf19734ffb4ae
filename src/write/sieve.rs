//! Tells quickly which fields can be written as they are, or just between quotes.

/// Where in a field a byte calls for a closer look.
pub(super) const ANYWHERE: u8 = 1;
pub(super) const FIRST: u8 = 2;
pub(super) const LAST: u8 = 4;

/// A one in each byte of a word.
const ONES: u64 = u64::MAX / 0xFF;

pub(super) struct Sieve {
    classes: [u8; 256],
    /// The other bytes from the space on that count anywhere, each spread over a word, if they are few.
    few: Option<[u64; 3]>,
    /// Spread over a word.
    delimiter: u64,
    quote: u8,
}

/// Each is zero unless the text has such a byte.
#[derive(Clone, Copy, Default)]
struct Found {
    delimiters: u64,
    others: u64,
}

impl Sieve {
    /// `quoting` is a delimiter, and the quote that is all it calls for. The controls below the space always count.
    pub fn new(mut classes: [u8; 256], quoting: Option<(u8, u8)>) -> Self {
        classes[..0x20].fill(ANYWHERE);
        let (delimiter, quote) = quoting.unwrap_or_default();
        let mut suspects =
            (b' '..=0xFF).filter(|&byte| classes[usize::from(byte)] & ANYWHERE != 0 && byte != delimiter);
        let few = [(); 3].map(|()| ONES * u64::from(suspects.next().unwrap_or(0)));
        Self { few: suspects.next().is_none().then_some(few), classes, delimiter: ONES * u64::from(delimiter), quote }
    }

    #[inline(always)]
    fn class(&self, byte: u8) -> u8 {
        self.classes[usize::from(byte)]
    }

    /// The first position from `from` on whose byte counts anywhere.
    pub fn next_suspect(&self, text: &str, from: usize) -> Option<usize> {
        text.as_bytes()[from..].iter().position(|&byte| self.class(byte) & ANYWHERE != 0).map(|found| from + found)
    }

    #[inline(always)]
    fn sift(&self, &[a, b, c]: &[u64; 3], found: Found, word: u64) -> Found {
        // Some byte's top bit is set just if some byte is below the limit.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
        Found {
            delimiters: found.delimiters | below(word ^ self.delimiter, 1),
            others: found.others | below(word, 0x20) | below(word ^ a, 1) | below(word ^ b, 1) | below(word ^ c, 1),
        }
    }

    /// Appends the field and returns true, unless it is empty or one of its bytes calls for a closer look.
    #[inline]
    pub fn put_plain(&self, out: &mut Vec<u8>, text: &str) -> bool {
        let (bytes, len) = (text.as_bytes(), text.len());
        let (&[first, .., last] | &[first @ last]) = bytes else { return false };
        if (self.class(first) & FIRST) | (self.class(last) & LAST) != 0 {
            return false;
        }
        let Some(few) = &self.few else {
            let is_plain = self.next_suspect(text, 0).is_none();
            out.extend_from_slice(if is_plain { bytes } else { &[] });
            return is_plain;
        };
        if let (Some(end), 9..) = (bytes.last_chunk(), len) {
            let words = bytes.as_chunks().0.iter().chain([end]).map(|&word| u64::from_le_bytes(word));
            let found = words.fold(Found::default(), |found, word| self.sift(few, found, word));
            if found.others == 0 && found.delimiters == 0 {
                out.extend_from_slice(bytes);
            } else if found.others == 0 {
                out.push(self.quote);
                out.extend_from_slice(bytes);
                out.push(self.quote);
            }
            return found.others == 0;
        }
        // Pieces that overlap cover a short text, and are quicker to copy than a length that varies.
        let word = match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((&start, &end)) => {
                u64::from(u32::from_le_bytes(start)) | u64::from(u32::from_le_bytes(end)) << (8 * (len - 4))
            }
            None => [0, len / 2, len - 1].iter().fold(0, |word, &at| word | u64::from(bytes[at]) << (8 * at)),
        };
        let filling = u64::MAX << (8 * len - 1) << 1;
        let found = self.sift(few, Found::default(), word | filling);
        if found.others == 0 {
            let (start, quotes) = (out.len(), usize::from(found.delimiters != 0));
            out.extend_from_slice(&[self.quote; 10]);
            out[start + quotes..][..8]
                .copy_from_slice(&(word | ((ONES * u64::from(self.quote)) & filling)).to_le_bytes());
            out.truncate(start + len + 2 * quotes);
        }
        found.others == 0
    }
}
