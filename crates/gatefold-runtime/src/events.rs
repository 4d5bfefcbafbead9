//! What a run reports while it works: notices for the user, and its progress.
//!
//! Events go to the process's observer, which the command line sets. Without one, notices go to the
//! `log` crate and progress is dropped.

use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use gatefold_input::Chunk;
use gatefold_tools::Notice;

/// Something that has happened in a run.
pub enum Event {
    /// A message for the user.
    Notice(Notice),
    /// How far the current step has come.
    Progress(Progress),
    /// The step whose progress was last reported has ended.
    StepEnded,
}

/// How far a step has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// A step of unknown length, such as "compiling the job", is under way.
    Waiting(&'static str),
    /// Input is being read.
    Bytes {
        /// How many bytes have been read.
        done: u64,
        /// How many there are, unless they come from a pipe.
        total: Option<u64>,
    },
    /// A cluster is running tasks.
    Tasks {
        /// How many are finished.
        done: u64,
        /// How many there are.
        total: u64,
    },
}

static OBSERVER: OnceLock<fn(Event)> = OnceLock::new();

/// Sends every later event to this function, from whichever thread it arises on. Only the first
/// call has an effect.
pub fn observe(observer: fn(Event)) {
    OBSERVER.get_or_init(|| observer);
}

fn emit(event: Event) {
    match (OBSERVER.get(), event) {
        (Some(observer), event) => observer(event),
        (None, Event::Notice(Notice::Warning(text))) => log::warn!(target: "gatefold", "{text}"),
        (None, Event::Notice(Notice::Note(text) | Notice::Status(text))) => {
            log::info!(target: "gatefold", "{text}");
        }
        (None, Event::Progress(_) | Event::StepEnded) => {}
    }
}

/// Reports a notice.
pub fn notify(notice: Notice) {
    emit(Event::Notice(notice));
}

/// Reports a [`Notice::Status`].
pub fn status(text: impl Display) {
    notify(Notice::status(text));
}

/// Reports a [`Notice::Note`].
pub fn note(text: impl Display) {
    notify(Notice::note(text));
}

/// Reports a [`Notice::Warning`].
pub fn warn(text: impl Display) {
    notify(Notice::warning(text));
}

/// Reports the progress of one step of a run. Dropping it ends the step.
#[derive(Default)]
pub(crate) struct Meter {
    /// The reader to follow, if there is one.
    reader: Option<gatefold_input::Progress>,
    done: AtomicU64,
    total: Option<u64>,
}

impl Meter {
    /// Starts a meter for a pass over the input, whose chunks go through [`Meter::follow`].
    pub fn new(reader: Option<gatefold_input::Progress>) -> Meter {
        let total = reader.as_ref().and_then(gatefold_input::Progress::total);
        Meter { reader, done: AtomicU64::new(0), total }
    }

    /// Starts a meter for a step of unknown length.
    pub fn waiting_for(step: &'static str) -> Meter {
        emit(Event::Progress(Progress::Waiting(step)));
        Meter::default()
    }

    /// Starts a meter for this many bytes, which [`Meter::advance`] counts.
    pub fn of_bytes(total: u64) -> Meter {
        Meter { reader: None, done: AtomicU64::new(0), total: Some(total) }
    }

    /// Reports how much of the input has been read, as its chunks pass.
    pub fn follow(&self, chunks: impl Iterator<Item = Chunk>) -> impl Iterator<Item = Chunk> {
        chunks.inspect(|chunk| match &self.reader {
            Some(reader) => self.report_bytes(reader.done()),
            None => self.advance(chunk.source_bytes() as u64),
        })
    }

    pub fn advance(&self, bytes: u64) {
        self.report_bytes(self.done.fetch_add(bytes, Ordering::Relaxed) + bytes);
    }

    fn report_bytes(&self, done: u64) {
        emit(Event::Progress(Progress::Bytes { done, total: self.total }));
    }

    pub fn count_tasks(&self, done: u64, total: u64) {
        emit(Event::Progress(Progress::Tasks { done, total }));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        emit(Event::StepEnded);
    }
}
