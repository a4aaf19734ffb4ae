use crate::support::read;

/// What each cell gives under this `values` section: its value and quality, or `!`. Each comes often enough for the
/// kernel to read some, and the general reader the rest.
fn values(section: &str, cells: &[&str]) -> Vec<String> {
    let spec = format!(
        r#"{{"dialect": {{"delimiter": "|"}}, "table": {{"header": 1}}, "layout": {{"rows": {{"value": 2}}}}, "values": {section}}}"#
    );
    let read_cell = |cell: &&str| {
        let items = read(&spec, format!("time|v\n{}", format!("2025-01-01T00:00Z|{cell}\n").repeat(19)));
        let mut values: Vec<_> =
            items.iter().map(|item| item.strip_prefix("v 2025-01-01T00:00:00Z ").unwrap_or("!").to_owned()).collect();
        values.dedup();
        values.join(" and ")
    };
    cells.iter().map(read_cell).collect()
}

#[test]
fn numbers_have_many_spellings() {
    let cells = [
        "+1.5", " −2 ", ".5", "5.", "1.5E+03", "25e-1", "-inf", "Infinity", "1e400", "1e-400", "-0", "+-1", "1.5 2",
        "e5", "",
    ];
    let expected = [
        "1.5",
        "-2.0",
        "0.5",
        "5.0",
        "1500.0",
        "2.5",
        "\"-inf\"",
        "\"inf\"",
        "!",
        "0.0",
        "-0.0",
        "!",
        "!",
        "!",
        "null no data",
    ];
    assert_eq!(values(r#"{"type": "f64", "decimal": "."}"#, &cells), expected);
    assert_eq!(
        values(r#"{"type": "f64", "thousands": "'"}"#, &["1'234.5", "1’234", "12'34", "0'123"]),
        ["1234.5", "1234.0", "!", "!"]
    );
}

#[test]
fn integers_are_exact() {
    let cells = ["12.000", "1e2", "12.5", "1.0000000000000000001", "-129", "127"];
    assert_eq!(values(r#"{"type": "i8", "decimal": "."}"#, &cells), ["12", "100", "!", "!", "!", "127"]);
    let large = ["9007199254740993", "18446744073709551615", "18446744073709551617"];
    assert_eq!(values("{}", &large), ["9007199254740993", "18446744073709551615", "1.8446744073709552e+19"]);
}

#[test]
fn a_single_is_rounded_once() {
    assert_eq!(values(r#"{"type": "f32"}"#, &["1.00000005960464478", "0.1", "1e39"]), ["1.0000001", "0.1", "!"]);
}

#[test]
fn markers_match_by_text_and_by_value() {
    let section = r#"{"type": "f64", "decimal": ".", "no_data": [-999, "Störung"], "bad": [""], "replace": {"low": 2}, "scale": 2}"#;
    assert_eq!(
        values(section, &["-999.0", "STÖRUNG", " ", "LOW", "1e308", "#div/0!"]),
        ["null no data", "null no data", "null bad", "4.0", "!", "null no data"]
    );
    assert_eq!(values(r#"{"type": "text"}"#, &["NaN", " 007 "]), ["\"NaN\"", "\"007\""]);
}

#[test]
fn a_name_finds_its_rule_in_any_case_and_has_its_own_marks() {
    let spec = r#"{"values": {"decimal": ".", "by_name": {"level": {"decimal": ",", "scale": 0.1}}}}"#;
    let items = read(spec, format!("time;a;LEVEL\n{}", "2025-01-01T00:00Z;1.5;49,0\n".repeat(8)));
    assert!(
        items.chunks(2).all(|row| row == ["a 2025-01-01T00:00:00Z 1.5", "LEVEL 2025-01-01T00:00:00Z 4.9"])
            && items.len() == 16
    );
}

#[test]
fn usual_cells_of_every_type_read_as_rare_ones_do() {
    let floats = values(r#"{"type": "f64", "no_data": [-9999, 0]}"#, &["1.5", "-9999.0", "-0.0", "          +7"]);
    assert_eq!(floats, ["1.5", "null no data", "null no data", "7.0"]);
    assert_eq!(
        values(r#"{"type": "u8", "bad": [255]}"#, &["254", "255", "256", "-1", "1.5"]),
        ["254", "null bad", "!", "!", "!"]
    );
    assert_eq!(
        values(r#"{"type": "bool"}"#, &["TRUE", "fAlse", "1", "truer", "falsy"]),
        ["true", "false", "true", "!", "!"]
    );
    assert_eq!(
        values(r#"{"type": "text"}"#, &["open", "shut ", "\"a\"\"b\"", "Öl", "inf"]),
        ["\"open\"", "\"shut\"", "\"a\\\"b\"", "\"Öl\"", "\"inf\""]
    );
}
