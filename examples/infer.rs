//! Prints the complete spec that is inferred for a file.

mod common;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use csv_series::Parser;

fn main() -> ExitCode {
    common::run("infer [--spec JSON] [--zone ZONE] FILE", |arguments, _| {
        let mut spec = arguments.spec()?;
        spec.time.zone = arguments.option("--zone")?.or(spec.time.zone);
        let [file] = arguments.operands()?;
        let parser = Parser::new(&spec)?;
        let complete = match file.as_str() {
            "-" => parser.read(io::stdin()).with_name("stdin").complete_spec()?,
            path => parser.open(path)?.complete_spec()?,
        };
        Ok(writeln!(io::stdout(), "{}", complete.to_json())?)
    })
}
