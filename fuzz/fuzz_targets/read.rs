//! A spec on one line, and a file. Every back end, chunking and number of threads gives the same samples, errors and
//! counts, and so does the file's complete spec.

#![no_main]

use csv_series::{Parser, Spec, record::RecordParser};
use csv_series_fuzz::{Chance, assert_same, records, samples, split_line};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((json, file)) = split_line(input) else { return };
    let Ok(spec) = Spec::from_json(json) else { return };
    let mut chance = Chance::new(input);
    if let Ok(parser) = Parser::new(&spec) {
        let expected = samples::in_every_way(&parser, file, &mut chance);
        samples::check_complete_spec(&parser, file, &expected);
    }
    if let Ok(parser) = RecordParser::new(&spec) {
        records::in_every_way(&parser, file, &mut chance);
        if let (Ok(slice), Ok(stream)) =
            (parser.slice(file).into_trees(), parser.read(chance.trickle(file)).into_trees())
        {
            let text = |tree| format!("{tree:?}");
            assert_same(
                &slice.map(text).collect::<Vec<_>>(),
                &stream.map(text).collect::<Vec<_>>(),
                "as a stream: tree",
            );
        }
    }
});
