use std::io::Read;

use csv_series::{Error, Reader, Summary};
use fastrand::Rng;

use crate::support::{Chunked, parser, push, show};

/// Rows that cross the hour that occurs twice, with late tags, changing properties and, at this rate, every fault.
fn file(random: &mut Rng, rows: usize, faults: f32) -> String {
    let ending = random.choice(["\n", "\r\n", "\r"]).unwrap();
    let mut text = format!("tag,time,value,quality,note{ending}");
    for row in 0..rows {
        let second = row * 100_000 / rows;
        let clock =
            if second < 27 * 3600 / 2 { second + 45_000 - 3600 * 11 } else { second + 41_400 - 3600 * 11 } + 40_000;
        let time = format!(
            "2024-10-{} {:02}:{:02}:{:02}",
            26 + clock / 86_400,
            clock / 3600 % 24,
            clock / 60 % 60,
            clock % 60
        );
        let tag = random.usize(..=row / 200);
        let value = if tag % 5 == 4 {
            random.choice(["on", "true"]).unwrap().to_owned()
        } else {
            format!("{:.2}", random.f32() * 100.0)
        };
        let note = if row > rows / 2 && tag.is_multiple_of(3) { "new" } else { "old" };
        let odd = [
            ",,,,",
            "",
            "tag,time,value,quality,note",
            "t0,soon,1,192,",
            "t0,\"open",
            "t0,TIME,x,7,",
            "t1,TIME,,64,\"two\nlines\"",
            "t2,TIME,NaN,?,6\" pipe",
            "t0",
        ];
        text += &if random.f32() < faults {
            random.choice(odd).unwrap().replace("TIME", &time)
        } else {
            format!("t{tag},{time},{value},192,{note}")
        };
        text += ending;
    }
    text
}

const SPECS: [&str; 6] = [
    r#"{"time": {"zone": "Europe/Berlin"}, "layout": {"rows": {"tag": 1, "value": 3, "quality": 4}}, "tags": {"properties": {"note": "{note}"}}}"#,
    r#"{"time": {"zone": "Europe/Berlin", "increasing": true}, "layout": {"rows": {"tag": 1, "value": 3}}, "table": {"footer_rows": 3}}"#,
    r#"{"time": {"column": "time", "zone": "UTC"}, "layout": {"columns": {"select": "3-*"}}, "tags": {"labels": {"of": "{tag}"}}}"#,
    r#"{"time": {"column": 2, "zone": "UTC"}, "layout": {"across": {"select": "3-4", "step": "1s", "tag": 1}}, "tags": {"match": "t(\\d+)", "rename": "$1"}}"#,
    r#"{"time": {"start": "0", "epoch": "s", "step": "3Hz"}, "table": {"header": 1}, "layout": {"columns": {"select": [4]}}}"#,
    r#"{"dialect": "postgres-csv", "time": {"zone": "UTC"}, "layout": {"rows": {"tag": 1, "value": 3}}, "limits": {"tags": 90}}"#,
];

/// Every sample with its tag's id, every error with its place, and the summary.
fn everything(mut reader: Reader<'_, impl Read + Send>, threads: usize) -> (Vec<String>, Vec<String>, Summary) {
    let (mut samples, mut errors) = (Vec::new(), Vec::new());
    let result = reader.for_each_batch(threads, |batch| {
        match batch {
            Ok(batch) => samples
                .extend(batch.iter().map(|sample| format!("{} {}", sample.tag_id().index(), show(Ok(sample.into()))))),
            Err(error) => errors.push(format!("{} {error}", error.samples_before())),
        }
        Ok::<_, Error>(())
    });
    result.unwrap();
    (samples, errors, reader.summary())
}

#[test]
fn threads_give_what_one_thread_gives() {
    let mut random = Rng::with_seed(5);
    for (spec, faults) in SPECS.into_iter().flat_map(|spec| [(spec, 0.0), (spec, 0.0002), (spec, 0.05)]) {
        let (parser, text) = (parser(spec), file(&mut random, 22_000, faults));
        let expected = everything(parser.slice(text.as_bytes()), 1);
        assert!(expected.0.len() > 5000, "{spec}: {:?}", expected.1.last());
        let check = |(samples, errors, summary): (Vec<String>, Vec<String>, Summary)| {
            assert!(samples == expected.0 && errors == expected.1, "{spec} at {faults}");
            assert_eq!(summary, expected.2, "{spec} at {faults}");
        };
        check(everything(parser.slice(text.as_bytes()), 2));
        let stream = Chunked { bytes: text.as_bytes(), sizes: || random.usize(1..9000) };
        check(everything(parser.read(stream), 4));
    }
}

#[test]
fn every_back_end_and_chunking_gives_the_same_samples_and_errors() {
    let mut random = Rng::with_seed(6);
    for spec in SPECS.into_iter().cycle().take(120) {
        let rows = random.usize(1..400);
        let (parsers, text) = (parser(spec).on_each_backend(), file(&mut random, rows, 0.1));
        let expected: Vec<_> = parsers.last().unwrap().slice(text.as_bytes()).with_name("f").map(show).collect();
        for parser in &parsers {
            let most = random.choice([2, 50, 5000]).unwrap();
            let pushed: Vec<_> =
                push(parser, "f", text.as_bytes(), || random.usize(1..most)).into_iter().map(show).collect();
            assert_eq!(pushed, expected, "{spec}");
        }
    }
}
