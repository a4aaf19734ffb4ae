//! The six workloads.

use jiff::tz::TimeZone;

use super::Shape;
use crate::peer::{cells, jobs};

pub const ALL: [Shape; 6] = [WIDE, VERY_WIDE, LONG, EUROPEAN, QUOTED, PRECISE];

pub const WIDE: Shape = Shape {
    name: "wide",
    spec: r#"{"time": {"column": "time"}}"#,
    write: |pen| pen.plain_table(20),
    peer: |library, bytes| library.run(bytes, b',', jobs::floats()),
};

/// The ATSD schema that reads [`WIDE`].
pub const WIDE_SCHEMA: &str =
    "select('#row=2-*').select('#col=2-*').addSeries().entity('plant').metric(cell(1, col)).timestamp(cell(row, 1))";

const VERY_WIDE: Shape = Shape { name: "very-wide", write: |pen| pen.plain_table(2000), ..WIDE };

pub const LONG: Shape = Shape {
    name: "long",
    spec: r#"{"time": {"column": "time"}, "layout": {"rows": {"tag": "tag", "value": "value", "quality": "quality"}}}"#,
    write: |pen| pen.changes(500),
    peer: |library, bytes| library.run(bytes, b',', jobs::Readings::default()),
};

const EUROPEAN: Shape = Shape {
    name: "european",
    spec: r#"{"dialect": {"delimiter": ";"}, "values": {"decimal": ","},
              "time": {"column": "Zeit", "format": "%d.%m.%Y %H:%M:%S", "zone": "Europe/Berlin"}}"#,
    write: |pen| {
        (pen.zone, pen.decimal_mark) = (TimeZone::get("Europe/Berlin").expect("the zone is bundled"), ',');
        let sensors = pen.header("Zeit", 8, ";", "\r\n");
        pen.rows(|pen, row| pen.time("%d.%m.%Y %H:%M:%S", 10_000 * row).readings(&sensors, ";", "\r\n"));
    },
    peer: |library, bytes| library.run(bytes, b';', jobs::columns(cells::berlin(), |_, cell| cells::comma_float(cell))),
};

const QUOTED: Shape = Shape {
    name: "quoted",
    spec: r#"{"time": {"column": "time", "zone": "UTC"}, "values": {"no_data": ["NAN"]}}"#,
    write: |pen| {
        pen.missing = "NAN";
        let sensors = pen.header("\"time", 12, "\",\"", "\"\r\n");
        pen.rows(|pen, row| pen.time("\"%F %T", 1000 * row).readings(&sensors, "\",\"", "\"\r\n"));
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::quoted_columns(cells::iso, |_, cell| cells::float(cell))),
};

const PRECISE: Shape = Shape {
    name: "precise",
    spec: r#"{"time": {"column": "time", "epoch": "ns"}}"#,
    write: |pen| {
        let (sensors, mut nanos) = (pen.header("time", 6, ",", "\n"), 0);
        pen.rows(|pen, _| {
            nanos += pen.rng.i64(900_000..1_100_000);
            pen.epoch_nanos(nanos);
            for _ in &sensors {
                let number = 50.0 * pen.noise();
                pen.put(',').put(number);
            }
            pen.put('\n');
        });
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::columns(cells::digits, |_, cell| cells::float(cell))),
};
