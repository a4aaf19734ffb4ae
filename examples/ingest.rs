//! Reads a file into samples and prints them.

mod common;

use std::{io, process::ExitCode};

use common::{Stop, output};
use csv_series::Parser;

const USAGE: &str =
    "ingest [--spec JSON] [--zone ZONE] [--keep-going] [--threads N] [--output jsonl|csv|influx|postgres|count] FILE";

fn main() -> ExitCode {
    common::run(USAGE, |arguments, report| {
        let mut spec = arguments.spec()?;
        spec.time.zone = arguments.option("--zone")?.or(spec.time.zone);
        let threads = arguments.option("--threads")?.map_or(Ok(1), |count| count.parse());
        let threads = threads.map_err(|_| Stop::Usage("--threads takes a number".into()))?;
        let format = arguments.option("--output")?.unwrap_or_else(|| "jsonl".into());
        let [file] = arguments.operands()?;
        let parser = Parser::new(&spec)?;
        match file.as_str() {
            "-" => output::print(parser.read(io::stdin()).with_name("stdin"), threads, &format, report),
            path => output::print(parser.open(path)?, threads, &format, report),
        }
    })
}
