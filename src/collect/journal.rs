//! What a collector remembers across restarts: files that are committed and not yet moved, and each tag's last time.
//!
//! The file is a line with the format's version, then a line of JSON for each change.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    files::{Stamp, at, discard, exists, sync_name},
    places::{Places, name_of},
};
use crate::{Result, Tag, Timestamp};

const VERSION: u32 = 1;
/// The journal is written anew once this many more entries have been added than it then needs.
const SLACK: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Heading {
    version: u32,
}

/// How the delivery of a file ended.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub stamp: Stamp,
    pub samples: u64,
    pub errors: u64,
}

/// Unix nanoseconds, by a tag's name and labels as it displays them.
type Latest = BTreeMap<String, i64>;

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// By the file's name.
    committed: BTreeMap<String, Receipt>,
    latest: Latest,
    /// The name of the last file, if that failed.
    last_failed: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    State(State),
    /// One line, so that a crash cannot leave a file's samples known and the file not.
    Committed {
        name: String,
        receipt: Receipt,
        latest: Latest,
    },
    Left {
        name: String,
    },
}

impl State {
    fn apply(&mut self, change: Change) {
        match change {
            Change::State(state) => *self = state,
            Change::Committed { name, receipt, latest } => {
                self.last_failed = (receipt.errors > 0).then(|| name.clone());
                self.committed.insert(name, receipt);
                self.latest.extend(latest);
            }
            Change::Left { name } => drop(self.committed.remove(&name)),
        }
    }
}

pub(super) struct Journal {
    path: PathBuf,
    state: State,
    /// None while the file lacks a change or may end in half a line.
    file: Option<File>,
    added: usize,
}

impl Journal {
    pub fn open(places: &Places) -> Result<Self> {
        let path = places.journal.clone();
        let mut state = read(&path).map_err(at(&path))?;
        // A file that has left and is put back later is to be sent again.
        state.committed.retain(|name, _| exists(&places.watched.join(name)) || exists(&places.leaving.join(name)));
        for draft in fs::read_dir(&places.reports).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if !state.committed.contains_key(&key(&draft)) {
                discard(&draft);
            }
        }
        let mut journal = Self { path, state, file: None, added: 0 };
        journal.rewrite().map_err(at(&journal.path))?;
        Ok(journal)
    }

    pub fn latest(&self, tag: &Tag) -> Option<Timestamp> {
        self.state.latest.get(&tag.to_string()).copied().map(Timestamp::from_unix_nanos)
    }

    /// The receipt, if the file was committed as it is now.
    pub fn receipt(&self, file: &Path, stamp: Stamp) -> Option<Receipt> {
        self.state.committed.get(&key(file)).copied().filter(|receipt| receipt.stamp == stamp)
    }

    pub fn failed_last(&self, file: &Path) -> bool {
        self.state.last_failed.as_ref().is_some_and(|name| *name == key(file))
    }

    pub fn committed(&mut self, file: &Path, receipt: Receipt, latest: &[(Tag, Timestamp)]) -> Result<()> {
        let latest = latest.iter().map(|(tag, time)| (tag.to_string(), time.unix_nanos())).collect();
        self.record(Change::Committed { name: key(file), receipt, latest })
    }

    pub fn left(&mut self, file: &Path) -> Result<()> {
        let name = key(file);
        if self.state.committed.contains_key(&name) { self.record(Change::Left { name }) } else { Ok(()) }
    }

    /// The change holds in memory even if it cannot be written.
    fn record(&mut self, change: Change) -> Result<()> {
        let tags = if let Change::Committed { latest, .. } = &change { latest.len() } else { 0 };
        self.added += 1 + tags;
        let is_short = self.added <= SLACK + self.state.committed.len() + self.state.latest.len();
        let appended = self.file.take().filter(|_| is_short).map(|file| {
            write_line(&mut BufWriter::new(&file), &change)?;
            // Losing any other line to a power cut only sends a file again.
            if tags > 0 {
                file.sync_data()?;
            }
            io::Result::Ok(file)
        });
        self.state.apply(change);
        self.file = appended.and_then(Result::ok);
        if self.file.is_some() { Ok(()) } else { self.rewrite().map_err(at(&self.path)) }
    }

    fn rewrite(&mut self) -> io::Result<()> {
        let new = self.path.with_extension("new");
        let mut out = BufWriter::new(File::create(&new)?);
        write_line(&mut out, &Heading { version: VERSION })?;
        write_line(&mut out, &Change::State(self.state.clone()))?;
        out.into_inner()?.sync_all()?;
        fs::rename(&new, &self.path)?;
        sync_name(&self.path)?;
        (self.file, self.added) = (Some(File::options().append(true).open(&self.path)?), 0);
        Ok(())
    }
}

fn key(file: &Path) -> String {
    name_of(file).to_string_lossy().into_owned()
}

fn write_line(out: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")?;
    out.flush()
}

fn read(path: &Path) -> io::Result<State> {
    let mut state = State::default();
    let mut lines = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(state),
        file => BufReader::new(file?).split(b'\n').peekable(),
    };
    let refuse = |problem: String| io::Error::new(io::ErrorKind::InvalidData, problem);
    let damaged = |error| refuse(format!("the journal is damaged ({error}); remove it to start without its history"));
    let Heading { version } =
        serde_json::from_slice(&lines.next().transpose()?.unwrap_or_default()).map_err(damaged)?;
    if version != VERSION {
        return Err(refuse(format!("the journal has format {version}, which needs a later version of csv-series")));
    }
    while let Some(line) = lines.next() {
        match serde_json::from_slice(&line?) {
            Ok(change) => state.apply(change),
            // A crash may cut the last line short.
            Err(_) if lines.peek().is_none() => {}
            Err(error) => return Err(damaged(error)),
        }
    }
    Ok(state)
}
