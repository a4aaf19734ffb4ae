//! Every way to read records.

use std::io::Read;

use csv_series::record::{RecordParser, RecordReader};

use crate::{Chance, Transcript};

#[derive(Debug, PartialEq)]
pub struct Row {
    pub line: u64,
    pub raw: String,
    pub fields: Vec<Option<String>>,
}

fn read(mut reader: RecordReader<'_, impl Read>) -> Transcript<Row> {
    let mut transcript = Transcript::default();
    while let Some(item) = reader.next_record() {
        transcript.push(item.map(|record| {
            for (bytes, field) in record.bytes().zip(record.fields()) {
                assert_eq!(str::from_utf8(bytes), Ok(field.unwrap_or_default()));
            }
            let fields = record.fields().map(|field| field.map(String::from)).collect();
            Row { line: record.line(), raw: String::from_utf8(record.raw().into()).expect("a str is UTF-8"), fields }
        }));
    }
    Transcript { summary: reader.summary(), ..transcript }
}

/// Reads a slice and a stream on every back end, and gives what they agree on.
pub fn in_every_way(parser: &RecordParser, file: &[u8], chance: &mut Chance) -> Transcript<Row> {
    let expected = read(parser.slice(file));
    for parser in parser.on_each_backend() {
        expected.assert_same(&read(parser.slice(file)), "on another back end");
        expected.assert_same(&read(parser.read(chance.trickle(file))), "as a stream");
    }
    expected
}
