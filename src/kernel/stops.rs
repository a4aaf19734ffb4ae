//! Finds the next byte of a small set, remembering the other finds among the same 64 bytes.

use fearless_simd::{Simd, prelude::*};
use memchr::memchr3_iter;

use super::{Backend, load_64};

pub(crate) struct Stops<'t> {
    backend: Backend,
    set: &'t [u8],
    text: &'t [u8],
    base: usize,
    mask: u64,
}

impl<'t> Stops<'t> {
    pub fn new(backend: Backend, set: &'t [u8], text: &'t [u8]) -> Self {
        Self { backend, set, text, base: text.len(), mask: 0 }
    }

    /// The position of the first byte of the set from `at` on, or the text's length.
    #[inline(always)]
    pub fn next(&mut self, at: usize) -> usize {
        let offset = at.wrapping_sub(self.base);
        if offset < 64 && self.mask >> offset != 0 {
            return at + (self.mask >> offset).trailing_zeros() as usize;
        }
        self.search(if offset < 64 { self.base + 64 } else { at })
    }

    fn search(&mut self, mut at: usize) -> usize {
        let (text, set) = (self.text, self.set);
        while at < text.len() {
            let mask = dispatch!(self.backend, simd => vector_mask(simd, text, at, set), memchr_mask(&text[at..], set));
            if mask != 0 {
                (self.base, self.mask) = (at, mask);
                return at + mask.trailing_zeros() as usize;
            }
            at += 64;
        }
        text.len()
    }
}

#[inline(always)]
fn vector_mask<S: Simd>(simd: S, text: &[u8], at: usize, set: &[u8]) -> u64 {
    let bytes = load_64(simd, text, at);
    let mut found = bytes.simd_eq(set[0]);
    for &byte in &set[1..] {
        found |= bytes.simd_eq(byte);
    }
    found.to_bitmask()
}

fn memchr_mask(text: &[u8], set: &[u8]) -> u64 {
    let text = &text[..text.len().min(64)];
    let finds = set.chunks(3).flat_map(|some| memchr3_iter(some[0], some[some.len() / 2], some[some.len() - 1], text));
    finds.fold(0, |mask, at| mask | 1 << at)
}
