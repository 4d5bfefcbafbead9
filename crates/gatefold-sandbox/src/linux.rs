//! Applies a sandbox in a child, just before it executes its program.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::{Sandbox, system_calls};

/// The seccomp filter makes up for all that later versions of Landlock add.
const REQUIRED: ABI = ABI::V1;
/// Their rights are a second line of defence, where the kernel has them.
const WANTED: ABI = ABI::V6;

pub(crate) fn confine(sandbox: &Sandbox, command: &mut Command) -> io::Result<()> {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let required = required.handle_access(AccessFs::from_all(REQUIRED)).map_err(|_| {
        io::Error::other("this needs Linux 5.13 or later, with Landlock among its security modules")
    })?;
    let files = allow_files(sandbox, required).map_err(io::Error::other)?;
    let filters = system_calls::filters().map_err(io::Error::other)?;
    let enter = move || {
        // SAFETY: these calls take numbers, and touch no memory. Descriptors stay open until `exec`.
        let marked = unsafe {
            libc::umask(0o077);
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)
        };
        let is_confined = marked == 0
            && files.try_clone()?.restrict_self().is_ok()
            && filters.iter().all(|filter| seccompiler::apply_filter(filter).is_ok());
        if is_confined { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: the closure only makes system calls. It takes no lock and allocates nothing, so it is
    // safe after a fork.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

/// A path that does not exist is left out.
fn allow_files(sandbox: &Sandbox, required: Ruleset) -> Result<RulesetCreated, RulesetError> {
    required
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(&sandbox.readable, AccessFs::from_read(WANTED)))?
        .add_rules(path_beneath_rules(&sandbox.writable, AccessFs::from_all(WANTED)))
}
