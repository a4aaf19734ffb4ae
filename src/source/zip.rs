//! The members of a zip archive, and the seekable bytes that archives and workbooks need.

use std::{
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use self_cell::{MutBorrow, self_cell};
use zip::ZipArchive;

use super::{Format, Stream};
use crate::{Error, ErrorKind, Result, spec::Bounds};

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

struct Metered<'a> {
    bytes: Box<dyn Seekable + 'a>,
    allowance: usize,
}

/// Clones share one position, and are read in turn.
#[derive(Clone)]
pub(super) struct SharedBytes<'a>(Arc<Mutex<Metered<'a>>>);

impl<'a> SharedBytes<'a> {
    pub fn new<R: Read>(mut stream: Stream<'a, R>, bounds: &Bounds) -> Result<Self> {
        let file = match &mut stream {
            Stream::Sniffed(chain) => match chain.get_mut().1 {
                Stream::File(file) if file.metadata()?.is_file() => Some(file.try_clone()?),
                _ => None,
            },
            _ => None,
        };
        let mut bytes: Box<dyn Seekable> = match (file, stream) {
            (Some(file), _) => Box::new(BufReader::new(file)),
            (_, Stream::Slice(bytes)) => Box::new(Cursor::new(bytes)),
            (_, stream) => {
                let mut bytes = Vec::new();
                if stream.take((bounds.held_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?
                    > bounds.held_bytes
                {
                    return Err(Error::too_much_held("a zip archive or workbook that is read from a stream"));
                }
                Box::new(Cursor::new(bytes))
            }
        };
        bytes.rewind()?;
        Ok(Self(Arc::new(Mutex::new(Metered { bytes, allowance: usize::MAX }))))
    }

    fn metered(&self) -> MutexGuard<'_, Metered<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads fail once this many more bytes have been read.
    #[cfg(feature = "workbook")]
    pub fn allow(&self, bytes: usize) {
        self.metered().allowance = bytes;
    }

    #[cfg(feature = "workbook")]
    pub fn is_exhausted(&self) -> bool {
        self.metered().allowance == 0
    }
}

impl Read for SharedBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut metered = self.metered();
        if metered.allowance == 0 {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let count = metered.bytes.read(buffer)?;
        metered.allowance = metered.allowance.saturating_sub(count);
        Ok(count)
    }
}

impl Seek for SharedBytes<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.metered().bytes.seek(position)
    }
}

type Inflating<'z> = Box<dyn Read + Send + 'z>;

self_cell!(
    pub(crate) struct Member<'a> {
        owner: MutBorrow<ZipArchive<SharedBytes<'a>>>,
        #[not_covariant]
        dependent: Inflating,
    }
);

impl Read for Member<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_dependent_mut(|_, member| member.read(buffer))
    }
}

pub(super) struct Zip<'a> {
    pub archive: ZipArchive<SharedBytes<'a>>,
    next: usize,
}

impl<'a> Zip<'a> {
    pub fn new<R: Read>(stream: Stream<'a, R>, bounds: &Bounds) -> Result<Self> {
        let archive = ZipArchive::new(SharedBytes::new(stream, bounds)?).map_err(|error| Format::Zip.damaged(error))?;
        if archive.has_duplicate_names() {
            return Err(Error::fatal(ErrorKind::Source, "two members of the zip archive have one name; rename one"));
        }
        Ok(Self { archive, next: 0 })
    }

    pub fn is_workbook(&self) -> Result<bool> {
        let has = |name: &str| self.archive.file_names_raw().any(|raw| raw.eq_ignore_ascii_case(name.as_bytes()));
        if has("xl/workbook.bin") || (has("mimetype") && has("content.xml")) {
            return Err(Error::fatal(ErrorKind::Source, "xlsb and ods workbooks are not read; save it as xlsx or CSV"));
        }
        Ok(has("xl/workbook.xml") || has("xl\\workbook.xml"))
    }

    pub fn next_member<R: Read>(&mut self) -> Result<Option<(String, Stream<'a, R>)>> {
        while let Some(name) = self.archive.name_for_index(self.next) {
            let (index, name) = (self.next, name.map_err(|error| Format::Zip.damaged(error))?.into_owned());
            self.next += 1;
            if !name.ends_with(['/', '\\']) {
                // A member that cannot be opened is no fault until it is read: `members` may leave it out.
                let member = Member::new(MutBorrow::new(self.archive.clone()), |archive| {
                    match archive.borrow_mut().by_index(index) {
                        Ok(member) => Box::new(member),
                        Err(error) => Box::new(Unreadable(error.to_string())),
                    }
                });
                return Ok(Some((name, Stream::ZipMember(member))));
            }
        }
        Ok(None)
    }
}

struct Unreadable(String);

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let message = format!("the member cannot be unpacked ({}); zip it again with deflate and no password", self.0);
        Err(Error::fatal(ErrorKind::Source, message).into())
    }
}
