//! A spec or a Canary configuration as JSON. It is saved and loaded without a change, and reads a file in the same way after that.

#![no_main]

use csv_series::{Parser, Spec, canary::Config, record::RecordParser};
use csv_series_fuzz::samples::one_by_one;

const FILE: &[u8] = b"time,tag,value,quality\n2025-03-01 08:00:00,flow,1.5,192\n2025-03-01 08:15:00,level,-2,0\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else { return };
    if let Ok(spec) = Spec::from_json(text) {
        check(&spec);
    }
    if let Ok(config) = Config::from_json(text) {
        let json = config.to_json().unwrap();
        assert_eq!(Config::from_json(&json).as_ref().ok(), Some(&config), "{json}");
        assert_eq!(config.parser().is_ok(), Parser::new(&config.spec).is_ok(), "{json}");
        check(&config.spec);
    }
});

fn check(spec: &Spec) {
    let json = spec.to_json();
    let loaded = Spec::from_json(&json).unwrap_or_else(|error| panic!("{json} does not load: {error}"));
    assert_eq!(spec, &loaded, "{json}");
    assert_eq!(RecordParser::new(spec).is_ok(), RecordParser::new(&loaded).is_ok());
    match (Parser::new(spec), Parser::new(&loaded)) {
        (Ok(one), Ok(other)) => one_by_one(one.slice(FILE)).assert_same(&one_by_one(other.slice(FILE)), "once saved"),
        (one, other) => assert_eq!(one.unwrap_err().to_string(), other.unwrap_err().to_string()),
    }
}
