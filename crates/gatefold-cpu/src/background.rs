//! Compiles a job while the interpreter already runs it, if that is likely to pay.
//!
//! Many jobs are run only once, so a job's first run starts rustc late and never waits for it. It
//! leaves a mark in the cache instead. The next run starts rustc soon, and at its end waits for the
//! code, so that all later runs find it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use gatefold_ir::{Arrangement, Job};
use gatefold_tools::{BuildDir, Cancel, Error};

use crate::native::Native;

/// A run that interprets for less than this has too little to gain.
const SOON: Duration = Duration::from_millis(30);
/// By now, interpreting has cost about as much more than native code as rustc would.
const LATE: Duration = Duration::from_millis(300);
/// How long a run waits for rustc at its end, if it does.
pub const COMPILER_PATIENCE: Duration = Duration::from_secs(1);

/// The mark of a job that has been interpreted for longer than [`SOON`].
const REPEATED: &str = "interpreted";
/// The mark of a job for whose code a run has waited in vain.
const SLOW_TO_COMPILE: &str = "slow to compile";

pub(crate) struct Background {
    pub(crate) native: Arc<OnceLock<Native>>,
    interpreted_nanoseconds: AtomicU64,
    state: Mutex<State>,
    cancel: Arc<Cancel>,
    /// The compilation owns it, so that a private folder is removed as soon as the code is loaded.
    build_dir: Weak<BuildDir>,
    /// The job's generated source, which names its marks.
    source: String,
    is_repeated: bool,
    /// Whether rustc starts soon, and the run's end waits for it.
    is_awaited: bool,
}

enum State {
    Waiting(Box<dyn FnOnce() + Send>),
    /// The channel closes when the thread ends.
    Running(mpsc::Receiver<()>),
    Over,
}

impl Background {
    /// `on_failure` hears why the job could not be compiled, unless rustc is merely missing.
    pub(crate) fn new(
        job: Arc<Job>,
        arrangement: Arrangement,
        source: String,
        build_dir: Arc<BuildDir>,
        on_failure: fn(Error),
    ) -> Background {
        let (native, cancel) = (Arc::<OnceLock<Native>>::default(), Arc::<Cancel>::default());
        let (slot, flag, place) = (native.clone(), cancel.clone(), build_dir.clone());
        let compile = move || match Native::new(&job, arrangement, &place, &flag) {
            Ok(code) => drop(slot.set(code)),
            Err(Error::Missing(_)) => {}
            Err(_) if flag.is_set() => {}
            Err(error) => on_failure(error),
        };
        let is_repeated = build_dir.has_mark(&[REPEATED, &source]);
        Background {
            native,
            interpreted_nanoseconds: AtomicU64::new(0),
            state: Mutex::new(State::Waiting(Box::new(compile))),
            cancel,
            is_repeated,
            is_awaited: is_repeated && !build_dir.has_mark(&[SLOW_TO_COMPILE, &source]),
            build_dir: Arc::downgrade(&build_dir),
            source,
        }
    }

    /// Counts time that the interpreter has taken, and starts rustc when that is enough.
    pub(crate) fn charge(&self, time: Duration) {
        let time = time.as_nanos() as u64;
        let before = self.interpreted_nanoseconds.fetch_add(time, Ordering::Relaxed);
        let passes = |limit: Duration| (before..before + time).contains(&(limit.as_nanos() as u64));
        if passes(SOON) && !self.is_repeated {
            self.mark(REPEATED);
        }
        if passes(if self.is_awaited { SOON } else { LATE }) {
            self.start();
        }
    }

    fn mark(&self, what: &str) {
        self.build_dir.upgrade().inspect(|build_dir| build_dir.mark(&[what, &self.source]));
    }

    fn start(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let State::Waiting(compile) = std::mem::replace(&mut *state, State::Over) {
            let (running, ended) = mpsc::channel();
            // Without a thread the interpreter simply goes on.
            _ = thread::Builder::new().spawn(move || {
                compile();
                drop(running);
            });
            *state = State::Running(ended);
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        let State::Running(ended) = std::mem::replace(state, State::Over) else { return };
        let wait = || ended.recv_timeout(COMPILER_PATIENCE);
        if self.is_awaited && wait() == Err(RecvTimeoutError::Timeout) {
            self.mark(SLOW_TO_COMPILE);
        }
        self.cancel.set();
        // It removes its files at once, unless it is only waiting for another process's build.
        _ = wait();
    }
}
