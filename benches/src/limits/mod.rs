//! Hostile and huge inputs, each read by a child process under a cap on memory and time.

mod child;
mod scenarios;

use std::{
    env,
    io::{self, BufWriter, Seek, Write},
    process::{Child, Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

pub use child::{CHILD_COMMAND, read_standard_input};
use scenarios::{Input, Scenario};

use crate::{Options, table::Table};

/// Address space: the 1 GiB that a read may hold by default, with room for buffers to double.
const MOST_BYTES: u64 = 3 << 30;
const MOST_SECONDS: u64 = 120;

/// Fails if a child was stopped by a cap, or crashed.
pub fn run(options: &Options) -> ExitCode {
    let about = format!("Default limits, under a cap of {} GiB and {MOST_SECONDS} seconds.", MOST_BYTES >> 30);
    let mut table = Table::new(options, "limits", &about, &["samples", "errors", "seconds", "peak MB", "outcome"]);
    let mut status = ExitCode::SUCCESS;
    for scenario in scenarios::ALL.iter().filter(|scenario| options.wants("limits", scenario.name)) {
        let cells = try_scenario(scenario).unwrap_or_else(|failure| {
            status = ExitCode::FAILURE;
            ["-", "-", "-", "-", &format!("FAILED: {failure}")].map(String::from).into()
        });
        table.row(scenario.name, &cells);
    }
    status
}

/// The cells that the child prints.
fn try_scenario(scenario: &Scenario) -> io::Result<Vec<String>> {
    let mut command = Command::new(env::current_exe()?);
    command.args([CHILD_COMMAND, scenario.name]).stdout(Stdio::piped());
    let child = match scenario.input {
        Input::Piped(write) => {
            let mut child = command.stdin(Stdio::piped()).spawn()?;
            let mut pipe = BufWriter::with_capacity(1 << 16, child.stdin.take().expect("it was piped"));
            // A child that refuses its input closes the pipe, which ends the writing with an error.
            thread::spawn(move || write(&mut pipe).and_then(|()| pipe.flush()));
            child
        }
        Input::Packed(pack) => {
            let mut file = tempfile::tempfile()?;
            file.write_all(&pack()?)?;
            file.rewind()?;
            command.stdin(file).spawn()?
        }
    };
    Ok(output_in_time(child)?.trim_end().split('\t').map(String::from).collect())
}

fn output_in_time(mut child: Child) -> io::Result<String> {
    let deadline = Instant::now() + Duration::from_secs(MOST_SECONDS);
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other("out of time"));
        }
        thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}
