//! The system calls that a job and its compilers need. Any other fails with `ENOSYS`.
//!
//! So a confined process cannot open a socket, signal or trace a process, leave its process group,
//! or change a file's owner, attributes or times.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// These are allowed with any arguments.
#[rustfmt::skip]
const ALLOWED: &[&[c_long]] = &[
    // Memory.
    &[SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise],
    // Descriptors that are already open.
    &[SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek],
    &[SYS_sendto, SYS_recvfrom, SYS_ppoll, SYS_pselect6, SYS_close, SYS_dup, SYS_dup3, SYS_pipe2],
    &[SYS_fstat, SYS_fstatfs, SYS_getdents64, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock],
    // Changes to folders, which Landlock checks.
    &[SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat],
    // Looking up paths.
    &[SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat],
    &[SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask],
    // Threads and children.
    &[SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group, SYS_futex, SYS_sched_yield],
    &[SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_getaffinity],
    // Receiving signals.
    &[SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall],
    // Time, random numbers, and facts about the process and the machine.
    &[SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_getrandom],
    &[SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getrusage, SYS_uname, SYS_sysinfo],
    &[SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups],
    // Older forms of the above.
    #[cfg(target_arch = "x86_64")]
    &[
        SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
        SYS_renameat, SYS_link, SYS_pipe, SYS_dup2, SYS_poll, SYS_vfork, SYS_getpgrp, SYS_arch_prctl,
    ],
];

/// These succeed and do nothing. Landlock does not check them, so they could open any file of this
/// user to others, but linkers and `fs::copy` stop if they fail.
const IGNORED: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

/// The calls that open files, each with the position of its flags.
const OPENING: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

const NAMESPACES: c_int = CLONE_NEWCGROUP
    | CLONE_NEWIPC
    | CLONE_NEWNET
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWUSER
    | CLONE_NEWUTS;

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// The filters in the order in which to install them. A filter has only one action for the calls
/// that it lists, so it takes two.
pub(crate) fn filters() -> Result<[BpfProgram; 2], BackendError> {
    let always = |&call| (call, Vec::new());
    let mut allowed = allowed_by_argument()?;
    allowed.extend(ALLOWED.iter().copied().flatten().chain(IGNORED).map(always));
    let compile = |rules, listed, others| {
        BpfProgram::try_from(SeccompFilter::new(rules, others, listed, ARCH.try_into()?)?)
    };
    Ok([
        compile(IGNORED.iter().map(always).collect(), SeccompAction::Errno(0), SeccompAction::Allow)?,
        compile(allowed, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
    ])
}

fn allowed_by_argument() -> Result<Rules, BackendError> {
    let mut rules = Rules::new();
    // Allows a call if, under the mask, its argument at this position has one of the values.
    let mut allow = |call, position, mask: c_int, values: &[c_int]| {
        values.iter().try_for_each(|&value| {
            let test = SeccompCmpOp::MaskedEq(mask as u32 as u64);
            let condition = SeccompCondition::new(position, Dword, test, value as u64)?;
            rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
            Ok::<_, BackendError>(())
        })
    };
    for &(call, flags) in OPENING {
        // Before Linux 6.2, Landlock would let a file be emptied without the right to write it.
        allow(call, flags, O_ACCMODE, &[O_WRONLY, O_RDWR])?;
        allow(call, flags, O_ACCMODE | O_TRUNC, &[O_RDONLY])?;
    }
    allow(SYS_clone, 0, NAMESPACES, &[0])?;
    // A datagram socket could send to any address.
    allow(SYS_socketpair, 1, !(SOCK_CLOEXEC | SOCK_NONBLOCK), &[SOCK_STREAM, SOCK_SEQPACKET])?;
    // Process 0 is the caller.
    allow(SYS_prlimit64, 0, !0, &[0])?;
    // Other requests could send signals, change a file's attributes, or let it outlive its parent.
    allow(SYS_fcntl, 1, !0, &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL])?;
    allow(SYS_ioctl, 1, !0, &[FIONBIO as c_int, FIOCLEX as c_int])?;
    allow(SYS_prctl, 0, !0, &[PR_SET_NAME, PR_SET_DUMPABLE])?;
    Ok(rules)
}
