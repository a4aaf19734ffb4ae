//! Runs the schema programs of Axibase Time Series Database.
