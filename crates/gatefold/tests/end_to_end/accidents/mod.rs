//! Signals, full disks and damaged caches.

mod caches;
mod full_disks;
mod signals;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use crate::{Folder, Ran};

impl Folder {
    /// Runs `gatefold` where no file can grow past so many KiB.
    pub fn on_a_full_disk(&self, kibibytes: u32, line: &str) -> Ran {
        Ran::of(&mut after(&format!("ulimit -f {kibibytes}"), &self.command(line)))
    }

    /// Those in a folder, hidden ones too.
    pub fn names(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Every file and folder below one.
    fn tree(&self, name: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(name)).min_depth(1).sort_by_file_name();
        entries.into_iter().flatten().map(|entry| entry.into_path()).collect()
    }

    /// `gatefold` with `cache` and `tmp` of its own, and any stand-ins for tools in `tools`.
    fn apart(&self, line: &str) -> Command {
        fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = self.command(line);
        command.env("GATEFOLD_CACHE", self.path("cache")).env("TMPDIR", self.path("tmp"));
        if self.path("tools").exists() {
            command.env("GATEFOLD_TOOLS", self.path("tools"));
        }
        command
    }

    /// Has a script stand in for a tool.
    fn stand_in(&self, tool: &str, script: &str) {
        // A file that this process wrote could be busy, in a child that another test is starting.
        self.write(&format!("tools/{tool}.sh"), format!("#!/bin/sh\n{script}\n"));
        let mut install = Command::new("install");
        Ran::of(install.args([&format!("{tool}.sh"), tool]).current_dir(self.path("tools"))).ok();
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
}

/// The command, in the place of a shell that has run `setup` and ignored no signal before.
fn after(setup: &str, command: &Command) -> Command {
    let mut shell = Command::new("env");
    shell.args(["--default-signal", "bash", "-c", &format!("{setup}; exec \"$@\""), "bash"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}
