//! Numbers the tags of a read as they are first seen.

use std::{
    collections::hash_map::Entry,
    hash::{BuildHasher, Hash, Hasher},
};

use foldhash::HashMap;

use crate::{
    Error, ErrorKind, Result, Tag, TagId,
    sample::TagTable,
    spec::{Bounds, ValueType},
};

/// A tag as some row names it.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub tag: Tag,
    /// What `tags.match` was given and what it made of it.
    pub matched: Option<(String, String)>,
}

/// A tag compared by its name and labels. It keeps their hash, so that a growing table need not visit the tags.
struct Identity(Tag, u64);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1 && self.0.name() == other.0.name() && self.0.labels() == other.0.labels()
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.1);
    }
}

enum Change {
    Claimed(Claim, TagId),
    Typed(TagId, ValueType),
}

pub(crate) struct Registry {
    pub table: TagTable,
    ids: HashMap<Identity, TagId>,
    /// For the current file: the name that `tags.match` first turned into each of a tag's names.
    origins: HashMap<(TagId, String), String>,
    /// For the current file, by id: the type of each tag that took it from its first value.
    types: Vec<Option<ValueType>>,
    held_bytes: usize,
    bounds: Bounds,
    /// In a fork, what the main registry has yet to hear of.
    changes: Option<Vec<Change>>,
}

/// The entries of the tables around a tag's record, its slot and its key among them.
const OVERHEAD: usize = 420;

impl Registry {
    pub fn new(bounds: Bounds) -> Self {
        let (ids, origins, types) = Default::default();
        Self { table: TagTable::default(), ids, origins, types, held_bytes: 0, bounds, changes: None }
    }

    /// A registry with ids of its own, whose changes [`Self::adopt`] replays.
    pub fn fork(&self) -> Self {
        Self { changes: Some(Vec::new()), ..Self::new(self.bounds) }
    }

    pub fn begin_file(&mut self) {
        self.origins.clear();
        self.types.clear();
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// The tag's id, and the tag itself if its properties differ from those first seen. An error ends the read.
    pub fn claim(&mut self, claim: &Claim) -> Result<(TagId, Option<Tag>)> {
        let before = self.held_bytes;
        let hash = self.ids.hasher().hash_one((claim.tag.name(), claim.tag.labels()));
        self.ids.reserve(if self.ids.is_empty() { 28 } else { 0 });
        let id = match self.ids.entry(Identity(claim.tag.clone(), hash)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(_) if self.table.len() >= self.bounds.tags => {
                let message = format!(
                    "there are more than {} tags; check what names them, or raise `limits.tags`",
                    self.bounds.tags
                );
                return Err(Error::fatal(ErrorKind::Limit, message).showing(claim.tag.name()));
            }
            Entry::Vacant(_) if self.held_bytes > self.bounds.held_bytes => {
                return Err(Error::too_much_held("the tags"));
            }
            Entry::Vacant(new) => {
                self.held_bytes += claim.tag.held_bytes() + claim.tag.name().len() + OVERHEAD;
                *new.insert(self.table.push(claim.tag.clone()))
            }
        };
        if let Some((given, made)) = &claim.matched {
            let first = self.origins.entry((id, made.clone())).or_insert_with(|| {
                self.held_bytes += given.len() + made.len() + OVERHEAD;
                given.clone()
            });
            if first != given {
                let message = format!(
                    "`tags.match` turns this and {first:?} into one name, {made:?}; keep what tells them apart"
                );
                return Err(Error::fatal(ErrorKind::Tag, message).showing(given));
            }
        }
        if let Some(changes) = self.changes.as_mut().filter(|_| self.held_bytes > before) {
            changes.push(Change::Claimed(claim.clone(), id));
        }
        Ok((id, Some(&claim.tag).filter(|&tag| tag != self.table.get(id)).cloned()))
    }

    /// The type that the tag has from its first value, which is `shown` if this is that value.
    pub fn settle_type(&mut self, id: TagId, shown: ValueType) -> ValueType {
        self.types.resize(self.table.len().max(id.index() + 1), None);
        *self.types[id.index()].get_or_insert_with(|| {
            self.changes.iter_mut().for_each(|changes| changes.push(Change::Typed(id, shown)));
            shown
        })
    }

    /// Replays the fork's changes. `known` gives, for each id of the fork, what [`Self::claim`] says here.
    /// False if this registry would have read the fork's rows otherwise.
    pub fn adopt(&mut self, fork: &mut Self, known: &mut Vec<(TagId, Option<Tag>)>) -> bool {
        fork.changes.iter_mut().flat_map(std::mem::take).all(|change| match change {
            Change::Claimed(claim, id) => {
                self.claim(&claim).map(|claimed| known.extend((id.index() == known.len()).then_some(claimed))).is_ok()
            }
            Change::Typed(id, shown) => self.settle_type(known[id.index()].0, shown) == shown,
        })
    }
}
