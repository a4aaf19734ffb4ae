//! The child process: it caps its own memory, reads its standard input, and prints the cells of its row.

use std::{fs, io, time::Instant};

use csv_series::{Batch, Error, Parser, Result, Spec};

use super::scenarios::{self, Program};
use crate::{ours, table::whole};

/// The first argument of a child. The second is the scenario's name.
pub const CHILD_COMMAND: &str = "limits-child";
const SHOWN_CHARACTERS: usize = 110;

#[derive(Default)]
struct Outcome {
    samples: usize,
    errors: usize,
    /// The error that ended the read, or else the first.
    shown: Option<Error>,
}

impl Outcome {
    fn note(&mut self, error: Error) {
        self.errors += 1;
        if self.shown.is_none() || error.ends_read() {
            self.shown = Some(error);
        }
    }

    fn drain(&mut self, mut read_batch: impl FnMut(&mut Batch) -> Result<bool>) {
        let mut batch = Batch::new();
        loop {
            match read_batch(&mut batch) {
                Ok(true) => self.samples += batch.len(),
                Ok(false) => break,
                Err(error) => self.note(error),
            }
        }
    }

    fn read(&mut self, program: &Program) -> Result<()> {
        match program {
            Program::Spec(json) => {
                let mut reader = Parser::new(&Spec::from_json(&json())?)?.read(io::stdin().lock());
                self.drain(|batch| reader.read_batch(batch));
            }
            Program::Schema(source) => {
                let mut reader = ours::schema(&source())?.read(io::stdin().lock());
                self.drain(|batch| reader.read_batch(batch));
            }
        }
        Ok(())
    }

    fn words(&self) -> String {
        let Some(error) = &self.shown else { return "streams".into() };
        let text: String = error.to_string().chars().take(SHOWN_CHARACTERS).collect();
        let text = text.replace(char::is_control, " ").replace('|', "\\|");
        format!("{}: {text}", if error.ends_read() { "refused" } else { "goes on" })
    }
}

pub fn read_standard_input(name: &str) {
    let scenario = scenarios::ALL.iter().find(|scenario| scenario.name == name).expect("the scenario exists");
    #[cfg(unix)]
    rlimit::Resource::AS.set(super::MOST_BYTES, super::MOST_BYTES).expect("memory can be capped");
    let (start, mut outcome) = (Instant::now(), Outcome::default());
    outcome.read(&scenario.program).unwrap_or_else(|error| outcome.note(error));
    let (seconds, peak) = (start.elapsed().as_secs_f64(), whole(peak_megabytes().unwrap_or(f64::NAN)));
    println!("{}\t{}\t{seconds:.2}\t{peak}\t{}", outcome.samples, outcome.errors, outcome.words());
}

/// The most memory that this process has had resident, where the system tells.
fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
