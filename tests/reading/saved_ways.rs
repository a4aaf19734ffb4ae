//! One clean file, saved in the ways that people save files. With no spec, each gives the same samples.

use crate::support::read;

/// The choices that make one way to save the file.
struct Way {
    separator: &'static str,
    decimal: &'static str,
    above: &'static [&'static str],
    upper_case: bool,
    padding: &'static str,
    quote: &'static str,
    date: fn(u32, u32) -> String,
    ending: &'static str,
    trailing_columns: usize,
    utf16: bool,
}

const DATES: [fn(u32, u32) -> String; 7] = [
    |day, hour| format!("2025-03-{day:02} {hour:02}:30:00"),
    |day, hour| format!("2025/3/{day} {hour}:30"),
    |day, hour| format!("{day:02}.03.2025 {hour:02}:30"),
    |day, hour| format!("{day}/3/2025 {hour}:30"),
    |day, hour| format!("3/{day}/25 {}:30:00 {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" }),
    |day, hour| format!("{day}-Mar-2025 {hour:02}:30"),
    |day, hour| format!("202503{day:02}T{hour:02}3000Z"),
];

fn save(way: &Way) -> Vec<u8> {
    let mut rows = vec![["Time", "Flow", "Head", "Mode"].map(String::from).to_vec()];
    for (day, hour, flow, head, mode) in
        [(9, 0, "1.25", "-3", "auto"), (12, 12, "1250.5", "", "hand"), (14, 23, "0.125", "7", "auto")]
    {
        rows.push(vec![(way.date)(day, hour), flow.replace('.', way.decimal), head.into(), mode.into()]);
    }
    let line = |mut cells: Vec<String>| {
        cells.resize(cells.len() + way.trailing_columns, String::new());
        let dress = |cell: &String| {
            format!("{0}{1}{cell}{1}{0}", if cell.contains(way.separator) { "\"" } else { way.quote }, way.padding)
        };
        cells.iter().map(dress).collect::<Vec<_>>().join(way.separator) + way.ending
    };
    let above = way.above.iter().map(|title| {
        if way.trailing_columns > 0 {
            line(vec![(*title).into(), String::new(), String::new(), String::new()])
        } else {
            format!("{title}{}", way.ending)
        }
    });
    let text: String = above.chain(rows.into_iter().map(line)).collect();
    let text = if way.upper_case { text.to_uppercase() } else { text };
    if way.utf16 {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else {
        text.into_bytes()
    }
}

#[test]
fn every_way_gives_the_same_samples() {
    let expected = [
        "flow 2025-03-09t00:30:00z 1.25",
        "head 2025-03-09t00:30:00z -3.0",
        "mode 2025-03-09t00:30:00z \"auto\"",
        "flow 2025-03-12t12:30:00z 1250.5",
        "mode 2025-03-12t12:30:00z \"hand\"",
        "flow 2025-03-14t23:30:00z 0.125",
        "head 2025-03-14t23:30:00z 7.0",
        "mode 2025-03-14t23:30:00z \"auto\"",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..1000 {
        let way = Way {
            separator: random.choice([",", ";", "\t", "|"]).unwrap(),
            decimal: random.choice([".", ","]).unwrap(),
            above: random
                .choice([
                    &[][..],
                    &["Pump log"],
                    &["Pumps, north; 2025", "", ""],
                    &["", "Exported 2025-04-01 10:00", ""],
                ])
                .unwrap(),
            upper_case: random.bool(),
            padding: random.choice(["", " "]).unwrap(),
            quote: random.choice(["", "\""]).unwrap(),
            date: random.choice(DATES).unwrap(),
            ending: random.choice(["\n", "\r\n", "\r"]).unwrap(),
            trailing_columns: random.usize(..3),
            utf16: random.usize(..4) == 0,
        };
        let saved = save(&way);
        let samples: Vec<_> =
            read(r#"{"time": {"zone": "UTC"}}"#, &saved).iter().map(|item| item.to_lowercase()).collect();
        assert_eq!(samples, expected, "{:?}", String::from_utf8_lossy(&saved));
    }
}
