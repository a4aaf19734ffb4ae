//! How times are written, where the spec does not say.

use crate::{
    Error, ErrorKind, Result,
    spec::{self, DateOrder, Epoch, Format},
    timestamp::{Look, OrderClue},
};

/// Sets `format` or `epoch` from the times in the head. `key` is the section's path.
pub(super) fn find(key: &str, time: &mut spec::Time, texts: &[String]) -> Result<()> {
    const ENOUGH: usize = 16;
    let undecided = |problem: &str, text: &str| {
        Error::fatal(ErrorKind::Undecided, format!("{problem}; set `{key}.format`")).showing(text)
    };
    let filled = || texts.iter().map(String::as_str).filter(|text| !text.is_empty());
    let looks: Vec<_> = filled().filter_map(Look::of).filter(|&look| look != Look::Clock).take(ENOUGH).collect();
    if let (Some(first), true) = (filled().next(), looks.is_empty()) {
        return Err(undecided(
            &format!("this is no date and time in a usual spelling, and `{key}.epoch` is not set"),
            first,
        ));
    }
    if 2 * looks.iter().filter(|&&look| look == Look::Epoch).count() > looks.len() {
        time.epoch = Some(Epoch::Auto);
        return Ok(());
    }

    let mut dates: Vec<_> = filled().collect();
    dates.dedup_by(|a, b| {
        a.as_bytes().get(..12).is_some_and(|start| b.as_bytes().starts_with(start))
            && !a[..a.floor_char_boundary(6)].contains(':')
    });
    let clues: Vec<_> = dates
        .into_iter()
        .filter_map(|text| Some((OrderClue::of(text)?, text)))
        .filter(|(clue, _)| clue.day_first || clue.month_first)
        .collect();
    let only_day_first = clues.iter().any(|(clue, _)| !clue.month_first);
    let only_month_first = clues.iter().find(|(clue, _)| !clue.day_first);
    let order = match (clues.iter().find(|(clue, _)| clue.mark != b'.'), only_day_first, only_month_first) {
        (None, false, Some((_, text))) => {
            return Err(undecided("dotted dates are read day first, and this one cannot be", text));
        }
        (None, ..) => DateOrder::Unambiguous,
        (Some(_), true, None) => DateOrder::DayFirst,
        (Some(_), false, Some(_)) => DateOrder::MonthFirst,
        (Some(_), true, Some((_, text))) => {
            return Err(undecided("this date has its month first, and others their day", text));
        }
        (Some((_, text)), false, None) => {
            return Err(undecided("the day or the month may come first, and no date near the top shows which", text));
        }
    };
    // In `24-03-05` the year may come first too. Where it seems to, the first number stays and the last one counts.
    if let Some(ends) =
        clues.iter().map(|(clue, _)| clue.year_first).collect::<Option<Vec<_>>>().filter(|ends| !ends.is_empty())
    {
        let changes =
            |end: fn(&(u32, u32)) -> u32| ends.windows(2).filter(|pair| end(&pair[0]) != end(&pair[1])).count();
        let (first, last) = (changes(|ends| ends.0), changes(|ends| ends.1));
        if last > first || (last == first && clues[0].0.mark == b'-') {
            return Err(undecided("the year may come first or last", clues[0].1));
        }
    }
    time.format = Some(Format::Auto(order));
    Ok(())
}
