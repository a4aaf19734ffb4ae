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
