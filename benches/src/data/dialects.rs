//! The same records in each dialect.

use super::{Data, Size, pen::ISO};

/// A note with a comma, a line break and quotes in it, as each family of dialects writes it.
const QUOTED_NOTE: &str = "\"seal \"\"B\"\" leaks,\nreplaced\"";
const ESCAPED_NOTE: &str = "seal \"B\" leaks,\\nreplaced";

pub struct Dialect {
    pub name: &'static str,
    json: &'static str,
    delimiter: &'static str,
    end: &'static str,
    /// What every twentieth row has for a note.
    note: &'static str,
    /// The least width of a cell.
    width: usize,
    /// A line that comes before every hundredth row.
    comment: &'static str,
}

pub const PLAIN: Dialect = Dialect {
    name: "default",
    json: r#""default""#,
    delimiter: ",",
    end: "\n",
    note: QUOTED_NOTE,
    width: 0,
    comment: "",
};

pub const ALL: [Dialect; 20] = [
    PLAIN,
    Dialect { name: "rfc4180", json: r#""rfc4180""#, end: "\r\n", ..PLAIN },
    Dialect { name: "excel", json: r#""excel""#, end: "\r\n", ..PLAIN },
    Dialect { name: "tsv", json: r#""tsv""#, delimiter: "\t", ..PLAIN },
    Dialect { name: "mysql", json: r#""mysql""#, delimiter: "\t", note: ESCAPED_NOTE, ..PLAIN },
    Dialect { name: "postgres-csv", json: r#""postgres-csv""#, ..PLAIN },
    Dialect { name: "postgres-text", json: r#""postgres-text""#, delimiter: "\t", note: ESCAPED_NOTE, ..PLAIN },
    Dialect { name: "two-characters", json: r#"{"delimiter": "||"}"#, delimiter: "||", ..PLAIN },
    Dialect { name: "three-characters", json: r#"{"delimiter": "~|~"}"#, delimiter: "~|~", ..PLAIN },
    Dialect { name: "non-ascii", json: r#"{"delimiter": "¦"}"#, delimiter: "¦", ..PLAIN },
    Dialect { name: "alternatives", json: r#"{"delimiter": [",", ";"]}"#, delimiter: ";", ..PLAIN },
    Dialect { name: "whitespace", json: r#"{"delimiter": "whitespace"}"#, delimiter: " ", width: 10, ..PLAIN },
    Dialect {
        name: "widths",
        json: r#"{"widths": [24, 12, 12, 12, 12, 12, 12, 12, 12, 12], "trim": true}"#,
        delimiter: "",
        note: "seal_leaks",
        width: 12,
        ..PLAIN
    },
    Dialect {
        name: "escape",
        json: r#"{"delimiter": ",", "escape": "\\"}"#,
        note: "\"seal \\\"B\\\" leaks,\\nreplaced\"",
        ..PLAIN
    },
    Dialect {
        name: "auto-quote",
        json: r#"{"delimiter": ",", "quote": "auto"}"#,
        note: "'seal \"B\" leaks,\nreplaced'",
        ..PLAIN
    },
    Dialect { name: "terminator", json: r#"{"delimiter": ",", "terminator": "<>"}"#, end: "<>", ..PLAIN },
    Dialect { name: "unicode-ends", json: r#"{"delimiter": ",", "terminator": "unicode"}"#, end: "\u{2028}", ..PLAIN },
    Dialect {
        name: "comment",
        json: r##"{"delimiter": ",", "comment": "#"}"##,
        comment: "# logger restarted\n",
        ..PLAIN
    },
    Dialect { name: "trim", json: r#"{"delimiter": ",", "trim": true}"#, delimiter: ", ", ..PLAIN },
    Dialect { name: "strip-control", json: r#"{"delimiter": ",", "strip_control": true}"#, ..PLAIN },
];

impl Dialect {
    /// The plain dialect, with the notes that this one can hold.
    pub fn plain_twin(&self) -> Self {
        Self { note: if self.delimiter.is_empty() { self.note } else { QUOTED_NOTE }, ..PLAIN }
    }

    /// A header, and rows of a time, eight readings and a note.
    pub fn generate(&self, seed: u64, rows: usize) -> Data {
        let spec = format!(r#"{{"dialect": {}, "table": {{"header": 1}}}}"#, self.json);
        Data::written(&format!("dialect-{}", self.name), &spec, seed, Size::Rows(rows), |pen| {
            let (sensors, width) = (pen.sensors(8), self.width);
            pen.missing = "NaN";
            pen.put(format_args!("{:1$}", "time", 2 * width));
            (0..9).for_each(|column| _ = pen.put(self.delimiter).put(format_args!("{column:width$}")));
            pen.put(self.end).rows(|pen, row| {
                pen.put(if row % 100 == 99 { self.comment } else { "" }).time(ISO, 250 * row);
                for sensor in &sensors {
                    let stop = pen.put(self.delimiter).text.len() + width;
                    let padding = stop.saturating_sub(pen.reading(sensor).text.len());
                    pen.put(format_args!("{:padding$}", ""));
                }
                pen.put(self.delimiter).put(if row % 20 == 19 { self.note } else { "ok" }).put(self.end);
            });
        })
    }
}
