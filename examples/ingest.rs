//! Reads a file into samples and prints them.

mod common;

use std::{
    io::{self, BufWriter, Read, Write},
    process::ExitCode,
};

use common::{Report, Stop};
use csv_series::{Batch, Parser, Reader, ValueKind};

const USAGE: &str = "ingest [--spec JSON] [--zone ZONE] [--keep-going] [--threads N] [--output jsonl|count] FILE";

fn main() -> ExitCode {
    common::run(USAGE, |arguments, report| {
        let mut spec = arguments.spec()?;
        spec.time.zone = arguments.option("--zone")?.or(spec.time.zone);
        let threads = arguments.option("--threads")?.map_or(Ok(1), |count| count.parse());
        let threads = threads.map_err(|_| Stop::Usage("--threads takes a number".into()))?;
        let output = arguments.option("--output")?.unwrap_or_else(|| "jsonl".into());
        let [file] = arguments.operands()?;
        let parser = Parser::new(&spec)?;
        match file.as_str() {
            "-" => ingest(parser.read(io::stdin()).with_name("stdin"), threads, &output, report),
            path => ingest(parser.open(path)?, threads, &output, report),
        }
    })
}

fn ingest(
    mut reader: Reader<'_, impl Read + Send>,
    threads: usize,
    output: &str,
    report: &mut Report,
) -> Result<(), Stop> {
    if output == "count" {
        let mut count = Count::default();
        reader.for_each_batch(threads, |batch| {
            report.check(batch).map(|batch| batch.map_or((), |batch| count.add(batch)))
        })?;
        let Count { samples, times, values, qualities, names, .. } = count;
        let line = format!(
            r#"{{"samples":{samples},"times":{times},"values":{values},"qualities":{qualities},"names":{names}}}"#
        );
        return Ok(writeln!(io::stdout(), "{line}")?);
    }
    let mut out = BufWriter::new(io::stdout());
    reader.for_each_batch(threads, |batch| {
        for sample in report.check(batch)?.into_iter().flatten() {
            serde_json::to_writer(&mut out, &sample).map_err(io::Error::from)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}

/// Wrapping sums over the samples that hold an `f64`.
#[derive(Default)]
struct Count {
    samples: u64,
    times: u64,
    values: u64,
    qualities: u64,
    names: u64,
    /// By tag id.
    name_lengths: Vec<u32>,
}

impl Count {
    /// Sums each column whole, which vectorizes, and then takes back the few samples of other kinds.
    fn add(&mut self, batch: &Batch) {
        self.name_lengths.extend(batch.tags().skip(self.name_lengths.len()).map(|tag| tag.name().len() as u32));
        let (ids, times, payloads, qualities) = (batch.tag_ids(), batch.times(), batch.payloads(), batch.qualities());
        let name_length = |id: &csv_series::TagId| u64::from(self.name_lengths[id.index()]);
        self.samples += batch.len() as u64;
        self.times = times.iter().fold(self.times, |sum, time| sum.wrapping_add_signed(time.unix_nanos()));
        self.values = payloads.iter().fold(self.values, |sum, &bits| sum.wrapping_add(bits));
        self.qualities += qualities
            .chunks(1 << 16)
            .map(|some| u64::from(some.iter().map(|quality| u32::from(quality.code())).sum::<u32>()))
            .sum::<u64>();
        self.names += ids.iter().map(name_length).sum::<u64>();
        for (start, kinds) in (0..).step_by(32).zip(batch.kinds().chunks(32)) {
            if kinds.iter().fold(false, |any, &kind| any | (kind != ValueKind::F64)) {
                for at in (start..).zip(kinds).filter(|&(_, &kind)| kind != ValueKind::F64).map(|(at, _)| at) {
                    self.samples -= 1;
                    self.times = self.times.wrapping_sub(times[at].unix_nanos() as u64);
                    self.values = self.values.wrapping_sub(payloads[at]);
                    self.qualities -= u64::from(qualities[at].code());
                    self.names -= name_length(&ids[at]);
                }
            }
        }
    }
}
