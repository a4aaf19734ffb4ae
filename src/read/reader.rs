use std::{
    fmt,
    io::{Empty, Read},
    iter::FusedIterator,
    sync::Arc,
};

use super::{Parser, engine::Engine, outlet::Outlet, threads};
use crate::{Batch, Result, Sample, SampleRef, Summary, Tag, Timestamp, source::Input, spec::Spec};

/// One read of a file, a slice or a stream. `'a` is the slice's lifetime and `R` the stream's type.
///
/// Samples come in file order, in any of three ways: [`read_batch`](Self::read_batch) is the fastest,
/// [`next_sample`](Self::next_sample) lends them one by one, and as an [`Iterator`] it gives owned ones.
/// After an error, reading can go on. After one that [ends the read](crate::Error::ends_read), nothing more comes.
pub struct Reader<'a, R: Read = Empty> {
    input: Input<'a, R>,
    engine: Engine<'a>,
    outlet: Outlet,
}

impl<'a, R: Read> Reader<'a, R> {
    pub(super) fn new(parser: &Parser, input: Input<'a, R>) -> Self {
        Self { input, engine: Engine::new(parser), outlet: Outlet::default() }
    }

    /// Names the input, for errors and for `{@file}`.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.input.name = Some(name.into());
        self
    }

    /// For `time.increasing`: gives the last instant that a tag had before this read, if any.
    #[must_use]
    pub fn with_history(mut self, latest: impl Fn(&Tag) -> Option<Timestamp> + Send + Sync + 'static) -> Self {
        if let Some(increasing) = &mut self.engine.increasing {
            increasing.earlier = Some(Arc::new(latest));
        }
        self
    }

    /// Replaces the contents of `batch` with the next samples. Returns false at the end.
    ///
    /// The errors among a batch's samples follow it, one for each call, and tell their place by
    /// [`Error::samples_before`](crate::Error::samples_before). With an error, `batch` is empty.
    pub fn read_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        self.outlet.read_batch(batch, |batch| self.engine.next_batch(&mut self.input, batch))
    }

    /// The next sample or error, borrowed from the reader.
    #[inline(always)]
    pub fn next_sample(&mut self) -> Option<Result<SampleRef<'_>>> {
        self.outlet.next_sample(|batch| self.engine.next_batch(&mut self.input, batch))
    }

    /// Reads to the end on up to `threads` threads, and gives `consume` what [`read_batch`](Self::read_batch) would
    /// give: the same samples, tag ids and errors, in the same order. The first error of `consume` ends the read.
    ///
    /// `consume` runs on one thread at a time, where the batch was made. Each thread holds one batch, so a slow
    /// consumer costs no memory. Rows that depend on all those before them are read on one thread: hierarchies,
    /// `time.step`, `time.delta` and `{@block}`, and so are workbooks.
    ///
    /// ```
    /// let mut samples = 0;
    /// let text = b"time,flow\n2025-01-01T00:00Z,1.5\n2025-01-01T00:01Z,2.5\n";
    /// csv_series::Parser::default().slice(text).for_each_batch(4, |batch| {
    ///     samples += batch?.len();
    ///     Ok::<_, csv_series::Error>(())
    /// })?;
    /// assert_eq!(samples, 2);
    /// # Ok::<(), csv_series::Error>(())
    /// ```
    pub fn for_each_batch<E: Send>(
        &mut self,
        threads: usize,
        mut consume: impl FnMut(Result<&Batch>) -> Result<(), E> + Send,
    ) -> Result<(), E>
    where
        R: Send,
    {
        let (mut batch, mut failure) = (Batch::new(), None);
        let mut consume = |item: Result<&Batch>| consume(item).map_err(|error| failure = Some(error)).is_ok();
        // What the outlet holds comes first.
        let goes_on = loop {
            match self.outlet.read_batch(&mut batch, |_| false) {
                Ok(false) => break true,
                item => {
                    if !consume(item.map(|_| &batch)) {
                        break false;
                    }
                }
            }
        };
        if goes_on {
            threads::read(&mut self.engine, &mut self.input, threads, &mut consume);
        }
        self.engine.stop();
        failure.map_or(Ok(()), Err)
    }

    /// The complete spec by which the current file is read: the parser's, with all that was inferred from the head.
    /// Before the first sample it reads the head. A parser made from it infers nothing, so that later files are read
    /// the same way and a live stream's rows come out as they arrive.
    pub fn complete_spec(&mut self) -> Result<Spec> {
        self.engine.complete_spec(&mut self.input)
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }
}

impl<R: Read> Iterator for Reader<'_, R> {
    type Item = Result<Sample>;

    #[inline(always)]
    fn next(&mut self) -> Option<Result<Sample>> {
        Some(self.next_sample()?.map(Sample::from))
    }
}

impl<R: Read> FusedIterator for Reader<'_, R> {}

impl<R: Read> fmt::Debug for Reader<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("name", &self.input.name)
            .field("summary", &self.summary())
            .finish_non_exhaustive()
    }
}
