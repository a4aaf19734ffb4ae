//! Bytes through their layers of compression. An enum and not a trait object, so that it is `Send` if its reader is.

use std::{
    fs,
    io::{self, Chain, Cursor, Read},
};

use super::Format;
use crate::{Error, Result, spec::Bounds};

pub(crate) enum Stream<'a, R: Read> {
    Slice(&'a [u8]),
    File(fs::File),
    Reader(R),
    /// The bytes that told the format, and the rest.
    Sniffed(Box<Chain<Cursor<Vec<u8>>, Self>>),
    #[cfg(feature = "gzip")]
    Gzip(Box<flate2::read::MultiGzDecoder<Self>>),
    #[cfg(feature = "zstd")]
    Zstd(Box<zstd::Decoder<'static, io::BufReader<Self>>>),
    #[cfg(feature = "bzip2")]
    Bzip2(Box<bzip2::read::MultiBzDecoder<Self>>),
    #[cfg(feature = "xz")]
    Xz(Box<lzma_rust2::XzReader<io::BufReader<Self>>>),
    #[cfg(feature = "tar")]
    TarMember(super::tar::Member<'a, R>),
    #[cfg(feature = "zip")]
    ZipMember(super::zip::Member<'a>),
}

impl<R: Read> Stream<'_, R> {
    pub(super) fn sniff(mut self) -> Result<(Format, Self)> {
        if let Self::Slice(bytes) = self {
            return Ok((Format::of(bytes, true).unwrap_or(Format::Text), self));
        }
        let (mut start, mut len) = (vec![0; Format::SIGNATURE_LEN], 0);
        loop {
            let count = self.read(&mut start[len..])?;
            len += count;
            if let Some(format) = Format::of(&start[..len], count == 0) {
                start.truncate(len);
                // A terminal gives its end once, so it is not asked again.
                let rest = if count == 0 { Self::Slice(&[]) } else { self };
                return Ok((format, Self::Sniffed(Box::new(Cursor::new(start).chain(rest)))));
            }
        }
    }

    #[allow(unused_variables, reason = "only some optional formats have a window to bound")]
    pub(super) fn decompress(self, format: Format, bounds: &Bounds) -> Result<Self> {
        match format {
            #[cfg(feature = "gzip")]
            Format::Gzip => Ok(Self::Gzip(Box::new(flate2::read::MultiGzDecoder::new(self)))),
            #[cfg(feature = "zstd")]
            Format::Zstd => Ok(Self::Zstd(Box::new(zstd::Decoder::new(self)?))),
            #[cfg(feature = "bzip2")]
            Format::Bzip2 => Ok(Self::Bzip2(Box::new(bzip2::read::MultiBzDecoder::new(self)))),
            #[cfg(feature = "xz")]
            Format::Xz => {
                let kibibytes = (bounds.held_bytes >> 10).try_into().unwrap_or(u32::MAX);
                Ok(Self::Xz(Box::new(lzma_rust2::XzReader::new_mem_limit(io::BufReader::new(self), true, kibibytes))))
            }
            _ => Err(format.needs_feature()),
        }
    }
}

impl<R: Read> Read for Stream<'_, R> {
    /// Never `Interrupted`. Every error wraps one of ours, which tells the layer that failed.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (reader, format): (&mut dyn Read, _) = match self {
            Self::Slice(bytes) => (bytes, None),
            Self::File(file) => (file, None),
            Self::Reader(reader) => (reader, None),
            Self::Sniffed(chain) => (chain, None),
            #[cfg(feature = "gzip")]
            Self::Gzip(decoder) => (decoder, Some(Format::Gzip)),
            #[cfg(feature = "zstd")]
            Self::Zstd(decoder) => (decoder, Some(Format::Zstd)),
            #[cfg(feature = "bzip2")]
            Self::Bzip2(decoder) => (decoder, Some(Format::Bzip2)),
            #[cfg(feature = "xz")]
            Self::Xz(decoder) => (decoder, Some(Format::Xz)),
            #[cfg(feature = "tar")]
            Self::TarMember(member) => (member, Some(Format::Tar)),
            #[cfg(feature = "zip")]
            Self::ZipMember(member) => (member, Some(Format::Zip)),
        };
        loop {
            match (reader.read(buffer), format) {
                (Ok(count), _) => return Ok(count),
                (Err(error), _) if error.kind() == io::ErrorKind::Interrupted => {}
                (Err(error), None) => return Err(io::Error::other(Error::from(error))),
                (Err(error), Some(format)) => return Err(io::Error::other(Format::damaged(format, error))),
            }
        }
    }
}
