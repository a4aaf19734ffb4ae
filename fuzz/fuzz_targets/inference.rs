//! A file, read with no spec but a zone. What is inferred does not depend on how the bytes arrive, and the complete
//! spec, saved and loaded, reads the same samples.

#![no_main]

use std::sync::LazyLock;

use csv_series::{Parser, Spec};
use csv_series_fuzz::{Chance, samples};

static PARSER: LazyLock<Parser> =
    LazyLock::new(|| Parser::new(&Spec::from_json(r#"{"time": {"zone": "Europe/Berlin"}}"#).unwrap()).unwrap());

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let inferred = samples::in_every_way(&PARSER, file, &mut Chance::new(file));
    samples::check_complete_spec(&PARSER, file, &inferred);
});
