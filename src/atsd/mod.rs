//! Runs ATSD schema programs, which turn cells into series, properties and messages.
//! The [manual page](crate::manual::atsd) gives the language and the settings.

mod arguments;
mod clock;
mod command;
mod draft;
mod reader;
mod run;
mod script;
mod settings;
mod table;
mod writer;

use std::{fmt, io::Read, path::Path, sync::Arc};

pub use command::{Command, Message, Property};
pub use reader::SchemaReader;
use settings::Plan;
pub use settings::Settings;
pub use writer::CommandWriter;

use crate::{
    Result,
    source::{Input, Stream},
};

/// A compiled schema with its settings. It is immutable, `Send`, `Sync` and cheap to clone.
#[derive(Clone)]
pub struct Schema(Arc<Plan>);

impl Schema {
    /// Compiles a schema. An error in it has the line, the column and the text of `source`.
    pub fn new(source: &str, settings: &Settings) -> Result<Self> {
        Plan::new(source, settings).map(|plan| Self(Arc::new(plan)))
    }

    /// Reads a file, which may be compressed, an archive or a workbook.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<SchemaReader<'static>> {
        Input::from_path(&self.0.records.source, path.as_ref()).map(|input| SchemaReader::new(&self.0, input))
    }

    /// Reads bytes in memory. Plain UTF-8 is not copied.
    pub fn slice<'a>(&self, bytes: &'a [u8]) -> SchemaReader<'a> {
        SchemaReader::new(&self.0, Input::new(&self.0.records.source, Stream::Slice(bytes), None))
    }

    /// Reads a stream, which needs no buffering of its own.
    pub fn read<R: Read>(&self, stream: R) -> SchemaReader<'static, R> {
        SchemaReader::new(&self.0, Input::new(&self.0.records.source, Stream::Reader(stream), None))
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("settings", &self.0.settings).finish_non_exhaustive()
    }
}
