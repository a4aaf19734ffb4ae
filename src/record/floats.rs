//! The numbers of a block of records, read all at once when the first is asked for.

use std::{
    ops::Range,
    sync::{Mutex, OnceLock, PoisonError},
};

use crate::{
    block::{Block, RowRef},
    kernel::{Backend, NumberScratch, REJECTED},
};

pub(super) struct Floats {
    backend: Backend,
    decimal: u8,
    /// The block's place among the cells of its index.
    cells: Range<usize>,
    bits: OnceLock<Vec<u64>>,
    /// What the next block can use again.
    spare: Mutex<(NumberScratch, Vec<u64>)>,
}

impl Floats {
    pub fn new(backend: Backend, decimal: u8) -> Self {
        Self { backend, decimal, cells: 0..0, bits: OnceLock::new(), spare: Mutex::default() }
    }

    pub fn begin_block(&mut self, block: Block<'_>) {
        self.cells = block.cell_range();
        if let Some(bits) = self.bits.take() {
            self.spare.get_mut().unwrap_or_else(PoisonError::into_inner).1 = bits;
        }
    }

    /// Nothing for a cell that needs the general reader.
    #[inline(always)]
    pub fn get(&self, row: RowRef<'_>, column: usize) -> Option<f64> {
        let position = row.cell_position(column)?.wrapping_sub(self.cells.start);
        let bits = self.bits.get_or_init(|| self.read(row)).get(position);
        bits.filter(|&&bits| bits != REJECTED).map(|&bits| f64::from_bits(bits))
    }

    fn read(&self, row: RowRef<'_>) -> Vec<u64> {
        let (numbers, spare) = &mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let ((text, cells), mut bits) = (row.surroundings(), std::mem::take(spare));
        bits.resize(self.cells.len(), 0);
        numbers.read(self.backend, text.as_bytes(), &cells[self.cells.clone()], self.decimal, &mut bits);
        bits
    }
}
