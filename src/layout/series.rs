//! What is worked out once for each distinct name: its tag, and how its values are read.

use std::sync::Arc;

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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShortKey(u128, u128);

impl ShortKey {
    /// The first `len` bytes of `text`, which is best much longer: then no byte is handled alone.
    #[inline(always)]
    fn new(text: &[u8], len: usize) -> Option<Self> {
        const KEPT: [u8; 64] = {
            let mut kept = [0; 64];
            kept.split_at_mut(32).0.copy_from_slice(&[0xFF; 32]);
            kept
        };
        let halves = |bytes: &[u8]| {
            Some((u128::from_le_bytes(*bytes.first_chunk()?), u128::from_le_bytes(*bytes.get(16..)?.first_chunk()?)))
        };
        let kept = halves(&KEPT[1 + 31_usize.checked_sub(len)?..])?;
        let (low, high) = halves(text).or_else(|| {
            let mut padded = [0; 32];
            padded[..text.len()].copy_from_slice(text);
            halves(&padded)
        })?;
        Some(Self(low & kept.0, high & kept.1 | (len as u128) << 120))
    }
}

/// From the cells that name a row's tags to the first of its slots.
#[derive(Default)]
pub(super) struct Keys {
    short: HashMap<ShortKey, u32>,
    long: HashMap<Box<[u8]>, u32>,
}

impl Keys {
    /// The key is the first `len` bytes of `text`.
    #[inline(always)]
    pub fn get(&self, text: &[u8], len: usize) -> Option<u32> {
        match ShortKey::new(text, len) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(&text[..len]).copied(),
        }
    }

    /// Returns an estimate of the memory that the entry takes.
    pub fn insert(&mut self, key: &[u8], first_slot: u32) -> usize {
        match ShortKey::new(key, key.len()) {
            Some(key) => self.short.insert(key, first_slot),
            None => self.long.insert(key.into(), first_slot),
        };
        key.len() + 64
    }
}
