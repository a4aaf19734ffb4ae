//! Patterns that are only texts to look for, which is many times faster than running a regex.

use memchr::memmem::Finder;

#[derive(Clone, Debug)]
pub(super) struct Plain {
    text: Finder<'static>,
    at_start: bool,
}

impl Plain {
    /// The alternatives of a pattern, if each is text that may be tied to the start.
    pub fn alternatives(source: &str) -> Option<Vec<Self>> {
        let (mut all, mut text, mut at_start, mut letters) = (Vec::new(), String::new(), false, source.chars());
        loop {
            match letters.next() {
                Some('\\') => {
                    text.push(letters.next().filter(|&mark| mark.is_ascii_punctuation() && !"<>".contains(mark))?)
                }
                Some('^') if text.is_empty() => at_start = true,
                Some('.' | '+' | '*' | '?' | '(' | ')' | '[' | '{' | '^' | '$') => return None,
                end @ (Some('|') | None) => {
                    all.push(Self { text: Finder::new(&text).into_owned(), at_start });
                    (text, at_start) = (String::new(), false);
                    if end.is_none() {
                        return Some(all);
                    }
                }
                Some(letter) => text.push(letter),
            }
        }
    }

    pub fn is_match(&self, text: &str) -> bool {
        if self.at_start {
            text.as_bytes().starts_with(self.text.needle())
        } else {
            self.text.find(text.as_bytes()).is_some()
        }
    }
}

#[cfg(test)]
mod tests {
    use regex_lite::Regex;

    use super::Plain;

    #[test]
    fn plain_patterns_match_what_the_regex_does() {
        let (mut random, mut plain) = (fastrand::Rng::with_seed(3), 0);
        let mut made_of = |pieces: &[&str]| -> String {
            (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..3000 {
            let source = made_of(&["a", "b", "é", "|", "^", r"\.", r"\|", r"\\", ".", "$", r"\d"]);
            let Some(alternatives) = Plain::alternatives(&source) else { continue };
            let (regex, text) = (Regex::new(&source).unwrap(), made_of(&["a", "b", "é", "|", ".", "\\", "\n"]));
            assert_eq!(alternatives.iter().any(|one| one.is_match(&text)), regex.is_match(&text), "{source} {text:?}");
            plain += 1;
        }
        assert!(plain > 1000);
    }
}
