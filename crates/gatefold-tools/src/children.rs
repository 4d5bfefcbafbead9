//! Starts tools, and at an interruption ends them and all that they started.
//!
//! Tools stay in the program's process group, so that a terminal or a scheduler reaches them all. A
//! signal to the program alone does not, so it adopts each tool's orphans and ends those in turn.

use std::collections::HashSet;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use gatefold_store::interruption::{Undo, postpone};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

/// How long they have to clean up after themselves.
const GRACE: Duration = Duration::from_secs(3);

/// The tools that are running.
fn running() -> MutexGuard<'static, Vec<Pid>> {
    static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a tool, which [`end_tools`] knows of for as long as the `Undo` is kept.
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
    // A shell that ran this program in its own place may have left it children.
    let others: HashSet<Pid> = children(tools).filter(|id| !tools.contains(id)).collect();
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let (began, mut quiet_looks) = (Instant::now(), 0);
    // A look misses the orphans of a tool that ends, and is waited for, while it goes on.
    while !tools.is_empty() && quiet_looks < 2 {
        quiet_looks += 1;
        let signal = if began.elapsed() < GRACE { Signal::TERM } else { Signal::KILL };
        for id in children(tools).filter(|id| !others.contains(id)) {
            quiet_looks = 0;
            let _ = kill_process(id, signal);
            let _ = waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOHANG);
        }
        thread::sleep(Duration::from_millis(5));
    }
}

/// This process's children, which are those that it can wait for. Without /proc, it finds only the
/// known ones.
fn children(known: &[Pid]) -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    all.chain(known.iter().copied()).filter(move |&id| waitid(WaitId::Pid(id), peek).is_ok())
}
