//! Prints the samples of a read in one of the output formats.

use std::io::{self, Read, Write};

use csv_series::{
    Reader,
    write::{SampleFormat, SampleWriter},
};

use super::{Report, Stop, count::Count};

pub fn print(
    mut reader: Reader<'_, impl Read + Send>,
    threads: usize,
    format: &str,
    report: &mut Report,
) -> Result<(), Stop> {
    if format == "count" {
        let mut count = Count::default();
        reader.for_each_batch(threads, |batch| {
            report.check(batch).map(|batch| batch.map_or((), |batch| count.add(batch)))
        })?;
        return Ok(writeln!(io::stdout(), "{count}")?);
    }
    let format = match format {
        "jsonl" => SampleFormat::JsonLines,
        "csv" => SampleFormat::Csv,
        "influx" => SampleFormat::Influx,
        "postgres" => SampleFormat::PostgresCopy,
        other => return Err(Stop::Usage(format!("--output does not take {other}"))),
    };
    let mut writer = SampleWriter::new(io::stdout(), format);
    let read = reader.for_each_batch(threads, |batch| match report.check(batch)? {
        Some(batch) => {
            writer.write_batch_or_else(batch, |error| report.check::<()>(Err(error)).map(drop))?;
            // A live stream's samples go out as they arrive.
            Ok(writer.flush()?)
        }
        None => Ok(()),
    });
    finish(read, writer.finish().map(drop), report)
}

/// Ends a program whose output is flushed even after an error. A failure of both is reported as two.
pub fn finish(read: Result<(), Stop>, flushed: csv_series::Result<()>, report: &mut Report) -> Result<(), Stop> {
    match (read, flushed) {
        (Err(Stop::Failed(first)), Err(second)) if first.to_string() != second.to_string() => {
            report.print(&first);
            Err(second.into())
        }
        (read, flushed) => read.and(flushed.map_err(Stop::from)),
    }
}
