//! Picks the values of consecutive rows column by column: all their times, then their flags, then their slots.
//! Each is a tight loop, and only the rows that are unusual in one of them are then taken one by one.

use std::ops::Range;

use super::{Output, context::Rows, section::Section};
use crate::{
    Error, Quality, Result,
    kernel::Backend,
    quality::short_fingerprint,
    timestamp::{Moment, Written},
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
    /// The unusual times, the last first.
    unusual_times: Vec<Result<Written>>,
}

const UNUSUAL_TIME: i64 = i64::MIN;

impl Section {
    /// Picks the values of a grid of rows that have the current binding and, in a hierarchy, one parent.
    /// An error ends the read, and comes with the position of its row.
    pub fn pick_run(
        &mut self,
        rows: Rows<'_>,
        positions: Range<usize>,
        out: &mut Output,
    ) -> Result<(), (usize, Error)> {
        let blame = |position: usize| move |error: Error| (position, error.at_line(rows.block.row(position).line()));
        if !self.bindings[0].is_uniform || self.bindings[0].step.is_some() {
            return positions
                .into_iter()
                .try_for_each(|position| self.pick(&rows.at(position), None, out).map_err(blame(position)));
        }
        let mut run = std::mem::take(&mut self.run);
        self.find_times(&mut run, rows, positions.clone(), out.backend);
        run.first_slots.clear();
        self.find_qualities(&mut run, rows, positions.clone());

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
                    out.count_unmapped(rows.block.row(positions.start + position), binding.unmapped.iter().copied());
                }
            }
            named.map_err(blame(positions.start + usual.end))?;
            if let Some(&instant) = run.instants.get(usual.end) {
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
        let mut next = 0;
        loop {
            let alike = rows.block.part(positions.start + next..positions.end);
            next += backend.widen(
                #[inline(always)]
                || self.clock.read_alike(cells, alike, shift, &mut run.instants[next..]),
            );
            let Some(instant) = run.instants.get_mut(next) else { break };
            let written = self.clock.row_time(cells, &rows.at(positions.start + next));
            *instant = match written.as_ref().map(|&written| self.clock.place(written)) {
                Ok(Ok(Moment::At(at))) => at.checked_add(shift).unwrap_or(UNUSUAL_TIME),
                _ => UNUSUAL_TIME,
            };
            if *instant == UNUSUAL_TIME {
                run.unusual_times.push(written);
            }
            next += 1;
        }
        run.unusual_times.reverse();
    }

    #[inline(never)]
    fn find_qualities(&mut self, run: &mut Run, rows: Rows<'_>, positions: Range<usize>) {
        run.qualities.clear();
        run.qualities.resize(positions.len(), Quality::GOOD);
        if let Some(column) = self.bindings[0].quality {
            let grid = rows.block.part(positions);
            // No short flag has this print.
            let (mut earlier, mut quality) = (u64::MAX, Quality::GOOD);
            for (own, cell) in run.qualities.iter_mut().zip(grid.grid().column(column)) {
                let print = grid.window(cell).and_then(|window| short_fingerprint(window, cell.len()));
                if print != Some(earlier) {
                    quality = self.flags.read(grid.bytes_of(cell)).unwrap_or(Quality::NO_DATA);
                    earlier = print.unwrap_or(u64::MAX);
                }
                *own = quality;
            }
        }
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
