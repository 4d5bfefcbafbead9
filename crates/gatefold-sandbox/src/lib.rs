//! Confines a child process, and all that it starts, to a few files and system calls. This crate is
//! internal to Gatefold: its interface may change in any release.
//!
//! The child keeps its parent's user, so file permissions hide nothing from it. Instead, Landlock
//! decides which files it can open, and keeps it out of other processes' memory. A seccomp filter
//! forbids what Landlock does not see, such as changing a file's mode. Both are applied between
//! `fork` and `exec`, so they hold for every thread, from the program's first instruction.

mod parent;

cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        mod system_calls;
        use linux::confine;
    }
    _ => {
        fn confine(_: &Sandbox, _: &mut Command) -> io::Result<()> {
            Err(io::Error::other("this needs Linux on x86-64 or AArch64"))
        }
    }
}

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use parent::end_with_parent;

/// The system's programs and libraries.
const SYSTEM: [&str; 5] = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache"];

/// The files that a confined process can reach. A folder stands for all that is in it.
#[derive(Clone)]
pub struct Sandbox {
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Default for Sandbox {
    /// Allows the system's programs and libraries, and `/dev/null`.
    fn default() -> Sandbox {
        Sandbox { readable: SYSTEM.map(PathBuf::from).to_vec(), writable: vec!["/dev/null".into()] }
    }
}

impl Sandbox {
    /// Also allows reading and executing these.
    pub fn reading(mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) -> Sandbox {
        self.readable.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Also allows reading, executing, writing and removing these.
    pub fn writing(mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) -> Sandbox {
        self.writable.extend(paths.into_iter().map(Into::into));
        self
    }

    /// The allowed folder through which a confined process could read this path, if there is one.
    pub fn exposes(&self, path: &Path) -> Option<&Path> {
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let mut allowed = self.readable.iter().chain(&self.writable).map(PathBuf::as_path);
        allowed.find(|folder| folder.canonicalize().is_ok_and(|real| path.starts_with(real)))
    }

    /// Makes the command start confined, or not at all. Its process inherits only its standard
    /// streams, cannot leave its process group, and is killed when the thread that starts it ends.
    pub fn confine(&self, command: &mut Command) -> io::Result<()> {
        end_with_parent(command, libc::SIGKILL);
        confine(self, command)
    }
}
