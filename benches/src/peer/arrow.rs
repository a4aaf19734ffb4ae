//! The six workloads through arrow-csv. It reads the types that it can, and the rest as text.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, RecordBatch,
    cast::AsArray,
    types::{Float64Type, Int64Type, TimestampNanosecondType},
};
use arrow_schema::{DataType, Field, Schema, TimeUnit};

use super::cells::{self, Cell};
use crate::sums::Sums;

/// Reads one of the six workloads, by its name.
pub fn run(workload: &str, bytes: &[u8]) -> Sums {
    let stamp = DataType::Timestamp(TimeUnit::Nanosecond, None);
    let (delimiter, first, rest) = match workload {
        "long" => return readings(bytes, stamp),
        "european" => (b';', DataType::Utf8, DataType::Utf8),
        "precise" => (b',', DataType::Int64, DataType::Float64),
        _ => (b',', stamp, DataType::Float64),
    };
    let names = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(bytes).headers().unwrap().clone();
    let types = [first].into_iter().chain(std::iter::repeat_n(rest, names.len() - 1));
    let (mut sums, mut berlin) = (Sums::default(), cells::berlin());
    for batch in batches(bytes, delimiter, types) {
        let times: Vec<i64> = match batch.column(0).as_string_opt::<i32>() {
            Some(texts) => texts.iter().map(|text| berlin(text.unwrap().as_bytes())).collect(),
            None => integers(batch.column(0)).to_vec(),
        };
        for (name, column) in names.iter().zip(batch.columns()).skip(1) {
            if let Some(numbers) = column.as_primitive_opt::<Float64Type>() {
                for (&time, number) in times.iter().zip(numbers) {
                    if let Some(number) = number.filter(|number| !number.is_nan()) {
                        sums.add_sample(name.len(), time, number.to_bits(), 192);
                    }
                }
                continue;
            }
            for (&time, text) in times.iter().zip(column.as_string::<i32>()) {
                if let Cell::Value(bits) = cells::comma_float(text.unwrap_or_default().as_bytes()) {
                    sums.add_sample(name.len(), time, bits, 192);
                }
            }
        }
    }
    sums
}

fn readings(bytes: &[u8], stamp: DataType) -> Sums {
    let mut sums = Sums::default();
    for batch in batches(bytes, b',', [DataType::Utf8, stamp, DataType::Float64, DataType::Int64].into_iter()) {
        let (tags, times) = (batch.column(0).as_string::<i32>(), integers(batch.column(1)));
        let qualities = integers(batch.column(3));
        for (row, number) in batch.column(2).as_primitive::<Float64Type>().iter().enumerate() {
            if let Some(number) = number {
                sums.add_sample(tags.value(row).len(), times[row], number.to_bits(), qualities[row] as u16);
            }
        }
    }
    sums
}

fn integers(column: &ArrayRef) -> &[i64] {
    match column.as_primitive_opt::<TimestampNanosecondType>() {
        Some(times) => times.values(),
        None => column.as_primitive::<Int64Type>().values(),
    }
}

fn batches(bytes: &[u8], delimiter: u8, types: impl Iterator<Item = DataType>) -> impl Iterator<Item = RecordBatch> {
    let fields: Vec<_> = types.enumerate().map(|(column, kind)| Field::new(column.to_string(), kind, true)).collect();
    let builder = arrow_csv::ReaderBuilder::new(Arc::new(Schema::new(fields)));
    builder.with_header(true).with_delimiter(delimiter).build_buffered(bytes).unwrap().map(Result::unwrap)
}
