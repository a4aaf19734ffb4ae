//! The consumers of csv-series, one for each interface.

use std::io::Read;

use csv_series::{
    Batch, Quality, Reader, Result, Tag, TagId, Timestamp, Value, ValueKind,
    atsd::{Schema, SchemaReader, Settings},
    record::RecordReader,
};

use crate::sums::Sums;

/// Sums batches column by column.
#[derive(Default)]
pub struct Columns {
    pub sums: Sums,
    /// By tag id.
    name_lengths: Vec<u32>,
}

impl Columns {
    /// Sums each column whole, which vectorizes, and then corrects for texts and missing values.
    pub fn add(&mut self, batch: &Batch) {
        let Self { sums, name_lengths } = self;
        name_lengths.extend(batch.tags().skip(name_lengths.len()).map(|tag| tag.name().len() as u32));
        let (ids, times, payloads, qualities) = (batch.tag_ids(), batch.times(), batch.payloads(), batch.qualities());
        let name_length = |id: &TagId| u64::from(name_lengths[id.index()]);
        let codes = |some: &[Quality]| u64::from(some.iter().map(|quality| u32::from(quality.code())).sum::<u32>());
        sums.count += batch.len() as u64;
        sums.times = times.iter().fold(sums.times, |sum, time| sum.wrapping_add_signed(time.unix_nanos()));
        sums.values = payloads.iter().fold(sums.values, |sum, &payload| sum.wrapping_add(payload));
        sums.qualities += qualities.chunks(1 << 16).map(codes).sum::<u64>();
        sums.names += ids.iter().map(name_length).sum::<u64>();

        let is_special = |kind: ValueKind| (kind == ValueKind::Missing) | (kind == ValueKind::Text);
        for (start, kinds) in (0..).step_by(32).zip(batch.kinds().chunks(32)) {
            if !kinds.iter().fold(false, |any, &kind| any | is_special(kind)) {
                continue;
            }
            for (at, _) in (start..).zip(kinds).filter(|&(_, &kind)| is_special(kind)) {
                sums.values = sums.values.wrapping_sub(payloads[at]);
                if let Some(value) = batch.get(at).and_then(|sample| sample.value()) {
                    sums.values = sums.values.wrapping_add(bits(value));
                } else {
                    sums.count -= 1;
                    sums.times = sums.times.wrapping_sub(times[at].unix_nanos() as u64);
                    sums.qualities -= u64::from(qualities[at].code());
                    sums.names -= name_length(&ids[at]);
                }
            }
        }
    }
}

#[inline]
fn bits(value: Value<&str>) -> u64 {
    match value {
        Value::F64(number) => number.to_bits(),
        Value::I64(number) => number as u64,
        Value::Bool(flag) => flag.into(),
        Value::Text(text) => text.len() as u64,
        _ => unreachable!("no file has values of another type"),
    }
}

#[inline]
fn add(sums: &mut Sums, tag: &Tag, time: Timestamp, value: Option<Value<&str>>, quality: Quality) {
    if let Some(value) = value {
        sums.add_sample(tag.name().len(), time.unix_nanos(), bits(value), quality.code());
    }
}

/// Counts an error that costs a cell or a row. Any other is a fault of the benchmark.
#[inline]
fn passed<T>(item: Result<T>, sums: &mut Sums) -> Option<T> {
    item.map_err(|error| {
        assert!(!error.ends_read(), "{error}");
        sums.errors += 1;
    })
    .ok()
}

pub fn batches(mut reader: Reader<'_, impl Read>) -> Sums {
    drain(|batch| reader.read_batch(batch))
}

pub fn schema(source: &str) -> Result<Schema> {
    Schema::new(source, &Settings::default())
}

pub fn series(mut reader: SchemaReader<'_, impl Read>) -> Sums {
    drain(|batch| reader.read_batch(batch))
}

fn drain(mut read_batch: impl FnMut(&mut Batch) -> Result<bool>) -> Sums {
    let (mut batch, mut columns) = (Batch::new(), Columns::default());
    while passed(read_batch(&mut batch), &mut columns.sums) != Some(false) {
        if !batch.is_empty() {
            columns.add(&batch);
        }
    }
    columns.sums
}

pub fn on_threads(threads: usize, mut reader: Reader<'_, impl Read + Send>) -> Sums {
    let mut columns = Columns::default();
    let Ok(()) = reader.for_each_batch(threads, |batch| {
        if let Some(batch) = passed(batch, &mut columns.sums) {
            columns.add(batch);
        }
        Ok::<_, std::convert::Infallible>(())
    });
    columns.sums
}

pub fn borrowed(mut reader: Reader<'_, impl Read>) -> Sums {
    let mut sums = Sums::default();
    while let Some(sample) = reader.next_sample() {
        if let Some(sample) = passed(sample, &mut sums) {
            add(&mut sums, sample.tag(), sample.time(), sample.value(), sample.quality());
        }
    }
    sums
}

pub fn owned(reader: Reader<'_, impl Read>) -> Sums {
    let mut sums = Sums::default();
    for sample in reader {
        if let Some(sample) = passed(sample, &mut sums) {
            add(&mut sums, sample.tag(), sample.time(), sample.value(), sample.quality());
        }
    }
    sums
}

pub fn fields(mut reader: RecordReader<'_, impl Read>) -> Sums {
    let mut sums = Sums::default();
    while let Some(record) = reader.next_record() {
        record.expect("the record is sound").bytes().for_each(|field| sums.add_field(field));
    }
    sums
}
