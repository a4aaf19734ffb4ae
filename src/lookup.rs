//! Finds items that are kept elsewhere, by a hash of their keys. It copies no key, and growing visits no item.

use std::{
    collections::hash_map::Entry,
    hash::{BuildHasher, Hash},
};

use foldhash::{HashMap, fast::RandomState};

/// From each hash to an item's number. An item whose hash is taken has the next that is free.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lookup {
    numbers: HashMap<u32, u32>,
    hasher: RandomState,
}

impl Lookup {
    pub fn reserve(&mut self, more: usize) {
        self.numbers.reserve(more);
    }

    /// Empties it, at a cost that suits the number of items that are to come.
    pub fn reset(&mut self, items: usize) {
        if self.numbers.capacity() > 8 * items.max(16) {
            self.numbers = HashMap::default();
        }
        self.numbers.clear();
        self.numbers.reserve(items);
    }

    /// `has_key` tells whether the item of some number has this key.
    #[inline]
    pub fn find(&self, key: impl Hash, has_key: impl Fn(u32) -> bool) -> Option<u32> {
        let hashes = std::iter::successors(Some(self.hasher.hash_one(key) as u32), |hash| Some(hash.wrapping_add(1)));
        hashes.map_while(|hash| self.numbers.get(&hash).copied()).find(|&number| has_key(number))
    }

    /// As [`Self::find`], but a key that is not found is from now on that of the item numbered `new`.
    #[inline(always)]
    pub fn find_or_add(&mut self, key: impl Hash, has_key: impl Fn(u32) -> bool, new: u32) -> Option<u32> {
        let mut hash = self.hasher.hash_one(key) as u32;
        loop {
            match self.numbers.entry(hash) {
                Entry::Occupied(known) if has_key(*known.get()) => return Some(*known.get()),
                Entry::Occupied(_) => hash = hash.wrapping_add(1),
                Entry::Vacant(free) => {
                    free.insert(new);
                    return None;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Lookup;

    #[test]
    fn items_of_one_hash_stay_apart() {
        let mut lookup = Lookup::default();
        for item in 0..5 {
            assert_eq!(lookup.find_or_add("same", |number| number == item, item), None);
        }
        for item in 0..5 {
            assert_eq!(lookup.find("same", |number| number == item), Some(item));
            assert_eq!(lookup.find_or_add("same", |number| number == item, 9), Some(item));
        }
        assert_eq!(lookup.find("same", |number| number == 9), None);
    }
}
