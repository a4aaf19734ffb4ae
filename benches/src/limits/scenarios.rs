//! What each child is given.

use std::io::{self, Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::data::{
    Size,
    packing::{self, GZIP},
    six::{LONG, WIDE, WIDE_SCHEMA},
};

const GB: usize = 1_000_000_000;
const START: &str = "time,flow\n2025-03-01T00:00:00Z,1.5\n";
const ROW: &str = "2025-03-01T00:00:01Z,2.5\n";

pub struct Scenario {
    pub name: &'static str,
    pub program: Program,
    pub input: Input,
}

/// What says how to read.
pub enum Program {
    Spec(fn() -> String),
    Schema(fn() -> String),
}

pub enum Input {
    /// Written into a pipe while the child reads.
    Piped(fn(&mut dyn Write) -> io::Result<()>),
    /// Small, but slow to make, so it is made before the child starts.
    Packed(fn() -> io::Result<Vec<u8>>),
}

const NO_SPEC: Program = Program::Spec(|| "{}".into());
const SMALL_FILE: Input = Input::Piped(|out| out.write_all(START.as_bytes()));

const fn piped(name: &'static str, write: fn(&mut dyn Write) -> io::Result<()>) -> Scenario {
    Scenario { name, program: NO_SPEC, input: Input::Piped(write) }
}

const fn packed(name: &'static str, pack: fn() -> io::Result<Vec<u8>>) -> Scenario {
    Scenario { name, program: NO_SPEC, input: Input::Packed(pack) }
}

const fn spec(name: &'static str, json: fn() -> String) -> Scenario {
    Scenario { name, program: Program::Spec(json), input: SMALL_FILE }
}

const fn schema(name: &'static str, source: fn() -> String) -> Scenario {
    Scenario { name, program: Program::Schema(source), input: SMALL_FILE }
}

pub const ALL: &[Scenario] = &[
    piped("1GB-pipe", |out| wide(out, GB)),
    piped("2GB-line", |out| between(out, START, "7", 2 * GB, &format!("\n{ROW}"))),
    piped("2GB-first-line", |out| between(out, "", "7", 2 * GB, "")),
    piped("2GB-of-commas", |out| between(out, START, ",", 2 * GB, &format!("\n{ROW}"))),
    piped("2GB-of-blank-lines", |out| between(out, START, "\n", 2 * GB, ROW)),
    piped("open-quote-2GB-rows", |out| between(out, &format!("{START}\""), ROW, 2 * GB, "")),
    piped("open-quote-2GB-line", |out| between(out, &format!("{START}\""), "x", 2 * GB, "")),
    piped("million-columns", million_columns),
    Scenario {
        program: Program::Spec(|| LONG.spec.into()),
        ..piped("endless-tags", |out| {
            writeln!(out, "tag,time,value,quality")?;
            (0_u64..).try_for_each(|tag| writeln!(out, "Line.Cell{tag},2025-03-01T00:00:00Z,1.5,192"))
        })
    },
    // Each line opens a quote that all the lines after it leave open.
    piped("recovery-rescans", |out| between(out, START, "a\",\"b\n", 2 * GB, "")),
    piped("exponent-1e999999999", |out| {
        between(out, START, "2025-03-01T00:00:01Z,1e999999999\n2025-03-01T00:00:02Z,1e-999999999\n", 1_000_000, "")
    }),
    Scenario {
        program: Program::Spec(|| r#"{"time": {"column": 1, "epoch": "s"}, "values": {"type": "i64"}}"#.into()),
        ..piped("epoch-1e999999999", |out| {
            between(out, "time,flow\n1,1\n", "1e999999999,1\n2,1e999999999\n", 1_000_000, "")
        })
    },
    spec("select-1-4000000000", || r#"{"layout": {"columns": {"select": "1-4000000000"}}}"#.into()),
    spec("nested-spec", || format!(r#"{{"time": {{"format": {}}}}}"#, nested("[", "\"%F\"", "]"))),
    spec("nested-regex", || format!(r#"{{"tags": {{"match": "{}"}}}}"#, nested("(", "a", ")"))),
    schema("nested-schema", || format!("{WIDE_SCHEMA}.value({})", nested("(", "value", ")"))),
    schema("nested-schema-blocks", || nested("{", "", "}") + WIDE_SCHEMA),
    Scenario { input: Input::Piped(|out| wide(out, 64_000_000)), ..schema("64MB-schema", || WIDE_SCHEMA.into()) },
    packed("gzip-4GB-line", || gzip_members("7")),
    packed("gzip-4GB-rows", || gzip_members(ROW)),
    packed("zip-4GB-line", || zipped(|out| between(out, START, "7", 4 * GB, ""))),
    packed("nested-gzip", || (0..100).try_fold(START.into(), |inner: Vec<u8>, _| (GZIP.pack)(&inner))),
    packed("nested-zip", || (0..100).try_fold(START.into(), |inner: Vec<u8>, _| zipped(|out| out.write_all(&inner)))),
    packed("xlsx-cell-at-ZZ900000", || {
        let stray = r#"<row r="900000"><c r="ZZ900000"><v>1</v></c></row>"#;
        packing::xlsx(|out| write!(out, "{}{stray}", packing::sheet_rows(START)), |_| Ok(()))
    }),
    packed("xlsx-4GB-cell", || {
        let before = packing::sheet_rows(START) + r#"<row r="3"><c r="A3" t="inlineStr"><is><t>"#;
        packing::xlsx(|out| between(out, &before, "x", 4 * GB, "</t></is></c></row>"), |_| Ok(()))
    }),
    packed("xlsx-4GB-of-strings", || {
        let strings = |out: &mut dyn Write| between(out, "", "<si><t>x</t></si>", 4 * GB, "");
        packing::xlsx(|out| out.write_all(packing::sheet_rows(START).as_bytes()), strings)
    }),
];

/// Writes `before`, about `length` bytes of `filler`, and `after`.
fn between(out: &mut dyn Write, before: &str, filler: &str, length: usize, after: &str) -> io::Result<()> {
    let block = filler.repeat(100_000_usize.div_ceil(filler.len()));
    out.write_all(before.as_bytes())?;
    (0..length.div_ceil(block.len())).try_for_each(|_| out.write_all(block.as_bytes()))?;
    out.write_all(after.as_bytes())
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    open.repeat(100_000) + middle + &close.repeat(100_000)
}

fn wide(out: &mut dyn Write, length: usize) -> io::Result<()> {
    let data = WIDE.generate(1, Size::Bytes(1_000_000));
    let (header, body) = data.header_and_body();
    out.write_all(header)?;
    (0..length.div_ceil(body.len())).try_for_each(|_| out.write_all(body))
}

fn million_columns(out: &mut dyn Write) -> io::Result<()> {
    write!(out, "time")?;
    (0..1_000_000).try_for_each(|column| write!(out, ",c{column}"))?;
    (0..10).try_for_each(|_| between(out, "\n2025-03-01T00:00:00Z", ",1", 2_000_000, ""))
}

/// A gzip file may have many members, so one is packed and then repeated.
fn gzip_members(filler: &str) -> io::Result<Vec<u8>> {
    let member = (GZIP.pack)(filler.repeat(GB / 100 / filler.len()).as_bytes())?;
    Ok([(GZIP.pack)(START.as_bytes())?, member.repeat(400)].concat())
}

fn zipped(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("member", SimpleFileOptions::default().compression_level(Some(2)).large_file(true))?;
    write(&mut zip)?;
    Ok(zip.finish()?.into_inner())
}
