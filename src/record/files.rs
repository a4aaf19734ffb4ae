//! Blocks of classified rows from all the files of an input.

use std::{io::Read, sync::Arc};

use crate::{
    Error, Result, Spec, Summary,
    infer::{self, HeadWatch},
    kernel::Backend,
    source::{File, Input, SourcePlan, Supply},
    spec::Bounds,
    table::{Scanner, Step, TablePlan},
    token::Grammar,
};

/// The parts of a spec that give rows, checked.
pub(crate) struct RecordPlan {
    pub spec: Spec,
    pub source: Arc<SourcePlan>,
    pub table: Arc<TablePlan>,
    pub bounds: Bounds,
    grammar: Arc<Grammar>,
}

impl RecordPlan {
    pub fn new(spec: &Spec) -> Result<Self> {
        let (bounds, grammar) = (spec.limits.bounds()?, Arc::new(Grammar::new(&spec.dialect)?));
        let (source, table) = (SourcePlan::new(spec, &grammar.marks())?, TablePlan::new(&spec.table, bounds)?);
        Ok(Self { spec: spec.clone(), source: Arc::new(source), table: Arc::new(table), bounds, grammar })
    }
}

/// What [`Files::advance`] came to.
pub(crate) enum Progress {
    /// The scanner has a new block.
    Rows,
    /// A file has ended. Its scanner stays until the next call.
    FileEnd,
    End,
}

pub(crate) struct Files<'a, R: Read> {
    pub input: Input<'a, R>,
    pub plan: Arc<RecordPlan>,
    /// Whether the table is read for a hierarchy, whose rows differ in width and are never empty.
    pub for_hierarchy: bool,
    /// The current file's name.
    pub name: Option<Arc<str>>,
    pub scanner: Option<Scanner<'a>>,
    backend: Backend,
    in_file: bool,
    has_ended: bool,
    /// The counts of earlier files, and those of the caller.
    pub counts: Summary,
}

impl<'a, R: Read> Files<'a, R> {
    pub fn new(plan: Arc<RecordPlan>, input: Input<'a, R>, backend: Backend) -> Self {
        Self {
            input,
            plan,
            for_hierarchy: false,
            name: None,
            scanner: None,
            backend,
            in_file: false,
            has_ended: false,
            counts: Summary::default(),
        }
    }

    /// After an error, which is still to be [reported](Self::report), this gives `End`.
    pub fn advance(&mut self) -> Result<Progress> {
        if self.has_ended {
            return Ok(Progress::End);
        }
        let progress = self.step().map_err(Error::ending_read);
        self.has_ended |= matches!(progress, Ok(Progress::End) | Err(_));
        progress
    }

    /// Counts an error and names its file.
    pub fn report(&mut self, error: Error) -> Error {
        self.counts.errors += 1;
        self.has_ended |= error.ends_read();
        if let (true, Some(scanner), Some(line)) = (error.ends_read(), &mut self.scanner, error.line()) {
            scanner.uncount_after(line);
        }
        error.in_file(self.name.as_ref())
    }

    fn step(&mut self) -> Result<Progress> {
        if !self.in_file {
            let Some(file) = self.input.next_file()? else { return Ok(Progress::End) };
            self.counts = self.summary();
            self.scanner = None;
            self.scanner = Some(self.open(file)?);
            self.in_file = true;
        }
        let Some(scanner) = &mut self.scanner else { return Ok(Progress::End) };
        loop {
            match scanner.advance()? {
                Step::Rows => return Ok(Progress::Rows),
                Step::Starved => _ = self.input.fill(&mut scanner.inlet),
                Step::End => {
                    self.in_file = false;
                    return Ok(Progress::FileEnd);
                }
            }
        }
    }

    fn open(&mut self, File { name, mut inlet }: File<'a>) -> Result<Scanner<'a>> {
        self.name = name;
        let RecordPlan { spec, bounds, .. } = &*self.plan;
        let (mut grammar, mut table, mut watch) =
            (self.plan.grammar.clone(), self.plan.table.clone(), HeadWatch::default());
        if !spec.dialect.has_separator() {
            let inferred = loop {
                match watch.decide(&inlet, (&grammar, *bounds, self.backend), |head| infer::for_records(spec, head)) {
                    Some(inferred) => break inferred?,
                    None => _ = self.input.fill(&mut inlet),
                }
            };
            (grammar, table) =
                (Arc::new(Grammar::new(&inferred.dialect)?), Arc::new(TablePlan::new(&inferred.table, *bounds)?));
        }
        if self.for_hierarchy {
            let table = Arc::make_mut(&mut table);
            (table.for_samples, table.checks_width) = (true, false);
        }
        Ok(Scanner::new(inlet, &grammar, &table, self.backend))
    }

    pub fn summary(&self) -> Summary {
        let mut summary = self.counts;
        summary += self.scanner.as_ref().map(Scanner::counts).unwrap_or_default();
        summary
    }
}
