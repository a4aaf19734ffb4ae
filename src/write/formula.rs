//! Tells text that a spreadsheet would run.

/// East Asian spreadsheets also take the full-width forms.
pub(super) const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Spreadsheets skip white space and controls before a formula. A signed number is none, nor is a sign alone.
pub(super) fn is_formula(text: &str) -> bool {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '\u{FEFF}');
    let is_number = || text.strip_prefix(['+', '-']).is_some_and(is_unsigned_number);
    text.strip_prefix(FORMULA_STARTS).is_some_and(|rest| !rest.is_empty()) && !is_number()
}

/// With either decimal mark, and thousands marks.
fn is_unsigned_number(text: &str) -> bool {
    let text = text.strip_suffix('%').unwrap_or(text);
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
        && digits.bytes().any(|byte| byte.is_ascii_digit())
        && exponent.parse::<i32>().is_ok()
}
