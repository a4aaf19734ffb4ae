//! Prints the samples of a read in one of the output formats.

use std::io::{self, BufWriter, Read, Write};

use csv_series::Reader;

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
    let mut out = BufWriter::new(io::stdout());
    reader.for_each_batch(threads, |batch| {
        for sample in report.check(batch)?.into_iter().flatten() {
            serde_json::to_writer(&mut out, &sample).map_err(io::Error::from)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}
