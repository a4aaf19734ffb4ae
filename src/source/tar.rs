//! The members of a tar archive, as a stream.

use std::{
    io::{self, Read, Take},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{Format, Stream};
use crate::Result;

const BLOCK: u64 = 512;

/// Room for a member's header, with a long name and extended attributes.
const LONGEST_HEADER: u64 = 1 << 20;

/// The archive's bytes, limited to what is left of the current member.
pub(crate) struct Member<'a, R: Read>(Arc<Mutex<Take<Stream<'a, R>>>>);

impl<'a, R: Read> Member<'a, R> {
    fn locked(&self) -> MutexGuard<'_, Take<Stream<'a, R>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<R: Read> Read for Member<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = self.locked();
        match bytes.read(buffer)? {
            0 if bytes.limit() > 0 && !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}

pub(super) struct Tar<'a, R: Read> {
    current: Member<'a, R>,
    padding: u64,
}

impl<'a, R: Read> Tar<'a, R> {
    pub fn new(stream: Stream<'a, R>) -> Self {
        Self { current: Member(Arc::new(Mutex::new(stream.take(0)))), padding: 0 }
    }

    pub fn next_member(&mut self) -> Result<Option<(String, Stream<'a, R>)>> {
        let name = self.next_name().map_err(|error| Format::Tar.damaged(error))?;
        Ok(name.map(|name| (name, Stream::TarMember(Member(self.current.0.clone())))))
    }

    fn next_name(&mut self) -> io::Result<Option<String>> {
        loop {
            let rest = self.current.locked().limit().saturating_add(self.padding);
            self.current.locked().set_limit(rest);
            io::copy(&mut self.current, &mut io::sink())?;

            // An archive per header: its entries borrow it, and it reads no further than it must.
            self.current.locked().set_limit(LONGEST_HEADER);
            let mut headers = tar::Archive::new(&mut self.current);
            let entry = headers.entries()?.next().transpose()?.map(|entry| {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                (name, entry.size(), entry.header().entry_type())
            });
            let Some((name, size, kind)) = entry else {
                // A compressed stream's checksum comes after the archive's end.
                io::copy(self.current.locked().get_mut(), &mut io::sink())?;
                return Ok(None);
            };
            if kind.is_gnu_sparse() {
                return Err(io::Error::other(format!("the member {name:?} is a sparse file")));
            }
            self.current.locked().set_limit(size);
            self.padding = size.wrapping_neg() % BLOCK;
            if kind.is_file() || kind.is_contiguous() {
                return Ok(Some(name));
            }
        }
    }
}
