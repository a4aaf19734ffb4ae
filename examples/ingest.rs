//! Reads a file into samples and prints them.

mod common;

use std::{io, process::ExitCode};

use common::{Arguments, Stop, output};
use csv_series::Parser;

const USAGE: &str = "ingest [--spec JSON | --canary JSON] [--zone ZONE] [--keep-going] [--threads N] [--output jsonl|csv|influx|postgres|count] FILE";

fn main() -> ExitCode {
    common::run(USAGE, |arguments, report| {
        let parser = parser(arguments)?;
        let threads = arguments.option("--threads")?.map_or(Ok(1), |count| count.parse());
        let threads = threads.map_err(|_| Stop::Usage("--threads takes a number".into()))?;
        let format = arguments.option("--output")?.unwrap_or_else(|| "jsonl".into());
        let [file] = arguments.operands()?;
        match file.as_str() {
            "-" => output::print(parser.read(io::stdin()).with_name("stdin"), threads, &format, report),
            path => output::print(parser.open(path)?, threads, &format, report),
        }
    })
}

fn parser(arguments: &mut Arguments) -> Result<Parser, Stop> {
    let zone = arguments.option("--zone")?;
    #[cfg(feature = "canary")]
    if let Some(json) = arguments.json("--canary")? {
        let mut config = csv_series::canary::translate(&json)?;
        config.spec.time.zone = zone.or(config.spec.time.zone);
        return Ok(config.parser()?);
    }
    let mut spec = arguments.spec()?;
    spec.time.zone = zone.or(spec.time.zone);
    Ok(Parser::new(&spec)?)
}
