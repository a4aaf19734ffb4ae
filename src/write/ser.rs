//! A row as a serde serializer.

use std::fmt;

use serde::{
    Serialize, Serializer,
    ser::{self, Impossible},
};

use super::{refusal, row::Row};
use crate::{Error, ErrorKind};

/// Keeps serde's trait off the public error type.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Fault(#[from] Error);

impl ser::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Write, message.to_string()))
    }
}

type Result<T = ()> = std::result::Result<T, Fault>;

#[inline]
pub(super) fn serialize<T: Serialize + ?Sized>(row: &mut Row<'_>, record: &T, has_header: bool) -> crate::Result<()> {
    let mut fields = Fields { row, has_header, by: By::Undecided, key: Vec::new(), column: 0 };
    record.serialize(&mut fields).map_err(|Fault(error)| error)?;
    if fields.by == By::Name { row.fill_up() } else { Ok(()) }
}

/// How fields find their columns, which the outermost container decides.
#[derive(Clone, Copy, PartialEq, Eq)]
enum By {
    Undecided,
    Position,
    Name,
}

struct Fields<'r, 'w> {
    row: &'r mut Row<'w>,
    has_header: bool,
    by: By,
    /// A map's last key as JSON, and its column.
    key: Vec<u8>,
    column: usize,
}

impl Fields<'_, '_> {
    #[inline]
    fn open(&mut self, by: By) -> Result<&mut Self> {
        match (self.by, by) {
            (By::Undecided, _) | (By::Position, By::Position) => self.by = by,
            _ => {
                return Err(self.refuse("a named field must be a single value, and a map cannot be nested; flatten it"));
            }
        }
        Ok(self)
    }

    #[cold]
    fn refuse(&self, message: &'static str) -> Fault {
        Fault(self.row.blame(refusal(message)))
    }

    #[cold]
    fn refuse_variant(&self) -> Fault {
        self.refuse("a variant with data would lose its name; use `#[serde(untagged)]` or `#[serde(tag = …)]`")
    }

    #[inline(never)]
    fn put_at<T: Serialize + ?Sized>(&mut self, column: usize, value: &T) -> Result {
        let before = self.row.enter(column);
        value.serialize(&mut *self)?;
        self.row.leave(column, before);
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident: $given:ty as $written:ty,)*) => {$(
        #[inline]
        fn $method(self, number: $given) -> Result {
            Ok(self.row.number(<$written>::from(number))?)
        }
    )*};
}

impl Serializer for &mut Fields<'_, '_> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTupleVariant = Impossible<(), Fault>;
    type SerializeStructVariant = Impossible<(), Fault>;

    numbers! {
        serialize_i8: i8 as i64, serialize_i16: i16 as i64, serialize_i32: i32 as i64, serialize_i64: i64 as i64,
        serialize_u8: u8 as u64, serialize_u16: u16 as u64, serialize_u32: u32 as u64, serialize_u64: u64 as u64,
        serialize_i128: i128 as i128, serialize_u128: u128 as u128,
        serialize_f32: f32 as f32, serialize_f64: f64 as f64,
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        Ok(self.row.text(text)?)
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Result {
        self.serialize_str(if flag { "true" } else { "false" })
    }

    fn serialize_char(self, letter: char) -> Result {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        let text = str::from_utf8(bytes).map_err(|_| self.refuse("these bytes are not UTF-8; encode them as text"))?;
        self.serialize_str(text)
    }

    #[inline]
    fn serialize_none(self) -> Result {
        Ok(self.row.null()?)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result {
        self.serialize_none()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Result {
        Err(self.refuse_variant())
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Impossible<(), Fault>> {
        Err(self.refuse_variant())
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Impossible<(), Fault>> {
        Err(self.refuse_variant())
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.open(By::Position)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.open(By::Position)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self> {
        self.open(By::Position)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open(By::Name)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self> {
        self.open(if self.has_header && self.by == By::Undecided { By::Name } else { By::Position })
    }
}

macro_rules! sequences {
    ($($kind:ident: $method:ident),*) => {$(
        impl ser::$kind for &mut Fields<'_, '_> {
            type Ok = ();
            type Error = Fault;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
                value.serialize(&mut **self)
            }

            #[inline]
            fn end(self) -> Result {
                Ok(())
            }
        }
    )*};
}

sequences!(SerializeSeq: serialize_element, SerializeTuple: serialize_element, SerializeTupleStruct: serialize_field);

impl ser::SerializeStruct for &mut Fields<'_, '_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        if self.by == By::Position || self.row.expects(name) {
            return value.serialize(&mut **self);
        }
        let column = self.row.column_of(name, Some(name))?;
        self.put_at(column, value)
    }

    /// A skipped field keeps its column, so that those after it stay in theirs.
    fn skip_field(&mut self, name: &'static str) -> Result {
        self.serialize_field(name, &())
    }

    #[inline]
    fn end(self) -> Result {
        Ok(())
    }
}

impl ser::SerializeMap for &mut Fields<'_, '_> {
    type Ok = ();
    type Error = Fault;

    /// JSON's serializer spells every kind of key, which saves a second serializer here.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.key.clear();
        serde_json::to_writer(&mut self.key, key).map_err(<Fault as ser::Error>::custom)?;
        let name = match &self.key[..] {
            [b'[' | b'{', ..] => return Err(self.refuse("a map's key must be a single value")),
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => String::from_utf8_lossy(text),
            [b'"', ..] => serde_json::from_slice(&self.key).map_err(<Fault as ser::Error>::custom)?,
            other => String::from_utf8_lossy(other),
        };
        self.column = self.row.column_of(&name, None)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.put_at(self.column, value)
    }

    fn end(self) -> Result {
        Ok(())
    }
}
