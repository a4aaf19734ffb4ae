//! Reads given files, and checks the right values.

mod cases;
mod errors;
mod hierarchies;
mod inference;
mod interfaces;
mod limits;
mod presets;
mod records;
mod regexes;
mod saved_ways;
mod times;
mod values;

#[path = "../support/mod.rs"]
mod support;
