//! A stretch of a batch in arrays of a fixed length, from which a sample is taken with no test of bounds.

use std::ops::Range;

use super::{Batch, Quality, SampleRef, TagId, Timestamp, ValueKind};

const LEN: usize = 256;

pub(crate) struct Window {
    tag_ids: [TagId; LEN],
    times: [Timestamp; LEN],
    qualities: [Quality; LEN],
    kinds: [ValueKind; LEN],
    payloads: [u64; LEN],
}

impl Default for Window {
    fn default() -> Self {
        Self {
            tag_ids: [TagId(0); LEN],
            times: [Timestamp::from_unix_nanos(0); LEN],
            qualities: [Quality::GOOD; LEN],
            kinds: [ValueKind::F64; LEN],
            payloads: [0; LEN],
        }
    }
}

impl Window {
    /// Takes the first of these samples, and returns where those taken end.
    pub fn load(&mut self, batch: &Batch, wanted: Range<usize>) -> usize {
        let from = wanted.start..wanted.end.min((wanted.start / LEN + 1) * LEN);
        let to = from.start % LEN..from.start % LEN + from.len();
        self.tag_ids[to.clone()].copy_from_slice(&batch.tag_ids[from.clone()]);
        self.times[to.clone()].copy_from_slice(&batch.times[from.clone()]);
        self.qualities[to.clone()].copy_from_slice(&batch.qualities[from.clone()]);
        self.kinds[to.clone()].copy_from_slice(&batch.kinds[from.clone()]);
        self.payloads[to].copy_from_slice(&batch.payloads[from.clone()]);
        from.end
    }

    /// One of the samples taken, by its position in their batch.
    #[inline(always)]
    pub fn at<'b>(&self, batch: &'b Batch, index: usize) -> SampleRef<'b> {
        let at = index % LEN;
        let (tag_id, time, quality) = (self.tag_ids[at], self.times[at], self.qualities[at]);
        SampleRef { batch, index, tag_id, time, quality, stored: (self.kinds[at], self.payloads[at]) }
    }
}
