//! Compiles a job while the interpreter already runs it, and only once that has taken a while.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use gatefold_ir::{Arrangement, Job};
use gatefold_tools::{BuildDir, Cancel, Error};

use crate::native::Native;

/// By this time the interpreter has cost about as much more than native code as rustc would.
const WORTH_COMPILING: Duration = Duration::from_millis(300);
/// Code that goes into a cache is worth having much sooner, as later runs gain from it too.
const WORTH_CACHING: Duration = Duration::from_millis(30);
/// A run that ends first waits this long, so that the next one finds the code in the cache.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Background {
    pub(crate) native: Arc<OnceLock<Native>>,
    interpreted_nanoseconds: AtomicU64,
    state: Mutex<State>,
    cancel: Arc<Cancel>,
    /// Whether a later run could use the code.
    is_cached: bool,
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
        build_dir: Arc<BuildDir>,
        on_failure: fn(Error),
    ) -> Background {
        let (native, cancel) = (Arc::<OnceLock<Native>>::default(), Arc::<Cancel>::default());
        let (slot, flag) = (native.clone(), cancel.clone());
        let is_cached = build_dir.has_cache();
        let compile = move || match Native::new(&job, arrangement, &build_dir, &flag) {
            Ok(code) => drop(slot.set(code)),
            Err(Error::Missing(_)) => {}
            Err(_) if flag.is_set() => {}
            Err(error) => on_failure(error),
        };
        let state = Mutex::new(State::Waiting(Box::new(compile)));
        Background { native, interpreted_nanoseconds: AtomicU64::new(0), state, cancel, is_cached }
    }

    /// Counts time that the interpreter has taken, and starts rustc when that is enough.
    pub(crate) fn charge(&self, time: Duration) {
        let enough = if self.is_cached { WORTH_CACHING } else { WORTH_COMPILING };
        let [time, enough] = [time, enough].map(|it| it.as_nanos() as u64);
        let before = self.interpreted_nanoseconds.fetch_add(time, Ordering::Relaxed);
        if before >= enough || before + time < enough {
            return;
        }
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
        let State::Running(ended) = self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
        else {
            return;
        };
        if self.is_cached {
            _ = ended.recv_timeout(PATIENCE);
        }
        self.cancel.set();
        // It removes its files at once, unless it is only waiting for another process's build.
        _ = ended.recv_timeout(PATIENCE);
    }
}
