use std::fmt;

use serde::{Serialize, Serializer};

/// A sample's value. `Value` owns its text and `Value<&str>` borrows it.
///
/// It serializes as a plain boolean, number or string; the infinities as `"inf"` and `"-inf"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<T = String> {
    /// A boolean.
    Bool(bool),
    /// A declared `i8` to `i64`, or an undeclared integer that `f64` cannot hold exactly.
    I64(i64),
    /// A declared `u8` to `u64`, or an undeclared integer that neither `f64` nor `i64` can hold exactly.
    U64(u64),
    /// A declared `f32`.
    F32(f32),
    /// Any other number.
    F64(f64),
    /// Text.
    Text(T),
}

impl<T> Value<T> {
    /// The value as a number, rounded if it is a large integer. Booleans and text give `None`.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::F64(number) => Some(number),
            Self::F32(number) => Some(number.into()),
            Self::I64(number) => Some(number as f64),
            Self::U64(number) => Some(number as f64),
            Self::Bool(_) | Self::Text(_) => None,
        }
    }

    #[inline(always)]
    fn map_text<'v, U>(&'v self, convert: impl FnOnce(&'v T) -> U) -> Value<U> {
        match self {
            Self::Bool(flag) => Value::Bool(*flag),
            Self::I64(number) => Value::I64(*number),
            Self::U64(number) => Value::U64(*number),
            Self::F32(number) => Value::F32(*number),
            Self::F64(number) => Value::F64(*number),
            Self::Text(text) => Value::Text(convert(text)),
        }
    }
}

impl Value {
    /// The same value with its text borrowed.
    #[inline]
    pub fn as_deref(&self) -> Value<&str> {
        self.map_text(String::as_str)
    }
}

impl Value<&str> {
    /// The same value with its text owned.
    #[inline(always)]
    pub fn into_owned(self) -> Value {
        self.map_text(|&text| text.to_owned())
    }
}

impl<T: AsRef<str>> fmt::Display for Value<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::I64(number) => number.fmt(f),
            Self::U64(number) => number.fmt(f),
            Self::F32(number) => number.fmt(f),
            Self::F64(number) => number.fmt(f),
            Self::Text(text) => text.as_ref().fmt(f),
        }
    }
}

impl<T: AsRef<str>> Serialize for Value<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::I64(number) => serializer.serialize_i64(*number),
            Self::U64(number) => serializer.serialize_u64(*number),
            Self::F32(number) if number.is_finite() => serializer.serialize_f32(*number),
            Self::F64(number) if number.is_finite() => serializer.serialize_f64(*number),
            _ => serializer.collect_str(self),
        }
    }
}

/// How to read an entry of [`Batch::payloads`](crate::Batch::payloads).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ValueKind {
    /// There is no value.
    Missing,
    /// The payload is 0 or 1.
    Bool,
    /// The payload is the bits of an `i64`.
    I64,
    /// The payload is the number.
    U64,
    /// The payload is the bits of an `f64` that holds the `f32` exactly.
    F32,
    /// The payload is the bits of an `f64`.
    F64,
    /// The payload is opaque: get the text through [`Batch::get`](crate::Batch::get).
    Text,
}
