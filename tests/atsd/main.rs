//! ATSD schemas.

#![cfg(feature = "atsd")]

mod limits;
mod node;
mod reading;

#[path = "../support/mod.rs"]
mod support;

use csv_series::{
    Result,
    atsd::{Command, Schema, Settings},
};

fn schema(source: &str, more_settings: &str) -> Result<Schema> {
    let json = format!(r#"{{"default_entity": "e", "default_time": "2025-01-01T00:00Z" {more_settings}}}"#);
    Schema::new(source, &Settings::from_json(&json)?)
}

/// The text of an expression, which may use what `declarations` declare.
fn text_of(declarations: &str, expression: &str) -> Result<String> {
    let source = format!("{declarations}\nselect('#cell=1,1').addMessage().messageText('=' + ({expression}))");
    match schema(&source, "")?.slice(b"1\n").next().expect("a message or an error")? {
        Command::Message(message) => Ok(message.text()[1..].into()),
        other => panic!("{other:?}"),
    }
}
