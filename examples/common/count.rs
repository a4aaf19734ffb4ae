//! The `count` output: what a consumer of batches does, at its plainest.

use std::fmt;

use csv_series::{Batch, TagId, ValueKind};

/// Wrapping sums over the samples that hold an `f64`.
#[derive(Default)]
pub struct Count {
    samples: u64,
    times: u64,
    values: u64,
    qualities: u64,
    names: u64,
    /// By tag id.
    name_lengths: Vec<u32>,
}

impl Count {
    /// Sums each column whole, which vectorizes, and then takes back the few samples of other kinds.
    pub fn add(&mut self, batch: &Batch) {
        self.name_lengths.extend(batch.tags().skip(self.name_lengths.len()).map(|tag| tag.name().len() as u32));
        let (ids, times, payloads, qualities) = (batch.tag_ids(), batch.times(), batch.payloads(), batch.qualities());
        let name_length = |id: &TagId| u64::from(self.name_lengths[id.index()]);
        self.samples += batch.len() as u64;
        self.times = times.iter().fold(self.times, |sum, time| sum.wrapping_add_signed(time.unix_nanos()));
        self.values = payloads.iter().fold(self.values, |sum, &bits| sum.wrapping_add(bits));
        self.qualities += qualities
            .chunks(1 << 16)
            .map(|some| u64::from(some.iter().map(|quality| u32::from(quality.code())).sum::<u32>()))
            .sum::<u64>();
        self.names += ids.iter().map(name_length).sum::<u64>();
        for (start, kinds) in (0..).step_by(32).zip(batch.kinds().chunks(32)) {
            if kinds.iter().fold(false, |any, &kind| any | (kind != ValueKind::F64)) {
                for at in (start..).zip(kinds).filter(|&(_, &kind)| kind != ValueKind::F64).map(|(at, _)| at) {
                    self.samples -= 1;
                    self.times = self.times.wrapping_sub(times[at].unix_nanos() as u64);
                    self.values = self.values.wrapping_sub(payloads[at]);
                    self.qualities -= u64::from(qualities[at].code());
                    self.names -= name_length(&ids[at]);
                }
            }
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { samples, times, values, qualities, names, .. } = self;
        write!(
            f,
            r#"{{"samples":{samples},"times":{times},"values":{values},"qualities":{qualities},"names":{names}}}"#
        )
    }
}
