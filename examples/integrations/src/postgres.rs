//! A collector's sink for PostgreSQL.

use std::io::{self, Write};

use csv_series::{
    Batch, Error, Result,
    collect::{Delivery, Sink, refusal},
    write::{POSTGRES_COLUMNS, SampleFormat},
};
use postgres::{Client, NoTls};

use crate::spool::Spool;

/// Copies each file into a table in one transaction. A file that is delivered twice is stored twice.
pub struct PostgresSink {
    client: Client,
    copy: String,
    spool: Spool,
}

impl PostgresSink {
    /// Connects, as in `host=/run/postgresql user=plant`, and makes the table if it is missing.
    pub fn connect(server: &str, table: &str) -> Result<Self> {
        let mut client = Client::connect(server, NoTls).map_err(classify)?;
        let table = format!("\"{}\"", table.replace('"', "\"\""));
        // Sinks connect in parallel, and `IF NOT EXISTS` alone lets two of them collide.
        let create =
            format!("SELECT pg_advisory_xact_lock(0); CREATE TABLE IF NOT EXISTS {table} ({POSTGRES_COLUMNS})");
        client.batch_execute(&create).map_err(classify)?;
        Ok(Self { client, copy: format!("COPY {table} FROM STDIN"), spool: Spool::new(SampleFormat::PostgresCopy) })
    }
}

impl Sink for PostgresSink {
    fn begin(&mut self, _: &Delivery<'_>) -> Result<()> {
        self.client.batch_execute("BEGIN").map_err(classify)
    }

    fn write(&mut self, batch: &Batch) -> Result<()> {
        self.spool.add(batch, |lines| send(&mut self.client, &self.copy, lines))
    }

    fn commit(&mut self) -> Result<()> {
        self.spool.empty(|lines| send(&mut self.client, &self.copy, lines))?;
        self.client.batch_execute("COMMIT").map_err(classify)
    }
}

fn send(client: &mut Client, copy: &str, lines: &[u8]) -> Result<()> {
    let mut stream = client.copy_in(copy).map_err(classify)?;
    stream.write_all(lines)?;
    stream.finish().map(drop).map_err(classify)
}

/// Bad data (class 22) and a broken constraint (class 23) fail the file. Anything else is tried again.
fn classify(error: postgres::Error) -> Error {
    match error.as_db_error() {
        Some(reason) if matches!(reason.code().code().get(..2), Some("22" | "23")) => refusal(reason),
        Some(reason) => io::Error::other(reason.clone()).into(),
        None => io::Error::other(error).into(),
    }
}
