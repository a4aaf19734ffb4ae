//! From the cells that name a row's tags to the first of its slots.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::RandomState};

use crate::kernel::{Span, keeping_first};

/// A key of up to 32 bytes, padded with 0xFF, which no text holds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
struct ShortKey([u8; 32]);

impl ShortKey {
    /// No text holds 0xFE either.
    const NONE: Self = Self([0xFE; 32]);

    /// The first `len` bytes of `window`.
    #[inline(always)]
    fn new(window: &[u8; 32], len: usize) -> Option<Self> {
        let mut key = (len <= 32).then_some(Self::NONE)?;
        key.take(window, len);
        Some(key)
    }

    /// No byte is handled alone.
    #[inline(always)]
    fn take(&mut self, window: &[u8; 32], len: usize) {
        let (window, kept) = (*window, *keeping_first(len).unwrap_or(&[0; 32]));
        for at in 0..32 {
            self.0[at] = window[at] | !kept[at];
        }
    }
}

/// Hashes the halves of a key apart, so that neither multiplication waits for the other.
#[derive(Clone, Default)]
struct KeyHasher([RandomState; 2]);

impl KeyHasher {
    #[inline(always)]
    fn hash(&self, ShortKey(bytes): &ShortKey) -> u64 {
        let half = |at: usize| self.0[at].hash_one(u128::from_le_bytes(bytes.as_chunks().0[at]));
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

    #[inline(always)]
    fn table(&self) -> Table<'_> {
        if self.keys.is_empty() || self.buckets.is_empty() {
            // No key is made of 0xFD.
            return Table { keys: &[ShortKey([0xFD; 32])], values: &[0], buckets: &[Self::VACANT] };
        }
        Table { keys: &self.keys, values: &self.values[..self.keys.len()], buckets: &self.buckets }
    }

    /// For a key that is not there yet.
    fn insert(&mut self, key: ShortKey, value: u32) {
        let mut unplaced = self.keys.len();
        if unplaced == self.keys.capacity() {
            // Aligned storage cannot grow in place, and room that is never written costs nothing.
            self.keys.reserve(7 * unplaced);
        }
        self.keys.push(key);
        self.values.push(value);
        // A large table is kept denser, since missing the cache costs more than probing does.
        let wanted = (16 * self.keys.len()).clamp(64, 1 << 16).max(3 * self.keys.len());
        if self.buckets.len() < wanted {
            (self.buckets, unplaced) = (vec![Self::VACANT; wanted.next_power_of_two()], 0);
        }
        let mask = self.buckets.len() - 1;
        for (position, key) in self.keys.iter().enumerate().skip(unplaced) {
            let mut bucket = self.hasher.hash(key) as usize & mask;
            while self.buckets[bucket] != Self::VACANT {
                bucket = (bucket + 1) & mask;
            }
            self.buckets[bucket] = position as u32;
        }
    }
}

/// The same, borrowed, so that a loop keeps its places in registers.
#[derive(Clone, Copy)]
struct Table<'t> {
    keys: &'t [ShortKey],
    values: &'t [u32],
    buckets: &'t [u32],
}

impl Table<'_> {
    #[inline(always)]
    fn position(self, bucket: u64) -> usize {
        self.buckets[bucket as usize & (self.buckets.len() - 1)] as usize
    }

    /// Some value, and whether it is the key's.
    #[inline(always)]
    fn first_probe(self, key: &ShortKey, hash: u64) -> (u32, bool) {
        let position = self.position(hash).min(self.keys.len() - 1);
        (self.values[position], self.keys[position] == *key)
    }

    #[inline(always)]
    fn find(self, key: &ShortKey, mut bucket: u64) -> Option<u32> {
        while self.keys.get(self.position(bucket))? != key {
            bucket = bucket.wrapping_add(1);
        }
        Some(self.values[self.position(bucket)])
    }
}

#[derive(Default)]
pub(super) struct Keys {
    short: ShortKeys,
    long: HashMap<Box<[u8]>, u32>,
}

impl Keys {
    /// Looks up keys that are spans of a text. Writes `absent` for one that is new, or too near the text's end.
    /// Many are hashed before any is looked for, so that the processor waits for several entries at once.
    #[inline(always)]
    pub fn get_all(&self, text: &[u8], mut keys: impl Iterator<Item = Span>, absent: u32, found: &mut [u32]) {
        const AT_ONCE: usize = 32;
        let (mut short, mut spans, mut hashes) = ([ShortKey::NONE; AT_ONCE], [Span::EMPTY; AT_ONCE], [0; AT_ONCE]);
        let (hasher, table) = (self.short.hasher.clone(), self.short.table());
        for found in found.chunks_mut(AT_ONCE) {
            for ((short, span), key) in short.iter_mut().zip(&mut spans).zip(&mut keys) {
                match (key.window(text), key.len()) {
                    (Some(window), len @ ..=32) => short.take(window, len),
                    _ => (*short, *span) = (ShortKey::NONE, key),
                }
            }
            for (hash, short) in hashes.iter_mut().zip(&short).take(found.len()) {
                // Hidden, since these multiplications are slower when the compiler puts them in vectors.
                *hash = hasher.hash(std::hint::black_box(short));
            }
            // The first probes take no branch, so that none waits for another.
            let mut missed = 0_u32;
            for (found, (key, &hash)) in found.iter_mut().zip(short.iter().zip(&hashes)).rev() {
                let is_hit;
                (*found, is_hit) = table.first_probe(key, hash);
                missed = missed << 1 | u32::from(!is_hit);
            }
            while missed != 0 {
                let at = missed.trailing_zeros() as usize;
                let value = match short[at] == ShortKey::NONE {
                    true => spans[at].bytes(text).and_then(|key| self.long.get(key)).copied(),
                    false => table.find(&short[at], hashes[at]),
                };
                (found[at], missed) = (value.unwrap_or(absent), missed & (missed - 1));
            }
        }
    }

    /// The key is the first `len` bytes of `padded`, which has at least 32.
    #[inline]
    pub fn get(&self, padded: &[u8], len: usize) -> Option<u32> {
        match ShortKey::new(padded.first_chunk()?, len) {
            Some(key) => self.short.table().find(&key, self.short.hasher.hash(&key)),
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
