//! What `dialect.trim` takes off a field.

use crate::kernel::{Backend, Span, unpad};

/// Java's `Character.isWhitespace`, which leaves the no-break spaces alone.
#[inline]
pub(crate) fn is_space(letter: char) -> bool {
    match letter {
        '!'..='~' | '\u{85}' | '\u{A0}' | '\u{2007}' | '\u{202F}' => false,
        _ => letter.is_whitespace() || ('\x1C'..='\x1F').contains(&letter),
    }
}

pub(super) fn trim_all(backend: Backend, text: &str, cells: &mut [Span]) {
    unpad(backend, text.as_bytes(), cells);
    cells.iter_mut().for_each(|cell| *cell = trimmed(text, *cell));
}

/// The cell of this text without the white space around it.
#[inline(always)]
pub(super) fn trimmed(text: &str, cell: Span) -> Span {
    let is_graphic = |at: usize| text.as_bytes().get(at).is_some_and(|byte| byte.wrapping_sub(b'!') <= b'~' - b'!');
    if is_graphic(cell.start()) && is_graphic(cell.end().wrapping_sub(1)) {
        cell
    } else {
        trimmed_by_letter(text, cell)
    }
}

#[inline(never)]
fn trimmed_by_letter(text: &str, cell: Span) -> Span {
    let kept = text[cell.start()..cell.end()].trim_start_matches(is_space);
    let start = cell.end() - kept.len();
    Span::new(start, start + kept.trim_end_matches(is_space).len())
}
