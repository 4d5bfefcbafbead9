//! Tells the host's share of this process's CPU time from the simulator's, which a board would not cost.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

static SIMULATOR_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static IS_SIMULATING: Cell<bool> = const { Cell::new(false) };
}

/// Does some work that only a simulation needs, and counts this thread's time for it as the simulator's.
pub fn as_simulator<T>(work: impl FnOnce() -> T) -> T {
    if IS_SIMULATING.replace(true) {
        return work();
    }
    let before = read_clock(libc::CLOCK_THREAD_CPUTIME_ID);
    let result = work();
    let spent = read_clock(libc::CLOCK_THREAD_CPUTIME_ID) - before;
    SIMULATOR_NANOSECONDS.fetch_add(spent.as_nanos() as u64, Ordering::Relaxed);
    IS_SIMULATING.set(false);
    result
}

/// The CPU time of all of this process's threads so far, without the simulator's. That of the
/// compilers which it has started is not in it either.
pub fn host_time() -> Duration {
    let simulator = Duration::from_nanos(SIMULATOR_NANOSECONDS.load(Ordering::Relaxed));
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).saturating_sub(simulator)
}

fn read_clock(clock: libc::clockid_t) -> Duration {
    // SAFETY: all zeros are a valid `timespec`, and the call only fills it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
