//! What is worked out once for each distinct name: its tag, and how its values are read.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use foldhash::HashMap;

use crate::{Result, Tag, TagId, spec::ValueType, table::Columns, value::ValueRule};

/// The values of one name, in rows that agree in all the cells that their tag depends on.
pub(crate) struct Slot {
    /// The tag where its properties are not those first seen, or why there is no tag.
    pub revision: Result<Option<Tag>>,
    pub rule: Arc<ValueRule>,
    pub value_type: ValueType,
    /// The record type that its rows have.
    pub record_type: Option<usize>,
    /// The name in the file.
    pub name: Arc<str>,
    /// The column of its flag, where its name has one of its own.
    pub(super) quality: Option<usize>,
    pub(super) columns: Arc<Columns>,
    /// Whether an empty cell is no data, and not just nothing.
    pub(super) empty_is_missing: bool,
}

/// A cache: the registry has the truth about tags.
#[derive(Default)]
pub(crate) struct Slots {
    pub slots: Vec<Slot>,
    pub tags: Vec<TagId>,
    /// By slot, whether a cell that the kernel reads needs nothing more.
    pub(super) plain: Vec<bool>,
    pub(super) not_plain: usize,
    /// Whether some slot's position is not its tag's id.
    pub(super) renumbered: bool,
    pub(super) held_bytes: usize,
    /// The decimal mark that the kernel reads.
    pub(super) decimal: u8,
}

impl Slots {
    pub(super) fn push(&mut self, tag: TagId, slot: Slot) {
        self.renumbered |= tag.index() != self.slots.len();
        self.held_bytes += size_of::<Slot>()
            + slot.name.len()
            + slot.revision.as_ref().map_or(256, |tag| tag.as_ref().map_or(0, Tag::held_bytes));
        self.tags.push(tag);
        self.slots.push(slot);
        self.plain.push(false);
        self.not_plain += 1;
        self.review(self.slots.len() - 1);
    }

    /// Notes whether a slot that is new, or whose type has just been settled, is plain.
    pub(super) fn review(&mut self, position: usize) {
        let slot = &self.slots[position];
        if matches!(slot.revision, Ok(None))
            && slot.rule.marks.decimal == self.decimal
            && slot.rule.keeps_numbers(slot.value_type)
        {
            self.plain[position] = true;
            self.not_plain -= 1;
        }
    }
}

/// A key of up to 31 bytes, padded with zeros, and its length.
#[derive(Clone, Copy, Eq)]
struct ShortKey([u64; 4]);

impl ShortKey {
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
    /// Word by word, since the words are in registers.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |difference, (own, other)| difference | own ^ other) == 0
    }
}

impl Hash for ShortKey {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|&word| state.write_u64(word));
    }
}

/// From the cells that name a row's tags to the first of its slots.
#[derive(Default)]
pub(super) struct Keys {
    short: HashMap<ShortKey, u32>,
    long: HashMap<Box<[u8]>, u32>,
}

impl Keys {
    /// For a key that is the first `len` bytes of `window`. Gives nothing for a longer one.
    #[inline(always)]
    pub fn get_short(&self, window: &[u8; 32], len: usize) -> Option<u32> {
        self.short.get(&ShortKey::new(window, len)?).copied()
    }

    /// The key is the first `len` bytes of `padded`, which has 32 more.
    #[inline]
    pub fn get(&self, padded: &[u8], len: usize) -> Option<u32> {
        if len < 32 { self.get_short(padded.first_chunk()?, len) } else { self.long.get(&padded[..len]).copied() }
    }

    /// Takes a key as [`Self::get`] does. Returns an estimate of the memory that the entry takes.
    pub fn insert(&mut self, padded: &[u8], len: usize, first_slot: u32) -> usize {
        match padded.first_chunk().and_then(|window| ShortKey::new(window, len)) {
            Some(key) => self.short.insert(key, first_slot),
            None => self.long.insert(padded[..len].into(), first_slot),
        };
        len + 64
    }
}
