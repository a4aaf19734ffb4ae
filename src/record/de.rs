//! A record as a serde deserializer.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor, value::BorrowedStrDeserializer},
};

use super::Record;
use crate::{
    Error, ErrorKind,
    block::{CellKind, trim},
    decimal::plain_digits,
    spec::ValueType,
    table::loose,
    texts::Texts,
    value::{Marks, parse_bool_or_bit},
};

/// Keeps serde's trait off the public error type.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Fault(Error);

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Value, message.to_string()))
    }
}

type Result<T> = std::result::Result<T, Fault>;

#[inline]
pub(super) fn deserialize<'r, T: Deserialize<'r>>(record: Record<'r>) -> crate::Result<T> {
    let mut fields = Fields {
        record,
        next: 0,
        len: record.len(),
        depth: 0,
        by_name: false,
        keys: Cow::Borrowed(record.shared.names()),
    };
    let value = T::deserialize(&mut fields).map_err(|Fault(error)| error)?;
    match (fields.next..fields.len).find(|&position| record.get(position).is_some_and(|field| !field.trim().is_empty()))
    {
        Some(position) => Err(fields
            .blame(Error::new(ErrorKind::Width, "the record has more fields than the type takes"), position)
            .0),
        None => Ok(value),
    }
}

struct Fields<'r> {
    record: Record<'r>,
    next: usize,
    len: usize,
    /// How many containers are open.
    depth: usize,
    by_name: bool,
    keys: Cow<'r, Texts>,
}

impl<'r> Fields<'r> {
    #[cold]
    fn blame(&self, error: Error, position: usize) -> Fault {
        match error.column() {
            Some(_) => Fault(error),
            None => Fault(self.record.shared.columns.blame(error.showing(self.record.row.cell(position)), position)),
        }
    }

    /// Takes the next field, and blames it for what `read` fails with.
    #[inline(always)]
    fn take<T>(&mut self, read: impl FnOnce(&'r str, Marks) -> Result<T>) -> Result<T> {
        let position = self.next;
        if position >= self.len {
            return Err(Fault(Error::new(ErrorKind::Width, "the record has fewer fields than the type needs")));
        }
        self.next += 1;
        let (row, mut marks) = (self.record.row, self.record.shared.marks);
        let cell = row.span(position);
        if marks != Marks::PLAIN && row.kind_of(cell) == CellKind::Number {
            marks = Marks::PLAIN;
        }
        read(row.text_of(cell), marks).map_err(|Fault(error)| self.blame(error, position))
    }

    /// The same for a field of `f32` or `f64`.
    #[inline(always)]
    fn take_float<T>(&mut self, value_type: ValueType, visit: impl FnOnce(f64) -> Result<T>) -> Result<T> {
        let (position, mut known) = (self.next, self.record.shared.floats.get(self.record.row, self.next));
        if value_type == ValueType::F32 {
            known = known.and_then(|float| value_type.stored_of_float(float, 0)).map(|(_, bits)| f64::from_bits(bits));
        }
        let Some(float) = known else { return self.take(|text, marks| visit(float(text, marks, value_type)?)) };
        self.next += 1;
        visit(float).map_err(|Fault(error)| self.blame(error, position))
    }

    #[inline]
    fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.by_name {
            return Err(de::Error::custom("a field that is read by name must be a single value"));
        }
        self.depth += 1;
        let value = visit(self);
        self.depth -= 1;
        value
    }

    fn has_names(&self) -> bool {
        self.depth == 0 && !self.record.shared.names().is_empty()
    }
}

#[inline(never)]
fn float(text: &str, marks: Marks, value_type: ValueType) -> Result<f64> {
    if trim(text).eq_ignore_ascii_case("nan") {
        return Ok(f64::NAN);
    }
    let float = value_type.read(trim(text), marks).ok().and_then(|value| value.as_f64());
    float.ok_or_else(|| de::Error::custom("this is no number that the type holds; check `values.decimal`"))
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
            self.take(|text, marks| visit_integer(text, marks, visitor))
        }
    )*};
}

#[inline]
fn visit_integer<'r, V: Visitor<'r>>(text: &str, marks: Marks, visitor: V) -> Result<V::Value> {
    if let Some(number) = plain_digits(text.as_bytes()) {
        return visitor.visit_u64(number);
    }
    let number = trim(text).parse().ok().or_else(|| marks.integer(trim(text)));
    match number.map(|number: i128| (i64::try_from(number), u64::try_from(number), number)) {
        Some((Ok(number), ..)) => visitor.visit_i64(number),
        Some((_, Ok(number), _)) => visitor.visit_u64(number),
        Some((.., number)) => visitor.visit_i128(number),
        None => visitor.visit_u128(trim(text).parse().map_err(|_| de::Error::custom("this is no whole number"))?),
    }
}

impl<'r> Deserializer<'r> for &mut Fields<'r> {
    type Error = Fault;

    /// A field is a number or a boolean only if nothing is lost by that, so `007` stays text.
    fn deserialize_any<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        match self.depth {
            0 if self.has_names() => self.deserialize_map(visitor),
            0 => self.deserialize_seq(visitor),
            _ if self.next < self.len && self.record.get(self.next).is_none() => self.deserialize_unit(visitor),
            _ => self.take(|text, marks| {
                let is_plain = !matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
                match marks
                    .number(text)
                    .and_then(|number| number.as_f64())
                    .filter(|float| is_plain && float.is_finite())
                {
                    Some(_) if text.parse::<i64>().is_ok() || text.parse::<u64>().is_ok() => {
                        visit_integer(text, marks, visitor)
                    }
                    Some(float) if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
                        visitor.visit_f64(float)
                    }
                    _ if matches!(text, "true" | "false") => visitor.visit_bool(text == "true"),
                    _ => visitor.visit_borrowed_str(text),
                }
            }),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    #[inline]
    fn deserialize_bool<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take(|text, _| {
            let flag = parse_bool_or_bit(trim(text).as_bytes());
            visitor.visit_bool(flag.ok_or_else(|| de::Error::custom("this is neither true nor false"))?)
        })
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take_float(ValueType::F32, |float| visitor.visit_f32(float as f32))
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take_float(ValueType::F64, |float| visitor.visit_f64(float))
    }

    #[inline]
    fn deserialize_str<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take(|text, _| visitor.visit_borrowed_str(text))
    }

    #[inline]
    fn deserialize_string<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_char<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take(|text, _| visitor.visit_borrowed_bytes(text.as_bytes()))
    }

    fn deserialize_byte_buf<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        if self.record.row.span(self.next).is_empty() {
            self.next += 1;
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.take(|_, _| visitor.visit_unit())
    }

    fn deserialize_unit_struct<V: Visitor<'r>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'r>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        self.nested(|fields| visitor.visit_seq(fields))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'r>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'r>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'r>>(self, visitor: V) -> Result<V::Value> {
        // In a map, the second of two columns of one name would replace the first.
        self.record.to_map().map_err(Fault)?;
        self.nested(|fields| {
            fields.by_name = true;
            visitor.visit_map(fields)
        })
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'r>>(
        self,
        _: &'static str,
        wanted: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if !self.has_names() {
            return self.deserialize_seq(visitor);
        }
        (self.by_name, self.depth, self.keys) = (true, 1, self.record.shared.keys(wanted));
        visitor.visit_map(self)
    }

    fn deserialize_enum<V: Visitor<'r>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.take(|text, _| visitor.visit_enum(trim(text).into_deserializer()))
    }
}

impl<'r> SeqAccess<'r> for Fields<'r> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'r>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        (self.next < self.len).then(|| seed.deserialize(self)).transpose()
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.len.saturating_sub(self.next))
    }
}

impl<'r> MapAccess<'r> for Fields<'r> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'r>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match &self.keys {
            _ if self.next >= self.len => Ok(None),
            keys if keys.is_empty() => seed.deserialize(self.next.to_string().into_deserializer()).map(Some),
            Cow::Borrowed(keys) => seed.deserialize(BorrowedStrDeserializer::new(&keys[self.next])).map(Some),
            Cow::Owned(keys) => seed.deserialize(keys[self.next].into_deserializer()).map(Some),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'r>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }
}

/// The header's names as a struct spells them, where it has a field that differs only in letter case.
pub(super) fn respell(names: &Texts, wanted: &[&str]) -> Texts {
    let unmatched = wanted.iter().filter(|field| !names.iter().any(|name| name == **field));
    let unmatched: Vec<_> = unmatched.map(|field| (loose(field), *field)).collect();
    let respelt = |name| {
        let field = unmatched.iter().find(|(field, _)| !wanted.contains(&name) && *field == loose(name));
        field.map_or(name, |&(_, field)| field)
    };
    names.iter().map(respelt).collect()
}
