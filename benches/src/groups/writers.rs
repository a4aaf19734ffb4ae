//! Writing records and samples. Each side's output is checked once, and thrown away while it is timed.

use std::{
    hint::black_box,
    io::{self, Write},
};

use csv_series::{
    Parser,
    spec::Base,
    write::{RecordWriter, SampleFormat, SampleWriter},
};

use super::{
    records::{Typed, csv_rows, total, with_row_type},
    samples::for_each,
};
use crate::{
    Options,
    data::{
        Data, Shape,
        six::{self, LONG, WIDE},
    },
    peer::convert,
    race::{race, time},
    sums::Sums,
    table::Table,
};

/// A stream that keeps only the number of its bytes.
#[derive(Default)]
struct Tally(usize);

impl Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += black_box(bytes).len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn serialize<T: Typed, W: Write>(rows: &[T], out: W) -> W {
    let mut writer = RecordWriter::new(out, &Base::Default.into()).unwrap();
    rows.iter().for_each(|row| writer.serialize(row).unwrap());
    writer.finish().unwrap()
}

fn serialize_with_csv<T: Typed, W: Write>(rows: &[T], out: W) -> W {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.has_headers(false).buffer_capacity(1 << 16).from_writer(out);
    rows.iter().for_each(|row| writer.serialize(row).unwrap());
    writer.into_inner().ok().unwrap()
}

pub fn serializing(options: &Options) {
    fn seconds<T: Typed>(options: &Options, shape: &Shape, data: &Data) -> [f64; 2] {
        let rows: Vec<T> = csv_rows(shape, &data.bytes).collect();
        let expected = total(csv_rows::<T>(shape, &data.bytes));
        for written in [serialize(&rows, Vec::new()), serialize_with_csv(&rows, Vec::new())] {
            let read = csv::ReaderBuilder::new().has_headers(false).from_reader(&written[..]).into_deserialize();
            assert_eq!(total::<T>(read.map(Result::unwrap)), expected, "the rows do not read back");
        }
        let ours = || Sums::of(serialize(&rows, Tally::default()).0);
        time(options, [&ours, &|| Sums::of(serialize_with_csv(&rows, Tally::default()).0)]).map(|side| side.seconds)
    }
    let about = "Owned values into rows with serde, in MB/s of the file that they came from.";
    let mut table = Table::new(options, "serde-write", about, &["csv-series", "csv", "ratio"]);
    let mut ratios = Vec::new();
    for_each(options, &mut table, &six::ALL, |table, shape, data| {
        let times = with_row_type!(shape, seconds(options, shape, data));
        ratios.push(table.versus(shape.name, &times.map(|time| data.speed(time))));
    });
    table.mean(&ratios);
}

fn convert<W: Write + Send>(parser: &Parser, bytes: &[u8], format: SampleFormat, out: W) -> W {
    let mut writer = SampleWriter::new(out, format);
    parser.read(bytes).for_each_batch(1, |batch| writer.write_batch(batch?)).unwrap();
    writer.finish().unwrap()
}

pub fn converting(options: &Options) {
    let about = "CSV to another format, beside a loop over csv, fast-float2 and serde_json, in MB/s of CSV.";
    let mut table = Table::new(options, "convert", about, &["csv-series", "loop", "ratio"]);
    let cases = [
        (Shape { name: "wide-json-lines", ..WIDE }, SampleFormat::JsonLines),
        (Shape { name: "long-json-lines", ..LONG }, SampleFormat::JsonLines),
        (Shape { name: "wide-line-protocol", ..WIDE }, SampleFormat::Influx),
        (Shape { name: "long-line-protocol", ..LONG }, SampleFormat::Influx),
    ];
    for (shape, format) in cases {
        for_each(options, &mut table, &[shape], |table, shape, data| {
            let (parser, bytes) = (data.parser(), &data.bytes[..]);
            let is_same = convert(&parser, bytes, format, Vec::new()) == convert::run(bytes, format, Vec::new());
            assert!(is_same, "the two sides write different bytes");
            let ours = || Sums::of(convert(&parser, bytes, format, Tally::default()).0);
            let times = race(options, [&ours, &|| Sums::of(convert::run(bytes, format, Tally::default()).0)]);
            table.versus(shape.name, &times.map(|time| data.speed(time)));
        });
    }
}
