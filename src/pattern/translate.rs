//! Rewrites a regex for `regex-lite`, and refuses what that would silently read otherwise.

use std::{
    collections::BTreeMap,
    fmt::Write,
    str::Chars,
    sync::{Mutex, PoisonError},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Ascii,
    Unicode,
}

/// Returns the rewritten regex and whether it tests for a word boundary.
pub(super) fn translate(source: &str, alphabet: Alphabet) -> Result<(String, bool), String> {
    let mut translator =
        Translator { rest: source.chars(), out: String::new(), alphabet, any_case: vec![false], word_boundary: false };
    translator.run()?;
    Ok((translator.out, translator.word_boundary))
}

struct Translator<'s> {
    rest: Chars<'s>,
    out: String,
    alphabet: Alphabet,
    /// Whether `(?i)` holds, for each open group.
    any_case: Vec<bool>,
    word_boundary: bool,
}

enum Escaped {
    Character(char),
    /// Ranges, to go between brackets.
    Class(String),
    Assertion(&'static str),
}

impl Translator<'_> {
    fn run(&mut self) -> Result<(), String> {
        while let Some(next) = self.rest.next() {
            match next {
                '\\' => match self.escaped()? {
                    Escaped::Character(letter) => self.bracketed(|this| this.range(letter, letter)),
                    Escaped::Class(ranges) => self.bracketed(|this| this.out.push_str(&ranges)),
                    Escaped::Assertion(text) => self.out.push_str(text),
                },
                '[' => self.class()?,
                '(' => self.group()?,
                ')' => {
                    self.any_case.truncate((self.any_case.len() - 1).max(1));
                    self.out.push(')');
                }
                '{' if !self.at_count() => self.out.push_str(r"\{"),
                '*' | '+' | '?' if self.rest.as_str().starts_with('+') => {
                    return Err("possessive quantifiers are not supported".into());
                }
                _ if next.is_ascii() => self.out.push(next),
                _ => self.bracketed(|this| this.range(next, next)),
            }
        }
        Ok(())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.as_str().strip_prefix(prefix).map(|rest| self.rest = rest.chars()).is_some()
    }

    fn until(&mut self, end: char) -> Result<String, String> {
        let (inside, rest) = self.rest.as_str().split_once(end).ok_or(format!("a `{end}` is missing"))?;
        self.rest = rest.chars();
        Ok(inside.into())
    }

    fn at_count(&self) -> bool {
        let count = self.rest.as_str().split_once('}').map_or("", |(count, _)| count);
        count.starts_with(|first: char| first.is_ascii_digit())
            && count.bytes().all(|b| b.is_ascii_digit() || b == b',')
    }

    fn bracketed(&mut self, write: impl FnOnce(&mut Self)) {
        self.out.push('[');
        write(self);
        self.out.push(']');
    }

    fn group(&mut self) -> Result<(), String> {
        let mut any_case = self.any_case.last() == Some(&true);
        if self.eat("?#") {
            return self.until(')').map(drop);
        } else if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.eat(opening)) {
            return Err("look-around is not supported".into());
        } else if let Some((_, end)) = [("?<", '>'), ("?P<", '>'), ("?'", '\'')].iter().find(|(open, _)| self.eat(open))
        {
            let name = self.until(*end)?;
            if name.contains('-') {
                return Err("balancing groups are not supported".into());
            }
            self.out.push_str(&format!("(?P<{name}>"));
        } else if self.eat("?") {
            let flags: String = self.rest.clone().take_while(|flag| "imsx-".contains(*flag)).collect();
            self.eat(&flags);
            let end = self.rest.next().filter(|end| matches!(end, ':' | ')'));
            let end = end.ok_or("atomic groups, conditions and flags other than `imsx` are not supported")?;
            if let Some(at) = flags.find('i') {
                any_case = !flags[..at].contains('-');
            }
            self.out.push_str(&format!("(?{flags}{end}"));
            if end == ')' {
                self.any_case.pop();
            }
        } else {
            self.out.push('(');
        }
        self.any_case.push(any_case);
        Ok(())
    }

    fn class(&mut self) -> Result<(), String> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        let mut first = true;
        while std::mem::take(&mut first) || !self.eat("]") {
            if self.eat("-[") || self.eat("&&") {
                return Err("operations on classes are not supported".into());
            }
            if self.eat("[:") {
                let name = self.until(']')?;
                self.out.push_str(&format!("[:{name}]"));
                continue;
            }
            match self.member()? {
                Escaped::Character(low) if !self.rest.as_str().starts_with("-]") && self.eat("-") => {
                    match self.member()? {
                        Escaped::Character(high) => self.range(low, high),
                        _ => return Err("a range must end in one character".into()),
                    }
                }
                Escaped::Character(letter) => self.range(letter, letter),
                Escaped::Class(ranges) => self.out.push_str(&ranges),
                Escaped::Assertion(text) => return Err(format!("`{text}` cannot stand in a class")),
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn member(&mut self) -> Result<Escaped, String> {
        match self.rest.next().ok_or("a `]` is missing")? {
            '\\' => self.escaped(),
            letter => Ok(Escaped::Character(letter)),
        }
    }

    /// Writes a range for a class, with the other case of its letters where `regex-lite` would not know it.
    fn range(&mut self, low: char, high: char) {
        write_range(&mut self.out, low, high);
        if self.any_case.last() == Some(&true) && self.alphabet == Alphabet::Unicode {
            for letter in low.max('\u{80}')..=high.min('\u{1FFFF}') {
                let (upper, lower) = (letter.to_uppercase(), letter.to_lowercase());
                let others = [(upper.len() == 1).then(|| upper.last()), (lower.len() == 1).then(|| lower.last())];
                for other in others.into_iter().flatten().flatten().filter(|other| !(low..=high).contains(other)) {
                    write_range(&mut self.out, other, other);
                }
            }
        }
    }

    fn escaped(&mut self) -> Result<Escaped, String> {
        let letter = self.rest.next().ok_or("it ends in a backslash")?;
        let property = match letter {
            'p' | 'P' if self.eat("{") => self.until('}')?,
            'p' | 'P' => self.rest.by_ref().take(1).collect(),
            _ => String::new(),
        };
        let test: fn(char) -> bool = match letter {
            'w' | 'W' => |c| c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c),
            's' | 'S' => char::is_whitespace,
            'd' | 'D' => |c| c.is_ascii_digit(),
            'p' | 'P' => match property.as_str() {
                "L" => char::is_alphabetic,
                "Lu" => char::is_uppercase,
                "Ll" => char::is_lowercase,
                "N" => char::is_numeric,
                "Nd" => |c| c.is_ascii_digit(),
                other => return Err(format!("of the Unicode classes only L, Lu, Ll, N and Nd are known, not {other}")),
            },
            _ => return self.escaped_single(letter),
        };
        let list = || self.ranges_where(|member| test(member) != letter.is_ascii_uppercase());
        if self.alphabet == Alphabet::Ascii {
            return Ok(Escaped::Class(list()));
        }
        // Listing a class over all of Unicode takes milliseconds, which a folder of small files would pay each time.
        static LISTED: Mutex<BTreeMap<(char, String), String>> = Mutex::new(BTreeMap::new());
        let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Escaped::Class(listed.entry((letter, property)).or_insert_with(list).clone()))
    }

    fn escaped_single(&mut self, letter: char) -> Result<Escaped, String> {
        self.word_boundary |= matches!(letter, 'b' | 'B');
        Ok(Escaped::Character(match letter {
            'b' => return Ok(Escaped::Assertion(r"\b")),
            'B' => return Ok(Escaped::Assertion(r"\B")),
            'A' => return Ok(Escaped::Assertion(r"\A")),
            'z' | 'Z' => return Ok(Escaped::Assertion(r"\z")),
            't' => '\t',
            'n' => '\n',
            'r' => '\r',
            'f' => '\x0C',
            'v' => '\x0B',
            'e' => '\x1B',
            '0' => '\0',
            'x' | 'u' => {
                let count = if letter == 'x' { 2 } else { 4 };
                let hex = if self.eat("{") { self.until('}')? } else { self.rest.by_ref().take(count).collect() };
                u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32).ok_or(format!("{hex:?} is no character"))?
            }
            '1'..='9' | 'k' => return Err("back-references are not supported".into()),
            _ if letter.is_ascii_alphanumeric() => return Err(format!("`\\{letter}` is not supported")),
            _ => letter,
        }))
    }

    fn ranges_where(&self, test: impl Fn(char) -> bool) -> String {
        // The last character examined stands for all that follow it.
        let last = if self.alphabet == Alphabet::Ascii { '\u{80}' } else { '\u{33480}' };
        let (mut ranges, mut open) = (String::new(), None);
        for member in '\0'..=last {
            if test(member) {
                open = Some((open.map_or(member, |(low, _)| low), member));
            } else if let Some((low, high)) = open.take() {
                write_range(&mut ranges, low, high);
            }
        }
        if let Some((low, _)) = open {
            write_range(&mut ranges, low, char::MAX);
        }
        ranges
    }
}

fn write_range(out: &mut String, low: char, high: char) {
    // Under `(?i)`, `regex-lite` takes an escaped letter for a class, which cannot end a range.
    let spell = |end: char| if end.is_alphabetic() { end.to_string() } else { format!(r"\x{{{:X}}}", u32::from(end)) };
    let _ = write!(out, "{}-{}", spell(low), spell(high));
}
