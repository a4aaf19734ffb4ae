//! The JSON Schema of a spec, and the test that keeps the published one current.

use schemars::{JsonSchema, generate::SchemaSettings};

use super::{Base, Dialect, Spec};

/// A dialect's name, or an object that changes one.
#[derive(JsonSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "only its schema is used")]
pub(super) enum NameOrDialect {
    Name(Base),
    Object(Dialect),
}

#[test]
fn the_published_schema_is_current() {
    let schema = SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<Spec>();
    let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/spec.schema.json");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(published == generated, "run the tests with UPDATE_SNAPSHOTS=1 to write {path} again");
}
