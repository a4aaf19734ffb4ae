//! Cuts a schema into tokens.

use super::number;
use crate::{Error, ErrorKind, Result};

/// The longest first.
const SIGNS: [&str; 50] = [
    ">>>=", "===", "!==", ">>>", "<<=", ">>=", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "<<", ">>", "=>", "**", "{", "}", "(", ")", "[", "]", ";", ",", "<", ">", "+", "-", "*",
    "/", "%", "&", "|", "^", "!", "~", "?", ":", "=", ".",
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Class {
    Word,
    Sign,
    Number(f64),
    Text(String),
    #[default]
    End,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Token<'s> {
    pub class: Class,
    /// As it is written.
    pub text: &'s str,
    pub place: Place,
    pub starts_line: bool,
    start: usize,
}

impl Token<'_> {
    #[cold]
    pub fn refuse(&self, problem: impl std::fmt::Display) -> Error {
        let error = match self.class {
            Class::End => Error::fatal(ErrorKind::Spec, format!("the schema ends too early: {problem}")),
            _ => Error::fatal(ErrorKind::Spec, format!("in the schema, {problem}")).showing(self.text),
        };
        error.at_line(self.place.line.into()).at_column(self.place.column as usize - 1, None)
    }
}

pub(super) struct Lexer<'s> {
    source: &'s str,
    at: usize,
    place: Place,
}

fn ends_line(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, at: 0, place: Place { line: 1, column: 1 } }
    }

    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn bump(&mut self) -> Option<char> {
        let letter = self.rest().chars().next()?;
        self.at += letter.len_utf8();
        self.place.column += 1;
        if ends_line(letter) && !(letter == '\r' && self.rest().starts_with('\n')) {
            self.place = Place { line: self.place.line + 1, column: 1 };
        }
        Some(letter)
    }

    fn take(&mut self, bytes: usize) -> &'s str {
        let start = self.at;
        while self.at < start + bytes && self.bump().is_some() {}
        &self.source[start..self.at]
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest().find(|letter| !test(letter)).unwrap_or(self.rest().len()))
    }

    pub fn next(&mut self) -> Result<Token<'s>> {
        let (line, is_first) = (self.place.line, self.at == 0);
        let starts_line = loop {
            self.take_while(number::is_space);
            let (rest, starts_line) = (self.rest(), is_first || self.place.line > line);
            if rest.starts_with("//") || (starts_line && rest.starts_with('#')) {
                self.take_while(|letter| !ends_line(letter));
            } else if let Some(len) = rest.strip_prefix("/*").and_then(|inside| inside.find("*/")) {
                self.take(len + 4);
            } else {
                break starts_line;
            }
        };
        let (start, place) = (self.at, self.place);
        let class = self.class();
        let token = Token { class: Class::Sign, text: &self.source[start..self.at], place, starts_line, start };
        class.map_err(|problem| token.refuse(problem)).map(|class| Token { class, ..token })
    }

    fn class(&mut self) -> Result<Class, &'static str> {
        let rest = self.rest();
        match rest.as_bytes() {
            [] => Ok(Class::End),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number().map(Class::Number),
            [b'"' | b'\'', ..] => self.text().map(Class::Text),
            [b'/', b'*', ..] => {
                self.take(2);
                Err("this comment is never closed")
            }
            _ if !self.take_while(in_word).is_empty() => Ok(Class::Word),
            _ => {
                let sign = SIGNS.iter().find(|sign| rest.starts_with(**sign));
                self.take(sign.map_or(1, |sign| sign.len()));
                sign.map(|_| Class::Sign).ok_or("this character is not supported")
            }
        }
    }

    fn number(&mut self) -> Result<f64, &'static str> {
        let start = self.at;
        self.take(number::decimal_len(self.rest()));
        self.take_while(in_word);
        let text = &self.source[start..self.at];
        match text.as_bytes() {
            [b'0', b'0'..=b'9', ..] => Err("a leading zero makes a number octal; leave it out"),
            _ => Some(number::from_text(text)).filter(|number| !number.is_nan()).ok_or("this is no number"),
        }
    }

    fn text(&mut self) -> Result<String, &'static str> {
        const UNCLOSED: &str = "this text has no closing quote";
        let (quote, mut units) = (self.bump(), Vec::new());
        loop {
            let letter = match self.bump().filter(|letter| !matches!(letter, '\n' | '\r')).ok_or(UNCLOSED)? {
                letter if Some(letter) == quote => break,
                '\\' => match self.bump().ok_or(UNCLOSED)? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\x08',
                    'f' => '\x0C',
                    'v' => '\x0B',
                    '0' if !self.rest().starts_with(|next: char| next.is_ascii_digit()) => '\0',
                    '0'..='9' => return Err("octal escapes are not supported; use `\\x`"),
                    escape @ ('x' | 'u') => {
                        let digits = self.take(if escape == 'x' { 2 } else { 4 });
                        let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
                        units.push(unit.ok_or("an escape in this text lacks hexadecimal digits")?);
                        continue;
                    }
                    end if ends_line(end) => {
                        self.take(usize::from(end == '\r' && self.rest().starts_with('\n')));
                        continue;
                    }
                    other => other,
                },
                letter => letter,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
        String::from_utf16(&units).map_err(|_| "this text holds half of a surrogate pair")
    }

    /// Reads on from a slash, the last token, that turns out to open a regex.
    pub fn regex(&mut self, slash: &Token<'s>) -> Result<Token<'s>> {
        let mut in_class = false;
        loop {
            match self.bump().filter(|&letter| !ends_line(letter)) {
                None => return Err(slash.refuse("this regex has no closing slash")),
                Some('/') if !in_class => break,
                Some('\\') => _ = self.bump(),
                Some(bracket @ ('[' | ']')) => in_class = bracket == '[',
                Some(_) => {}
            }
        }
        self.take_while(in_word);
        Ok(Token { text: &self.source[slash.start..self.at], ..slash.clone() })
    }
}
