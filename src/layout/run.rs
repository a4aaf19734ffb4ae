//! Picks the values of consecutive rows column by column: all their times, then their flags, then their slots.
//! Each is a tight loop, and only the rows that are unusual in one of them are then taken one by one.

use std::ops::Range;

use super::{Output, context::Rows, section::Section};
use crate::{
    Error, Quality, Result,
    block::Block,
    kernel::{Backend, Span},
    quality::FlagReader,
    timestamp::{Likeness, Moment, Written},
};

/// What is known of each row of a run. A row is usual unless one of its entries says otherwise.
#[derive(Default)]
pub(super) struct Run {
    /// With the shift added, or [`UNUSUAL_TIME`].
    pub instants: Vec<i64>,
    /// As far as they have been needed.
    pub first_slots: Vec<u32>,
    /// Or "no data", which here also stands for an unknown flag.
    pub qualities: Vec<Quality>,
    /// Where each value has its own flag: the first value's qualities, then the second's, and so on.
    pub value_qualities: Vec<Quality>,
    /// The unusual times, the last first.
    unusual_times: Vec<Result<Written>>,
}

const UNUSUAL_TIME: i64 = i64::MIN;

impl Section {
    /// Picks the values of rows of data that have the current binding and, in a hierarchy, one parent.
    /// If the first is as wide as a run needs, all must be.
    /// An error ends the read, and comes with the position of its row.
    pub fn pick_run(
        &mut self,
        rows: Rows<'_>,
        positions: Range<usize>,
        out: &mut Output,
    ) -> Result<(), (usize, Error)> {
        let blame = |position: usize| move |error: Error| (position, error.at_line(rows.block.row(position).line()));
        let is_wide_enough = rows.block.row(positions.start).len() >= self.bindings[0].run_width;
        if !self.bindings[0].takes_runs || !is_wide_enough || out.backend.is_reference() {
            return positions
                .into_iter()
                .try_for_each(|position| self.pick(&rows.at(position), None, out).map_err(blame(position)));
        }
        let mut run = std::mem::take(&mut self.run);
        self.find_times(&mut run, rows, positions.clone(), out.backend);
        run.first_slots.clear();
        self.find_qualities(&mut run, rows.block.part(positions.clone()));

        let (mut next, mut timely, shift) = (0, 0, self.plan.time.shift);
        while next < positions.len() {
            if timely <= next {
                timely = next
                    + out.backend.widen(
                        #[inline(always)]
                        || run.usual_rows(next),
                    );
            }
            // Slots are made only for rows that cannot end the read, so that no tag comes from beyond its end.
            let (naming, whole) = (&mut self.bindings[0].naming, (rows, positions.clone()));
            let (end, named) = naming.find_slots(&self.plan, whole, next..timely, &mut run.first_slots, out);
            let usual = next..end;
            if !usual.is_empty() {
                let binding = &self.bindings[0];
                out.see(binding.lane, run.instants[usual.start] - shift);
                out.see(binding.lane, run.instants[usual.end - 1] - shift);
                out.push_run(rows.block, positions.start, usual.clone(), &run, binding);
                for position in usual.clone().take_while(|_| !binding.unmapped.is_empty()) {
                    out.count_unmapped(rows.block.row(positions.start + position), binding);
                }
            }
            named.map_err(blame(positions.start + usual.end))?;
            if usual.end < timely {
                let (row, binding) = (rows.block.row(positions.start + usual.end), &self.bindings[0]);
                out.count_dropped(row, binding);
            } else if let Some(&instant) = run.instants.get(usual.end) {
                let written = run
                    .unusual_times
                    .pop_if(|_| instant == UNUSUAL_TIME)
                    .unwrap_or(Ok(Written::Instant(instant.wrapping_sub(shift))));
                let position = positions.start + usual.end;
                self.pick(&rows.at(position), Some(written), out).map_err(blame(position))?;
            }
            next = usual.end + 1;
        }
        self.run = run;
        Ok(())
    }

    #[inline(never)]
    fn find_times(&mut self, run: &mut Run, rows: Rows<'_>, positions: Range<usize>, backend: Backend) {
        let (cells, shift) = (&self.bindings[0].time, self.plan.time.shift);
        run.instants.resize(positions.len(), 0);
        run.unusual_times.clear();
        let (mut next, mut misses) = (0, 0);
        while next < positions.len() {
            // Where few times are like the one before, they are taken in growing stretches by the slower ways.
            let (likeness, most) =
                if misses < 3 { (Likeness::Day, positions.len()) } else { (Likeness::Shape, 1 << misses) };
            let end = positions.len().min(next + most);
            let alike = rows.block.part(positions.start + next..positions.start + end);
            let count = backend.widen(
                #[inline(always)]
                || self.clock.read_alike(cells, alike, (likeness, shift), &mut run.instants[next..end]),
            );
            misses = if likeness == Likeness::Day && count >= 3 || misses == 8 { 0 } else { misses + 1 };
            next += count;
            let singly = if likeness == Likeness::Day { end.min(next + 1) } else { end };
            for (position, instant) in (positions.start + next..).zip(&mut run.instants[next..singly]) {
                let written = self.clock.row_time(cells, &rows.at(position));
                *instant = match written.as_ref().map(|&written| self.clock.place(written)) {
                    Ok(Ok(Moment::At(at))) => at.checked_add(shift).unwrap_or(UNUSUAL_TIME),
                    _ => UNUSUAL_TIME,
                };
                if *instant == UNUSUAL_TIME {
                    run.unusual_times.push(written);
                }
            }
            next = singly;
        }
        run.unusual_times.reverse();
    }

    fn find_qualities(&mut self, run: &mut Run, rows: Block<'_>) {
        let (binding, flags) = (&self.bindings[0], &mut self.flags);
        run.qualities.clear();
        run.qualities.resize(rows.len(), Quality::GOOD);
        if let Some(column) = binding.quality {
            read_flags(flags, rows, rows.column(column), &mut run.qualities);
        }
        run.value_qualities.resize(rows.len() * binding.beside.len(), Quality::GOOD);
        let values = binding.values.iter().zip(&binding.beside);
        for ((&column, beside), qualities) in values.zip(run.value_qualities.chunks_mut(rows.len())) {
            // The flag of a value that is not there counts for nothing.
            let Some(flag_column) = beside.quality else { continue };
            let cells = rows.column(column as usize).zip(rows.column(flag_column));
            let cells =
                cells.map(|(value, flag)| if value.is_empty() && !binding.keeps_empty { Span::EMPTY } else { flag });
            read_flags(flags, rows, cells, qualities);
            for (row, &own) in run.qualities.iter_mut().zip(&*qualities) {
                *row = if own == Quality::NO_DATA { own } else { *row };
            }
        }
    }
}

/// An unknown flag gives "no data".
#[inline(never)]
fn read_flags(flags: &mut FlagReader, rows: Block<'_>, cells: impl Iterator<Item = Span>, qualities: &mut [Quality]) {
    // No short flag has this print.
    let (mut earlier, mut quality) = (u64::MAX, Quality::GOOD);
    for (own, cell) in qualities.iter_mut().zip(cells) {
        let print = rows.print_of(cell);
        if print != Some(earlier) {
            quality = flags.read(rows.bytes_of(cell)).unwrap_or(Quality::NO_DATA);
            earlier = print.unwrap_or(u64::MAX);
        }
        *own = quality;
    }
}

impl Run {
    /// How many rows from this one on are usual in their times and flags.
    #[inline(always)]
    fn usual_rows(&self, from: usize) -> usize {
        const AT_ONCE: usize = 32;
        let mut end = from;
        while end + AT_ONCE <= self.instants.len() && self.are_usual::<AT_ONCE>(end) {
            end += AT_ONCE;
        }
        end - from + (end..self.instants.len()).take_while(|&row| self.are_usual::<1>(row)).count()
    }

    /// With no branch, so that these are vector steps.
    #[inline(always)]
    fn are_usual<const N: usize>(&self, from: usize) -> bool {
        !(self.instants[from..][..N].iter().fold(false, |any, &instant| any | (instant == UNUSUAL_TIME))
            | self.qualities[from..][..N].iter().fold(false, |any, &quality| any | (quality == Quality::NO_DATA)))
    }
}
