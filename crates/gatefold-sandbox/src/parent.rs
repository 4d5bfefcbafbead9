//! Ties a child's life to its parent's.

#![allow(unsafe_code)]

use std::process::Command;

/// Has the kernel send the command's process this signal when the thread that starts it ends, even
/// by SIGKILL. Only Linux can do that.
pub fn end_with_parent(command: &mut Command, signal: i32) {
    #[cfg(target_os = "linux")]
    {
        use std::io::Error;
        use std::os::unix::process::{CommandExt, parent_id};

        let parent = std::process::id();
        let ask = move || {
            // SAFETY: this request takes a number, and touches no memory.
            if unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong) } != 0 {
                return Err(Error::last_os_error());
            }
            // No signal would come for a parent that has ended already.
            if parent_id() == parent { Ok(()) } else { Err(Error::from_raw_os_error(libc::ESRCH)) }
        };
        // SAFETY: the closure only makes system calls, so it is safe after a fork.
        unsafe { command.pre_exec(ask) };
    }
}
