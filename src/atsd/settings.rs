//! A schema's settings, and the two checked together.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    clock::ClockPlan,
    script::{CommandPlan, Field, Kind, Program},
};
use crate::{
    Error, ErrorKind, Result, Spec,
    record::RecordPlan,
    spec::{self, Delimiter, Fold, Gap, Limits, Quote, Terminator},
    value::Marks,
};

/// What an ATSD parser and an upload state beside the schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// What parts the cells. The default is a comma.
    pub delimiter: Option<String>,
    /// What ends a row. The default is CRLF, LF or CR.
    pub line_delimiter: Option<String>,
    /// The character that encloses a cell, or empty text for none. The default is `"`.
    pub text_qualifier: Option<String>,
    /// Lines that start with this are left out.
    pub comment_symbol: Option<String>,
    /// Fixed cell widths in characters, instead of a delimiter.
    pub field_lengths: Option<Vec<usize>>,
    /// What fills the end of a cell of fixed width.
    pub padding_symbol: Option<char>,
    /// A point, which is the default, or a comma.
    pub decimal_separator: Option<char>,
    /// What groups thousands. The default is nothing.
    pub grouping_separator: Option<char>,
    /// A Java pattern, `iso` (the default), `seconds`, `milliseconds` or `tivoli`.
    pub timestamp_pattern: Option<String>,
    /// The zone of times with no offset. There is no default; `local` is the host's.
    pub time_zone: Option<String>,
    /// What to do in the hour that occurs twice.
    pub fold: Fold,
    /// What to do in the hour that never occurs.
    pub gap: Gap,
    /// Entities as they are written, each with the name to use.
    pub replace_entities: BTreeMap<String, String>,
    /// Texts in row 1, each with the text that the schema sees.
    pub renamed_columns: BTreeMap<String, String>,
    /// Whether NaN gives no sample, instead of one with no value.
    pub discard_nan: bool,
    /// Whether reading goes on after a bad line. The line is reported either way.
    pub ignore_line_errors: bool,
    /// Lines at the top that are left out and get no row number.
    pub ignore_header_lines: u64,
    /// ATSD's row condition. It is refused: use `filter()` in the schema.
    pub filter: Option<String>,
    /// The entity of a command that sets none.
    pub default_entity: Option<String>,
    /// The metric of a series that sets none.
    pub default_metric: Option<String>,
    /// The time of a command that sets none, in ISO 8601.
    pub default_time: Option<String>,
    /// Tags for every command, unless the schema sets them.
    pub default_tags: BTreeMap<String, String>,
    /// What goes before every entity.
    pub entity_prefix: String,
    /// What goes before every metric.
    pub metric_prefix: String,
    /// What `fileName` gives. The default is the input's name without its folders.
    pub file_name: Option<String>,
    /// A WHATWG encoding label. The default is UTF-8.
    pub encoding: Option<String>,
    /// Bounds on memory.
    pub limits: Limits,
}

impl Settings {
    /// Reads settings from JSON. An unknown key is an error that gives the nearest known key.
    pub fn from_json(json: &str) -> Result<Self> {
        spec::from_json(json)
    }

    fn spec(&self) -> Result<Spec> {
        let mut spec = Spec { encoding: self.encoding.clone(), limits: self.limits.clone(), ..Spec::default() };
        let dialect = &mut spec.dialect;
        dialect.widths = self.field_lengths.clone();
        dialect.delimiter = dialect.widths.is_none().then(|| Delimiter::from(self.delimiter.as_deref().unwrap_or(",")));
        let is_unusual = |end: &String| !matches!(end.as_str(), "\n" | "\r\n" | "\r");
        dialect.terminator = self.line_delimiter.clone().filter(is_unusual).map(Terminator::Text);
        dialect.quote = Some(match self.text_qualifier.as_deref().unwrap_or("\"") {
            "" => Quote::Off,
            mark => Quote::Mark(mark.parse().map_err(|_| Error::spec("text_qualifier", "use one character"))?),
        });
        (dialect.comment, dialect.trim) = (self.comment_symbol.clone(), Some(true));
        spec.table.skip_rows = self.ignore_header_lines;
        Ok(spec)
    }
}

/// Words an error of the crate's other parts in the keys of [`Settings`].
#[cold]
pub(super) fn in_own_keys(mut error: Error) -> Error {
    let names = [
        ("time.format", "timestamp_pattern"),
        ("time.epoch", "timestamp_pattern"),
        ("time.zone", "time_zone"),
        ("time.fold", "fold"),
        ("time.gap", "gap"),
        ("dialect.delimiter", "delimiter"),
        ("dialect.terminator", "line_delimiter"),
        ("dialect.quote", "text_qualifier"),
        ("dialect.comment", "comment_symbol"),
        ("dialect.widths", "field_lengths"),
        ("values.decimal", "decimal_separator"),
        ("values.thousands", "grouping_separator"),
    ];
    error.rename_keys(&names.map(|(ours, theirs)| (ours, theirs.to_owned())));
    error
}

pub(super) struct Plan {
    pub settings: Settings,
    pub program: Program,
    pub records: Arc<RecordPlan>,
    pub marks: Marks,
    pub clock: ClockPlan,
}

impl Plan {
    pub fn new(source: &str, settings: &Settings) -> Result<Self> {
        if settings.filter.is_some() {
            return Err(Error::spec("filter", "its language is not supported; use `filter()` in the schema"));
        }
        let program = Program::compile(source)?;
        program.chains.iter().flat_map(|chain| &chain.commands).try_for_each(|command| check(command, settings))?;
        let marks = Marks::new("values", settings.decimal_separator, settings.grouping_separator);
        let marks = marks.map_err(in_own_keys)?;
        let records = Arc::new(RecordPlan::new(&settings.spec()?).map_err(in_own_keys)?);
        let clock = ClockPlan::new(settings, marks.decimal).map_err(in_own_keys)?;
        Ok(Self { settings: settings.clone(), program, records, marks, clock })
    }
}

/// Refuses a command that can never be whole.
fn check(command: &CommandPlan, settings: &Settings) -> Result<()> {
    let needs = [
        (Field::Entity, settings.default_entity.is_none(), "`entity()` or `default_entity`"),
        (Field::Time, settings.default_time.is_none(), "`timestamp()` or `default_time`"),
        (Field::Metric, command.kind == Kind::Series && settings.default_metric.is_none(), "`metric()`"),
        (Field::Type, command.kind == Kind::Property, "`type()`"),
    ];
    let is_set = |field| command.all_setters().any(|setter| setter.field == field);
    needs.into_iter().find(|&(field, is_needed, _)| is_needed && !is_set(field)).map_or(Ok(()), |(.., what)| {
        let error = Error::fatal(ErrorKind::Spec, format!("in the schema, this command needs {what}"));
        Err(error.at_line(command.line).at_column(command.column - 1, None).showing(&format!("add{:?}", command.kind)))
    })
}
