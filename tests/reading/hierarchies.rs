use csv_series::{record::Field, spec::Column};

use crate::support::{assert_mentions, parser, read, record_parser, show};

const METERS: &str = r#"{"dialect": "default",
    "layout": {"records": {"type_column": 1, "types": {"M": {}, "R": {"parent": "M", "layout": {"rows": {"value": 3}}}}}},
    "time": {"column": 2, "epoch": "s"}, "values": {"type": "f64", "decimal": "."}, "tags": {"name": "{@parent M 2}"}}"#;

#[test]
fn children_of_an_unreadable_parent_do_not_go_to_the_one_before() {
    let items = read(METERS, "M,a\nR,1,5\nM,\"b\"x\nR,2,6\n\"M\"x,c\nR,3,7\nM,d\nR,4,8\n");
    let samples: Vec<_> = items.iter().filter(|item| !item.starts_with('!')).collect();
    assert_eq!(samples, ["a 1970-01-01T00:00:01Z 5.0", "d 1970-01-01T00:00:04Z 8.0"]);
    assert_eq!(items.len(), 6);
}

#[test]
fn a_short_row_costs_only_itself() {
    let items = read(METERS, "M,a\nR,1\nR,2,6\n");
    assert_mentions(&items[0], "line 2");
    assert_eq!(items[1..], ["a 1970-01-01T00:00:02Z 6.0"]);
}

#[test]
fn ordered_rows_stream_in_little_memory() {
    let spec = METERS.replacen('{', r#"{"limits": {"held_bytes": 1000000},"#, 1);
    let text: String =
        (0..60_000).map(|row| if row % 25_000 == 0 { format!("M,m{row}\n") } else { format!("R,{row},1\n") }).collect();
    let samples: Vec<_> = parser(&spec).slice(text.as_bytes()).map(Result::unwrap).collect();
    assert_eq!(samples.len(), 59_997);
    assert!(
        samples
            .iter()
            .all(|sample| sample.tag().name()
                == format!("m{}", sample.time().unix_nanos() / 25_000_000_000_000 * 25_000))
    );

    let keyed = spec
        .replace(r#""M": {}, "R": {"#, r#""M": {"keys": [2]}, "R": {"keys": [2, 3], "#)
        .replace(r#""types""#, r#""link": "keyed", "types""#);
    assert_mentions(&show(parser(&keyed).slice(text.as_bytes()).last().unwrap()), "`limits.held_bytes`");
}

#[test]
fn steps_begin_again_under_each_parent() {
    let spec =
        METERS.replace(r#""column": 2, "epoch": "s""#, r#""start": "{@parent M 3}", "epoch": "s", "step": "1s""#);
    assert_eq!(
        read(&spec, "M,a,60\nR,,1\nR,,2\nM,b,60\nR,,3\n"),
        ["a 1970-01-01T00:01:00Z 1.0", "a 1970-01-01T00:01:01Z 2.0", "b 1970-01-01T00:01:00Z 3.0"]
    );
}

#[test]
fn tree_fields_can_be_dates_and_times() {
    let parser = record_parser(
        r#"{"dialect": "default", "time": {"zone": "Europe/Berlin"}, "layout": {"records": {"type_column": 1, "types": {
            "D": {"names": ["kind", "day", "at", "count"], "types": {"day": {"date": "%d.%m.%Y"}, "at": "time", "count": "u8"}}}}}}"#,
    );
    let mut trees = parser.slice(b"D,03.02.2025,2025-02-03 08:00,300\n").into_trees().unwrap();
    assert_mentions(&trees.next().unwrap().unwrap_err().to_string(), "line 1, column 4 (count)");
    let node = trees.next().unwrap().unwrap();
    assert_eq!((node.record_type(), node.line(), node.get("count")), ("D", 1, Some(&Field::Null)));
    assert_eq!(
        serde_json::to_string(&node).unwrap(),
        r#"{"type":"D","fields":{"kind":"D","day":"2025-02-03","at":"2025-02-03T07:00:00Z","count":null},"children":[]}"#
    );
    assert!(trees.next().is_none());
    assert_eq!((trees.summary().rows, trees.summary().errors), (1, 1));
}

#[test]
fn trees_span_blocks() {
    let text: String =
        (0..30_000).map(|row| if row % 7_000 == 0 { "M,m\n".into() } else { format!("R,{row},1\n") }).collect();
    let parser = record_parser(METERS);
    let children: Vec<_> =
        parser.slice(text.as_bytes()).into_trees().unwrap().map(|root| root.unwrap().children().len()).collect();
    assert_eq!(children, [6999, 6999, 6999, 6999, 1999]);
}

#[test]
fn a_file_tells_its_record_types() {
    let types = record_parser("{}").slice(b"M,a\nR,1,5\nR,2,6\n").record_types(&Column::from(1)).unwrap();
    assert_eq!(Vec::from_iter(types), [("M".into(), 1), ("R".into(), 2)]);
}
