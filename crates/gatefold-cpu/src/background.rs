//! Compiles a job while the interpreter already runs it, and only once that has taken a while.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use gatefold_ir::{Arrangement, Job};
use gatefold_tools::{BuildDir, Cancel, Error};

use crate::native::Native;

/// How long a run waits for rustc at its end, if the next is to find the code in the cache.
const PATIENCE: Duration = Duration::from_secs(1);

/// When a job that is being interpreted is compiled.
#[derive(Clone, Copy, PartialEq)]
pub enum Compiling {
    /// Unless the run is very short, as later runs will gain from the code too.
    Soon,
    /// Once interpreting has cost about as much more than native code as rustc would.
    Late,
}

impl Compiling {
    fn delay(self) -> Duration {
        Duration::from_millis(if self == Compiling::Soon { 30 } else { 300 })
    }
}

pub(crate) struct Background {
    pub(crate) native: Arc<OnceLock<Native>>,
    interpreted_nanoseconds: AtomicU64,
    state: Mutex<State>,
    cancel: Arc<Cancel>,
    delay: Duration,
    /// Whether the run's end waits for the code, so that it reaches a cache.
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
        build_dir: Arc<BuildDir>,
        compiling: Compiling,
        on_failure: fn(Error),
    ) -> Background {
        let (native, cancel) = (Arc::<OnceLock<Native>>::default(), Arc::<Cancel>::default());
        let (slot, flag) = (native.clone(), cancel.clone());
        let (delay, is_awaited) =
            (compiling.delay(), compiling == Compiling::Soon && build_dir.has_cache());
        let compile = move || match Native::new(&job, arrangement, &build_dir, &flag) {
            Ok(code) => drop(slot.set(code)),
            Err(Error::Missing(_)) => {}
            Err(_) if flag.is_set() => {}
            Err(error) => on_failure(error),
        };
        let state = Mutex::new(State::Waiting(Box::new(compile)));
        Background {
            native,
            interpreted_nanoseconds: AtomicU64::new(0),
            state,
            cancel,
            delay,
            is_awaited,
        }
    }

    /// Counts time that the interpreter has taken, and starts rustc when that is enough.
    pub(crate) fn charge(&self, time: Duration) {
        let [time, enough] = [time, self.delay].map(|it| it.as_nanos() as u64);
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
        if self.is_awaited {
            _ = ended.recv_timeout(PATIENCE);
        }
        self.cancel.set();
        // It removes its files at once, unless it is only waiting for another process's build.
        _ = ended.recv_timeout(PATIENCE);
    }
}
