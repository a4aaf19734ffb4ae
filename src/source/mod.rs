//! From a file to UTF-8 text or rows of cells: decompression, archives, decoding and workbooks.

mod feed;
mod format;
mod stream;
#[cfg(feature = "tar")]
mod tar;
#[cfg(feature = "workbook")]
mod workbook;
#[cfg(feature = "zip")]
mod zip;

use std::{
    fs,
    io::{Empty, Read},
    path::Path,
    sync::Arc,
};

use encoding_rs::Encoding;
pub(crate) use feed::Feed;
pub(crate) use format::Format;
pub(crate) use stream::Stream;

use crate::{
    Error, ErrorKind, Result,
    block::HeldRows,
    pattern::Pattern,
    spec::{Bounds, Dialect, Sheet, Spec},
};

type NamedStream<'a, R> = (Option<Arc<str>>, Stream<'a, R>);

/// Each layer of compression takes memory, and a file can hold itself.
const MOST_LAYERS: usize = 3;

/// The part of a spec that turns bytes into text or rows.
#[derive(Debug)]
pub(crate) struct SourcePlan {
    encoding: &'static Encoding,
    /// A bit for each ASCII character that is dropped.
    stripped: u128,
    members: Option<Pattern>,
    #[cfg_attr(not(feature = "workbook"), allow(dead_code))]
    sheet: Option<Sheet>,
    bounds: Bounds,
}

/// A bit for each ASCII character that reading drops.
pub(crate) fn stripped_controls(dialect: &Dialect, marks: &str) -> u128 {
    let controls = (0..128_u8).filter(|&byte| byte.is_ascii_control() && !b"\t\r\n".contains(&byte));
    let stripped = controls.filter(|&byte| dialect.strip_control && !marks.contains(char::from(byte)));
    stripped.fold(0, |bits, byte| bits | 1 << byte)
}

impl SourcePlan {
    /// `marks` are the characters that the dialect gives a meaning, which are never stripped.
    pub fn new(spec: &Spec, marks: &str) -> Result<Self> {
        let label = spec.encoding.as_deref().unwrap_or("utf-8");
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::spec("encoding", format_args!("{label:?} is no WHATWG label, such as `windows-1252` or `utf-16le`"))
        })?;
        if spec.sheet == Some(Sheet::Number(0)) {
            return Err(Error::spec("sheet", "sheets count from 1"));
        }
        Ok(Self {
            encoding,
            stripped: stripped_controls(&spec.dialect, marks),
            members: spec.members.as_deref().map(|regex| Pattern::new("members", regex)).transpose()?,
            sheet: spec.sheet.clone(),
            bounds: spec.limits.bounds()?,
        })
    }

    fn wants(&self, member: &str) -> Result<bool> {
        match &self.members {
            Some(pattern) => pattern.is_match(member),
            // What macOS adds to the archives that it makes.
            None => {
                Ok(!member.split('/').any(|part| part.starts_with("._") || matches!(part, "__MACOSX" | ".DS_Store")))
            }
        }
    }
}

/// What has arrived of one file and has not been read yet.
pub(crate) enum Inlet<'a> {
    Text(Feed<'a>),
    /// A workbook's rows. Those with no cells are left out: a row's line is its number.
    #[cfg_attr(not(feature = "workbook"), allow(dead_code))]
    Sheet {
        rows: HeldRows,
        end: Option<Result<()>>,
    },
}

pub(crate) struct File<'a> {
    pub name: Option<Arc<str>>,
    pub inlet: Inlet<'a>,
}

enum Archive<'a, R: Read> {
    #[cfg(feature = "tar")]
    Tar(tar::Tar<'a, R>),
    #[cfg(feature = "zip")]
    Zip(zip::Zip<'a>),
    /// Keeps the type whole where neither feature is on.
    #[allow(dead_code)]
    Never(std::convert::Infallible, std::marker::PhantomData<Stream<'a, R>>),
}

impl<'a, R: Read> Archive<'a, R> {
    /// The next member that is a file, with its name.
    fn next_member(&mut self) -> Result<Option<(String, Stream<'a, R>)>> {
        match self {
            #[cfg(feature = "tar")]
            Self::Tar(tar) => tar.next_member(),
            #[cfg(feature = "zip")]
            Self::Zip(zip) => zip.next_member(),
            Self::Never(never, _) => match *never {},
        }
    }
}

/// Where a decoder gets its files and their contents.
pub(crate) trait Supply<'a> {
    fn next_file(&mut self) -> Result<Option<File<'a>>>;

    /// Adds more of the current file to its inlet, or marks the inlet's end. False if nothing can be had now.
    fn fill(&mut self, inlet: &mut Inlet<'a>) -> bool;
}

/// Where more of the current file comes from.
enum Origin<'a, R: Read> {
    Nothing,
    Bytes(Stream<'a, R>),
    #[cfg(feature = "workbook")]
    Sheet(Box<workbook::SheetReader<'a>>),
}

/// The files in a stream: itself, or the members of the archive that it is.
pub(crate) struct Input<'a, R: Read> {
    plan: Arc<SourcePlan>,
    pub name: Option<Arc<str>>,
    unopened: Option<Stream<'a, R>>,
    archive: Option<Archive<'a, R>>,
    any_member: bool,
    origin: Origin<'a, R>,
}

impl<'a, R: Read> Input<'a, R> {
    pub fn new(plan: &Arc<SourcePlan>, stream: Stream<'a, R>, name: Option<Arc<str>>) -> Self {
        Self {
            plan: plan.clone(),
            name,
            unopened: Some(stream),
            archive: None,
            any_member: false,
            origin: Origin::Nothing,
        }
    }

    fn next_stream(&mut self) -> Result<Option<NamedStream<'a, R>>> {
        if let Some(stream) = self.unopened.take() {
            return Ok(Some((self.name.clone(), stream)));
        }
        let Some(archive) = &mut self.archive else { return Ok(None) };
        while let Some((name, stream)) = archive.next_member()? {
            if self.plan.wants(&name)? {
                self.any_member = true;
                return Ok(Some((Some(name.into()), stream)));
            }
        }
        self.archive = None;
        if self.plan.members.is_some() && !self.any_member {
            return Err(Error::fatal(ErrorKind::Source, "no member of the archive matches `members`"));
        }
        Ok(None)
    }

    /// Gives nothing for an archive, whose members come next.
    fn open(&mut self, mut stream: Stream<'a, R>) -> Result<Option<Inlet<'a>>> {
        for _ in 0..=MOST_LAYERS {
            let format;
            (format, stream) = stream.sniff()?;
            match format {
                Format::Text => {
                    if let Stream::Slice(bytes) = stream
                        && let Some(feed) = Feed::borrowed(&self.plan, bytes)
                    {
                        return Ok(Some(Inlet::Text(feed)));
                    }
                    self.origin = Origin::Bytes(stream);
                    return Ok(Some(Inlet::Text(Feed::new(&self.plan))));
                }
                #[cfg(feature = "tar")]
                Format::Tar => return self.enter(Archive::Tar(tar::Tar::new(stream))),
                #[cfg(feature = "zip")]
                Format::Zip => return self.open_zip(zip::Zip::new(stream, &self.plan.bounds)?),
                #[cfg(feature = "workbook")]
                Format::Xls => {
                    let bytes = zip::SharedBytes::new(stream, &self.plan.bounds)?;
                    return Ok(Some(self.read_sheet(workbook::SheetReader::xls(bytes, &self.plan)?)));
                }
                _ => stream = stream.decompress(format, &self.plan.bounds)?,
            }
        }
        Err(Error::fatal(ErrorKind::Source, format!("the file is compressed more than {MOST_LAYERS} times over")))
    }

    #[cfg(any(feature = "tar", feature = "zip"))]
    fn enter(&mut self, archive: Archive<'a, R>) -> Result<Option<Inlet<'a>>> {
        if self.archive.replace(archive).is_some() {
            let message = "this is an archive inside an archive; unpack it first, or leave it out with `members`";
            return Err(Error::fatal(ErrorKind::Source, message));
        }
        Ok(None)
    }

    #[cfg(feature = "zip")]
    fn open_zip(&mut self, zip: zip::Zip<'a>) -> Result<Option<Inlet<'a>>> {
        match zip.is_workbook()? {
            false => self.enter(Archive::Zip(zip)),
            #[cfg(feature = "workbook")]
            true => Ok(Some(self.read_sheet(workbook::SheetReader::xlsx(zip, &self.plan)?))),
            #[cfg(not(feature = "workbook"))]
            true => Err(Format::Xls.needs_feature()),
        }
    }

    #[cfg(feature = "workbook")]
    fn read_sheet(&mut self, sheet: workbook::SheetReader<'a>) -> Inlet<'a> {
        self.origin = Origin::Sheet(Box::new(sheet));
        Inlet::Sheet { rows: HeldRows::default(), end: None }
    }
}

impl Input<'static, Empty> {
    pub fn from_path(plan: &Arc<SourcePlan>, path: &Path) -> Result<Self> {
        let name = Some(Arc::from(path.to_string_lossy()));
        let file = fs::File::open(path).map_err(|error| Error::from(error).in_file(name.as_ref()))?;
        Ok(Self::new(plan, Stream::File(file), name))
    }
}

impl<'a, R: Read> Supply<'a> for Input<'a, R> {
    fn next_file(&mut self) -> Result<Option<File<'a>>> {
        self.origin = Origin::Nothing;
        while let Some((name, stream)) = self.next_stream().map_err(|error| error.in_file(self.name.as_ref()))? {
            if let Some(inlet) = self.open(stream).map_err(|error| error.in_file(name.as_ref()))? {
                return Ok(Some(File { name, inlet }));
            }
        }
        Ok(None)
    }

    fn fill(&mut self, inlet: &mut Inlet<'a>) -> bool {
        match (&mut self.origin, inlet) {
            (Origin::Bytes(stream), Inlet::Text(feed)) => feed.read_from(stream),
            (_, Inlet::Text(feed)) => feed.look_further(),
            #[cfg(feature = "workbook")]
            (Origin::Sheet(sheet), Inlet::Sheet { rows, end }) => *end = sheet.fill(rows),
            (_, Inlet::Sheet { end, .. }) => *end = Some(Ok(())),
        }
        true
    }
}

/// A file's name without folders or extension: `logs/x.csv.gz` gives `x`.
pub(crate) fn file_stem(name: &str) -> &str {
    fn split(name: &str) -> (&str, &str) {
        name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }
    let (stem, extension) = split(name.rsplit(['/', '\\']).next().unwrap_or(name));
    let packed = ["gz", "bz2", "xz", "zst", "zstd"].iter().any(|packed| extension.eq_ignore_ascii_case(packed));
    if packed { split(stem).0 } else { stem }
}
