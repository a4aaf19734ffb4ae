//! From the cells that name a row's tags to the first of its slots.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::RandomState};

use crate::kernel::keeping_first;

/// A key of up to 31 bytes, padded with zeros, and its length.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
struct ShortKey([u64; 4]);

impl ShortKey {
    const LONGEST: usize = 31;

    /// The first `len` bytes of `window`. No byte is handled alone.
    #[inline(always)]
    fn new(window: &[u8; 32], len: usize) -> Option<Self> {
        let kept = keeping_first(len).filter(|_| len <= Self::LONGEST)?;
        let (kept, window) = (kept.as_chunks().0, window.as_chunks().0);
        let word = |at: usize| u64::from_le_bytes(window[at]) & u64::from_le_bytes(kept[at]);
        Some(Self([word(0), word(1), word(2), word(3) | (len as u64) << 56]))
    }
}

/// Hashes the halves of a key apart, so that neither multiplication waits for the other.
#[derive(Clone, Default)]
struct KeyHasher([RandomState; 2]);

impl KeyHasher {
    #[inline(always)]
    fn hash(&self, ShortKey(words): &ShortKey) -> u64 {
        let half = |at: usize| self.0[at].hash_one(u128::from(words[2 * at]) << 64 | u128::from(words[2 * at + 1]));
        half(0) ^ half(1)
    }
}

/// A table so sparse that the first probe nearly always decides, and that takes hashes made ahead of the look-up.
#[derive(Default)]
struct ShortKeys {
    keys: Vec<ShortKey>,
    values: Vec<u32>,
    /// Positions in `keys`, or [`Self::VACANT`]. Their number is a power of two, or none.
    buckets: Vec<u32>,
    hasher: KeyHasher,
}

impl ShortKeys {
    const VACANT: u32 = u32::MAX;

    /// The key's bucket, or the vacant one that it would take, and its value.
    #[inline(always)]
    fn find(&self, key: &ShortKey, hash: u64) -> (usize, Option<u32>) {
        let (buckets, keys, mut bucket) = (&self.buckets[..], &self.keys[..], hash as usize);
        loop {
            bucket &= buckets.len().wrapping_sub(1);
            let position = buckets.get(bucket).map_or(usize::MAX, |&position| position as usize);
            match keys.get(position) {
                Some(held) if held == key => return (bucket, self.values.get(position).copied()),
                Some(_) => bucket += 1,
                None => return (bucket, None),
            }
        }
    }

    /// For a key that is not there yet.
    fn insert(&mut self, key: ShortKey, value: u32) {
        let mut unplaced = self.keys.len();
        self.keys.push(key);
        self.values.push(value);
        // A large table is kept denser, since missing the cache costs more than probing does.
        let wanted = (16 * self.keys.len()).clamp(64, 1 << 16).max(2 * self.keys.len());
        if self.buckets.len() < wanted {
            (self.buckets, unplaced) = (vec![Self::VACANT; wanted.next_power_of_two()], 0);
        }
        for (position, key) in self.keys.iter().enumerate().skip(unplaced) {
            let (bucket, _) = self.find(key, self.hasher.hash(key));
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
        // No text holds 0xFF.
        const NO_KEY: (&[u8; 32], usize) = (&[0xFF; 32], ShortKey::LONGEST);
        let (mut short, mut hashes, hasher) = ([ShortKey([0; 4]); AT_ONCE], [0; AT_ONCE], self.short.hasher.clone());
        for found in found.chunks_mut(AT_ONCE) {
            for ((short, hash), key) in short.iter_mut().zip(&mut hashes).zip(&mut keys) {
                let (window, len) = key.filter(|&(_, len)| len <= ShortKey::LONGEST).unwrap_or(NO_KEY);
                if let Some(key) = ShortKey::new(window, len.min(ShortKey::LONGEST)) {
                    (*short, *hash) = (key, hasher.hash(&key));
                }
            }
            for (found, (key, &hash)) in found.iter_mut().zip(short.iter().zip(&hashes)) {
                *found = self.short.find(key, hash).1.unwrap_or(absent);
            }
        }
    }

    /// The key is the first `len` bytes of `padded`, which has at least 32.
    #[inline]
    pub fn get(&self, padded: &[u8], len: usize) -> Option<u32> {
        match ShortKey::new(padded.first_chunk()?, len) {
            Some(key) => self.short.find(&key, self.short.hasher.hash(&key)).1,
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
