//! `time.increasing`: refuses a sample that is not later than the last of its tag.

use std::sync::Arc;

use crate::{Batch, Error, ErrorKind, Tag, Timestamp};

/// The last instant that a tag had before this read.
pub(super) type Earlier = Arc<dyn Fn(&Tag) -> Option<Timestamp> + Send + Sync>;

#[derive(Default)]
pub(super) struct Increasing {
    pub earlier: Option<Earlier>,
    /// By tag id.
    latest: Vec<Option<Timestamp>>,
}

impl Increasing {
    pub fn apply(&mut self, batch: &mut Batch) {
        let known = self.latest.len();
        self.latest.extend(batch.tags().skip(known).map(|tag| self.earlier.as_ref().and_then(|earlier| earlier(tag))));
        let mut removed = Vec::new();
        for position in 0..batch.len() {
            let (id, time) = (batch.tag_ids[position], batch.times[position]);
            match &mut self.latest[id.index()] {
                Some(latest) if time <= *latest => {
                    let message = format!(
                        "{} has a sample at {time} after one at {latest}, and `time.increasing` allows none out of order",
                        batch.tag(id)
                    );
                    batch.errors.push((position, Error::new(ErrorKind::Time, message).at_line(batch.lines[position])));
                    removed.push(position);
                }
                latest => *latest = Some(time),
            }
        }
        if !removed.is_empty() {
            batch.sort_errors(0);
            batch.remove(&removed);
        }
    }
}
