//! Very small and very large inputs, and how time grows.

use super::samples::complete;
use crate::{
    Options,
    data::{
        Data, Pen, Shape, Size,
        layouts::KEYED,
        six::{LONG, WIDE},
    },
    first_read, ours,
    peer::Library::{Csv, SimdCsv},
    race::{race, time},
    table::{Table, milliseconds, ratio},
};

/// A larger file repeats a body of this size, since generating takes longer than reading.
const MOST_GENERATED: usize = 32_000_000;

pub fn sizes(options: &Options) {
    let about = "A slice through batches, with a ready parser and a complete spec, in MB/s.";
    let mut table = Table::new(options, "sizes", about, &["csv-series", "simd-csv", "csv", "ratio"]);
    let cases = [
        (WIDE, "1KB", 1000),
        (LONG, "1KB", 1000),
        (WIDE, "1MB", 1_000_000),
        (LONG, "1MB", 1_000_000),
        (WIDE, "640MB", 640_000_000),
    ];
    for (shape, label, size) in cases {
        let name = format!("{}-{label}", shape.name);
        if !table.wants(&name) {
            continue;
        }
        let mut data = shape.generate(options.seed, Size::Bytes(size.min(MOST_GENERATED))).renamed(name);
        let body = data.header_and_body().0.len()..data.bytes.len();
        (1..size / MOST_GENERATED).for_each(|_| data.bytes.extend_from_within(body.clone()));
        let parser = complete(&data);
        data.spec = parser.spec().to_json();
        if !options.dumps(&[&data]) {
            let peer = |library| (shape.peer)(library, &data.bytes);
            let times = race(options, [&|| ours::batches(parser.slice(&data.bytes)), &|| peer(SimdCsv), &|| peer(Csv)]);
            table.versus(&data.name, &times.map(|time| data.speed(time)));
        }
    }
}

/// A file with `factor` times as much of something, and so of everything.
type Grow = fn(&mut Pen, usize);

pub fn growth(options: &Options) {
    let about = "Milliseconds for a file, and for one with ten times the rows, columns or tags. \
        Read again and again, only the smaller reuses its memory, so each is also timed as a process's first read.";
    let columns = ["once", "ten times", "growth", "first, once", "first, ten times", "first, growth"];
    let mut table = Table::new(options, "growth", about, &columns);
    let cases: [(&str, Shape, [usize; 2], Grow); 5] = [
        ("rows-20000", WIDE, [20_000, 200_000], |pen, _| pen.plain_table(20)),
        ("columns-200", WIDE, [2000; 2], |pen, factor| pen.plain_table(200 * factor)),
        ("columns-5000", WIDE, [100; 2], |pen, factor| pen.plain_table(5000 * factor)),
        ("tags-100000", LONG, [200_000, 2_000_000], |pen, factor| {
            let tags = 100_000 * factor;
            pen.reading_per_row(tags, |_, row| (row as usize * 7919 % tags, row));
        }),
        ("keyed-rows-100000", KEYED, [100_000, 1_000_000], |pen, _| (KEYED.write)(pen)),
    ];
    for (name, shape, rows, write) in cases {
        if !table.wants(name) {
            continue;
        }
        let files @ [small, large] = &[(1, rows[0]), (10, rows[1])].map(|(factor, rows)| {
            let name = format!("{name}-times-{factor}");
            Data::written(&name, shape.spec, options.seed, Size::Rows(rows), |pen| write(pen, factor))
        });
        if options.dumps(&[small, large]) {
            continue;
        }
        let parser = small.parser();
        let read = |data: &Data| ours::batches(parser.read(&data.bytes[..]));
        let timings @ [once, tenfold] = time(options, [&|| read(small), &|| read(large)]);
        for (timing, data) in timings.iter().zip(files) {
            assert_eq!(timing.sums, (shape.peer)(SimdCsv, &data.bytes), "{}", data.name);
        }
        let times = [[once.seconds, tenfold.seconds], [small, large].map(|data| first_read::time(options, data))];
        let cells = times.map(|[once, tenfold]| [milliseconds(once), milliseconds(tenfold), ratio(tenfold / once)]);
        table.row(name, cells.as_flattened());
    }
}
