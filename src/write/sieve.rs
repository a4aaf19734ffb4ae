//! Tells quickly which fields can be written as they are.

/// Where in a field a byte calls for a closer look.
pub(super) const ANYWHERE: u8 = 1;
pub(super) const FIRST: u8 = 2;
pub(super) const LAST: u8 = 4;

/// A one in each byte of a word.
const ONES: u64 = u64::MAX / 0xFF;

pub(super) struct Sieve {
    classes: [u8; 256],
    /// The bytes from the space on that count anywhere, each spread over a word, if they are few.
    few: Option<[u64; 3]>,
}

impl Sieve {
    /// The control characters below the space always count.
    pub fn new(mut classes: [u8; 256]) -> Self {
        classes[..0x20].fill(ANYWHERE);
        let mut suspects = (b' '..=0xFF).filter(|&byte| classes[usize::from(byte)] & ANYWHERE != 0);
        let few = [(); 3].map(|()| ONES * u64::from(suspects.next().unwrap_or(0)));
        Self { few: suspects.next().is_none().then_some(few), classes }
    }

    #[inline(always)]
    fn class(&self, byte: u8) -> u8 {
        self.classes[usize::from(byte)]
    }

    /// The first position from `from` on whose byte counts anywhere.
    pub fn next_suspect(&self, text: &str, from: usize) -> Option<usize> {
        text.as_bytes()[from..].iter().position(|&byte| self.class(byte) & ANYWHERE != 0).map(|found| from + found)
    }

    /// Appends the text and returns true, if it is not empty and none of its bytes calls for a closer look.
    #[inline]
    pub fn put_plain(&self, out: &mut Vec<u8>, text: &str) -> bool {
        let (bytes, len) = (text.as_bytes(), text.len());
        let (&[first, .., last] | &[first @ last]) = bytes else { return false };
        if (self.class(first) & FIRST) | (self.class(last) & LAST) != 0 {
            return false;
        }
        let is_plain = match (&self.few, bytes.first_chunk().zip(bytes.last_chunk()), bytes.last_chunk()) {
            (Some(few), Some((start, end)), _) if len <= 8 => {
                // Two halves that overlap cover the text, and are quicker to copy than a length that varies.
                let [low, high] = [start, end].map(|&half| u64::from(u32::from_le_bytes(half)));
                if !is_clean(few, low | high << 32) {
                    return false;
                }
                put_start(out, (low | high << (8 * (len - 4))).to_le_bytes(), len);
                return true;
            }
            (Some(few), _, Some(end)) => {
                bytes.as_chunks().0.iter().chain([end]).all(|&word| is_clean(few, u64::from_le_bytes(word)))
            }
            _ => self.next_suspect(text, 0).is_none(),
        };
        if is_plain {
            out.extend_from_slice(bytes);
        }
        is_plain
    }
}

#[inline(always)]
fn put_start(out: &mut Vec<u8>, bytes: [u8; 8], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

#[inline(always)]
fn is_clean(&[a, b, c]: &[u64; 3], word: u64) -> bool {
    // Some byte's top bit is set just if some byte is below the limit.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    (below(word, 0x20) | below(word ^ a, 1) | below(word ^ b, 1) | below(word ^ c, 1)) & (ONES * 0x80) == 0
}
