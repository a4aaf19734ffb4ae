//! The peers: loops written for one shape of file over simd-csv or csv, with fast-float2. They check little.

#[cfg(feature = "arrow")]
pub mod arrow;
pub mod cells;
pub mod convert;
pub mod jobs;

use std::borrow::Cow;

use crate::sums::Sums;

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Library {
    SimdCsv,
    Csv,
}

/// A record of either library.
pub trait Row {
    fn cell(&self, index: usize) -> &[u8];
    /// The cells of a file without quotes.
    fn cells(&self) -> impl Iterator<Item = &[u8]>;
    /// The cells of a file whose quotes only surround them.
    fn unquoted(&self) -> impl Iterator<Item = &[u8]>;
    /// A cell that may hold doubled quotes.
    fn unescaped(&self, index: usize) -> Cow<'_, [u8]>;
}

/// What a peer does with the rows of one file.
pub trait Job {
    fn header(&mut self, _row: &impl Row) {}
    fn row(&mut self, row: &impl Row, sums: &mut Sums);
}

impl Library {
    #[inline]
    pub fn run(self, bytes: &[u8], delimiter: u8, mut job: impl Job) -> Sums {
        let (mut sums, capacity) = (Sums::default(), BUFFER_BYTES.min(bytes.len()));
        match self {
            Self::SimdCsv => {
                let mut builder = simd_csv::ZeroCopyReaderBuilder::with_capacity(capacity);
                let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
                job.header(&reader.read_byte_record().unwrap().unwrap());
                while let Some(row) = reader.read_byte_record().unwrap() {
                    job.row(&row, &mut sums);
                }
            }
            Self::Csv => {
                let mut builder = csv::ReaderBuilder::new();
                builder.buffer_capacity(capacity).delimiter(delimiter).has_headers(false).flexible(true);
                let (mut reader, mut row) = (builder.from_reader(bytes), csv::ByteRecord::new());
                reader.read_byte_record(&mut row).unwrap();
                job.header(&row);
                while reader.read_byte_record(&mut row).unwrap() {
                    job.row(&row, &mut sums);
                }
            }
        }
        sums
    }
}

impl Row for simd_csv::ZeroCopyByteRecord<'_> {
    #[inline]
    fn cell(&self, index: usize) -> &[u8] {
        &self[index]
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.iter()
    }

    #[inline]
    fn unquoted(&self) -> impl Iterator<Item = &[u8]> {
        self.unquoted_iter()
    }

    #[inline]
    fn unescaped(&self, index: usize) -> Cow<'_, [u8]> {
        if self[index].starts_with(b"\"") { self.unescape(index).unwrap() } else { Cow::Borrowed(&self[index]) }
    }
}

impl Row for csv::ByteRecord {
    #[inline]
    fn cell(&self, index: usize) -> &[u8] {
        &self[index]
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.iter()
    }

    #[inline]
    fn unquoted(&self) -> impl Iterator<Item = &[u8]> {
        self.iter()
    }

    #[inline]
    fn unescaped(&self, index: usize) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self[index])
    }
}
