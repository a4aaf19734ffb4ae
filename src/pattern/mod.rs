//! Users' regular expressions, which behave as in .NET, Java or Perl although `regex-lite` runs them.

mod plain;
mod translate;

use std::sync::OnceLock;

use plain::Plain;
use regex_lite::{Captures, Regex};
use translate::{Alphabet, translate};

use crate::{Error, ErrorKind, Result, error::shortened};

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    key: String,
    source: String,
    /// Classes such as `\w` are far cheaper with only their ASCII members, which is all that ASCII text needs.
    ascii: Regex,
    unicode: OnceLock<Result<Regex, String>>,
    has_word_boundary: bool,
    plain: Option<Vec<Plain>>,
}

impl Pattern {
    /// `key` is the pattern's path in the spec, for errors.
    pub fn new(key: &str, source: &str) -> Result<Self> {
        let refuse = |problem: String| {
            Error::spec(key, format_args!("the regex {:?} cannot be used: {problem}", shortened(source)))
        };
        let (text, has_word_boundary) = translate(source, Alphabet::Ascii).map_err(refuse)?;
        let ascii = Regex::new(&text).map_err(|error| refuse(error.to_string()))?;
        let plain = Plain::alternatives(source);
        Ok(Self { key: key.into(), source: source.into(), ascii, unicode: OnceLock::new(), has_word_boundary, plain })
    }

    pub fn is_match(&self, text: &str) -> Result<bool> {
        Ok(match &self.plain {
            Some(alternatives) => alternatives.iter().any(|plain| plain.is_match(text)),
            None => self.regex_for(text)?.is_match(text),
        })
    }

    pub fn captures<'t>(&self, text: &'t str) -> Result<Option<Captures<'t>>> {
        Ok(self.regex_for(text)?.captures(text))
    }

    /// The text of the first group, or of the whole match if there are no groups. Empty where nothing matches.
    pub fn extract<'t>(&self, text: &'t str) -> Result<&'t str> {
        let group = usize::from(self.ascii.captures_len() > 1);
        Ok(self.captures(text)?.and_then(|found| found.get(group)).map_or("", |found| found.as_str()))
    }

    /// The name of each group, numbered in place from the whole match on.
    pub fn group_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.ascii.capture_names()
    }

    pub fn regex_for(&self, text: &str) -> Result<&Regex> {
        if text.is_ascii() {
            return Ok(&self.ascii);
        }
        let refuse = |problem: &str| Error::fatal(ErrorKind::Spec, format!("`{}`: {problem}", self.key)).showing(text);
        if self.has_word_boundary && text.chars().any(|letter| !letter.is_ascii() && letter.is_alphanumeric()) {
            return Err(refuse(r"`\b` cannot be used on letters outside ASCII; write `(^|\W)` or `(\W|$)` instead"));
        }
        let compile = || Regex::new(&translate(&self.source, Alphabet::Unicode)?.0).map_err(|error| error.to_string());
        self.unicode.get_or_init(compile).as_ref().map_err(|problem| refuse(problem))
    }
}

/// Text with `$1`, `${name}`, `$&` and `$$`. A number ends at its last digit, so `$1_raw` is group 1 and then text.
#[derive(Clone, Debug)]
pub(crate) struct Replacement(Vec<(String, Option<usize>)>);

impl Replacement {
    pub fn new(key: &str, text: &str, pattern: &Pattern) -> Result<Self> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let word = after.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(after.len());
            let names_group = |word: &str| pattern.group_names().any(|name| name == Some(word));
            let (group, after) = match braced {
                Some(braced) => braced,
                None if digits > 0 => after.split_at(digits),
                None if after.starts_with('&') => ("0", &after[1..]),
                None if names_group(&after[..word]) => after.split_at(word),
                None => {
                    parts.push((format!("{before}$"), None));
                    rest = after.strip_prefix('$').unwrap_or(after);
                    continue;
                }
            };
            let mut groups = pattern.group_names().enumerate();
            let (number, _) = groups
                .find(|&(number, name)| name == Some(group) || group.parse() == Ok(number))
                .ok_or_else(|| Error::spec(key, format_args!("`{}` has no group {group:?}", pattern.key)))?;
            parts.push((before.into(), Some(number)));
            rest = after;
        }
        parts.push((rest.into(), None));
        Ok(Self(parts))
    }

    pub fn expand(&self, found: &Captures<'_>) -> String {
        let group =
            |number: Option<usize>| number.and_then(|number| found.get(number)).map_or("", |text| text.as_str());
        self.0.iter().flat_map(|(text, number)| [text, group(*number)]).collect()
    }
}
