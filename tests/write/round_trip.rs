//! Whatever the writer accepts reads back the same, in any dialect.

use csv_series::{ErrorKind, spec::Dialect, write::RecordWriter};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{awkward::awkward_record, read};

const BASES: [&str; 7] = ["default", "rfc4180", "excel", "tsv", "mysql", "postgres-csv", "postgres-text"];

fn changed_dialect(random: &mut Rng) -> Value {
    let choices = json!({
        "delimiter": [",", ";", "|", "||", "|~|", "ab", "aa", " ", "\t", ", ", " | ", "§", ".", "n", "\u{1F}",
            "whitespace", [",", ";"], ["|", "||"], [",", ", "]],
        "quote": [null, null, null, "auto", "'", "\"", "«", "^", "#", "1"],
        "escape": [null, "\\", "\\", "^", "¤", "\"", "n", "/"],
        "terminator": ["unicode", "\n", "\r", "\r\n", "|\n", "||", "~~", ";", " \n", "aba", "\u{1}"],
        "comment": ["#", "//", "a,", ",", "--", "\"", "\\", "é", " ", "1"],
        "null": ["", "NULL", "\\N", "-", "0", "a,b", " ", "#", "\\.", "n", "\"", "|", "\\n", "\u{1}"],
        "trim": [true, false],
        "skip_empty_lines": [true, false],
        "strip_control": [true, false, false],
    });
    let mut dialect = json!({"base": random.choice(BASES), "guard_formulas": false});
    for (key, values) in choices.as_object().unwrap() {
        if random.u8(..3) == 0 {
            dialect[key] = random.choice(values.as_array().unwrap()).unwrap().clone();
        }
    }
    if dialect.get("delimiter").is_none() && random.u8(..6) == 0 {
        dialect["widths"] = (0..random.u8(1..4)).map(|_| random.u8(1..5)).collect();
    }
    dialect
}

fn has_nulls(dialect: &Value) -> bool {
    let has_escape = dialect.get("escape").is_none_or(|escape| !escape.is_null() && !is_quote(dialect, escape));
    let is_backslashed = dialect["base"] == "mysql" || dialect["base"] == "postgres-text";
    let default_escape_is_quote = dialect.get("escape").is_none() && is_quote(dialect, &json!("\\"));
    dialect.get("null").is_some()
        || dialect["base"] == "postgres-csv"
        || (is_backslashed && has_escape && !default_escape_is_quote)
}

fn is_quote(dialect: &Value, mark: &Value) -> bool {
    dialect["quote"] == *mark || (dialect["quote"] == "auto" && mark == "\"")
}

/// Returns how many records were written, and how many refused.
fn check(json: &Value, random: &mut Rng, records: usize) -> (usize, usize) {
    let dialect = Dialect::from_json(&json.to_string()).unwrap();
    let Ok(mut writer) = RecordWriter::new(Vec::new(), &dialect) else { return (0, 0) };
    let mut expected = Vec::new();
    for _ in 0..records {
        let width = random.usize(1..4);
        let mut record = awkward_record(random, width);
        let written = if random.u8(..8) == 0 {
            let numbers = (random.i8(-2..12), f64::from(random.i8(-9..9)) / 2.0);
            record = vec![Some(numbers.0.to_string()), Some(format!("{:?}", numbers.1))];
            writer.serialize(&numbers)
        } else {
            writer.write_record(&record)
        };
        if !has_nulls(json) {
            record.iter_mut().for_each(|field| _ = field.get_or_insert_default());
        }
        match written {
            Ok(()) => expected.push(record),
            Err(error) => assert!(error.kind() == ErrorKind::Write && !error.ends_read(), "{error}"),
        }
    }
    let bytes = writer.finish().unwrap();
    let found = read(&dialect, &bytes);
    let same = found.iter().flatten().zip(&expected).take_while(|(found, expected)| found == expected).count();
    assert!(
        found.as_ref() == Ok(&expected),
        "{json}: {:?} came back as {:?} from {:?}",
        expected.get(same),
        found.as_ref().map(|found| found.get(same)),
        String::from_utf8_lossy(&bytes)
    );
    (expected.len(), records - expected.len())
}

#[test]
fn the_named_dialects_hold_any_text() {
    let mut random = Rng::with_seed(1);
    for base in BASES {
        for _ in 0..100 {
            assert_eq!(check(&json!({"base": base, "guard_formulas": false}), &mut random, 20), (20, 0), "{base}");
        }
    }
}

#[test]
fn a_quote_lets_a_custom_dialect_hold_any_text() {
    let mut random = Rng::with_seed(2);
    for dialect in [
        json!({"delimiter": "||", "comment": "//", "null": "NULL", "trim": true}),
        json!({"delimiter": "whitespace", "quote": "auto", "terminator": "unicode"}),
        json!({"delimiter": "|", "terminator": "|\n", "escape": "\\", "quote": "«"}),
        json!({"delimiter": [",", ", "], "null": "", "skip_empty_lines": false}),
    ] {
        assert_eq!(check(&dialect, &mut random, 2000), (2000, 0), "{dialect}");
    }
}

#[test]
fn any_dialect_reads_back_what_it_accepts() {
    let mut random = Rng::with_seed(3);
    let (mut written, mut refused) = (0, 0);
    for _ in 0..6000 {
        let counts = check(&changed_dialect(&mut random), &mut random, 20);
        (written, refused) = (written + counts.0, refused + counts.1);
    }
    assert!(written > 60_000 && refused > 1000, "{written} written, {refused} refused");
}
