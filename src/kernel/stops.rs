//! Finds the bytes of a small set, many at a time, for the state machine to go through.

use fearless_simd::{Simd, prelude::*};
use memchr::memchr3_iter;

use super::{
    Backend, load_64,
    masks::ROUND,
    positions::{POSITIONS_ROOM, write_positions},
};

pub(crate) struct Stops<'t> {
    backend: Backend,
    set: &'t [u8],
    text: &'t [u8],
    /// The finds in the `searched` bytes from `base` on, counted from there.
    found: &'t mut Vec<u16>,
    base: usize,
    searched: usize,
    /// The finds that are not known to be before `floor`.
    ahead: std::ops::Range<usize>,
    floor: usize,
}

impl<'t> Stops<'t> {
    /// `found` is only storage.
    pub fn new(backend: Backend, set: &'t [u8], text: &'t [u8], found: &'t mut Vec<u16>) -> Self {
        found.resize(POSITIONS_ROOM, 0);
        Self { backend, set, text, found, base: 0, searched: 0, ahead: 0..0, floor: 0 }
    }

    /// The position of the first byte of the set from `at` on, or the text's length.
    #[inline(always)]
    pub fn next(&mut self, at: usize) -> usize {
        let (len, (base, found)) = (self.text.len(), self.some_from(at));
        found.first().map_or(len, |&first| base + usize::from(first))
    }

    /// The next few finds from `at` on, each as a distance from the position given. None at the end of the text.
    #[inline(always)]
    pub fn some_from(&mut self, at: usize) -> (usize, &[u16]) {
        let is_before = |&&found: &&u16| self.base + usize::from(found) < at;
        self.ahead.start += self.found[self.ahead.clone()].iter().take_while(is_before).count();
        if at < self.floor {
            self.search(at);
        } else if self.ahead.is_empty() {
            self.search(at.max(self.base + self.searched));
        }
        self.floor = at;
        (self.base, &self.found[self.ahead.clone()])
    }

    /// Says that so many of those finds are before `at`, which saves going through them again.
    #[inline(always)]
    pub fn pass(&mut self, count: usize, at: usize) {
        (self.ahead.start, self.floor) = (self.ahead.start + count, at);
    }

    #[inline(never)]
    fn search(&mut self, at: usize) {
        let (text, set, found) = (self.text, self.set, &mut self.found[..]);
        // The first searches are short, since the machine may be wanted for only one row.
        let mut chunks = self.searched / 64;
        (self.base, self.searched, self.ahead) = (at, 0, 0..0);
        while self.ahead.is_empty() && self.base + self.searched < text.len() {
            let base = self.base + self.searched;
            chunks = (2 * chunks).clamp(2, ROUND).min((text.len() - base).div_ceil(64));
            let count = dispatch!(self.backend, simd => by_vectors(simd, text, (base, chunks), set, found), {
                by_memchr(&text[base..text.len().min(base + 64 * chunks)], set, found)
            });
            (self.base, self.searched, self.ahead) = (base, 64 * chunks, 0..count);
        }
    }
}

#[inline(always)]
fn by_vectors<S: Simd>(simd: S, text: &[u8], (at, chunks): (usize, usize), set: &[u8], found: &mut [u16]) -> usize {
    let mut masks = [0; ROUND];
    for (chunk, mask) in masks[..chunks].iter_mut().enumerate() {
        let bytes = load_64(simd, text, at + 64 * chunk);
        let mut hits = bytes.simd_eq(set[0]);
        for &byte in &set[1..] {
            hits |= bytes.simd_eq(byte);
        }
        *mask = hits.to_bitmask();
    }
    write_positions(simd, &masks[..chunks], found, text.as_ptr().wrapping_add(at + 64 * chunks))
}

fn by_memchr(text: &[u8], set: &[u8], found: &mut [u16]) -> usize {
    let finds = set.chunks(3).flat_map(|some| memchr3_iter(some[0], some[some.len() / 2], some[some.len() - 1], text));
    let count = found.iter_mut().zip(finds).map(|(found, at)| *found = at as u16).count();
    found[..count].sort_unstable();
    count
}
