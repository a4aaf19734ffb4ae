//! What is worked out once for each distinct name: its tag, and how its values are read.

use std::sync::Arc;

use crate::{Error, Quality, Result, Tag, TagId, spec::ValueType, table::Columns, texts::Texts, value::ValueRule};

/// The values of one name, in rows that agree in all the cells that their tag depends on.
pub(crate) struct Slot {
    /// The tag where its properties are not those first seen, or why there is no tag.
    pub revision: Option<Box<Result<Tag>>>,
    /// Its position in [`Slots::styles`].
    pub style: u32,
    pub value_type: ValueType,
}

impl Slot {
    /// Why there is no tag.
    #[inline]
    pub fn fault(&self) -> Option<&Error> {
        self.revision.as_deref()?.as_ref().err()
    }
}

/// What many slots have in common.
pub(crate) struct Style {
    pub rule: Arc<ValueRule>,
    /// The record type that the rows have.
    pub record_type: Option<usize>,
    /// The column of the flag, where the rule has one of its own.
    pub(super) quality: Option<usize>,
    pub(super) columns: Arc<Columns>,
    /// Whether an empty cell is no data, and not just nothing.
    pub(super) empty_is_missing: bool,
}

/// How a slot's usual cells get their values, where nothing but their type bears on them.
/// It is no enum, since a jump table costs more than the two tests that tell its kinds apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shortcut {
    /// Whether it has no use for the kernel's `f64`.
    pub is_word: bool,
    pub value_type: ValueType,
}

impl Shortcut {
    const NONE: Self = Self::number(ValueType::Auto);
    pub const FLOAT: Self = Self::number(ValueType::F64);
    pub const SCALED: Self = Self::number(ValueType::AutoNumber);
    pub const TEXT: Self = Self::word(ValueType::Text);

    const fn number(value_type: ValueType) -> Self {
        Self { is_word: false, value_type }
    }

    const fn word(value_type: ValueType) -> Self {
        Self { is_word: true, value_type }
    }
}

/// All that decides whether a cell is a marker: its slot's style and type, and its print.
pub(super) type Sighting = (u32, ValueType, u64);

/// A cache: the registry has the truth about tags.
#[derive(Default)]
pub(crate) struct Slots {
    pub slots: Vec<Slot>,
    pub tags: Vec<TagId>,
    pub(super) styles: Vec<Style>,
    /// Each slot's name in the file, if a survey has asked for them.
    pub names: Option<Texts>,
    pub(super) shortcuts: Vec<Shortcut>,
    /// How many slots have a shortcut that takes the kernel's `f64` as it is, and how many one that needs none.
    floats: usize,
    words: usize,
    pub(super) has_texts: bool,
    /// The numbers that are markers in some slot that has a shortcut or may get one.
    pub(super) markers: Vec<f64>,
    /// By a hash, recent short cells that stood for no value, and the qualities that they gave.
    pub(super) missing: [Option<(Sighting, Quality)>; 16],
    /// Whether some slot's position is not its tag's id.
    pub(super) renumbered: bool,
    pub(super) held_bytes: usize,
    /// The decimal mark that the kernel reads.
    pub(super) decimal: u8,
    /// The thousands mark, if all slots have the same.
    pub(super) thousands: Option<u8>,
}

impl Slots {
    const MOST_MARKERS: usize = 16;

    #[inline(always)]
    pub fn style(&self, slot: &Slot) -> &Style {
        &self.styles[slot.style as usize]
    }

    pub(super) fn add_style(&mut self, style: Style) -> u32 {
        // A type can be settled in the middle of a block, whose markers have been looked for by then.
        for number in style.rule.marker_numbers() {
            if self.markers.len() < Self::MOST_MARKERS && !self.markers.contains(&number) {
                self.markers.push(number);
            }
        }
        self.thousands =
            style.rule.marks.thousands.filter(|&own| self.styles.is_empty() || self.thousands == Some(own));
        self.held_bytes += 2 * size_of::<Style>();
        self.styles.push(style);
        self.styles.len() as u32 - 1
    }

    pub(super) fn are_all_floats(&self) -> bool {
        self.floats == self.slots.len()
    }

    pub(super) fn are_all_words(&self) -> bool {
        self.words == self.slots.len()
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.slots.reserve(more.max(16));
        self.tags.reserve(more.max(16));
        self.shortcuts.reserve(more.max(16));
    }

    #[inline(always)]
    pub(super) fn push(&mut self, tag: TagId, name: &str, slot: Slot) {
        self.renumbered |= tag.index() != self.slots.len();
        self.held_bytes +=
            2 * size_of::<Slot>() + slot.revision.as_deref().map_or(0, |tag| tag.as_ref().map_or(256, Tag::held_bytes));
        if let Some(names) = &mut self.names {
            names.push(name);
        }
        let is_typed = slot.value_type != ValueType::Auto;
        self.tags.push(tag);
        self.slots.push(slot);
        self.shortcuts.push(Shortcut::NONE);
        if is_typed {
            self.find_shortcut(self.slots.len() - 1);
        }
    }

    pub(super) fn settle_type(&mut self, position: usize, value_type: ValueType) {
        self.slots[position].value_type = value_type;
        self.find_shortcut(position);
    }

    fn find_shortcut(&mut self, position: usize) {
        let slot @ Slot { revision, value_type, .. } = &self.slots[position];
        let rule = &*self.style(slot).rule;
        let shortcut = match *value_type {
            _ if revision.is_some() => return,
            ValueType::Auto => return,
            ValueType::Text | ValueType::AutoText if rule.marks_no_word() => Shortcut::TEXT,
            ValueType::Bool | ValueType::AutoBool if rule.marks_no_bool() => Shortcut::word(*value_type),
            ValueType::Text | ValueType::AutoText | ValueType::Bool | ValueType::AutoBool => return,
            _ if rule.marks.decimal != self.decimal => return,
            _ if !rule.marker_numbers().all(|number| self.markers.contains(&number)) => return,
            ValueType::F64 | ValueType::AutoNumber if rule.is_scaled() => Shortcut::SCALED,
            ValueType::F64 | ValueType::AutoNumber => Shortcut::FLOAT,
            other => Shortcut::number(other),
        };
        self.shortcuts[position] = shortcut;
        self.floats += usize::from(shortcut == Shortcut::FLOAT);
        self.words += usize::from(shortcut.is_word);
        self.has_texts |= shortcut == Shortcut::TEXT;
    }
}
