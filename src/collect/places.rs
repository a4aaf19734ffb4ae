//! The folders of a collector, and how a file leaves the watched one.

use std::{
    ffi::OsStr,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use super::{
    Folder,
    files::{Stamp, at, copy_new, discard, exists, free_path, move_new},
};
use crate::{Error, Result};

const REPORT_ENDING: &str = ".errors.jsonl";

pub(super) struct Places {
    pub watched: PathBuf,
    processed: Option<PathBuf>,
    failed: PathBuf,
    pub journal: PathBuf,
    /// A file is renamed into this folder before its last check, so that none can replace it after that check.
    /// One that a crash leaves here is found by the next look.
    pub leaving: PathBuf,
    /// The report of each file that is still in the watched folder, under that file's name.
    pub reports: PathBuf,
    /// The system lets go of it however the process ends.
    _lock: File,
}

impl Places {
    pub fn take(folder: &Folder) -> Result<Self> {
        let stated = |path: &Option<PathBuf>| path.clone().filter(|path| !path.as_os_str().is_empty());
        let watched =
            stated(&folder.path).ok_or_else(|| Error::spec("folder.path", "this key is required to collect"))?;
        let unusable = |error| Error::spec("folder.path", format_args!("{watched:?} cannot be watched: {error}"));
        fs::read_dir(&watched).map_err(unusable)?;
        let own = watched.join(".csv-series");
        let (leaving, reports) = (own.join("leaving"), own.join("reports"));
        for folder in [&leaving, &reports] {
            fs::create_dir_all(folder).map_err(at(folder))?;
        }
        let lock = File::create(own.join("lock")).and_then(|lock| match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) => {
                Err(io::Error::new(io::ErrorKind::ResourceBusy, "another collector serves this folder"))
            }
        });
        let _lock = lock.map_err(at(&watched))?;
        let processed = stated(&folder.processed);
        let failed = stated(&folder.failed).unwrap_or_else(|| watched.join("failed"));
        for (key, target) in [("folder.processed", processed.as_ref()), ("folder.failed", Some(&failed))] {
            if target
                .and_then(|target| target.canonicalize().ok())
                .is_some_and(|to| watched.canonicalize().is_ok_and(|from| from == to))
            {
                return Err(Error::spec(key, "this is the watched folder, so its files would be read for ever"));
            }
        }
        Ok(Self { watched, processed, failed, journal: own.join("journal.jsonl"), leaving, reports, _lock })
    }

    /// Takes a file out of the watched folder with `dispose`. Gives `None`, and leaves it, if it is not as stamped.
    pub fn take_out<T>(
        &self,
        file: &Path,
        stamp: Stamp,
        dispose: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<Option<T>> {
        let name = name_of(file);
        let leaving = self.leaving.join(name);
        if Stamp::of(file)? != Some(stamp) {
            return Ok(None);
        }
        // A look passes over a name that is in `leaving`, so this replaces nothing.
        if file != leaving {
            fs::create_dir_all(&self.leaving).and_then(|()| fs::rename(file, &leaving)).map_err(at(file))?;
        }
        let disposed = Stamp::of(&leaving).and_then(|now| (now == Some(stamp)).then(|| dispose(&leaving)).transpose());
        if !matches!(disposed, Ok(Some(_))) {
            // Back where people look for it. If its name is taken by now, it is served from where it is.
            move_new(&leaving, &self.watched.join(name)).ok();
        }
        disposed
    }

    /// Gives the file's new path, or none if it is removed.
    pub fn dispose_processed(&self, file: &Path, stamp: Stamp) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.processed else { return fs::remove_file(file).map(|()| None).map_err(at(file)) };
        if let Some(kept) = finish_move(file, stamp, folder)? {
            return Ok(Some(kept));
        }
        fs::create_dir_all(folder).map_err(at(folder))?;
        let kept = free_path(folder, name_of(file), 0, exists);
        move_new(file, &kept).map_err(at(&kept))?;
        Ok(Some(kept))
    }

    /// Gives the new paths of the file and its report. The report goes first, so that the file is never without it.
    pub fn dispose_failed(&self, file: &Path, stamp: Stamp) -> Result<(PathBuf, PathBuf)> {
        if exists(&report_beside(&self.failed.join(name_of(file))))
            && let Some(kept) = finish_move(file, stamp, &self.failed)?
        {
            discard(&self.draft_report(file));
            return Ok((kept.clone(), report_beside(&kept)));
        }
        fs::create_dir_all(&self.failed).map_err(at(&self.failed))?;
        let is_taken = |path: &Path| exists(path) || exists(&report_beside(path));
        let kept = free_path(&self.failed, name_of(file), REPORT_ENDING.len(), is_taken);
        let (draft, report) = (self.draft_report(file), report_beside(&kept));
        copy_new(&draft, &report).map_err(at(&report))?;
        move_new(file, &kept).inspect_err(|_| discard(&report)).map_err(at(&kept))?;
        discard(&draft);
        Ok((kept, report))
    }

    pub fn draft_report(&self, file: &Path) -> PathBuf {
        self.reports.join(name_of(file))
    }

    /// Some file that is in the failed folder with its report.
    pub fn failed_file(&self) -> Result<Option<PathBuf>> {
        if !exists(&self.failed) {
            return Ok(None);
        }
        for entry in fs::read_dir(&self.failed).map_err(at(&self.failed))? {
            let path = entry.map_err(at(&self.failed))?.path();
            if exists(&report_beside(&path)) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}

/// Gives the file's new path if a crash came between the two steps of its move to `folder`.
fn finish_move(file: &Path, stamp: Stamp, folder: &Path) -> Result<Option<PathBuf>> {
    let kept = folder.join(name_of(file));
    stamp.is_linked_at(&kept).then(|| fs::remove_file(file).map(|()| kept).map_err(at(file))).transpose()
}

pub(super) fn name_of(file: &Path) -> &OsStr {
    file.file_name().unwrap_or_default()
}

fn report_beside(file: &Path) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(REPORT_ENDING);
    path.into()
}
