use csv_series::{Batch, Parser, Sample};
use csv_series_integrations::asynchronous::AsyncReader;
use tokio::io::{AsyncWriteExt, duplex};

use crate::outline;

const TEXT: &str = "time,°C\n2025-01-01T00:00Z,1.5\n2025-01-01T00:01Z,x\n2025-01-01T00:02Z,2.5";

#[tokio::test]
async fn small_pieces_give_the_samples_and_errors_of_the_whole() {
    let (mut sender, receiver) = duplex(3);
    let reading = tokio::spawn(async {
        let mut reader = AsyncReader::new(Parser::default().decoder(), receiver);
        let (mut batch, mut samples, mut lines) = (Batch::new(), Vec::new(), Vec::new());
        loop {
            match reader.read_batch(&mut batch).await {
                Ok(true) => samples.extend(batch.iter().map(|sample| Ok(Sample::from(sample)))),
                Ok(false) => return (samples, lines),
                Err(error) => lines.push(error.line()),
            }
        }
    });
    sender.write_all(TEXT.as_bytes()).await.unwrap();
    drop(sender);
    let (samples, lines) = reading.await.unwrap();
    assert_eq!(outline(samples.into_iter()), ["°C=1.5", "°C=2.5"]);
    assert_eq!(lines, [Some(3)]);
}

#[tokio::test]
async fn with_a_complete_spec_a_row_comes_before_the_stream_ends() {
    let spec = Parser::default().slice(TEXT.as_bytes()).complete_spec().unwrap();
    let (mut sender, receiver) = duplex(100);
    let (mut reader, mut batch) = (AsyncReader::new(Parser::new(&spec).unwrap().decoder(), receiver), Batch::new());
    sender.write_all("time,°C\n2025-01-01T00:00Z,1.5\n".as_bytes()).await.unwrap();
    tokio::select! {
        biased;
        more = reader.read_batch(&mut batch) => assert!(more.unwrap()),
        () = async {} => panic!("the row is held back"),
    }
    assert_eq!(batch.payloads(), [1.5f64.to_bits()]);
}
