//! What an escape character and the text after it stand for.

use super::{Grammar, machine::Problem};
use crate::spec::Base;

/// Appends what `escape` before `rest` stands for, and returns how many bytes of `rest` that took.
/// `rest` is empty only at the end of the file.
pub(super) fn unescape(grammar: &Grammar, escape: &str, rest: &[u8], out: &mut Vec<u8>) -> Result<usize, Problem> {
    let Some(&next) = rest.first() else {
        if grammar.base != Base::PostgresText {
            out.extend_from_slice(escape.as_bytes());
        }
        return Ok(0);
    };
    let (byte, len) = match (grammar.base, next) {
        (_, b'b') => (8, 1),
        (_, b'n') => (b'\n', 1),
        (_, b'r') => (b'\r', 1),
        (_, b't') => (b'\t', 1),
        (Base::Mysql, b'0') => (0, 1),
        (Base::Mysql, b'Z') => (0x1A, 1),
        (Base::Mysql, _) => (next, 1),
        (_, b'f') => (0x0C, 1),
        (Base::PostgresText, b'v') => (0x0B, 1),
        (Base::PostgresText, b'.') => return Err(Problem::MisplacedEndMarker),
        (Base::PostgresText, b'0'..=b'7') => number(rest, 8, 3),
        (Base::PostgresText, b'x') if rest.get(1).is_some_and(u8::is_ascii_hexdigit) => {
            let (byte, len) = number(&rest[1..], 16, 2);
            (byte, len + 1)
        }
        (Base::PostgresText, _) => (next, 1),
        _ => return Ok(escape_mark(grammar, escape, rest, out)),
    };
    if byte == 0 && grammar.is_postgres() {
        return Err(Problem::Nul);
    }
    out.push(byte);
    Ok(len)
}

/// A mark after the escape is data. Before anything else the escape itself is.
fn escape_mark(grammar: &Grammar, escape: &str, rest: &[u8], out: &mut Vec<u8>) -> usize {
    let tokens = grammar.tokens.iter().map(|spelt| &*spelt.text);
    let mut marks = tokens.chain(grammar.quotes.iter().map(String::as_bytes)).chain([&b"\r"[..], b"\n"]);
    let mark = marks.find(|mark| rest.starts_with(mark));
    out.extend_from_slice(mark.unwrap_or(escape.as_bytes()));
    mark.map_or(0, <[u8]>::len)
}

fn number(text: &[u8], radix: u32, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, len), digit| (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), len + 1))
}
