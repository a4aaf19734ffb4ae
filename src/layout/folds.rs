//! Decides, from the order of the rows, which pass of the hour that occurs twice each row belongs to.

use std::ops::Range;

use foldhash::HashMap;

use crate::{Batch, Error, TagId, Timestamp, sample::position_after};

/// A row in the repeated hour. Its samples have the earlier instant until the hour is decided.
pub(crate) struct Doubt {
    pub earlier: i64,
    pub later: i64,
    /// What tells the row's tags from those of other rows.
    pub series: TagId,
    pub samples: Range<usize>,
    /// The error if nothing decides.
    pub error: Error,
}

/// The times of one column, in order.
#[derive(Default)]
struct Lane {
    /// The last instant before `run`.
    before: Option<i64>,
    /// Consecutive rows of one repeated hour.
    run: Vec<Doubt>,
}

#[derive(Default)]
pub(crate) struct Folds {
    lanes: Vec<Lane>,
    /// By record type and time column.
    positions: HashMap<(Option<usize>, Option<usize>), usize>,
    /// The number of rows in runs.
    open: usize,
    undecided: Vec<Doubt>,
    /// Whether any row has been in doubt.
    pub touched: bool,
}

impl Folds {
    pub(crate) fn lane(&mut self, key: (Option<usize>, Option<usize>)) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.lanes.push(Lane::default());
            self.lanes.len() - 1
        })
    }

    /// The number of rows that wait for a decision, and hold back all samples after them.
    pub fn waiting(&self) -> usize {
        self.open
    }

    #[inline(always)]
    pub(crate) fn see(&mut self, lane: usize, instant: i64, batch: &mut Batch) {
        if self.open > 0 {
            self.decide(lane, Some(instant), batch);
        }
        self.lanes[lane].before = Some(instant);
    }

    #[cold]
    pub(crate) fn doubt(&mut self, lane: usize, doubt: Doubt, batch: &mut Batch) {
        if self.lanes[lane]
            .run
            .first()
            .is_some_and(|first| first.earlier.abs_diff(doubt.earlier) >= first.later.abs_diff(first.earlier))
        {
            self.decide(lane, Some(doubt.earlier), batch);
        }
        self.lanes[lane].run.push(doubt);
        (self.open, self.touched) = (self.open + 1, true);
    }

    pub(crate) fn finish(&mut self, batch: &mut Batch) {
        (0..self.lanes.len()).for_each(|lane| self.decide(lane, None, batch));
    }

    #[cold]
    fn decide(&mut self, lane: usize, after: Option<i64>, batch: &mut Batch) {
        let Lane { before, run } = &mut self.lanes[lane];
        let Some(hour) = run.first().map(|doubt| doubt.earlier) else { return };
        let newest_first = before.map_or(after.is_some_and(|after| after < hour), |before| before > hour);
        (self.open, *before) = (self.open - run.len(), Some(hour));
        let Some(in_second_pass) = by_turning_back(run, newest_first).or_else(|| by_repeating(run)) else {
            return self.undecided.append(run);
        };
        for (doubt, _) in run.drain(..).zip(in_second_pass).filter(|&(_, second)| second != newest_first) {
            for time in &mut batch.times[doubt.samples] {
                *time = Timestamp::from_unix_nanos(time.unix_nanos() + (doubt.later - doubt.earlier));
            }
        }
    }

    /// Follows the removal of the samples at these rising positions.
    pub(crate) fn follow(&mut self, removed: &[usize]) {
        let Some(&first) = removed.first().filter(|_| self.open > 0 || !self.undecided.is_empty()) else { return };
        let runs = self
            .lanes
            .iter_mut()
            .flat_map(|lane| lane.run.iter_mut().rev().take_while(|doubt| doubt.samples.end > first));
        for doubt in runs.chain(&mut self.undecided) {
            doubt.samples = position_after(doubt.samples.start, removed)..position_after(doubt.samples.end, removed);
        }
    }

    /// Replaces the samples of the rows that nothing decided with an error each.
    pub(crate) fn reject_undecided(&mut self, batch: &mut Batch) {
        if self.undecided.is_empty() {
            return;
        }
        let mut removed = Vec::new();
        for Doubt { samples, error, .. } in self.undecided.drain(..).filter(|doubt| !doubt.samples.is_empty()) {
            batch.errors.push((samples.start, error));
            removed.extend(samples);
        }
        removed.sort_unstable();
        batch.sort_errors(0);
        batch.remove(&removed);
        self.follow(&removed);
    }

    /// Goes on from where a fork is that has had no doubts.
    pub(crate) fn adopt(&mut self, fork: &mut Self) {
        for (lane, forked) in self.lanes.iter_mut().zip(&mut fork.lanes) {
            lane.before = forked.before.take().or(lane.before);
        }
    }
}

/// For each row, whether it comes after the one place where the clock turns back.
fn by_turning_back(run: &[Doubt], newest_first: bool) -> Option<Vec<bool>> {
    let turns = |pair: &[Doubt]| {
        if newest_first { pair[1].earlier > pair[0].earlier } else { pair[1].earlier < pair[0].earlier }
    };
    let mut turning = run.windows(2).enumerate().filter(|(_, pair)| turns(pair));
    let (last_of_first, _) = turning.next().filter(|_| turning.next().is_none())?;
    Some((0..run.len()).map(|position| position > last_of_first).collect())
}

/// For each row, whether its series has had its time before, if each has each time exactly twice.
fn by_repeating(run: &[Doubt]) -> Option<Vec<bool>> {
    let mut counts = HashMap::<_, usize>::default();
    let mut count =
        |doubt: &Doubt| *counts.entry((doubt.series, doubt.earlier)).and_modify(|count| *count += 1).or_insert(1);
    let seconds = run.iter().map(|doubt| count(doubt) > 1).collect();
    counts.values().all(|&count| count == 2).then_some(seconds)
}
