//! How a user describes a file: plain data, written as JSON or built in Rust.
//!
//! What a spec states is obeyed. What it leaves out is inferred from the head of each file.
//! The [spec reference](crate::manual::spec) gives every key.
//!
//! ```
//! use csv_series::spec::{Delimiter, Spec};
//!
//! let mut spec = Spec::default();
//! spec.dialect.delimiter = Some(Delimiter::from(";"));
//! spec.time.column = Some("Zeit".into());
//! spec.time.zone = Some("Europe/Berlin".into());
//!
//! let json = r#"{"dialect": {"delimiter": ";"}, "time": {"column": "Zeit", "zone": "Europe/Berlin"}}"#;
//! assert_eq!(spec, Spec::from_json(json)?);
//! # Ok::<(), csv_series::Error>(())
//! ```

/// Declares a part of the spec: a struct whose keys are all optional and are left out of JSON when unset.
macro_rules! section {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields, expecting = "an object")]
        #[non_exhaustive]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "crate::spec::is_unset")] pub $field: $type,)*
        }
    };
}

/// Declares a choice among words.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        $(#[$meta])*
        pub enum $name { $($variants)* }
    };
}

/// Declares a choice among JSON shapes. `form.rs` reads these, with better errors than a derive gives.
macro_rules! shapes {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        $(#[$meta])*
        pub enum $name { $($variants)* }
    };
}

mod column;
mod dialect;
mod form;
mod layout;
mod preset;
#[cfg(test)]
mod schema;
mod table;
mod tags;
mod time;
mod values;

pub use column::{Column, ColumnRange, QualityColumn, Selection, TimeColumn};
pub use dialect::{Base, Delimiter, Dialect, Escape, Quote, Terminator};
pub use layout::{Across, Clock, Columns, FieldType, Layout, Link, QualityRanges, RecordType, Records, Rows, Unknown};
pub use preset::Preset;
use serde::de::DeserializeOwned;
pub use table::{Header, HeaderRole, Names, Table};
pub use tags::{Tags, Unmapped};
pub use values::{Literal, QualityFlags, QualityName, QualityScheme, ValueType, Values};

pub use self::time::{DateOrder, Epoch, Fold, Format, Gap, Interval, Stamp, Time, TimeUnit};
use crate::{
    Error, ErrorKind, Result,
    error::{nearest, shortened},
};

section! {
    /// The description of a file. `Spec::default()` reads an ordinary one.
    pub struct Spec {
        /// Where an editor finds the JSON Schema. It has no effect on reading.
        #[serde(rename = "$schema")]
        pub schema: Option<String>,
        /// A WHATWG encoding label. The default is UTF-8, and a byte-order mark wins.
        pub encoding: Option<String>,
        /// A regex that picks an archive's members by name.
        pub members: Option<String>,
        /// A workbook's sheet. The default is the first.
        pub sheet: Option<Sheet>,
        /// How text is cut into rows and cells.
        #[cfg_attr(test, schemars(with = "schema::NameOrDialect"))]
        pub dialect: Dialect,
        /// Which rows are header, data and footer.
        pub table: Table,
        /// Which cells make a sample.
        pub layout: Option<Layout>,
        /// Where a sample's instant comes from.
        pub time: Time,
        /// How values are read.
        pub values: Values,
        /// How quality flags are read.
        pub quality: QualityFlags,
        /// How tags are named and described.
        pub tags: Tags,
        /// Bounds on memory.
        pub limits: Limits,
    }
}

impl Spec {
    /// Reads a spec from JSON. An unknown key is an error that gives its path and the nearest known key.
    pub fn from_json(json: &str) -> Result<Self> {
        from_json(json)
    }

    /// The spec as indented JSON, which [`Spec::from_json`] reads back.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a spec is plain data")
    }
}

shapes! {
    /// A sheet of a workbook.
    #[serde(untagged)]
    pub enum Sheet {
        /// By position, from 1.
        Number(usize),
        /// By name.
        Name(String),
    }
}

section! {
    /// Bounds on what a read may hold in memory.
    pub struct Limits {
        /// The longest row. The default is 16 MiB.
        pub record_bytes: Option<usize>,
        /// The longest cell. The default is `record_bytes`.
        pub field_bytes: Option<usize>,
        /// The most cells in a row. The default is 100,000.
        pub columns: Option<usize>,
        /// The most distinct tags in a read. The default is 10 million.
        pub tags: Option<usize>,
        /// What may be kept for tags, footers, folds, hierarchies, schemas and workbooks. The default is 1 GiB.
        pub held_bytes: Option<usize>,
    }
}

/// [`Limits`] with the defaults filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub record_bytes: usize,
    pub field_bytes: usize,
    pub columns: usize,
    pub tags: usize,
    pub held_bytes: usize,
}

impl Limits {
    /// Positions in a block of rows have 31 bits, and a block may hold a longest row and more.
    const LONGEST_RECORD: usize = 1 << 29;

    pub(crate) fn bounds(&self) -> Result<Bounds> {
        let record_bytes = self.record_bytes.unwrap_or(16 << 20);
        if record_bytes > Self::LONGEST_RECORD {
            return Err(Error::spec("limits.record_bytes", "the most is 536870912 (512 MiB)"));
        }
        Ok(Bounds {
            record_bytes,
            field_bytes: self.field_bytes.unwrap_or(record_bytes),
            columns: self.columns.unwrap_or(100_000),
            tags: self.tags.unwrap_or(10_000_000).min(i32::MAX as usize),
            held_bytes: self.held_bytes.unwrap_or(1 << 30),
        })
    }
}

pub(crate) fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Reads configuration from JSON, with errors that give the key's path.
pub(crate) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| explain(&error.path().to_string(), &error.inner().to_string()))?;
    reader.end().map_err(|error| explain(".", &error.to_string()))?;
    Ok(value)
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
pub(crate) fn explain(path: &str, message: &str) -> Error {
    // The path into JSON that is nested too deeply would bury the reason.
    let path = &if path.len() > 200 { shortened(path) } else { path.into() };
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion =
        quoted.next().filter(|_| message.starts_with("unknown field")).and_then(|key| nearest(key, quoted));
    match suggestion {
        Some(known) => Error::spec(path, format_args!("unknown key; the nearest known key is `{known}`")),
        None if matches!(&**path, "." | "?") => {
            Error::fatal(ErrorKind::Spec, format!("the JSON is not valid: {message}"))
        }
        None => Error::spec(path, message),
    }
}
