//! Takes the spaces off both ends of many cells, with no branch that depends on how many there are.

use fearless_simd::{Simd, prelude::*, u8x32};

use super::{Backend, Span};

/// Narrows the cells that are short and not at the end of the text. The others stay as they are.
pub(crate) fn unpad(backend: Backend, text: &[u8], cells: &mut [Span]) {
    dispatch!(backend, simd => unpad_each(simd, text, cells), ());
}

#[inline(always)]
fn unpad_each<S: Simd>(simd: S, text: &[u8], cells: &mut [Span]) {
    for cell in cells {
        if let Some(window) = cell.window(text).filter(|_| cell.len() <= 32) {
            let filled = !u8x32::load_array_ref(simd, window).simd_eq(b' ').to_bitmask() & ((1 << cell.len()) - 1);
            let end = 64 - filled.leading_zeros() as usize;
            *cell = Span::new(cell.start() + end.min(filled.trailing_zeros() as usize), cell.start() + end);
        }
    }
}
