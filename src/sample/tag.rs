use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, OnceLock},
};

/// A series: a name and labels, which identify it, and properties, which describe it.
///
/// A tag is immutable and cheap to clone. It displays as its name, followed by `{key="value", …}` if it has labels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tag(Arc<Record>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Record {
    name: Box<str>,
    /// The labels and the properties, unless there are none of either.
    maps: Option<Box<[BTreeMap<String, String>; 2]>>,
}

static NO_MAPS: [BTreeMap<String, String>; 2] = [BTreeMap::new(), BTreeMap::new()];

impl Tag {
    /// A tag from its parts.
    pub fn new(
        name: impl Into<String>,
        labels: BTreeMap<String, String>,
        properties: BTreeMap<String, String>,
    ) -> Self {
        let maps = (!labels.is_empty() || !properties.is_empty()).then(|| Box::new([labels, properties]));
        Self(Arc::new(Record { name: name.into().into(), maps }))
    }

    /// A tag with only a name.
    #[inline]
    pub(crate) fn bare(name: &str) -> Self {
        Self(Arc::new(Record { name: name.into(), maps: None }))
    }

    /// The name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What tells this tag from others of the same name.
    #[inline]
    pub fn labels(&self) -> &BTreeMap<String, String> {
        &self.maps()[0]
    }

    /// What describes the tag, such as its `unit`.
    #[inline]
    pub fn properties(&self) -> &BTreeMap<String, String> {
        &self.maps()[1]
    }

    #[inline]
    fn maps(&self) -> &[BTreeMap<String, String>; 2] {
        self.0.maps.as_deref().unwrap_or(&NO_MAPS)
    }

    /// Whether both are the same record, which is quicker to tell than whether they are equal.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// An estimate of the memory that the record takes.
    pub(crate) fn held_bytes(&self) -> usize {
        const MAP_NODE: usize = 560;
        let map_bytes = |map: &BTreeMap<String, String>| {
            map.iter().map(|(key, text)| key.len() + text.len()).sum::<usize>() + map.len().div_ceil(8) * MAP_NODE
        };
        size_of::<Record>()
            + self.name().len()
            + self.0.maps.iter().flat_map(|maps| &**maps).map(map_bytes).sum::<usize>()
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, [labels, properties]) = (&self.0.name, self.maps());
        f.debug_struct("Tag").field("name", name).field("labels", labels).field("properties", properties).finish()
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.labels().is_empty() {
            return f.pad(self.name());
        }
        let labels: Vec<_> = self.labels().iter().map(|(key, text)| format!("{key}={text:?}")).collect();
        f.pad(&format!("{}{{{}}}", self.name(), labels.join(", ")))
    }
}

/// Stands for a tag's name and labels within one read. Ids count from 0 in the order that tags are first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TagId(pub(crate) u32);

impl TagId {
    /// The id as an index into a table of the caller's.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Tags by id. A clone is a snapshot that shares its storage, so a batch takes one without copying.
/// Only the original is ever pushed to.
#[derive(Clone, Default)]
pub(crate) struct TagTable {
    slots: Arc<[OnceLock<Tag>]>,
    len: usize,
}

impl TagTable {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, id: TagId) -> &Tag {
        self.slots[id.index()].get().expect("the tag id comes from this read")
    }

    pub fn reserve(&mut self, more: usize) {
        if self.len + more > self.slots.len() {
            // Growing visits every tag, so it is done seldom.
            let room = std::iter::repeat_with(OnceLock::new).take(more.max(3 * self.len).max(32));
            self.slots = self.slots[..self.len].iter().cloned().chain(room).collect();
        }
    }

    pub fn push(&mut self, tag: Tag) -> TagId {
        self.reserve(1);
        self.slots[self.len].get_or_init(|| tag);
        self.len += 1;
        TagId(self.len as u32 - 1)
    }
}
