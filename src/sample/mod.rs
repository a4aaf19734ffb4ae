//! What comes out of a read: samples, their parts, batches of them and the summary.

mod batch;
mod quality;
mod summary;
mod tag;
mod timestamp;
mod value;
mod window;

use std::{collections::BTreeMap, fmt};

pub use batch::{Batch, Samples};
pub(crate) use batch::{position_after, stored_text};
pub use quality::Quality;
use serde::{Serialize, Serializer};
pub use summary::Summary;
pub use tag::{Tag, TagId};
pub use timestamp::Timestamp;
pub(crate) use timestamp::{NANOS_PER_DAY, NANOS_PER_SECOND, TimestampText};
pub use value::{Value, ValueKind};
pub(crate) use window::Window;

/// One reading that owns its parts. It serializes as
/// `{"tag", "time", "value", "quality", "labels", "properties"}`, the last two only if they hold something.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    tag: Tag,
    time: Timestamp,
    value: Option<Value>,
    quality: Quality,
}

impl Sample {
    /// A sample from its parts.
    #[inline]
    pub fn new(tag: Tag, time: Timestamp, value: Option<Value>, quality: Quality) -> Self {
        Self { tag, time, value, quality }
    }

    /// The tag, with its properties as of this sample's row.
    #[inline]
    pub fn tag(&self) -> &Tag {
        &self.tag
    }

    /// The instant.
    #[inline]
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// The value, or `None` where the file marks it as missing.
    #[inline]
    pub fn value(&self) -> Option<Value<&str>> {
        self.value.as_ref().map(Value::as_deref)
    }

    /// The quality.
    #[inline]
    pub fn quality(&self) -> Quality {
        self.quality
    }
}

/// One reading, borrowed from its [`Batch`]. It serializes as [`Sample`] does.
#[derive(Clone, Copy)]
pub struct SampleRef<'b> {
    batch: &'b Batch,
    index: usize,
    tag_id: TagId,
    time: Timestamp,
    quality: Quality,
    stored: (ValueKind, u64),
}

impl<'b> SampleRef<'b> {
    /// The number that stands for the tag's name and labels in this read.
    #[inline]
    pub fn tag_id(&self) -> TagId {
        self.tag_id
    }

    /// The tag, with its properties as of this sample's row.
    #[inline]
    pub fn tag(&self) -> &'b Tag {
        self.batch.revision(self.index).unwrap_or_else(|| self.batch.tag(self.tag_id))
    }

    /// The instant.
    #[inline]
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// The value, or `None` where the file marks it as missing.
    #[inline]
    pub fn value(&self) -> Option<Value<&'b str>> {
        self.batch.value(self.stored)
    }

    /// The quality.
    #[inline]
    pub fn quality(&self) -> Quality {
        self.quality
    }
}

impl From<SampleRef<'_>> for Sample {
    #[inline(always)]
    fn from(sample: SampleRef<'_>) -> Self {
        // The tag is cloned after all that can fail, so that it goes straight to its place.
        let (tag, value) = (sample.tag(), sample.value().map(Value::into_owned));
        Self::new(tag.clone(), sample.time(), value, sample.quality())
    }
}

impl fmt::Debug for SampleRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Sample::from(*self).fmt(f)
    }
}

#[derive(Serialize)]
struct Fields<'s> {
    tag: &'s str,
    time: Timestamp,
    value: Option<Value<&'s str>>,
    quality: Quality,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: &'s BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    properties: &'s BTreeMap<String, String>,
}

impl<'s> Fields<'s> {
    fn new(tag: &'s Tag, time: Timestamp, value: Option<Value<&'s str>>, quality: Quality) -> Self {
        Self { tag: tag.name(), time, value, quality, labels: tag.labels(), properties: tag.properties() }
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields::new(self.tag(), self.time(), self.value(), self.quality()).serialize(serializer)
    }
}

impl Serialize for SampleRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields::new(self.tag(), self.time(), self.value(), self.quality()).serialize(serializer)
    }
}
