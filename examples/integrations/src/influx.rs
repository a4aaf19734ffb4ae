//! A collector's sink for InfluxDB, through the `/write` endpoint that every version has.

use std::io;

use csv_series::{
    Batch, Result,
    collect::{Sink, refusal},
    write::SampleFormat,
};
use ureq::Agent;

use crate::spool::Spool;

/// Posts line protocol. There are no transactions, but a point that is delivered twice replaces itself.
pub struct InfluxSink {
    server: Server,
    spool: Spool,
}

struct Server {
    agent: Agent,
    url: String,
    database: String,
}

impl InfluxSink {
    /// `url` is the server's, as in `http://localhost:8086`. Timeouts and credentials are the agent's.
    pub fn new(agent: Agent, url: &str, database: &str) -> Self {
        let server = Server { agent, url: format!("{}/write", url.trim_end_matches('/')), database: database.into() };
        Self { server, spool: Spool::new(SampleFormat::Influx) }
    }
}

impl Sink for InfluxSink {
    fn write(&mut self, batch: &Batch) -> Result<()> {
        self.spool.add(batch, |lines| self.server.post(lines))
    }

    fn commit(&mut self) -> Result<()> {
        self.spool.empty(|lines| self.server.post(lines))
    }
}

impl Server {
    fn post(&self, lines: &[u8]) -> Result<()> {
        let request = self.agent.post(&self.url).query("db", &self.database);
        // A redirect would be followed without the body, and could then look like success.
        let request = request.config().http_status_as_error(false).max_redirects(0).build();
        let mut response = request.send(lines).map_err(ureq::Error::into_io)?;
        let status = response.status().as_u16();
        let answer =
            format!("InfluxDB answered {status}: {}", response.body_mut().read_to_string().unwrap_or_default());
        match status {
            204 => Ok(()),
            400 | 413 | 422 => Err(refusal(answer.trim_end())),
            _ => Err(io::Error::other(answer.trim_end()).into()),
        }
    }
}
