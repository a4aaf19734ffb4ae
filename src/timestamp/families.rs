//! Compiles strftime, .NET, Java and Moment patterns to the matcher's items.

use super::{
    matcher::{Item, Number},
    shape::Field,
};

type Compiled = Result<Vec<Item>, String>;

#[derive(Default)]
struct Builder {
    items: Vec<Item>,
}

impl Builder {
    fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    fn text(&mut self, text: &str) {
        for letter in text.chars() {
            match (self.items.last_mut(), letter.is_whitespace()) {
                (Some(Item::Spaces), true) => {}
                (_, true) => self.push(Item::Spaces),
                (Some(Item::Text(text)), false) => text.push(letter),
                (_, false) => self.push(Item::Text(letter.into())),
            }
        }
    }

    fn digits(&mut self, field: Field, least: usize, most: usize) {
        let number = Number { field, least, most };
        match self.items.last_mut() {
            Some(Item::Numbers(adjacent)) => adjacent.push(number),
            _ => self.push(Item::Numbers(vec![number])),
        }
    }

    fn number(&mut self, field: Field) {
        match field {
            Field::Year => self.digits(field, 4, 4),
            Field::DayOfYear | Field::Millis => self.digits(field, 1, 3),
            Field::Ignored => self.digits(field, 1, 1),
            _ => self.digits(field, 1, 2),
        }
    }

    fn short_year(&mut self, first_year: u32) {
        self.items.insert(0, Item::Century(first_year));
        self.digits(Field::Year, 1, 2);
    }

    fn month(&mut self, letters: usize) {
        if letters <= 2 { self.number(Field::Month) } else { self.push(Item::MonthName) }
    }

    /// The letters that .NET, Java and Moment agree on. False for any other.
    fn common(&mut self, letter: char, count: usize) -> bool {
        match letter {
            'M' => self.month(count),
            'H' | 'h' => self.number(Field::Hour),
            'm' => self.number(Field::Minute),
            's' => self.number(Field::Second),
            _ => return false,
        }
        true
    }
}

/// Takes a run of one letter off the pattern. Returns the letter, its count and the run.
fn take_run<'p>(rest: &mut &'p str) -> Option<(char, usize, &'p str)> {
    let letter = rest.chars().next()?;
    let len = if letter.is_ascii_alphabetic() {
        rest.len() - rest.trim_start_matches(letter).len()
    } else {
        letter.len_utf8()
    };
    let run;
    (run, *rest) = rest.split_at(len);
    Some((letter, len, run))
}

fn take_until<'p>(rest: &mut &'p str, end: char) -> Result<&'p str, String> {
    let inside;
    (inside, *rest) = rest.split_once(end).ok_or(format!("a closing `{end}` is missing"))?;
    Ok(inside)
}

fn take_one<'p>(rest: &mut &'p str) -> &'p str {
    let one;
    (one, *rest) = rest.split_at(rest.ceil_char_boundary(1));
    one
}

pub(super) fn strftime(pattern: &str) -> Compiled {
    fn add(out: &mut Builder, mut rest: &str) -> Result<(), String> {
        while let Some((text, after)) = rest.split_once('%') {
            out.text(text);
            // Flags for padding change nothing in reading.
            rest = after.trim_start_matches(['-', '_', '0', ':', '#']);
            let whole =
                [".f", ".3f", ".6f", ".9f", "3f", "6f", "9f", "3L"].into_iter().find(|whole| rest.starts_with(whole));
            let directive;
            (directive, rest) = rest.split_at(whole.map_or(rest.ceil_char_boundary(1), str::len));
            match directive {
                "Y" => out.number(Field::Year),
                "y" => out.short_year(1969),
                "m" => out.number(Field::Month),
                "d" | "e" => out.number(Field::Day),
                "j" => out.number(Field::DayOfYear),
                "H" | "I" | "k" | "l" => out.number(Field::Hour),
                "M" => out.number(Field::Minute),
                "S" => out.number(Field::Second),
                "3L" => out.number(Field::Millis),
                "u" | "w" => out.number(Field::Ignored),
                "f" | "3f" | "6f" | "9f" => out.push(Item::Fraction(1)),
                ".f" | ".3f" | ".6f" | ".9f" => out.push(Item::MarkedFraction),
                "p" | "P" => out.push(Item::Meridiem),
                "b" | "B" | "h" => out.push(Item::MonthName),
                "a" | "A" => out.push(Item::WeekdayName(3)),
                "z" => out.push(Item::Offset),
                "Z" => out.push(Item::ZoneName),
                "*" => out.push(Item::Rest),
                "F" => add(out, "%Y-%m-%d")?,
                "D" => add(out, "%m/%d/%y")?,
                "T" => add(out, "%H:%M:%S")?,
                "R" => add(out, "%H:%M")?,
                "t" | "n" => out.text(" "),
                "%" => out.text("%"),
                "s" => return Err("for `%s`, set `time.epoch` instead".into()),
                other => return Err(format!("`%{other}` is not known")),
            }
        }
        out.text(rest);
        Ok(())
    }
    if !pattern.contains('%') {
        return Err(r#"a plain pattern is strftime, such as "%d.%m.%Y"; put another in {"dotnet": …}, {"java": …} or {"moment": …}"#.into());
    }
    let mut out = Builder::default();
    add(&mut out, pattern)?;
    Ok(out.items)
}

pub(super) fn dotnet(pattern: &str) -> Compiled {
    let mut rest = match pattern {
        "o" | "O" => "yyyy-MM-ddTHH:mm:ss.fffffffK",
        "s" => "yyyy-MM-ddTHH:mm:ss",
        "u" => "yyyy-MM-dd HH:mm:ssZ",
        "r" | "R" => "ddd, dd MMM yyyy HH:mm:ss zzz",
        "g" => "MM/dd/yyyy HH:mm",
        "G" => "MM/dd/yyyy HH:mm:ss",
        "d" => "MM/dd/yyyy",
        "D" => "dddd, dd MMMM yyyy",
        "f" => "dddd, dd MMMM yyyy HH:mm",
        "F" => "dddd, dd MMMM yyyy HH:mm:ss",
        _ if pattern.chars().count() == 1 => return Err("this standard format gives no whole date".into()),
        _ => pattern,
    };
    let mut out = Builder::default();
    while let Some((letter, count, run)) = take_run(&mut rest) {
        match (letter, count) {
            _ if out.common(letter, count) => {}
            ('y', ..=2) => out.short_year(1950),
            ('y', _) => out.number(Field::Year),
            ('d', ..=2) => out.number(Field::Day),
            ('d', _) => out.push(Item::WeekdayName(3)),
            ('f', _) => out.push(Item::Fraction(1)),
            ('F', _) => out.push(Item::Fraction(0)),
            ('.', _) if rest.starts_with('F') => {
                take_run(&mut rest);
                out.push(Item::MarkedFraction);
            }
            ('t', _) => out.push(Item::Meridiem),
            ('z', _) => out.push(Item::Offset),
            ('K', _) => out.push(Item::Optional(vec![Item::Offset])),
            ('Z', _) => out.items.extend([Item::Text(run.into()), Item::Utc]),
            ('g', _) => return Err("eras are not supported".into()),
            ('\'' | '"', _) => out.text(take_until(&mut rest, letter)?),
            ('\\', _) => out.text(take_one(&mut rest)),
            ('%', _) => {}
            _ => out.text(run),
        }
    }
    Ok(out.items)
}

pub(super) fn java(mut rest: &str) -> Compiled {
    const DEEPEST: usize = 8;
    let (mut out, mut outer) = (Builder::default(), Vec::new());
    while let Some((letter, count, run)) = take_run(&mut rest) {
        match (letter, count) {
            _ if out.common(letter, count) => {}
            ('y' | 'Y' | 'u', 2) => out.short_year(2000),
            ('y' | 'Y' | 'u', _) => out.number(Field::Year),
            ('L', _) => out.month(count),
            ('d', _) => out.number(Field::Day),
            ('D', _) => out.number(Field::DayOfYear),
            ('e' | 'c', ..=2) => out.number(Field::Ignored),
            ('E' | 'e' | 'c', _) => out.push(Item::WeekdayName(3)),
            ('k' | 'K', _) => out.number(Field::Hour),
            // Fewer digits are a fraction to one of Java's parsers and a count to the other.
            ('S', _) => out.push(Item::Fraction(count)),
            ('a', _) => out.push(Item::Meridiem),
            ('X' | 'x' | 'Z' | 'O', _) => out.push(Item::Offset),
            ('z' | 'V', _) => out.push(Item::ZoneName),
            ('\'', _) => {
                let mut text = take_until(&mut rest, '\'')?.to_owned();
                while let Some(after) = rest.strip_prefix('\'') {
                    rest = after;
                    text = format!("{text}'{}", take_until(&mut rest, '\'')?);
                }
                out.text(if text.is_empty() { "'" } else { &text });
            }
            ('[', _) if outer.len() < DEEPEST => outer.push(std::mem::take(&mut out)),
            ('[', _) => return Err("optional sections nest too deeply".into()),
            (']', _) => {
                let inner = std::mem::replace(&mut out, outer.pop().ok_or("a `]` has no `[`")?);
                out.push(Item::Optional(inner.items));
            }
            _ if letter.is_ascii_alphabetic() && letter != 'T' => {
                return Err(format!("the letter `{letter}` is not supported"));
            }
            _ => out.text(run),
        }
    }
    if outer.is_empty() { Ok(out.items) } else { Err("a closing `]` is missing".into()) }
}

pub(super) fn moment(mut rest: &str) -> Compiled {
    let mut out = Builder::default();
    while let Some((letter, count, run)) = take_run(&mut rest) {
        match (letter, count) {
            _ if out.common(letter, count) => {}
            ('Y' | 'y', 2) => out.short_year(1969),
            ('Y' | 'y', _) => out.number(Field::Year),
            ('D', ..=2) => out.number(Field::Day),
            ('D', _) => out.number(Field::DayOfYear),
            ('o', 1) if matches!(out.items.last(), Some(Item::Numbers(_))) => out.push(Item::OrdinalEnding),
            ('d' | 'E' | 'e', 1) => out.number(Field::Ignored),
            ('d', _) => out.push(Item::WeekdayName(count.min(3))),
            ('k', _) => out.number(Field::Hour),
            ('S', _) => out.push(Item::Fraction(1)),
            ('a' | 'A', _) => out.push(Item::Meridiem),
            ('Z', _) => out.push(Item::Offset),
            ('z', _) => out.push(Item::ZoneName),
            ('X' | 'x', _) => return Err(format!("for `{letter}`, set `time.epoch` instead")),
            ('w' | 'W' | 'g' | 'G' | 'Q' | 'L' | 'l' | 'N', _) => {
                return Err(format!("the letter `{letter}` is not supported"));
            }
            ('[', _) => out.text(take_until(&mut rest, ']')?),
            ('\'', _) => out.text(take_until(&mut rest, '\'')?),
            ('\\', _) => out.text(take_one(&mut rest)),
            _ => out.text(run),
        }
    }
    Ok(out.items)
}

/// The fields that the items can give, a month's name as `Month`.
pub(super) fn fields(items: &[Item]) -> Vec<Field> {
    let of_item = |item: &Item| match item {
        Item::Numbers(numbers) => numbers.iter().map(|number| number.field).collect(),
        Item::MonthName => vec![Field::Month],
        Item::Optional(inner) => fields(inner),
        _ => Vec::new(),
    };
    items.iter().flat_map(of_item).collect()
}

/// Refuses the slips that would otherwise give a plausible wrong time, such as minutes in place of the month.
pub(super) fn check(items: &[Item]) -> Result<(), String> {
    let required: Vec<_> = items.iter().filter(|item| !matches!(item, Item::Optional(_))).cloned().collect();
    let (all, required) = (fields(items), fields(&required));
    let has = |field| all.contains(&field);
    let twice =
        required.iter().enumerate().find(|&(at, field)| *field != Field::Ignored && required[..at].contains(field));
    match twice {
        Some((_, field)) => {
            Err(format!("it has the {} twice; mind the case of its letters", format!("{field:?}").to_lowercase()))
        }
        None if !has(Field::Year) => Err("it has no year; add one to the cell's text with `time.text`".into()),
        None if has(Field::Day) && !has(Field::Month) => {
            Err("it has a day and no month; mind the case of its letters".into())
        }
        None if has(Field::Minute) && !has(Field::Hour) => {
            Err("it has minutes and no hour; mind the case of its letters".into())
        }
        None => Ok(()),
    }
}

/// The items with day and month swapped.
pub(super) fn mirrored(items: &[Item]) -> Vec<Item> {
    let swap = |number: &Number| match number.field {
        Field::Day => Number { field: Field::Month, ..*number },
        Field::Month => Number { field: Field::Day, ..*number },
        _ => *number,
    };
    let mirror = |item: &Item| match item {
        Item::Numbers(numbers) => Item::Numbers(numbers.iter().map(swap).collect()),
        Item::Optional(inner) => Item::Optional(mirrored(inner)),
        other => other.clone(),
    };
    items.iter().map(mirror).collect()
}
