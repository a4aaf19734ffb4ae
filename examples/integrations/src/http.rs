//! A file from an HTTP URL. For `https`, turn on ureq's `rustls` feature.

use std::io::{self, Read};

use csv_series::{Parser, Reader, Result};
use ureq::{Agent, ResponseExt};

/// Reads the file as it downloads. Any status but 200 is an error, and so is a body shorter than the server stated.
/// Timeouts and proxies are the agent's.
pub fn open_url(parser: &Parser, agent: &Agent, url: &str) -> Result<Reader<'static, impl Read + use<>>> {
    let response = agent.get(url).call().map_err(ureq::Error::into_io)?;
    if response.status() != 200 {
        return Err(io::Error::other(format!("the server answered {}", response.status())).into());
    }
    // Only the last part of the path names the file, so that no password or token reaches a tag or an error.
    let name = response.get_uri().path().rsplit('/').next().unwrap_or_default().to_owned();
    Ok(parser.read(response.into_body().into_reader()).with_name(&name))
}
