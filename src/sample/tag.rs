use std::{collections::BTreeMap, fmt, sync::Arc};

use arrayvec::ArrayString;

/// A series: a name and labels, which identify it, and properties, which describe it.
///
/// A tag is immutable and cheap to clone. It displays as its name, followed by `{key="value", …}` if it has labels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tag {
    /// A short name with no labels and no properties. Making it allocates nothing, and cloning it is not atomic.
    inline: ArrayString<36>,
    /// Any other tag.
    shared: Option<Arc<Record>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Record {
    name: String,
    labels: BTreeMap<String, String>,
    properties: BTreeMap<String, String>,
}

static NO_RECORD: Record = Record { name: String::new(), labels: BTreeMap::new(), properties: BTreeMap::new() };

impl Tag {
    /// A tag from its parts.
    pub fn new(
        name: impl Into<String>,
        labels: BTreeMap<String, String>,
        properties: BTreeMap<String, String>,
    ) -> Self {
        if labels.is_empty() && properties.is_empty() {
            return Self::bare(&name.into());
        }
        Self::shared(name.into(), labels, properties)
    }

    fn shared(name: String, labels: BTreeMap<String, String>, properties: BTreeMap<String, String>) -> Self {
        Self { inline: ArrayString::new(), shared: Some(Arc::new(Record { name, labels, properties })) }
    }

    #[inline(always)]
    pub(crate) fn bare(name: &str) -> Self {
        match ArrayString::from(name) {
            Ok(inline) => Self { inline, shared: None },
            Err(_) => Self::shared(name.into(), BTreeMap::new(), BTreeMap::new()),
        }
    }

    /// The name.
    #[inline]
    pub fn name(&self) -> &str {
        // A branch here would come between a sample's value and the caller's `match` on it.
        std::hint::select_unpredictable::<&str>(self.shared.is_some(), &self.record().name, &self.inline)
    }

    /// What tells this tag from others of the same name.
    #[inline]
    pub fn labels(&self) -> &BTreeMap<String, String> {
        &self.record().labels
    }

    /// What describes the tag, such as its `unit`.
    #[inline]
    pub fn properties(&self) -> &BTreeMap<String, String> {
        &self.record().properties
    }

    #[inline]
    fn record(&self) -> &Record {
        self.shared.as_deref().unwrap_or(&NO_RECORD)
    }

    /// Whether both are clones of one tag, which is quicker to tell than whether they are equal.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.record(), other.record()) && self.inline == other.inline
    }

    /// An estimate of the memory that it takes.
    #[inline]
    pub(crate) fn held_bytes(&self) -> usize {
        const MAP_NODE: usize = 560;
        let map_bytes = |map: &BTreeMap<String, String>| {
            map.iter().map(|(key, text)| key.len() + text.len()).sum::<usize>() + map.len().div_ceil(8) * MAP_NODE
        };
        let maps = map_bytes(self.labels()) + map_bytes(self.properties());
        size_of::<Record>() + self.name().len() + maps
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, labels, properties) = (&self.name(), self.labels(), self.properties());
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
