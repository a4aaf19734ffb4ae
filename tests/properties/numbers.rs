use csv_series::Parser;
use fastrand::Rng;

use crate::support::parser;

fn digits(random: &mut Rng, most: usize) -> String {
    (0..random.usize(..=most)).map(|_| random.digit(10)).collect()
}

/// A cell of the style that takes one of the kernels, now and then spoilt.
fn cell(random: &mut Rng, style: usize) -> String {
    let sign = random.choice(["", "", "-"]).unwrap();
    let mut text = match style {
        0 => format!("{sign}{}.{}", digits(random, 3), digits(random, 3)),
        1 => format!("{sign}{}{}{}", digits(random, 8), random.choice([".", ""]).unwrap(), digits(random, 8)),
        2 => format!("{sign}{}.{}", digits(random, 12), digits(random, 14)),
        3 => format!("{sign}{}", random.f64() * 10_f64.powi(random.i32(-4..19))),
        4 => format!(
            "{}{}.{}E{:+03}",
            random.choice(["", "+", "-"]).unwrap(),
            digits(random, 2),
            digits(random, 6),
            random.i32(-30..30)
        ),
        5 => format!("{sign}{:e}", random.f64() * 10_f64.powi(random.i32(-25..25))),
        6 => format!(
            "{:>12}{}",
            format!("{sign}{}.{}", digits(random, 4), digits(random, 3)),
            " ".repeat(random.usize(..3))
        ),
        // On and beside the points halfway between two floats.
        _ => format!(
            "{}.{}",
            random.u64(1 << 52..1 << 53),
            random.choice(["5", "50", "501", "499", "500001", "499999"]).unwrap()
        ),
    };
    if random.usize(..40) == 0 {
        text.insert(random.usize(..=text.len()), random.choice(['.', '-', '+', 'e', ' ', '/', ':', ',', 'é']).unwrap());
    }
    text
}

#[test]
fn floats_are_what_str_parse_gives_bit_for_bit() {
    let mut random = Rng::with_seed(3);
    for round in 0..64 {
        let (style, mark) = (round % 8, if round % 16 < 8 { "." } else { "," });
        let cells: Vec<_> =
            (0..3000).map(|_| cell(&mut random, style)).filter(|cell| !cell.trim().is_empty()).collect();
        let swap = |cell: &String| cell.replace('.', "\0").replace(mark, ".").replace('\0', mark);
        let text: String = cells.iter().map(|cell| format!("{};0\n", swap(cell))).collect();
        let spec = format!(
            r#"{{"dialect": {{"delimiter": ";"}}, "table": {{"header": false}}, "layout": {{"columns": {{}}}},
                "time": {{"column": 2, "epoch": "s"}}, "values": {{"type": "f64", "decimal": "{mark}"}}}}"#
        );
        for parser in parser(&spec).on_each_backend() {
            let items: Vec<_> = parser.slice(text.as_bytes()).collect();
            assert_eq!(items.len(), cells.len());
            for (item, cell) in items.into_iter().zip(&cells) {
                let read = item.ok().and_then(|sample| sample.value()?.as_f64());
                assert_eq!(
                    read.map(f64::to_bits),
                    cell.trim().parse::<f64>().ok().filter(|float| float.is_finite()).map(f64::to_bits),
                    "{cell:?}"
                );
            }
        }
    }
}

#[test]
fn thousands_marks_count_only_in_their_places() {
    let mut random = Rng::with_seed(4);
    for (decimal, thousands) in [('.', ','), (',', '.'), (',', ' '), ('.', '\'')] {
        let (mut text, mut meant) = (String::new(), Vec::new());
        for _ in 0..4000 {
            let (sign, whole) =
                (random.choice(["", "-"]).unwrap(), (random.u64(1..1 << 50) >> random.u32(..50)).max(1));
            let (mut cell, fraction) = (whole.to_string(), digits(&mut random, 4));
            (1..cell.len()).rev().skip(2).step_by(3).for_each(|place| cell.insert(place, thousands));
            cell = format!("{sign}{cell}{decimal}{fraction}").trim_end_matches(decimal).into();
            let is_spoilt = random.usize(..4) == 0;
            if is_spoilt {
                let letter = random.choice([thousands, thousands, decimal, '0', '7', '-', 'e']).unwrap();
                cell.insert(random.usize(..=cell.len()), letter);
            }
            meant.push(format!("{sign}{whole}.{fraction}").parse::<f64>().ok().filter(|_| !is_spoilt));
            text += &format!("{cell};0\n");
        }
        let spec = format!(
            r#"{{"dialect": {{"delimiter": ";"}}, "table": {{"header": false}}, "layout": {{"columns": {{}}}},
                "time": {{"column": 2, "epoch": "s"}},
                "values": {{"type": "f64", "decimal": "{decimal}", "thousands": "{thousands}"}}}}"#
        );
        let read = |parser: Parser| -> Vec<_> {
            parser.slice(text.as_bytes()).map(|item| item.ok()?.value()?.as_f64()).collect()
        };
        let reads: Vec<_> = parser(&spec).on_each_backend().into_iter().map(read).collect();
        assert!(reads.iter().all(|read| *read == reads[0]));
        assert_eq!(reads[0].len(), meant.len());
        assert!(reads[0].iter().zip(&meant).all(|(read, meant)| meant.is_none() || read == meant));
    }
}

#[test]
fn a_thousands_mark_of_one_column_is_not_another_columns() {
    let spec =
        r#"{"values": {"decimal": ".", "thousands": ",", "by_name": {"b": {"decimal": ".", "thousands": "'"}}}}"#;
    let text =
        "time;a;b\n".to_owned() + &"2025-01-01T00:00Z;1,234.5;1'234.5\n2025-01-01T00:01Z;1'234.5;1,234.5\n".repeat(50);
    let read: Vec<_> = parser(spec).slice(text.as_bytes()).map(|item| item.ok()?.value()?.as_f64()).collect();
    assert_eq!(read, [Some(1234.5), Some(1234.5), None, None].repeat(50));
}
