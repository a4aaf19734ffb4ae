use std::{fmt, sync::Arc};

use super::{Parser, engine::Engine, outlet::Outlet};
use crate::{
    Batch, Error, ErrorKind, Result, SampleRef, Summary,
    source::{Feed, File, Format, Inlet, Supply},
};

/// A read that is given its bytes and does no I/O, for async and other callers with their own event loop.
///
/// [`push`](Self::push) bytes, take what is ready, and repeat. Then [`finish`](Self::finish) and take the rest.
/// No result depends on how the bytes are split. With a complete spec, each row comes out as soon as it has ended.
/// The bytes must be text: compressed streams, archives and workbooks need a [`Reader`](crate::Reader).
///
/// ```
/// let mut decoder = csv_series::Parser::default().decoder();
/// let mut samples = 0;
/// for chunk in ["time,flow\n2025-01-01T00:0", "0Z,1.5\n", ""] {
///     if chunk.is_empty() { decoder.finish() } else { decoder.push(chunk.as_bytes()) }
///     while let Some(sample) = decoder.next_sample() {
///         assert_eq!(sample?.tag().name(), "flow");
///         samples += 1;
///     }
/// }
/// assert_eq!(samples, 1);
/// # Ok::<(), csv_series::Error>(())
/// ```
pub struct Decoder {
    pushed: Pushed,
    engine: Engine<'static>,
    outlet: Outlet,
    /// The first bytes, until they have shown that they are text.
    start: Option<Vec<u8>>,
}

/// The one file, until the engine takes it.
struct Pushed(Option<File<'static>>);

impl Supply<'static> for Pushed {
    fn next_file(&mut self) -> Result<Option<File<'static>>> {
        Ok(self.0.take())
    }

    fn fill(&mut self, _: &mut Inlet<'static>) -> bool {
        false
    }
}

impl Decoder {
    pub(super) fn new(parser: &Parser) -> Self {
        let file = File { name: None, inlet: Inlet::Text(Feed::new(&parser.checked.source)) };
        Self {
            pushed: Pushed(Some(file)),
            engine: Engine::new(parser),
            outlet: Outlet::default(),
            start: Some(Vec::new()),
        }
    }

    /// Names the input, for errors and for `{@file}`.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.pushed.0.iter_mut().for_each(|file| file.name = Some(Arc::from(name)));
        self
    }

    /// Adds the next bytes. They are held until their samples are taken, and ignored once the read has ended.
    pub fn push(&mut self, bytes: &[u8]) {
        self.add(bytes, false);
    }

    /// Says that no more bytes come, which completes the last row.
    pub fn finish(&mut self) {
        self.add(&[], true);
    }

    fn add(&mut self, bytes: &[u8], last: bool) {
        let Some(Inlet::Text(feed)) = self.pushed.0.as_mut().map(|file| &mut file.inlet).or(self.engine.inlet()) else {
            return;
        };
        let mut bytes = bytes;
        if let Some(start) = &mut self.start {
            let taken;
            (taken, bytes) = bytes.split_at(bytes.len().min(Format::SIGNATURE_LEN - start.len()));
            start.extend_from_slice(taken);
            match Format::of(start, last) {
                None => return,
                Some(Format::Text) => feed.push(start),
                Some(format) => {
                    let message = format!(
                        "this is {}, which pushed input cannot be; use `Parser::read` or `Parser::slice`",
                        format.names().0
                    );
                    feed.fail(Error::fatal(ErrorKind::Source, message));
                }
            }
            self.start = None;
        }
        if last { feed.finish() } else { feed.push(bytes) }
    }

    /// As [`Reader::read_batch`](crate::Reader::read_batch), but false also while more bytes are needed.
    pub fn read_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        self.outlet.read_batch(batch, |batch| self.engine.next_batch(&mut self.pushed, batch))
    }

    /// The next sample or error. `None` while more bytes are needed, and at the end.
    #[inline]
    pub fn next_sample(&mut self) -> Option<Result<SampleRef<'_>>> {
        self.outlet.next_sample(|batch| self.engine.next_batch(&mut self.pushed, batch))
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("summary", &self.summary()).finish_non_exhaustive()
    }
}
