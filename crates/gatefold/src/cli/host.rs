//! The commands that need no job key: `provision`, `fingerprint`, `exec`, `serve` and `tasks`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, process};

use anyhow::Result;
use gatefold_runtime::{ExecPlan, ProvisionPlan, ServePlan, TasksPlan, Timing};
use gatefold_seal::Recipient;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};
use serde::Serialize;

use super::command::Command;
use super::console;

impl Command for ProvisionPlan {
    fn run(&self) -> Result<()> {
        self.provision()
    }
}

flags! {
    #[derive(Default)]
    pub struct Fingerprint {
        /// Its private or its public key
        key: PathBuf = Flag::path("the key", "KEY", Access::Read),
    }
}

impl Command for Fingerprint {
    fn run(&self) -> Result<()> {
        Ok(writeln!(
            io::stdout(),
            "{}",
            Recipient::read_public_or_private(&self.key)?.fingerprint()
        )?)
    }
}

flags! {
    #[derive(Default)]
    pub struct Exec {
        plan: ExecPlan = Group(None),
        /// Write what a host can time to this file, as JSON
        stats: Option<PathBuf> = Flag::path("--stats", "FILE", Access::Replace),
        /// End at once when the thread that started this ends
        die_with_parent: bool = Flag::switch("--die-with-parent").under("For schedulers"),
    }
}

/// What `exec --stats` writes. A scheduler passes the warnings on to its user.
#[derive(Serialize)]
struct ExecStats {
    #[serde(flatten)]
    timing: Timing,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Command for Exec {
    fn run(&self) -> Result<()> {
        if self.die_with_parent {
            die_with_parent()?;
        }
        let stats = ExecStats { timing: self.plan.exec()?, warnings: console::take_warnings() };
        if let Some(path) = &self.stats {
            gatefold_store::write_atomically(path, gatefold_runtime::json(&stats))?;
        }
        Ok(())
    }

    fn prints_results(&self) -> bool {
        false
    }
}

/// Ends this process when a scheduler's worker is killed, so that it frees the device, stops any
/// compiler and removes its temporary files.
fn die_with_parent() -> Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?;
    // The worker waits for this line before it sends the task. If it has died already, the closed
    // pipe ends the command.
    Ok(writeln!(io::stdout())?)
}

flags! {
    #[derive(Default)]
    pub struct Serve {
        plan: ServePlan = Group(None),
        /// Start no server, but print what the one on that socket holds, as JSON
        status: bool = Flag::switch("--status"),
    }
}

impl Command for Serve {
    fn run(&self) -> Result<()> {
        if self.status {
            return Ok(gatefold_runtime::json(&self.plan.status()?)(&mut io::stdout())?);
        }
        let program = env::current_exe()?;
        self.plan.serve(move || {
            let mut command = process::Command::new(&program);
            command.args(env::args_os().skip(1));
            command
        })
    }

    fn prints_results(&self) -> bool {
        self.status
    }
}

impl Command for TasksPlan {
    fn run(&self) -> Result<()> {
        let graph = serde_json::to_string_pretty(&self.unfinished_tasks()?)?;
        Ok(writeln!(io::stdout(), "{graph}")?)
    }
}
