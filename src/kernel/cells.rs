//! A list of spans that can be checked against a text all at once, and not again for each.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut, Range};

use super::{Backend, Span};

#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    spans: Vec<Span>,
    /// If there is one, no span ends after it or before its own start.
    reach: Option<usize>,
}

impl Deref for Cells {
    type Target = Vec<Span>;

    #[inline(always)]
    fn deref(&self) -> &Vec<Span> {
        &self.spans
    }
}

impl DerefMut for Cells {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<Span> {
        self.reach = None;
        &mut self.spans
    }
}

impl Cells {
    /// Makes [`Self::bytes`] faster until the next change.
    pub fn measure(&mut self, backend: Backend, text: &str) {
        let reach = text.len().min(u32::MAX as usize) as u64;
        // A difference below zero has its high bit set.
        let differences = backend.widen(
            #[inline(always)]
            || {
                let mut all = 0;
                for span in &self.spans {
                    let (start, end) = (span.start() as u64, span.end() as u64);
                    all |= reach.wrapping_sub(end) | end.wrapping_sub(start);
                }
                all
            },
        );
        self.reach = (differences >> 63 == 0).then_some(reach as usize);
    }

    /// The bytes of some of the spans. `checked` gives them where they may not all be in the text.
    #[inline(always)]
    pub fn bytes<'t>(
        &'t self,
        positions: Range<usize>,
        text: &'t [u8],
        checked: impl Fn(Span) -> &'t [u8] + Copy,
    ) -> impl ExactSizeIterator<Item = &'t [u8]> + Clone {
        let are_inside = self.reach.is_some_and(|reach| reach <= text.len());
        self.spans[positions].iter().map(
            #[inline(always)]
            move |&span| {
                // SAFETY: `measure` found every span to be in order and within `reach`, which any change takes away.
                if are_inside { unsafe { text.get_unchecked(span.start()..span.end()) } } else { checked(span) }
            },
        )
    }
}
