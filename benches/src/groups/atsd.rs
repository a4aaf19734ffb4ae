//! ATSD schemas.

use super::samples::for_each;
use crate::{
    Options,
    data::six::{WIDE, WIDE_SCHEMA},
    ours,
    peer::Library::{Csv, SimdCsv},
    race::race,
    table::Table,
};

pub fn schemas(options: &Options) {
    let about = "A schema that makes a series of every cell, through batches, in MB/s.";
    let mut table = Table::new(options, "atsd", about, &["schema", "simd-csv", "csv", "ratio"]);
    for_each(options, &mut table, &[WIDE], |table, shape, data| {
        let (schema, bytes) = (ours::schema(WIDE_SCHEMA).expect("the schema compiles"), &data.bytes[..]);
        let peer = |library| (shape.peer)(library, bytes);
        let times = race(options, [&|| ours::series(schema.read(bytes)), &|| peer(SimdCsv), &|| peer(Csv)]);
        table.versus(shape.name, &times.map(|time| data.speed(time)));
    });
}
