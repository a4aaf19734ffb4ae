//! Reads the keys that take several JSON shapes. Unlike an untagged derive, this keeps the path and the reason of
//! an error inside a list or an object.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeOwned, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

use super::{
    Column, ColumnRange, DateOrder, Delimiter, Escape, FieldType, Format, Header, Literal, Names, QualityColumn, Quote,
    Selection, Sheet, Terminator, TimeColumn,
};

/// For a shape that the key does not take.
pub(super) type Nothing = de::IgnoredAny;

pub(super) enum Form<Item, Object> {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Item>),
    Object(Object),
}

impl<Item, Object> Form<Item, Object> {
    pub fn refuse<T, E: de::Error>(self, expected: &str) -> Result<T, E> {
        Err(E::custom(format_args!("expected {expected}")))
    }
}

impl Form<Nothing, Nothing> {
    pub fn word<T: DeserializeOwned, E: de::Error>(text: String) -> Result<T, E> {
        T::deserialize(text.into_deserializer())
    }
}

struct FormVisitor<Item, Object>(PhantomData<(Item, Object)>);

impl<'de, Item: Deserialize<'de>, Object: Deserialize<'de>> Visitor<'de> for FormVisitor<Item, Object> {
    type Value = Form<Item, Object>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Form::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Form::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Form::Integer(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(number.try_into().map_or_else(|_| Form::Text(number.to_string()), Form::Integer))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Form::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Form::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(entries)).map(Form::Object)
    }
}

impl<'de, Item: Deserialize<'de>, Object: Deserialize<'de>> Deserialize<'de> for Form<Item, Object> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor(PhantomData))
    }
}

/// For a key whose `null` means something other than leaving it out.
pub(super) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A list of markers or flags, which people also write as bare numbers.
pub(super) fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let literals = Option::<Vec<Literal>>::deserialize(deserializer)?;
    Ok(literals.map(|literals| literals.iter().map(Literal::text).collect()))
}

impl Literal {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Bool(flag) => flag.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => text.clone(),
        }
    }
}

fn fit<T: TryFrom<i64>, E: de::Error>(number: i64) -> Result<T, E> {
    number.try_into().map_err(|_| E::custom(format_args!("{number} is out of range")))
}

fn character<E: de::Error>(text: &str) -> Result<char, E> {
    text.parse().map_err(|_| E::custom(format_args!("{text:?} is not one character")))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Beside {
    beside: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Family {
    Dotnet(String),
    Java(String),
    Moment(String),
    Auto(DateOrder),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Temporal {
    Time(Format),
    Date(Format),
}

macro_rules! forms {
    ($($type:ty: $item:ty, $object:ty, $expected:literal { $($shape:pat $(if $guard:expr)? => $value:expr,)* })*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Form::<$item, $object>::deserialize(deserializer)? {
                    $($shape $(if $guard)? => Ok($value),)*
                    other => other.refuse($expected),
                }
            }
        }
    )*};
}

forms! {
    Sheet: Nothing, Nothing, "a sheet's name or number" {
        Form::Integer(number) => Self::Number(fit(number)?),
        Form::Text(name) => Self::Name(name),
    }
    Column: Nothing, Nothing, "a column's name or number" {
        Form::Integer(number) => Self::Number(fit(number)?),
        Form::Text(name) => Self::Name(name),
    }
    Selection: Column, ColumnRange, "a list of columns, text such as \"2, 4-*\", or {\"from\", \"to\"}" {
        Form::List(columns) => Self::List(columns),
        Form::Integer(number) => Self::List(vec![Column::Number(fit(number)?)]),
        Form::Text(ranges) => Self::Ranges(ranges),
        Form::Object(range) => Self::Range(range),
    }
    QualityColumn: Nothing, Beside, "a column or {\"beside\": 1}" {
        Form::Integer(number) => Column::Number(fit(number)?).into(),
        Form::Text(name) => name.into(),
        Form::Object(Beside { beside }) => Self::Beside(beside),
    }
    TimeColumn: Column, Beside, "a column, a list of columns or {\"beside\": 1}" {
        Form::Integer(number) => Column::Number(fit(number)?).into(),
        Form::Text(name) => name.into(),
        Form::List(columns) => Self::Joined(columns),
        Form::Object(Beside { beside }) => Self::Beside(beside),
    }
    Delimiter: String, Nothing, "text, a list of texts or \"whitespace\"" {
        Form::Text(text) if text == "whitespace" => Self::Whitespace,
        Form::Text(text) => Self::Text(text),
        Form::List(texts) => Self::AnyOf(texts),
    }
    Quote: Nothing, Nothing, "a character, null or \"auto\"" {
        Form::Null => Self::Off,
        Form::Text(text) if text == "auto" => Self::Auto,
        Form::Text(text) => Self::Mark(character(&text)?),
    }
    Escape: Nothing, Nothing, "a character or null" {
        Form::Null => Self::Off,
        Form::Text(text) => Self::Mark(character(&text)?),
    }
    Terminator: Nothing, Nothing, "text or \"unicode\"" {
        Form::Text(text) if text == "unicode" => Self::Unicode,
        Form::Text(text) => Self::Text(text),
    }
    Header: Nothing, Nothing, "a row number, a regex, true or false" {
        Form::Bool(present) => Self::Present(present),
        Form::Integer(row) => Self::Row(fit(row)?),
        Form::Text(regex) => Self::Matching(regex),
    }
    Names: String, BTreeMap<usize, String>, "a list of names, or an object such as {\"3\": \"flow\"}" {
        Form::List(names) => Self::List(names),
        Form::Object(names) => Self::ByNumber(names),
    }
    Format: Format, Family, "a strftime pattern, {\"dotnet\" | \"java\" | \"moment\" | \"auto\": …}, or a list" {
        Form::Text(pattern) => Self::Strftime(pattern),
        Form::List(formats) => Self::FirstOf(formats),
        Form::Object(Family::Dotnet(pattern)) => Self::Dotnet(pattern),
        Form::Object(Family::Java(pattern)) => Self::Java(pattern),
        Form::Object(Family::Moment(pattern)) => Self::Moment(pattern),
        Form::Object(Family::Auto(order)) => Self::Auto(order),
    }
    FieldType: Nothing, Temporal, "a value type, {\"time\": format} or {\"date\": format}" {
        Form::Text(name) if name == "time" => Self::Time(Format::Auto(DateOrder::Unambiguous)),
        Form::Text(name) if name == "date" => Self::Date(Format::Auto(DateOrder::Unambiguous)),
        Form::Text(name) => Self::Value(Form::word(name)?),
        Form::Object(Temporal::Time(format)) => Self::Time(format),
        Form::Object(Temporal::Date(format)) => Self::Date(format),
    }
    Literal: Nothing, Nothing, "a boolean, a number or text" {
        Form::Bool(flag) => Self::Bool(flag),
        Form::Integer(number) => Self::Integer(number),
        Form::Float(number) => Self::Float(number),
        Form::Text(text) => Self::Text(text),
    }
}
