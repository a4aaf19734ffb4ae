//! Compressions, encodings and workbooks: how to make each, and how to undo it with nothing else done.

use std::{
    fmt::Write as _,
    io::{self, Cursor, Read, Write},
};

use lzma_rust2::{XzOptions, XzReader, XzWriter};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::Data;

pub struct Packing {
    pub name: &'static str,
    pub extension: &'static str,
    /// The slow ones get a file that is so many times smaller.
    pub slowness: usize,
    pub pack: fn(&[u8]) -> io::Result<Vec<u8>>,
    /// Unpacks into one small buffer, and gives the length.
    pub unpack: fn(&[u8]) -> usize,
}

pub const ALL: [Packing; 5] = [GZIP, ZSTD, BZIP2, XZ, UTF16];

pub const GZIP: Packing = Packing {
    name: "gzip",
    extension: "csv.gz",
    slowness: 1,
    pack: |plain| all_of(flate2::bufread::GzEncoder::new(plain, flate2::Compression::default())),
    unpack: |packed| length_of(flate2::bufread::GzDecoder::new(packed)),
};

const ZSTD: Packing = Packing {
    name: "zstd",
    extension: "csv.zst",
    slowness: 1,
    pack: |plain| zstd::encode_all(plain, 3),
    unpack: |packed| length_of(zstd::Decoder::with_buffer(packed).unwrap()),
};

const BZIP2: Packing = Packing {
    name: "bzip2",
    extension: "csv.bz2",
    slowness: 8,
    pack: |plain| all_of(bzip2::bufread::BzEncoder::new(plain, bzip2::Compression::best())),
    unpack: |packed| length_of(bzip2::bufread::BzDecoder::new(packed)),
};

const XZ: Packing = Packing {
    name: "xz",
    extension: "csv.xz",
    slowness: 8,
    pack: |plain| {
        let mut writer = XzWriter::new(Vec::new(), XzOptions::with_preset(3))?;
        writer.write_all(plain)?;
        writer.finish()
    },
    unpack: |packed| length_of(XzReader::new(packed, true)),
};

const UTF16: Packing = Packing {
    name: "utf-16",
    extension: "csv",
    slowness: 1,
    pack: |plain| {
        let text = str::from_utf8(plain).map_err(io::Error::other)?;
        Ok([0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect())
    },
    unpack: |mut packed| {
        let (mut decoder, mut buffer, mut length) = (encoding_rs::UTF_16LE.new_decoder(), vec![0; 1 << 16], 0);
        while !packed.is_empty() {
            let (_, read, written) = decoder.decode_to_utf8_without_replacement(packed, &mut buffer, false);
            (packed, length) = (&packed[read..], length + written);
        }
        length
    },
};

impl Packing {
    pub fn apply(&self, plain: &Data) -> Data {
        let bytes = (self.pack)(&plain.bytes).expect("memory takes any bytes");
        Data {
            name: format!("{}-{}", plain.name, self.name),
            extension: self.extension,
            spec: plain.spec.clone(),
            bytes,
        }
    }
}

fn all_of(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map(|_| bytes)
}

fn length_of(mut stream: impl Read) -> usize {
    let mut buffer = vec![0; 1 << 16];
    std::iter::from_fn(|| Some(stream.read(&mut buffer).unwrap()).filter(|&length| length > 0)).sum()
}

/// An xlsx workbook of one sheet, whose `<row>` elements `rows` writes, and whose `<si>` elements `strings` writes.
pub fn xlsx(
    rows: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    strings: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    const SHEETS: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind: &str, target: &str| {
        let link = format!(r#"<Relationship Id="rId1" Type="{LINKS}/{kind}" Target="{target}"/>"#);
        format!(
            r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{link}</Relationships>"#
        )
    };
    let sheets = r#"<sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets>"#;
    let parts = [
        (
            "[Content_Types].xml",
            r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>"#.into(),
        ),
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns="{SHEETS}" xmlns:r="{LINKS}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
    ];
    let options = SimpleFileOptions::default().compression_level(Some(2)).large_file(true);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, options)?;
        zip.write_all(xml.as_bytes())?;
    }
    zip.start_file("xl/sharedStrings.xml", options)?;
    write!(zip, r#"<sst xmlns="{SHEETS}">"#)?;
    strings(&mut zip)?;
    write!(zip, "</sst>")?;
    zip.start_file("xl/worksheets/sheet1.xml", options)?;
    write!(zip, r#"<worksheet xmlns="{SHEETS}"><sheetData>"#)?;
    rows(&mut zip)?;
    write!(zip, "</sheetData></worksheet>")?;
    Ok(zip.finish()?.into_inner())
}

/// The rows of a sheet with the cells of plain CSV of at most 26 columns.
pub fn sheet_rows(csv: &str) -> String {
    let mut xml = String::new();
    for (row, line) in (1..).zip(csv.lines()) {
        _ = write!(xml, r#"<row r="{row}">"#);
        for (column, cell) in ('A'..='Z').zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
            _ = match cell.parse::<f64>() {
                Ok(_) => write!(xml, r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
                Err(_) => write!(xml, r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
            };
        }
        xml.push_str("</row>");
    }
    xml
}
