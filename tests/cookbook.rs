//! Each recipe in the cookbook gives the samples that it shows.

use csv_series::{Parser, Quality, Sample, Spec};

fn blocks(language: &str) -> Vec<String> {
    let page = include_str!("../docs/cookbook.md").replace("\r\n", "\n");
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

fn line(sample: &Sample) -> String {
    let parts = [
        Some(format!("{} {}", sample.time(), sample.tag())),
        sample.value().map(|value| value.to_string()),
        sample.tag().properties().get("unit").cloned(),
        (sample.quality() != Quality::GOOD).then(|| format!("(quality {})", sample.quality().code())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[test]
fn recipes_give_their_samples() {
    let (files, specs, shown) = (blocks("csv"), blocks("json"), blocks("text"));
    assert!(!files.is_empty() && files.len() == specs.len() && files.len() == shown.len());
    for ((file, spec), shown) in files.iter().zip(&specs).zip(&shown) {
        let parser = Parser::new(&Spec::from_json(spec).expect(spec)).expect(spec);
        let lines: Vec<_> = parser.slice(file.as_bytes()).map(|sample| line(&sample.expect(spec))).collect();
        assert_eq!(lines, shown.lines().collect::<Vec<_>>(), "{spec}");
    }
}
