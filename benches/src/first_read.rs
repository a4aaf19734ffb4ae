//! Times a read in a process of its own, whose allocator has kept no memory from an earlier read.

use std::{
    env,
    hint::black_box,
    io::{self, Read, Seek, Write},
    process::Command,
    time::Instant,
};

use csv_series::{Parser, Spec};

use crate::{Options, data::Data, ours};

/// The first argument of the child, which is followed by the spec.
pub const CHILD_COMMAND: &str = "first-read";

/// The best time in seconds. Starting the process and loading the file do not count.
pub fn time(options: &Options, data: &Data) -> f64 {
    let mut file = tempfile::tempfile().expect("a file can be made");
    file.write_all(&data.bytes).expect("the file can be written");
    let mut run = || -> io::Result<f64> {
        file.rewind()?;
        let output =
            Command::new(env::current_exe()?).args([CHILD_COMMAND, &data.spec]).stdin(file.try_clone()?).output()?;
        String::from_utf8_lossy(&output.stdout).parse().map_err(io::Error::other)
    };
    (0..options.runs).map(|_| run().expect("the child prints its time")).fold(f64::INFINITY, f64::min)
}

pub fn time_standard_input(spec: &str) {
    let parser = Spec::from_json(spec).and_then(|spec| Parser::new(&spec)).expect("the spec is sound");
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).expect("the file can be read");
    let start = Instant::now();
    black_box(ours::batches(parser.read(&bytes[..])));
    print!("{}", start.elapsed().as_secs_f64());
}
