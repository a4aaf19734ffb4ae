//! The decoder under every way of reading: files in, batches out, and no I/O of its own.

use std::sync::Arc;

use super::{Parser, increasing::Increasing};
use crate::{
    Batch, Error, Result, Summary,
    infer::{self, HeadWatch},
    layout::{FilePlan, Output, Pipeline},
    source::{File, Inlet, Supply},
    spec::Spec,
    table::Step,
};

enum State<'a> {
    /// Between files.
    Idle,
    /// The head is still arriving.
    Head(Box<Inlet<'a>>, HeadWatch),
    Reading(Box<Pipeline<'a>>),
    Ended,
}

pub(super) struct Engine<'a> {
    parser: Parser,
    state: State<'a>,
    name: Option<Arc<str>>,
    pub out: Output,
    pub increasing: Option<Increasing>,
    /// The counts of the files that have ended, and of the samples and errors handed over.
    counts: Summary,
    /// The complete spec of the latest file, if it had to be inferred.
    inferred: Option<Spec>,
}

impl<'a> Engine<'a> {
    pub fn new(parser: &Parser) -> Self {
        let mut out = Output::new(parser.checked.plan.layout.bounds, parser.backend);
        out.keeps_lines = parser.spec().time.increasing;
        let increasing = out.keeps_lines.then(Increasing::default);
        Self {
            parser: parser.clone(),
            state: State::Idle,
            name: None,
            out,
            increasing,
            counts: Summary::default(),
            inferred: None,
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = self.counts;
        summary += self.out.counts;
        if let State::Reading(pipeline) = &self.state {
            summary += pipeline.scanner.counts();
        }
        summary
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    /// The pipeline of the file being read, with the output that it adds to.
    pub fn reading(&mut self) -> Option<(&mut Pipeline<'a>, &mut Output)> {
        if let State::Reading(pipeline) = &mut self.state { Some((pipeline, &mut self.out)) } else { None }
    }

    pub fn inlet(&mut self) -> Option<&mut Inlet<'a>> {
        match &mut self.state {
            State::Head(inlet, _) => Some(inlet),
            State::Reading(pipeline) => Some(&mut pipeline.scanner.inlet),
            State::Idle | State::Ended => None,
        }
    }

    pub fn fork_output(&self) -> Output {
        self.out.fork(self.parser.checked.plan.layout.bounds)
    }

    /// Swaps `batch` for the next samples and errors. False if there are none until more input comes, or ever.
    pub fn next_batch(&mut self, supply: &mut dyn Supply<'a>, batch: &mut Batch) -> bool {
        let is_ready = |out: &Output| (out.batch.len > 0 || !out.batch.errors.is_empty()) && out.folds.waiting() == 0;
        while !is_ready(&self.out) {
            match self.advance(supply) {
                Ok(true) => {}
                Ok(false) => return false,
                Err(error) => self.end_with(error),
            }
        }
        batch.clear();
        std::mem::swap(batch, &mut self.out.batch);
        self.hand_over(batch);
        true
    }

    /// The last stage of a batch, whose ids are this engine's.
    pub fn hand_over(&mut self, batch: &mut Batch) {
        batch.tags = self.out.registry.tags.snapshot();
        if let Some(increasing) = &mut self.increasing {
            increasing.apply(batch);
        }
        for (place, error) in &mut batch.errors {
            error.locate(self.name.as_ref(), self.counts.samples + *place as u64);
            error.rename_keys(&self.parser.key_names);
        }
        self.counts.samples += batch.len as u64;
        self.counts.errors += batch.errors.len() as u64;
    }

    /// The complete spec for the current file or, before any is read, for the first.
    pub fn complete_spec(&mut self, supply: &mut dyn Supply<'a>) -> Result<Spec> {
        while self.inferred.is_none()
            && !self.parser.checked.is_complete
            && matches!(self.state, State::Idle | State::Head(..))
        {
            if let Err(error) = self.advance(supply) {
                self.end_with(error.clone());
                return Err(error.in_file(self.name.as_ref()));
            }
        }
        Ok(self.inferred.as_ref().unwrap_or(self.parser.spec()).clone())
    }

    fn end_with(&mut self, error: Error) {
        self.out.batch.errors.push((self.out.batch.len, error.ending_read()));
        self.leave_file(State::Ended);
    }

    /// Ends the read, and drops what has not been handed over.
    pub fn stop(&mut self) {
        self.out.batch.clear();
        self.leave_file(State::Ended);
    }

    fn leave_file(&mut self, next: State<'a>) {
        if let State::Reading(pipeline) = std::mem::replace(&mut self.state, next) {
            self.counts += pipeline.scanner.counts();
        }
    }

    /// Does one piece of work. False if there is none to do.
    fn advance(&mut self, supply: &mut dyn Supply<'a>) -> Result<bool> {
        let checked = &*self.parser.checked;
        match &mut self.state {
            State::Ended => return Ok(false),
            State::Idle => match supply.next_file()? {
                Some(File { name, inlet }) => {
                    self.name = name;
                    self.out.begin_file();
                    self.state = State::Head(Box::new(inlet), HeadWatch::default());
                }
                None => self.state = State::Ended,
            },
            State::Head(inlet, watch) => {
                let mut plan = checked.plan.clone();
                if !checked.is_complete {
                    let rules = (&*plan.grammar, plan.layout.bounds, self.parser.backend);
                    let Some(inferred) =
                        watch.decide(inlet, rules, |head| infer::for_samples(&checked.spec, head, self.name.as_ref()))
                    else {
                        return Ok(supply.fill(inlet));
                    };
                    plan = FilePlan::new(self.inferred.insert(inferred?))?;
                }
                if let State::Head(inlet, _) = std::mem::replace(&mut self.state, State::Idle) {
                    self.state =
                        State::Reading(Box::new(Pipeline::new(&plan, *inlet, self.name.clone(), self.parser.backend)));
                }
            }
            State::Reading(pipeline) => match pipeline.step(&mut self.out, None)? {
                Step::Rows => {}
                Step::Starved => return Ok(supply.fill(&mut pipeline.scanner.inlet)),
                Step::End => self.leave_file(State::Idle),
            },
        }
        Ok(true)
    }
}
