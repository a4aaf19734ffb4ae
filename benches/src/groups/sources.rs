//! Compressed files, other encodings and workbooks.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx};

use crate::{
    Options,
    data::{Data, Size, packing, six::WIDE},
    ours,
    race::{agree, time},
    sums::Sums,
    table::{Table, milliseconds, ratio},
};

pub fn packed(options: &Options) {
    let about = "Reading `wide` packed, beside unpacking it and reading it plain, in milliseconds. Lower is better.";
    let columns = ["packed", "unpacking", "plain", "packed/sum"];
    let mut table = Table::new(options, "packed", about, &columns);
    for packing in packing::ALL {
        if !table.wants(packing.name) {
            continue;
        }
        let plain = WIDE.generate(options.seed, Size::Bytes(options.bytes / packing.slowness));
        let (packed, parser) = (packing.apply(&plain), plain.parser());
        if options.dumps(&[&packed]) {
            continue;
        }
        let read = |data: &Data| ours::batches(parser.read(&data.bytes[..]));
        let unpack = || Sums::of((packing.unpack)(&packed.bytes));
        let timings @ [whole, unpacking, reading] = time(options, [&|| read(&packed), &unpack, &|| read(&plain)]);
        agree(&[whole, reading]);
        assert_eq!(unpacking.sums, Sums::of(plain.bytes.len()));
        let cost = ratio(whole.seconds / (unpacking.seconds + reading.seconds));
        table.row(packing.name, &[&timings.map(|timing| milliseconds(timing.seconds))[..], &[cost]].concat());
    }
}

pub fn workbook(options: &Options) {
    let about = "Samples from `wide` as a sheet, beside calamine's cells alone, in milliseconds. Lower is better.";
    let mut table = Table::new(options, "workbook", about, &["csv-series", "calamine", "csv-series/calamine"]);
    if !table.wants("xlsx") {
        return;
    }
    let plain = WIDE.generate(options.seed, Size::Bytes(options.bytes / 8));
    let rows = packing::sheet_rows(str::from_utf8(&plain.bytes).expect("the file is text"));
    let bytes = packing::xlsx(|sheet| sheet.write_all(rows.as_bytes()), |_| Ok(())).expect("memory takes any bytes");
    let (parser, book) = (plain.parser(), Data { name: "wide-workbook".into(), extension: "xlsx", bytes, ..plain });
    if options.dumps(&[&book]) {
        return;
    }
    let numbers = |sums: Sums| Sums { count: sums.count, values: sums.values, ..Sums::default() };
    let timings @ [ours, peer] =
        time(options, [&|| numbers(ours::batches(parser.slice(&book.bytes))), &|| number_cells(&book.bytes)]);
    agree(&timings);
    table.row("xlsx", &[milliseconds(ours.seconds), milliseconds(peer.seconds), ratio(ours.seconds / peer.seconds)]);
}

fn number_cells(bytes: &[u8]) -> Sums {
    let (mut book, mut sums) = (Xlsx::new(Cursor::new(bytes)).unwrap(), Sums::default());
    let mut cells = book.worksheet_cells_reader("Data").unwrap();
    while let Some(cell) = cells.next_cell().unwrap() {
        if let DataRef::Float(number) = cell.get_value() {
            sums.add_sample(0, 0, number.to_bits(), 0);
        }
    }
    sums
}
