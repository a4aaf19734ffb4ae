//! CSV to JSON lines or line protocol, with csv, fast-float2 and serde_json. No name is escaped for line protocol.

use std::io::{BufWriter, Write};

use csv_series::write::SampleFormat;
use serde::Serialize;

use super::cells::{self, Cell};

#[derive(Serialize)]
struct Line<'a> {
    tag: &'a str,
    time: &'a str,
    value: Option<f64>,
    quality: i64,
}

/// Converts `wide` or `long`, which it tells by the header.
pub fn run<W: Write>(bytes: &[u8], format: SampleFormat, out: W) -> W {
    let mut out = BufWriter::with_capacity(super::BUFFER_BYTES, out);
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(super::BUFFER_BYTES).from_reader(bytes);
    let (names, mut row, mut time) = (reader.headers().unwrap().clone(), csv::ByteRecord::new(), Vec::new());
    let is_long = &names[0] == "tag";
    while reader.read_byte_record(&mut row).unwrap() {
        let nanos = cells::iso(&row[usize::from(is_long)]);
        time.clear();
        match format {
            SampleFormat::Influx => serde_json::to_writer(&mut time, &nanos).unwrap(),
            _ => write!(time, "{}", jiff::Timestamp::from_nanosecond(nanos.into()).unwrap()).unwrap(),
        }
        let time = str::from_utf8(&time).unwrap();
        if is_long {
            let (tag, value) = (str::from_utf8(&row[0]).unwrap(), number(&row[2]));
            let quality = if value.is_some() { cells::digits(&row[3]) } else { 32768 };
            put(&mut out, format, &Line { tag, time, value, quality });
        } else {
            for (tag, cell) in names.iter().zip(&row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
                put(&mut out, format, &Line { tag, time, value: number(cell), quality: 192 });
            }
        }
    }
    out.into_inner().ok().unwrap()
}

#[inline]
fn number(cell: &[u8]) -> Option<f64> {
    if let Cell::Value(bits) = cells::float(cell) { Some(f64::from_bits(bits)) } else { None }
}

#[inline]
fn put(out: &mut impl Write, format: SampleFormat, line: &Line<'_>) {
    if format == SampleFormat::Influx {
        out.write_all(line.tag.as_bytes()).unwrap();
        if let Some(value) = line.value {
            out.write_all(b" value=").unwrap();
            serde_json::to_writer(&mut *out, &value).unwrap();
            out.write_all(b",quality=").unwrap();
        } else {
            out.write_all(b" quality=").unwrap();
        }
        serde_json::to_writer(&mut *out, &line.quality).unwrap();
        out.write_all(b"i ").unwrap();
        out.write_all(line.time.as_bytes()).unwrap();
    } else {
        serde_json::to_writer(&mut *out, line).unwrap();
    }
    out.write_all(b"\n").unwrap();
}
