//! Blocks of classified rows from one file, with no I/O.

use std::{ops::Range, sync::Arc};

use super::{Heading, Table, TablePlan, count_of};
use crate::{
    Error, ErrorKind, Result, Summary,
    block::{Block, HeldRows, Index, RowKind, RowRef},
    kernel::{Backend, Utf8Buffer},
    source::{Feed, Inlet},
    token::{Grammar, Tokenizer},
};

pub(crate) enum Step {
    /// [`Scanner::block`] has new rows.
    Rows,
    /// The inlet needs more input.
    Starved,
    End,
}

pub(crate) struct Scanner<'a> {
    pub inlet: Inlet<'a>,
    table: Table,
    tokenizer: Tokenizer,
    index: Index,
    /// The bytes of the inlet that `index` refers to.
    lent: usize,
    /// Present where rows wait for the footer to be known, or come from a workbook.
    queue: Option<Box<Queue>>,
    /// The rows of the current block.
    current: Range<usize>,
    failure: Option<Error>,
}

#[derive(Default)]
struct Queue {
    rows: HeldRows,
    spare: HeldRows,
    /// The rows from the front that are known not to be footer.
    released: usize,
    /// The rows after those that count towards the footer.
    counting: usize,
    /// Whether enough rows are known to follow that none of these is footer.
    followed: bool,
}

fn counts_as_footer(row: RowRef<'_>) -> bool {
    row.kind() != RowKind::Comment && !row.is_empty()
}

impl Queue {
    fn extend(&mut self, block: Block<'_>) {
        // Moving no more rows than were released keeps the cost linear.
        if self.released >= self.rows.len() - self.released {
            self.rows.drop_front(std::mem::take(&mut self.released), &mut self.spare);
        }
        self.counting += block.rows().filter(|&row| counts_as_footer(row)).count();
        self.rows.extend(block);
    }

    fn release(&mut self, footer_rows: usize) -> Range<usize> {
        let (first, footer_rows) = (self.released, if std::mem::take(&mut self.followed) { 0 } else { footer_rows });
        for row in self.rows.block().rows().skip(first) {
            if counts_as_footer(row) {
                if self.counting <= footer_rows {
                    break;
                }
                self.counting -= 1;
            }
            self.released += 1;
        }
        first..self.released
    }
}

impl<'a> Scanner<'a> {
    pub fn new(inlet: Inlet<'a>, grammar: &Arc<Grammar>, plan: &Arc<TablePlan>, backend: Backend) -> Self {
        let table = Table::new(plan.clone(), grammar.clone(), matches!(inlet, Inlet::Sheet { .. }));
        Self::with(inlet, table, Tokenizer::new(grammar.clone(), plan.bounds, backend))
    }

    fn with(inlet: Inlet<'a>, table: Table, tokenizer: Tokenizer) -> Self {
        let queue = (table.sheet_row.is_some() || table.plan.footer_rows > 0).then(Box::default);
        Self { inlet, table, tokenizer, index: Index::default(), lent: 0, queue, current: 0..0, failure: None }
    }

    /// The rows that the last step gave.
    #[inline]
    pub fn block(&self) -> Block<'_> {
        self.held().part(self.current.clone())
    }

    /// Makes [`RowRef::all_bytes`] faster for the rows of that block.
    pub fn measure_cells(&mut self) {
        if let (None, Inlet::Text(feed)) = (&self.queue, &self.inlet) {
            self.index.cells.measure(self.tokenizer.backend, feed.text());
        }
    }

    /// A row of that block.
    #[inline(always)]
    pub fn row(&self, position: usize) -> RowRef<'_> {
        self.held().row(self.current.start + position)
    }

    #[inline(always)]
    fn held(&self) -> Block<'_> {
        match (&self.queue, &self.inlet) {
            (None, Inlet::Text(feed)) => Block::new(feed.text(), &self.index),
            (Some(queue), _) => queue.rows.block(),
            (None, Inlet::Sheet { rows, .. }) => rows.block(),
        }
    }

    /// `None` until the rows above the data have been read.
    #[inline]
    pub fn heading(&self) -> Option<&Heading> {
        self.table.body.as_ref().map(|body| &*body.heading)
    }

    pub fn counts(&self) -> Summary {
        Summary {
            multi_line: self.tokenizer.multi_line,
            unterminated: self.tokenizer.unterminated.into(),
            ..self.table.counts
        }
    }

    /// For each of the block's rows, the last first, and then for none: the counts of a read that ends with that row.
    pub fn counts_back(&self) -> impl Iterator<Item = (Option<RowRef<'_>>, Summary)> {
        let waiting = self.queue.as_ref().map_or(0..0, |queue| queue.released..queue.rows.len());
        let multi_line = self.tokenizer.multi_line.saturating_sub(self.count_multi_line(waiting));
        let mut counts = Summary { multi_line, ..self.table.counts };
        self.current.clone().rev().map(Some).chain([None]).map(move |position| {
            let Some(position) = position else { return (None, counts) };
            let (row, through) = (self.held().row(position), counts);
            let count = count_of(&mut counts, row.kind());
            *count = count.saturating_sub(1);
            counts.multi_line = counts.multi_line.saturating_sub(self.count_multi_line(position..position + 1));
            (Some(row), through)
        })
    }

    /// Takes the block's rows after this line out of the counts, since the read has ended before them.
    #[cold]
    pub fn uncount_after(&mut self, line: u64) {
        let last = self.counts_back().find(|(row, _)| row.is_none_or(|row| row.line() <= line));
        self.end_with_counts(last.map(|(_, counts)| counts).unwrap_or_default());
    }

    /// The same for a read that has ended because its heading does not fit the spec.
    pub fn uncount_after_heading(&mut self) {
        self.uncount_after(self.table.body.as_ref().map_or(0, |body| body.line));
    }

    /// For a read that has ended early. No row counts as waiting after this.
    pub fn end_with_counts(&mut self, counts: Summary) {
        (self.table.counts, self.tokenizer.multi_line, self.tokenizer.unterminated) =
            (counts, counts.multi_line, false);
        self.queue.iter_mut().for_each(|queue| queue.released = queue.rows.len());
    }

    /// How many of these rows the tokenizer has counted as spanning lines.
    fn count_multi_line(&self, positions: Range<usize>) -> u64 {
        let spans_lines = |row: &RowRef<'_>| self.tokenizer.grammar.find_terminator(row.raw().as_bytes()).is_some();
        // It counts no row that it finds faulty itself.
        let is_counted = |row: &RowRef<'_>| row.kind() != RowKind::Fault || row.fault().kind() == ErrorKind::Width;
        self.held().part(positions).rows().filter(spans_lines).filter(is_counted).count() as u64
    }

    /// An error ends the read. After it, or after `End`, this must not be called again.
    pub fn advance(&mut self) -> Result<Step> {
        self.current = 0..0;
        while self.current.is_empty() {
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            if !self.queue.as_ref().is_some_and(|queue| queue.followed)
                && let Some(step) = self.take_rows()?
            {
                return Ok(step);
            }
            let (text, index, positions) = match (&mut self.queue, &self.inlet) {
                (Some(queue), _) => {
                    let positions = queue.release(self.table.plan.footer_rows);
                    if self.table.plan.footer_rows > 0 {
                        queue.rows.check_size(self.table.plan.bounds.held_bytes, "`table.footer_rows`")?;
                    }
                    (queue.rows.text.as_str(), &mut queue.rows.index, positions)
                }
                (None, Inlet::Text(feed)) => {
                    let positions = 0..self.index.rows.len();
                    (feed.text(), &mut self.index, positions)
                }
                (None, Inlet::Sheet { .. }) => continue,
            };
            self.current = positions.clone();
            if let Err((position, failure)) = self.table.classify(text, index, positions, self.tokenizer.backend) {
                let unread = self.count_multi_line(position + 1..self.held().len());
                self.end_with_counts(Summary {
                    multi_line: self.tokenizer.multi_line.saturating_sub(unread),
                    ..self.table.counts
                });
                (self.current.end, self.failure) = (position, Some(failure));
            }
        }
        Ok(Step::Rows)
    }

    /// Takes rows from the inlet, or says why there are none.
    fn take_rows(&mut self) -> Result<Option<Step>> {
        let end = match &mut self.inlet {
            Inlet::Text(feed) => loop {
                feed.consume(std::mem::take(&mut self.lent));
                self.index.clear();
                if let Some(failure) = self.tokenizer.failure.take() {
                    return Err(failure);
                }
                if feed.end().is_some() {
                    self.tokenizer.stop_waiting();
                }
                self.tokenizer.fetch_ahead(feed.fetch_distance());
                self.lent = self.tokenizer.scan(feed.text(), matches!(feed.end(), Some(Ok(()))), &mut self.index);
                if !self.index.rows.is_empty() {
                    if let Some(queue) = &mut self.queue {
                        queue.extend(Block::new(feed.text(), &self.index));
                    }
                    return Ok(None);
                } else if self.lent == 0 && !feed.has_unchecked() {
                    break feed.end().cloned().map(|end| end.map_err(|error| error.at_line(self.tokenizer.line)));
                } else if self.lent == 0 {
                    feed.look_further();
                }
            },
            Inlet::Sheet { rows, end } if rows.len() == 0 => end.clone(),
            Inlet::Sheet { rows, .. } => {
                self.queue.get_or_insert_default().extend(rows.block());
                rows.clear();
                return Ok(None);
            }
        };
        let Some(end) = end else { return Ok(Some(Step::Starved)) };
        if let Some(queue) = &self.queue {
            self.table.counts.footer += queue.counting as u64;
            self.table.counts.blank += (queue.rows.len() - queue.released - queue.counting) as u64;
        }
        end.and_then(|()| self.table.finish()).map(|()| Some(Step::End))
    }

    /// A scanner for later parts of the same text, which are given to it by [`Self::swap_feed`].
    /// There is none until the data has started, nor for a sheet.
    pub fn fork(&self) -> Option<Self> {
        let table = Table { counts: Summary::default(), ..self.table.clone() };
        let inlet = Inlet::Text(Feed::over(Utf8Buffer::default()));
        (table.sheet_row.is_none() && table.body.is_some()).then(|| Self::with(inlet, table, self.tokenizer.fork()))
    }

    /// The text that has not been scanned, to be added to or replaced. The current block is given up.
    pub fn feed(&mut self) -> Option<&mut Feed<'a>> {
        let Inlet::Text(feed) = &mut self.inlet else { return None };
        feed.consume(std::mem::take(&mut self.lent));
        self.current = 0..0;
        Some(feed)
    }

    /// Returns the text that has not been scanned, and goes on with `other`.
    pub fn swap_feed(&mut self, other: Feed<'a>) -> Option<Feed<'a>> {
        self.tokenizer.stop_waiting();
        self.feed().map(|feed| std::mem::replace(feed, other))
    }

    /// The bytes that a terminator is likeliest to end with.
    pub fn terminator_end(&self) -> [u8; 2] {
        let grammar = &self.tokenizer.grammar;
        match &grammar.terminators[..] {
            [only] => [only.as_bytes()[only.len() - 1]; 2],
            _ => *b"\n\r",
        }
    }

    /// Whether the fork, given the text that follows this scanner's, found the rows that this scanner would have.
    /// If so, the rows that this one holds are no footer, and its next steps give them.
    pub fn make_way_for(&mut self, fork: &Self) -> bool {
        let footer_rows = self.table.plan.footer_rows;
        let fills_footer = fork.queue.as_ref().is_none_or(|queue| queue.counting == footer_rows);
        let agrees = self.feed().is_some_and(|feed| feed.text().is_empty())
            && self.tokenizer.agrees_with(&fork.tokenizer)
            && fills_footer;
        if let Some(queue) = self.queue.as_mut().filter(|_| agrees) {
            queue.followed = true;
        }
        agrees
    }

    /// Goes on from where the fork is. Returns the line that the fork called 0.
    pub fn adopt(&mut self, fork: &mut Self) -> u64 {
        let line = self.tokenizer.line;
        self.tokenizer.adopt(&mut fork.tokenizer);
        self.table.counts += std::mem::take(&mut fork.table.counts);
        if let (Some(queue), Some(forked)) = (&mut self.queue, &mut fork.queue) {
            let held = forked.released..forked.rows.len();
            forked.rows.index.shift_lines(held.clone(), line);
            queue.extend(forked.rows.block().part(held));
            forked.rows.clear();
            (forked.released, forked.counting) = (0, 0);
        }
        line
    }
}
