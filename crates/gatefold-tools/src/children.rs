//! Starts tools, and on an interruption terminates them and all their descendants.
//!
//! Tools stay in this program's process group, so that a signal from a terminal or a scheduler
//! reaches them all. A signal to this program alone does not. So it becomes a subreaper, adopts
//! each tool's orphans, and terminates those in turn.

use std::collections::HashSet;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use gatefold_store::interruption::{Undo, postpone};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

/// How long tools have to clean up after SIGTERM, before they get SIGKILL.
const GRACE: Duration = Duration::from_secs(3);

/// The tools that are running.
fn running() -> MutexGuard<'static, Vec<Pid>> {
    static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a tool. [`end_tools`] will terminate it for as long as the returned `Undo` is kept.
pub fn spawn(command: &mut Command) -> io::Result<(Child, Undo)> {
    let _postponed = postpone();
    let child = command.spawn()?;
    let id = Pid::from_child(&child);
    running().push(id);
    Ok((child, Undo::new(move || running().retain(|&other| other != id))))
}

/// Ends every running tool and its descendants, and returns once none is left.
pub fn end_tools() {
    let tools = &running().clone();
    // A shell that started this program with `exec` may have left it other children, which must be
    // spared.
    let others: HashSet<Pid> = children(tools).filter(|id| !tools.contains(id)).collect();
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let (began, mut empty_scans) = (Instant::now(), 0);
    // A scan misses the orphans of a tool that exits and is reaped during that scan, so two scans
    // in a row must find nothing.
    while !tools.is_empty() && empty_scans < 2 {
        empty_scans += 1;
        let signal = if began.elapsed() < GRACE { Signal::TERM } else { Signal::KILL };
        for id in children(tools).filter(|id| !others.contains(id)) {
            empty_scans = 0;
            let _ = kill_process(id, signal);
            let _ = waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOHANG);
        }
        thread::sleep(Duration::from_millis(5));
    }
}

/// Lists this process's children, which are the processes that it can wait for. Without /proc, it
/// finds only those in `known`.
fn children(known: &[Pid]) -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    all.chain(known.iter().copied()).filter(move |&id| waitid(WaitId::Pid(id), peek).is_ok())
}
