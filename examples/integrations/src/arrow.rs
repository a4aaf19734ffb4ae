//! Batches to Arrow.

use std::{collections::BTreeMap, io, sync::Arc};

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray, TimestampNanosecondArray, UInt16Array,
    UInt64Array,
    builder::{MapBuilder, StringBuilder},
};
use csv_series::{Batch, Result, Tag, Value, ValueKind};

/// A row for each sample, with the same schema for every batch. Each type of value has a column, so none is rounded.
pub fn to_arrow(batch: &Batch) -> Result<RecordBatch> {
    let payloads = |wanted: &'static [ValueKind]| {
        batch.kinds().iter().zip(batch.payloads()).map(|(kind, &payload)| wanted.contains(kind).then_some(payload))
    };
    let tags = StringArray::from_iter_values(batch.iter().map(|sample| sample.tag().name()));
    let times = TimestampNanosecondArray::from_iter_values(batch.times().iter().map(|time| time.unix_nanos()));
    let floats: Float64Array =
        payloads(&[ValueKind::F64, ValueKind::F32]).map(|bits| bits.map(f64::from_bits)).collect();
    let signed: Int64Array = payloads(&[ValueKind::I64]).map(|bits| bits.map(u64::cast_signed)).collect();
    let unsigned: UInt64Array = payloads(&[ValueKind::U64]).collect();
    let flags: BooleanArray = payloads(&[ValueKind::Bool]).map(|bits| bits.map(|bits| bits != 0)).collect();
    let texts = batch.iter().map(|sample| if let Some(Value::Text(text)) = sample.value() { Some(text) } else { None });
    let qualities = UInt16Array::from_iter_values(batch.qualities().iter().map(|quality| quality.code()));
    let columns: [(&str, ArrayRef, bool); _] = [
        ("tag", Arc::new(tags), false),
        ("time", Arc::new(times.with_timezone_utc()), false),
        ("value", Arc::new(floats), true),
        ("value_int", Arc::new(signed), true),
        ("value_uint", Arc::new(unsigned), true),
        ("value_bool", Arc::new(flags), true),
        ("value_text", Arc::new(texts.collect::<StringArray>()), true),
        ("quality", Arc::new(qualities), false),
        ("labels", maps(batch, Tag::labels)?, false),
        ("properties", maps(batch, Tag::properties)?, false),
    ];
    Ok(RecordBatch::try_from_iter_with_nullable(columns).map_err(io::Error::other)?)
}

fn maps(batch: &Batch, entries: fn(&Tag) -> &BTreeMap<String, String>) -> Result<ArrayRef> {
    let mut builder = MapBuilder::new(None, StringBuilder::new(), StringBuilder::new());
    for sample in batch {
        for (key, text) in entries(sample.tag()) {
            builder.keys().append_value(key);
            builder.values().append_value(text);
        }
        builder.append(true).map_err(io::Error::other)?;
    }
    Ok(Arc::new(builder.finish()))
}
