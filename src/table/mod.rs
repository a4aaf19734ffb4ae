//! Which rows are preamble, header, data and footer.

mod header;
mod opening;
mod repeats;
mod scanner;
mod usual;

use std::sync::Arc;

pub(crate) use header::{Columns, loose, ranges};
pub(crate) use opening::{Heading, cells_of};
use opening::{Opening, Place};
use repeats::Repeats;
pub(crate) use scanner::{Scanner, Step};

use crate::{
    Error, ErrorKind, Result, Summary,
    block::{Block, Index, RowKind, RowRef, Tally},
    kernel::Backend,
    pattern::Pattern,
    spec::{self, Bounds, Header, HeaderRole, Names},
    token::Grammar,
};

#[derive(Clone, Debug)]
enum HeaderAt {
    Nowhere,
    FirstRecord,
    Row(u64),
    Matching(Pattern),
}

/// The `table` section, checked.
#[derive(Clone, Debug)]
pub(crate) struct TablePlan {
    header: HeaderAt,
    roles: Vec<HeaderRole>,
    names: Option<Names>,
    skip_rows: u64,
    footer_rows: usize,
    ragged: bool,
    keep: Option<Pattern>,
    drop: Option<Pattern>,
    bounds: Bounds,
    /// Whether every row must be as wide as the table.
    pub checks_width: bool,
    /// Whether empty rows and repeats of the header are passed over.
    pub for_samples: bool,
    /// Whether the cells above the data are kept.
    pub keeps_preamble: bool,
}

impl TablePlan {
    /// A plan for plain records.
    pub fn new(table: &spec::Table, bounds: Bounds) -> Result<Self> {
        let pattern = |key, regex: &Option<String>| regex.as_deref().map(|regex| Pattern::new(key, regex)).transpose();
        let header = match &table.header {
            None if table.header_rows.is_some() => HeaderAt::FirstRecord,
            None | Some(Header::Present(false)) => HeaderAt::Nowhere,
            Some(Header::Present(true)) => HeaderAt::FirstRecord,
            Some(Header::Row(row)) if *row <= table.skip_rows => {
                return Err(Error::spec("table.header", "rows count from 1, and the header must be below `skip_rows`"));
            }
            Some(Header::Row(row)) => HeaderAt::Row(*row),
            Some(Header::Matching(regex)) => HeaderAt::Matching(Pattern::new("table.header", regex)?),
        };
        let roles = table.header_rows.clone().unwrap_or_else(|| vec![HeaderRole::Name]);
        if roles.is_empty() || roles.iter().filter(|&&role| role == HeaderRole::Unit).count() > 1 {
            return Err(Error::spec("table.header_rows", "list at least one role, and `unit` at most once"));
        }
        if table.names.iter().flat_map(Names::entries).any(|(column, _)| column >= bounds.columns) {
            return Err(Error::spec("table.names", "columns count from 1 up to `limits.columns`"));
        }
        Ok(Self {
            checks_width: table.header.is_some() || table.header_rows.is_some() || table.names.is_some(),
            header,
            roles,
            names: table.names.clone(),
            skip_rows: table.skip_rows,
            footer_rows: table.footer_rows,
            ragged: table.ragged,
            keep: pattern("table.keep", &table.keep)?,
            drop: pattern("table.drop", &table.drop)?,
            bounds,
            for_samples: false,
            keeps_preamble: false,
        })
    }

    pub fn has_names(&self) -> bool {
        !matches!(self.header, HeaderAt::Nowhere) || self.names.is_some()
    }

    /// Whether `keep` and `drop` let this raw line through.
    pub fn admits(&self, raw: &str) -> Result<bool> {
        let matches = |pattern: &Option<Pattern>| pattern.as_ref().map(|pattern| pattern.is_match(raw)).transpose();
        Ok(matches(&self.keep)? != Some(false) && matches(&self.drop)? != Some(true))
    }
}

#[derive(Clone)]
struct Body {
    heading: Arc<Heading>,
    repeats: Option<Arc<Repeats>>,
    /// The line of the row that made the heading known.
    line: u64,
}

/// Gives each row of a file its kind.
#[derive(Clone)]
struct Table {
    plan: Arc<TablePlan>,
    grammar: Arc<Grammar>,
    /// For a workbook's sheet, the last row seen. Its rows are never short, and its empty ones are left out.
    sheet_row: Option<u64>,
    opening: Opening,
    body: Option<Body>,
    pub counts: Summary,
}

impl Table {
    fn new(plan: Arc<TablePlan>, grammar: Arc<Grammar>, is_sheet: bool) -> Self {
        let sheet_row = is_sheet.then_some(0);
        Self { plan, grammar, sheet_row, opening: Opening::default(), body: None, counts: Summary::default() }
    }

    /// Sets the kinds of the rows at `positions`. An error ends the read, and comes with the position of its row.
    fn classify(
        &mut self,
        text: &str,
        index: &mut Index,
        positions: std::ops::Range<usize>,
        backend: Backend,
    ) -> Result<(), (usize, Error)> {
        let mut position = positions.start;
        while position < positions.end {
            if !backend.is_reference() {
                position = self.take_usual(text, index, position..positions.end);
            }
            if position < positions.end {
                let line = index.rows[position].line;
                self.examine(text, index, position).map_err(|error| (position, error.at_line(line)))?;
                position += 1;
            }
        }
        Ok(())
    }

    fn examine(&mut self, text: &str, index: &mut Index, position: usize) -> Result<()> {
        let block = Block::new(text, index);
        let row = block.row(position);
        let mut left_out =
            self.sheet_row.as_mut().map_or(0, |last| row.line() - std::mem::replace(last, row.line()) - 1);
        while self.body.is_none() {
            let place = self.opening.take(&self.plan, &self.grammar, (left_out == 0).then_some(row))?;
            self.counts.preamble += u64::from(matches!(place, Place::Preamble));
            self.counts.header += u64::from(matches!(place, Place::Header));
            if let Place::Below = place {
                if self.plan.checks_width && (row.kind() != RowKind::Data || !self.plan.admits(row.raw())?) {
                    // The width is that of the first row of data, and this is none.
                    break;
                }
                let rest = block.rows().skip(position).take(if self.sheet_row.is_some() { usize::MAX } else { 1 });
                self.open(rest.map(|row| row.len()).max().unwrap_or(0), row.line())?;
                break;
            }
            if self.opening.header_is_whole(&self.plan) {
                self.open(0, row.line())?;
            }
            if left_out == 0 {
                index.rows[position].kind = RowKind::Passed(Tally::Preamble);
                return Ok(());
            }
            left_out -= 1;
        }
        self.counts.blank += left_out;
        match self.data_row(row)? {
            Ok((kind, width)) => (index.rows[position].kind, index.rows[position].cell_count) = (kind, width as u32),
            Err(fault) => index.fail_row(position, fault),
        }
        Ok(())
    }

    fn open(&mut self, data_width: usize, line: u64) -> Result<()> {
        let mut heading = std::mem::take(&mut self.opening).close(&self.plan, data_width)?;
        heading.is_sheet = self.sheet_row.is_some();
        let repeats = self.plan.for_samples.then(|| Arc::new(Repeats::new(&heading)));
        self.body = Some(Body { heading: Arc::new(heading), repeats, line });
        Ok(())
    }

    fn blank_is_record(&self) -> bool {
        let columns = self.body.as_ref().map(|body| &body.heading.columns).filter(|_| self.plan.checks_width);
        !self.plan.for_samples && !self.grammar.skip_empty_lines && columns.is_none_or(|columns| columns.len() == 1)
    }

    /// The kind and width of a row below the header, or the fault that costs it.
    fn data_row(&mut self, row: RowRef<'_>) -> Result<Result<(RowKind, usize), Error>> {
        let (plan, blank_is_record) = (&*self.plan, self.blank_is_record());
        let mut passed = |kind| {
            *count_of(&mut self.counts, kind) += 1;
            Ok(Ok((kind, row.len())))
        };
        let columns = self.body.as_ref().map(|body| &*body.heading.columns).filter(|_| plan.checks_width);
        match row.kind() {
            RowKind::Comment => return passed(RowKind::Passed(Tally::Filtered)),
            RowKind::Blank if !blank_is_record => return passed(RowKind::Passed(Tally::Blank)),
            _ => {}
        }
        let special = match &self.body {
            Some(Body { heading, repeats: Some(repeats), .. }) if row.kind() == RowKind::Data => {
                repeats.classify(heading, row)?
            }
            _ => None,
        };
        match special {
            Some(kind @ (RowKind::Header | RowKind::Passed(_))) => return passed(kind),
            _ if !plan.admits(row.raw())? => return passed(RowKind::Passed(Tally::Filtered)),
            // A line of spaces is a blank line, not a row of one empty cell.
            Some(_) if row.len() == 1 && row.raw().trim().is_empty() => {
                return passed(RowKind::Passed(Tally::Blank));
            }
            Some(kind) => return passed(kind),
            None => self.counts.rows += 1,
        }
        let ragged = plan.ragged || self.sheet_row.is_some();
        Ok(match (row.kind(), columns) {
            (RowKind::Fault, _) => Ok((RowKind::Fault, row.len())),
            (_, Some(columns)) => check_width(row, columns.len(), ragged).map(|width| (RowKind::Data, width)),
            (_, None) => Ok((RowKind::Data, row.len())),
        })
    }

    /// Checks that a file which has ended had the header that the spec states.
    fn finish(&mut self) -> Result<()> {
        match &self.plan.header {
            _ if self.body.is_some() || self.opening.has_header() || !self.opening.any_text => Ok(()),
            HeaderAt::Nowhere | HeaderAt::FirstRecord => Ok(()),
            HeaderAt::Row(_) => {
                let message = format!("the file has only {} rows; check `table.header`", self.opening.rows_taken());
                Err(Error::fatal(ErrorKind::Header, message))
            }
            HeaderAt::Matching(_) => Err(Error::fatal(ErrorKind::Header, "no line matches `table.header`")),
        }
    }
}

/// The count that a row of this kind, below the header, adds to.
fn count_of(counts: &mut Summary, kind: RowKind) -> &mut u64 {
    match kind {
        RowKind::Data | RowKind::Fault => &mut counts.rows,
        RowKind::Passed(Tally::Preamble) => &mut counts.preamble,
        RowKind::Header | RowKind::Passed(Tally::Header) => &mut counts.header,
        RowKind::Blank | RowKind::Empty | RowKind::Passed(Tally::Blank) => &mut counts.blank,
        RowKind::Comment | RowKind::Passed(Tally::Filtered) => &mut counts.filtered,
    }
}

/// The number of the row's cells that count, if it fits a table of this width.
pub(crate) fn check_width(row: RowRef<'_>, width: usize, ragged: bool) -> Result<usize> {
    if row.len() < width && !ragged {
        let message = format!("the row has {} of {width} cells; if it is whole, set `table.ragged`", row.len());
        return Err(Error::new(ErrorKind::Width, message).showing(row.raw()));
    }
    match row.trimmed().enumerate().skip(width).find(|(_, cell)| !cell.is_empty()) {
        Some((column, cell)) => {
            let message = format!(
                "the row has more than {width} cells; quote a cell that holds the delimiter, or name the column"
            );
            Err(Error::new(ErrorKind::Width, message).at_column(column, None).showing(cell))
        }
        None => Ok(row.len().min(width)),
    }
}
