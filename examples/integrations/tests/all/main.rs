//! Each example, and the writers against real servers. `.ci/servers` starts those; without it their tests skip.

mod arrow;
mod asynchronous;
#[path = "../../../../tests/write/awkward.rs"]
mod awkward;
mod folder;
mod http;
mod influx;
mod mail;
mod postgres;

use std::{
    env,
    io::{self, Write},
    thread,
    time::Duration,
};

use csv_series::{Result, Sample};
use ureq::Agent;

/// The address in this variable, or a note that the test is skipped.
fn server(variable: &str) -> Option<String> {
    let address = env::var(variable).ok();
    if address.is_none() {
        let note = format!("skipping {}: {variable} is not set\n", thread::current().name().unwrap_or("a test"));
        // The test harness would hide what `eprintln!` writes.
        io::stderr().write_all(note.as_bytes()).unwrap();
    }
    address
}

fn agent() -> Agent {
    Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(120))).build().into()
}

/// Each sample as `tag=value`, and each error as its kind.
fn outline(samples: impl Iterator<Item = Result<Sample>>) -> Vec<String> {
    let line = |sample: Sample| format!("{}={}", sample.tag(), sample.value().unwrap());
    samples.map(|sample| sample.map_or_else(|error| format!("{:?}", error.kind()), line)).collect()
}
