//! The one matcher that the patterns of all families compile to.

use super::{
    cursor::Cursor,
    shape::{Field, Place, Shape, ZoneMark},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub field: Field,
    pub least: usize,
    pub most: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Item {
    Text(String),
    Spaces,
    /// Numbers with nothing between them.
    Numbers(Vec<Number>),
    /// Marks the year as one of two digits, the first that it can stand for being this.
    Century(u32),
    /// Digits, at least this many.
    Fraction(usize),
    /// A point or comma and digits, or nothing.
    MarkedFraction,
    MonthName,
    /// At least this many letters.
    WeekdayName(usize),
    OrdinalEnding,
    Meridiem,
    Offset,
    ZoneName,
    /// Text that says that the time is UTC.
    Utc,
    Optional(Vec<Item>),
    Rest,
}

/// The shape of `text`, if all of it matches.
pub(super) fn shape_of(items: &[Item], text: &str) -> Option<Shape> {
    let (mut cursor, mut shape) = (Cursor::new(text), Shape::default());
    read(items, &mut cursor, &mut shape)?;
    cursor.is_done().then_some(shape)
}

fn read(items: &[Item], cursor: &mut Cursor<'_>, shape: &mut Shape) -> Option<()> {
    for (position, item) in items.iter().enumerate() {
        match item {
            Item::Text(text) => cursor.eat(text).then_some(())?,
            Item::Spaces => drop(cursor.spaces()),
            Item::Numbers(numbers) => {
                read_numbers(numbers, cursor, shape)?;
                // Otherwise a pattern would take 20 from 2024 for the year, and the rest for something else.
                let takes_digits = |next: &Item| match next {
                    Item::Text(text) => text.starts_with(|first: char| first.is_ascii_digit()),
                    Item::Optional(inner) => {
                        matches!(inner.first(), Some(Item::Numbers(_) | Item::Fraction(_) | Item::Century(_)))
                    }
                    _ => matches!(next, Item::Fraction(_)),
                };
                (!cursor.at_digit() || items.get(position + 1).is_some_and(takes_digits)).then_some(())?;
            }
            Item::Century(first_year) => shape.first_year = Some(*first_year),
            Item::Fraction(least) => {
                shape[Field::Fraction] = Some(cursor.digits(usize::MAX)).filter(|run| run.len() >= *least)?
            }
            Item::MarkedFraction => shape[Field::Fraction] = cursor.fraction().unwrap_or_default(),
            Item::MonthName => shape.month_name = Some(cursor.month_name()?),
            Item::WeekdayName(least) => shape.weekday = Some(cursor.weekday_name(*least)?),
            Item::OrdinalEnding => cursor.ordinal_ending().then_some(())?,
            Item::Meridiem => shape.afternoon = Some(cursor.meridiem(true)?),
            Item::Offset => {
                let named_utc = cursor.eat("GMT") || cursor.eat("UTC");
                shape.zone = ZoneMark::Offset(cursor.offset().or(named_utc.then_some(0))?);
            }
            Item::ZoneName => {
                let mark = cursor.zone()?;
                // An offset beside a name is the more exact of the two.
                if shape.zone == ZoneMark::Absent {
                    shape.zone = mark;
                }
            }
            Item::Utc => shape.zone = ZoneMark::Offset(0),
            Item::Optional(inner) => {
                let mut tried = *shape;
                if cursor.attempt(|cursor| read(inner, cursor, &mut tried)).is_some() {
                    *shape = tried;
                }
            }
            Item::Rest => cursor.at = cursor.text.len(),
        }
    }
    Some(())
}

/// Fills the numbers from the right, so that `%H%M` reads `5` as 00:05.
fn read_numbers(numbers: &[Number], cursor: &mut Cursor<'_>, shape: &mut Shape) -> Option<()> {
    cursor.spaces();
    let Place { start, mut end } = cursor.digits(numbers.iter().map(|number| number.most).sum());
    (start < end).then_some(())?;
    for number in numbers.iter().rev() {
        let len = number.most.min(end - start);
        let may_be_absent = matches!(number.field, Field::Hour | Field::Minute | Field::Second);
        // A year that lacks a digit between other numbers means that some other number does.
        let least = if number.field == Field::Year && numbers.len() > 1 { number.most } else { number.least };
        (len >= least || (len == 0 && may_be_absent)).then_some(())?;
        shape[number.field] = Place { start: end - len, end };
        end -= len;
    }
    Some(())
}
