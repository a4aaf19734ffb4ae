//! Runs an ATSD schema over a file and prints network commands.

mod common;

use std::{
    io::{self, Read},
    process::ExitCode,
};

use common::{Report, Stop};
use csv_series::atsd::{CommandWriter, Schema, SchemaReader, Settings};

fn print(mut reader: SchemaReader<'_, impl Read>, report: &mut Report) -> Result<(), Stop> {
    let mut writer = CommandWriter::new(io::stdout().lock());
    let read =
        reader.try_for_each(|command| report.check(command.and_then(|command| writer.write(&command))).map(drop));
    writer.finish().map(drop)?;
    read
}

fn main() -> ExitCode {
    common::run("atsd [--settings JSON] [--keep-going] SCHEMA FILE", |arguments, report| {
        let settings = arguments.json("--settings")?.map(|json| Settings::from_json(&json)).transpose()?;
        let [schema, file] = arguments.operands()?;
        let schema = Schema::new(&common::read_file(&schema)?, &settings.unwrap_or_default())?;
        match file.as_str() {
            "-" => print(schema.read(io::stdin()), report),
            path => print(schema.open(path)?, report),
        }
    })
}
