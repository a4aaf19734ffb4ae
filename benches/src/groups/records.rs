//! Reading plain records.

use csv_series::{Spec, record::RecordParser};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::samples::for_each;
use crate::{
    Options,
    data::{self, Data, Shape},
    ours,
    peer::{
        Library::{Csv, SimdCsv},
        jobs::Fields,
    },
    race::{agree, race, time},
    sums::Sums,
    table::Table,
};

fn delimiter(shape: &Shape) -> u8 {
    if shape.name == "european" { b';' } else { b',' }
}

/// The spec of a workload's records.
fn record_spec(shape: &Shape) -> Spec {
    let json = format!(r#"{{"dialect": {{"delimiter": "{}"}}, "table": {{"header": 1}}}}"#, delimiter(shape) as char);
    Spec::from_json(&json).expect("the spec is sound")
}

fn parser(spec: &Spec) -> RecordParser {
    RecordParser::new(spec).expect("the spec is sound")
}

pub fn fields(options: &Options) {
    let about = "The sum of each field's length and first byte, from a slice, in MB/s.";
    let mut table = Table::new(options, "records", about, &["csv-series", "simd-csv", "csv", "ratio"]);
    let mut ratios = Vec::new();
    for_each(options, &mut table, &data::six::ALL, |table, shape, data| {
        let (parser, bytes) = (parser(&record_spec(shape)), &data.bytes[..]);
        let peer = |library: crate::peer::Library| match shape.name {
            "quoted" => library.run(bytes, b',', Fields::<true>),
            _ => library.run(bytes, delimiter(shape), Fields::<false>),
        };
        let times = race(options, [&|| ours::fields(parser.slice(bytes)), &|| peer(SimdCsv), &|| peer(Csv)]);
        ratios.push(table.versus(shape.name, &times.map(|time| data.speed(time))));
    });
    table.mean(&ratios);
}

pub fn dialects(options: &Options) {
    let about = "The same records in each dialect, beside the csv crate on plain CSV, in MB/s.";
    let mut table = Table::new(options, "dialects", about, &["csv-series", "csv", "ratio"]);
    let rows = options.bytes / 200;
    for dialect in data::dialects::ALL {
        if !table.wants(dialect.name) {
            continue;
        }
        let (data, plain) = (dialect.generate(options.seed, rows), dialect.plain_twin().generate(options.seed, rows));
        if options.dumps(&[&data]) {
            continue;
        }
        let parser = parser(&data.spec());
        let timings @ [ours, peer] = time(
            options,
            [&|| ours::fields(parser.slice(&data.bytes)), &|| Csv.run(&plain.bytes, b',', Fields::<false>)],
        );
        agree(&timings);
        table.versus(dialect.name, &[data.speed(ours.seconds), plain.speed(peer.seconds)]);
    }
}

/// A type that a workload's rows are read into and written from.
pub trait Typed: DeserializeOwned + Serialize {
    fn add_to(&self, sums: &mut Sums);
}

/// A row of `long`, by name.
#[derive(Deserialize, Serialize)]
pub struct Reading {
    tag: String,
    time: String,
    value: Option<f64>,
    quality: u16,
}

impl Typed for Reading {
    fn add_to(&self, sums: &mut Sums) {
        sums.add_sample(self.tag.len(), self.time.len() as i64, self.value.map_or(0, f64::to_bits), self.quality);
    }
}

/// A time and the rest of the row, by position.
impl Typed for (String, Vec<Option<f64>>) {
    fn add_to(&self, sums: &mut Sums) {
        self.1.iter().flatten().for_each(|number| sums.add_sample(0, self.0.len() as i64, number.to_bits(), 0));
    }
}

/// A row of `european`, whose numbers the csv crate cannot read.
impl Typed for Vec<String> {
    fn add_to(&self, sums: &mut Sums) {
        self.iter().for_each(|field| sums.add_field(field.as_bytes()));
    }
}

/// A row of `precise`.
impl Typed for (i64, [f64; 6]) {
    fn add_to(&self, sums: &mut Sums) {
        self.1.iter().for_each(|number| sums.add_sample(0, self.0, number.to_bits(), 0));
    }
}

/// Calls a generic function with the type of a workload's rows.
macro_rules! with_row_type {
    ($shape:expr, $function:ident $arguments:tt) => {
        match $shape.name {
            "long" => $function::<$crate::groups::records::Reading> $arguments,
            "european" => $function::<Vec<String>> $arguments,
            "precise" => $function::<(i64, [f64; 6])> $arguments,
            _ => $function::<(String, Vec<Option<f64>>)> $arguments,
        }
    };
}
pub(super) use with_row_type;

pub fn csv_rows<T: Typed>(shape: &Shape, bytes: &[u8]) -> impl Iterator<Item = T> {
    let reader = csv::ReaderBuilder::new().buffer_capacity(1 << 16).delimiter(delimiter(shape)).from_reader(bytes);
    reader.into_deserialize().map(Result::unwrap)
}

pub fn total<T: Typed>(rows: impl Iterator<Item = T>) -> Sums {
    let mut sums = Sums::default();
    rows.for_each(|row| row.add_to(&mut sums));
    sums
}

pub fn deserializing(options: &Options) {
    fn seconds<T: Typed>(options: &Options, shape: &Shape, data: &Data) -> [f64; 2] {
        let (parser, bytes) = (parser(&record_spec(shape)), &data.bytes[..]);
        let ours = || total(parser.read(bytes).deserialize::<T>().map(Result::unwrap));
        race(options, [&ours, &|| total(csv_rows::<T>(shape, bytes))])
    }
    let about = "Rows into owned values with serde, in MB/s.";
    let mut table = Table::new(options, "serde-read", about, &["csv-series", "csv", "ratio"]);
    let mut ratios = Vec::new();
    for_each(options, &mut table, &data::six::ALL, |table, shape, data| {
        let times = with_row_type!(shape, seconds(options, shape, data));
        ratios.push(table.versus(shape.name, &times.map(|time| data.speed(time))));
    });
    table.mean(&ratios);
}
