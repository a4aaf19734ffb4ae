//! Records from serde values.

use std::collections::{BTreeMap, HashMap};

use csv_series::{Spec, record::RecordParser};
use serde::{Deserialize, Serialize};

use crate::{text, writer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum State {
    Running,
    Fault(u8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pump {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    flow: Option<f64>,
    hours: i128,
    on: bool,
    state: State,
}

fn pump(flow: Option<f64>) -> Pump {
    Pump { name: "P,1".into(), flow, hours: i128::MIN, on: true, state: State::Running }
}

#[test]
fn structs_read_back_with_and_without_a_header() {
    let pumps = [pump(None), pump(Some(-0.1)), pump(Some(1e-300)), pump(Some(f64::NEG_INFINITY))];
    for (dialect, has_header) in [("excel", true), ("excel", false), ("postgres-text", true)] {
        let writer = writer(&format!("{dialect:?}"));
        let mut writer = if has_header { writer.with_header() } else { writer };
        pumps.iter().for_each(|pump| writer.serialize(pump).unwrap());
        let bytes = writer.finish().unwrap();
        let spec = Spec::from_json(&format!(r#"{{"dialect": "{dialect}", "table": {{"header": {has_header}}}}}"#));
        let mut reader = RecordParser::new(&spec.unwrap()).unwrap().slice(&bytes);
        assert_eq!(reader.deserialize().collect::<Result<Vec<Pump>, _>>().unwrap(), pumps);
    }
}

#[test]
fn named_fields_go_under_their_names() {
    #[derive(Serialize)]
    struct Part {
        c: u8,
        a: &'static str,
    }
    let mut writer = writer(r#""default""#);
    writer.write_header(["a", "b\"", "c"]).unwrap();
    for _ in 0..20 {
        writer.serialize(&HashMap::from([("a", "#"), ("b\"", "2"), ("c", "3")])).unwrap();
        writer.serialize(&Part { c: 3, a: "" }).unwrap();
    }
    let error = writer.serialize(&BTreeMap::from([("c", 1), ("d", 2)])).unwrap_err();
    assert_eq!(error.found(), Some("d"));
    assert_eq!(text(writer.finish()), format!("a,\"b\"\"\",c\r\n{}", "\"#\",2,3\r\n\"\",,3\r\n".repeat(20)));
}

#[test]
fn the_first_map_sets_the_order() {
    let mut writer = writer(r#""default""#);
    writer.serialize(&BTreeMap::from([(1, 'a'), (2, 'b')])).unwrap();
    writer.serialize(&BTreeMap::from([(2, 'c')])).unwrap();
    assert_eq!(text(writer.finish()), "a,b\r\n,c\r\n");
}

#[test]
fn what_goes_by_position_is_flattened() {
    let mut writer = writer(r#""default""#);
    writer.serialize(&("t", vec![1.0f32, 0.1], (), [(u64::MAX, -7i8)])).unwrap();
    writer.serialize("alone").unwrap();
    assert_eq!(text(writer.finish()), "t,1.0,0.1,,18446744073709551615,-7\r\nalone\r\n");
}

#[test]
fn a_refused_first_record_leaves_no_header() {
    #[derive(Serialize)]
    struct Flat {
        a: u8,
        #[serde(flatten)]
        rest: BTreeMap<&'static str, u8>,
    }
    let mut writer = writer(r#""default""#).with_header();
    let error = writer.serialize(&Pump { state: State::Fault(1), ..pump(None) }).unwrap_err();
    assert_eq!((error.column(), error.column_name()), (Some(5), Some("state")));
    for (refused, cure) in [
        (writer.serialize(&(1, 2)), "write_header"),
        (writer.serialize(&BTreeMap::from([("a", [1, 2])])), "single value"),
        (writer.serialize(&Flat { a: 1, rest: [("a", 2)].into() }), "two fields"),
    ] {
        assert!(refused.unwrap_err().to_string().contains(cure), "{cure}");
    }
    writer.serialize(&Flat { a: 1, rest: [("b", 2)].into() }).unwrap();
    assert_eq!(text(writer.finish()), "a,b\r\n1,2\r\n");
}
