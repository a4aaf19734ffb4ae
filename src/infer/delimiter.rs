//! Which delimiters are worth trying.

use std::sync::Arc;

use super::head::Head;
use crate::{
    Error, ErrorKind, Result,
    block::RowKind,
    spec::{Delimiter, Spec},
    timestamp::Look,
    token::Grammar,
};

const CANDIDATES: [&str; 4] = [",", ";", "\t", "|"];

/// What a delimiter makes of the first rows.
pub(super) struct Split {
    pub spec: Spec,
    /// The rows that have the commonest width, if that is more than one cell. Else 1 if the first row has several.
    even: usize,
    /// The rows of several cells that have a time.
    timed: usize,
}

/// The spec with each delimiter that may be the file's, the likeliest first.
/// If the file may have `one_column`, even the only candidate has to show that it splits rows.
pub(super) fn candidates(spec: &Spec, head: Head<'_>, one_column: bool) -> Result<Vec<Split>> {
    let unmeasured = |spec: Spec| Split { spec, even: 1, timed: 0 };
    let Some(text) = head.text().filter(|_| !spec.dialect.has_separator()) else {
        return Ok(vec![unmeasured(spec.clone())]);
    };
    let with = |delimiter: &str| {
        let mut spec = spec.clone();
        spec.dialect.delimiter = Some(Delimiter::from(delimiter));
        spec
    };
    if let Some(delimiter) = announced(text) {
        let mut spec = with(delimiter);
        spec.table.skip_rows =
            spec.table.skip_rows.max((spec.table.header != Some(crate::spec::Header::Row(1))).into());
        return Ok(vec![unmeasured(spec)]);
    }
    let present = CANDIDATES.into_iter().filter(|mark| memchr::memchr(mark.as_bytes()[0], text.as_bytes()).is_some());
    let mut present: Vec<_> =
        present.map(with).filter_map(|spec| Some((Grammar::new(&spec.dialect).ok()?, spec))).collect();
    if present.len() <= usize::from(!one_column) {
        return Ok(vec![unmeasured(present.pop().map_or_else(|| with(","), |(_, spec)| spec))]);
    }
    let mut splits = present
        .into_iter()
        .map(|(grammar, spec)| measure(spec, Arc::new(grammar), head))
        .collect::<Result<Vec<_>>>()?;
    splits.sort_by_key(|split| std::cmp::Reverse((split.timed, split.even)));
    Ok(splits)
}

/// The delimiter that an opening `sep=;` line gives. Saved again, the line may have quotes or empty cells.
fn announced(text: &str) -> Option<&str> {
    let line = text.split(['\r', '\n']).next()?.trim_start_matches('"');
    let rest = line.get(4..).filter(|_| line[..4].eq_ignore_ascii_case("sep="))?;
    let (delimiter, padding) = rest.split_at_checked(rest.chars().next()?.len_utf8())?;
    padding
        .trim_matches(|letter| delimiter.starts_with(letter) || "\" ".contains(letter))
        .is_empty()
        .then_some(delimiter)
}

fn measure(spec: Spec, grammar: Arc<Grammar>, head: Head<'_>) -> Result<Split> {
    const ROWS: usize = 256;
    const PROBED: usize = 24;
    let skipped = spec.table.skip_rows;
    let (rows, numbers) = head.rows(&grammar, spec.limits.bounds()?, ROWS + skipped.min(1 << 20) as usize);
    let rows =
        rows.block().rows().zip(numbers).filter(|(row, number)| *number > skipped && row.kind() == RowKind::Data);
    let rows: Vec<_> = rows.map(|(row, _)| row).take(ROWS).collect();
    let mut widths: Vec<_> = rows.iter().map(|row| row.len()).collect();
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).filter(|same| same[0] > 1);
    let has_time =
        |row: &&crate::block::RowRef<'_>| row.len() > 1 && row.trimmed().take(64).any(|cell| Look::of(cell).is_some());
    let timed = rows.iter().rev().step_by(rows.len().div_ceil(PROBED).max(1)).filter(has_time).count();
    let splits_first = rows.first().is_some_and(|row| row.len() > 1);
    Ok(Split { even: commonest.map_or(splits_first.into(), <[_]>::len), timed, spec })
}

/// Leaves out the candidates that find far fewer times than another.
pub(super) fn plausible(mut splits: Vec<Split>) -> Vec<Split> {
    let most = splits.first().map_or(0, |split| split.timed);
    splits.retain(|split| most < 4 || 2 * split.timed >= most);
    splits
}

/// For records, which need no time: the delimiter that gives the most even rows.
pub(super) fn most_even(mut splits: Vec<Split>) -> Result<Spec> {
    splits.sort_by_key(|split| (split.even, split.timed));
    let mut best = splits.pop().expect("there is always a candidate");
    match splits.last() {
        _ if best.even == 0 => best.spec.dialect.delimiter = Some(",".into()),
        Some(rival) if (rival.even, rival.timed) == (best.even, best.timed) => {
            return Err(undecided(&best.spec, &rival.spec));
        }
        _ => {}
    }
    Ok(best.spec)
}

#[cold]
pub(super) fn undecided(one: &Spec, other: &Spec) -> Error {
    let [one, other] = [one, other].map(|spec| serde_json::to_string(&spec.dialect.delimiter).unwrap_or_default());
    Error::fatal(ErrorKind::Undecided, format!("both {one} and {other} give even rows; set `dialect.delimiter`"))
}
