//! Reads one file on several threads.
//!
//! Each thread cuts a piece off the text at a line end, and reads it with a fork of the pipeline as if a row started
//! there. In its turn it asks the engine whether that was right, and whether nothing in the piece depended on earlier
//! rows. If so, the engine adopts the result. If not, the engine reads the piece itself. Either way the output is
//! that of one thread.

use std::{
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use super::engine::Engine;
use crate::{
    Batch, Result,
    kernel::Utf8Buffer,
    layout::{Output, Pipeline},
    source::{Feed, File, Inlet, Supply},
    table::Step,
};

/// The text of one piece: its samples fit a core's own cache, and taking turns costs little.
const PIECE: usize = 64 << 10;

const MOST_THREADS: usize = 256;

/// Returns false to stop the read.
pub(super) type Consume<'c> = &'c mut (dyn FnMut(Result<&Batch>) -> bool + Send);

/// Reads to the end, or until `consume` stops it.
pub(super) fn read<'a>(
    engine: &mut Engine<'a>,
    supply: &mut (dyn Supply<'a> + Send),
    threads: usize,
    consume: Consume<'_>,
) {
    // Threads cost more than they give on a small file.
    const BATCHES_ALONE: usize = 4;
    let (mut batch, mut batches) = (Batch::new(), 0);
    while engine.next_batch(supply, &mut batch) && deliver(&mut batch, consume) {
        batches += 1;
        if threads > 1 && batches % BATCHES_ALONE == 0 && !share(engine, supply, threads, consume) {
            return;
        }
    }
}

fn deliver(batch: &mut Batch, consume: Consume<'_>) -> bool {
    let mut errors = std::mem::take(&mut batch.errors);
    let goes_on = (batch.is_empty() || consume(Ok(batch))) && errors.drain(..).all(|(_, error)| consume(Err(error)));
    batch.errors = errors;
    goes_on
}

/// Reads the rest of the current file's text on threads, if that can be done. False if `consume` stopped it.
fn share<'a>(
    engine: &mut Engine<'a>,
    supply: &mut (dyn Supply<'a> + Send),
    threads: usize,
    consume: Consume<'_>,
) -> bool {
    let Some((pipeline, _)) = engine.reading() else { return true };
    if pipeline.scanner.feed().is_none_or(|feed| feed.end().is_some()) || pipeline.fork().is_none() {
        return true;
    }
    pipeline.scanner.feed().into_iter().for_each(|feed| feed.take_steps_of(PIECE));
    let terminator = pipeline.scanner.terminator_end();
    let Some(feed) = pipeline.scanner.swap_feed(Feed::over(Utf8Buffer::default())) else { return true };
    let crew = Crew {
        fetch_distance: threads.min(MOST_THREADS) * feed.fetch_distance(),
        cutter: Mutex::new(Cutter { supply, inlet: Inlet::Text(feed), terminator, pieces: 0 }),
        lead: Mutex::new(Lead { engine, consume, batch: Batch::new(), stopped: false }),
        turn: AtomicUsize::new(0),
        sleepers: (Mutex::new(0), Condvar::new()),
    };
    thread::scope(|scope| {
        let (started, all_started) = mpsc::channel::<()>();
        for started in std::iter::repeat_n(started, threads.min(MOST_THREADS) - 1) {
            let crew = &crew;
            // Where no thread can be had, fewer do the work.
            _ = thread::Builder::new().spawn_scoped(scope, move || {
                drop(started);
                crew.work();
            });
        }
        // A new thread may be queued behind this one for milliseconds. Waking from a wait finds the idle core at once.
        _ = all_started.recv();
        crew.work();
    });
    let Lead { engine, stopped, .. } = crew.lead.into_inner().unwrap_or_else(PoisonError::into_inner);
    let Cutter { inlet, .. } = crew.cutter.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let (Some(Inlet::Text(feed)), Inlet::Text(cut)) = (engine.inlet(), inlet) {
        match cut.end() {
            Some(Err(error)) => feed.fail(error.clone()),
            _ => feed.finish(),
        }
    }
    !stopped
}

/// In place of a piece's number: no more turns come.
const OVER: usize = usize::MAX;

struct Crew<'c, 'a> {
    /// For text in memory, how far a thread's next piece is likely to be from its current one.
    fetch_distance: usize,
    cutter: Mutex<Cutter<'c, 'a>>,
    lead: Mutex<Lead<'c, 'a>>,
    /// The number of the piece that is next in order.
    turn: AtomicUsize,
    sleepers: (Mutex<usize>, Condvar),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tries for a short while. What a thread waits for is usually nearer than falling asleep and waking takes.
fn spin<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    const SPINS: usize = 500;
    (0..SPINS).find_map(|_| {
        attempt().or_else(|| {
            (0..8).for_each(|_| std::hint::spin_loop());
            None
        })
    })
}

impl Crew<'_, '_> {
    fn work(&self) {
        /// Lets the other threads go if `consume` or the stream panics.
        struct Release<'r, 'c, 'a>(&'r Crew<'c, 'a>);
        impl Drop for Release<'_, '_, '_> {
            fn drop(&mut self) {
                if thread::panicking() {
                    self.0.pass_turn(OVER);
                }
            }
        }
        let _release = Release(self);
        let (mut fork, mut spare) = (None, Utf8Buffer::default());
        while self.turn.load(Ordering::Acquire) != OVER {
            if fork.is_none() {
                fork = lock(&self.lead).fork();
            }
            let next = spin(|| self.cutter.try_lock().ok()).unwrap_or_else(|| lock(&self.cutter)).next(spare);
            let Some((number, mut piece)) = next else { return };
            let len = piece.text().len();
            let is_read = fork.as_mut().is_some_and(|fork: &mut Fork<'_>| fork.read(&mut piece, self.fetch_distance));
            if !self.await_turn(number) {
                return;
            }
            let mut lead = lock(&self.lead);
            if !(is_read && fork.as_mut().is_some_and(|fork| lead.adopt(fork))) {
                fork = None;
                piece.rewind_to(len);
                lead.read(piece.text());
            }
            let is_over = lead.stopped || lead.engine.has_ended();
            drop(lead);
            self.pass_turn(if is_over { OVER } else { number + 1 });
            spare = piece;
        }
    }

    /// False if the turn never comes.
    fn await_turn(&self, number: usize) -> bool {
        let has_come = || Some(self.turn.load(Ordering::Acquire)).filter(|&turn| turn >= number);
        let turn = spin(has_come).unwrap_or_else(|| {
            let mut sleepers = lock(&self.sleepers.0);
            *sleepers += 1;
            *self.sleepers.1.wait_while(sleepers, |_| has_come().is_none()).unwrap_or_else(PoisonError::into_inner) -=
                1;
            self.turn.load(Ordering::Acquire)
        });
        turn == number
    }

    fn pass_turn(&self, number: usize) {
        self.turn.fetch_max(number, Ordering::Release);
        if *lock(&self.sleepers.0) > 0 {
            self.sleepers.1.notify_all();
        }
    }
}

struct Cutter<'c, 'a> {
    supply: &'c mut (dyn Supply<'a> + Send),
    inlet: Inlet<'a>,
    /// The last bytes that a terminator can have.
    terminator: [u8; 2],
    pieces: usize,
}

impl<'a> Cutter<'_, 'a> {
    /// The next piece and its number. `spare` is the storage of an earlier one.
    fn next(&mut self, spare: Utf8Buffer<'_>) -> Option<(usize, Utf8Buffer<'a>)> {
        let Inlet::Text(feed) = &mut self.inlet else { return None };
        // The piece is read into the thread's own storage, which is in its core's cache and in no other's.
        let (spare, mut before) = (feed.split_to(0, spare), None);
        loop {
            let Inlet::Text(feed) = &mut self.inlet else { return None };
            let text = feed.text().as_bytes();
            // A live stream that gives little at a time is not kept waiting for a full piece.
            let trickles = before.is_some_and(|before| text.len() - before < PIECE / 16) && !text.is_empty();
            if text.len() >= PIECE * 3 / 4 || trickles || feed.end().is_some() {
                let line_end = self.terminator.iter().find_map(|&last| memchr::memrchr(last, text));
                let len = line_end.map_or(text.len(), |at| feed.text().ceil_char_boundary(at + 1));
                self.pieces += 1;
                return (len > 0).then(|| (self.pieces - 1, feed.split_to(len, spare)));
            }
            before = Some(text.len());
            self.supply.fill(&mut self.inlet);
        }
    }
}

struct Fork<'a> {
    pipeline: Pipeline<'a>,
    out: Output,
}

impl<'a> Fork<'a> {
    /// False if the piece does not end where a row does, or has something that only the engine can handle.
    fn read(&mut self, piece: &mut Utf8Buffer<'a>, fetch_distance: usize) -> bool {
        self.out.batch.clear();
        self.pipeline.scanner.swap_feed(Feed::over_piece(std::mem::take(piece), fetch_distance));
        let is_read = loop {
            match self.pipeline.step(&mut self.out, None) {
                Ok(Step::Rows) if !self.out.folds.touched => {}
                step => break matches!(step, Ok(Step::Starved)),
            }
        };
        *piece = self
            .pipeline
            .scanner
            .swap_feed(Feed::over(Utf8Buffer::default()))
            .map(Feed::into_buffer)
            .unwrap_or_default();
        is_read && piece.text().is_empty()
    }
}

/// What only the thread whose turn it is may touch.
struct Lead<'c, 'a> {
    engine: &'c mut Engine<'a>,
    consume: Consume<'c>,
    batch: Batch,
    stopped: bool,
}

/// The engine gets its text from the threads.
struct NoSupply;

impl<'a> Supply<'a> for NoSupply {
    fn next_file(&mut self) -> Result<Option<File<'a>>> {
        Ok(None)
    }

    fn fill(&mut self, _: &mut Inlet<'a>) -> bool {
        false
    }
}

impl<'a> Lead<'_, 'a> {
    fn fork(&mut self) -> Option<Fork<'a>> {
        Some(Fork { pipeline: self.engine.reading()?.0.fork()?, out: self.engine.fork_output() })
    }

    fn adopt(&mut self, fork: &mut Fork<'a>) -> bool {
        if !self.engine.reading().is_some_and(|(pipeline, _)| pipeline.scanner.make_way_for(&fork.pipeline.scanner)) {
            return false;
        }
        // Rows that were held as a possible footer come first.
        self.read("");
        let Some((pipeline, out)) = self.engine.reading().filter(|_| !self.stopped) else { return true };
        if !out.adopt(&mut fork.out) {
            return false;
        }
        let (line, batch) = (pipeline.scanner.adopt(&mut fork.pipeline.scanner), &mut fork.out.batch);
        batch.errors.iter_mut().for_each(|(_, error)| error.shift_line(line));
        batch.lines.iter_mut().for_each(|own| *own += line);
        self.engine.hand_over(batch);
        self.stopped = !deliver(batch, self.consume);
        true
    }

    fn read(&mut self, text: &str) {
        if let Some(Inlet::Text(feed)) = self.engine.inlet().filter(|_| !text.is_empty()) {
            feed.push(text.as_bytes());
        }
        while !self.stopped && self.engine.next_batch(&mut NoSupply, &mut self.batch) {
            self.stopped = !deliver(&mut self.batch, self.consume);
        }
    }
}
