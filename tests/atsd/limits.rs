//! What a schema may not do ends in a clear error.

use csv_series::ErrorKind;

use crate::{schema, text_of};

#[test]
fn limits_hold_on_a_small_stack() {
    let check = || {
        let deep = |open: &str| format!("var a = 1; {}1", open.repeat(20_000));
        let nested = ["(", "[", "-(", "!", "{", "a=", "a?", "if(a)", "for(;;)", "a[", "Math.abs(", "1||1&&1|1<1+1*("];
        let others = [
            ("for (;;);", "steps"),
            ("function f() { return f() } f()", "calls nest"),
            ("var s = 'x'; for (;;) s += s", "longer than 1 MiB"),
            ("var a = []; a[1e9] = 1", "64 MiB"),
            ("var a = []; a[0] = a; '' + a", "arrays nest"),
        ];
        let all =
            nested.map(|open| (deep(open), "nest")).into_iter().chain(others.map(|(code, why)| (code.into(), why)));
        for (code, why) in all {
            let error = text_of(&code, "1").unwrap_err();
            assert!(error.ends_read() && error.to_string().contains(why), "{error}");
        }
        assert_eq!(text_of("", &format!("{}1", "1+".repeat(20_000))).unwrap(), "20001");
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_refusal_has_line_column_and_text() {
    for (code, column, found) in [("x = new Date()", 5, "new"), ("x = 'a'.frob()", 9, "frob"), ("load('f')", 1, "load")]
    {
        let error = text_of(&format!("\r\n{code}"), "1").unwrap_err();
        assert_eq!((error.line(), error.column(), error.found()), (Some(2), Some(column), Some(found)));
    }
}

#[test]
fn a_tie_between_names_always_gives_the_same_suggestion() {
    for _ in 0..20 {
        let error = text_of("var pump1, pump2, pump3, pump4", "pump").unwrap_err().to_string();
        assert!(error.ends_with("the nearest is `pump4`"), "{error}");
    }
}

#[test]
fn only_rows_in_reach_are_kept() {
    let text: String = (1..=5000).map(|row| format!("{row},{}\n", if row == 7 { "70" } else { "" })).collect();
    let last = |value: &str| {
        let source = format!(
            "var top = 3; function above(r) {{ return cell(r - 1, 1) }}
            select('#cell=*,1').addSeries().metric('m').value({value})"
        );
        let first = schema(&source, r#", "limits": {"held_bytes": 20000}"#).unwrap().slice(text.as_bytes()).next();
        first.unwrap().map(|command| serde_json::to_value(command).unwrap()["series"]["value"].as_f64().unwrap())
    };
    for (value, expected) in [("cell(top, 1)", 3.0), ("above(row - 2)", 4997.0), ("notEmptyUp(row - 1, 2)", 70.0)] {
        assert_eq!(last(value).unwrap(), expected);
    }
    assert_eq!(last("cell(row / 2, 1)").unwrap_err().kind(), ErrorKind::Limit);
}
