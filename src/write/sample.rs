//! The sample writer. A tag's text and a time's text are made once and copied after that.

use std::{fmt, io::Write};

use foldhash::HashMap;

use super::{
    buffer::{Buffer, Piece},
    format::{CopyLine, CsvLine, JsonLine, Line, SampleFormat},
    influx::InfluxLine,
};
use crate::{Batch, Error, Quality, Result, Sample, SampleRef, Tag, Timestamp, Value, sample::TimestampText};

/// The most tags whose text is kept. Beyond that, tags share a slot.
const SLOTS: usize = 1 << 17;

enum Lines {
    Json(JsonLine),
    Csv(CsvLine),
    Influx(InfluxLine),
    Copy(CopyLine),
}

/// Compiles `$work` once for each format, so that a loop in it does not choose again for each sample.
macro_rules! with_line {
    ($lines:expr, $line:ident => $work:expr) => {
        match $lines {
            Lines::Json($line) => $work,
            Lines::Csv($line) => $work,
            Lines::Influx($line) => $work,
            Lines::Copy($line) => $work,
        }
    };
}

/// Writes samples in a [`SampleFormat`], a line for each. The stream needs no buffering of its own.
///
/// One writer can take the samples of any number of reads. A sample that the format cannot hold is an error of the
/// kind [`Write`](crate::ErrorKind::Write); nothing of it has been written, and writing can go on.
pub struct SampleWriter<W: Write> {
    format: SampleFormat,
    lines: Lines,
    output: Output<W>,
    /// Owned samples have no tag id, so their tags are numbered here.
    slots: HashMap<Tag, usize>,
}

struct Output<W: Write> {
    buffer: Buffer<W>,
    tags: Vec<TagText>,
    time: Option<Timestamp>,
    time_text: Piece<64>,
    calendar: TimestampText,
}

#[derive(Default)]
struct TagText {
    /// What the text is of. A slot's tag changes with its properties, and from one read to the next.
    of: Option<(Tag, Quality)>,
    head: Piece<48>,
    tail: Piece<16>,
}

impl<W: Write> SampleWriter<W> {
    /// A writer to this stream. The CSV format's header is written even if no sample follows.
    pub fn new(stream: W, format: SampleFormat) -> Self {
        let mut buffer = Buffer::new(stream);
        let lines = match format {
            SampleFormat::JsonLines => Lines::Json(JsonLine),
            SampleFormat::Csv => {
                buffer.bytes.extend_from_slice(CsvLine::HEADER);
                Lines::Csv(CsvLine::new())
            }
            SampleFormat::Influx => Lines::Influx(InfluxLine),
            SampleFormat::PostgresCopy => Lines::Copy(CopyLine::new()),
        };
        let (tags, time, time_text, calendar, slots) = Default::default();
        Self { format, lines, output: Output { buffer, tags, time, time_text, calendar }, slots }
    }

    /// Writes a batch, which is the fastest way. It stops at the first sample that the format cannot hold.
    pub fn write_batch(&mut self, batch: &Batch) -> Result<()> {
        self.write_batch_or_else(batch, Err)
    }

    /// Writes a batch, and gives `refused` the error for each sample that the format cannot hold.
    /// It stops when `refused` or the stream fails.
    pub fn write_batch_or_else<E: From<Error>>(
        &mut self,
        batch: &Batch,
        mut refused: impl FnMut(Error) -> Result<(), E>,
    ) -> Result<(), E> {
        with_line!(&self.lines, line => {
            for sample in batch {
                self.output.buffer.make_room()?;
                self.output.put_borrowed(line, sample).or_else(&mut refused)?;
            }
        });
        Ok(())
    }

    /// Writes one sample of a batch or a reader.
    pub fn write_sample_ref(&mut self, sample: SampleRef<'_>) -> Result<()> {
        self.output.buffer.make_room()?;
        with_line!(&self.lines, line => self.output.put_borrowed(line, sample))
    }

    /// Writes one owned sample.
    pub fn write_sample(&mut self, sample: &Sample) -> Result<()> {
        self.output.buffer.make_room()?;
        let tag = sample.tag();
        let slot = self.slots.get(tag).copied().unwrap_or_else(|| {
            if self.slots.len() == SLOTS {
                self.slots.clear();
            }
            self.slots.insert(tag.clone(), self.slots.len());
            self.slots.len() - 1
        });
        let (time, value, quality) = (sample.time(), sample.value(), sample.quality());
        with_line!(&self.lines, line => self.output.put(line, (slot, tag), time, value, quality))
    }

    /// Passes on all that is buffered, and flushes the stream. After a failure it can be called again.
    pub fn flush(&mut self) -> Result<()> {
        self.output.buffer.flush()
    }

    /// The stream, which lacks what has been written since the last flush.
    pub fn get_ref(&self) -> &W {
        self.output.buffer.stream()
    }

    /// The stream, to be written to or emptied only right after a flush.
    pub fn get_mut(&mut self) -> &mut W {
        self.output.buffer.stream_mut()
    }

    /// Flushes, and gives the stream back. Dropping the writer flushes too, but cannot report a failure.
    pub fn finish(self) -> Result<W> {
        self.output.buffer.finish()
    }
}

impl<W: Write> Output<W> {
    #[inline(always)]
    fn put_borrowed(&mut self, line: &impl Line, sample: SampleRef<'_>) -> Result<()> {
        self.put(line, (sample.tag_id().index() % SLOTS, sample.tag()), sample.time(), sample.value(), sample.quality())
    }

    #[inline(always)]
    fn put<L: Line>(
        &mut self,
        line: &L,
        (slot, tag): (usize, &Tag),
        time: Timestamp,
        value: Option<Value<&str>>,
        quality: Quality,
    ) -> Result<()> {
        let blame = |error| name_sample(&error, tag, time);
        let known = self.tags.get(slot).and_then(|text| text.of.as_ref());
        if !known.is_some_and(|known| known.0.is(tag) && known.1 == quality) {
            self.learn_tag(line, slot, tag, quality).map_err(blame)?;
        }
        if self.time != Some(time) {
            self.time = None;
            self.time_text.set(|out| line.time(out, time, &mut self.calendar)).map_err(blame)?;
            self.time = Some(time);
        }
        let (out, text) = (&mut self.buffer.bytes, &self.tags[slot]);
        let start = out.len();
        text.head.put(out);
        if !L::TIME_IS_LAST {
            self.time_text.put(out);
        }
        if let Err(error) = line.value(out, value) {
            out.truncate(start);
            return Err(blame(error));
        }
        text.tail.put(out);
        if L::TIME_IS_LAST {
            self.time_text.put(out);
        }
        Ok(())
    }

    #[inline(never)]
    fn learn_tag(&mut self, line: &impl Line, slot: usize, tag: &Tag, quality: Quality) -> Result<()> {
        if slot >= self.tags.len() {
            self.tags.resize_with(slot + 1, TagText::default);
        }
        let text = &mut self.tags[slot];
        let known = text.of.take().filter(|known| known.0 == *tag);
        if known.is_none() {
            text.head.set(|out| line.head(out, tag))?;
        }
        if known.as_ref().is_none_or(|known| known.1 != quality) {
            text.tail.set(|out| line.tail(out, tag, quality))?;
        }
        let same = known.map(|known| known.0).filter(|known| known.is(tag));
        text.of = Some((same.unwrap_or_else(|| tag.clone()), quality));
        Ok(())
    }
}

#[cold]
fn name_sample(error: &Error, tag: &Tag, time: Timestamp) -> Error {
    let name = &tag.name()[..tag.name().floor_char_boundary(200)];
    Error::new(error.kind(), format!("the sample of {name:?} at {time}: {error}"))
}

impl<W: Write> fmt::Debug for SampleWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampleWriter").field("format", &self.format).finish_non_exhaustive()
    }
}
