//! One file from text to samples, by a spec that leaves nothing to infer.

use std::sync::Arc;

use super::{Converter, Inspect, LayoutPlan, Output};
use crate::{
    Error, ErrorKind, Result,
    kernel::Backend,
    source::Inlet,
    spec::{self, Spec},
    table::{Scanner, Step, TablePlan},
    token::Grammar,
};

/// A spec, checked.
#[derive(Clone, Debug)]
pub(crate) struct FilePlan {
    pub grammar: Arc<Grammar>,
    pub table: Arc<TablePlan>,
    pub layout: Arc<LayoutPlan>,
}

impl FilePlan {
    pub fn new(spec: &Spec) -> Result<Self> {
        let (grammar, layout) = (Arc::new(Grammar::new(&spec.dialect)?), Arc::new(LayoutPlan::new(spec)?));
        Ok(Self { grammar, table: Self::plan_table(&spec.table, &layout)?, layout })
    }

    pub fn with_table(self, table: &spec::Table) -> Result<Self> {
        Ok(Self { table: Self::plan_table(table, &self.layout)?, ..self })
    }

    fn plan_table(table: &spec::Table, layout: &LayoutPlan) -> Result<Arc<TablePlan>> {
        let mut plan = TablePlan::new(table, layout.bounds)?;
        (plan.for_samples, plan.keeps_preamble, plan.checks_width) =
            (true, layout.needs_preamble(), layout.hierarchy.is_none());
        Ok(Arc::new(plan))
    }
}

pub(crate) struct Pipeline<'a> {
    pub scanner: Scanner<'a>,
    pub converter: Converter,
    /// How the rows ended, while some still wait to be converted.
    end: Option<Result<()>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(plan: &FilePlan, inlet: Inlet<'a>, name: Option<Arc<str>>, backend: Backend) -> Self {
        let scanner = Scanner::new(inlet, &plan.grammar, &plan.table, backend);
        Self { scanner, converter: Converter::new(plan.layout.clone(), name), end: None }
    }

    /// Adds the samples of one block to `out`. After an error or `End`, this must not be called again.
    pub fn step(&mut self, out: &mut Output, inspect: Option<Inspect<'_, '_>>) -> Result<Step> {
        let step = self.convert_block(out, inspect);
        if let Some(line) = step.as_ref().err().and_then(Error::line) {
            self.scanner.uncount_after(line);
        }
        if matches!(step, Ok(Step::End) | Err(_)) {
            out.finish_folds();
        }
        step
    }

    fn convert_block(&mut self, out: &mut Output, mut inspect: Option<Inspect<'_, '_>>) -> Result<Step> {
        if self.converter.drain(self.scanner.heading(), out, inspect.as_deref_mut())? {
            return Ok(Step::Rows);
        }
        if let Some(end) = self.end.take() {
            return end.map(|()| Step::End);
        }
        match self.scanner.advance() {
            Ok(Step::Rows) => {
                let converted = self.converter.convert(self.scanner.block(), self.scanner.heading(), out, inspect);
                if converted.as_ref().is_err_and(|error| error.line().is_none() && error.kind() != ErrorKind::Limit) {
                    self.scanner.uncount_after_heading();
                }
                converted?;
            }
            Ok(Step::Starved) => return Ok(Step::Starved),
            end => self.end = Some(end.map(drop).and(self.converter.close(self.scanner.heading()))),
        }
        Ok(Step::Rows)
    }

    /// A pipeline for later parts of the same text, if they can be read without the parts before them.
    pub fn fork(&self) -> Option<Self> {
        let converter = self.converter.fork().filter(|_| self.end.is_none())?;
        Some(Self { scanner: self.scanner.fork()?, converter, end: None })
    }
}
