//! Gathers lines into requests of a useful size.

use csv_series::{
    Batch, Result,
    write::{SampleFormat, SampleWriter},
};

const REQUEST_BYTES: usize = 1 << 20;

pub struct Spool(SampleWriter<Vec<u8>>);

impl Spool {
    pub fn new(format: SampleFormat) -> Self {
        Self(SampleWriter::new(Vec::new(), format))
    }

    /// Adds the batch, and sends the lines if they are enough.
    pub fn add(&mut self, batch: &Batch, send: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        self.0.write_batch(batch)?;
        if self.0.get_ref().len() >= REQUEST_BYTES { self.empty(send) } else { Ok(()) }
    }

    /// Sends the lines, if there are any.
    pub fn empty(&mut self, send: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        self.0.flush()?;
        let lines = self.0.get_mut();
        if !lines.is_empty() {
            send(lines)?;
            lines.clear();
        }
        Ok(())
    }
}
