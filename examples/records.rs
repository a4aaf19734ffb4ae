//! Reads a file as plain records and prints them as JSON lines.

mod common;

use std::{
    io::{self, BufWriter, Read, Write},
    process::ExitCode,
};

use common::{Report, Stop};
use csv_series::{
    record::{RecordParser, RecordReader},
    spec::Header,
};

const USAGE: &str = "records [--spec JSON] [--keep-going] [--as list|map|tree] FILE";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    List,
    Map,
    Tree,
}

fn main() -> ExitCode {
    common::run(USAGE, |arguments, report| {
        let mut spec = arguments.spec()?;
        let form = match arguments.option("--as")?.as_deref() {
            None | Some("list") => Form::List,
            Some("map") => Form::Map,
            Some("tree") => Form::Tree,
            Some(other) => return Err(Stop::Usage(format!("--as does not take {other}"))),
        };
        spec.table.header = match (form, spec.table.header) {
            (Form::Map, None) => Some(Header::Present(true)),
            // With no header, a list's records may differ in width.
            (Form::List, Some(Header::Present(false))) => None,
            (_, stated) => stated,
        };
        let [file] = arguments.operands()?;
        let parser = RecordParser::new(&spec)?;
        match file.as_str() {
            "-" => print(parser.read(io::stdin()), form, report),
            path => print(parser.open(path)?, form, report),
        }
    })
}

fn print(mut records: RecordReader<'_, impl Read>, form: Form, report: &mut Report) -> Result<(), Stop> {
    let mut out = BufWriter::new(io::stdout().lock());
    if form == Form::Tree {
        for root in records.into_trees()? {
            report.check(root)?.map(|root| print_line(&mut out, &root)).transpose()?;
        }
    } else {
        while let Some(record) = records.next_record() {
            match report.check(record)? {
                Some(record) if form == Form::Map => print_line(&mut out, &record.to_map()?)?,
                Some(record) => print_line(&mut out, &record)?,
                None => {}
            }
        }
    }
    Ok(out.flush()?)
}

fn print_line(out: &mut impl Write, item: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, item)?;
    out.write_all(b"\n")
}
