use std::io::Read;

use csv_core::ReadFieldResult;
use csv_series::record::RecordReader;
use fastrand::Rng;

use crate::support::{Chunked, record_parser};

type Fields = Vec<Option<String>>;
type Item = Result<(u64, Fields), String>;

fn all(mut reader: RecordReader<'_, impl Read>) -> (Vec<Item>, csv_series::Summary) {
    let mut items = Vec::new();
    while let Some(record) = reader.next_record() {
        if let Ok(record) = &record {
            let texts = record.fields().map(|field| field.unwrap_or_default().as_bytes());
            assert!(record.bytes().zip(texts).all(|(bytes, text)| bytes == text), "{record:?}");
        }
        items.push(
            record
                .map(|record| (record.line(), record.fields().map(|field| field.map(String::from)).collect()))
                .map_err(|error| error.to_string()),
        );
    }
    (items, reader.summary())
}

fn by_csv_core(mut text: &[u8]) -> Vec<Fields> {
    let (mut reader, mut field, mut len) = (csv_core::Reader::new(), vec![0; text.len() + 1], 0);
    let (mut records, mut record) = (Vec::new(), Vec::new());
    loop {
        let (result, read, written) = reader.read_field(text, &mut field[len..]);
        (text, len) = (&text[read..], len + written);
        match result {
            ReadFieldResult::Field { record_end } => {
                record.push(Some(String::from_utf8(field[..std::mem::take(&mut len)].to_vec()).unwrap()));
                records.extend(record_end.then(|| std::mem::take(&mut record)));
            }
            ReadFieldResult::End => return records,
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
        }
    }
}

fn pieces(random: &mut Rng, from: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| from[random.usize(..from.len())]).collect()
}

#[test]
fn well_formed_text_reads_as_csv_core_reads_it() {
    let (parsers, mut random) = (record_parser(r#"{"dialect": "default"}"#).on_each_backend(), Rng::with_seed(1));
    for round in 0..400 {
        let (quoted, longest, mut text) =
            (random.f32() * random.f32(), random.choice([1, 4, 40]).unwrap(), String::new());
        let inside: &[&str] =
            if random.bool() { &["x", ",", "é"] } else { &["x", "x", ",", "\"\"", "\n", "\r\n", "水"] };
        for _ in 0..random.usize(..if round % 40 == 0 { 3000 } else { 30 }) {
            let field = |random: &mut Rng| match random.f32() < quoted {
                true => format!("\"{}\"", pieces(random, inside, longest)),
                false => pieces(random, &["1", "a", " ", "é"], longest),
            };
            text += &(0..random.usize(1..9)).map(|_| field(&mut random)).collect::<Vec<_>>().join(",");
            text += ["\n", "\r\n", "\r"][random.usize(..=round % 3)];
        }
        let expected = by_csv_core(text.as_bytes());
        for parser in &parsers {
            let records: Vec<_> =
                all(parser.slice(text.as_bytes())).0.into_iter().map(|record| record.unwrap().1).collect();
            assert_eq!(records, expected, "{text:?}");
        }
    }
}

#[test]
fn any_text_reads_the_same_on_every_back_end_and_in_any_chunks() {
    const DIALECTS: [&str; 16] = [
        r#""default""#,
        r#""rfc4180""#,
        r#""excel""#,
        r#""tsv""#,
        r#""mysql""#,
        r#""postgres-csv""#,
        r#""postgres-text""#,
        r##"{"delimiter": ",", "comment": "#"}"##,
        r#"{"delimiter": ",", "quote": null}"#,
        r#"{"delimiter": ["||", "|", "é"], "escape": "\\", "null": "N"}"#,
        r#"{"delimiter": "whitespace", "quote": "auto"}"#,
        r#"{"delimiter": "|", "terminator": "<>", "trim": true}"#,
        r#"{"delimiter": ",", "terminator": "unicode", "strip_control": true}"#,
        r#"{"delimiter": ",", "quote": "é", "escape": "水"}"#,
        r#"{"widths": [2, 3], "trim": true}"#,
        "{}",
    ];
    const RARE: [&str; 22] = [
        "\"", "\"", "'", "\\", "\\.", "\\N", "\\x4", "\\30", "\r", "\r\n", "#", "é", "水", "\u{2028}", "\u{85}", "\0",
        " ", "|", "<", "<>", "\u{feff}", ";",
    ];
    let mut random = Rng::with_seed(2);
    for round in 0..4000 {
        let limits =
            if random.usize(..4) == 0 { r#"{"record_bytes": 24, "field_bytes": 9, "columns": 4}"# } else { "{}" };
        let table =
            random.choice(["{}", "{}", r#"{"header": true}"#, r#"{"footer_rows": 2, "skip_rows": 1}"#]).unwrap();
        let spec =
            format!(r#"{{"dialect": {}, "limits": {limits}, "table": {table}}}"#, DIALECTS[round % DIALECTS.len()]);
        let rare = random.f32() * random.f32();
        let piece = |random: &mut Rng| {
            if random.f32() < rare {
                random.choice(RARE)
            } else {
                random.choice(["ab", "1", "N", ",", "\t", "\n", ",\"q\","])
            }
        };
        let mut text = (0..random.usize(..120)).filter_map(|_| piece(&mut random)).collect::<String>().into_bytes();
        if random.usize(..20) == 0 {
            text.insert(random.usize(..=text.len()), 0xC3);
        }
        let parsers = record_parser(&spec).on_each_backend();
        let expected = all(parsers.last().unwrap().slice(&text));
        for parser in &parsers {
            let most = random.choice([1, 3, 70]).unwrap();
            assert_eq!(all(parser.slice(&text)), expected, "{spec} {:?}", String::from_utf8_lossy(&text));
            assert_eq!(
                all(parser.read(Chunked { bytes: &text, sizes: || random.usize(1..=most) })),
                expected,
                "{spec} {:?}",
                String::from_utf8_lossy(&text)
            );
        }
    }
}

#[test]
fn long_text_with_a_few_odd_quotes_reads_the_same_with_the_index_and_without() {
    const DIALECTS: [&str; 5] = [
        r#""default""#,
        r#""excel""#,
        r#"{"delimiter": ",", "trim": true}"#,
        r##"{"delimiter": ",", "comment": "#"}"##,
        r#"{"delimiter": [",", "::"], "null": "N"}"#,
    ];
    const ODD: [&str; 10] = ["3\"", "a\"\"b\"", "\"a\"b", "\"", " \"a\" ", "#\"", "\"\"\"\"", "\n", ",", "\r"];
    let mut random = Rng::with_seed(7);
    for round in 0..300 {
        let (odd, quoted, width) = (random.f32().powi(6), random.f32().powi(2), random.usize(1..9));
        let (end, mut text) = (random.choice(["\n", "\r\n"]).unwrap(), String::new());
        for column in 0..random.usize(..1500) {
            text += &match random.f32() {
                chance if chance < odd => random.choice(ODD).unwrap().to_owned(),
                chance if chance < odd + quoted => {
                    format!("\"{}\"", pieces(&mut random, &["xx", "yyyyy", ",", "\"\"", "\n", "\r\n", "水"], 5))
                }
                _ => pieces(&mut random, &["1", "N", " ", "::", "abcdefghijklmnopqrstuvwxyz"], 3),
            };
            text += if column % width == width - 1 { end } else { "," };
        }
        let limits = if round % 7 == 0 { r#"{"record_bytes": 200, "field_bytes": 70}"# } else { "{}" };
        let spec = format!(r#"{{"dialect": {}, "limits": {limits}}}"#, DIALECTS[round % DIALECTS.len()]);
        let parsers = record_parser(&spec).on_each_backend();
        let expected = all(parsers.last().unwrap().slice(text.as_bytes()));
        for parser in &parsers {
            assert_eq!(all(parser.slice(text.as_bytes())), expected, "{spec} {text:?}");
            let stream = Chunked { bytes: text.as_bytes(), sizes: || random.usize(1..3000) };
            assert_eq!(all(parser.read(stream)), expected, "{spec} {text:?}");
        }
    }
}
