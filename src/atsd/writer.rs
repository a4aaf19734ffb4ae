//! Prints ATSD's network commands.

use std::{
    collections::BTreeMap,
    fmt::Write as _,
    io::{BufWriter, Write},
};

use foldhash::HashSet;

use super::{
    Command,
    command::{ENTITY, TAG_NAMED_ENTITY, is_unprintable},
};
use crate::{Batch, Error, ErrorKind, Result, Tag, Timestamp, Value};

const MOST_LINE_BYTES: usize = 128_000;
const MOST_TAGS: usize = 1024;

/// Writes series, properties and messages as network commands, a line each. It needs no buffering of its own.
///
/// Neighbouring samples share a line if their entity, time and tags agree. A command that ATSD would refuse is an
/// error of the kind [`ErrorKind::Write`] and writes nothing. Call [`finish`](Self::finish) to see the last I/O error.
#[derive(Debug)]
pub struct CommandWriter<W: Write> {
    stream: Option<BufWriter<W>>,
    /// The open line of series: a tag and the time of it, its metrics, and its text before and after them.
    open: Option<(Tag, Timestamp)>,
    metrics: HashSet<Tag>,
    line: String,
    tail: String,
    field: String,
}

fn put(out: &mut String, text: &str) {
    if text.contains(|letter| matches!(letter, '"' | '=') || is_unprintable(letter)) {
        out.extend(["\"", &text.replace('"', "\"\""), "\""]);
    } else {
        out.push_str(text);
    }
}

fn put_name(out: &mut String, prefix: &str, name: &str) {
    out.push_str(prefix);
    if name.contains(is_unprintable) { put(out, &name.replace(is_unprintable, "_")) } else { put(out, name) }
}

fn put_pairs<'p>(out: &mut String, prefix: &str, pairs: impl IntoIterator<Item = (&'p String, &'p String)>) {
    for (name, text) in pairs {
        put_name(out, prefix, if name == TAG_NAMED_ENTITY { ENTITY } else { name });
        out.push('=');
        put(out, text);
    }
}

fn head(kind: &str, entity: &str, time: Timestamp) -> String {
    let mut line = kind.to_owned();
    put_name(&mut line, " e:", entity);
    let _ = write!(line, " d:{time}");
    line
}

fn check_size(bytes: usize, tags: &BTreeMap<String, String>, not_tags: usize) -> Result<()> {
    let too_large = || Error::new(ErrorKind::Write, "a network command holds at most 128 KB and 1024 tags");
    if bytes > MOST_LINE_BYTES || tags.len() > MOST_TAGS + not_tags { Err(too_large()) } else { Ok(()) }
}

impl<W: Write> CommandWriter<W> {
    /// A writer to this stream.
    pub fn new(stream: W) -> Self {
        let (open, metrics, line, tail, field) = Default::default();
        Self { stream: Some(BufWriter::new(stream)), open, metrics, line, tail, field }
    }

    /// Writes one command. A sample needs the label `entity`; with no value, it is written as NaN.
    pub fn write(&mut self, command: &Command) -> Result<()> {
        let (line, tags) = match command {
            Command::Series(sample) => {
                return self.series(sample.tag(), sample.time(), sample.value());
            }
            Command::Property(property) => {
                let mut line = head("property", property.entity(), property.time());
                put_name(&mut line, " t:", property.type_name());
                put_pairs(&mut line, " k:", property.keys());
                put_pairs(&mut line, " v:", property.tags());
                (line, property.tags())
            }
            Command::Message(message) => {
                let mut line = head("message", message.entity(), message.time());
                put_pairs(&mut line, " t:", message.tags());
                line.push_str(if message.text().is_empty() { "" } else { " m:" });
                put(&mut line, message.text());
                (line, message.tags())
            }
        };
        check_size(line.len(), tags, 0)?;
        self.end_line()?;
        self.line = line;
        self.end_line()
    }

    /// Writes a batch of series, up to the first error.
    pub fn write_batch(&mut self, batch: &Batch) -> Result<()> {
        batch.iter().try_for_each(|sample| self.series(sample.tag(), sample.time(), sample.value()))
    }

    /// Ends the open line and flushes the stream.
    pub fn flush(&mut self) -> Result<()> {
        self.end_line()?;
        Ok(self.stream.iter_mut().try_for_each(Write::flush)?)
    }

    /// Flushes, and gives the stream back.
    pub fn finish(mut self) -> Result<W> {
        self.flush()?;
        Ok(self.stream.take().expect("only this takes the stream").into_parts().0)
    }

    fn series(&mut self, tag: &Tag, time: Timestamp, value: Option<Value<&str>>) -> Result<()> {
        let refuse = |why: &'static str| Error::new(ErrorKind::Write, why).showing(tag.name());
        self.field.clear();
        put_name(&mut self.field, if matches!(value, Some(Value::Text(_))) { " x:" } else { " m:" }, tag.name());
        self.field.push('=');
        match value {
            None => self.field.push_str("NaN"),
            Some(Value::Text(text)) => put(&mut self.field, text),
            Some(Value::Bool(flag)) => self.field.push(if flag { '1' } else { '0' }),
            Some(number) if number.as_f64().is_some_and(f64::is_infinite) => {
                return Err(refuse("ATSD has no infinity"));
            }
            Some(Value::F64(number)) => self.field.push_str(zmij::Buffer::new().format(number)),
            Some(number) => _ = write!(self.field, "{number}"),
        }
        let joins = self.open.as_ref().is_some_and(|(open, at)| *at == time && open.labels() == tag.labels())
            && self.line.len() + self.field.len() + self.tail.len() <= MOST_LINE_BYTES
            && self.metrics.insert(tag.clone());
        if !joins {
            let entity = tag.labels().get(ENTITY).ok_or_else(|| refuse("a series needs the label `entity`"))?;
            let (line, mut tail) = (head("series", entity, time), String::new());
            put_pairs(&mut tail, " t:", tag.labels().iter().filter(|(name, _)| *name != ENTITY));
            check_size(line.len() + self.field.len() + tail.len(), tag.labels(), 1)?;
            self.end_line()?;
            let has_version = tag.labels().keys().any(|name| name.starts_with("$version_"));
            (self.line, self.tail, self.open) = (line, tail, (!has_version).then(|| (tag.clone(), time)));
            self.metrics.insert(tag.clone());
        }
        self.line.push_str(&self.field);
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        let (mut line, tail) = (std::mem::take(&mut self.line), std::mem::take(&mut self.tail));
        self.open = None;
        self.metrics.clear();
        if let Some(stream) = self.stream.as_mut().filter(|_| !line.is_empty()) {
            line.extend([&tail, "\n"]);
            stream.write_all(line.as_bytes())?;
        }
        Ok(())
    }
}

impl<W: Write> Drop for CommandWriter<W> {
    fn drop(&mut self) {
        // Only `finish` can report an error.
        self.end_line().ok();
    }
}
