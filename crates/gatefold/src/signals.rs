//! Ends the process at a signal as it would have ended anyway, once nothing unfinished is left.

#![allow(unsafe_code)]

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{mem, ptr, thread};

use gatefold_store::interruption;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

/// A disk that does not answer, or a full pipe, delays the end by no more than this.
const CLEAN_UP_TIMEOUT: Duration = Duration::from_secs(10);
/// Wipes a terminal's line, which may hold a progress bar.
const FRESH_LINE: &str = "\r\x1b[2K";

/// If this fails, signals end the process at once, and later runs sweep up what they can.
pub fn watch() -> io::Result<()> {
    let mut signals = Signals::new::<_, i32>([])?;
    let handle = signals.handle();
    thread::Builder::new().spawn(move || signals.forever().next().map(end))?;
    // `nohup` and a shell's `&` ask that the first two stay ignored.
    for signal in [SIGHUP, SIGINT].into_iter().filter(|&it| !is_ignored(it)).chain([SIGTERM]) {
        handle.add_signal(signal)?;
        flag::register(signal, &interruption::IS_INTERRUPTED)?;
    }
    // With any handler, a write past `ulimit -f` fails as on a full disk.
    flag::register(SIGXFSZ, Arc::<AtomicBool>::default()).map(drop)
}

fn end(signal: i32) {
    // A shell stops its script only if the command died of the signal itself.
    let die = move || drop(low_level::emulate_default_handler(signal));
    drop(thread::Builder::new().spawn(move || {
        thread::sleep(CLEAN_UP_TIMEOUT);
        die();
    }));
    if io::stderr().is_terminal() {
        drop(write!(io::stderr(), "{FRESH_LINE}"));
    }
    interruption::clean_up(gatefold_tools::end_tools);
    let name = low_level::signal_name(signal).unwrap_or_default();
    drop(writeln!(io::stderr(), "error: interrupted by {name}"));
    die();
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
