//! InfluxDB line protocol, kept to what servers from 1.x on read alike.

use super::{
    format::{Line, put_unless_text},
    number::Number,
    refusal,
};
use crate::{Quality, Result, Tag, Timestamp, Value, sample::TimestampText};

const PROPERTY_PREFIX: &str = "property_";

/// The most bytes of a measurement, its tags and one field's name together.
const LONGEST_KEY: usize = 65_535 - 4;

pub(super) struct InfluxLine;

impl Line for InfluxLine {
    const TIME_IS_LAST: bool = true;
    const AROUND_FLOAT: (&[u8], &[u8]) = (b"value=", b",");

    fn head(&self, out: &mut Vec<u8>, tag: &Tag) -> Result<()> {
        let start = out.len();
        if tag.name().starts_with(['#', '\t', '\0']) {
            let message = "in line protocol a name cannot start with `#`, a tab or NUL; change it with `tags.name`";
            return Err(refusal(message).showing(tag.name()));
        }
        put_name(out, tag.name(), b", ")?;
        for (key, text) in tag.labels() {
            if matches!(key.as_str(), "time" | "_field" | "_measurement") {
                return Err(refusal("InfluxDB keeps this key for itself; rename it in `tags.labels`").showing(key));
            }
            out.push(b',');
            put_name(out, key, b", =")?;
            out.push(b'=');
            put_name(out, text, b", =")?;
        }
        let fields = tag.properties().keys().map(|key| PROPERTY_PREFIX.len() + 2 * key.len());
        if out.len() - start + fields.max().unwrap_or("value_text".len()) > LONGEST_KEY {
            return Err(refusal("InfluxDB takes at most 64 KiB of name and labels; shorten them").showing(tag.name()));
        }
        out.push(b' ');
        Ok(())
    }

    #[inline]
    fn time(&self, out: &mut Vec<u8>, time: Timestamp, _: &mut TimestampText) -> Result<()> {
        if !(i64::MIN + 2..i64::MAX).contains(&time.unix_nanos()) {
            return Err(refusal("the time is outside InfluxDB's range"));
        }
        time.unix_nanos().put(out);
        out.push(b'\n');
        Ok(())
    }

    fn value(&self, out: &mut Vec<u8>, value: Option<Value<&str>>) -> Result<()> {
        if let Some(value) = value {
            put_field(out, value)?;
            out.push(b',');
        }
        Ok(())
    }

    fn tail(&self, out: &mut Vec<u8>, tag: &Tag, quality: Quality) -> Result<()> {
        out.extend_from_slice(b"quality=");
        u64::from(quality.code()).put(out);
        out.push(b'i');
        for (key, text) in tag.properties() {
            out.push(b',');
            out.extend_from_slice(PROPERTY_PREFIX.as_bytes());
            put_name(out, key, b", =")?;
            out.push(b'=');
            put_string(out, text);
        }
        out.push(b' ');
        Ok(())
    }
}

/// A server drops a point whose field has had another type, so each type has a field of its own.
fn put_field(out: &mut Vec<u8>, value: Value<&str>) -> Result<()> {
    if value.as_f64().is_some_and(|number| !number.is_finite()) {
        let message = "line protocol has only finite numbers; list this in `values.bad`";
        return Err(refusal(message).showing(&value.to_string()));
    }
    let (before, after) = match value {
        Value::F64(_) | Value::F32(_) => ("value=", ""),
        // Servers before 2.0 have no unsigned type.
        Value::U64(number) if i64::try_from(number).is_err() => ("value_uint=\"", "\""),
        Value::I64(_) | Value::U64(_) => ("value_int=", "i"),
        Value::Bool(_) => ("value_bool=", ""),
        Value::Text(_) => ("value_text=", ""),
    };
    out.extend_from_slice(before.as_bytes());
    if let Some(text) = put_unless_text(out, value) {
        put_string(out, text);
    }
    out.extend_from_slice(after.as_bytes());
    Ok(())
}

/// A backslash in a name has no escape, so none may stand where it would be one.
fn put_name(out: &mut Vec<u8>, name: &str, special: &[u8]) -> Result<()> {
    let escapes = |(at, _)| matches!(name.as_bytes().get(at + 1), None | Some(b',' | b' ' | b'=' | b'"'));
    if name.is_empty() || name.contains(['\n', '\r']) || name.match_indices('\\').any(escapes) {
        let message = "in line protocol a name or label cannot be empty, hold a line break, or have a backslash at \
            its end or before a comma, space, `=` or `\"`; change it in `tags`";
        return Err(refusal(message).showing(name));
    }
    put_backslashed(out, name, special);
    Ok(())
}

fn put_string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    put_backslashed(out, text, b"\"\\");
    out.push(b'"');
}

#[inline]
fn put_backslashed(out: &mut Vec<u8>, text: &str, special: &[u8]) {
    let mut rest = text.as_bytes();
    while let Some(at) = rest.iter().position(|byte| special.contains(byte)) {
        out.extend_from_slice(&rest[..at]);
        out.extend_from_slice(&[b'\\', rest[at]]);
        rest = &rest[at + 1..];
    }
    out.extend_from_slice(rest);
}
