//! Generates text, records and samples that are hard to write. The tests against real servers use them too.

use csv_series::{Quality, Sample, Tag, Timestamp, Value};
use fastrand::Rng;

const PIECES: &str = "abnNx01.-,;|:~#/ \t\r\n\"'\\^\x01\x08\x0B\x0C\x1Fé§«¤\u{85}\u{A0}\u{2028}\u{3000}\u{FEFF}😀";
const LONG_PIECES: [&str; 5] = ["||", "\r\n", "\\N", "\\.", "NULL"];

fn awkward_text(random: &mut Rng) -> String {
    let pieces: Vec<_> = PIECES.split_inclusive(|_| true).chain(LONG_PIECES).collect();
    let piece = |random: &mut Rng| match random.u8(..10) {
        0 => &"plainlettersofeverylengthuptotwovectors"[..random.usize(..39)],
        _ => pieces[random.usize(..pieces.len())],
    };
    (0..random.u8(..4)).map(|_| piece(random)).collect()
}

pub fn awkward_record(random: &mut Rng, width: usize) -> Vec<Option<String>> {
    (0..width).map(|_| (random.u8(..8) > 0).then(|| awkward_text(random))).collect()
}

/// Each kind of value in turn, with its extremes. Each sample has a time of its own.
pub fn awkward_samples(random: &mut Rng, count: i64) -> Vec<Sample> {
    let entries =
        |random: &mut Rng| (0..random.u8(..3)).map(|_| (awkward_text(random), awkward_text(random))).collect();
    let floats = [0.0, -0.0, 0.1, 5e-324, 1e21, f64::MAX, f64::MIN_POSITIVE, f64::INFINITY, f64::NEG_INFINITY];
    let make = |index: i64| {
        let value = match index % 10 {
            0 => None,
            1 => Some(Value::Bool(random.bool())),
            2 => random.choice([i64::MIN, -1, 0, (1 << 53) + 1, i64::MAX]).map(Value::I64),
            3 => random.choice([0, i64::MAX as u64, 1 << 63, u64::MAX]).map(Value::U64),
            4 => random.choice([0.1, -1e-45, 16_777_216.0, f32::MAX, f32::INFINITY]).map(Value::F32),
            5 => random.choice(floats).map(Value::F64),
            6 => Some(Value::F64(f64::from_bits(random.u64(..) & !(1 << 52)))),
            _ => Some(Value::Text(awkward_text(random) + random.choice(["", "=", "\\"]).unwrap())),
        };
        let name = awkward_text(random) + random.choice(["", "a", "=", "b c"]).unwrap();
        let time = Timestamp::from_unix_nanos(random.choice([-1, 0, 1_700]).unwrap() * 10i64.pow(15) + index * 1001);
        Sample::new(Tag::new(name, entries(random), entries(random)), time, value, Quality::from_code(random.u16(..)))
    };
    (0..count).map(make).collect()
}
