//! What the fuzz targets share: a read's whole result as a value, and the ways to read that must all give it.

mod chance;
pub mod dialect;
pub mod records;
pub mod samples;

use std::fmt::Debug;

pub use chance::{Chance, Trickle};
use csv_series::{Error, Summary};

/// All that a read gave.
#[derive(Debug)]
pub struct Transcript<T> {
    pub items: Vec<T>,
    pub errors: Vec<Error>,
    pub summary: Summary,
}

impl<T> Default for Transcript<T> {
    fn default() -> Self {
        Self { items: Vec::new(), errors: Vec::new(), summary: Summary::default() }
    }
}

impl<T: Debug + PartialEq> Transcript<T> {
    pub fn push(&mut self, item: Result<T, Error>) {
        assert!(!self.has_ended(), "{item:?} came after an error that ends the read");
        match item {
            Ok(item) => self.items.push(item),
            Err(error) => self.errors.push(error),
        }
    }

    /// Whether an error ended the read.
    pub fn has_ended(&self) -> bool {
        self.errors.last().is_some_and(Error::ends_read)
    }

    /// Panics at the first difference. `way` says how `other` was read.
    #[track_caller]
    pub fn assert_same(&self, other: &Self, way: &str) {
        let errors = |transcript: &Self| -> Vec<_> {
            let facts = |error: &Error| (error.to_string(), error.kind(), error.ends_read(), error.samples_before());
            transcript.errors.iter().map(facts).collect()
        };
        assert_same(&errors(self), &errors(other), &format!("{way}: error"));
        assert_same(&self.items, &other.items, &format!("{way}: item"));
        assert_eq!(self.summary, other.summary, "{way}");
    }
}

/// As `assert_eq`, but shows only the first difference.
#[track_caller]
pub fn assert_same<T: Debug + PartialEq>(expected: &[T], found: &[T], what: &str) {
    for index in 0..expected.len().max(found.len()) {
        assert_eq!(expected.get(index), found.get(index), "{what} {index}");
    }
}

/// The first line, if it is text, and the rest.
pub fn split_line(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}
