//! Tells whether a file has changed, and moves files without overwriting any.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process,
    sync::atomic::{AtomicU64, Ordering},
    time::UNIX_EPOCH,
};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What changes when a file is written to or replaced, and stays when it is renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    len: u64,
    /// In nanoseconds since 1970.
    pub modified: i128,
    /// Where the system has such a number.
    inode: Option<u64>,
}

impl Stamp {
    pub fn new(metadata: &Metadata) -> Self {
        let modified = match metadata.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        #[cfg(unix)]
        let inode = Some(std::os::unix::fs::MetadataExt::ino(metadata));
        #[cfg(not(unix))]
        let inode = None;
        Self { len: metadata.len(), modified, inode }
    }

    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Ok(Some(Self::new(&metadata))),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(at(path)(error)),
        }
    }

    /// Whether `path` is surely one more name of the file that has this stamp.
    pub fn is_linked_at(self, path: &Path) -> bool {
        self.inode.is_some() && Self::of(path).is_ok_and(|other| other == Some(self))
    }
}

/// Adds the path to an I/O error.
pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).in_file(Some(&path.to_string_lossy().into()))
}

pub(super) fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

/// Moves a file, also to another file system, and fails if `to` exists. At every moment one of the two is whole.
pub(super) fn move_new(from: &Path, to: &Path) -> io::Result<()> {
    match rename_new(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            copy_new(from, to)?;
            remove_or_undo(from, to)
        }
        renamed => renamed,
    }
}

fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match fs::hard_link(from, to) {
        Ok(()) => remove_or_undo(from, to),
        Err(error) if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::CrossesDevices) => Err(error),
        // Where links cannot be made, an empty file reserves the name.
        Err(_) => {
            File::create_new(to)?;
            fs::rename(from, to).inspect_err(|_| discard(to))
        }
    }
}

/// Otherwise each new try would leave one more copy.
fn remove_or_undo(original: &Path, copy: &Path) -> io::Result<()> {
    fs::remove_file(original).inspect_err(|_| {
        if exists(original) {
            discard(copy);
        }
    })
}

/// The copy gets its name only once it is whole and on disk.
pub(super) fn copy_new(from: &Path, to: &Path) -> io::Result<()> {
    static COPIES: AtomicU64 = AtomicU64::new(0);
    let mut original = File::open(from)?;
    let metadata = original.metadata()?;
    let (partial, mut copy) = loop {
        let number = COPIES.fetch_add(1, Ordering::Relaxed);
        let partial = to.with_file_name(format!(".csv-series-{}-{number}.part", process::id()));
        match File::create_new(&partial) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            copy => break (partial, copy?),
        }
    };
    // Some shares keep neither permissions nor times.
    copy.set_permissions(metadata.permissions()).ok();
    let written = io::copy(&mut original, &mut copy).and_then(|_| {
        metadata.modified().and_then(|time| copy.set_modified(time)).ok();
        copy.sync_all()
    });
    drop(copy);
    written.and_then(|()| rename_new(&partial, to)).inspect_err(|_| discard(&partial))?;
    sync_name(to).inspect_err(|_| discard(to))
}

/// Puts a file's name on disk, where the system has a way to ask for that.
pub(super) fn sync_name(path: &Path) -> io::Result<()> {
    match path.parent().filter(|_| cfg!(unix)).map(|folder| File::open(folder)?.sync_all()) {
        Some(Err(error)) if !matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Err(error),
        _ => Ok(()),
    }
}

/// Removes a file of the collector's own, whose staying would do no harm.
pub(super) fn discard(path: &Path) {
    fs::remove_file(path).ok();
}

/// A path in `folder` that is not taken: for `a.csv` that name, or else one such as `a.7.csv`.
/// `spare` bytes are left for an ending.
pub(super) fn free_path(folder: &Path, name: &OsStr, spare: usize, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
    let path = |number| folder.join(numbered(name, number, spare));
    // Doubling and halving, since a logger may use one name a million times.
    let (mut taken, mut free) = (0, 0);
    while is_taken(&path(free)) {
        (taken, free) = (free, free * 2 + 1);
    }
    while free - taken > 1 {
        let middle = u64::midpoint(taken, free);
        *(if is_taken(&path(middle)) { &mut taken } else { &mut free }) = middle;
    }
    path(free)
}

fn numbered(name: &OsStr, number: u64, spare: usize) -> OsString {
    const LONGEST_NAME: usize = 255;
    if number == 0 && name.len() + spare <= LONGEST_NAME {
        return name.into();
    }
    let name = name.to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind('.').filter(|dot| name.len() - dot < 16).unwrap_or(name.len()));
    let ending = format!(".{number}{extension}");
    format!("{}{ending}", &stem[..stem.floor_char_boundary(LONGEST_NAME - spare - ending.len())]).into()
}
