//! What is worked out once for each distinct name: its tag, and how its values are read.

use std::sync::Arc;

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
    /// By slot, its type, if nothing else bears on its usual cells.
    pub(super) shortcuts: Vec<Option<ValueType>>,
    /// How many slots need more than the `f64` that the kernel reads.
    pub(super) not_plain: usize,
    /// The numbers that are markers in some slot that has a shortcut.
    pub(super) markers: Vec<f64>,
    /// Whether some slot's position is not its tag's id.
    pub(super) renumbered: bool,
    pub(super) held_bytes: usize,
    /// The decimal mark that the kernel reads.
    pub(super) decimal: u8,
}

impl Slots {
    pub(super) fn reserve(&mut self, more: usize) {
        self.slots.reserve(more.max(16));
        self.tags.reserve(more.max(16));
        self.shortcuts.reserve(more.max(16));
    }

    pub(super) fn push(&mut self, tag: TagId, slot: Slot) {
        self.renumbered |= tag.index() != self.slots.len();
        self.held_bytes += size_of::<Slot>()
            + slot.name.len()
            + slot.revision.as_ref().map_or(256, |tag| tag.as_ref().map_or(0, Tag::held_bytes));
        self.tags.push(tag);
        self.slots.push(slot);
        self.shortcuts.push(None);
        self.not_plain += 1;
        self.review(self.slots.len() - 1);
    }

    /// Finds the shortcut of a slot that is new, or whose type has just been settled.
    pub(super) fn review(&mut self, position: usize) {
        const MOST_MARKERS: usize = 16;
        let Slot { revision, rule, value_type, .. } = &self.slots[position];
        let has_room = self.markers.len() + rule.marker_numbers().count() <= MOST_MARKERS;
        if matches!(revision, Ok(None)) && rule.marks.decimal == self.decimal && rule.is_direct(*value_type) && has_room
        {
            for number in rule.marker_numbers() {
                if !self.markers.contains(&number) {
                    self.markers.push(number);
                }
            }
            self.shortcuts[position] = Some(*value_type);
            self.not_plain -= usize::from(matches!(value_type, ValueType::F64 | ValueType::AutoNumber));
        }
    }
}
