//! Input past each limit in docs/reference/limits.md is refused, by a process that may have 1 GiB
//! of memory.

mod inputs;
mod jobs;
mod sealed;

use std::fs::File;
use std::process::{Command, Stdio};

use crate::{Folder, Ran};

impl Folder {
    /// `gatefold`, after `ulimit -v 1048576`.
    fn capped(&self, arguments: &str) -> Ran {
        let (plain, mut shell) = (self.command(arguments), Command::new("sh"));
        shell.args(["-c", r#"ulimit -v 1048576 && exec "$0" "$@""#]).arg(plain.get_program());
        shell.args(plain.get_args()).current_dir(self.path("")).stdin(Stdio::null());
        Ran::of(shell.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?)))))
    }

    /// Writes a file that goes on in zeros to 8 GiB, and takes no room on the disk.
    fn write_huge(&self, name: &str, start: impl AsRef<[u8]>) {
        self.write(name, start);
        File::options().write(true).open(self.path(name)).unwrap().set_len(8 << 30).unwrap();
    }
}

/// What `link` makes of each number from 1 on, joined.
fn chain(count: usize, link: impl Fn(usize) -> String) -> String {
    (1..=count).map(link).collect()
}
