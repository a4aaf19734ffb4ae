//! Canary configurations, and the collector.

use std::{fs, sync::atomic::AtomicBool, time::Instant};

use csv_series::{
    Batch, Result, canary,
    collect::{Collector, Config, Sink},
};

use super::samples::for_each;
use crate::{
    Options,
    data::{
        Data, Shape, Size,
        six::{LONG, WIDE},
    },
    ours,
    peer::Library::SimdCsv,
    race::race,
    table::{Table, milliseconds, ratio},
};

const WIDE_CONFIG: &str = r#"{"CsvFileParsing": {"TagPositions": "1-*",
    "CombinedDateTimeFieldTimestamp": {"FieldOffset": 0, "IsUtc": true}}}"#;
const LONG_CONFIG: &str = r#"{"CsvFileParsing": {"HeaderCount": 1, "TagNameOffset": 0, "ValueOffset": 2,
    "QualityOffset": 3, "CombinedDateTimeFieldTimestamp": {"FieldOffset": 1, "IsUtc": true}}}"#;

pub fn configurations(options: &Options) {
    let about = "A Canary configuration beside the native spec of the same file, in MB/s.";
    let mut table = Table::new(options, "canary", about, &["Canary", "native", "ratio"]);
    for (shape, config) in [(WIDE, WIDE_CONFIG), (LONG, LONG_CONFIG)] {
        for_each(options, &mut table, &[shape], |table, shape: &Shape, data| {
            let translated = canary::translate(config).and_then(|config| config.parser()).unwrap();
            let (native, bytes) = (data.parser(), &data.bytes[..]);
            let times =
                race(options, [&|| ours::batches(translated.read(bytes)), &|| ours::batches(native.read(bytes))]);
            table.versus(shape.name, &times.map(|time| data.speed(time)));
        });
    }
}

struct Discard;

impl Sink for Discard {
    fn write(&mut self, _: &Batch) -> Result<()> {
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The seconds that the collector takes to empty a folder with so many copies of the file.
fn collect(data: &Data, files: u64) -> f64 {
    let folder = tempfile::tempdir().expect("there is a place for temporary files");
    (0..files).for_each(|number| fs::write(folder.path().join(format!("{number}.csv")), &data.bytes).unwrap());
    let mut config = Config::default();
    (config.spec, config.folder.path) = (data.spec(), Some(folder.path().into()));
    (config.folder.settle_seconds, config.folder.interval_seconds) = (0.0, 0.0);

    let start = Instant::now();
    let totals = Collector::new(&config).unwrap().run_once(&AtomicBool::new(false), || Ok(Discard), |_| {});
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!((totals.processed, totals.samples), (files, files * (WIDE.peer)(SimdCsv, &data.bytes).count));
    seconds
}

pub fn collector(options: &Options) {
    let about = "Milliseconds to empty a folder of 2 KB files.";
    let mut table = Table::new(options, "collector", about, &["1,000 files", "10,000 files", "growth"]);
    if table.wants("small-files") && !options.dumps(&[]) {
        let data = WIDE.generate(options.seed, Size::Bytes(2000));
        let best = |files| (0..options.runs.min(2)).map(|_| collect(&data, files)).fold(f64::INFINITY, f64::min);
        let (few, many) = (best(1000), best(10_000));
        table.row("small-files", &[milliseconds(few), milliseconds(many), ratio(many / few)]);
    }
}
