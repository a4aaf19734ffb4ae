//! Reading allocates nothing for a row or a number.

#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering},
};

use csv_series::{Batch, Parser, Spec};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn twice_the_rows_take_no_more_allocations() {
    let parser = Parser::new(&Spec::from_json(r#"{"time": {"zone": "Europe/Berlin"}}"#).unwrap()).unwrap();
    type Row = fn(&str, usize) -> String;
    let files: [(&str, Row); 3] = [
        ("time,a,b,c\n", |time, row| format!("{time},{row}.5,,\"on\"\n")),
        ("tag,time,value,quality\n", |time, row| format!("t{},{time},{row}e-30,192\n", row % 50)),
        ("time;a;b\n", |time, row| format!("{time};1.{:03},5;NaN\n", row % 1000)),
    ];
    for (header, row) in files {
        let allocations = |rows: usize| {
            let time = |row: usize| format!("2025-01-{:02} {:02}:{:02}", 1 + row / 1440 % 28, row / 60 % 24, row % 60);
            let text: String =
                std::iter::once(header.to_owned()).chain((0..rows).map(|at| row(&time(at), at))).collect();
            let (before, mut reader, mut batch) =
                (ALLOCATIONS.load(Ordering::Relaxed), parser.read(text.as_bytes()), Batch::new());
            while reader.read_batch(&mut batch).unwrap() {}
            ALLOCATIONS.load(Ordering::Relaxed) - before
        };
        let (fewer, more) = (allocations(30_000), allocations(60_000));
        assert!(more <= fewer + 8, "{header}: {fewer} and {more}");
    }
}
