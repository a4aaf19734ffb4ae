//! From the cells that name a row's tags to the first of its slots.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::{HashMap, fast::RandomState};

/// A key of up to 31 bytes, padded with zeros, and its length.
#[derive(Clone, Copy, Eq)]
struct ShortKey([u64; 4]);

impl ShortKey {
    /// Its length is that of no key.
    const NONE: Self = Self([u64::MAX; 4]);

    /// The first `len` bytes of `window`. No byte is handled alone.
    #[inline(always)]
    fn new(window: &[u8; 32], len: usize) -> Option<Self> {
        static KEPT: [u8; 64] = {
            let mut kept = [0; 64];
            kept.split_at_mut(32).0.copy_from_slice(&[0xFF; 32]);
            kept
        };
        let (kept, window) = (KEPT[1 + 31_usize.checked_sub(len)?..][..32].as_chunks().0, window.as_chunks().0);
        let word = |at: usize| u64::from_le_bytes(window[at]) & u64::from_le_bytes(kept[at]);
        Some(Self([word(0), word(1), word(2), word(3) | (len as u64) << 56]))
    }
}

impl PartialEq for ShortKey {
    /// With no branch between the words.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |difference, (own, other)| difference | own ^ other) == 0
    }
}

impl Hash for ShortKey {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.0[0]) << 64 | u128::from(self.0[1]));
        state.write_u128(u128::from(self.0[2]) << 64 | u128::from(self.0[3]));
    }
}

/// A table so sparse that the first probe nearly always decides, which halves the time of a general map.
#[derive(Default)]
struct ShortKeys {
    entries: Vec<(ShortKey, u32)>,
    /// Positions in `entries`, or [`Self::VACANT`]. Their number is a power of two, or none.
    buckets: Vec<u32>,
    hasher: RandomState,
}

impl ShortKeys {
    const VACANT: u32 = u32::MAX;

    /// The key's bucket, or the vacant one that it would take, and its value.
    #[inline(always)]
    fn find(&self, key: ShortKey) -> (usize, Option<u32>) {
        self.find_from(self.hasher.hash_one(key) as usize, &key)
    }

    #[inline(always)]
    fn find_from(&self, mut bucket: usize, key: &ShortKey) -> (usize, Option<u32>) {
        loop {
            bucket &= self.buckets.len().wrapping_sub(1);
            match self.buckets.get(bucket).and_then(|&position| self.entries.get(position as usize)) {
                Some((held, _)) if held != key => bucket += 1,
                entry => return (bucket, entry.map(|&(_, value)| value)),
            }
        }
    }

    /// For a key that is not there yet.
    fn insert(&mut self, key: ShortKey, value: u32) {
        self.entries.push((key, value));
        let mut unplaced = self.entries.len() - 1;
        // A large table is kept denser, since missing the cache costs more than probing does.
        let wanted = (8 * self.entries.len()).clamp(256, 1 << 16).max(2 * self.entries.len());
        if self.buckets.len() < wanted {
            (self.buckets, unplaced) = (vec![Self::VACANT; wanted.next_power_of_two()], 0);
        }
        for position in unplaced..self.entries.len() {
            let (bucket, _) = self.find(self.entries[position].0);
            self.buckets[bucket] = position as u32;
        }
    }
}

#[derive(Default)]
pub(super) struct Keys {
    short: ShortKeys,
    long: HashMap<Box<[u8]>, u32>,
}

impl Keys {
    /// Looks up keys that are each the first bytes of a window, and writes `absent` for one that is new, or long.
    /// Many are hashed before any is looked for, so that the processor waits for several entries at once.
    #[inline(always)]
    pub fn get_all<'k>(
        &self,
        mut keys: impl Iterator<Item = Option<(&'k [u8; 32], usize)>>,
        absent: u32,
        found: &mut [u32],
    ) {
        const AT_ONCE: usize = 32;
        let (mut hashed, hasher) = ([(ShortKey::NONE, 0); AT_ONCE], self.short.hasher.clone());
        for found in found.chunks_mut(AT_ONCE) {
            for (hashed, key) in hashed.iter_mut().zip(&mut keys) {
                let key = key.and_then(|(window, len)| ShortKey::new(window, len)).unwrap_or(ShortKey::NONE);
                *hashed = (key, hasher.hash_one(key) as usize);
            }
            for (found, (key, hash)) in found.iter_mut().zip(&hashed) {
                *found = self.short.find_from(*hash, key).1.unwrap_or(absent);
            }
        }
    }

    /// The key is the first `len` bytes of `padded`, which has 32 more.
    #[inline]
    pub fn get(&self, padded: &[u8], len: usize) -> Option<u32> {
        match ShortKey::new(padded.first_chunk()?, len) {
            Some(key) => self.short.find(key).1,
            None => self.long.get(&padded[..len]).copied(),
        }
    }

    /// Takes a key as [`Self::get`] does. Returns an estimate of the memory that the entry takes.
    pub fn insert(&mut self, padded: &[u8], len: usize, first_slot: u32) -> usize {
        match padded.first_chunk().and_then(|window| ShortKey::new(window, len)) {
            Some(key) => self.short.insert(key, first_slot),
            None => _ = self.long.insert(padded[..len].into(), first_slot),
        }
        len + 64
    }
}
