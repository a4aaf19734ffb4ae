//! Streams that take little at a time, or fail.

use std::io::{self, Write};

use csv_series::{
    ErrorKind,
    spec::Dialect,
    write::{RecordWriter, SampleFormat, SampleWriter},
};

/// Takes a few bytes at a time, and now and then fails.
struct Unsteady(Vec<u8>, fastrand::Rng);

impl Write for Unsteady {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.1.u8(..8) {
            0 => Err(io::ErrorKind::Interrupted.into()),
            1 => Err(io::ErrorKind::WouldBlock.into()),
            _ => self.0.write(&bytes[..bytes.len().min(self.1.usize(1..5000))]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn trying_again_after_a_failure_loses_and_repeats_nothing() {
    let stream = Unsteady(Vec::new(), fastrand::Rng::with_seed(1));
    let (mut writer, mut failures) = (RecordWriter::new(stream, &Dialect::default()).unwrap(), 0);
    for number in 0..50_000 {
        while let Err(error) = writer.serialize(&number) {
            assert_eq!(error.io().unwrap().kind(), io::ErrorKind::WouldBlock);
            failures += 1;
        }
    }
    while writer.flush().is_err() {}
    assert!(failures > 0);
    assert!(writer.get_ref().0 == (0..50_000).map(|number| format!("{number}\r\n")).collect::<String>().as_bytes());
}

#[test]
fn finishing_reports_what_could_not_be_written() {
    let error = SampleWriter::new(&mut [0; 4][..], SampleFormat::Csv).finish().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
fn dropping_flushes() {
    let mut bytes = Vec::new();
    RecordWriter::new(&mut bytes, &Dialect::default()).unwrap().write_record(["a"]).unwrap();
    assert_eq!(bytes, b"a\r\n");
}
