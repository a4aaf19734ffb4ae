//! Prints the samples of a small file. This is the README's example.

use csv_series::{Parser, Spec};

fn main() -> csv_series::Result<()> {
    let spec = Spec::from_json(r#"{"time": {"zone": "Europe/Berlin"}}"#)?;
    for sample in Parser::new(&spec)?.open("examples/data/boiler.csv")? {
        let sample = sample?;
        println!("{} {} {:?}", sample.time(), sample.tag(), sample.value());
    }
    Ok(())
}
