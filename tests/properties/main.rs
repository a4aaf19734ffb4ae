//! Seeded tests that different ways to one answer agree.

mod numbers;
mod samples;
mod shapes;
mod times;
mod tokens;

#[path = "../support/mod.rs"]
mod support;
