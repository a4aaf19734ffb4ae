use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use csv_series::{Parser, Result, Spec};
use csv_series_integrations::http::open_url;

use crate::{agent, outline};

const BODY: &str = "time,flow\n2025-01-01T00:00Z,1.5\n2025-01-01T00:01Z,25";

/// Reads from a server that gives one answer.
fn download(status: &str, length: usize) -> Result<Vec<String>> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/exports/plant.csv?token=a/b", listener.local_addr().unwrap());
    let answer = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{BODY}");
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(answer.as_bytes()).unwrap();
    });
    let parser = Parser::new(&Spec::from_json(r#"{"tags": {"name": "{@file}.{@name}"}}"#)?)?;
    open_url(&parser, &agent(), &url).map(outline)
}

#[test]
fn a_download_is_read_under_its_name() {
    assert_eq!(download("200 OK", BODY.len()).unwrap(), ["plant.flow=1.5", "plant.flow=25"]);
}

#[test]
fn a_download_that_is_cut_short_gives_an_error_and_no_half_row() {
    assert_eq!(download("200 OK", BODY.len() + 3).unwrap(), ["plant.flow=1.5", "Io"]);
}

#[test]
fn another_status_is_an_error() {
    for status in ["404 Not Found", "206 Partial Content"] {
        assert!(download(status, BODY.len()).unwrap_err().to_string().contains(&status[..3]));
    }
}
