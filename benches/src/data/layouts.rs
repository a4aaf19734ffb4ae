//! Files whose layout is neither a tag per column nor a reading per row.

use super::{Shape, pen::ISO};
use crate::peer::jobs;

const DAY_MILLIS: i64 = 86_400_000;

pub const ALL: [Shape; 3] = [ACROSS, ORDERED, TEMPLATES];

const ACROSS: Shape = Shape {
    name: "across",
    spec: r#"{"layout": {"across": {"tag": "meter", "select": "3-*", "step": "30min"}},
              "time": {"column": "date", "zone": "UTC"}}"#,
    write: |pen| {
        let meters = pen.sensors(200);
        pen.put("meter,date");
        (0..48).for_each(|step| _ = pen.put(",V").put(step));
        pen.put('\n').rows(|pen, row| {
            let meter = &meters[row as usize % 200];
            pen.put(&meter.name).time(",%F", row / 200 * DAY_MILLIS);
            (0..48).for_each(|_| _ = pen.put(',').reading(meter));
            pen.put('\n');
        });
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::Across::default()),
};

const ORDERED: Shape = Shape {
    name: "ordered-records",
    spec: r#"{"layout": {"records": {"type_column": 1, "types": {"100": {}, "200": {}, "300": {
                "parent": "200", "layout": {"across": {"select": "3-50", "step": "30min"}},
                "time": {"column": 2, "zone": "UTC"}, "tags": {"name": "{@parent 200 2}"}}}}}}"#,
    write: |pen| {
        let meters = pen.sensors(2000);
        pen.put("100,intervals\n").rows(|pen, row| {
            let meter = &meters[row as usize / 30 % 2000];
            if row % 30 == 0 {
                pen.put("200,").put(&meter.name).put('\n');
            }
            pen.time("300,%F", row % 30 * DAY_MILLIS);
            (0..48).for_each(|_| _ = pen.put(',').reading(meter));
            pen.put('\n');
        });
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::Ordered::default()),
};

const TEMPLATES: Shape = Shape {
    name: "row-templates",
    spec: r#"{"time": {"column": "time"}, "tags": {"name": "{site}.{@name}"}}"#,
    write: |pen| {
        let sensors = pen.header("time,site", 20, ",", "\n");
        pen.rows(|pen, row| {
            let site = pen.rng.u8(..50);
            pen.time(ISO, 250 * row).put(",Site").put(site).readings(&sensors, ",", "\n");
        });
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::Sites::default()),
};

/// A meter for each hundred rows, which comes after its readings.
pub const KEYED: Shape = Shape {
    name: "keyed",
    spec: r#"{"layout": {"records": {"type_column": 1, "link": "keyed", "types": {"H": {}, "M": {"keys": [2]}, "R": {
                "parent": "M", "keys": [2, 3], "layout": {"rows": {"value": 4}},
                "time": {"column": 3}, "tags": {"name": "{@parent M 3}"}}}}}}"#,
    write: |pen| {
        let sensor = pen.sensors(1).remove(0);
        pen.put("H,readings\n").rows(|pen, row| {
            // Each thousand rows hold the readings of ten meters in turn, and then those meters.
            let meter = row / 1000 * 10 + row % 10;
            if row % 1000 < 990 {
                pen.put("R,k").put(meter).put(',').time(ISO, 1000 * row).put(',').reading(&sensor).put('\n');
            } else {
                pen.put("M,k").put(meter).put(",m").put(meter).put('\n');
            }
        });
    },
    peer: |library, bytes| library.run(bytes, b',', jobs::Keyed),
};
