//! Reads many times at once, as far as each is like the latest and needs no look at the zone's rules.

use std::ops::Range;

use super::{TimeReader, Window, Writing, Written, Zone, memo::repeats, shape::ZoneMark};
use crate::sample::NANOS_PER_SECOND;

/// What the texts have to share with the latest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likeness {
    Day,
    /// All but the digits, which is slower.
    Shape,
}

impl TimeReader {
    /// Writes the instants of such texts, from the first on, with the shift added. Returns how many.
    #[inline(always)]
    pub fn read_all_alike<'t>(
        &self,
        texts: impl Iterator<Item = Option<(&'t Window, usize)>>,
        zone: &Zone,
        (likeness, shift): (Likeness, i64),
        instants: &mut [i64],
    ) -> usize {
        let fixed = |offset: i64| (i64::MIN..i64::MAX, offset);
        match (&self.rules.writing, self.memos.first()) {
            (Writing::Number(rule), _) => {
                let span = if let Written::Wall(_) = rule.written(0) { zone.steady() } else { fixed(0) };
                fill(
                    texts,
                    span,
                    shift,
                    instants,
                    #[inline(always)]
                    |window, len| rule.read_plain(window.get(..len)?),
                )
            }
            (_, Some(memo)) => {
                let span = match memo.shape.zone {
                    ZoneMark::Absent => zone.steady(),
                    ZoneMark::Offset(seconds) => fixed(i64::from(seconds) * NANOS_PER_SECOND),
                    ZoneMark::Name(_) => return 0,
                };
                match likeness {
                    Likeness::Day => fill(texts, span, shift, instants, memo.same_day()),
                    Likeness::Shape => fill(
                        texts,
                        span,
                        shift,
                        instants,
                        #[inline(always)]
                        |window, len| memo.any_day(window, len),
                    ),
                }
            }
            (_, None) => 0,
        }
    }
}

/// `read` gives a text's wall time, which must be within the span that has this offset.
#[inline(always)]
fn fill<'t>(
    texts: impl Iterator<Item = Option<(&'t Window, usize)>>,
    (steady, offset): (Range<i64>, i64),
    shift: i64,
    instants: &mut [i64],
    read: impl Fn(&Window, usize) -> Option<i64>,
) -> usize {
    let Some(moved) = shift.checked_sub(offset) else { return 0 };
    // Within these bounds no sum overflows.
    let first = steady.start.max((i64::MIN + 1).saturating_sub(moved).max((i64::MIN + 1).saturating_add(offset)));
    let end = steady.end.min(i64::MAX.saturating_sub(moved).min(i64::MAX.saturating_add(offset)));
    let (mut count, mut earlier) = (0, (&[0; _], 0, 0));
    for (text, instant) in texts.zip(instants) {
        let Some((window, len)) = text else { break };
        // With a reading per row, many rows share one time.
        if len != earlier.1 || !repeats(window, earlier.0, len) {
            match read(window, len) {
                Some(wall) if first <= wall && wall < end => earlier = (window, len, wall.wrapping_add(moved)),
                _ => break,
            }
        }
        (*instant, count) = (earlier.2, count + 1);
    }
    count
}
