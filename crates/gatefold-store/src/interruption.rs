//! What must be undone if the process is interrupted.
//!
//! Threads may be anywhere when a signal comes, so nothing unwinds. Whatever makes a temporary file
//! leaves an [`Undo`] for it, and the program's thread for signals runs them all in [`clean_up`].
//! In a program that handles no signals, an `Undo` is an ordinary guard.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

/// A signal's handler sets this, and the program must then call [`clean_up`].
pub static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static GATE: Mutex<()> = Mutex::new(());
static STEPS: Mutex<BTreeMap<u64, Box<dyn FnOnce() + Send>>> = Mutex::new(BTreeMap::new());

thread_local! {
    static HOLDS_GATE: Cell<bool> = const { Cell::new(false) };
}

/// Calls `end_children`, so that no other process goes on writing, and then undoes all that is
/// unfinished, the latest first. The process must then end, as its other threads stop for good at
/// their next [`postpone`].
pub fn clean_up(end_children: impl FnOnce()) {
    IS_INTERRUPTED.store(true, Ordering::SeqCst);
    let _gate = lock(&GATE);
    HOLDS_GATE.set(true);
    end_children();
    let steps = std::mem::take(&mut *lock(&STEPS));
    steps.into_values().rev().for_each(|step| step());
}

/// Keeps [`clean_up`] waiting until it is dropped.
#[must_use]
pub struct Postponed(Option<MutexGuard<'static, ()>>);

/// Begins a short step that an interruption must not cut in two. After one, it never returns.
pub fn postpone() -> Postponed {
    if HOLDS_GATE.replace(true) {
        return Postponed(None);
    }
    let gate = lock(&GATE);
    if IS_INTERRUPTED.load(Ordering::SeqCst) {
        drop(gate);
        loop {
            thread::park();
        }
    }
    Postponed(Some(gate))
}

impl Drop for Postponed {
    fn drop(&mut self) {
        HOLDS_GATE.set(self.0.is_none());
    }
}

/// Never returns after an interruption. That ends tools and pipes too, which must not then pass for
/// a failure or for the end of the input.
pub fn stop_if_interrupted() {
    drop(postpone());
}

/// A step that runs when this is dropped or the process is interrupted, unless it is cancelled.
#[derive(Debug)]
#[must_use]
pub struct Undo(u64);

impl Undo {
    /// To be called under the same [`postpone`] as what it undoes.
    pub fn new(step: impl FnOnce() + Send + 'static) -> Undo {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        lock(&STEPS).insert(number, Box::new(step));
        Undo(number)
    }

    /// A step that removes a file, or a folder with all that is in it.
    pub fn remove(path: impl Into<PathBuf>) -> Undo {
        let path = path.into();
        // Another thread may be adding a file to the folder.
        Undo::new(move || _ = (0..10).find_map(|_| remove(&path).ok()))
    }

    /// Discards the step without running it.
    pub fn cancel(self) {
        lock(&STEPS).remove(&self.0);
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        let _postponed = postpone();
        let step = lock(&STEPS).remove(&self.0);
        step.into_iter().for_each(|step| step());
    }
}

/// Removes whatever has this name, and follows no link.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// No panic leaves what these locks guard half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
