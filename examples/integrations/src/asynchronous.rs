//! Async input with tokio.

use csv_series::{Batch, Decoder, Result};
use tokio::io::{AsyncRead, AsyncReadExt};

/// Reads samples from a socket, a file or any other async stream of text.
pub struct AsyncReader<R> {
    decoder: Decoder,
    /// `None` once it has ended or failed.
    stream: Option<R>,
    bytes: Vec<u8>,
}

impl<R: AsyncRead + Unpin> AsyncReader<R> {
    /// With a complete spec behind the decoder, each row comes out as soon as it has arrived.
    pub fn new(decoder: Decoder, stream: R) -> Self {
        Self { decoder, stream: Some(stream), bytes: vec![0; 64 << 10] }
    }

    /// As [`csv_series::Reader::read_batch`]. Cancelling it, as `select!` does, loses nothing.
    pub async fn read_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        loop {
            match self.decoder.read_batch(batch) {
                Ok(false) => {}
                Err(error) if error.ends_read() => {
                    self.stream = None;
                    return Err(error);
                }
                ready => return ready,
            }
            let Some(stream) = &mut self.stream else { return Ok(false) };
            match stream.read(&mut self.bytes).await {
                Ok(0) => {
                    self.stream = None;
                    self.decoder.finish();
                }
                Ok(count) => self.decoder.push(&self.bytes[..count]),
                // The decoder is not finished, because it would take a row that was cut short as whole.
                Err(error) => {
                    self.stream = None;
                    return Err(error.into());
                }
            }
        }
    }
}
